"""Telling maps of different walls apart. Every scaled photo begins at 0, 0, so they all overlap."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..base.errors import UnusableInput
from ..base.grid import Grid
from ..base.languages import localize_number
from ..base.messages import tr
from ..maps.aligned import pixel_transform
from ..settings.record import SOURCES, Record

LEAST_SHARED = 0.5  # of the smaller extent: with less in common, most of both would be left out
SAME_EXTENT = 0.9  # of the larger extent: another export of a photo is cropped a little at most
SAME_CORNER = 0.01  # of a side


class MappedWall(NamedTuple):
    """What is known of the wall that a map or a survey shows."""

    name: str
    grid: Grid
    record: Record


def require_same_wall(first: MappedWall, second: MappedWall) -> None:
    """Raise if the two are plainly not of one wall.

    That is so if they hardly overlap. It is also so if their extents differ although they share
    their lower left corner or come from different photos.
    """
    pixel_transform(first.grid, first.name, second.grid, second.name)
    corners = np.array([first.grid.corners(), second.grid.corners()])
    lows = corners.min(1)
    highs = corners.max(1)
    areas = (highs - lows).prod(1)
    shared = np.maximum(highs.min(0) - lows.max(0), 0).prod()

    first_photos = _photos_of(first.record)
    second_photos = _photos_of(second.record)
    if first_photos and second_photos:
        may_differ = not first_photos & second_photos
    else:
        may_differ = bool((np.ptp(lows, axis=0) <= SAME_CORNER * (highs - lows).min(0)).all())
    if shared < LEAST_SHARED * areas.min() or (may_differ and shared < SAME_EXTENT * areas.max()):
        sizes = [localize_number(f"{width:.4g} × {height:.4g}") for width, height in highs - lows]
        raise UnusableInput(
            tr(
                "“{name}” ({size}) and “{other}” ({other_size}) are not of the same wall: "
                "they cover different extents. Make both from the same photo.",
                name=first.name,
                size=sizes[0],
                other=second.name,
                other_size=sizes[1],
            )
        )


def _photos_of(record: Record) -> set[str]:
    """The names of the photos that a map was made from, as far as they are recorded."""
    if "photo" in record.settings:
        return {record.settings["photo"]}
    sources = [Record(**stored) for stored in record.settings.get(SOURCES, ())]
    return set().union(*map(_photos_of, sources))
