"""Find the best run of each question of one submission. Whatever passes stops there:

1. its first reading, in a worker that the submission's tidy answers share;
2. each of its quick readings, in a fresh worker;
3. follow-through, if it calls an earlier question that fails;
4. each of its whole and strict readings;
5. follow-through under the other readings, and then for every earlier question that it calls.

A worker that has seen hidden inputs is gone before any starts whose words can reach the student.
"""

import contextlib
from collections.abc import Sequence

from msgspec.structs import replace

from autograder.data.messages import Open
from autograder.data.program import Answer, Program, Reading
from autograder.data.settings import MIN_MEMORY_MB, Limits
from autograder.marking.code import Code
from autograder.marking.loader import Loader
from autograder.marking.plan import Outcome, Plan, Question
from autograder.marking.run import Run
from autograder.marking.stand_ins import StandIns
from autograder.worker.client import Ended, Worker
from autograder.worker.process import Launcher

_SHARED_SECONDS = 0.05  # a slower call is not worth making twice
_WHOLE_LOAD_SHARE = 2  # running the whole file may take this many questions' time


class BestRuns:
    def __init__(
        self, plan: Plan, launcher: Launcher, stand_ins: StandIns | None, program: Program
    ) -> None:
        self.program = program
        self.ran_out = False  # some run was not made, for lack of time
        self._plan, self._launcher, self._stand_ins = plan, launcher, stand_ins
        self._limits = plan.brief.limits
        self._loader = Loader(launcher, self._limits)
        self._own: dict[Question, list[Run]] = {}  # with no stand-in; the first reading's first
        self._best: dict[Question, Run] = {}
        self._needless: list[Reading] = []  # strict readings that would repeat a whole one
        self._seconds_left = self._limits.follow_through_seconds  # for all runs but the first

    def answer(self, question: Question) -> Answer:
        return self.program.answers.get(question.name) or Answer("stub")

    def best(self, question: Question) -> Run:
        self.settle([question])
        return self._best[question]

    def failing_callees(self, question: Question, only_earlier: bool = False) -> list[str]:
        """The other questions that it calls, and that fail without help."""
        self.settle(callees := self._callees(question, only_earlier))
        return [each.name for each in callees if all(run.fails for run in self._own[each])]

    def share_a_worker(self) -> None:
        """Confirm right answers with one fork. It can cost no point, as any other starts afresh.

        Nor can it earn one, since only code that leaves no state behind runs here.
        """
        limits = replace(self._limits, call_seconds=min(_SHARED_SECONDS, self._limits.call_seconds))
        runs = [
            self._run(question, reading, limits)
            for question in self._plan.questions
            for reading in self.answer(question).readings[:1]
            if reading.is_tidy
        ]
        packages = {name for run in runs for name in run.code.reading.packages}
        worker = None
        try:
            for run in runs:
                if not (worker and worker.alive):
                    worker = Worker(self._launcher.start(packages, MIN_MEMORY_MB))
                with contextlib.suppress(Ended):
                    worker.open(run.code.opening, limits.call_seconds)
                    run.put_while(worker, lambda case: None)
                    if not run.fails:
                        self._keep(run)
        finally:
            if worker:
                worker.kill()

    def settle(self, questions: Sequence[Question]) -> None:
        fresh = [question for question in questions if question not in self._best]
        for question in fresh:
            self._try_quick_readings(question)
        failing = [each for each in fresh if self._best[each].fails and self.answer(each).readings]
        at_fault = [each for each in failing if not self.failing_callees(each, only_earlier=True)]
        self._try_whole_readings(at_fault)
        for question in failing:
            first, *others = self.answer(question).readings
            faulty = self.failing_callees(question, only_earlier=True)
            self._follow_through(question, first, faulty)
            if question not in at_fault:
                self._try_whole_readings([question])
            for reading in others:
                self._follow_through(question, reading, faulty)
            # An earlier question that passes its own checks may still go wrong on these inputs.
            if (called := [each.name for each in self._callees(question, True)]) != faulty:
                self._follow_through(question, self._best[question].code.reading, called)

    def _try_quick_readings(self, question: Question) -> None:
        answer = self.answer(question)
        if not answer.readings:
            run = self._run(question, Reading("quick", {}))
            run.outcomes = dict.fromkeys(question.cases, _explain_unwritten(question, answer))
            self._keep(run)
        for number, reading in enumerate(answer.readings):
            if number == 0 or (reading.mode == "quick" and self._wants_more(question, reading)):
                run = self._run(question, reading).finish(self._loader)
                free = self._limits.question_seconds if number == 0 else 0
                self._seconds_left -= max(run.spent - free, 0)
                self._keep(run)

    def _try_whole_readings(self, questions: Sequence[Question]) -> None:
        waiting = [(q, each) for q in questions for each in self.answer(q).readings[1:]]
        while waiting:
            reading = waiting[0][1]
            alike = [pair for pair in waiting if pair[1].runs_like(reading)]
            waiting = [pair for pair in waiting if pair not in alike]
            if reading.mode != "quick":
                self._try_together(alike)

    def _try_together(self, group: list[tuple[Question, Reading]]) -> None:
        """One run of the file serves them all, unless one fails in a new way after it."""
        last: Run | None = None
        try:
            for question, reading in group:
                if not self._wants_more(question, reading):
                    continue
                if last and last.worker:
                    if self._settles_in_used_worker(question, reading, last.worker):
                        continue
                    last.worker.kill()
                last = self._run(question, reading)
                last.put_all(self._loader)
                self._seconds_left -= last.spent
                self._keep(last)
        finally:
            if last and last.worker:
                last.worker.kill()

    def _settles_in_used_worker(self, question: Question, reading: Reading, used: Worker) -> bool:
        """Whether it passes there, or fails just as it did at first.

        A new failure proves nothing: another question may have spoilt the worker.
        """
        first, run = self._own[question][0], self._run(question, reading)
        if not used.alive or first.timed_out or question.counts_steps:
            return False
        run.put_while(used, lambda case: first.outcomes[case].kind)
        self._seconds_left -= run.spent
        if not run.fails:
            self._keep(run)
        kinds = [[outcome.kind for outcome in each.outcomes.values()] for each in (first, run)]
        return not run.fails or kinds[0] == kinds[1]

    def _follow_through(self, question: Question, reading: Reading, names: list[str]) -> None:
        """Run it with the reference in place of these earlier questions."""
        faulty = self.failing_callees(question, only_earlier=True)
        runs = {each.name: self._best[each] for each in self._callees(question, True)}
        to_imitate = tuple(name for name in names if name in faulty and not runs[name].timed_out)
        for imitated in dict.fromkeys([(), to_imitate]):
            if not (self._stand_ins and names and self._wants_more(question, reading)):
                return
            run = self._run(question, reading, self._stand_ins.limits)
            wanted = {name: self._stand_ins.parameters(name) for name in names}
            run.code.opening = replace(run.code.opening, stand_ins=wanted, imitated=imitated)
            self._seconds_left -= self._stand_ins.serve(run, self._loader)
            best = self._best[question]
            # On a tie, this run shows the question's own fault without the earlier one's.
            is_clearer = not best.stood_in and any(name in faulty for name in run.stood_in)
            if run.stood_in and (
                run.score > best.score or (run.score == best.score and is_clearer)
            ):
                self._best[question] = run

    def _keep(self, run: Run) -> None:
        """Record a run of the student's own code."""
        self._own.setdefault(run.question, []).append(run)
        if _merit(run) > _merit(self._best.setdefault(run.question, run)):
            self._best[run.question] = run
        if run.code.reading.mode == "whole" and not run.code.opened.had_failure:
            self._needless.append(replace(run.code.reading, mode="strict"))

    def _wants_more(self, question: Question, reading: Reading) -> bool:
        if not self._best[question].fails or any(map(reading.runs_like, self._needless)):
            return False
        self.ran_out |= self._seconds_left <= 0
        return self._seconds_left > 0

    def _callees(self, question: Question, only_earlier: bool) -> list[Question]:
        questions, reaches = self._plan.questions, self.answer(question).reaches
        among = questions[: questions.index(question)] if only_earlier else questions
        return [other for other in among if other.name in reaches and other is not question]

    def _run(self, question: Question, reading: Reading, limits: Limits | None = None) -> Run:
        """A run that is ready to start."""
        program, brief = self.program, self._plan.brief
        opening = Open(
            {name: [program.statements[i] for i in each] for name, each in reading.modules.items()},
            {} if reading.is_tidy else program.data,
            brief.rules,
            reading.mode,
            reading.optional,
            tuple(brief.questions),
        )
        code = Code("", opening, reading, program, self.answer(question).reaches)
        load_seconds = min(_WHOLE_LOAD_SHARE * self._limits.question_seconds, self._seconds_left)
        return Run(
            question,
            code.for_question(question, question.name),
            limits or self._limits,
            0 if reading.mode == "quick" else max(load_seconds, 0),
        )


def _merit(run: Run) -> tuple[object, ...]:
    """With equal points, a wrong answer tells more than an exception from an incomplete reading."""
    return run.score, sum(outcome.answered for outcome in run.outcomes.values())


def _explain_unwritten(question: Question, answer: Answer) -> Outcome:
    if answer.state == "broken":
        return Outcome("syntax", f"It has a syntax error: {answer.problem}", place=answer.place)
    if answer.state == "missing":
        reason = f"Not attempted: nothing named {question.name} is defined. Check the spelling."
        return Outcome("not attempted", reason)
    return Outcome("not attempted", "Not attempted.")
