"""Taking down QGIS's red bar "No transform available" where it is a false alarm.

QGIS asks where on Earth every layer lies, and raises that bar for each local CRS. No setting
prevents it.
"""

from __future__ import annotations

import re

from qgis.core import Qgis, QgsProject
from qgis.gui import QgsMessageBar
from qgis.PyQt.QtCore import QCoreApplication, QObject, Qt, pyqtSlot

from ..qgis_io.crs import is_on_earth

NO_TRANSFORM = "No transform available between %1 and %2"


class TransformBarRemover(QObject):
    """It leaves the bar wherever the project, or any layer, is on the Earth."""

    def __init__(self, bar: QgsMessageBar, project: QgsProject) -> None:
        super().__init__()
        self._bar = bar
        self._project = project
        self._signals = (bar.widgetAdded, project.crsChanged, project.layersAdded)
        for signal in self._signals:
            signal.connect(self._remove_false_alarms, Qt.ConnectionType.QueuedConnection)

    def stop(self) -> None:
        """Leave the message bar alone from now on."""
        for signal in self._signals:
            signal.disconnect(self._remove_false_alarms)

    @pyqtSlot()
    def _remove_false_alarms(self) -> None:
        alarms = [item for item in self._bar.items() if item.level() == Qgis.MessageLevel.Critical]
        if not alarms:
            return
        systems = [
            self._project.crs(),
            *(each.crs() for each in self._project.mapLayers().values()),
        ]
        if any(map(is_on_earth, systems)):
            return
        # In QGIS's own language, with %1 and %2 for the names of the two systems.
        wording = QCoreApplication.translate("QgsAppMissingGridHandler", NO_TRANSFORM)
        pattern = re.sub("%[12]", ".+", re.escape(wording))
        for item in alarms:
            if re.fullmatch(pattern, item.text()):
                self._bar.popWidget(item)
