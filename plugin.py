"""Registers the Processing provider and, on the desktop, the panel's button."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsApplication

from .algorithms.provider import Provider
from .core.base.languages import use_language

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .gui.launcher import Launcher


class Plugin:
    """What QGIS loads. `qgis_process` calls `initProcessing`, and the desktop `initGui`."""

    def __init__(self, iface: QgisInterface | None) -> None:
        self.launcher: Launcher | None = None
        self._iface = iface
        self._provider: Provider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            use_language(QgsApplication.locale())
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        from .gui.launcher import Launcher

        self.initProcessing()
        self.launcher = Launcher(self._iface)

    def unload(self) -> None:
        if self.launcher is not None:
            self.launcher.remove()
            self.launcher = None
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
