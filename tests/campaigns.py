"""A textured wall, and photos of it as a later campaign would take them."""

import numpy as np
from photo_files import to_bytes
from rasterio.transform import Affine
from rasters import save_raster
from scipy import ndimage

SHAPE = (300, 400)
GRID = Affine(0.002, 0, 0, 0, -0.002, 0.6)  # pixels of 2 mm


def plaster(seed=0, shape=SHAPE):
    """RGB x rows x columns of floats up to 255, with blotches of every size."""
    random = np.random.default_rng(seed)
    layers = [ndimage.gaussian_filter(random.normal(size=shape), size) for size in (1, 3, 8)]
    texture = sum(layer / layer.std() for layer in layers)
    return np.reshape((160, 140, 115), (3, 1, 1)) * (1 + 0.08 * texture)


def brickwork(shape=SHAPE):
    """Bricks that are all alike, 50 pixels long."""
    rows, columns = np.indices(shape)
    is_joint = (rows % 24 < 4) | ((columns + rows // 24 % 2 * 25) % 50 < 4)
    return np.where(is_joint, 200.0, np.reshape((160, 90, 70), (3, 1, 1)))


def seen_at(columns, rows, degrees=2.0, zoom=1.0, bend=1.5):
    """The wall's (column, row) that the later photo shows at its own, both of pixels' centres."""
    angle = np.radians(degrees)
    x = columns / zoom - 200
    y = rows / zoom - 150
    return (
        np.cos(angle) * x - np.sin(angle) * y + 206 + bend * np.sin(y / 70),
        np.sin(angle) * x + np.cos(angle) * y + 146 + bend * np.sin(x / 90),
    )


def taken_again(wall, zoom=1.0, **camera):
    """The wall turned, shifted and bent, in a dimmer and warmer light that falls to the left."""
    rows, columns = np.indices([int(side * zoom) for side in SHAPE])
    x, y = seen_at(columns, rows, zoom=zoom, **camera)
    moved = np.array([ndimage.map_coordinates(band, [y, x], mode="reflect") for band in wall])
    light = np.reshape((1.04, 1, 0.92), (3, 1, 1)) * (0.8 + 0.12 * columns / columns.max())
    return 255 * (np.maximum(moved, 0) * light / 255) ** 1.1


def save_orthophoto(path, wall):
    return save_raster(path, to_bytes(wall), GRID)


def save_snapshot(path, photo):
    """A photo without georeferencing."""
    return save_raster(path, to_bytes(photo), None, None)
