"""Mark one question of one submission. The batch grader, pytest and Otter all come through here."""

import time
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import partial

from autograder.data.messages import Open
from autograder.data.program import Program, Slice
from autograder.data.results import CheckResult, Failure, QuestionResult, Result
from autograder.marking import evidence, hints
from autograder.marking.attempt import Attempt
from autograder.marking.outcome import Outcome
from autograder.marking.plan import Case, Plan, Question
from autograder.marking.reader import Reader
from autograder.marking.subject import Subject
from autograder.worker.process import Launcher

Outcomes = dict[Case, Outcome]


class Marker:
    """Marks with the checks alone. Subclasses add what they know of the reference and mistakes."""

    def __init__(self, plan: Plan, launcher: Launcher) -> None:
        self.plan = plan
        self.launcher = launcher
        self.reader = Reader(plan, launcher)

    def close(self) -> None:
        self.reader.close()
        self.launcher.close()

    def mark(self, files: dict[str, bytes]) -> Result:
        program = self.reader.read(files)
        questions = Sheet(self, program).mark_all() if program.status == "graded" else ()
        return Result(
            program.status,
            program.message,
            program.file,
            questions,
            program.notes,
            program.attention,
        )

    def attempt(self, sheet: "Sheet", question: Question, subject: Subject) -> Outcomes:
        """Run the student's own code."""
        return Attempt(self.launcher, question, subject, self.plan.limits).run()

    def known_mistakes(self, question: Question, timed_out: bool) -> Iterable[hints.Known]:
        return ()

    def diagnose(self, question: Question, outcomes: Outcomes) -> hints.Known | None:
        trace, candidates = (
            hints.trace(outcomes),
            self.known_mistakes(question, is_timeout(outcomes)),
        )
        return next((known for known in candidates if known.matches(trace)), None)

    def follow_through(
        self, sheet: "Sheet", question: Question
    ) -> tuple[Outcomes, tuple[str, ...]]:
        """The better outcomes for a failed question, and the questions stood in for."""
        return sheet.own(question), ()

    def draw(self, question: Question, case: Case, got: object) -> bytes:
        """A PNG of a wrong answer to a public case, or nothing."""
        return b""


def is_timeout(outcomes: Outcomes) -> bool:
    return any(outcome.kind == "timeout" for outcome in outcomes.values())


def score(question: Question, outcomes: Outcomes) -> Decimal:
    earned = (
        check.points
        for check, cases in question.by_check()
        if not any(outcomes[case].kind for case in cases)
    )
    return sum(earned, Decimal(0))


