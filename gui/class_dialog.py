"""Asking for a class's name and role."""

from __future__ import annotations

from collections.abc import Callable

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from ..core.base.messages import tr
from ..core.legend.naming import read_name
from ..core.legend.roles import Role
from ..core.legend.vocabulary import VOCABULARY_IDS, translate_name, vocabulary_terms
from ..core.survey.examples import PaletteClass
from . import widgets

# Offered besides the vocabularies' kinds of decay.
OTHER_NAMES = ("sound", "joint", "mortar", "plaster", "paint", "shadow", "window", "sky", "pipe")


class ClassDialog(QDialog):
    """For a new class if `old` is None. `chosen` gets the class, or None if it is to be removed."""

    def __init__(
        self,
        old: PaletteClass | None,
        chosen: Callable[[PaletteClass | None], None],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Class"))
        self._chosen = chosen
        # A term is stored in English, and shown in the user's language.
        names = [
            name for each in VOCABULARY_IDS if each != "uni" for name in vocabulary_terms(each)
        ]
        names += [*OTHER_NAMES, *([old.name] if old else [])]
        self._name_shown_as = {translate_name(name): name for name in names}

        self.name = QComboBox(editable=True)
        self.name.addItems(sorted(self._name_shown_as, key=str.casefold))
        self.name.setEditText(translate_name(old.name) if old else "")
        self.role = QComboBox()
        self.role.addItems([role.label for role in Role])
        self._show_role(old.role if old else Role.DECAY)
        self.name.editTextChanged.connect(lambda text: self._show_role(read_name(text).role))

        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.buttons.accepted.connect(self._keep)
        self.buttons.rejected.connect(self.reject)
        if old:
            remove = widgets.button(tr("Remove with its examples"), self._remove)
            self.buttons.addButton(remove, QDialogButtonBox.ButtonRole.ActionRole)
        layout = QFormLayout(self)
        layout.addRow(tr("Name"), self.name)
        layout.addRow(tr("Role"), self.role)
        layout.addRow(self.buttons)

    def _show_role(self, role: Role) -> None:
        self.role.setCurrentIndex(list(Role).index(role))

    def _keep(self) -> None:
        text = " ".join(self.name.currentText().split())
        role = list(Role)[self.role.currentIndex()]
        self._chosen(PaletteClass(self._name_shown_as.get(text, text), role))
        self.accept()

    def _remove(self) -> None:
        self._chosen(None)
        self.accept()
