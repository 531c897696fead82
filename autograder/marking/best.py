"""Find the best run of each question of one submission. Whatever passes stops there:

1. its first reading, in a worker that the submission's tidy answers share;
2. each of its quick readings, in a fresh worker;
3. follow-through, if it calls an earlier question that fails;
4. each of its whole and strict readings;
5. follow-through under the other readings, and then for every earlier question that it calls.

A worker that has seen hidden inputs is gone before any starts whose words can reach the student.
"""

import contextlib
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from autograder.data.messages import Open
from autograder.data.program import Answer, Program, Reading
from autograder.data.settings import MIN_MEMORY_MB, Limits
from autograder.marking.code import Code
from autograder.marking.loader import Loader
from autograder.marking.outcome import Outcome
from autograder.marking.plan import Plan, Question
from autograder.marking.run import Run
from autograder.marking.stand_ins import Reference, StandIns
from autograder.worker.client import Ended, Worker
from autograder.worker.process import Launcher

_SHARED_SECONDS = 0.05  # a slower call is not worth making twice
_WHOLE_LOAD_SHARE = 2  # running the whole file may take this many questions' time
_RELAY_ALLOWANCE = 2  # each call of a stand-in crosses two walls


class BestRuns:
    def __init__(
        self, plan: Plan, launcher: Launcher, reference: Reference | None, program: Program
    ) -> None:
        self.program = program
        self.ran_out = False  # some run was not made, for lack of time
        self._plan, self._launcher, self._reference = plan, launcher, reference
        self._limits = plan.brief.limits
        self._loader = Loader(launcher, self._limits)
        self._own: dict[Question, list[Run]] = {}  # with no stand-in; the first reading's first
        self._best: dict[Question, Run] = {}
        self._followed: set[tuple[Question, int, tuple[str, ...]]] = set()
        self._needless: list[Reading] = []
        self._seconds_left = self._limits.follow_through_seconds  # for all runs but the first

    def answer(self, question: Question) -> Answer:
        return self.program.answers.get(question.name) or Answer("stub")

    def best(self, question: Question) -> Run:
        if question not in self._best:
            self.settle([question])
        return self._best[question]

    def failing_callees(self, question: Question) -> list[Question]:
        """The other questions that it calls, and that fail without help."""
        callees = self._callees(question, self._plan.questions)
        self.settle(callees)
        return list(filter(self._fails_alone, callees))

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
                    if run.put_until(worker, lambda _, outcome: bool(outcome.kind)):
                        self._keep(run)
        finally:
            if worker:
                worker.kill()

    def settle(self, questions: Iterable[Question]) -> None:
        waiting = [question for question in questions if question not in self._best]
        for question in waiting:  # the list grows by the earlier questions that these call
            if question not in self._best:
                self._try_quick_readings(question)
            if self._best[question].fails:
                earlier = self._earlier_callees(question)
                waiting += [each for each in earlier if each not in (*self._best, *waiting)]
        waiting = [q for q in waiting if self._best[q].fails and self.answer(q).readings]
        while waiting:
            ready = [q for q in waiting if set(waiting).isdisjoint(self._earlier_callees(q))]
            for question in ready:
                self._follow_through(question, self.answer(question).readings[0], only_failing=True)
            self._try_whole_readings(ready)
            for question in ready:
                for reading in self.answer(question).readings:
                    self._follow_through(question, reading, only_failing=True)
                # An earlier question that passes its own checks may still be at fault here.
                self._follow_through(
                    question, self._best[question].code.reading, only_failing=False
                )
                waiting.remove(question)

    def _try_quick_readings(self, question: Question) -> None:
        answer = self.answer(question)
        if not answer.readings:
            run = Run(question, Code(question.name, Open({}), Reading("quick", {})), self._limits)
            run.outcomes = dict.fromkeys(question.cases, _explain_unwritten(question, answer))
            return self._keep(run)
        first, *others = answer.readings
        run = self._run(question, first).finish(self._loader)
        self._seconds_left -= max(run.spent - self._limits.question_seconds, 0)
        self._keep(run)
        for reading in others:
            if reading.mode == "quick" and self._wants_more(question):
                run = self._run(question, reading)
                self._seconds_left -= run.finish(self._loader).spent
                self._keep(run)
        return None

    def _try_whole_readings(self, questions: Sequence[Question]) -> None:
        groups: list[list[tuple[Question, Reading]]] = []
        for question in questions:
            for reading in self.answer(question).readings[1:]:
                if reading.mode != "quick":
                    group = next((each for each in groups if reading.runs_like(each[0][1])), None)
                    if group is None:
                        groups.append(group := [])
                    group.append((question, reading))
        for group in groups:
            if not self._is_needless(group[0][1]):
                self._try_together(group)

    def _try_together(self, group: list[tuple[Question, Reading]]) -> None:
        """One run of the file serves them all, as long as it makes no difference to the next."""
        last: Run | None = None
        try:
            for question, reading in group:
                if not self._wants_more(question):
                    continue
                if last and last.worker:
                    if self._repeats_first_run(question, reading, last.worker):
                        continue
                    last.worker.kill()
                last = self._run(question, reading)
                last.put_all(self._loader)
                self._seconds_left -= last.spent
                self._keep(last)
        finally:
            if last and last.worker:
                last.worker.kill()

    def _repeats_first_run(self, question: Question, reading: Reading, used: Worker) -> bool:
        """Nothing more is taken from a used worker, since another question may have changed it."""
        first, run = (
            self._own[question][0],
            self._run(question, reading),
        )
        if first.timed_out or question.counts_steps or not used.alive:
            return False
        is_same = run.put_until(
            used, lambda case, outcome: outcome.kind != first.outcomes[case].kind
        )
        self._seconds_left -= run.spent
        return is_same

    def _follow_through(self, question: Question, reading: Reading, only_failing: bool) -> None:
        called = self._earlier_callees(question)
        failing = {each.name for each in called if self._fails_alone(each)}
        names = tuple(each.name for each in called if each.name in failing or not only_failing)
        key = question, id(reading.modules), (*names, *reading.optional)
        is_new = names and key not in self._followed and not self._is_needless(reading)
        if not (self._reference and is_new and self._wants_more(question)):
            return
        self._followed.add(key)
        limits = replace(self._limits, call_seconds=self._limits.call_seconds * _RELAY_ALLOWANCE)
        for in_own_order in (True, False):
            run = self._run(question, reading, limits, names)
            stand_ins = StandIns(self._launcher, self._reference, limits, names, in_own_order)
            with contextlib.closing(stand_ins):
                run.finish(self._loader, stand_ins.answer)
            self._seconds_left -= run.spent + stand_ins.spent
            run.stood_in = tuple(name for name in names if name in stand_ins.used)
            best = self._best[question]
            # On a tie, this run shows the question's own fault without the earlier one's.
            is_clearer = not best.stood_in and not failing.isdisjoint(run.stood_in)
            is_better = _merit(run) > _merit(best) if best.stood_in else run.score > best.score
            if run.stood_in and (is_better or (is_clearer and run.score == best.score)):
                self._best[question] = run
            if not (stand_ins.saw_other_order and self._wants_more(question)):
                break

    def _keep(self, run: Run) -> None:
        """Record a run of the student's own code."""
        self._own.setdefault(run.question, []).append(run)
        if _merit(run) > _merit(self._best.setdefault(run.question, run)):
            self._best[run.question] = run
        if run.code.reading.mode == "whole" and not run.code.opened.had_failure:
            self._needless.append(replace(run.code.reading, mode="strict"))

    def _is_needless(self, reading: Reading) -> bool:
        """Where no statement fails, the strict reading is the whole one."""
        return any(map(reading.runs_like, self._needless))

    def _fails_alone(self, question: Question) -> bool:
        return all(run.fails for run in self._own[question])

    def _wants_more(self, question: Question) -> bool:
        if not self._best[question].fails:
            return False
        self.ran_out |= self._seconds_left <= 0
        return self._seconds_left > 0

    def _callees(self, question: Question, among: Sequence[Question]) -> list[Question]:
        reaches = self.answer(question).reaches
        return [other for other in among if other.name in reaches and other is not question]

    def _earlier_callees(self, question: Question) -> list[Question]:
        questions = self._plan.questions
        return self._callees(question, questions[: questions.index(question)])

    def _run(
        self,
        question: Question,
        reading: Reading,
        limits: Limits | None = None,
        stand_ins: tuple[str, ...] = (),
    ) -> Run:
        """A run that is ready to start."""
        program, brief = self.program, self._plan.brief
        opening = Open(
            {name: [program.statements[i] for i in each] for name, each in reading.modules.items()},
            {} if reading.is_tidy else program.data,
            brief.rules,
            reading.mode,
            reading.optional,
            tuple(brief.questions),
            stand_ins,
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
