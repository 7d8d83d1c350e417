"""A small wall for the panel's tests, a millimetre a pixel. Boxes are left, top, right, bottom."""

import numpy as np
import rasterio
from rasterio.transform import Affine

from decaymap.core.base.grid import LOCAL_METRES

ROWS, COLUMNS = 400, 600
LACUNAE = [(50, 50, 150, 130), (400, 60, 480, 160), (250, 280, 310, 340)]
LACUNA_PIXELS = [100 * 80, 80 * 100, 60 * 60]
STAIN = (470, 260, 550, 340)  # nearly the wall's colour, so that no map has it unless it is taught
CRACK = ((40, 250), (200, 250))
CRACK_WIDTH_PX = 3


def wall_pixels():
    pixels = np.empty((ROWS, COLUMNS, 3))
    pixels[:] = (150, 90, 60)
    for left, top, right, bottom in LACUNAE:
        pixels[top:bottom, left:right] = (225, 220, 205)
    left, top, right, bottom = STAIN
    pixels[top:bottom, left:right] = (110, 75, 70)
    (left, row), (right, _) = CRACK
    pixels[row - 1 : row + 2, left:right] = (40, 25, 20)
    pixels += np.random.default_rng(0).normal(0, 3, pixels.shape)
    return pixels.astype(np.uint8).transpose(2, 0, 1)


def save_wall(path, crs=LOCAL_METRES, transform=Affine(0.001, 0, 0, 0, -0.001, 0.4)):  # noqa: B008
    driver = "PNG" if path.suffix == ".png" else "GTiff"
    with rasterio.open(path, "w", driver, COLUMNS, ROWS, 3, crs, transform, "uint8") as file:
        file.write(wall_pixels())
    return path


def middle(box):
    left, top, right, bottom = box
    return (left + right) / 2, (top + bottom) / 2


def paint_first_examples(desk):
    """One stroke of sound wall, and one of lacuna."""
    desk.drag((200, 60), (330, 200), (190, 250), (60, 250))
    desk.press(desk.panel.workspace.palette.buttons["lacuna"])
    desk.drag((75, 80), (125, 100))


def shown_pixels(desk):
    """By class, the pixels in the running totals once all has settled."""
    desk.settle()
    totals = desk.panel.workspace.totals.totals
    return {entry.name: int(totals.pixels[entry.code]) for entry in totals.legend.decay}
