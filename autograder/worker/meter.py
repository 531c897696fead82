"""Count a worker's time, so that a busy machine changes nobody's grade."""

import time

import psutil

from autograder.worker.process import Process

TICK = 0.05


class Meter:
    """Time counts while the worker runs or sleeps, and while the judge works on its behalf.

    Most calls end before the first tick, and then the worker is never looked at.
    """

    def __init__(self, process: Process) -> None:
        self._process = process
        self.start(0)

    def start(self, seconds: float) -> None:
        """Begin a call that may take this long."""
        self.seconds = seconds
        self.spent = self._slept = 0.0
        self.next_tick = time.monotonic() + TICK
        # Counted in ticks, the backstop stands still while the judge is suspended.
        self._ticks_left = (seconds + 1) * self._process.patience / TICK
        self._judge_start = time.thread_time()
        self._start: float | None = None

    def overdue(self, silent: bool) -> bool:
        """Take a reading, once a tick. `silent`: the worker has sent nothing for a tick."""
        self.next_tick = time.monotonic() + TICK
        self._ticks_left -= 1
        try:
            worker = psutil.Process(self._process.pid)
            with worker.oneshot():
                times, status = worker.cpu_times(), worker.status()
        except psutil.NoSuchProcess:
            return self._ticks_left < 0
        if silent and status in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED):
            self._slept += TICK
        reading = times.user + times.system + self._slept
        if self._start is None:
            self._start = reading
        self.spent = reading - self._start + time.thread_time() - self._judge_start
        return self.spent > self.seconds or self._ticks_left < 0
