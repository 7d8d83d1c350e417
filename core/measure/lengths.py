"""Crack lines laid over a class map."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..errors import UnusableInput
from ..geometry.runs import ranges
from ..geometry.shapes import Line
from ..job import Job, clusters
from ..maps.classmap import ClassMap
from ..maps.legend import Legend, MapClass
from ..maps.vocabulary import look_up
from ..raster.grid import Grid

BRIDGED_PIXELS = 25  # a detected line may run this far between two pieces of crack


def crack_class(legend: Legend) -> MapClass | None:
    return next((entry for entry in legend.decay if look_up(entry.name) == look_up("crack")), None)


@dataclass(frozen=True)
class Stretches:
    """Lines cut into pieces of a pixel at most: where each lies, its length in map units, and its line's index."""

    position: np.ndarray
    length: np.ndarray
    line: np.ndarray

    @classmethod
    def of(cls, lines: Sequence[Line], class_map: ClassMap, job: Job) -> Stretches:
        """Only what lies on surveyed surface is kept, and of detected lines only what the map still shows as crack."""
        if not lines:
            return cls(np.zeros(0, int), np.zeros(0), np.zeros(0, int))
        grid = class_map.grid
        starts, steps = (
            np.concatenate(parts)
            for parts in zip(*((line.points[:-1], np.diff(line.points, axis=0)) for line in lines))
        )
        owner = np.repeat(np.arange(len(lines)), [len(line.points) - 1 for line in lines])
        lengths = np.hypot(*steps.T)
        counts = np.clip(np.ceil(lengths / min(grid.pixel_size)), 1, 2 * sum(grid.shape)).astype(int)
        segment, nth = ranges(np.zeros_like(counts), counts)
        places = grid.to_pixels(starts[segment] + steps[segment] * ((nth + 0.5) / counts[segment])[:, None])
        inside = ((places >= 0) & (places < grid.shape[::-1])).all(1)
        if not inside.any():
            raise UnusableInput(f"The crack lines lie outside “{class_map.name}”: they belong to another wall.")
        (columns, rows), segment = places[inside].astype(int).T, segment[inside]
        codes = np.zeros(len(rows), np.uint8)
        for window, members in job.each(clusters(rows, columns)):
            codes[members] = class_map.read(window)[rows[members] - window.top, columns[members] - window.left]

        kept, line = codes > 0, owner[segment]
        if crack := crack_class(class_map.legend):
            spaced = np.arange(len(line)) + line * BRIDGED_PIXELS  # so that no line vouches for the next
            on_crack = np.zeros(spaced[-1] + 1, bool)
            on_crack[spaced] = codes == crack.code
            shown = ndimage.maximum_filter1d(on_crack, BRIDGED_PIXELS)[spaced]
            kept &= shown | ~np.array([each.detected for each in lines])[line]
        pieces = (lengths / counts)[segment]
        if (share := 1 - pieces[kept].sum() / max(lengths.sum(), 1e-30)) > 0.005:
            job.info(
                f"{share:.1%} of the crack lines' length is not surveyed, or is no crack in this map, and is left out."
            )
        return cls((rows * (grid.shape[1] + 1) + columns)[kept], pieces[kept], line[kept])

    def as_lines(self, grid: Grid) -> list[np.ndarray]:
        """What is counted, in map coordinates, for drawing."""
        places = np.column_stack(np.divmod(self.position, grid.shape[1] + 1)[::-1]) + 0.5
        breaks = np.flatnonzero((np.diff(self.line) != 0) | (np.abs(np.diff(places, axis=0)).max(1, initial=0) > 2)) + 1
        parts = [part for part in np.split(grid.to_map(places), breaks) if len(part) > 1]
        return [np.vstack([part[:-1:4], part[-1:]]) for part in parts]
