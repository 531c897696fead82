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
        self.failed: dict[Question, Run] = {}  # only as far as their first failure
        self.helped: dict[Question, Run] = {}  # those of them that pass with follow-through

    def lead(self, loader: Loader) -> None:
        """The costliest answer has its first run, and that worker goes on to the others."""
        self._waiting = {q: each for q, each in self._waiting.items() if q not in self._ledger.best}
        while self._waiting:
            packages = {name for pair in self._waiting.items() for name in _packages(*pair)}
            question = next(iter(self._waiting))
            reading = replace(self._waiting.pop(question), packages=tuple(packages))
            first = self.first_runs[question] = self._ledger.new_run(question, reading)
            try:
                first.put_all(loader)
                if first.fails:
                    self.failed[question] = first
                if first.worker:
                    self.confirm_in(first.worker, packages)
            finally:
                if first.worker:
                    first.worker.kill()

    def confirm_in(self, used: Worker, packages: Collection[str]) -> None:
        """Those that need no heavy library beyond these."""
        loaded = preloads(packages)
        fit = [q for q, each in self._waiting.items() if preloads(_packages(q, each)) <= loaded]
        for question in fit:
            if not used.alive:
                return
            run = self._ledger.new_run(question, self._waiting.pop(question), self._limits)
            if self._passes(run, used):
                self._ledger.keep(run)
            elif used.alive:
                self.failed[question] = run
        # Last, so that no answer of the reference's is there to be found by the student's own.
        for question in [each for each in self.failed if each not in self._ledger.best]:
            callees = self._ledger.callees(question, only_earlier=True)
            names = [each.name for each in callees if each in self.failed]
            if self._stand_ins and names and used.alive and question not in self.helped:
                run = self._ledger.new_run(
                    question, self.failed[question].code.reading, self._limits
                )
                self._stand_ins.offer(run, names)
                with self._stand_ins.answering(run) as answer:
                    if self._passes(run, used, answer) and run.stood_in:
                        self.helped[question] = run

    def _passes(self, run: Run, used: Worker, stand_in: Answerer | None = None) -> bool:
        used.stand_in = stand_in
        with contextlib.suppress(Ended):
            used.open(run.code.opening, self._limits.call_seconds)
            return run.confirm(used)
        return False


def _packages(question: Question, reading: Reading) -> tuple[str, ...]:
    return *reading.packages, *question.packages
