"""Mark one question of one submission. The batch grader, pytest and Otter all come through here."""

from collections.abc import Iterable
from functools import partial

from autograder.data.messages import Open
from autograder.data.program import Program, Slice
from autograder.data.results import QuestionResult, Result
from autograder.marking import hints, summary
from autograder.marking.attempt import Attempt
from autograder.marking.outcome import Outcomes, is_timeout, score
from autograder.marking.plan import Case, Plan, Question
from autograder.marking.reader import Reader
from autograder.marking.subject import Subject
from autograder.worker.process import Launcher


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

    def confirm(self, sheet: "Sheet") -> dict[Question, Outcomes]:
        """Questions that a quicker way shows to pass every check."""
        return {}

    def known_mistakes(self, question: Question, timed_out: bool) -> Iterable[hints.Known]:
        return ()

    def diagnose(self, question: Question, outcomes: Outcomes) -> hints.Known | None:
        trace = hints.trace(outcomes)
        candidates = self.known_mistakes(question, is_timeout(outcomes))
        return next((known for known in candidates if known.matches(trace)), None)

    def follow_through(
        self, sheet: "Sheet", question: Question
    ) -> tuple[Outcomes, tuple[str, ...]]:
        """The better outcomes for a failed question, and the questions stood in for."""
        return sheet.own(question), ()

    def draw(self, question: Question, case: Case, got: object) -> bytes:
        """A PNG of a wrong answer to a public case, or nothing."""
        return b""


class Sheet:
    """One submission while it is marked. It remembers how each question's own code did."""

    def __init__(self, marker: Marker, program: Program) -> None:
        self.marker = marker
        self.program = program
        self.spent = 0.0  # seconds, on first runs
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
            if unwritten := summary.explain_unwritten(question, self.slice(question)):
                self._own[question] = dict.fromkeys(question.cases, unwritten)
            else:
                subject = self._subjects[question] = self.subject(question)
                attempt = Attempt(self.marker.launcher, question, subject, self.marker.plan.limits)
                self._own[question] = attempt.run()
                self.spent += attempt.spent
                self._try_literal_reading(question)
        return self._own[question]

    def _try_literal_reading(self, question: Question) -> None:
        """The function worked for the student if it works under either reading of their cells."""
        if self.program.literal and self.fails(question) and self.may_run_again():
            literal = Sheet(self.marker, self.program.literal)
            both = self._own[question], literal.own(question)
            self._own[question] = max(both, key=partial(score, question))
            self.spent_again += literal.spent

    def may_run_again(self) -> bool:
        return self.spent_again < self.marker.plan.limits.follow_through_seconds

    def fails(self, question: Question) -> bool:
        return any(outcome.kind for outcome in self.own(question).values())

    def mark_all(self) -> tuple[QuestionResult, ...]:
        self._own |= self.marker.confirm(self)
        return tuple(map(self.mark, self.marker.plan.questions))

    def mark(self, question: Question) -> QuestionResult:
        outcomes = self.own(question)
        stood_in: tuple[str, ...] = ()
        is_written = self.slice(question).state == "written"
        if is_written and self.fails(question):
            outcomes, stood_in = self.marker.follow_through(self, question)
        checks = tuple(
            summary.summarise(question, outcomes, self.slice(question), self.marker.draw)
        )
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
        failing = self._failing_callees(question, stood_in)
        remarks += summary.name_suspects(self._subjects[question], failing)
        digest = hints.digest(trace)
        return QuestionResult(question.name, checks, name, hint, tuple(remarks), stood_in, digest)

    def _failing_callees(self, question: Question, stood_in: tuple[str, ...]) -> list[str]:
        reaches = set(self.slice(question).reaches) - {question.name, *stood_in}
        others = self.marker.plan.questions
        return [other.name for other in others if other.name in reaches and self.fails(other)]
