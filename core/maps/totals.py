"""Polygons and statistics. Both are taken from the map as written, so all agree to the pixel."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..base.tables import Table, times_if_known
from ..legend.legend import NO_CLASS, UNCLASSIFIED, Legend, MapClass
from ..legend.roles import Role
from ..regions.outlines import trace_outlines
from ..regions.patches import CODE_COUNT, Patches, label_strips
from ..regions.runs import Runs
from ..regions.vast_patches import VastPatchJoiner, WholePatches
from .classmap import ClassMap

POLYGON_COLUMNS = {
    "id": int,
    "class": str,
    "pixels": int,
    "area_m2": float,
    "perim_m": float,
    "width_m": float,
    "height_m": float,
}
DRAWN_COLUMN = {"drawn": int}  # 1 for a patch that mostly comes from a correction
STATISTICS_COLUMNS = {
    "code": int,
    "class": str,
    "decay": int,
    "pixels": int,
    "area_m2": float,
    "percent": float,
    "patches": int,
    "mean_m2": float,
    "largest_m2": float,
}
MUCH_UNCLASSIFIED_PERCENT = 5  # more than this could hide a good part of the decay


def _zero_for_each_code() -> np.ndarray:
    return np.zeros(CODE_COUNT, np.int64)


@dataclass(frozen=True)
class Totals:
    """By code: the number of `pixels` and of `patches`, and the pixels of the `largest` patch.

    Where kinds of decay overlap, `overlap` is by how many pixels theirs add up to more than they
    cover. `crack_length` is that of a survey file's own lines, in map units.
    """

    grid: Grid
    legend: Legend
    pixels: np.ndarray = field(default_factory=_zero_for_each_code)
    patches: np.ndarray = field(default_factory=_zero_for_each_code)
    largest: np.ndarray = field(default_factory=_zero_for_each_code)

    overlap: int = 0
    crack_length: float = 0

    def add(self, patches: WholePatches) -> None:
        """Count a batch of patches."""
        self.pixels[:] += np.bincount(patches.codes, patches.pixels, CODE_COUNT).astype(np.int64)
        self.count_patches(patches)

    def count_patches(self, patches: WholePatches) -> None:
        """Note their number and the largest, where the pixels are counted some other way."""
        self.patches[:] += np.bincount(patches.codes, minlength=CODE_COUNT)
        np.maximum.at(self.largest, patches.codes, patches.pixels)

    @property
    def classes(self) -> list[MapClass]:
        """The classes of the wall, followed by `NO_CLASS` if any pixel is unclassified."""
        unclassified = [NO_CLASS] if self.pixels[UNCLASSIFIED] else []
        return [*self.legend.wall, *unclassified]

    @property
    def surveyed(self) -> int:
        """The number of surveyed pixels."""
        return int(self.pixels.sum()) - self.overlap

    @property
    def decayed(self) -> int:
        """The number of pixels that have any decay."""
        return sum(int(self.pixels[entry.code]) for entry in self.legend.decay) - self.overlap

    @property
    def fingerprint(self) -> str:
        """A short text that changes whenever the classes' areas do, but not with the language."""
        areas = [(entry.stored_name, int(self.pixels[entry.code])) for entry in self.classes]
        content = f"{areas} {self.grid.pixel_m2 or 0:.6g}"
        if self.overlap or self.crack_length:
            content += f" {self.overlap} {self.crack_length:.9g}"
        return f"m{zlib.crc32(content.encode()):08x}"

    def percent(self, entry: MapClass) -> float:
        """The share of the surveyed surface that a class has."""
        return 100 * int(self.pixels[entry.code]) / max(self.surveyed, 1)

    @property
    def percent_decayed(self) -> float | None:
        """None for a map without a sound class."""
        return 100 * self.decayed / max(self.surveyed, 1) if self.legend.has_sound else None

    def table(self) -> Table:
        """A row for each class, with `STATISTICS_COLUMNS`."""
        return Table(STATISTICS_COLUMNS, [self._row(entry) for entry in self.classes])

    def _row(self, entry: MapClass) -> tuple[object, ...]:
        pixel_m2 = self.grid.pixel_m2
        pixels = int(self.pixels[entry.code])
        patches = int(self.patches[entry.code])
        return (
            entry.code,
            entry.name,
            int(entry.decay),
            pixels,
            times_if_known(pixels, pixel_m2),
            self.percent(entry),
            patches,
            times_if_known(pixels / max(patches, 1), pixel_m2),
            times_if_known(int(self.largest[entry.code]), pixel_m2),
        )

    def log(self, job: Job, by_patch: bool = False) -> None:
        """Tell the user each class's role and size. `by_patch` is that of the map's record."""
        if by_patch:
            job.info(
                tr(
                    "These are the areas of squares that contain each class, "
                    "not of the decay itself:"
                )
            )
        for entry in self.classes:
            job.info(self._describe(entry))
        for entry in self.legend.with_role(Role.NOT_WALL):
            job.info(tr("{name} is not wall, and counts as not surveyed.", name=entry.label))
        if self.percent(NO_CLASS) > MUCH_UNCLASSIFIED_PERCENT:
            job.warn(
                tr(
                    "{percent:.0f}% of the surface is unclassified, and is not counted as decay.",
                    percent=self.percent(NO_CLASS),
                )
            )
        if not by_patch and not self.legend.rest:  # neither says how much of the wall is decayed
            self._log_share_decayed(job)

    def _describe(self, entry: MapClass) -> str:
        pixels = int(self.pixels[entry.code])
        facts = {"name": entry.label, "role": entry.role.label, "percent": self.percent(entry)}
        if self.grid.pixel_m2 is None:
            return tr("{name} ({role}): {pixels:,} pixels, {percent:.2f}%", pixels=pixels, **facts)
        area_m2 = pixels * self.grid.pixel_m2
        return tr("{name} ({role}): {area:.4f} m², {percent:.2f}%", area=area_m2, **facts)

    def _log_share_decayed(self, job: Job) -> None:
        percent = self.percent_decayed
        if percent is None:
            job.warn(
                tr(
                    "No share decayed is given, because every class counts as decay. "
                    "Name a class “sound”, or list it under “Classes that are not decay”."
                )
            )
        else:
            job.info(tr("Decayed: {percent:.2f}% of the surveyed surface.", percent=percent))


