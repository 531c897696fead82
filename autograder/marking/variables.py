"""Find the best run of each question that is read from what the file leaves behind.

One run of the file serves them all: it keeps a snapshot at each one's check. Every public case is
put before any hidden one, so that no hidden input can show in a student's feedback.
"""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec import structs

from autograder.data.program import Answer, Reading
from autograder.marking.code import Code
from autograder.marking.ledger import Ledger, alike
from autograder.marking.loader import Loader
from autograder.marking.plan import Outcome, Question
from autograder.marking.run import Run
from autograder.marking.stand_ins import StandIns
from autograder.worker.client import Answerer, Ended, Worker
from autograder.worker.process import Launcher

Reuse = Callable[[Worker, Collection[str]], object]  # given a used worker, and its packages


class VariableRuns:
    def __init__(self, ledger: Ledger, launcher: Launcher, stand_ins: StandIns | None) -> None:
        self._ledger, self._stand_ins = ledger, stand_ins
        self._loader = _SharedLoader(launcher, ledger)
        variables = ledger.plan.brief.variables
        self.questions = [each for each in ledger.plan.questions if each.name in variables]
        waiting = [(q, each) for q in self.questions for each in ledger.answer(q).readings]
        self._groups = list(alike(waiting))  # those that have yet to run
        self._first_runs: Iterable[Run] = ()

    def lead(self, use_again: Reuse) -> None:
        """Make the file's first run ahead of its turn, and lend out its worker afterwards."""
        if self._groups:
            runs = [self._ledger.new_run(*pair) for pair in self._groups.pop(0)]
            self._first_runs = self._finish(runs, use_again=use_again)

    def try_readings(self) -> None:
        ledger = self._ledger
        for run in self._first_runs:
            ledger.keep(run)
        for group in self._groups:
            for run in self._finish([ledger.new_run(*p) for p in group if self._wants(*p)]):
                ledger.keep(run)
        for question in self.questions:
            if question not in ledger.best:
                ledger.keep_unwritten(question)
            elif ledger.answer(question).state != "written":
                run, unwritten = ledger.best[question], ledger.explain_unwritten(question)
                run.outcomes |= {case: unwritten for case, got in run.outcomes.items() if got.kind}
            else:
                self._try_alone(ledger.best[question])

    def _try_alone(self, own: Run) -> None:
        """A test may have failed on what a later cell or another test left in the shared worker.

        So it gets a worker of its own, which stops at its question. The public ones come first.
        """
        ledger, cases = self._ledger, own.question.cases
        passed = [case for case in cases if not own.outcomes[case].kind]
        if not (ledger.answer(own.question).keeps_state or any(c.is_preview for c in passed)):
            return
        for public in (True, False):
            failed = [c for c in cases if c.public == public and c not in passed]
            if any(case.check.is_test for case in failed) and ledger.has_time():
                needed = [case for case in cases if failed[0].follows(case)]
                question = dataclasses.replace(own.question, cases=needed)
                (alone,) = self._finish([ledger.new_run(question, own.code.reading)])
                ledger.seconds_left -= alone.spent
                for case in failed:
                    own.outcomes[case] = _better(own.outcomes[case], alone.outcomes[case])

    def follow_through(self) -> None:
        """Run the file once more, with the reference's values in place of the wrong earlier ones.

        Only points and fixed sentences come of it. Its other words could give those values away.
        """
        ledger, runs, mended = self._ledger, [], set[str]()
        for question in self.questions:
            answer, faulty = ledger.answer(question), ledger.failing(ledger.callees(question, True))
            if not _left_to_judge(answer, faulty):  # it only looks again at earlier answers
                faulty = [q for q in faulty if not any(q in same for same in answer.work.values())]
            if faulty and answer.mending and ledger.wants_more(question, answer.mending):
                runs.append(ledger.new_run(question, answer.mending))
                runs[-1].stood_in = tuple(faulty)
                mended.update(faulty)
        if not (self._stand_ins and runs):
            return
        for run in runs:
            run.code.opening = structs.replace(run.code.opening, mended=tuple(mended))
        with self._stand_ins.values_of(mended) as give:
            by_question = {run.question: run for run in runs}
            # There is more than one group only if the answers are in several files.
            for group in alike([(run.question, run.code.reading) for run in runs]):
                for run in self._finish([by_question[question] for question, _ in group], give):
                    self._take_points(run)

    def _take_points(self, helped: Run) -> None:
        own = self._ledger.best[helped.question]
        merged = Run(own.question, own.code, self._ledger.limits)
        merged.stood_in = helped.stood_in
        merged.outcomes = dict(own.outcomes)
        left = _left_to_judge(self._ledger.answer(own.question), helped.code.opening.mended)
        for case, outcome in own.outcomes.items():
            check = case.check
            # A check that sees nothing of the student's would only be judging the reference.
            if left & {check.question, *check.asks_for} or (left and check.beside):
                merged.outcomes[case] = _better(outcome, helped.outcomes[case])
        if merged.score > own.score:
            self._ledger.best[own.question] = merged

    def _wants(self, question: Question, reading: Reading) -> bool:
        best = self._ledger.best.get(question)
        if best and question.is_guessable and any(o.answered for o in best.outcomes.values()):
            return False  # or each moment would be one more guess
        return not best or self._ledger.wants_more(question, reading)

    def _finish(
        self, runs: Sequence[Run], give: Answerer | None = None, use_again: Reuse | None = None
    ) -> Iterable[Run]:
        """These all run the same statements, as far as the last of them needs."""
        labels = {run.code.reading.snapshot for run in runs}
        for run in runs:
            run.code.stop_after(labels)
        try:
            for public in (True, False):
                for run in runs:
                    run.put_all(self._loader, give, only_public=public)
            if use_again and (worker := runs[0].worker):
                use_again(worker, runs[0].code.packages)
        finally:
            self._loader.close()
        return runs


