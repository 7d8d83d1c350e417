"""Polygons that name a class, as pixels: the one place where untidy layers are put in order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.errors import UnusableInput, format_list
from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr, translatable
from ..legend.legend import Legend
from ..legend.naming import parse_role, read_name, stated_roles
from ..legend.roles import Role
from ..legend.words import distinct_names, name_key
from ..regions.rasterizing import rasterize_shapes
from ..regions.runs import Runs
from ..regions.shapes import Shape, number_shapes

# How messages name a layer, by the id of its purpose.
LAYER_TITLES = {
    "training": translatable("Training polygons"),
    "reference": translatable("Reference polygons"),
    "correction": translatable("Corrections"),
}
MOST_SINGLE_CLASSES = 10  # with more polygons, each a class of its own, the field is surely an id


@dataclass(frozen=True)
class LabelledPolygons:
    """The runs' values index `codes` and `ids`, which have an entry for each polygon.

    No pixel is in two classes.
    """

    legend: Legend
    runs: Runs
    codes: np.ndarray
    ids: np.ndarray

    @classmethod
    def of(
        cls,
        shapes: Sequence[Shape],
        grid: Grid,
        job: Job,
        purpose: str,
        not_decay: Sequence[str] = (),
    ) -> LabelledPolygons:
        """`purpose` is a key of `LAYER_TITLES`. No image is read, so a refusal comes at once."""
        layer = tr(LAYER_TITLES[purpose])
        shapes = named_shapes(shapes, job, purpose)
        if not shapes:
            raise UnusableInput(tr("“{layer}” has no polygon with a class.", layer=layer))
        stated = stated_roles((shape.name, shape.role) for shape in shapes)
        legend = Legend.named(distinct_names(shape.name for shape in shapes), not_decay, stated)
        warn_of_doubtful_roles(legend, not_decay, stated, job)
        if len(legend) == len(shapes) > MOST_SINGLE_CLASSES:
            job.warn(
                tr(
                    "Every polygon of “{layer}” is a class of its own: "
                    "check that the class field is not an id.",
                    layer=layer,
                )
            )

        code_of = legend.codes
        codes = np.array([code_of[name_key(shape.name)] for shape in shapes], np.uint8)
        ids = np.array([shape.id for shape in shapes])
        polygons = cls(legend, rasterize_shapes(shapes, grid, job), codes, ids)
        polygons._check_on_image(layer, job)
        return polygons._without_disputed(job)

    def by_class(self) -> Runs:
        """Sorted runs with class codes as values."""
        code_of_run = self.codes[self.runs.value]
        classes = []
        for entry in self.legend:
            union = self.runs[code_of_run == entry.code].union()
            classes.append(union.with_values(np.full(len(union), entry.code, np.uint8)))
        runs = Runs.concatenate(classes)
        return runs[np.argsort(runs.start, kind="stable")]

    def _check_on_image(self, layer: str, job: Job) -> None:
        if not len(self.runs):
            raise UnusableInput(
                tr(
                    "All polygons of “{layer}” lie outside the image: "
                    "check where they were drawn, and their CRS.",
                    layer=layer,
                )
            )
        missing = np.delete(self.ids, self.runs.value)
        if len(missing):
            job.warn(
                tr(
                    "These polygons of “{layer}” are outside the image or under a pixel, "
                    "and are skipped: {ids}.",
                    layer=layer,
                    ids=format_list(missing),
                )
            )

    def _without_disputed(self, job: Job) -> LabelledPolygons:
        disputed = self.by_class().covered_twice()
        if not len(disputed):
            return self
        involved, _ = self.runs.intersect(disputed)
        job.warn(
            tr(
                "{pixels:,} pixels claimed by two classes are left out: polygons {ids}.",
                pixels=disputed.length.sum(),
                ids=format_list(self.ids[np.unique(involved.value)]),
            )
        )
        return replace(self, runs=self.runs.subtract(disputed))


def named_shapes(shapes: Sequence[Shape], job: Job, purpose: str) -> list[Shape]:
    """Those that have a class and a geometry, all with ids. `purpose` is a key of `LAYER_TITLES`.

    A polygon that states a role but no class is of the class that is called after the role.
    """
    kept = []
    skipped = []
    for shape in number_shapes(shapes):
        if shape.parts and shape.name.strip():
            kept.append(shape)
        elif shape.parts and shape.role.strip():
            kept.append(replace(shape, name=parse_role(shape.role, str(shape.id)).label))
        else:
            skipped.append(shape.id)
    if skipped:
        job.warn(
            tr(
                "These features of “{layer}” have no class or no geometry, and are skipped: {ids}.",
                layer=tr(LAYER_TITLES[purpose]),
                ids=format_list(skipped),
            )
        )
    return kept


def warn_of_doubtful_roles(
    legend: Legend, not_decay: Sequence[str], stated: Mapping[str, Role], job: Job
) -> None:
    """Point out each role that the user may not expect. The arguments are those of the legend."""
    for entry in legend:
        reading = read_name(entry.name)
        if name_key(entry.name) in stated:
            continue
        if entry.decay and reading.role is Role.SOUND:
            text = translatable(
                "“{name}” counts as decay, because it is not in your list of classes that are not."
            )
        elif entry.role is Role.SOUND and reading.role is Role.NOT_WALL:
            text = translatable(
                "“{name}” counts as sound wall, because it is in your list of classes that are "
                "not decay. Take it off the list to have it count as not surveyed."
            )
        elif reading.is_doubtful and not not_decay:
            text = translatable(
                "The name “{name}” does not make its role clear, and it counts as “{role}”. "
                "State it in the field “role”, or under “Classes that are not decay”."
            )
        else:
            continue
        job.warn(tr(text, name=entry.label, role=entry.role.label))
