"""What the store keeps. Stored as is, so a new field needs a default."""

from datetime import UTC, datetime
from decimal import Decimal

from msgspec import Struct

from autograder.data.results import Outline, Result, Status
from autograder.lms.records import Person

_FAILURES_TO_FLAG = {
    "timeout": "Timed out",
    "blocked": "Blocked by the sandbox",
    "crashed": "Crashed",
    "too much": "Went past a limit",
}


class Attempt(Struct, frozen=True, omit_defaults=True):
    """One submission, as a download presented it."""

    assignment: str
    system: str
    author: Person
    work: str  # the digest of its files
    download: str  # the folder or zip that it came in, relative to the store
    origin: str  # where in that download
    received_at: datetime
    late: bool | None = None
    refusal: str = ""
    attention: tuple[str, ...] = ()
    forced: bool = False  # counts even where it looks older than the attempt before
    serial: int = 0  # higher for a later upload; 0 if the system gives none

    @property
    def sender(self) -> tuple[str, str, str, str]:
        """Equal for attempts that are known to come from one author, on one assignment."""
        return self.assignment, self.system, self.author.id, self.author.ids.get("email", "")


class Grading(Struct, frozen=True, omit_defaults=True):
    """The part of a `Result` that scores need, so that the whole is decoded only for pages."""

    assignment: str
    work: str
    graded_at: datetime
    digests: dict[str, str]
    status: Status
    score: Decimal | None
    questions: dict[str, Decimal] = {}
    file: str = ""
    attention: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: Result, outline: Outline, work: str) -> "Grading":
        attention = list(result.attention)
        if result.status != "graded":
            attention.insert(0, f"{result.status.capitalize()}. {result.message}".strip())
        for kind, words in _FAILURES_TO_FLAG.items():
            hit = [q.name for q in result.questions if any(f.kind == kind for f in q.failures)]
            if hit:
                attention.append(f"{words} in {', '.join(hit)}.")
        return cls(
            outline.name,
            work,
            datetime.now(UTC),
            outline.digests,
            result.status,
            result.score,
            {question.name: question.score for question in result.questions},
            result.file,
            tuple(attention),
        )


class Setup(Struct, omit_defaults=True):
    """What one run remembers for the next."""

    course: str = ""  # its folder, relative to the store; empty for the built-in course
    outlines: dict[str, Outline] = {}
    roster: list[Person] = []
    worksheets: dict[str, list[Person]] = {}  # Moodle's, by assignment
    strays: dict[str, dict[str, list[str]]] = {}  # by assignment, then by download


class PublishedScore(Struct, frozen=True, array_like=True):
    """An entry as the last finished run reported it, to tell what has moved since."""

    status: str
    score: Decimal | None
    penalty: Decimal
    grading: int | None
    adjustments: tuple[str, ...]
