"""Registers the Processing provider, and nothing else."""

from __future__ import annotations

from qgis.core import QgsApplication

from .algorithms.provider import Provider
from .core.base.languages import use_language


class Plugin:
    """What QGIS loads. `qgis_process` calls `initProcessing`, and the desktop `initGui`."""

    def __init__(self) -> None:
        self._provider: Provider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            use_language(QgsApplication.locale())
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
