"""What the store keeps. Each field is a column, so a new one needs a new format."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import PurePath
from typing import NamedTuple

from msgspec import Struct

from autograder.data.results import Outline, QuestionResult, Result, Status
from autograder.lms.records import Person
from autograder.lms.times import is_credible

_FAILURES_TO_FLAG = {
    "timeout": "Timed out",
    "blocked": "Blocked by the sandbox",
    "crashed": "Crashed",
    "too much": "Went past a limit",
}


class Member(Struct, frozen=True):
    """Someone who is or was on the roster. Their number stays theirs, whatever their ids become."""

    number: int  # from 1, with no gaps
    id: str
    name: str
    ids: dict[str, str]  # as in `Person`, from every roster that they were on
    enrolled: bool = True
    provisional: bool = False  # known only from Moodle's worksheets, for want of a roster
    former_ids: tuple[str, ...] = ()

    def __str__(self) -> str:
        return with_name(self.id, self.name)


class Match(Struct, frozen=True):
    """Whose an attempt is, and how that is known."""

    attempt: int
    author: str  # their id in the download. A team's attempt has a match for each of its members
    member: int | None  # None if that is not certain
    evidence: str = ""
    candidates: tuple[int, ...] = ()  # the members whom it could be


class Attempt(Struct, frozen=True, omit_defaults=True):
    """One submission, as a download presented it."""

    assignment: str
    system: str  # the LMS, "gradescope", "git" or "folder"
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
    entries: tuple[str, ...] = ()  # the names that the system gave its files or folders
    paths: tuple[str, ...] = ()  # its files, as the student named them
    number: int = 0  # in the store
    evidence: str = ""  # in a book: what shows that it is that student's. It is stored in a `Match`

    def __post_init__(self) -> None:
        _require_credible(self.received_at)

    @property
    def sender(self) -> tuple[str, str, str, str]:
        """Equal for attempts that are known to come from one author, on one assignment."""
        return self.assignment, self.system, self.author.id, self.author.ids.get("email", "")

    def precedes(self, other: "Attempt") -> bool:
        """By their serials."""
        return self.system == other.system and 0 < self.serial < other.serial

    def told_from(self, other: "Attempt") -> str:
        """Its origin, and its download too if both have one origin, as is usual in Moodle."""
        is_alike = self.origin == other.origin and self.download != other.download
        return f"{self.origin} in {PurePath(self.download).name}" if is_alike else self.origin


class Work(NamedTuple):
    """Files to grade."""

    digest: str
    refusal: str = ""
    # If it is made of other works: each one's digest, oldest first, and the files to leave out.
    parts: tuple[tuple[str, tuple[str, ...]], ...] = ()


class Timing(Struct, frozen=True):
    """A time that came apart from the download. It holds for one work, and not for a later one."""

    assignment: str
    participant: str  # on Moodle's worksheet; empty for a time from the adjustments sheet
    work: str
    time: datetime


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
    skipped: tuple[str, ...] = ()  # the questions that were not attempted
    number: int = 0  # in the store

    def __post_init__(self) -> None:
        _require_credible(self.graded_at)
        # A damaged digit must not become someone's grade.
        if self.score is not None and self.score != sum(self.questions.values()):
            raise ValueError("a score is not the sum of its questions")

    @property
    def answered(self) -> set[str]:
        return self.questions.keys() - set(self.skipped)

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
            tuple(question.name for question in result.questions if is_skipped(question)),
        )


class PublishedScore(Struct, frozen=True):
    """An entry as the last finished run reported it, to tell what has moved since."""

    assignment: str
    student: str
    status: str
    score: Decimal | None
    penalty: Decimal
    grading: int | None
    adjustments: tuple[str, ...]
    rulings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not all(number.is_finite() for number in (self.score, self.penalty) if number):
            raise ValueError("a score is not a number")


PublishedScores = dict[tuple[str, str], PublishedScore]  # by assignment and student
GradingHistory = dict[tuple[str, str], list[Grading]]  # by assignment and work, oldest first
Matches = dict[tuple[int, str], Match]  # by attempt and author


def _require_credible(moment: datetime) -> None:
    """For a time from our own clock, which only damage could put so far off."""
    if not is_credible(moment):
        raise ValueError(f"a time is in the year {moment.year}")


def with_name(id_: str, name: str) -> str:
    return id_ if name in ("", id_) else f"{id_} ({name})"


def is_skipped(question: QuestionResult) -> bool:
    return {failure.kind for failure in question.failures} == {"not attempted"}
