"""The plate, in QGIS's layout engine. Lengths are millimetres on paper, and type sizes points."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsContrastEnhancement,
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsLayout,
    QgsLayoutExporter,
    QgsLayoutItemMap,
    QgsLayoutSize,
    QgsLineSymbol,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor

from ..core.base.job import Job
from ..core.base.messages import tr
from ..core.base.staging import cannot_write
from ..core.base.tables import Table
from ..core.export.reports.page import format_number
from ..core.export.sheet import COLUMN, MARGIN, Sheet
from ..core.export.sketch import round_down_nicely
from ..core.legend.legend import MapClass
from ..core.regions.wkb import line_wkb
from ..core.workflows.plan_plate import PlatePlan
from .layout_items import Box, add_rectangle, add_text, framed_fill, place
from .main_thread import on_main_thread
from .styles import add_hatch
from .vector_writing import as_features

DOTS_PER_INCH = 300
TINT_ALPHA = 70  # of 255: light enough for the hatch to lead in a grey copy
CRACK_PEN = {"color": "#5c0b0c", "width": "0.3"}

TITLE_BLOCK_HEIGHT = 46
SCALE_BAR_HEIGHT = 16
SCALE_BAR_STEPS = 4
LEGEND_PITCH = 10.0
LEGEND_HEADING_HEIGHT = 9
LEGEND_SUMS_HEIGHT = 21
SWATCH_WIDTH = 14
NAME_INDENT = 17
# In characters: a longer name or title is set smaller, and a name is cut off in the end.
LONG_NAME = 26
LONGEST_NAME = 40
LONG_TITLE = 60


def export_plate(plan: PlatePlan, path: Path, job: Job) -> None:
    """Draw the plate as a PDF."""
    with tempfile.TemporaryDirectory() as folder:
        photo = None
        if plan.photo:
            photo = Path(folder) / "photo.tif"
            plan.photo.write_faded(photo)
        on_main_thread(lambda: _draw(plan, photo, path), job)


def _draw(plan: PlatePlan, photo: Path | None, path: Path) -> None:
    project = QgsProject()
    layout = QgsLayout(project)
    try:
        layout.initializeDefaults()
        page = layout.pageCollection().page(0)
        page.setPageSize(QgsLayoutSize(plan.sheet.width, plan.sheet.height))
        _add_map(layout, plan, list(_map_layers(plan, photo)))
        _add_legend(layout, plan)
        _add_scale_bar(layout, plan.sheet)
        _add_title_block(layout, plan)
        outcome = QgsLayoutExporter(layout).exportToPdf(str(path), _pdf_settings())
    finally:
        sip.delete(layout)
        sip.delete(project)
    succeeded = outcome == QgsLayoutExporter.ExportResult.Success
    if not succeeded or not path.read_bytes().rstrip().endswith(b"%%EOF"):
        raise cannot_write(path)


def _pdf_settings() -> QgsLayoutExporter.PdfExportSettings:
    settings = QgsLayoutExporter.PdfExportSettings()
    settings.dpi = DOTS_PER_INCH
    settings.forceVectorOutput = True
    settings.appendGeoreference = False
    settings.exportMetadata = False
    settings.textRenderFormat = Qgis.TextRenderFormat.AlwaysText
    return settings


def _map_layers(plan: PlatePlan, photo: Path | None) -> Iterator[QgsMapLayer]:
    """From the bottom up."""
    if photo:
        layer = QgsRasterLayer(str(photo), "photo", "gdal")
        unchanged = QgsContrastEnhancement.ContrastEnhancementAlgorithm.NoEnhancement
        layer.setContrastEnhancement(unchanged)
        yield layer
    for entry, outlines in plan.sketch.outlines.items():
        shapes = outlines.wkb(plan.sketch.grid.to_map(outlines.corners))
        yield _memory_layer("MultiPolygon", shapes, hatch_symbol(entry, TINT_ALPHA))
    if plan.cracks:
        lines = [line_wkb(line.points) for line in plan.cracks]
        yield _memory_layer("LineString", lines, QgsLineSymbol.createSimple(CRACK_PEN))


def _memory_layer(geometry: str, shapes: list[bytes], symbol: QgsSymbol) -> QgsVectorLayer:
    layer = QgsVectorLayer(geometry, geometry, "memory")
    table = Table({}, [()] * len(shapes), shapes)
    layer.dataProvider().addFeatures(list(as_features(table, Job())))
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    return layer


def _add_map(layout: QgsLayout, plan: PlatePlan, layers: list[QgsMapLayer]) -> None:
    """The extent follows from the frame, so the scale does not rest on QGIS's view of the CRS."""
    for layer in layers:
        layer.setCrs(QgsCoordinateReferenceSystem())
    layout.project().addMapLayers(layers, False)
    frame_width, frame_height = plan.sheet.frame
    item = place(layout, QgsLayoutItemMap(layout), Box(MARGIN, MARGIN, frame_width, frame_height))
    item.setLayers(layers[::-1])

    grid = plan.totals.grid
    corners = grid.corners()
    x, y = (corners.min(0) + corners.max(0)) / 2
    units_per_mm = plan.sheet.scale / 1000 / (grid.unit_m or 1)
    across = frame_width * units_per_mm / 2
    up = frame_height * units_per_mm / 2
    item.setExtent(QgsRectangle(x - across, y - up, x + across, y + up))
    item.setFrameEnabled(True)


