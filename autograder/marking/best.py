"""Find the best run of each question. For a function, whatever passes stops there:

1. its first reading, and follow-through on that, in a used worker: see `sharing.py`;
2. each of its quick readings, in a fresh worker;
3. follow-through, if it calls an earlier question that fails;
4. each of its whole and strict readings;
5. follow-through under the other readings, and then for every earlier question that it calls.

A worker that has seen hidden inputs is gone before any starts whose words can reach the student.
"""

from collections.abc import Sequence

from autograder.data.program import Program, Reading
from autograder.marking.ledger import Ledger, alike
from autograder.marking.loader import Loader
from autograder.marking.plan import Plan, Question
from autograder.marking.run import Run
from autograder.marking.sharing import Sharing
from autograder.marking.stand_ins import StandIns
from autograder.marking.variables import VariableRuns
from autograder.worker.client import Worker
from autograder.worker.process import Launcher


class BestRuns:
    def __init__(
        self, plan: Plan, launcher: Launcher, stand_ins: StandIns | None, program: Program
    ) -> None:
        self.ledger = Ledger(plan, program)
        self._launcher, self._stand_ins = launcher, stand_ins
        self._limits = plan.brief.limits
        self._loader = Loader(launcher, self._limits)
        self._variables = VariableRuns(self.ledger, launcher, stand_ins)
        self._sharing = Sharing(self.ledger, stand_ins)

    def best(self, question: Question) -> Run:
        self.settle([question])
        return self.ledger.best[question]

    def failing_callees(self, question: Question, only_earlier: bool = False) -> list[str]:
        """The other questions that it uses, and that fail without help."""
        self.settle(callees := self.ledger.callees(question, only_earlier))
        return self.ledger.failing(callees)

    def forget_hidden(self) -> None:
        """From here on, each best run is an unhelped one, and holds only its public cases."""
        best, variables = self.ledger.best, self._variables.questions
        # A hidden check can bring on follow-through, which spares a question its later readings.
        spared = [q for q, run in best.items() if run.stood_in and not run.fails]
        self.ledger.forget_help()
        self._try_whole_readings([each for each in spared if each not in variables])
        self.ledger.forget_help()
        best.update({question: run.public_part() for question, run in best.items()})

    def share_workers(self) -> None:
        """Worth doing when every question will be asked about, but never before `forget_hidden`.

        A question that it helps keeps only a part of its own run.
        """
        self._variables.lead(self._sharing.confirm_in)
        self._sharing.lead(self._loader)

    def settle(self, questions: Sequence[Question]) -> None:
        for question in questions:
            if question in self._sharing.helped:
                self._take_shared_help(question)
        fresh = [question for question in questions if question not in self.ledger.best]
        variables = self._variables.questions
        self._settle_functions([question for question in fresh if question not in variables])
        if any(question in variables for question in fresh):
            self._variables.try_readings()
            for question in variables:
                self.settle(self.ledger.callees(question, only_earlier=True))
            self._variables.follow_through()

    def _take_shared_help(self, question: Question) -> None:
        """It counts if those that it had help with do fail, also in workers of their own."""
        own, helped = self._sharing.helped.pop(question)
        if self.failing_callees(question, only_earlier=True) == [*helped.code.opening.stand_ins]:
            self.ledger.keep(own)
            self.ledger.best[question] = helped

    def _settle_functions(self, fresh: Sequence[Question]) -> None:
        for question in fresh:
            self._try_quick_readings(question)
        failing = [
            each
            for each in fresh
            if self.ledger.best[each].fails and self.ledger.answer(each).readings
        ]
        at_fault = [each for each in failing if not self.failing_callees(each, only_earlier=True)]
        self._try_whole_readings(at_fault)
        for question in failing:
            first, *others = self.ledger.answer(question).readings
            faulty = self.failing_callees(question, only_earlier=True)
            self._follow_through(question, first, faulty)
            if question not in at_fault:
                self._try_whole_readings([question])
            for reading in others:
                self._follow_through(question, reading, faulty)
            # An earlier question that passes its own checks may still go wrong on these inputs.
            if (called := [each.name for each in self.ledger.callees(question, True)]) != faulty:
                self._follow_through(question, self.ledger.best[question].code.reading, called)

    def _try_quick_readings(self, question: Question) -> None:
        answer = self.ledger.answer(question)
        if not answer.readings:
            self.ledger.keep_unwritten(question)
        for number, reading in enumerate(answer.readings):
            if number == 0 or (
                reading.mode == "quick" and self.ledger.wants_more(question, reading)
            ):
                run = self._sharing.first_runs.pop(question, None)
                run = run or self.ledger.new_run(question, reading).finish(self._loader)
                free = self._limits.question_seconds if number == 0 else 0
                self.ledger.seconds_left -= max(run.spent - free, 0)
                self.ledger.keep(run)

    def _try_whole_readings(self, questions: Sequence[Question]) -> None:
        waiting = [(q, each) for q in questions for each in self.ledger.answer(q).readings[1:]]
        for group in alike(waiting):
            if group[0][1].mode != "quick":
                self._try_together(group)

    def _try_together(self, group: list[tuple[Question, Reading]]) -> None:
        """One run of the file serves them all, unless one fails in a new way after it."""
        last: Run | None = None
        try:
            for question, reading in group:
                if not self.ledger.wants_more(question, reading):
                    continue
                if last and last.worker:
                    if self._settles_in_used_worker(question, reading, last.worker):
                        continue
                    last.worker.kill()
                last = self.ledger.new_run(question, reading)
                last.put_all(self._loader)
                self.ledger.seconds_left -= last.spent
                self.ledger.keep(last)
        finally:
            if last and last.worker:
                last.worker.kill()

    def _settles_in_used_worker(self, question: Question, reading: Reading, used: Worker) -> bool:
        """Whether it passes there, or fails just as it did at first.

        A new failure proves nothing: another question may have spoilt the worker.
        """
        first, run = self.ledger.own[question][0], self.ledger.new_run(question, reading)
        if not used.alive or first.timed_out or question.counts_steps:
            return False
        run.repeat(used, first)
        self.ledger.seconds_left -= run.spent
        if not run.fails:
            self.ledger.keep(run)
        kinds = [[outcome.kind for outcome in each.outcomes.values()] for each in (first, run)]
        return not run.fails or kinds[0] == kinds[1]

    def _follow_through(self, question: Question, reading: Reading, names: list[str]) -> None:
        """Run it with the reference in place of these earlier questions."""
        faulty = self.failing_callees(question, only_earlier=True)
        runs = {each.name: self.ledger.best[each] for each in self.ledger.callees(question, True)}
        to_imitate = tuple(name for name in names if name in faulty and not runs[name].timed_out)
        for imitated in dict.fromkeys([(), to_imitate]):
            if not (self._stand_ins and names and self.ledger.wants_more(question, reading)):
                return
            run = self.ledger.new_run(question, reading, self._stand_ins.limits)
            self._stand_ins.offer(run, names, imitated)
            self.ledger.seconds_left -= self._stand_ins.serve(run, self._loader)
            best = self.ledger.best[question]
            # On a tie, this run shows the question's own fault without the earlier one's.
            is_clearer = not best.stood_in and any(name in faulty for name in run.stood_in)
            if run.stood_in and (
                run.score > best.score or (run.score == best.score and is_clearer)
            ):
                self.ledger.best[question] = run
