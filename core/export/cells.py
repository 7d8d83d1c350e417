"""How much of each cell a class covers. A *cell* is a square of pixels, as small as paper shows."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..base.job import Job
from ..base.windows import Window
from ..legend.legend import NOT_SURVEYED
from ..regions.patches import strip_windows
from ..regions.runs import Runs
from ..survey.survey import Survey


def count_in_cells(
    survey: Survey, codes: Collection[int], window: Window, factor: int, job: Job
) -> dict[int, Runs]:
    """By class code, ordered runs of cells whose value is the number of pixels of that class.

    Cells are `factor` pixels a side, from the window's corner on. `NOT_SURVEYED` is counted too.
    """
    _, columns = survey.grid.shape
    stride = columns + 1
    usual_rows, _ = strip_windows(survey.grid.shape, job)[0].shape
    rows_at_a_time = max(usual_rows // factor, 1) * factor

    def count_strip(top: int) -> dict[int, Runs]:
        strip = Window(top, 0, min(top + rows_at_a_time, window.bottom), columns)
        cover = survey.read(strip)
        wanted = {code: cover[code] for code in codes if code in cover}
        row_starts = np.arange(strip.top, strip.bottom) * stride
        whole_rows = Runs.between(row_starts, row_starts + columns, stride)
        wanted[NOT_SURVEYED] = whole_rows.subtract(Runs.union_of(cover.values(), stride))
        shown = strip._replace(left=window.left, right=window.right)
        first_cell_row = (top - window.top) // factor
        return {
            code: Runs.from_pixels(count_runs(runs, shown, factor), first_cell_row)
            for code, runs in wanted.items()
        }

    parts: dict[int, list[Runs]] = {}
    for counted in job.map(count_strip, range(window.top, window.bottom, rows_at_a_time)):
        for code, runs in counted.items():
            parts.setdefault(code, []).append(runs)
    return {code: Runs.concatenate(strips) for code, strips in parts.items()}


def count_runs(runs: Runs, window: Window, factor: int) -> np.ndarray:
    """The pixels in each of a window's cells, from runs in its rows that do not overlap.

    No pixel is painted. Along a row of cells, the count steps up by `factor` where a run starts,
    spread over that cell and the next, and down again where it stops.

    >>> count_runs(Runs.from_pixels(np.array([[0, 1, 1, 1, 1, 0]])), Window(0, 0, 1, 6), 2).tolist()
    [[1, 2, 1]]
    """
    rows, columns = cells_in(window.shape, factor)
    row_length = columns + 2  # room for the steps of a run that stops at the window's edge
    row_start = (runs.row - window.top) // factor * row_length
    steps = np.zeros(rows * row_length)
    first_column = runs.column
    for column, sign in ((first_column, 1), (first_column + runs.length, -1)):
        cell, into_cell = np.divmod(column.clip(window.left, window.right) - window.left, factor)
        steps += np.bincount(
            np.concatenate([row_start + cell, row_start + cell + 1]),
            sign * np.concatenate([factor - into_cell, into_cell]),
            len(steps),
        )
    return np.cumsum(steps.astype(np.int32), dtype=np.int32).reshape(rows, -1)[:, :columns]


def cells_in(shape: tuple[int, int], factor: int) -> tuple[int, int]:
    """The rows and columns of the cells that cover so many rows and columns of pixels."""
    rows, columns = shape
    return (rows + factor - 1) // factor, (columns + factor - 1) // factor
