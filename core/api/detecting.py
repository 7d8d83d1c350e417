"""The tools that need no examples."""

from __future__ import annotations

from typing import Any

from ..base.job import Job
from ..settings.detect import CrackSettings, MossSettings, SegmentSettings
from ..workflows import detect_cracks as cracks
from ..workflows import detect_moss as moss
from ..workflows import segment as segmenting
from ..workflows.mapping import MapResult
from .call import FilePath, calling
from .features import Features, optional_lines, optional_polygons


def detect_cracks(
    image: FilePath,
    output: FilePath,
    *,
    examples: Features = None,
    class_field: str = "class",
    joints: Features = None,
    area: Features = None,
    exclude: Features = None,
    polygons: bool = False,
    confidence: FilePath | None = None,
    unit_m: float | None = None,
    job: Job | None = None,
    **settings: Any,
) -> cracks.CrackResult:
    """Map the cracks. The result also has their `lines` and their `length_m`.

    The arguments are those of `classify`, and the settings those of `CrackSettings`. `examples`
    are optional, and are never overruled. With the `joints` of `find_stones`, open joints are left
    out.
    """
    with calling(job, unit_m) as call:
        wall = call.wall(image, area, exclude)
        outputs = call.map_outputs(output, confidence, polygons)
        training = optional_polygons(examples, class_field)
        chosen = CrackSettings(**settings)
        known = optional_lines(joints)
        result = cracks.detect_cracks(wall, outputs, True, chosen, call.job, training, known)
        return call.with_polygons(result)


def detect_moss(
    image: FilePath,
    output: FilePath,
    *,
    examples: Features = None,
    class_field: str = "class",
    area: Features = None,
    exclude: Features = None,
    polygons: bool = False,
    confidence: FilePath | None = None,
    unit_m: float | None = None,
    job: Job | None = None,
    **settings: Any,
) -> MapResult:
    """Map moss and green growth.

    The arguments are those of `classify`, and the settings those of `MossSettings`. `examples`
    are optional, and are never overruled.
    """
    with calling(job, unit_m) as call:
        wall = call.wall(image, area, exclude)
        outputs = call.map_outputs(output, confidence, polygons)
        training = optional_polygons(examples, class_field)
        result = moss.detect_moss(wall, outputs, MossSettings(**settings), call.job, training)
        return call.with_polygons(result)


def segment(
    image: FilePath,
    output: FilePath,
    *,
    area: Features = None,
    exclude: Features = None,
    polygons: bool = False,
    confidence: FilePath | None = None,
    unit_m: float | None = None,
    job: Job | None = None,
    **settings: Any,
) -> MapResult:
    """Split a photo into clusters of tone and texture.

    The arguments are those of `classify`, and the settings those of `SegmentSettings`.
    """
    with calling(job, unit_m) as call:
        wall = call.wall(image, area, exclude)
        outputs = call.map_outputs(output, confidence, polygons)
        result = segmenting.segment(wall, outputs, SegmentSettings(**settings), call.job)
        return call.with_polygons(result)
