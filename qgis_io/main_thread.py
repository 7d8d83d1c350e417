"""Borrowing QGIS's main thread, the only one that may build layouts or change loaded layers."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

from qgis.PyQt.QtCore import QCoreApplication, QObject, QThread, pyqtSignal, pyqtSlot

from ..core.base.job import Job

Result = TypeVar("Result")

CANCEL_CHECK_S = 0.1


class _Call(QObject):
    """A function that is run, when signalled, on the thread that this object belongs to."""

    requested = pyqtSignal()

    def __init__(self, work: Callable[[], Any]) -> None:
        super().__init__()
        self._work = work
        self.outcome: Future[Any] = Future()

    @pyqtSlot()
    def run(self) -> None:
        if not self.outcome.set_running_or_notify_cancel():
            return
        try:
            self.outcome.set_result(self._work())
        except Exception as error:  # raised again on the thread that waits
            self.outcome.set_exception(error)


def is_main_thread() -> bool:
    """Whether that is the one that calls."""
    return QThread.currentThread() == QCoreApplication.instance().thread()


def on_main_thread(work: Callable[[], Result], job: Job) -> Result:
    """Do the work on the main thread, and wait for it. It can be cancelled until it has begun."""
    if is_main_thread():
        return work()
    call = _Call(partial(copy_context().run, work))  # the context holds the language
    call.moveToThread(QCoreApplication.instance().thread())
    call.requested.connect(call.run)
    call.requested.emit()
    while not wait([call.outcome], timeout=CANCEL_CHECK_S).done:
        if job.is_cancelled() and call.outcome.cancel():
            job.check()
    return call.outcome.result()
