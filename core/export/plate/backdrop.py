"""The photo under a plate's hatches: cropped, reduced to what paper shows, and pale."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.grid import Grid
from ...base.job import Job
from ...base.messages import tr
from ...base.windows import Window
from ...raster.bands import RGB
from ...raster.gdal_state import open_dataset
from ...raster.overview import Viewable, average_squares
from ...raster.sampling import shift_window
from ...raster.writer import RasterFormat, RasterWriter
from ...regions.patches import strip_windows
from ...regions.runs import Runs, label_runs
from ...survey.hand_work import outline_wkb
from ..sheet import Bounds
from ..sketch import window_grid
from .items import Layer
from .symbols import BLANK_PAPER

OPACITY = 0.5  # on white: black crust becomes a middle grey, on which the darkest hatch still shows
WHITE = 255
PIXEL_MM = 0.11  # on paper, or about 230 dots an inch


def write_backdrop(
    photo: Viewable, bounds: Bounds, units_per_mm: float, path: Path, job: Job
) -> Path | None:
    """Write the part within `bounds` as a GeoTIFF, tile by tile. None if that is off the photo."""
    window = bounds.window_in(photo.grid)
    if min(window.shape) <= 0:
        return None
    factor = max(round(PIXEL_MM * units_per_mm / min(photo.grid.pixel_size)), 1)
    grid = replace(window_grid(photo.grid, window).reduced(factor), crs="")

    def fade(small: Window) -> np.ndarray:
        large = Window(*(edge * factor for edge in small))
        tile = photo.read(shift_window(large, window.top, window.left))
        *colours, imaged = average_squares(tile, factor)
        darkness = 1 - np.clip(np.array(colours) / np.float32(photo.white), 0, 1)
        faded = (WHITE - 1) * (1 - OPACITY * darkness)  # so that only blank paper is white
        return np.where(imaged > 0, faded, WHITE).astype(np.uint8)

    small_tiles = replace(job, tile_size=max(job.tile_size // factor, 1))
    with RasterWriter(path, grid, RasterFormat(roles=RGB)) as writer:
        for small, pixels in small_tiles.tiles(fade, grid.shape):
            writer.write(small, pixels)
    return path


def blank_surround(backdrop: Path, job: Job) -> Layer:
    """White paper over the empty background around the wall, to lie on "not surveyed".

    There is nothing there to take for sound. A gap within the wall stays marked.
    """
    with closing(open_dataset(backdrop)) as image:
        grid = Grid(image.shape, image.transform)
        strips = []
        for strip in job.each(strip_windows(grid.shape, job)):
            (red,) = image.read([1], window=((strip.top, strip.bottom), (strip.left, strip.right)))
            strips.append(Runs.from_pixels(red == WHITE, strip.top))
    blank = Runs.concatenate(strips)
    shapes = []
    if len(blank):
        rows, columns = grid.shape
        _, region = label_runs(blank)
        at_edge = np.isin(blank.row, (0, rows - 1)) | (blank.column == 0)
        at_edge |= blank.column + blank.length == columns
        around = blank[np.isin(region, region[at_edge])]
        shapes = [outline_wkb(around, grid)] if len(around) else []
    return Layer(tr("Background"), shapes, BLANK_PAPER)
