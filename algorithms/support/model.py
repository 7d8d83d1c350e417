"""A shipped Model Builder model as a tool of this provider."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingModelAlgorithm
from qgis.PyQt.QtGui import QIcon

from .algorithm import ICONS

MODELS = Path(__file__).parents[1] / "models"


class ShippedModel(QgsProcessingModelAlgorithm):
    """Its id is the file's stem, which is easier to type than its title."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.fromFile(str(path))

    def name(self) -> str:
        return self._path.stem

    def tags(self) -> list[str]:
        return ["model", *self.displayName().lower().split()]

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(ICONS / "decaymap.svg")

    def createInstance(self) -> ShippedModel:
        return ShippedModel(self._path)
