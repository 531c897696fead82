"""Every student's scores for the term. The book is derived, and every output is a view of it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Literal

import msgspec
from msgspec import Struct

from autograder.data.errors import UserError
from autograder.data.results import Outline, Result, Status, format_points
from autograder.data.written import Block
from autograder.diagnosis.findings import Diagnosis
from autograder.gradebook.marks import Marked
from autograder.gradebook.policy import Ruling
from autograder.gradebook.records import Attempt, Grading, Timing, Work, with_name
from autograder.lms.records import Person
from autograder.lms.sheets import squash

ZERO = Decimal(0)
EntryStatus = Status | Literal["missing", "excused", "pending"]  # pending: a run was cut short


class Student(Struct, frozen=True):
    id: str
    name: str
    page: str  # a file name without its extension, distinct within the book even ignoring case
    ids: dict[str, str]  # as in `Person`
    enrolled: bool  # is on the roster
    doubt: str = ""  # why we can't tell who this is
    aliases: tuple[str, ...] = ()  # their ids in downloads and on earlier rosters
    number: int | None = None  # as a `Member`, if they have been on the roster
    candidates: tuple[str, ...] = ()  # the students whom they could be

    def __str__(self) -> str:
        return with_name(self.id, self.name)

    @property
    def person(self) -> Person:
        """To look them up by whatever an instructor may type."""
        return Person(self.id, self.name, self.ids | {"id": self.id})


class Adjustment(Struct, frozen=True):
    """One row of the instructor's sheet."""

    row: int  # 0 for an excusal that was pulled from Canvas
    student: str  # empty for the whole class
    assignment: str  # empty for all of them
    reason: str
    extension: datetime | Decimal | None = None  # a new deadline, or days to add
    submitted: datetime | None = None
    excused: bool = False
    points: Decimal | None = None
    override: Decimal | None = None
    submission: str = ""  # the id, in the download, of work that is this student's
    disowned: str = ""  # the same, of work that is not

    @property
    def is_from_canvas(self) -> bool:
        return not self.row

    @property
    def title(self) -> str:
        return "Pulled" if self.is_from_canvas else f"Adjusted on row {self.row}"

    @property
    def effect(self) -> str:
        """What the row does, without its reason."""
        effects = []
        if isinstance(self.extension, Decimal):
            effects.append(f"extension of {count(self.extension, 'day')}")
        elif self.extension:
            effects.append(f"extension to {format_time(self.extension)}")
        if self.submitted:
            effects.append(f"handed in at {format_time(self.submitted)}")
        if self.excused:
            effects.append("excused")
        if self.points is not None:
            sign = "+" if self.points > 0 else ""
            effects.append(sign + count(self.points, "point"))
        if self.override is not None:
            effects.append(f"score set to {format_points(self.override)}")
        if self.submission:
            effects.append(f"credited with submission {self.submission}")
        if self.disowned:
            effects.append(f"not credited with submission {self.disowned}")
        return ", ".join(effects)

    def __str__(self) -> str:
        return f"{self.effect}: {self.reason}"


class Lateness(Struct, frozen=True):
    due: datetime | None = None  # after any extension
    submitted_at: datetime | None = None
    days: int = 0  # begun since the grace period ended
    forgiven: int = 0  # how many of those the budget of late days covers
    extended: bool = False
    unmeasured: bool = False  # the LMS says late, and nothing says by how much
    costs: bool = False  # there is a deadline, and a penalty for missing it

    def __str__(self) -> str:
        """Empty if on time."""
        if self.unmeasured:
            return "marked late, by an unknown time"
        covered = f", {self.forgiven} covered by late days" if self.forgiven else ""
        return f"{count(self.days, 'day')} late{covered}" if self.days else ""


