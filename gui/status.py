"""The foot of the panel: what has just happened, and the progress of long work."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from qgis.PyQt.QtWidgets import QProgressBar, QWidget

from ..core.base.job import Job
from ..core.base.messages import tr
from ..installation import network
from . import widgets
from .lanes import Lane, Task

Result = TypeVar("Result")

WARNING_STYLE = "background: #fff3cd; color: #5c4400; padding: 4px"


def background_job() -> Job:
    """A job that finds and fetches the pretrained network as the toolbox does."""
    return Job(network_folder=network.folder(), download=network.download_with_qgis)


class Status(QWidget):
    """Runs long work one piece after another, with a progress bar and Cancel."""

    def __init__(self) -> None:
        super().__init__()
        self.message = widgets.text()
        self.cancel_button = widgets.button(tr("Cancel"), self.cancel)
        self._bar = QProgressBar()
        self._progress = widgets.row(self._bar, self.cancel_button)
        self._progress.hide()
        self._warnings: list[str] = []
        self.lane = self._new_lane()
        self.setLayout(widgets.column_layout(self.message, self._progress))
        self.clear()

    def say(self, sentence: str) -> None:
        """Tell the user something, below any warnings that are shown."""
        self.message.setText("\n".join([*self._warnings, sentence]).strip())
        self.message.setStyleSheet(WARNING_STYLE if self._warnings else "")
        self.message.setVisible(bool(self.message.text()))

    def warn(self, sentence: str) -> None:
        """Tell the user of something that went wrong. It stays until their next action."""
        if sentence not in self._warnings:
            self._warnings.append(sentence)
        self.say("")

    def clear(self) -> None:
        """Take all messages away."""
        self._warnings = []
        self.say("")

    def run(
        self,
        label: str,
        work: Callable[[Job], Result],
        done: Callable[[Result], object] | None = None,
    ) -> Task:
        """Do long work in the background. If it fails or is cancelled, `done` is not called."""
        lane = self.lane

        def announced(job: Job) -> Result:
            lane.post(partial(self._begin, label))
            return work(job)

        self._progress.show()
        return lane.submit(announced, done)

    def cancel(self) -> None:
        """Stop the long work."""
        self.lane.cancel()
        self.say(tr("The run was cancelled."))

    def abandon_work(self) -> Lane:
        """Stop the long work, and hear no more of it. Returns the lane on which it is ending."""
        ending = self.lane
        ending.close()
        self.lane = self._new_lane()
        self._progress.hide()
        return ending

    def _new_lane(self) -> Lane:
        def warn(sentence: str) -> None:
            lane.post(partial(self.warn, sentence))

        def show_progress(fraction: float) -> None:
            lane.post(partial(self._bar.setValue, round(100 * fraction)))

        lane = Lane(self.warn, replace(background_job(), warn=warn, on_progress=show_progress))
        lane.emptied.connect(self._progress.hide)
        return lane

    def _begin(self, label: str) -> None:
        self._bar.setValue(0)
        self._bar.setFormat(f"{label} %p%")