def measure_map(
    class_map: ClassMap,
    job: Job,
    on_polygons: Callable[[Table], None] | None = None,
    drawn: Runs | None = None,
) -> Totals:
    """Count the map's pixels and patches.

    `on_polygons` gets the polygons of decay in batches, with `POLYGON_COLUMNS`, numbered from the
    top down. With `drawn`, they also have the `DRAWN_COLUMN`. A vast patch gives several.
    """
    grid = class_map.grid
    totals = Totals(grid, class_map.legend)
    names = {entry.code: entry.name for entry in class_map.legend.decay}
    outlined = list(names) if on_polygons else []

    def numbered_batches() -> Iterator[tuple[Patches, np.ndarray, int, int]]:
        first_id = 1
        strips = label_strips(class_map.read, grid.shape, outlined, job)
        for patches in VastPatchJoiner().join(strips):
            totals.add(patches)
            for piece, seam_px in patches.pieces_with_seams():
                decay = np.flatnonzero(np.isin(piece.code, outlined))
                if len(decay):
                    yield piece, decay, seam_px, first_id
                    first_id += len(decay)

    def trace(batch: tuple[Patches, np.ndarray, int, int]) -> Table:
        piece, decay, seam_px, first_id = batch
        return polygon_table(piece.select(decay), seam_px, first_id, grid, names, drawn)

    for table in job.map(trace, numbered_batches()):
        if on_polygons:
            on_polygons(table)
    return totals


def mostly_within(patches: Patches, ordered: Runs) -> list[bool]:
    """For each patch, whether more than half of it lies in these runs."""
    inside, _ = patches.runs.intersect(ordered)
    return (2 * inside.pixels_by_value(len(patches)) > patches.pixels).tolist()


def empty_polygon_table(with_drawn: bool) -> Table:
    """A `polygon_table` without rows, which gives a new layer its columns."""
    columns = POLYGON_COLUMNS | DRAWN_COLUMN if with_drawn else POLYGON_COLUMNS
    return Table(columns, rows=[], shapes=[], envelopes=np.zeros((0, 4)))


def polygon_table(
    patches: Patches,
    seam_px: int,
    first_id: int,
    grid: Grid,
    names: dict[int, str],
    drawn: Runs | None,
) -> Table:
    """A row and a multipolygon for each patch. `names` are by code; see also `measure_map`.

    `seam_px` is where a piece of a vast patch meets the others, which is no part of its perimeter.
    """
    outlines = trace_outlines(patches.runs)
    points = grid.to_map(outlines.corners)
    envelopes = outlines.envelopes(points)
    columns: list[list] = [
        list(range(first_id, first_id + len(patches))),
        [names[code] for code in patches.code.tolist()],
        patches.pixels.tolist(),
    ]
    if grid.unit_m is None:
        unknown = [None] * len(patches)
        columns += [unknown, unknown, unknown, unknown]
    else:
        left, right, bottom, top = envelopes.T
        widths_m = (right - left) * grid.unit_m
        heights_m = (top - bottom) * grid.unit_m
        pixel_width, _ = grid.pixel_size
        perimeters_m = (outlines.perimeters(grid) - seam_px * pixel_width) * grid.unit_m
        areas_m2 = patches.pixels * grid.pixel_m2
        columns += [values.tolist() for values in (areas_m2, perimeters_m, widths_m, heights_m)]
    rows = list(zip(*columns))
    table = Table(POLYGON_COLUMNS, rows, outlines.wkb(points), envelopes=envelopes)
    if drawn is None:
        return table
    return table.extended(DRAWN_COLUMN, [(int(each),) for each in mostly_within(patches, drawn)])
