"""Check: random spots on the bare photo, one key press each, and the areas that they give."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QKeyEvent

from ...core.base.job import Job
from ...core.base.messages import tr, translatable
from ...core.legend.legend import Legend
from ...core.measure.spot_answers import Answer, parse_answers, stored_text
from ...core.measure.spot_check import CheckState, SpotCheck, spot_check_of
from ...core.settings.spot_check import SpotCheckSettings
from ...core.survey.examples import palette_legend
from ...core.survey.file import SPOTS
from ...core.survey.spots import Spot, SpotSample, write_answers, write_sample
from ...core.survey.survey import Survey
from ...core.workflows.check_spots import SpotCheckResult, plan_check
from .. import widgets
from ..answer_buttons import AnswerButtons
from ..check_summary import CheckSummary
from ..keys import KeyAction, is_plain
from ..session import Session, Tables
from ..spot_view import SpotView
from .hand_in import HandInPage
from .page import Page


class _Stored(NamedTuple):
    """What the survey holds."""

    legend: Legend
    sample: SpotSample | None
    check: SpotCheck


def _read(survey: Survey, job: Job) -> _Stored:
    return _Stored(survey.legend, survey.spots, spot_check_of(survey, job))


class CheckPage(Page):
    """`index` is that of the spot on the map, or None while the page shows the `check` itself."""

    id = "check"
    title = translatable("Check")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.check = SpotCheck(CheckState.NONE)
        self.spots: list[Spot] = []
        self.index: int | None = None
        self.view = SpotView(session)
        self._legend = Legend(())
        self._seed = 0
        self._unsaved_answers = 0
        self._is_in_front = False
        self._lane = session.new_lane()

        self.place = widgets.text()
        self.answers = AnswerButtons(self._legend, self._legend)
        self.back_button = widgets.button(f"← {tr('Back')}", partial(self._step, -1))
        self.forward_button = widgets.button(f"{tr('Next')} →", partial(self._step, 1))
        self._asking = widgets.column(
            self.place, self.answers, widgets.grid(2, self.back_button, self.forward_button)
        )

        self.summary = CheckSummary()
        self.summary.spots_wanted.connect(self._draw)
        self.summary.back_button.clicked.connect(lambda: self._step(-1))
        self.summary.finish_button.clicked.connect(lambda: self.finished.emit(HandInPage.id))
        self.setLayout(widgets.column_layout(self._asking, self.summary))
        session.changed.connect(self._notice_change)

    def enter(self) -> None:
        self._is_in_front = True
        self._asking.hide()
        self.summary.hide()
        self._reread()

    def leave(self) -> None:
        self._is_in_front = False
        self.index = None
        self._lane.discard()
        self.view.hide()

    def show_bare(self, is_bare: bool) -> None:
        self.view.set_veiled(is_bare)

    def key_action(self, event: QKeyEvent) -> KeyAction | None:
        goes_back = event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Backspace)
        if self.index is None:
            can_go_back = goes_back and self.summary.back_button.isVisible()
            button = self.summary.back_button if can_go_back else None
        elif goes_back:
            button = self.back_button
        elif event.key() == Qt.Key.Key_Right:
            button = self.forward_button
        else:
            button = self.answers.by_key.get(event.text().upper())
            if button and event.isAutoRepeat():  # a key that is held would answer spots unseen
                return lambda: None
        return button.click if button and is_plain(event) else None

    def _notice_change(self, tables: Tables) -> None:
        """Saving an answer, which is signalled once, tells the page nothing new until the last."""
        if self._unsaved_answers and tables.names is not None:
            self._unsaved_answers -= 1
            if tables.names == {SPOTS} and self.index is not None:
                return
        if self._is_in_front and not self._unsaved_answers:
            self._reread()

    def _reread(self) -> None:
        self._lane.replace(self.session.reader(_read), self._show_stored)

    def _show_stored(self, stored: _Stored) -> None:
        self.check = stored.check
        self.spots = list(stored.sample.spots) if stored.sample else []
        self._seed = stored.sample.seed if stored.sample else 0
        self._legend = stored.legend
        self._renew_answers()
        if stored.check.state is CheckState.UNFINISHED:
            self._ask(self._open_spots()[0])
        else:
            self.index = None
            self.view.hide()
            self._asking.hide()
            self.summary.show_check(stored.check)

    def _renew_answers(self) -> None:
        answers = AnswerButtons(self._legend, palette_legend(self.session.state.palette))
        answers.answered.connect(self._answer)
        self._asking.layout().replaceWidget(self.answers, answers)
        self.answers.hide()
        self.answers.deleteLater()
        self.answers = answers

    def _open_spots(self) -> list[int]:
        """The indexes of those without an answer that is understood."""
        return [
            index
            for index, spot in enumerate(self.spots)
            if not spot.is_lost and not parse_answers(spot.answers, self._legend)
        ]

    def _ask(self, index: int) -> None:
        self.index = index
        spot = self.spots[index]
        self.place.setText(
            tr(
                "Spot {number} of {count}: what is at the very centre of the cross?",
                number=index + 1,
                count=len(self.spots),
            )
        )
        given = parse_answers(spot.answers, self._legend)
        self.answers.begin(given or ())
        self.back_button.setEnabled(index > 0)
        self.forward_button.setEnabled(bool(given))
        self.session.canvas.setFocus()
        self.summary.hide()
        self._asking.show()
        self.view.show((spot.x, spot.y))

    def _answer(self, answers: list[Answer]) -> None:
        if self.index is None:
            return
        self._lane.discard()  # what it is reading lacks this answer
        spot = self.spots[self.index]._replace(answers=tuple(map(stored_text, answers)))
        self.spots[self.index] = spot
        self._unsaved_answers += 1
        self.session.edit(tr("Answer"), partial(write_answers, answered=[spot]))
        self._ask_next_open()

    def _ask_next_open(self) -> None:
        open_spots = self._open_spots()
        if open_spots:
            self._ask(open_spots[0])
            return
        self.index = None
        self._asking.hide()
        if not self._unsaved_answers:
            self._reread()

    def _step(self, direction: int) -> None:
        """To the spot before or after this one, passing over any that the user has deleted."""
        index = (len(self.spots) if self.index is None else self.index) + direction
        while 0 <= index < len(self.spots) and self.spots[index].is_lost:
            index += direction
        if index >= len(self.spots):
            self._ask_next_open()
        elif index >= 0:
            self._ask(index)

    def _draw(self, count: int) -> None:
        def save(result: SpotCheckResult) -> None:
            self.session.edit(label, partial(write_sample, sample=result.sample))

        label = tr("Draw new spots")
        settings = SpotCheckSettings(spots=count, redraw=True, seed=self._seed)
        work = self.session.reader(lambda survey, job: plan_check(survey, settings, job))
        if not self.session.status.lane.is_busy:
            self.session.status.run(label, work, save)
