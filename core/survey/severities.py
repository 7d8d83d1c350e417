"""The severities, from 0 to 5, that the user has given to patches and lines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base.errors import UnusableInput
from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..regions.runs import Runs
from ..regions.shapes import Line
from .corrections import Correction, rasterize_corrections
from .geopackage import Row

UNRATED = -1
SEVERITIES = range(6)


def severity_reader(
    patches: Sequence[Correction], codes: np.ndarray, rows: Sequence[Row], grid: Grid
) -> Callable[[int], Runs]:
    """A function from a class's code to ordered runs, with the severity as value.

    `patches` are the user's, `codes` has each one's class, and `rows` are their features in any
    order. Where rated patches of a class overlap, the worst counts.
    """
    given: dict[int | None, Any] = {row.fid: row.values.get("severity") for row in rows}

    def rated(code: int) -> Runs:
        own = [patch for patch, its_code in zip(patches, codes) if its_code == code]
        own = [patch for patch in own if given[patch.id] not in (None, "")]
        severities = np.array([_checked(given[patch.id]) for patch in own], int)
        runs = rasterize_corrections(own, grid, Job())
        return runs.with_values(severities[runs.value]).topmost()

    return rated


def severity_of_line(line: Line) -> int:
    """Its severity, or `UNRATED`."""
    return _checked(line.details["severity"]) if "severity" in line.details else UNRATED


def _checked(severity: Any) -> int:
    if severity not in SEVERITIES:
        raise UnusableInput(
            tr(
                "A feature of the survey has the severity {severity}: make it one from 0 to 5.",
                severity=severity,
            )
        )
    return int(severity)
