"""Put any cases to any version of one question's code, in the sandbox, within a time allowed."""

import contextlib
import dataclasses
import time
from collections.abc import Iterator, Sequence
from typing import Any

import psutil
from msgspec.structs import replace

from autograder.answers import Case
from autograder.data.messages import Call
from autograder.marking.code import Code
from autograder.marking.loader import Loader
from autograder.marking.marker import Marker
from autograder.marking.plan import Outcome, Outcomes, Question
from autograder.marking.run import Run
from autograder.worker.client import Answerer, Ended, Threw, Worker
from autograder.worker.process import TICK, LaunchError

UNJUDGED = Outcome("not run", "The judge could not take this input or this answer.")


class OutOfTime(Exception):
    pass


class Bench:
    """One worker serves trial after trial, each with new modules and seeds."""

    def __init__(self, marker: Marker, question: Question) -> None:
        self.spent = self._deadline = 0.0  # seconds of processor time, the worker's and our own
        self._marker, self._question = marker, question
        self._limits = limits = marker.plan.brief.limits
        is_variable = question.name in marker.plan.brief.variables
        self._loader = Loader(marker.launcher, limits, limits.statement_seconds * is_variable)
        self._worker: Worker | None = None
        self._next_reading = 0.0
        self._worker_seconds, self._own_seconds = 0.0, time.thread_time()

    def allow(self, seconds: float) -> None:
        """From now on, trials may start for this long."""
        self._deadline, self._own_seconds = self.spent + seconds, time.thread_time()

    @contextlib.contextmanager
    def aside(self) -> Iterator["Bench"]:
        """Another, for the staff's code: it shares no process, and no time, with the student's."""
        self.close()
        start = time.thread_time()
        with contextlib.closing(Bench(self._marker, self._question)) as other:
            other.allow(self._limits.question_seconds)
            yield other
        self._own_seconds += time.thread_time() - start

    def put(
        self,
        code: Code,
        cases: Sequence[Case],
        *,
        until_failure: bool = False,
        afresh: bool = False,
        call_seconds: float = 0,
    ) -> Outcomes:
        """The outcomes of the cases that were put. None is put after one that ends the worker.

        `afresh`: in a new process, which has seen no other input. It may raise `OutOfTime`.
        """
        if self.spent >= self._deadline:
            raise OutOfTime
        if afresh:
            self.close()
        limits = replace(self._limits, call_seconds=call_seconds or self._limits.call_seconds)
        trial = _Trial(dataclasses.replace(self._question, cases=list(cases)), code, limits)
        trial.bench, trial.until_failure = self, until_failure
        if code.opening.stand_ins and self._marker.stand_ins:
            self._charge(self._marker.stand_ins.serve(trial, self._loader))
        else:
            self._charge(trial.finish(self._loader).spent)
        return trial.outcomes

    def outcome(self, code: Code, case: Case, *, afresh: bool = False) -> Outcome:
        return self.put(code, [case], afresh=afresh)[case]

    def passes(self, code: Code, cases: Sequence[Case], *, afresh: bool = False) -> bool:
        outcomes = self.put(code, cases, until_failure=True, afresh=afresh)
        return not any(outcome.kind for outcome in outcomes.values())

    def ask(self, module: str) -> Any:
        """What that module's `call` returns after the last trial. None if there is no answer."""
        if worker := self._worker:
            worker.meter.start(self._limits.call_seconds)
            with contextlib.suppress(Ended, Threw):
                return worker.use(Call("", through=module)) if worker.alive else None
        return None

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker, self._worker_seconds = None, 0.0

    def load(self, code: Code, stand_in: Answerer | None) -> Worker:
        """A worker that has run this code. It may raise `Ended`."""
        seconds = self._deadline - self.spent
        if self._worker and self._worker.alive:
            self._worker.stand_in = stand_in
            self._worker.open(code.opening, seconds)
        else:
            self.close()
            self._worker = self._loader.load(code, seconds, stand_in)
        return self._worker

    def _charge(self, metered: float) -> None:
        """A worker's meter sees sleep, but no call that is shorter than its tick."""
        before = self._worker_seconds + self._own_seconds
        if self._worker and self._worker.alive and time.monotonic() > self._next_reading:
            self._next_reading = time.monotonic() + TICK
            with contextlib.suppress(psutil.Error):
                self._worker_seconds = sum(psutil.Process(self._worker.process.pid).cpu_times()[:2])
        self._own_seconds = time.thread_time()
        self.spent += max(self._worker_seconds + self._own_seconds - before, metered)


class _Trial(Run):
    """A run that borrows the bench's worker."""

    bench: Bench
    until_failure: bool

    def finish(self, loader: Loader, stand_in: Answerer | None = None) -> Run:
        self.outcomes, start = {}, time.monotonic()
        try:
            self.worker = self.bench.load(self.code, stand_in)
        except Ended as ended:
            self.outcomes[self.question.cases[0]] = self.code.explain_end(ended, 0)
            self.spent = time.monotonic() - start
            return self
        for case in self.question.cases:
            try:
                self.outcomes[case] = self._put(case)
            except LaunchError:
                raise
            except Exception:  # no author has tried their judge on these
                self.outcomes[case] = UNJUDGED
            if not self.worker.alive or (self.until_failure and self.outcomes[case].kind):
                break
        return self
