"""Classification in one call, for scripts. The names here keep working from release to release."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .classify.colour import ColourClassifier
from .classify.gaussians import Method
from .classify.training import Training
from .errors import DecayMapError
from .geometry.shapes import Shape
from .job import Job
from .maps.classmap import ClassMap, Record
from .maps.making import Draft, write_map
from .maps.totals import measure
from .raster.orthophoto import Orthophoto
from .staging import Staging

__all__ = ["DecayMapError", "Job", "Method", "Shape", "classify"]


def classify(
    image: str | Path,
    examples: Sequence[Shape],
    output: str | Path,
    *,
    method: Method = Method.MAXIMUM_LIKELIHOOD,
    min_pixels: int = 20,
    unit_m: float | None = None,
    job: Job | None = None,
) -> list[dict[str, Any]]:
    """Write the class map of an image, and return its statistics, one dictionary for each class."""
    job = job or Job()
    opening, sampling, mapping, measuring = job.stages(1, 1, 12, 6)
    with Staging() as staging, Orthophoto.open(image, unit_m, opening) as photo:
        staging.protect(photo.file.files)
        path, training = staging.path(output), Training.of(examples, photo.grid, job)
        photo.grid.log_scale(job)
        classifier = ColourClassifier.fit(training.sample(photo, ColourClassifier.describe, sampling), method)
        record = Record("Classify by colour", {"Method": method.name, "Smallest patch (pixels)": min_pixels})
        write_map(Draft.classifying(photo, classifier, training.legend, record), path, mapping, min_pixels=min_pixels)
        with ClassMap.open(path) as class_map:
            return measure(class_map, measuring).table().records()
