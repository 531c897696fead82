"""Whose score has moved since scores were last published, and why."""

from decimal import Decimal
from typing import NamedTuple

from autograder.data.results import format_points
from autograder.gradebook.book import Book, Entry
from autograder.gradebook.records import Grading, PublishedScore
from autograder.gradebook.store import PublishedScores, Store


class ScoreChange(NamedTuple):
    entry: Entry
    before: PublishedScore
    why: str

    def __str__(self) -> str:
        before, after = _describe(self.before), _describe(_score_of(self.entry))
        return f"{before} -> {after} ({self.why})"


def scores_of(book: Book) -> PublishedScores:
    return {
        assignment: {student: _score_of(entry) for student, entry in entries.items()}
        for assignment, entries in book.entries.items()
    }


def find_changes(book: Book, store: Store) -> list[ScoreChange]:
    last, gradings = store.published(), store.gradings()
    changes = []
    for assignment, entries in book.entries.items():
        published = last.get(assignment, {})
        for student, entry in entries.items():
            # A roster may since have given the student another id.
            known_as = [student, *entry.student.submitted_as]
            ids = [id_ for id_ in known_as if id_ == student or id_ not in entries]
            before = next((published[id_] for id_ in ids if id_ in published), None)
            if before and before.score != entry.score:
                changes.append(ScoreChange(entry, before, _why(entry, before, gradings)))
    return changes


def why_regraded(old: Grading, new: Grading) -> str:
    """Such as "the checks changed: fit 2 -> 3"."""
    changed = [part for part, digest in new.digests.items() if old.digests.get(part) != digest]
    cause = f"the {' and '.join(changed)} changed" if changed else "graded again"
    cause = cause if old.work == new.work else "another submission"
    moved = [
        f"{question} {format_points(was)} -> {format_points(score)}"
        for question, score in new.questions.items()
        if old.questions and (was := old.questions.get(question, Decimal(0))) != score
    ]
    return f"{cause}: {', '.join(moved)}" if moved else cause


def _why(entry: Entry, before: PublishedScore, gradings: dict[int, Grading]) -> str:
    causes = []
    if before.grading != entry.grading_number:
        if before.grading and entry.grading:
            causes.append(why_regraded(gradings[before.grading], entry.grading))
        else:
            causes.append("a submission came" if entry.attempt else "the work is someone else's")
    if before.penalty != entry.penalty:
        was, now = format_points(before.penalty), format_points(entry.penalty)
        causes.append(f"late penalty {was} -> {now}")
    if before.adjustments != _effects(entry):
        causes.append("; ".join(map(str, entry.adjustments)) or "an adjustment was removed")
    return "; ".join(causes)


def _score_of(entry: Entry) -> PublishedScore:
    return PublishedScore(
        entry.status, entry.score, entry.penalty, entry.grading_number, _effects(entry)
    )


def _effects(entry: Entry) -> tuple[str, ...]:
    return tuple(row.effect for row in entry.adjustments)


def _describe(published: PublishedScore) -> str:
    if published.score is None or (published.status == "missing" and not published.score):
        return published.status
    return format_points(published.score)
