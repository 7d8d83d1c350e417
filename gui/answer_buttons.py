"""The buttons with which a spot is answered, and their keys."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QPushButton, QWidget

from ..core.base.messages import tr
from ..core.legend.legend import Legend
from ..core.legend.roles import Role
from ..core.measure.spot_answers import Answer, Verdict, possible_answers, shown_text
from ..qgis_io.styles import screen_colour
from . import widgets
from .palette import BUTTON_STYLE, NUMBER_KEYS

SPARE_KEYS = "123456789ACDEFGHIJKLM"  # B is for the bare photo
VERDICT_KEYS = {
    "0": Verdict.SOUND,
    "X": Verdict.OTHER_DECAY,
    "N": Verdict.NOT_WALL,
    "?": Verdict.CANNOT_TELL,
}
VERDICT_OF_ROLE = {Role.SOUND: Verdict.SOUND, Role.NOT_WALL: Verdict.NOT_WALL}
SEVERAL_KEY = "+"


def assign_keys(legend: Legend, palette: Legend) -> dict[str, Answer]:
    """The answer that each key gives. The palette's keys keep the meaning that the hand knows."""
    answers: dict[str, Answer] = {}
    for key, taught in zip(NUMBER_KEYS, palette):
        mapped = legend.find(taught.name, broadly=False)
        if mapped and mapped.decay:
            answers[key] = mapped
        else:
            answers[key] = VERDICT_OF_ROLE.get(taught.role, Verdict.OTHER_DECAY)
    for key, verdict in VERDICT_KEYS.items():
        answers.setdefault(key, verdict)
    spare_keys = [key for key in SPARE_KEYS if key not in answers]
    without_key = [answer for answer in possible_answers(legend) if answer not in answers.values()]
    return {**answers, **dict(zip(spare_keys, without_key))}


class AnswerButtons(QWidget):
    """`answered` is emitted with the list of all that was chosen for a spot.

    `buttons` has one for each answer, and `by_key` the button that each key presses.
    """

    answered = pyqtSignal(list)

    def __init__(self, legend: Legend, palette: Legend) -> None:
        super().__init__()
        self.buttons: dict[Answer, QPushButton] = {}
        self._chosen: list[Answer] = []
        answer_of_key = assign_keys(legend, palette)
        for answer in possible_answers(legend):
            key = next((key for key, each in answer_of_key.items() if each == answer), "")
            button = widgets.button("", partial(self._choose, answer))
            self.buttons[answer] = _labelled(button, key, shown_text(answer))
        for entry in legend.decay:
            self.buttons[entry].setIcon(widgets.swatch(screen_colour(entry)))
        several = widgets.button("", lambda: None)
        self._several = _labelled(several, SEVERAL_KEY, tr("two classes"))
        self.by_key = {key: self.buttons[answer] for key, answer in answer_of_key.items()}
        self.by_key[SEVERAL_KEY] = self._several
        classes = [self.buttons[entry] for entry in legend.decay]
        verdicts = [self.buttons[verdict] for verdict in Verdict]
        self.setLayout(
            widgets.column_layout(
                widgets.grid(2, *classes), widgets.grid(2, *verdicts, self._several)
            )
        )

    def begin(self, given: Collection[Answer]) -> None:
        """Wait for the answer to a spot. The buttons of any that it has already are down."""
        self._chosen = []
        self._several.setChecked(False)
        self._put_down(given)

    def _choose(self, answer: Answer) -> None:
        if answer not in self._chosen:
            self._chosen.append(answer)
        self._put_down(self._chosen)
        if self._several.isChecked():
            self._several.setChecked(False)
        else:
            self.answered.emit(self._chosen)

    def _put_down(self, answers: Collection[Answer]) -> None:
        for answer, button in self.buttons.items():
            button.setChecked(answer in answers)


def _labelled(button: QPushButton, key: str, label: str) -> QPushButton:
    button.setText(widgets.as_button_text(f"{key}  {label}".strip()))
    button.setCheckable(True)
    button.setStyleSheet(BUTTON_STYLE)
    return button
