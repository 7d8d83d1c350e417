"""What the user has done to a survey's layers since the plugin wrote them."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.errors import UnusableInput, format_list
from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..legend.legend import REST, Legend
from ..regions.line_spool import LineSpool
from ..regions.outlines import trace_outlines
from ..regions.rasterizing import rasterize_shapes
from ..regions.run_bytes import decode_runs
from ..regions.runs import Runs
from ..regions.shapes import Line, Shape, parse_crack_lines
from ..regions.wkb import line_wkb, wkb_to_geojson
from .corrections import BY_HAND, Action, Correction
from .file import (
    CORRECTIONS,
    CRACKS,
    DECAY,
    FOUND,
    LAYERS,
    SPARED,
    SURVEYED,
    ZONES,
    About,
    SurveyFile,
    Unsaved,
    checksum,
)
from .geopackage import Row
from .lines import GIVEN

# The fields that, with its geometry, make a feature what it is.
LABEL_FIELDS = {DECAY: "class", CRACKS: "mean_mm", SURVEYED: "", ZONES: "name"}
USERS_FIELDS = ("severity", "note")  # as are any fields that the user has added


@dataclass(frozen=True)
class LayerState:
    """One layer, sorted into what is as it was written and what is not.

    `by_hand` were drawn or changed. `gone` has the checksums of features that were deleted or
    changed. Of those that are untouched there can be millions: cracks are in `kept_lines`, patches
    are nowhere, and the features of other layers are in `kept`. `blank` are the ids of features
    without geometry.
    """

    by_hand: list[Row]
    gone: set[int]
    kept: list[Row]
    kept_lines: LineSpool
    blank: list[int]

    @classmethod
    def of(cls, layer: str, rows: Iterable[Row], written: Sequence[int]) -> LayerState:
        """Compare a layer's features with the sorted checksums of what was written."""
        state = cls([], set(), [], LineSpool(), [])
        computed = set(LAYERS[layer][1]).difference(USERS_FIELDS)
        is_missing = np.ones(len(written), bool)
        for row in rows:
            key = feature_checksum(layer, row.wkb, row.values)
            place = bisect_left(written, key)
            is_as_written = place < len(written) and written[place] == key and is_missing[place]
            is_annotated = any(
                value not in (None, "")
                for name, value in row.values.items()
                if name not in computed
            )
            if is_as_written and not is_annotated:
                is_missing[place] = False
                state._keep(layer, row)
            elif row.wkb:
                state.by_hand.append(row)
            else:
                state.blank.append(row.fid)
        state.gone.update(written[place] for place in np.flatnonzero(is_missing).tolist())
        return state

    def _keep(self, layer: str, row: Row) -> None:
        if layer == CRACKS:
            is_found = text_of(row, "origin") == FOUND
            self.kept_lines.extend(replace(line, is_found=is_found) for line in lines_in([row]))
        elif layer != DECAY:
            self.kept.append(row)

    @property
    def users_ids(self) -> list[int]:
        """Those of all features that are not as the plugin wrote them."""
        return [*(row.fid for row in self.by_hand), *self.blank]

    @property
    def is_edited(self) -> bool:
        """Whether anything was drawn, changed or deleted."""
        return bool(self.by_hand or self.gone)

    @property
    def rows(self) -> list[Row]:
        """All features, of any layer but `decay` and `cracks`."""
        return sorted([*self.kept, *self.by_hand], key=lambda row: (row.fid < 0, abs(row.fid)))


