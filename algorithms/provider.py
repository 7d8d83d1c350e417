"""The Decay Map branch of the Processing Toolbox."""

from __future__ import annotations

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..installation import packages
from .accuracy import Accuracy
from .align import Align
from .applymodel import ApplyModel
from .bill import Bill
from .classify import Classify
from .classifydeep import ClassifyDeep
from .classifytexture import ClassifyTexture
from .combine import Combine
from .compare import Compare
from .dehaze import Dehaze
from .detectcracks import DetectCracks
from .detectmoss import DetectMoss
from .dxf import Dxf
from .findstones import FindStones
from .framework.algorithm import ICONS
from .maplacunae import MapLacunae
from .plate import Plate
from .quantities import Quantities
from .recognize import Recognize
from .report import Report
from .requirements import Requirements
from .sample import Sample
from .scale import Scale
from .segment import Segment
from .spotcheck import SpotCheck
from .survey import Survey
from .surveyfacade import SurveyFacade
from .traininglayer import TrainingLayer

ALGORITHMS = (
    Sample,
    Requirements,
    Scale,
    Align,
    Dehaze,
    TrainingLayer,
    Classify,
    ClassifyTexture,
    ClassifyDeep,
    ApplyModel,
    Accuracy,
    DetectCracks,
    DetectMoss,
    FindStones,
    Segment,
    Recognize,
    Survey,
    Combine,
    SpotCheck,
    Quantities,
    Compare,
    Bill,
    Report,
    Plate,
    Dxf,
    MapLacunae,
    SurveyFacade,
)


class Provider(QgsProcessingProvider):
    """Lists the tools, and the raster formats that they write."""

    def id(self) -> str:
        return "decaymap"

    def name(self) -> str:
        return "Decay Map"

    def svgIconPath(self) -> str:
        return str(ICONS / "decaymap.svg")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        """What QGIS 4 asks instead."""
        return [("GTiff", ending) for ending in self.supportedOutputRasterLayerExtensions()]

    def loadAlgorithms(self) -> None:
        packages.add_folder_to_path()
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
