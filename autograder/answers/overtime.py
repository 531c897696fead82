"""Stop a check's own code when an answer has made it endless, as in `for i in range(answer)`."""

import contextlib
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

from autograder.authoring.assertions import is_authors
from autograder.worker.client import Worker
from autograder.worker.process import TICK

# The first keeps the time itself, and neither may be left half done.
_NOT_INTERRUPTED = ("autograder.worker", "importlib")


@contextlib.contextmanager
def on_the_workers_time(worker: Worker, extra_seconds: float = 0) -> Iterator[None]:
    """Inside it, the author's code raises `Ended` once the worker's time, and the extra, is up."""
    gets_signals = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    worker.meter.seconds = (seconds := worker.meter.seconds) + extra_seconds
    try:
        with _by_timer(worker) if gets_signals else _by_tracing(worker):
            yield
    finally:
        worker.meter.seconds = seconds
        if worker.ended:  # even if the author's code caught that
            raise worker.ended


def _end_if_overdue(worker: Worker) -> None:
    if worker.meter.spent > worker.meter.seconds:
        worker.end("timeout")


@contextlib.contextmanager
def _by_timer(worker: Worker) -> Iterator[None]:
    """This also reaches into a library's Python, a regular expression or a huge power."""

    def on_tick(_signal: int, innermost: FrameType | None) -> None:
        for frame, _ in traceback.walk_stack(innermost):
            if frame.f_globals.get("__name__", "").startswith(_NOT_INTERRUPTED):
                return
            if is_authors(frame):
                _end_if_overdue(worker)
                return

    before = signal.signal(signal.SIGVTALRM, on_tick)
    signal.setitimer(signal.ITIMER_VIRTUAL, TICK, TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@contextlib.contextmanager
def _by_tracing(worker: Worker) -> Iterator[None]:
    def trace(frame: FrameType, _event: str, _argument: object) -> Any:
        if not is_authors(frame):
            return None
        _end_if_overdue(worker)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)
