"""What a survey keeps for the panel: its palette of classes, and the painted examples."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import UnusableInput
from ..base.grid import Grid
from ..base.messages import tr
from ..legend.legend import MOST_CLASSES, REST, Legend
from ..legend.naming import two_roles
from ..legend.roles import Role
from ..legend.words import name_key
from ..regions.runs import Runs
from ..regions.shapes import Shape
from ..regions.wkb import geojson_to_wkb
from .file import EXAMPLE_COLUMNS, EXAMPLES, SurveyFile, checksum
from .hand_work import geometry_of, text_of
from .lines import names_cracks
from .polygons import insert_polygon, pixels_of, polygons_on
from .writing import envelope_of

PALETTE = "palette"  # a row of the table `about`


class PaletteClass(NamedTuple):
    """A class that the user can paint."""

    name: str
    role: Role


FIRST_PALETTE = (
    PaletteClass("sound", Role.SOUND),
    PaletteClass("lacuna", Role.DECAY),
    PaletteClass("scaling", Role.DECAY),
    PaletteClass("crust", Role.DECAY),
    PaletteClass("efflorescence", Role.DECAY),
    PaletteClass("not wall", Role.NOT_WALL),
)


def add_examples_layer(file: SurveyFile) -> None:
    """Unless the survey has one."""
    if EXAMPLES not in file.tables():
        file.add_table(EXAMPLES, EXAMPLE_COLUMNS, "MULTIPOLYGON")


def read_examples(file: SurveyFile) -> list[Shape]:
    """In the order in which they were painted."""
    rows = file.rows(EXAMPLES) if EXAMPLES in file.tables() else ()
    return [
        Shape(geometry_of(row), text_of(row, "class"), row.fid, text_of(row, "role"))
        for row in rows
        if row.wkb and text_of(row, "class")
    ]


def examples_fingerprint(file: SurveyFile) -> str:
    """A text that changes whenever the examples do."""
    keys = [checksum(row.wkb, sorted(row.values.items())) for row in file.rows(EXAMPLES)]
    return str(sum(keys))


def paint_example(file: SurveyFile, stroke: Mapping[str, Any], painted: PaletteClass) -> None:
    """Add a GeoJSON multipolygon, if it touches the photo. Other classes' examples give way."""
    grid = file.read_about().grid
    pixels = pixels_of(stroke, grid)
    if len(pixels):
        _cut_examples(file, pixels, grid, lambda name: name_key(name) != name_key(painted.name))
        envelope = envelope_of(np.vstack([rings[0] for rings in stroke["coordinates"]]))
        values = (painted.name, painted.role.value)
        file.insert(EXAMPLES, EXAMPLE_COLUMNS, [(geojson_to_wkb(stroke), envelope, values)])


def erase_examples(file: SurveyFile, stroke: Mapping[str, Any]) -> None:
    """Take a GeoJSON polygon out of the examples of all classes."""
    grid = file.read_about().grid
    _cut_examples(file, pixels_of(stroke, grid), grid, lambda _name: True)


def read_palette(file: SurveyFile) -> list[PaletteClass]:
    """The user's classes, followed by any others that the map or the examples have."""
    mapped = [
        PaletteClass(entry.name, entry.role)
        for entry in file.read_about().legend
        if entry.id != REST and not names_cracks(entry.name)
    ]
    stored = file.read_value(PALETTE)
    if stored:
        chosen = [PaletteClass(name, Role(role)) for name, role in json.loads(stored)]
    else:
        chosen = [FIRST_PALETTE[0], *mapped] if len(mapped) > 1 else list(FIRST_PALETTE)
    query = f'SELECT DISTINCT trim("class") FROM {EXAMPLES} WHERE trim("class") != \'\''  # nosec B608
    painted = Legend.named([name for (name,) in file.database.execute(query)])
    palette: dict[str, PaletteClass] = {}
    for each in [*chosen, *mapped, *(PaletteClass(entry.name, entry.role) for entry in painted)]:
        palette.setdefault(name_key(each.name), each)
    return list(palette.values())


def write_palette(file: SurveyFile, palette: Sequence[PaletteClass]) -> None:
    """Keep the classes in this order, so that their number keys stay."""
    file.write_value(PALETTE, json.dumps(palette))


def palette_legend(palette: Sequence[PaletteClass]) -> Legend:
    """The palette with each class's look. Codes count its places from 1."""
    return Legend.of((code, name, role, "") for code, (name, role) in enumerate(palette, 1))


def change_palette(file: SurveyFile, old: PaletteClass | None, new: PaletteClass | None) -> None:
    """Add a class, change it with its examples, or remove it with them."""
    palette = read_palette(file)
    others = [each for each in palette if each != old]
    if new:
        _require_new(new, others)
    if old and old != new:
        _require_unmapped(file, old)
    if old:
        _change_examples(file, old, new)
    changed = [new if each == old else each for each in palette] if old else [*palette, new]
    write_palette(file, [each for each in changed if each])


def _require_new(new: PaletteClass, others: Sequence[PaletteClass]) -> None:
    if not name_key(new.name):
        raise UnusableInput(tr("Give the class a name."))
    if len(others) + 1 >= MOST_CLASSES:
        raise UnusableInput(tr("The palette is full: remove a class first."))
    namesake = palette_legend(others).find(new.name, broadly=False)
    if namesake and namesake.role is not new.role:
        raise two_roles(new.name, namesake.role, new.role)
    if namesake:
        raise UnusableInput(tr("The palette has “{name}” already.", name=namesake.label))


def _require_unmapped(file: SurveyFile, old: PaletteClass) -> None:
    """Corrections name their class, and would be lost if it changed under them."""
    if file.is_mapped() and file.read_about().legend.find(old.name, broadly=False):
        raise UnusableInput(
            tr(
                "“{name}” is in the map, so it cannot be changed or removed: first erase its "
                "examples and the patches that you drew of it, and map the wall again.",
                name=old.name,
            )
        )


def _change_examples(file: SurveyFile, old: PaletteClass, new: PaletteClass | None) -> None:
    rows = [
        row for row in file.rows(EXAMPLES) if name_key(text_of(row, "class")) == name_key(old.name)
    ]
    for row in rows:
        if new:
            file.set_value(EXAMPLES, row.fid, "class", new.name)
            file.set_value(EXAMPLES, row.fid, "role", new.role.value)
        else:
            file.delete(EXAMPLES, [row.fid])


def _cut_examples(
    file: SurveyFile, stroke: Runs, grid: Grid, gives_way: Callable[[str], bool]
) -> None:
    for row, pixels in polygons_on(file, EXAMPLES, stroke, grid):
        if gives_way(text_of(row, "class")):
            file.delete(EXAMPLES, [row.fid])
            insert_polygon(file, EXAMPLES, pixels.subtract(stroke), row.values, grid)