class Sheet:
    """One submission while it is marked. It remembers how each question's own code did."""

    def __init__(self, marker: Marker, program: Program) -> None:
        self.marker = marker
        self.program = program
        self.spent_again = 0.0  # seconds, on second runs of its questions
        self._own: dict[Question, Outcomes] = {}
        self._subjects: dict[Question, Subject] = {}

    def slice(self, question: Question) -> Slice:
        return self.program.slices.get(question.name) or Slice("stub")

    def subject(self, question: Question, stand_ins: tuple[str, ...] = ()) -> Subject:
        plan, program, needs = self.marker.plan, self.program, self.slice(question)
        modules = {
            name: [program.statements[index] for index in indices]
            for name, indices in needs.modules.items()
        }
        opening = Open(modules, program.data, plan.rules, tuple(plan.names), stand_ins)
        return Subject(question.name, opening, self.packages(question), program, needs)

    def packages(self, question: Question) -> tuple[str, ...]:
        return self.slice(question).imports + ("matplotlib",) * question.draws

    def own(self, question: Question) -> Outcomes:
        if question not in self._own:
            if unwritten := _explain_unwritten(question, self.slice(question)):
                self._own[question] = dict.fromkeys(question.cases, unwritten)
            else:
                subject = self.subject(question)
                self._own[question] = self.marker.attempt(self, question, subject)
                self._subjects[question] = subject
                self._try_literal_reading(question)
        return self._own[question]

    def _try_literal_reading(self, question: Question) -> None:
        """The function worked for the student if it works under either reading of their cells."""
        if self.program.literal and self.fails(question) and self.may_run_again():
            start = time.monotonic()
            other = Sheet(self.marker, self.program.literal).own(question)
            self.spent_again += time.monotonic() - start
            self._own[question] = max(self._own[question], other, key=partial(score, question))

    def may_run_again(self) -> bool:
        return self.spent_again < self.marker.plan.limits.follow_through_seconds

    def fails(self, question: Question) -> bool:
        return any(outcome.kind for outcome in self.own(question).values())

    def mark_all(self) -> tuple[QuestionResult, ...]:
        questions = self.marker.plan.questions
        for question in questions:  # before any second run, which would end a shared worker
            self.own(question)
        return tuple(map(self.mark, questions))

    def mark(self, question: Question) -> QuestionResult:
        outcomes = self.own(question)
        stood_in: tuple[str, ...] = ()
        is_written = self.slice(question).state == "written"
        if is_written and self.fails(question):
            outcomes, stood_in = self.marker.follow_through(self, question)
        checks = tuple(self._summarise(question, outcomes))
        remarks = sorted(set().union(*(outcome.remarks for outcome in outcomes.values())))
        if stood_in:
            remarks.append(
                f"Marked with a correct {' and '.join(stood_in)} in place of yours, "
                "so that one bug costs only once."
            )
        trace = hints.trace(outcomes)
        if not (is_written and any(trace)):
            return QuestionResult(question.name, checks, remarks=tuple(remarks), stood_in=stood_in)
        known = self.marker.diagnose(question, outcomes)
        name, hint = (known.name, known.hint) if known else ("", "")
        remarks += self._name_suspects(question, stood_in)
        digest = hints.digest(trace)
        return QuestionResult(question.name, checks, name, hint, tuple(remarks), stood_in, digest)

    def _summarise(self, question: Question, outcomes: Outcomes) -> Iterator[CheckResult]:
        """Each check fails on its smallest failing case. One picture is enough for a question."""
        is_drawn = False
        for check, cases in question.by_check():
            failure = None
            if failed := [case for case in cases if outcomes[case].kind]:
                case = min(failed, key=lambda c: (outcomes[c].kind == "not run", len(c.encoded)))
                outcome, picture = outcomes[case], b""
                is_whole = not isinstance(outcome.value, evidence.Abridged)
                if case.public and outcome.kind == "value" and is_whole and not is_drawn:
                    picture = self.marker.draw(question, case, outcome.value)
                    is_drawn = bool(picture)
                failure = self._describe(question, case, outcome, picture)
            yield CheckResult(check.name, check.text, check.points, cases[0].public, failure)

    def _describe(
        self, question: Question, case: Case, outcome: Outcome, picture: bytes
    ) -> Failure:
        assert outcome.kind
        needs = self.slice(question)
        if needs.state != "written" or outcome.kind == "not run":
            return Failure(outcome.kind, outcome.reason, place=outcome.place)
        proof = evidence.gather(question, case, outcome, picture)
        return Failure(
            outcome.kind, outcome.reason, outcome.hint, outcome.place or needs.place, proof
        )

    def _name_suspects(self, question: Question, stood_in: tuple[str, ...]) -> list[str]:
        """The student's other functions in which this question's fault may lie."""
        plan, subject = self.marker.plan, self._subjects[question]
        reaches = set(self.slice(question).reaches) - {question.name, *stood_in}
        remarks = [
            f"It calls your {other.name}, which fails checks of its own. Mend that first."
            for other in plan.questions
            if other.name in reaches and self.fails(other)
        ]
        if helpers := sorted(reaches & set(subject.functions) - set(plan.names)):
            remarks.append(
                f"The fault may be in your own {' or '.join(helpers[:5])}, which it uses."
            )
        if variables := sorted(reaches & set(subject.arrays)):
            remarks.append(
                f"It reads {' and '.join(variables[:5])} from outside the function. "
                "Did you mean one of its arguments?"
            )
        return remarks


def _explain_unwritten(question: Question, needs: Slice) -> Outcome | None:
    if needs.state == "broken":
        return Outcome("syntax", f"It has a syntax error: {needs.problem}", place=needs.place)
    if needs.state == "missing":
        reason = f"Not attempted: nothing named {question.name} is defined. Check the spelling."
        return Outcome("not attempted", reason)
    return Outcome("not attempted", "Not attempted.") if needs.state == "stub" else None
