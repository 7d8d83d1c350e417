"""Finding stones and joints."""

from __future__ import annotations

from typing import Any

from ..base.job import Job
from ..settings.stones import StoneSettings
from ..workflows import find_stones as finding
from .call import FilePath, calling
from .features import Features, optional_polygons


def find_stones(
    image: FilePath,
    *,
    examples: Features = None,
    area: Features = None,
    exclude: Features = None,
    unit_m: float | None = None,
    job: Job | None = None,
    **settings: Any,
) -> finding.StoneResult:
    """The `stones` and `joints` of a wall, as tables that other tools take as features.

    `examples` are one or a few traced stones. The other arguments are those of `classify`, and the
    settings those of `StoneSettings`.
    """
    with calling(job, unit_m) as call:
        wall = call.wall(image, area, exclude)
        traced = optional_polygons(examples)
        return finding.find_stones(wall, traced, StoneSettings(**settings), call.job)
