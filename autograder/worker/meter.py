"""Count a worker's time, so that a busy machine changes nobody's grade."""

import contextlib
import time

import psutil

from autograder.worker.process import TICK, Process

_ASLEEP = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)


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
        self._worked = self._slept = 0.0
        self.next_tick = time.monotonic() + TICK
        self._ticks = 0  # unlike the clock, these stand still while the judge is suspended
        self._judge_start = time.thread_time()
        self._cpu: float | None = None  # at the last reading

    def allow(self, seconds: float, most: float) -> None:
        """From now on it may take this long, but no more than `most` since the start."""
        self.seconds = min(self.spent + seconds, most)

    @property
    def spent(self) -> float:
        """Naps between messages escape every measure but the wait, so a share of that counts."""
        return max(self._measured, self._waited)

    @property
    def _measured(self) -> float:
        return self._worked + self._slept + time.thread_time() - self._judge_start

    @property
    def _waited(self) -> float:
        return self._ticks * TICK / self._process.patience

    def overdue(self, silent: bool) -> bool:
        """Take a reading, once a tick. `silent`: the worker has sent nothing for a tick."""
        self.next_tick = time.monotonic() + TICK
        self._ticks += 1
        with contextlib.suppress(psutil.NoSuchProcess):
            worker = psutil.Process(self._process.pid)
            with worker.oneshot():
                times, status = worker.cpu_times(), worker.status()
            cpu = times.user + times.system
            # The status is the main thread's, which may be waiting for another that works.
            if silent and status in _ASLEEP and self._cpu in (None, cpu):
                self._slept += TICK
            self._worked += 0 if self._cpu is None else cpu - self._cpu
            self._cpu = cpu
        return self._measured > self.seconds or self._waited > self.seconds + 1
