"""The panel's keys. They work while the map or the panel has the keyboard."""

from __future__ import annotations

from collections.abc import Callable

from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeyEvent

KeyAction = Callable[[], object]

BARE_PHOTO_KEY = Qt.Key.Key_B


class Keys(QObject):
    """An event filter.

    `action_for` gives what a key does, or None to leave it to QGIS. `show_bare` is told when the
    key for the bare photo goes down and up.
    """

    def __init__(
        self,
        action_for: Callable[[QKeyEvent], KeyAction | None],
        show_bare: Callable[[bool], None],
    ) -> None:
        super().__init__()
        self._action_for = action_for
        self._show_bare = show_bare

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusOut:  # the key's release would go elsewhere
            self._show_bare(False)
        elif kind == QEvent.Type.KeyRelease:
            if event.key() == BARE_PHOTO_KEY and not event.isAutoRepeat():
                self._show_bare(False)
        elif kind in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return self._take(event)
        return False

    def _take(self, event: QKeyEvent) -> bool:
        """Qt first asks who wants a key more than QGIS's shortcuts do, and then sends it."""
        action = self._action_for(event)
        if action is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            action()
        return True


def is_plain(event: QKeyEvent) -> bool:
    """Whether neither Ctrl nor Alt is down. Some keyboards need Shift for their digits."""
    modifier = Qt.KeyboardModifier
    return not event.modifiers() & (modifier.ControlModifier | modifier.AltModifier)
