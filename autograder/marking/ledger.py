"""The runs of one submission: those made so far, the best of each question's, and the time left."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from autograder.data.program import Answer, Program, Reading
from autograder.data.settings import Limits
from autograder.marking.code import Code
from autograder.marking.plan import Outcome, Plan, Question, earned
from autograder.marking.run import Run

_WHOLE_LOAD_SHARE = 2  # running the whole file for a function may take this many questions' time


class Ledger:
    def __init__(self, plan: Plan, program: Program) -> None:
        self.plan, self.program, self.limits = plan, program, plan.brief.limits
        self.own: dict[Question, list[Run]] = {}  # with no stand-in; the first reading's first
        self.best: dict[Question, Run] = {}
        self.seconds_left = self.limits.follow_through_seconds  # for all runs but the first
        self.ran_out = False  # some run was not made, for lack of time
        self._needless: list[Reading] = []  # strict readings that would repeat a whole one

    def answer(self, question: Question) -> Answer:
        return self.program.answers.get(question.name) or Answer("stub")

    def new_run(self, question: Question, reading: Reading, limits: Limits | None = None) -> Run:
        """A run that is ready to start."""
        code = Code.of(self.program, self.plan.brief, reading, self.answer(question).reaches)
        load_seconds = min(_WHOLE_LOAD_SHARE * self.limits.question_seconds, self.seconds_left)
        return Run(
            question,
            code.for_question(question, question.name),
            limits or self.limits,
            0 if reading.mode == "quick" else max(load_seconds, 0),
        )

    def keep(self, run: Run) -> None:
        """Record a run of the student's own code."""
        self.own.setdefault(run.question, []).append(run)
        if _merit(run) > _merit(self.best.setdefault(run.question, run)):
            self.best[run.question] = run
        if run.code.reading.mode == "whole" and not run.code.opened.had_failure:
            self._needless.append(replace(run.code.reading, mode="strict"))

    def forget_help(self) -> None:
        """The best of each question's own runs, by its public cases."""
        for question, runs in self.own.items():
            self.best[question] = max(runs, key=_public_score)

    def keep_unwritten(self, question: Question) -> None:
        run = self.new_run(question, Reading("quick", {}))
        run.outcomes = dict.fromkeys(question.cases, self.explain_unwritten(question))
        self.keep(run)

    def explain_unwritten(self, question: Question) -> Outcome:
        answer = self.answer(question)
        if answer.state == "broken":
            return Outcome("syntax", f"It has a syntax error: {answer.problem}", place=answer.place)
        if answer.state == "missing":
            names = " or ".join(self.plan.brief.names(question.name))
            reason = f"Not attempted: nothing named {names} is defined. Check the spelling."
            return Outcome("not attempted", reason)
        return Outcome("not attempted", "Not attempted.")

    def wants_more(self, question: Question, reading: Reading) -> bool:
        if not self.best[question].fails or any(map(reading.runs_like, self._needless)):
            return False
        return self.has_time()

    def has_time(self) -> bool:
        self.ran_out |= self.seconds_left <= 0
        return self.seconds_left > 0

    def callees(self, question: Question, only_earlier: bool) -> list[Question]:
        """The other questions whose answers this one uses."""
        questions, brief = self.plan.questions, self.plan.brief
        reaches = set(self.answer(question).reaches)
        if question.name not in brief.variables:
            among = questions[: questions.index(question)] if only_earlier else questions
            used = reaches.intersection(brief.functions) - {question.name}
            return [other for other in among if other.name in used]
        if question.reaches is not None:
            reaches &= question.reaches
        earlier = questions[: questions.index(question)]
        return [other for other in earlier if reaches.intersection(brief.names(other.name))]

    def failing(self, questions: list[Question]) -> list[str]:
        """Those that fail without help."""
        return [each.name for each in questions if all(run.fails for run in self.own[each])]


def alike(waiting: list[tuple[Question, Reading]]) -> Iterator[list[tuple[Question, Reading]]]:
    """In groups that one run of the file can serve, in the order of each one's first."""
    while waiting:
        group = [pair for pair in waiting if pair[1].runs_like(waiting[0][1])]
        waiting = [pair for pair in waiting if pair not in group]
        yield group


def _public_score(run: Run) -> Decimal:
    checks = (cases for _, cases in run.question.by_check() if cases[0].public)
    return sum((earned(cases, run.outcomes) for cases in checks), Decimal(0))


def _merit(run: Run) -> tuple[object, ...]:
    """With equal points, a wrong answer tells more than an exception from an incomplete reading."""
    return run.score, sum(outcome.answered for outcome in run.outcomes.values())