@dataclass(frozen=True)
class HandWork:
    """The state of each layer of an open survey file."""

    file: SurveyFile
    about: About
    layers: Mapping[str, LayerState]

    @classmethod
    def of(cls, file: SurveyFile, unsaved: Unsaved) -> HandWork:
        """Edits that are `unsaved` count like any others."""
        about = file.read_about()
        layers = {}
        for layer in LABEL_FIELDS:
            if layer in unsaved:
                layers[layer] = LayerState.of(layer, unsaved[layer], file.written_checksums(layer))
            elif layer == DECAY and file.knows_touched():
                layers[layer] = LayerState.of(layer, *file.touched_patches())
            else:
                layers[layer] = LayerState.of(
                    layer, file.rows(layer), file.written_checksums(layer)
                )
        return cls(file, about, layers)

    @property
    def stride(self) -> int:
        """That of the survey's runs."""
        return self.about.grid.shape[1] + 1

    def drawn_patches(self) -> list[Correction]:
        """The features of `decay` that are the user's. Raises if one has no class."""
        rows = self.layers[DECAY].by_hand
        nameless = [row.fid for row in rows if not text_of(row, "class")]
        if nameless:
            raise UnusableInput(
                tr(
                    "These patches of the survey have no class: {ids}. Name or delete each.",
                    ids=format_list(nameless),
                )
            )
        return [
            Correction(geometry_of(row), text_of(row, "class"), Action.ADD, id=row.fid)
            for row in rows
        ]

    def classes_missing_from(self, legends: Sequence[Legend]) -> list[Correction]:
        """A correction without area for each class of the user's patches that these legends lack.

        It keeps the class in the survey with its role, which its name alone may not tell.
        """
        names = sorted({text_of(row, "class") for row in self.layers[DECAY].by_hand})
        missing = [name for name in names if not any(legend.find(name) for legend in legends)]
        nowhere = {"type": "MultiPolygon", "coordinates": []}
        return [
            Correction(nowhere, entry.stored_name, Action.ADD, entry.role.value)
            for entry in map(self.about.legend.find, missing)
            if entry and entry.id != REST
        ]

    def gone_patches(self) -> list[tuple[int, Runs]]:
        """The class code and the pixels of each found patch that was deleted or changed."""
        return [
            (code, decode_runs([content], self.stride))
            for key in sorted(self.layers[DECAY].gone)
            for code, content in self.file.written_content(DECAY, key)
        ]

    def gone_lines(self) -> list[Line]:
        """The found cracks that were deleted or changed, as they were."""
        return [
            decode_line(content)
            for key in sorted(self.layers[CRACKS].gone)
            for _, content in self.file.written_content(CRACKS, key)
        ]

    def spared(self) -> Runs:
        """The area of cracks that the last update left only because of the user's own lines."""
        recorded = self.file.written_content(SPARED, None)
        return decode_runs([content for _, content in recorded], self.stride)

    def gone_users_lines(self) -> list[Line]:
        """Those of the lines that `spared` any area which were deleted or reshaped since."""
        present = {line.points.tobytes() for line in lines_in(self.layers[CRACKS].by_hand)}
        lines = [decode_line(content) for _, content in self.file.written_content(CRACKS, None)]
        return [line for line in lines if line.points.tobytes() not in present]

    def was_given(self, crack: Line) -> bool:
        """Whether an untouched crack came from a layer of lines, and not from a map's pixels."""
        if crack.detected_px:
            return True
        key = feature_checksum(CRACKS, line_wkb(crack.points), {"mean_mm": crack.width_mm})
        _, content = self.file.written_content(CRACKS, key)[0]
        return GIVEN in decode_line(content).details

    def written_surface(self) -> Runs:
        """The surveyed surface as it was written."""
        keys = self.file.written_checksums(SURVEYED)
        contents = [
            content for key in keys for _, content in self.file.written_content(SURVEYED, key)
        ]
        return decode_runs(contents, self.stride)

    def corrected(self) -> Runs:
        """Where corrections had a say when the survey was written."""
        recorded = self.file.written_content(CORRECTIONS, None)
        return decode_runs([content for _, content in recorded], self.stride)

    def surface(self, job: Job) -> Runs:
        """The surveyed surface as it is now."""
        state = self.layers[SURVEYED]
        if not state.is_edited:
            return self.written_surface()
        shapes = [Shape(geometry_of(row), id=row.fid) for row in state.rows]
        return rasterize_shapes(shapes, self.about.grid, job).union()

    def as_corrections(self, job: Job) -> list[Correction]:
        """The corrections that do to new maps what the user has deleted and reshaped in these."""
        grid = self.about.grid
        names = {entry.code: entry.stored_name for entry in self.about.legend}
        corrections = [
            Correction(_outline(runs, grid), names[code], Action.ERASE, source=BY_HAND)
            for code, runs in self.gone_patches()
        ]
        for line in self.gone_lines():
            geometry = {"type": "MultiLineString", "coordinates": [line.points.tolist()]}
            corrections.append(Correction(geometry, "crack", Action.ERASE, source=BY_HAND))
        before = self.written_surface()
        after = self.surface(job)
        changes = {Action.EXCLUDE: before.subtract(after), Action.INCLUDE: after.subtract(before)}
        for action, runs in changes.items():
            if len(runs):
                corrections.append(Correction(_outline(runs, grid), "", action, source=BY_HAND))
        return corrections


def feature_checksum(layer: str, wkb: bytes, values: Mapping[str, Any]) -> int:
    """What tells a feature of this layer from any other."""
    return checksum(wkb, values.get(LABEL_FIELDS[layer]) or "")


def encode_line(line: Line) -> bytes:
    """Its points and details, for the record of what was written."""
    return json.dumps({"points": line.points.tolist(), "details": dict(line.details)}).encode()


def decode_line(content: bytes) -> Line:
    """What `encode_line` was given."""
    stored = json.loads(content)
    return Line(np.array(stored["points"]), details=stored["details"])


def lines_in(rows: Sequence[Row]) -> list[Line]:
    """Features of the layer `cracks` as lines."""
    return [
        line
        for row in rows
        for line in parse_crack_lines(
            row.fid, geometry_of(row), {name: text_of(row, name) for name in row.values}
        )
    ]


def text_of(row: Row, field: str) -> str:
    """A value as text, without spaces around it; empty for none."""
    value = row.values.get(field)
    return "" if value is None else str(value).strip()


def geometry_of(row: Row) -> dict[str, Any]:
    """As GeoJSON."""
    try:
        return wkb_to_geojson(row.wkb)
    except ValueError as error:
        raise UnusableInput(
            tr(
                "Feature {number} of the survey has curves or mixed parts: "
                "draw it with straight segments.",
                number=row.fid,
            )
        ) from error


def outline_wkb(runs: Runs, grid: Grid) -> bytes:
    """One multipolygon around these ordered runs."""
    outlines = trace_outlines(runs.with_values(np.zeros(len(runs), int)))
    (wkb,) = outlines.wkb(grid.to_map(outlines.corners))
    return wkb


def _outline(runs: Runs, grid: Grid) -> dict[str, Any]:
    return wkb_to_geojson(outline_wkb(runs, grid))
