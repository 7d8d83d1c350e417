"""What the algorithms that learn from examples share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from . import parameters as p
from .mapping import deliver_map, map_parameters, surface

if TYPE_CHECKING:
    from ...core.classify.model import Learned
    from ...core.classify.training import Samples, Training
    from ...core.geometry.runs import Runs
    from ...core.job import Job
    from ...core.maps.legend import Legend
    from ...core.raster.grid import Grid
    from ...core.raster.orthophoto import Orthophoto
    from .run import Run

MODEL_FILTER = "Decay Map models (*.decaymodel)"


def learner_parameters(min_pixels: int) -> Iterator[Any]:
    yield p.not_decay()
    yield p.fill()
    yield from map_parameters(min_pixels)
    yield p.report("How well the examples separate the classes, which look mislabelled, and where more would help.")
    yield p.file_output("MODEL", "Model", "What was learned, for “Classify with saved model”.", MODEL_FILTER)


def not_decay(run: Run) -> list[str]:
    from ...core.maps.legend import split_names

    return split_names(run.text("NOT_DECAY"))


def training(run: Run, grid: Grid) -> Training:
    from ...core.classify.training import Training

    return Training.of(run.shapes("TRAINING", grid, "CLASS_FIELD") or [], grid, run.job, not_decay(run))


@dataclass(frozen=True)
class Lesson:
    """A photo and its examples, checked and ready to learn from."""

    run: Run
    photo: Orthophoto
    area: Runs | None
    legend: Legend
    group: str = "polygon"

    @classmethod
    def from_polygons(cls, run: Run, job: Job) -> tuple[Lesson, Training]:
        file = run.raster()
        area, examples = surface(run, file.grid), training(run, file.grid)
        return cls(run, run.photo(file, job), area, examples.legend), examples

    def deliver(self, samples: Samples, fit: Callable[[Samples, Job], Learned], job: Job, effort: float = 1) -> None:
        """Fit, then write the map, the model and the report."""
        from ...core.classify.model import Imagery, Model
        from ...core.classify.validation import Validation
        from ...core.maps.classmap import PATCHES
        from ...core.maps.making import Draft
        from ...core.reports.accuracy import write_training_report

        run, outputs, record = self.run, self.run.outputs, self.run.record()
        fitting, validating, mapping = job.stages(1, 5 * outputs.wants("REPORT"), 15)
        classifier = fit(samples, fitting)
        record = replace(record, shows=PATCHES) if classifier.kind == PATCHES else record
        if outputs.wants("MODEL"):
            Model(classifier, self.legend, Imagery.of(self.photo), record, run.integer("MIN_PIXELS")).save(
                outputs.path("MODEL")
            )
        if outputs.wants("REPORT"):
            validation = Validation.of(samples, self.legend, fit, validating)
            write_training_report(outputs.path("REPORT"), validation, self.photo.name, record, self.group)
        deliver_map(run, Draft.classifying(self.photo, classifier, self.legend, record), self.area, mapping, effort)
