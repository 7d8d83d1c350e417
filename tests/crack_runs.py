"""Running the crack detector on drawn photos, without QGIS."""

from types import SimpleNamespace

from cracked import as_bytes, jagged
from rasters import read, save_raster
from scipy import ndimage

from decaymap.core import api

CRACK = 2
UPPER = jagged((60, 90), (460, 150), seed=1)
MIDDLE = jagged((60, 230), (460, 290), seed=2)
LOWER = jagged((60, 370), (460, 430), seed=3)


def detect(folder, image, **options):
    """The map's codes, the rows of its lines, and their length in pixels."""
    photo = save_raster(folder / "photo.tif", as_bytes(image))
    result = api.detect_cracks(photo, folder / "map.tif", **options)
    lines = result.lines.records()
    return SimpleNamespace(
        codes=read(folder / "map.tif")[0],
        lines=lines,
        shapes=list(result.lines.shapes),
        length_px=sum(line["length_px"] for line in lines),
    )


def is_found(made, path):
    columns, rows = path.astype(int).T
    return ndimage.maximum_filter(made.codes == CRACK, 5)[rows, columns].mean() > 0.8
