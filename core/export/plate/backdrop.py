"""The photo under a plate's hatches: cropped, reduced to what paper shows, and pale."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.job import Job
from ...base.windows import Window
from ...raster.bands import RGB
from ...raster.overview import Viewable, average_squares
from ...raster.sampling import shift_window
from ...raster.writer import RasterFormat, RasterWriter
from ..sheet import Bounds
from ..sketch import window_grid

OPACITY = 0.5  # on white: black crust becomes a middle grey, on which the darkest hatch still shows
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
        return (255.5 - 255 * OPACITY * darkness * (imaged > 0)).astype(np.uint8)

    small_tiles = replace(job, tile_size=max(job.tile_size // factor, 1))
    with RasterWriter(path, grid, RasterFormat(roles=RGB)) as writer:
        for small, pixels in small_tiles.tiles(fade, grid.shape):
            writer.write(small, pixels)
    return path
