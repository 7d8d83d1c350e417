"""Going through a survey once, from the top down, and joining its patches on the way."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

import numpy as np

from ..base.job import Job
from ..base.windows import Window
from ..regions.patches import CODE_COUNT, Strip, label_strip, strip_windows
from ..regions.runs import Runs
from ..regions.vast_patches import VastPatchJoiner, WholePatches
from .survey import Cover, Survey

Seen = TypeVar("Seen")


def sweep(
    survey: Survey,
    look: Callable[[Window, Cover], Seen],
    codes: Collection[int],
    job: Job,
    only_counted: Collection[int] = (),
) -> Iterator[tuple[Seen, list[WholePatches]]]:
    """For each strip of rows, what `look` makes of it, and the patches that have ended by then.

    `look` runs on any thread. Only the classes with these `codes` are joined into patches. They
    have their runs, unless their code is among those that are `only_counted`.
    """
    rows, columns = survey.grid.shape
    nothing = Runs.empty(columns + 1)
    has_runs = ~np.isin(np.arange(CODE_COUNT), list(only_counted))

    def label(window: Window) -> tuple[Window, Seen, dict[int, Strip]]:
        cover = survey.read(window)
        strips = {}
        for code in codes:
            runs = cover.get(code, nothing)
            runs = runs.with_values(np.full(len(runs), code, np.uint8))
            strips[code] = label_strip(runs, window, has_runs)
        return window, look(window, cover), strips

    joiners = {code: VastPatchJoiner() for code in codes}
    for window, seen, strips in job.map(label, strip_windows(survey.grid.shape, job)):
        batches = []
        for code, strip in strips.items():
            batches += joiners[code].add(strip)
            if window.bottom == rows:
                batches += joiners[code].finish()
        yield seen, batches
