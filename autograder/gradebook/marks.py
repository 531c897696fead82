"""Marks that people give to written answers. Every change is a new record, and the last counts.

A mark belongs to an answer's content, not to a student or an attempt. So identical answers share
one, and it outlasts any regrade or resubmission that leaves the answer as it was.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from decimal import Decimal
from difflib import get_close_matches

from msgspec import Struct, field
from msgspec.structs import replace

from autograder.data.written import BLANK, AnswerState

FROM_FILE = "the rubric's file"  # stands for a marker's name


def _now() -> datetime:
    return datetime.now(UTC)


class StoredAnswer(Struct, frozen=True):
    """What one work holds for one written question."""

    assignment: str
    work: str
    question: str
    state: AnswerState
    digest: str  # of its blocks or, if it is lost, of the whole work
    file: str
    form: str  # a digest of what the search for it went by


class Mark(Struct, frozen=True):
    """It gives `base` and its items' points together. With neither, the answer is unmarked."""

    assignment: str
    question: str
    answer: str  # its digest, or `own_key` for one student's alone
    items: tuple[int, ...] = ()
    base: Decimal | None = None
    comment: str = ""
    marker: str = ""
    by_sheet: bool = False
    made_at: datetime = field(default_factory=_now)
    number: int = 0  # in the store


class RubricItem(Struct, frozen=True):
    assignment: str
    question: str
    item: int  # the same in all its versions
    points: Decimal
    text: str
    removed: bool = False
    marker: str = ""
    made_at: datetime = field(default_factory=_now)
    number: int = 0  # in the store


class MarkerLink(Struct, frozen=True):
    name: str
    secret: str  # empty once it is revoked


class SheetCell(Struct, frozen=True):
    """What a sheet showed for an answer, so that an old sheet can't undo newer marks."""

    assignment: str
    question: str
    answer: str
    shown: str  # a digest of the points and the comment
    sheet: str  # its file's name, without the extension
    last_mark: int  # the number of the latest mark when the sheet was written


class Marked(Struct, frozen=True):
    """One student on one written question, as the book has it."""

    maximum: Decimal  # what it adds to the assignment's
    score: Decimal | None  # None while it awaits marking
    answer: StoredAnswer | None = None  # None if it has not been looked for
    key: str = ""  # as in `Mark.answer`
    items: tuple[tuple[Decimal, str], ...] = ()
    comment: str = ""
    marker: str = ""
    ruling: str = ""  # how the policy makes it count, if not as written
    needs_marker: bool = True  # False if it is dropped, or given to everyone


def own_key(digest: str, student: str) -> str:
    return f"{digest}/{student}"


def digest_in(key: str) -> str:
    """The answer's digest, from that or from an `own_key`."""
    return key.partition("/")[0]


class MarkBook:
    """One assignment's marks and rubrics as they stand."""

    def __init__(self, marks: Iterable[Mark] = (), items: Iterable[RubricItem] = ()) -> None:
        self.marks: dict[str, dict[str, Mark]] = defaultdict(dict)  # by question, then answer
        self.items: dict[str, dict[int, RubricItem]] = defaultdict(dict)  # the removed ones too
        self.last_mark = self.last_item = 0
        self.update(marks, items)

    def update(self, marks: Iterable[Mark], items: Iterable[RubricItem]) -> None:
        """With newer records, oldest first."""
        for mark in marks:
            self.marks[mark.question][mark.answer], self.last_mark = mark, mark.number
        for item in items:
            self.items[item.question][item.item], self.last_item = item, item.number

    def rubric(self, question: str) -> list[RubricItem]:
        return [item for item in self.items[question].values() if not item.removed]

    def applied(self, mark: Mark) -> list[RubricItem]:
        items = self.items[mark.question].values()
        return [item for item in items if item.item in mark.items and not item.removed]

    def points(self, question: str, key: str, maximum: Decimal) -> Decimal | None:
        """From 0 to the maximum. None if the answer awaits marking, as a blank one never does."""
        mark = self.marks[question].get(key)
        points = self.points_of(mark, maximum) if mark else None
        return Decimal(0) if points is None and key.startswith(BLANK) else points

    def points_of(self, mark: Mark, maximum: Decimal) -> Decimal | None:
        """By today's rubric. None if it gives neither a number nor an item."""
        items = self.applied(mark)
        if mark.base is None and not items:
            return None
        total = sum((item.points for item in items), mark.base or Decimal(0))
        return max(min(total, maximum), Decimal(0))


def rubric_changes(
    assignment: str,
    question: str,
    listed: list[tuple[Decimal, str]],
    history: list[RubricItem],
    given: Collection[int],
) -> list[RubricItem]:
    """What has changed in the rubric's file since it was last read. Edits on the page stand.

    An item is known by its text, or failing that by the nearest text. One that has been `given`
    to an answer stays even if the file lacks it: a slip there must not take marks away.
    """
    own = [item for item in history if item.question == question]
    last_read = {item.item: item for item in own if item.marker == FROM_FILE}
    unclaimed = {item.text: item for item in last_read.values() if not item.removed}
    same = [unclaimed.pop(text, None) for _, text in listed]
    changes, last = [], max((item.item for item in own), default=0)
    for (points, text), old in zip(listed, same):
        if not old and (near := get_close_matches(text, unclaimed, n=1)):
            old = unclaimed.pop(near[0])
        if not old or (old.points, old.text) != (points, text):
            last += not old
            item = old.item if old else last
            changes.append(RubricItem(assignment, question, item, points, text, marker=FROM_FILE))
    unused = (item for item in unclaimed.values() if item.item not in given)
    return changes + [replace(item, removed=True, made_at=_now()) for item in unused]
