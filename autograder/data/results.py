"""What grading one submission found. Stored as is, so a new field needs a default."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

Status = Literal[
    "graded",
    "not attempted",  # the untouched skeleton
    "wrong assignment",  # Python, but it defines none of the questions
    "empty",  # no file, or only empty ones
    "no code",  # only a PDF, say
    "unreadable",
    "refused",  # past a limit, or an unsafe archive
    "grader fault",  # ours or the course's: there is no score
]

FailureKind = Literal[
    "not attempted",
    "syntax",
    "raised",
    "forbidden",
    "blocked",  # the sandbox refused something
    "timeout",
    "too much",  # memory, disk or the size of the answer
    "crashed",
    "not run",  # an earlier check ended the question
    "type",
    "shape",
    "value",
    "changed arguments",
    "loop",
    "missing call",
]
RIGHT_VALUE = ("changed arguments", "loop", "missing call")  # only the way to it is wrong
SKETCH = "# This can't be written out in full."  # begins a call that would not run
_NO_ANSWER = ("raised", "forbidden", "blocked", "syntax", "timeout", "too much", "crashed")


class Place(Struct, frozen=True, omit_defaults=True):
    """A line of the student's own work. In a notebook, lines count from the top of the cell."""

    file: str
    line: int
    cell: int | None = None
    excerpt: tuple[tuple[int, str], ...] = ()  # numbered lines around it
    last_line: int = 0  # if several lines are meant

    @property
    def lines(self) -> range:
        return range(self.line, (self.last_line or self.line) + 1)

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}, "
        lines = f"lines {self.line} to {self.last_line}" if self.last_line else f"line {self.line}"
        return f"{self.file}, {cell}{lines}"


class Note(Struct, frozen=True, omit_defaults=True):
    """Something the student should know about how their file was read."""

    text: str
    place: Place | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text


class Evidence(Struct, frozen=True, omit_defaults=True):
    """The failing case. Any of it may reveal inputs or answers."""

    call: str  # Python that repeats the case
    detail: str = ""  # the judge's explanation, or the exception's message
    got: str = ""
    expected: str = ""  # empty where many answers are right
    printed: str = ""
    picture: bytes = b""  # a PNG


class Failure(Struct, frozen=True, omit_defaults=True):
    """Why a check failed. All but the evidence is safe to show, even for a hidden check."""

    kind: FailureKind
    reason: str
    hint: str = ""
    place: Place | None = None
    evidence: Evidence | None = None
    earned: Decimal = Decimal(0)  # the part of the check's points that it gets even so
    rule_unjudged: bool = False  # its rule, such as "no loop", is only put to a right answer


class CheckResult(Struct, frozen=True, omit_defaults=True):
    name: str
    title: str
    points: Decimal
    public: bool
    failure: Failure | None = None

    @property
    def score(self) -> Decimal:
        return self.failure.earned if self.failure else self.points

    @property
    def lost(self) -> Decimal:
        return self.points - self.score

    @property
    def label(self) -> str:
        """Its title, which alone might blame the code for breaking a rule that it has kept."""
        is_unjudged = self.failure and self.failure.rule_unjudged
        return f"Needs a right answer first: {self.title}" if is_unjudged else self.title


class FailureGroup(Struct, frozen=True):
    """A question's checks that failed for one cause, which is then explained once."""

    reason: str
    hint: str
    place: Place | None
    checks: list[CheckResult]

    def examples(self) -> list[tuple[Failure, list[CheckResult]]]:
        """The failures worth spelling out, each with the checks that it stands for.

        Wrong answers get one for each distinct case. Where no answer came, the first will do.
        """
        examples: dict[Evidence | None, tuple[Failure, list[CheckResult]]] = {}
        for check in self.checks:
            if failure := check.failure:
                case = None if failure.kind in _NO_ANSWER else failure.evidence
                examples.setdefault(case, (failure, []))[1].append(check)
        return list(examples.values())


class QuestionResult(Struct, frozen=True, omit_defaults=True):
    name: str
    checks: tuple[CheckResult, ...]
    mistake: str = ""  # the known mistake that the outputs match
    hint: str = ""  # that mistake's sentence
    remarks: tuple[str, ...] = ()
    stood_in: tuple[str, ...] = ()  # earlier questions that the reference answered
    outputs: str = ""  # a digest, equal for students who failed with equal outputs

    @property
    def score(self) -> Decimal:
        return sum((check.score for check in self.checks), Decimal(0))

    @property
    def maximum(self) -> Decimal:
        return total_points(self.checks)

    @property
    def failures(self) -> list[Failure]:
        return [check.failure for check in self.checks if check.failure]

    def failure_groups(self) -> list[FailureGroup]:
        """The failed checks, grouped by reason, hint and place."""
        groups: dict[tuple[str, str, Place | None], list[CheckResult]] = {}
        for check in self.checks:
            if failure := check.failure:
                hint = "" if self.hint else failure.hint  # a known mistake's hint replaces it
                groups.setdefault((failure.reason, hint, failure.place), []).append(check)
        return [FailureGroup(*cause, checks) for cause, checks in groups.items()]

    def for_student(self) -> "QuestionResult":
        """This result without the evidence of its hidden checks."""
        checks = tuple(
            replace(check, failure=replace(check.failure, evidence=None))
            if check.failure and not check.public
            else check
            for check in self.checks
        )
        return replace(self, checks=checks, outputs="")


class Result(Struct, frozen=True, omit_defaults=True):
    """One submission's result. Only a "graded" one has questions."""

    status: Status
    message: str = ""  # why there was nothing to grade
    file: str = ""  # the file that was graded
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    attention: tuple[str, ...] = ()  # for the instructor alone

    @property
    def score(self) -> Decimal | None:
        if self.status == "grader fault":
            return None
        return sum((question.score for question in self.questions), Decimal(0))

    def for_student(self) -> "Result":
        """All that a student may see. Everything that they receive is built from this."""
        questions = tuple(question.for_student() for question in self.questions)
        return replace(self, questions=questions, attention=())


class Outline(Struct, frozen=True):
    """What the gradebook knows of an assignment."""

    name: str
    title: str
    points: dict[str, Decimal]  # by question, in order
    # Digests of "checks", "reference", "settings", "engine" and "installed versions".
    # A result stands while they do.
    digests: dict[str, str]
    written: dict[str, Decimal] = {}  # the points that a person gives, by question

    @property
    def maximum(self) -> Decimal:
        """Of the checks."""
        return sum(self.points.values(), Decimal(0))


def total_points(checks: Iterable[Any]) -> Decimal:
    """Of checks, or of their results."""
    return sum((check.points for check in checks), Decimal(0))


def format_points(points: Decimal) -> str:
    """`2.50` as "2.5", and `1E+1` as "10"."""
    return f"{points.normalize():f}"
