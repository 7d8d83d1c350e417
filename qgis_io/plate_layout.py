"""A plate in QGIS's layout engine: printed as a PDF, or left in the project to be edited."""

from __future__ import annotations

import itertools
import math
import shutil
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsLayoutExporter,
    QgsLayoutItemPage,
    QgsLayoutSize,
    QgsPrintLayout,
    QgsProject,
)
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QImageReader

from ..core.base.errors import UnreadableFile
from ..core.base.job import Job
from ..core.base.messages import tr
from ..core.base.staging import cannot_write
from ..core.export.plate.items import MapFrame, Picture, Plate
from .layout_items import add_item
from .main_thread import on_main_thread
from .plate_layers import PlateLayers

DOTS_PER_INCH = 300
MOST_PAGE_PIXELS = 60e6  # QGIS holds a page's photo as one image, so large paper gets fewer dots
MM_PER_INCH = 25.4


def export_plate(plate: Plate, path: Path, job: Job) -> None:
    """Print the plate as a PDF."""
    for picture in {item.path for item in plate.pages[0] if isinstance(item, Picture)}:
        if not QImageReader(str(picture)).canRead():
            raise UnreadableFile(
                tr("The logo “{name}” cannot be read: use a PNG or JPEG file.", name=picture.name)
            )
    on_main_thread(lambda: _print(plate, path), job)


def add_plate_to_project(plate: Plate, pdf: Path, project: QgsProject, job: Job) -> str:
    """Add the plate as a layout, with its layers in a new folder beside its PDF. Returns its name.

    An earlier layout may have been edited, so neither it nor its folder is ever replaced.
    """
    folders = (pdf.with_name(f"{pdf.stem}-layout-{number}") for number in itertools.count(1))
    folder = next(each for each in folders if not each.exists())
    frames = [item for page in plate.pages for item in page if isinstance(item, MapFrame)]
    try:
        folder.mkdir()
        for photo in {frame.drawing.photo for frame in frames if frame.drawing.photo}:
            shutil.copy(photo, folder)
    except OSError as error:
        raise cannot_write(folder) from error
    return on_main_thread(lambda: _add_layout(plate, folder, project), job)


def _print(plate: Plate, path: Path) -> None:
    project = QgsProject()
    layout = QgsPrintLayout(project)
    try:
        layout.undoStack().blockCommands(True)
        _fill_layout(layout, plate, PlateLayers(QgsCoordinateReferenceSystem()))
        outcome = QgsLayoutExporter(layout).exportToPdf(str(path), _pdf_settings(plate))
    finally:
        sip.delete(layout)
        sip.delete(project)
    succeeded = outcome == QgsLayoutExporter.ExportResult.Success
    if not succeeded or not path.read_bytes().rstrip().endswith(b"%%EOF"):
        raise cannot_write(path)


def _add_layout(plate: Plate, folder: Path, project: QgsProject) -> str:
    manager = project.layoutManager()
    numbered = (f"{plate.name} ({number})" for number in itertools.count(2))
    names = itertools.chain([plate.name], numbered)
    name = next(each for each in names if manager.layoutByName(each) is None)
    layout = QgsPrintLayout(project)
    layout.setName(name)
    layers = PlateLayers(QgsCoordinateReferenceSystem.fromWkt(plate.crs), folder)
    layout.undoStack().blockCommands(True)
    _fill_layout(layout, plate, layers)
    layout.undoStack().blockCommands(False)
    layout.setCustomProperty("forceVector", True)
    manager.addLayout(layout)

    group = project.layerTreeRoot().addGroup(name)
    for layer in layers.all():
        group.addLayer(layer).setExpanded(False)
    group.setItemVisibilityChecked(False)
    group.setExpanded(False)
    return name


def _fill_layout(layout: QgsPrintLayout, plate: Plate, layers: PlateLayers) -> None:
    layout.renderContext().setDpi(_dots_per_inch(plate))
    pages = layout.pageCollection()
    for _ in plate.pages:
        page = QgsLayoutItemPage(layout)
        page.setPageSize(QgsLayoutSize(plate.width, plate.height))
        pages.addPage(page)
    for index, items in enumerate(plate.pages):
        for item in items:
            add_item(layout, item, pages.page(index).pos().y(), layers)


def _dots_per_inch(plate: Plate) -> int:
    square_inches = plate.width * plate.height / MM_PER_INCH**2
    return min(DOTS_PER_INCH, int(math.sqrt(MOST_PAGE_PIXELS / square_inches)))


def _pdf_settings(plate: Plate) -> QgsLayoutExporter.PdfExportSettings:
    settings = QgsLayoutExporter.PdfExportSettings()
    settings.dpi = _dots_per_inch(plate)
    settings.forceVectorOutput = True
    settings.appendGeoreference = False
    settings.exportMetadata = False
    settings.textRenderFormat = Qgis.TextRenderFormat.AlwaysText
    return settings