def _add_legend(layout: QgsLayout, plan: PlatePlan) -> None:
    totals = plan.totals
    left = plan.sheet.column_left
    add_text(layout, tr("Legend"), Box(left, MARGIN, COLUMN, 7), 11, bold=True)

    present = [entry for entry in totals.classes if entry.is_shown and totals.pixels[entry.code]]
    taken = TITLE_BLOCK_HEIGHT + SCALE_BAR_HEIGHT + LEGEND_HEADING_HEIGHT + LEGEND_SUMS_HEIGHT
    room = plan.sheet.height - 2 * MARGIN - taken
    pitch = min(LEGEND_PITCH, room / max(len(present), 1))
    top = float(MARGIN + LEGEND_HEADING_HEIGHT)
    for entry in present:
        _add_legend_entry(layout, plan, entry, Box(left, top, COLUMN, pitch))
        top += pitch
    add_text(layout, "\n".join(_sums(plan)), Box(left, top + 2, COLUMN, 18), 9)


def _add_legend_entry(layout: QgsLayout, plan: PlatePlan, entry: MapClass, row: Box) -> None:
    """A swatch, the name, and the amount under it. Type shrinks with the row's height."""
    swatch = Box(row.left, row.top + 0.05 * row.height, SWATCH_WIDTH, 0.75 * row.height)
    add_rectangle(layout, swatch, hatch_symbol(entry, TINT_ALPHA))

    upper = Box(row.left + NAME_INDENT, row.top, row.width - NAME_INDENT, row.height / 2)
    name_points = (0.65 if len(entry.name) > LONG_NAME else 0.9) * row.height
    add_text(layout, entry.name[:LONGEST_NAME], upper, name_points, bold=True)

    area = _format_area(plan, plan.totals.pixels[entry.code])
    share = format_number(plan.totals.percent(entry), 2)
    lower = upper._replace(top=row.top + 0.42 * row.height)
    add_text(layout, f"{area} m², {share}%", lower, 0.8 * row.height)


def _sums(plan: PlatePlan) -> Iterator[str]:
    totals = plan.totals
    yield tr("Surveyed: {area} m²", area=_format_area(plan, totals.surveyed))
    if totals.percent_decayed is not None:
        yield tr("Decayed: {share}%", share=format_number(totals.percent_decayed, 2))
    if plan.cracks is not None:
        length_m = sum(line.length for line in plan.cracks) * (totals.grid.unit_m or 1)
        yield tr("Crack length: {length} m", length=format_number(length_m, 2))


def _format_area(plan: PlatePlan, pixels: int) -> str:
    return format_number(pixels * (plan.totals.grid.pixel_m2 or 1), 3)


def _add_scale_bar(layout: QgsLayout, sheet: Sheet) -> None:
    metres = round_down_nicely((COLUMN - 12) / 1000 * sheet.scale)
    step = metres * 1000 / sheet.scale / SCALE_BAR_STEPS
    left = sheet.column_left + 2
    top = sheet.height - MARGIN - TITLE_BLOCK_HEIGHT - SCALE_BAR_HEIGHT + 5
    for index in range(SCALE_BAR_STEPS):
        fill = framed_fill("white" if index % 2 else "black", 0.15)
        add_rectangle(layout, Box(left + index * step, top + 4.5, step, 2), fill)
    marks = {0: "0", SCALE_BAR_STEPS // 2: f"{metres / 2:g}", SCALE_BAR_STEPS: f"{metres:g} m"}
    for index, text in marks.items():
        label = add_text(layout, text, Box(left + index * step - 10, top, 20, 4), 7)
        label.setHAlign(Qt.AlignmentFlag.AlignHCenter)


def _add_title_block(layout: QgsLayout, plan: PlatePlan) -> None:
    sheet = plan.sheet
    left = sheet.column_left
    top = sheet.height - MARGIN - TITLE_BLOCK_HEIGHT
    add_rectangle(layout, Box(left, top, COLUMN, TITLE_BLOCK_HEIGHT), framed_fill("white"))
    title = plan.title or tr("Decay map")
    title_points = 12 if len(title) < LONG_TITLE else 8
    add_text(layout, title, Box(left + 3, top + 2, COLUMN - 6, 19), title_points, bold=True)
    details = [
        tr(
            "Scale 1:{scale} on {width} × {height} mm",
            scale=sheet.scale,
            width=sheet.width,
            height=sheet.height,
        ),
        plan.author,
        date.today().isoformat(),
        tr("Areas are projected on the photo's plane."),
    ]
    add_text(layout, "\n".join(filter(None, details)), Box(left + 3, top + 22, COLUMN - 6, 23), 8)


def hatch_symbol(entry: MapClass, tint_alpha: int) -> QgsFillSymbol:
    """A class's outline and hatch, over a tint of its colour with an opacity from 0 to 255."""
    tint = ",".join(map(str, (*entry.rgb, tint_alpha)))
    symbol = QgsFillSymbol.createSimple(
        {"color": tint, "outline_color": entry.ink, "outline_width": "0.25"}
    )
    add_hatch(symbol, entry.hatch, QColor(entry.ink), 0.22)
    return symbol
