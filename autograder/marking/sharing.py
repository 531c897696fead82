"""Confirm right answers in a used worker, since a fork costs more than they do.

That can cost no point, as whatever fails here starts afresh. Nor can it earn one: each answer gets
new modules, and is tidy, so it leaves nothing for the next. Only passes are kept, so none of a used
worker's words reach the student.
"""

import contextlib
from collections.abc import Collection

from msgspec.structs import replace

from autograder.data.program import Reading
from autograder.marking.ledger import Ledger
from autograder.marking.loader import Loader
from autograder.marking.plan import Question
from autograder.marking.run import Run
from autograder.marking.stand_ins import StandIns
from autograder.worker.client import Answerer, Ended, Worker
from autograder.worker.process import preloads

_SECONDS = 0.25  # a slower call is not worth making twice


class Sharing:
    def __init__(self, ledger: Ledger, stand_ins: StandIns | None) -> None:
        self._ledger, self._stand_ins = ledger, stand_ins
        limits = ledger.limits
        self._limits = replace(limits, call_seconds=min(_SECONDS, limits.call_seconds))
        self._waiting = {
            question: reading
            for question in sorted(ledger.plan.questions, key=lambda each: not each.is_costly)
            for reading in ledger.answer(question).readings[:1]
            if reading.is_tidy
        }
        self.first_runs: dict[Question, Run] = {}  # whole ones, each from a fresh worker
        # A run that may stop at its first failure, and the same with follow-through, which passed.
        self.helped: dict[Question, tuple[Run, Run]] = {}

    def lead(self, loader: Loader) -> None:
        """The costliest answer has its first run, and that worker goes on to the others."""
        while self._waiting:
            packages = {name for pair in self._waiting.items() for name in _packages(*pair)}
            question = next(iter(self._waiting))
            reading = replace(self._waiting.pop(question), packages=tuple(packages))
            first = self.first_runs[question] = self._ledger.new_run(question, reading)
            try:
                first.put_all(loader)
                if first.worker:
                    failed = self.confirm_in(first.worker, packages)
                    # Last, so that the student's own code can find no answer of the reference's.
                    self._follow_through([first, *failed] if first.fails else failed, first.worker)
            finally:
                if first.worker:
                    first.worker.kill()

    def confirm_in(self, used: Worker, packages: Collection[str]) -> list[Run]:
        """Try those that need no heavy library beyond these, and list the runs that fail."""
        loaded, failed = preloads(packages), []
        for question, reading in list(self._waiting.items()):
            if used.alive and preloads(_packages(question, reading)) <= loaded:
                run = self._ledger.new_run(question, self._waiting.pop(question), self._limits)
                if self._passes(run, used):
                    self._ledger.keep(run)
                else:
                    failed.append(run)
        return failed

    def _follow_through(self, failed: list[Run], used: Worker) -> None:
        """The worker must have run only tidy code, or a failure there would prove nothing."""
        ledger, failing = self._ledger, {run.question for run in failed}
        for own in failed:
            callees = ledger.callees(own.question, only_earlier=True)
            names = [each.name for each in callees if each in failing]
            # With a second reading, it may yet pass with no help.
            is_final = len(ledger.answer(own.question).readings) == 1
            if self._stand_ins and names and is_final and used.alive:
                run = ledger.new_run(own.question, own.code.reading, self._limits)
                self._stand_ins.offer(run, names)
                with self._stand_ins.answering(run) as answer:
                    if self._passes(run, used, answer) and run.stood_in:
                        self.helped[own.question] = own, run

    def _passes(self, run: Run, used: Worker, stand_in: Answerer | None = None) -> bool:
        used.stand_in = stand_in
        with contextlib.suppress(Ended):
            used.open(run.code.opening, self._limits.call_seconds)
            return run.confirm(used)
        return False


def _packages(question: Question, reading: Reading) -> tuple[str, ...]:
    return *reading.packages, *question.packages
