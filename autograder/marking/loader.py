"""Start a worker and run top-level code in it, so that no statement can hold up the rest.

Each statement has the same time, whatever came before it. So the speed of the machine decides a
grade only if a statement that the answer needs is itself near that limit.
"""

from msgspec.structs import replace

from autograder.data.messages import Fault
from autograder.data.settings import Limits
from autograder.marking.code import Code
from autograder.worker.client import Answerer, Ended, Worker
from autograder.worker.process import TICK, Launcher

IMPORT_SECONDS = 2.0  # a statement gets this on top of one call's time
BRIEF_SHARE = 0.1  # of one call's time, for what has already run out of time once


class Loader:
    """One per submission. It remembers the statements that gave trouble."""

    def __init__(self, launcher: Launcher, limits: Limits) -> None:
        self.limits = limits
        self.spent = 0.0  # seconds, on the last load
        self._launcher = launcher
        self._slow: set[int] = set()
        self._deadly: dict[int, Fault] = {}

    def load(self, code: Code, seconds: float, stand_in: Answerer | None = None) -> Worker:
        """A worker that has run the code, within these seconds. It may raise `Ended`."""
        self.spent = 0.0
        while True:
            worker = Worker(self._launcher.start(code.reading.packages, self.limits.memory_mb))
            worker.stand_in = stand_in
            try:
                return self._open(worker, code, seconds)
            except Ended as ended:
                self.spent += TICK  # so that even instant deaths come to an end
                if self.spent >= seconds or not self._blame(code, worker.running, ended):
                    raise
            except BaseException:
                worker.kill()
                raise

    def _open(self, worker: Worker, code: Code, seconds: float) -> Worker:
        def allowance(number: int) -> float:
            # With half of the time gone, the rest is kept for statements that are quick.
            if number in self._slow or self.spent + worker.meter.spent > seconds / 2:
                return self.limits.call_seconds * BRIEF_SHARE
            return self.limits.call_seconds + IMPORT_SECONDS

        try:
            opening = replace(code.opening, failed=self._deadly)
            code.opened = worker.open(opening, seconds - self.spent, allowance)
        finally:
            self.spent += worker.meter.spent
            self._slow |= worker.interrupted
        return worker

    def _blame(self, code: Code, number: int | None, ended: Ended) -> bool:
        """Note the statement that ended a worker, if it is one that can be left out."""
        for statements in code.opening.modules.values():
            for each in statements:
                if each.number == number and number not in self._deadly and each.source >= 0:
                    self._deadly[number] = Fault("", "", ended.cause, "", each.source, each.line)
                    return True
        return False
