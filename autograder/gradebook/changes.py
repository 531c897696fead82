"""Whose score has moved since scores were last published, and why."""

from decimal import Decimal
from typing import NamedTuple

from autograder.data.results import format_points
from autograder.gradebook.book import Book, Entry
from autograder.gradebook.records import Grading, PublishedScore, PublishedScores
from autograder.gradebook.store import Store


class ScoreChange(NamedTuple):
    entry: Entry
    before: PublishedScore
    why: str

    def __str__(self) -> str:
        before, after = _describe(self.before), _describe(_score_of(self.entry))
        return f"{before} -> {after} ({self.why})"


def scores_of(book: Book) -> PublishedScores:
    return {
        (assignment, student): _score_of(entry)
        for assignment, entries in book.entries.items()
        for student, entry in entries.items()
    }


def is_published(entry: Entry, published: PublishedScores) -> bool:
    """Whether it was last published with the adjustments that it has now."""
    before = published.get((entry.assignment, entry.student.id))
    return before is not None and before.adjustments == _score_of(entry).adjustments


def find_changes(book: Book, store: Store) -> list[ScoreChange]:
    published, changes = store.published(), []
    for assignment, entries in book.entries.items():
        for student, entry in entries.items():
            # A roster may since have given the student another id.
            ids = [student, *(id_ for id_ in entry.student.aliases if id_ not in entries)]
            before = next(filter(None, (published.get((assignment, id_)) for id_ in ids)), None)
            if before and before.score != entry.score and not _awaits_marking(before):
                changes.append(ScoreChange(entry, before, _why(entry, before, store)))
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


def _why(entry: Entry, before: PublishedScore, store: Store) -> str:
    now, causes = _score_of(entry), []
    if before.grading != now.grading:
        if before.grading and entry.grading:
            causes.append(why_regraded(store.grading(before.grading), entry.grading))
        else:
            causes.append("a submission came" if entry.attempt else "the work is someone else's")
    if before.rulings != now.rulings:
        new = [ruling for ruling in now.rulings if ruling not in before.rulings]
        causes.append("; ".join(new) or "a question counts as written again")
    if before.penalty != entry.penalty:
        was, new_penalty = format_points(before.penalty), format_points(entry.penalty)
        causes.append(f"late penalty {was} -> {new_penalty}")
    if before.adjustments != now.adjustments:
        causes.append("; ".join(map(str, entry.adjustments)) or "an adjustment no longer applies")
    return "; ".join(causes) or ("marks by hand" if entry.written else "")


def _score_of(entry: Entry) -> PublishedScore:
    return PublishedScore(
        entry.assignment,
        entry.student.id,
        entry.status,
        entry.score,
        entry.penalty,
        entry.grading.number if entry.grading else None,
        tuple(row.effect for row in entry.adjustments),
        tuple(f"{question} is {ruling}" for question, ruling in entry.rulings.items()),
    )


def _awaits_marking(published: PublishedScore) -> bool:
    return published.score is None and published.status == "graded"


def _describe(published: PublishedScore) -> str:
    if _awaits_marking(published):
        return "awaits marking"
    if published.score is None or (published.status == "missing" and not published.score):
        return published.status
    return format_points(published.score)
