"""The sections around the entities, with all that AutoCAD insists on before it opens a drawing."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

from .content import Layer
from .looks import DASHED_LINE, SOLID_LINE, pen_tags
from .tags import (
    FLAGS,
    GROUP_DICTIONARY,
    HANDLE,
    HANDLE_LIMIT,
    IMAGE_DICTIONARY,
    KIND,
    MODEL_SPACE,
    NAME,
    NO_OWNER,
    OWNER,
    PAPER_SPACE,
    PLOT_STYLE,
    PLOT_STYLE_DICTIONARY,
    ROOT_DICTIONARY,
    SUBCLASS,
    TABLES,
    VARIABLE,
    X,
    Y,
    Z,
    dictionary_tags,
    entity_tags,
    tags,
)

AUTOCAD_2004 = "AC1018"  # the one version with both true colours and a code page
INSUNITS = {1.0: 6, 0.01: 5, 0.001: 4, 0.3048: 2, 0.0254: 1}  # the unit's code, by its metres
UNITLESS = 0
UNIT_TOLERANCE = 1e-4  # takes the US survey foot for a foot
DEFAULT_LAYER = "0"
SPACES = {"*Model_Space": MODEL_SPACE, "*Paper_Space": PAPER_SPACE}

# The view in which the drawing opens: all of it, with a little room around.
VIEW_ASPECT = 1.5
VIEW_ROOM = 1.1
SMALLEST_VIEW = 1e-9  # a view must have a height

# For each kind of record that is not built in: its class, its program, and what may be done to it
# where that program is missing.
CLASSES = {
    "ACDBDICTIONARYWDFLT": ("AcDbDictionaryWithDefault", "ObjectDBX Classes", 0),
    "ACDBPLACEHOLDER": ("AcDbPlaceHolder", "ObjectDBX Classes", 0),
}
IMAGE_CLASSES = {
    "IMAGE": ("AcDbRasterImage", "ISM", 127),
    "IMAGEDEF": ("AcDbRasterImageDef", "ISM", 0),
    "IMAGEDEF_REACTOR": ("AcDbRasterImageDefReactor", "ISM", 1),
}
LINE_DASH_MM = 3
LINE_GAP_MM = 1.5
SOLID_LINE_TYPE = tags(
    (3, ""),  # description
    (72, 65),  # alignment: always "A"
    (73, 0),  # number of dashes
    (40, 0),  # their total length
)
STANDARD_TEXT_STYLE = tags(
    (40, 0),  # height: not fixed
    (41, 1),  # width factor
    (50, 0),  # slant
    (71, 0),  # not mirrored
    (42, 2.5),  # last height used
    (3, "arial.ttf"),  # a font with accents
    (4, ""),  # font for Asian scripts
)


def header_section(extent: Sequence[float], unit_m: float | None, code_page: str) -> str:
    """The version, the code page, the unit, and the extent: left, bottom, right and top."""
    left, bottom, right, top = extent
    variables = {
        "$ACADVER": tags((1, AUTOCAD_2004)),
        "$DWGCODEPAGE": tags((3, code_page)),
        "$HANDSEED": tags((HANDLE, HANDLE_LIMIT)),
        "$INSUNITS": tags((70, _unit_code(unit_m))),
        "$MEASUREMENT": tags((70, 1)),  # metric
        "$EXTMIN": tags((X, left), (Y, bottom), (Z, 0)),
        "$EXTMAX": tags((X, right), (Y, top), (Z, 0)),
    }
    return "".join(tags((VARIABLE, name)) + value for name, value in variables.items())


def classes_section(has_images: bool) -> Iterator[str]:
    """The kinds of record in the file that are not built in."""
    classes = CLASSES | IMAGE_CLASSES if has_images else CLASSES
    for kind, (name, program, allowed) in classes.items():
        yield tags((KIND, "CLASS"), (1, kind), (NAME, name), (3, program), (90, allowed))
        yield tags((91, 1), (280, 0), (281, int(kind == "IMAGE")))  # one, no proxy, an entity?


def tables_section(
    extent: Sequence[float], pens: Mapping[str, str], paper_mm: float, handles: Iterator[str]
) -> Iterator[str]:
    """All nine tables, with a layer for each name and the tags of its pen."""
    all_pens = {DEFAULT_LAYER: pen_tags(Layer(DEFAULT_LAYER)), **pens}
    layers = {name: pen + tags((390, PLOT_STYLE)) for name, pen in all_pens.items()}
    line_types = dict.fromkeys(("ByBlock", "ByLayer", SOLID_LINE), SOLID_LINE_TYPE)
    line_types[DASHED_LINE] = _dashed_line_type(LINE_DASH_MM * paper_mm, LINE_GAP_MM * paper_mm)

    yield from _table("VPORT", "Viewport", {"*Active": _opening_view(extent)}, handles)
    yield from _table("LTYPE", "Linetype", line_types, handles)
    yield from _table("LAYER", "Layer", layers, handles)
    yield from _table("STYLE", "TextStyle", {"Standard": STANDARD_TEXT_STYLE}, handles)
    yield from _table("VIEW", "View", {}, handles)
    yield from _table("UCS", "UCS", {}, handles)
    yield from _table("APPID", "RegApp", {"ACAD": ""}, handles)
    yield from _table("DIMSTYLE", "DimStyle", {"Standard": ""}, handles)
    yield from _table("BLOCK_RECORD", "Block", dict.fromkeys(SPACES, ""), handles)


def blocks_section(handles: Iterator[str]) -> Iterator[str]:
    """An empty block for model space, and one for paper space."""
    for name, owner in SPACES.items():
        yield entity_tags("BLOCK", "AcDbBlockBegin", next(handles), DEFAULT_LAYER, owner)
        yield tags((NAME, name), (FLAGS, 0), (X, 0), (Y, 0), (Z, 0))
        yield tags((3, name), (1, ""))  # the name again, and no external file
        yield entity_tags("ENDBLK", "AcDbBlockEnd", next(handles), DEFAULT_LAYER, owner)


def objects_section(has_images: bool) -> Iterator[str]:
    """The root dictionary, no groups, and the one plot style that the layers point to."""
    root = {"ACAD_GROUP": GROUP_DICTIONARY, "ACAD_PLOTSTYLENAME": PLOT_STYLE_DICTIONARY}
    if has_images:
        root["ACAD_IMAGE_DICT"] = IMAGE_DICTIONARY
    yield dictionary_tags("DICTIONARY", ROOT_DICTIONARY, NO_OWNER, root)
    yield dictionary_tags("DICTIONARY", GROUP_DICTIONARY, ROOT_DICTIONARY, {})
    styles = {"Normal": PLOT_STYLE}
    yield dictionary_tags("ACDBDICTIONARYWDFLT", PLOT_STYLE_DICTIONARY, ROOT_DICTIONARY, styles)
    yield tags((SUBCLASS, "AcDbDictionaryWithDefault"), (340, PLOT_STYLE))  # its default
    yield tags((KIND, "ACDBPLACEHOLDER"), (HANDLE, PLOT_STYLE), (OWNER, PLOT_STYLE_DICTIONARY))


def _dashed_line_type(dash: float, gap: float) -> str:
    """As `SOLID_LINE_TYPE`, and then each length with the sign that it is a plain one."""
    head = tags((3, "__ __ __"), (72, 65), (73, 2), (40, dash + gap))
    return head + tags((49, dash), (74, 0), (49, -gap), (74, 0))


def _unit_code(unit_m: float | None) -> int:
    for metres, code in INSUNITS.items():
        if unit_m and math.isclose(metres, unit_m, rel_tol=UNIT_TOLERANCE):
            return code
    return UNITLESS


def _opening_view(extent: Sequence[float]) -> str:
    left, bottom, right, top = extent
    height = VIEW_ROOM * max(top - bottom, (right - left) / VIEW_ASPECT, SMALLEST_VIEW)
    centre = tags((12, (left + right) / 2), (22, (bottom + top) / 2))
    return centre + tags((40, height), (41, VIEW_ASPECT))


def _table(
    kind: str, subclass: str, entries: Mapping[str, str], handles: Iterator[str]
) -> Iterator[str]:
    """`entries` has, for each name, the tags that are special to this kind of table."""
    table_handle = TABLES[kind]
    yield tags((KIND, "TABLE"), (NAME, kind), (HANDLE, table_handle), (OWNER, NO_OWNER))
    yield tags((SUBCLASS, "AcDbSymbolTable"), (70, len(entries)))
    handle_code = HANDLE
    if kind == "DIMSTYLE":  # the format's one exception
        yield tags((SUBCLASS, "AcDbDimStyleTable"))
        handle_code = 105
    for name, special_tags in entries.items():
        handle = SPACES[name] if kind == "BLOCK_RECORD" else next(handles)
        yield tags(
            (KIND, kind),
            (handle_code, handle),
            (OWNER, table_handle),
            (SUBCLASS, "AcDbSymbolTableRecord"),
            (SUBCLASS, f"AcDb{subclass}TableRecord"),
            (NAME, name),
            (FLAGS, 0),
        )
        yield special_tags
    yield tags((KIND, "ENDTAB"))
