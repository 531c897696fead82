"""Reads a store of format 1, which held its records as JSON, to move them into today's tables.

Its `works`, `results` and `written` tables are today's, and stay as they are.
"""

import sqlite3
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.data.results import Outline
from autograder.gradebook.identity import enrol, match_attempts
from autograder.gradebook.records import Attempt, Grading, PublishedScore, Timing
from autograder.gradebook.worksheets import rows_of, with_worksheets
from autograder.lms.records import Person

if TYPE_CHECKING:
    from autograder.gradebook.store import Store

T = TypeVar("T")
_Score = tuple[str, Decimal | None, Decimal, int | None, tuple[str, ...]]


class _Setup(Struct):
    course: str = ""
    outlines: dict[str, Outline] = {}
    roster: list[Person] = []
    worksheets: dict[str, list[Person]] = {}
    strays: dict[str, dict[str, list[str]]] = {}  # by assignment, then by download


class OldTerm(NamedTuple):
    setup: _Setup
    attempts: list[Attempt]
    gradings: list[Grading]
    published: dict[str, dict[str, _Score]]


def take_out(database: sqlite3.Connection) -> OldTerm:
    """Reads the tables that have changed, and drops them."""

    def read(query: str, kind: type[T]) -> dict[int, T]:
        return {key: msgspec.json.decode(text, type=kind) for key, text in database.execute(query)}

    def fact(name: str, kind: type[T]) -> T:
        found = read(f"SELECT 0, value FROM facts WHERE name = '{name}'", kind)
        return found[0] if found else msgspec.convert({}, kind)

    gradings = read("SELECT id, grading FROM gradings", Grading)
    old = OldTerm(
        fact("setup", _Setup),
        list(read("SELECT id, attempt FROM attempts ORDER BY id", Attempt).values()),
        [replace(grading, number=number) for number, grading in gradings.items()],
        fact("standings", dict[str, dict[str, _Score]]),
    )
    for table in ("facts", "attempts", "gradings"):
        database.execute(f"DROP TABLE {table}")
    return old


def put_in(old: OldTerm, store: "Store") -> None:
    """Saves all but the gradings, and records whose each attempt is, which format 1 did not."""
    setup = old.setup
    store.save_course(setup.course)
    for outline in setup.outlines.values():
        store.save_outline(outline)
    for assignment, downloads in setup.strays.items():
        for download, strays in downloads.items():
            store.save_strays(assignment, download, strays)
    store.save_published(
        {
            (assignment, student): PublishedScore(assignment, student, *score)
            for assignment, scores in old.published.items()
            for student, score in scores.items()
        }
    )
    store.add_attempts(map(_updated, old.attempts))
    attempts = store.attempts()

    members = enrol([], setup.roster)
    for assignment, worksheet in setup.worksheets.items():
        store.save_worksheet(assignment, worksheet)
        members = enrol(members, worksheet, provisional=True)
    store.save_members(members)
    store.save_timings(
        Timing(attempt.assignment, row.ids["moodle"], attempt.work, row.submitted_at)
        for attempt, rows in rows_of(attempts, setup.worksheets, {})
        for row in rows
        if row.submitted_at
    )
    attempts = with_worksheets(attempts, setup.worksheets, {})
    store.save_matches(match_attempts(attempts, members, {}))


def _updated(attempt: Attempt) -> Attempt:
    """Format 1 called a folder of clones a plain one, and knew the entries only as one text."""
    is_clone = attempt.system == "folder" and "username" in attempt.author.ids
    entries = attempt.origin.split(", ") if attempt.system == "canvas" else [attempt.origin]
    return replace(
        attempt,
        system="git" if is_clone else attempt.system,
        entries=tuple(entry.rpartition("/")[2] for entry in entries),
    )
