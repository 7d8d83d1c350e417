"""Every tool that needs no QGIS, for scripts. The names here keep working from release to release.

Each function writes its files only if all of it succeeds, and raises `DecayMapError` for bad input.
Settings are keyword arguments, named as the tool's parameters are but in lower case. Polygons and
lines are in the image's coordinates, and may be anything with `__geo_interface__`.
"""

from ..base.errors import DecayMapError
from ..base.job import Job
from ..base.languages import Language
from ..base.tables import Table
from ..regions.shapes import Shape
from ..settings.classify import Method
from .billing import bill
from .checking import answer_spots, spot_check
from .classifying import (
    apply_model,
    assess_accuracy,
    classify,
    classify_deep,
    classify_texture,
    recognize,
)
from .delivering import export_dxf, write_report
from .detecting import detect_cracks, detect_moss, segment
from .features import feature_collection
from .measuring import combine, compare, quantities, survey
from .monitoring import align, export_change_dxf, write_change_report
from .preparing import create_sample, dehaze, scale
from .stones import find_stones
from .surveying import map_lacunae, survey_facade

__all__ = [
    "DecayMapError",
    "Job",
    "Language",
    "Method",
    "Shape",
    "Table",
    "align",
    "answer_spots",
    "apply_model",
    "assess_accuracy",
    "bill",
    "classify",
    "classify_deep",
    "classify_texture",
    "combine",
    "compare",
    "create_sample",
    "dehaze",
    "detect_cracks",
    "detect_moss",
    "export_change_dxf",
    "export_dxf",
    "feature_collection",
    "find_stones",
    "map_lacunae",
    "quantities",
    "recognize",
    "scale",
    "segment",
    "spot_check",
    "survey",
    "survey_facade",
    "write_change_report",
    "write_report",
]
