"""Writing sheets as an .xlsx file (SpreadsheetML, ECMA-376): a ZIP archive of XML parts."""

from __future__ import annotations

import html
import re
import textwrap
import zipfile
from collections.abc import Sequence
from pathlib import Path

from ...base.staging import writing_to
from .cells import Cell, Look, Sheet, column_letter

# The archive's comment. Any program that saves the workbook drops it, so it marks one as untouched.
UNTOUCHED = b"As written by Decay Map"

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org"  # these name namespaces, and are never opened
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
PART_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # a spreadsheet would read _x0041_ as "A"
FORMULA_STARTS = ("=", "+", "-", "@")
LONGEST_TEXT = 32767  # that a cell can hold
FIRST_OWN_FORMAT = 164  # lower ids are built in
FIXED_FILLS = 2  # every workbook begins with these
LINE_HEIGHT = 1.45  # times the size of the font
HIGHEST_ROW = 409  # points
A4 = 9

Style = tuple[Look, bool]  # and whether the text must be kept from being taken for a formula


def write_workbook(sheets: Sequence[Sheet], path: Path) -> None:
    """Write the sheets, with each formula's result stored beside it."""
    cells = [cell for sheet in sheets for row in sheet.rows for cell in row]
    styles = list(dict.fromkeys([_style(Cell()), *map(_style, cells)]))
    sheet_parts = [f"worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    linked = [(part, "worksheet") for part in sheet_parts] + [("styles.xml", "styles")]
    parts = {
        "[Content_Types].xml": _content_types([("workbook.xml", "sheet.main"), *linked]),
        "_rels/.rels": _relations([("xl/workbook.xml", "officeDocument")]),
        "xl/workbook.xml": _workbook(sheets),
        "xl/_rels/workbook.xml.rels": _relations(linked),
        "xl/styles.xml": _styles(styles),
    }
    for part, sheet in zip(sheet_parts, sheets):
        parts[f"xl/{part}"] = _worksheet(sheet, styles)
    with writing_to(path), zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = UNTOUCHED
        for name, content in parts.items():
            archive.writestr(name, DECLARATION + content)


def is_untouched_workbook(path: Path) -> bool:
    """Whether the file is one of ours that nobody has saved since."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == UNTOUCHED
    except (OSError, zipfile.BadZipFile):
        return False


def _escaped(text: str) -> str:
    plain = NOT_IN_XML.sub(" ", text[:LONGEST_TEXT])
    return html.escape(LIKE_AN_ESCAPE.sub("_x005F_", plain))


def _style(cell: Cell) -> Style:
    is_text = isinstance(cell.value, str) and not cell.formula
    return cell.look, is_text and str(cell.value).lstrip().startswith(FORMULA_STARTS)


def _content_types(parts: Sequence[tuple[str, str]]) -> str:
    overrides = [
        f'<Override PartName="/xl/{part}" ContentType="{PART_TYPE}.{kind}+xml"/>'
        for part, kind in parts
    ]
    return (
        f'<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{"".join(overrides)}</Types>'
    )


def _relations(parts: Sequence[tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{RELATIONS}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _workbook(sheets: Sequence[Sheet]) -> str:
    listed = ""
    titles = ""
    for index, sheet in enumerate(sheets):
        name = _escaped(sheet.name)
        listed += f'<sheet name="{name}" sheetId="{index + 1}" r:id="rId{index + 1}"/>'
        if sheet.heading_row:
            titles += (
                f'<definedName name="_xlnm.Print_Titles" localSheetId="{index}">'
                f"'{name}'!${sheet.heading_row}:${sheet.heading_row}</definedName>"
            )
    names = f"<definedNames>{titles}</definedNames>" if titles else ""
    return (
        f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{listed}</sheets>{names}</workbook>"
    )


def _styles(styles: Sequence[Style]) -> str:
    """Each style has a number format, a font and a fill of its own, with its index."""
    formats = fonts = fills = cell_formats = ""
    for index, (look, is_quoted) in enumerate(styles):
        format_id = 0 if look.number_format == "General" else FIRST_OWN_FORMAT + index
        if format_id:
            formats += f'<numFmt numFmtId="{format_id}" formatCode="{look.number_format}"/>'
        weight = "<b/>" if look.bold else ""
        fonts += f'<font>{weight}<sz val="{look.points}"/><name val="Arial"/></font>'
        fills += (
            '<fill><patternFill patternType="solid">'
            f'<fgColor rgb="FF{look.fill or "FFFFFF"}"/></patternFill></fill>'
        )
        cell_formats += (
            f'<xf numFmtId="{format_id}" fontId="{index}" '
            f'fillId="{FIXED_FILLS + index if look.fill else 0}" borderId="{look.line_above:d}" '
            f'xfId="0" quotePrefix="{is_quoted:d}" applyNumberFormat="1" applyFont="1" '
            'applyFill="1" applyBorder="1" applyAlignment="1">'
            f'<alignment horizontal="{look.align}" vertical="top" wrapText="{look.wraps:d}"/></xf>'
        )
    own_formats = f"<numFmts>{formats}</numFmts>" if formats else ""
    return (
        f'<styleSheet xmlns="{MAIN}">{own_formats}<fonts>{fonts}</fonts>'
        '<fills><fill><patternFill patternType="none"/></fill>'
        f'<fill><patternFill patternType="gray125"/></fill>{fills}</fills>'
        '<borders><border/><border><top style="thin"/></border></borders>'
        '<cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
        f"<cellXfs>{cell_formats}</cellXfs>"
        '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )


def _worksheet(sheet: Sheet, styles: Sequence[Style]) -> str:
    frozen = ""
    if sheet.heading_row:
        frozen = (
            f'<pane ySplit="{sheet.heading_row}" topLeftCell="A{sheet.heading_row + 1}" '
            'activePane="bottomLeft" state="frozen"/>'
        )
    columns = "".join(
        f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
        for number, width in enumerate(sheet.widths, 1)
    )
    rows = "".join(_row(row, number, sheet, styles) for number, row in enumerate(sheet.rows, 1))
    return (
        f'<worksheet xmlns="{MAIN}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'
        f'<sheetViews><sheetView workbookViewId="0">{frozen}</sheetView></sheetViews>'
        f"<cols>{columns}</cols><sheetData>{rows}</sheetData>{_merges(sheet)}{_choices(sheet)}"
        '<pageMargins left="0.6" right="0.6" top="0.6" bottom="0.8" header="0.3" footer="0.4"/>'
        f'<pageSetup paperSize="{A4}" fitToHeight="0" orientation="landscape"/>'
        "<headerFooter><oddFooter>&amp;R&amp;P / &amp;N</oddFooter></headerFooter></worksheet>"
    )


def _row(row: Sequence[Cell], number: int, sheet: Sheet, styles: Sequence[Style]) -> str:
    """Its height is stated, since not every spreadsheet fits a row to its text on opening."""
    cells = ""
    height = LINE_HEIGHT * Look().points
    for index, cell in enumerate(row):
        cells += _cell(cell, f"{column_letter(index)}{number}", styles.index(_style(cell)))
        width = int(sum(sheet.widths[index : index + cell.span]))
        lines = len(textwrap.wrap(str(cell.value), width)) if cell.look.wraps else 1
        height = max(height, lines * LINE_HEIGHT * cell.look.points)
    return f'<row r="{number}" ht="{min(height, HIGHEST_ROW):g}" customHeight="1">{cells}</row>'


def _cell(cell: Cell, address: str, style: int) -> str:
    start = f'<c r="{address}" s="{style}"'
    formula = f"<f>{html.escape(cell.formula, quote=False)}</f>" if cell.formula else ""
    if cell.value is None or cell.value == "":
        return f'{start} t="str">{formula}<v></v></c>' if formula else f"{start}/>"
    if not isinstance(cell.value, str):
        return f"{start}>{formula}<v>{cell.value}</v></c>"
    return f'{start} t="inlineStr"><is><t xml:space="preserve">{_escaped(cell.value)}</t></is></c>'


def _merges(sheet: Sheet) -> str:
    merges = ""
    for number, row in enumerate(sheet.rows, 1):
        for index, cell in enumerate(row):
            if cell.span > 1:
                last = column_letter(index + cell.span - 1)
                merges += f'<mergeCell ref="{column_letter(index)}{number}:{last}{number}"/>'
    return f"<mergeCells>{merges}</mergeCells>" if merges else ""


def _choices(sheet: Sheet) -> str:
    """Lists to choose from, which also let anything else be typed."""
    lists = ""
    for index, texts in sheet.choices.items():
        letter = column_letter(index)
        lists += (
            '<dataValidation type="list" allowBlank="1" '
            f'sqref="{letter}{sheet.heading_row + 1}:{letter}{len(sheet.rows)}">'
            f'<formula1>"{_escaped(",".join(texts))}"</formula1></dataValidation>'
        )
    return f"<dataValidations>{lists}</dataValidations>" if lists else ""
