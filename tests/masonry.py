"""Walls of blocks whose outlines are known. Boxes are (left, top, right, bottom) in pixels."""

import numpy as np
from rasters import GRID, rectangle, save_raster

from decaymap.core.base.grid import Grid
from decaymap.core.regions.shapes import Shape
from decaymap.core.regions.wkb import wkb_to_geojson

STONE = (190, 170, 135)
DARK_MORTAR = (110, 100, 90)


def bond(shape=(300, 500), height=50, length=100):
    """By name, the boxes of a running bond, each up to the middle of its joints."""
    rows, columns = shape
    boxes = {}
    for course, top in enumerate(range(0, rows, height)):
        ends = sorted({0, *range(length // 2 * (course % 2), columns, length), columns})
        for number, (left, right) in enumerate(zip(ends, ends[1:]), 1):
            boxes[f"{chr(ord('A') + course)}{number}"] = (left, top, right, top + height)
    return boxes


def paint(boxes, joint=4, stone=STONE, mortar=DARK_MORTAR):
    """RGB x rows x columns, as floats from 0 to 255."""
    columns, rows = np.max(list(boxes.values()), axis=0)[2:]
    random = np.random.default_rng(0)
    image = np.full((rows, columns, 3), mortar, float)
    half = joint // 2
    for left, top, right, bottom in boxes.values():
        face = np.s_[top + half : bottom - half, left + half : right - half]
        image[face] = np.array(stone) * random.normal(1, 0.04)
    return (image + random.normal(0, 3, (rows, columns, 1))).transpose(2, 0, 1)


def save(path, image, **options):
    return save_raster(path, np.clip(image, 1, 254).astype(np.uint8), **options)


def as_stones(boxes):
    return [Shape(rectangle(*box), name) for name, box in boxes.items()]


def found_boxes(stones, transform=GRID):
    """By name, the box around each row of a table of stones."""
    boxes = {}
    for row, wkb in zip(stones.records(), stones.shapes):
        corners = Grid((1, 1), transform).to_pixels(np.array(wkb_to_geojson(wkb)["coordinates"][0]))
        boxes[row["name"]] = (*corners.min(0), *corners.max(0))
    return boxes


def joint_length_px(boxes):
    """Half of all outlines, less that of the wall."""
    left, top, right, bottom = np.array(list(boxes.values())).T
    return (right - left + bottom - top).sum() - right.max() - bottom.max()