class Entry(Struct, frozen=True, kw_only=True):
    """One student on one assignment. Its score is `raw + by_hand + manual - penalty`."""

    student: Student
    assignment: str
    status: EntryStatus
    maximum: Decimal
    raw: Decimal | None  # the questions together; None if the checks gave nothing
    questions: dict[str, Decimal] = {}  # empty unless there was something to grade
    rulings: dict[str, Ruling] = {}  # by question
    written: dict[str, Marked] = {}  # by question; empty if nothing was handed in
    manual: Decimal = ZERO
    penalty: Decimal = ZERO
    score: Decimal | None  # None if excused, pending, unmarked or a grader fault; 0 if missing
    overridden: bool = False
    lateness: Lateness = Lateness()
    adjustments: tuple[Adjustment, ...] = ()
    attention: tuple[str, ...] = ()  # for the instructor alone
    attempt: Attempt | None = None  # the one that counts
    attempts: tuple[Attempt, ...] = ()  # all of them, in the order received
    grading: Grading | None = None
    works: tuple[Work, ...] = ()  # those whose results decide the score
    outdated: bool = False  # graded before the assignment last changed
    caveats: tuple[str, ...] = ()  # those of `attention` that an export must repeat
    doubts: tuple[str, ...] = ()  # those that could change the score, and so hold back its export
    unclaimed: str = ""  # if they seem missing: why work that was handed in may be theirs

    @property
    def by_hand(self) -> Decimal:
        """What the written answers have earned so far."""
        return sum((each.score or ZERO for each in self.written.values()), ZERO)

    @property
    def unmarked(self) -> list[str]:
        """The written questions for which the score waits."""
        if self.overridden or self.status == "excused":
            return []
        return [name for name, each in self.written.items() if each.score is None]

    @property
    def state(self) -> str:
        """The status, unless the score only waits for a person."""
        return "awaits marking" if self.unmarked and self.raw is not None else self.status

    @property
    def reservations(self) -> tuple[str, ...]:
        """Why the score is not final. Empty if it is, or if there is none."""
        if self.score is None or self.overridden:
            return ()
        regrade = "Awaits regrading." if self.outdated else ""
        return tuple(filter(None, [regrade, self.unclaimed, *self.doubts]))

    @property
    def final_score(self) -> Decimal | None:
        return None if self.reservations else self.score

    @property
    def stamp(self) -> str:
        """Changes when anything here does, the result included."""
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:16]


class Total(Struct, frozen=True):
    """A student's course total. It is unknown while one that counts has no final score."""

    score: Decimal | None
    maximum: Decimal
    percent: Decimal | None
    dropped: tuple[str, ...]
    late_days_used: int


@dataclass(frozen=True)
class Book:
    title: str
    outlines: dict[str, Outline]  # of the assignments graded so far, in the course's order
    maxima: dict[str, Decimal]  # by assignment, after the policy's rulings on questions
    students: list[Student]  # ordered by id
    # By assignment, then by student id. One who is not known to be in the class has entries
    # only where they handed something in.
    entries: dict[str, dict[str, Entry]]
    totals: dict[str, Total]  # by student id
    strays: dict[str, list[str]]  # by assignment: files that belong to nobody
    notices: list[str]  # for the instructor, about no one entry
    timings: list[Timing]  # the work that each time in the adjustments sheet is for
    load_result: Callable[[int], Result] = field(repr=False)
    diagnosed: dict[int, str]  # as in the store
    load_diagnosis: Callable[[int], Diagnosis] = field(repr=False)
    load_blocks: Callable[[str], list[Block]] = field(repr=False)  # of an answer, by its digest
    load_files: Callable[[str], dict[str, bytes]] = field(repr=False)  # of a work, likewise

    def assignments(self, only: str | None = None) -> list[str]:
        names = [name for name in self.outlines if not only or squash(name) == squash(only)]
        if not self.outlines:
            raise UserError("No assignment is in the term. Run `autograder grade`.")
        if not names:
            graded = ", ".join(self.outlines)
            raise UserError(f"{only!r} is not among those graded: {graded}.")
        return names

    def result(self, entry: Entry) -> Result | None:
        """Read on demand, so the store must still be open."""
        return self.load_result(entry.grading.number) if entry.grading else None

    def diagnosis(self, entry: Entry) -> Diagnosis:
        """Also read on demand. It is empty until one has been made."""
        number = entry.grading.number if entry.grading else 0
        return self.load_diagnosis(number) if number in self.diagnosed else Diagnosis()


def count(number: int | Decimal, noun: str) -> str:
    return f"{format_points(Decimal(number))} {noun}{'' if abs(number) == 1 else 's'}"


def format_time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}".strip()