def _left_to_judge(answer: Answer, mended: Collection[str]) -> set[str]:
    """The names that are still the student's work once these questions' are replaced."""
    return {name for name, same in answer.work.items() if set(same).isdisjoint(mended)}


def _better(own: Outcome, helped: Outcome) -> Outcome:
    if not (own.kind and helped.kind):
        return Outcome() if own.kind else own
    if helped.credit <= own.credit:
        return own
    # Its reason and hint are fixed sentences, and they say why it earned this much.
    return Outcome(helped.kind, helped.reason, helped.hint, value=own.value, credit=helped.credit)


class _SharedLoader(Loader):
    """It runs the file again only if the worker has died. That has a time of its own."""

    def __init__(self, launcher: Launcher, ledger: Ledger) -> None:
        super().__init__(launcher, ledger.limits, ledger.limits.statement_seconds)
        self._ledger = ledger
        self._loaded: tuple[Worker, Code] | Ended | None = None
        self._is_first = True

    def load(self, code: Code, seconds: float, stand_in: Answerer | None = None) -> Worker:
        if not self._loaded or (isinstance(self._loaded, tuple) and not self._loaded[0].alive):
            self._loaded = self._run_file(code, stand_in)
        self.spent = 0
        if isinstance(self._loaded, Ended):
            raise self._loaded
        worker, first = self._loaded
        code.opened = first.opened
        return worker

    def _run_file(self, code: Code, stand_in: Answerer | None) -> tuple[Worker, Code] | Ended:
        is_first, self._is_first = self._is_first, False
        if not (is_first or self._ledger.has_time()):
            return Ended("timeout", None, 0)
        try:
            return super().load(code, self.limits.file_seconds, stand_in), code
        except Ended as ended:
            return ended
        finally:
            self._ledger.seconds_left -= 0 if is_first else self.spent

    def close(self) -> None:
        if isinstance(self._loaded, tuple):
            self._loaded[0].kill()
        self._loaded = None
