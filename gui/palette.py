"""The buttons of the classes, with their number keys."""

from __future__ import annotations

from functools import partial

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QKeyEvent
from qgis.PyQt.QtWidgets import QPushButton, QWidget

from ..core.base.messages import tr
from ..core.legend.legend import MapClass
from ..core.legend.words import name_key
from ..core.survey.examples import PaletteClass, change_palette, palette_legend
from ..qgis_io.styles import screen_colour
from . import widgets
from .class_dialog import ClassDialog
from .keys import KeyAction, is_plain
from .session import Session

NUMBER_KEYS = "1234567890"
BUTTON_STYLE = "text-align: left; padding: 2px 4px"


def chosen_colour(session: Session) -> QColor:
    """That of the class whose button is down."""
    for each, entry in zip(session.state.palette, palette_legend(session.state.palette)):
        if each == session.chosen_class:
            return screen_colour(entry)
    return QColor(Qt.GlobalColor.white)


class Palette(QWidget):
    """`buttons` has one for each class, by its name."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: list[PaletteClass] = []
        self.buttons: dict[str, QPushButton] = {}
        self._classes = QWidget()
        self.add_button = widgets.button(tr("Add a class…"), lambda: self._ask(None))
        self.change_button = widgets.button(
            tr("Change the class…"), lambda: self._ask(session.chosen_class)
        )
        changes = widgets.grid(2, self.add_button, self.change_button)
        self.setLayout(widgets.column_layout(self._classes, changes))
        session.changed.connect(self._update)
        session.class_chosen.connect(self._update)
        self._update()

    def key_action(self, event: QKeyEvent) -> KeyAction | None:
        """Choosing the class with that number, if there is one."""
        button = dict(zip(NUMBER_KEYS, self.buttons.values())).get(event.text())
        return button.click if button and is_plain(event) else None

    def _update(self) -> None:
        session = self._session
        palette = list(session.state.palette)
        if palette != self._shown:
            self._shown = palette
            self._rebuild()
        painted = [name_key(example.name) for example in session.state.examples]
        for index, entry in enumerate(palette_legend(palette)):
            button = self.buttons[entry.name]
            label = _label(
                entry, NUMBER_KEYS[index : index + 1], painted.count(name_key(entry.name))
            )
            button.setText(widgets.as_button_text(label))
            button.setChecked(palette[index] == session.chosen_class)
        self.change_button.setEnabled(bool(palette))

    def _rebuild(self) -> None:
        self.buttons = {}
        for entry in palette_legend(self._shown):
            button = widgets.choice_button("", partial(self._session.choose_class, entry.name))
            button.setIcon(widgets.swatch(screen_colour(entry)))
            button.setStyleSheet(BUTTON_STYLE)
            self.buttons[entry.name] = button
        classes = widgets.grid(2, *self.buttons.values())
        self.layout().replaceWidget(self._classes, classes)
        self._classes.deleteLater()
        self._classes = classes

    def _ask(self, old: PaletteClass | None) -> None:
        def change(new: PaletteClass | None) -> None:
            self._session.edit(
                tr("Change of classes"),
                partial(change_palette, old=old, new=new),
                lambda _step: self._session.choose_class(new.name if new else ""),
            )

        ClassDialog(old, change, self).open()


def _label(entry: MapClass, key: str, examples: int) -> str:
    """Its key and name, and below them its role and its number of examples."""
    count = f" ({examples})" if examples else ""
    return f"{key}  {entry.label}\n{entry.role.label}{count}".strip()
