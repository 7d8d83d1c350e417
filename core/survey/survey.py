"""The survey of one wall: where each class lies, where the cracks run, and its zones.

Unlike a class map, it lets kinds of decay overlap. It is read a few rows at a time, so it need
never be in memory as a whole.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..base.grid import Grid
from ..base.windows import Window
from ..legend.legend import Legend
from ..maps.classmap import ClassMap
from ..regions.runs import Runs
from ..regions.shapes import Line, Shape
from ..settings.record import Record
from .spots import SpotSample

Cover = Mapping[int, Runs]
"""What lies on some whole rows: for each class that occurs, by code, its runs as from `union`.

Classes of decay may overlap each other. No other class overlaps any. Together they cover exactly
the surveyed surface.
"""


@dataclass(frozen=True)
class Survey:
    """`read` gives the `Cover` of a window of whole rows, on any thread.

    `legend` has the classes of the wall. `cracks` are the lines that count, or None where no lines
    were looked for. `drawn` is where the user, and not a classifier, has decided anything.
    `drawn_as` gives, for the code of a class of decay, where the user has put that class.
    `class_map` is set if the survey is just that map, in which nothing overlaps.
    `spots` are those of its spot check, if any were drawn.
    """

    name: str
    grid: Grid
    legend: Legend
    record: Record
    read: Callable[[Window], Cover]
    drawn: Runs
    drawn_as: Callable[[int], Runs]
    cracks: Sequence[Line] | None = None
    zones: Sequence[Shape] | None = None
    photo: Path | None = None
    elevation: str = ""
    class_map: ClassMap | None = None
    spots: SpotSample | None = None
    path: Path | None = None  # of the survey file that it was read from
    # For the code of a class, ordered runs with the severity that the user has given as value.
    severities: Callable[[int], Runs] | None = None
    repointing: Sequence[Line] = ()  # the joints that are marked for it


def cover_of_codes(codes: np.ndarray, top: int) -> dict[int, Runs]:
    """The cover of whole rows of a class map, from row `top` on."""
    runs = Runs.from_pixels(codes, top)
    present = np.flatnonzero(np.bincount(runs.value)).tolist()
    return {code: runs[runs.value == code] for code in present}


def completed_cover(
    surveyed: Runs, decay: Cover, ground: Cover, default_code: int
) -> dict[int, Runs]:
    """A true cover from its parts, which may reach beyond the surveyed surface.

    `ground` has classes that are not decay, and counts only where no decay lies. What is left of
    the surface gets `default_code`.
    """
    cover = {code: runs.intersect(surveyed)[0] for code, runs in decay.items()}
    free = surveyed.subtract(Runs.union_of(cover.values(), surveyed.stride))
    for code, runs in ground.items():
        if code != default_code:
            cover[code], _ = runs.intersect(free)
            free = free.subtract(runs)
    cover[default_code] = free
    return {code: runs for code, runs in cover.items() if len(runs)}
