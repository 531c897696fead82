"""One student's page for one assignment: as they see it, and as staff do."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import msgspec

from autograder.data.results import CheckResult, Evidence, Note, Place, QuestionResult, Result
from autograder.diagnosis.findings import Diagnosis
from autograder.gradebook.book import Book, Entry, Student
from autograder.gradebook.marks import Marked
from autograder.reports.concerns import concerns_of
from autograder.reports.listing import Listing, list_work
from autograder.reports.rendering import part, render

# All that a student's page may know of an entry. The rest can name other students, or hold the
# instructor's own words.
_SHOWN = (
    *("status", "outdated", "unmarked", "lateness", "rulings"),
    *("score", "maximum", "raw", "by_hand", "manual", "penalty", "overridden"),
)


@dataclass(frozen=True)
class Problem:
    """A `FailureGroup` as the page shows it, without what an earlier one has shown."""

    reason: str
    hint: str  # empty if an earlier problem shows it
    checks: list[CheckResult]  # none if they are all of the question's, and it never ran
    cases: list[tuple[str, Evidence]]  # each under its check's title, those with pictures first
    place: Place | None  # None if an earlier problem shows it


class ScoreRow(NamedTuple):
    """One question in the table of scores."""

    name: str
    anchor: str  # empty if the page says no more of it
    tag: str
    percent: int
    is_full: bool
    score: Decimal | None
    maximum: Decimal


class TermLinks(NamedTuple):
    """What leads from one of a student's staff pages to the others."""

    page: str
    scores: tuple[tuple[str, Decimal | str, bool], ...]  # assignment, score or state, is dropped
    digest: str


def student_page(book: Book, entry: Entry, result: Result | None, diagnosis: Diagnosis) -> bytes:
    result, diagnosis = result and result.for_student(), diagnosis.for_student()
    return _page(book, entry, result, diagnosis, staff=None, anchors={})


def student_digest(entry: Entry, result: Result | None, diagnosis: Diagnosis) -> str:
    """Of what the student's page tells them. A new design of the page does not change it."""
    written = {
        name: (each.answer and each.answer.digest, each.score, each.items, each.comment)
        for name, each in entry.written.items()
    }
    facts = [getattr(entry, field) for field in _SHOWN]
    told = facts, written, result and result.for_student(), diagnosis.for_student()
    return hashlib.sha256(msgspec.json.encode(told)).hexdigest()


def staff_page(
    book: Book, entry: Entry, result: Result | None, diagnosis: Diagnosis, links: TermLinks
) -> bytes:
    listing, attempt = Listing(), entry.attempt
    if attempt and not attempt.refusal:
        files = book.load_files(attempt.work)
        listing = list_work(files, result.file if result else "", _places(result, diagnosis))
    return _page(
        book,
        entry,
        result,
        diagnosis,
        staff=entry,
        anchors=listing.anchors,
        listing=listing,
        links=links,
        concerns=concerns_of(entry),
    )


def term_links(book: Book, student: Student) -> TermLinks:
    dropped = book.totals[student.id].dropped
    scores = tuple(
        (name, entry.state if entry.score is None else entry.score, name in dropped)
        for name, entries in book.entries.items()
        if (entry := entries.get(student.id))
    )
    return TermLinks(
        student.page, scores, hashlib.sha256(msgspec.json.encode(scores)).hexdigest()[:12]
    )


def with_links(page: bytes, links: TermLinks, assignment: str) -> bytes:
    """A staff page with these in place of its own."""
    start = page.index(b'<nav class="term"')
    end = page.index(b"</nav>", start) + len(b"</nav>")
    return page[:start] + part("term", links, assignment).encode() + page[end:]


def written_anchor(name: str) -> str:
    """A question may have checks too, whose part of the page has its plain name."""
    return f"written-{name}"


def _page(
    book: Book, entry: Entry, result: Result | None, diagnosis: Diagnosis, **values: object
) -> bytes:
    questions = result.questions if result else ()
    rows = {question.name: _checked_row(entry, question) for question in questions}
    return render(
        "feedback",
        course=book.title,
        title=book.outlines[entry.assignment].title,
        student=str(entry.student),
        result=result,
        rows=(*rows.values(), *(_written_row(*each) for each in entry.written.items())),
        discussed=[(each, rows[each.name]) for each in questions if rows[each.name].anchor],
        passed_all=bool(rows) and all(row.is_full for row in rows.values()),
        diagnosis=diagnosis,
        problems_of=_problems,
        passed_of=_passed,
        notes=_notes(result) if result else [],
        written=list(_written(book, entry)),
        **{field: getattr(entry, field) for field in _SHOWN},
        **values,
    )


def _checked_row(entry: Entry, question: QuestionResult) -> ScoreRow:
    name, maximum, is_full = question.name, question.maximum, not question.failures
    ruling = entry.rulings.get(name)
    return ScoreRow(
        name,
        "" if is_full and not question.remarks else name,
        str(ruling) if ruling and ruling.kind != "worth" else "",
        100 if is_full else _percent(question.score, maximum),
        is_full,
        entry.questions[name],
        ruling.maximum if ruling else maximum,
    )


def _written_row(name: str, marked: Marked) -> ScoreRow:
    score, maximum = marked.score, marked.maximum
    tag, percent = marked.ruling or "by hand", _percent(score or Decimal(0), maximum)
    return ScoreRow(name, written_anchor(name), tag, percent, score == maximum, score, maximum)


def _percent(score: Decimal, maximum: Decimal) -> int:
    return int(100 * score / (maximum or 1))


def _passed(question: QuestionResult) -> tuple[CheckResult, ...]:
    return tuple(check for check in question.checks if not check.failure)


def _places(result: Result | None, diagnosis: Diagnosis) -> Iterator[Place]:
    """Every line that the page points at."""
    if result:
        failures = (failure for question in result.questions for failure in question.failures)
        yield from filter(None, [*(f.place for f in failures), *(n.place for n in result.notes)])
    for found in diagnosis.findings.values():
        yield from (place for finding in found for place in finding.passages)


def _written(book: Book, entry: Entry) -> Iterator[dict[str, object]]:
    for name, marked in entry.written.items():
        from autograder.reports.markup import from_line, to_html  # slow to import

        yield {
            "name": name,
            "anchor": written_anchor(name),
            "marked": marked,
            "answer": to_html(book.load_blocks(marked.answer.digest) if marked.answer else ()),
            "rubric": [(points, from_line(text)) for points, text in marked.items],
            "comment": from_line(marked.comment),
        }


def _notes(result: Result) -> list[Note]:
    """The notes, without the syntax errors that a question already shows."""
    shown = {f.place for q in result.questions for f in q.failures if f.kind == "syntax"} - {None}
    return [note for note in result.notes if note.place not in shown]


def _problems(question: QuestionResult) -> Iterator[Problem]:
    hints, places = set(), set()
    for group in question.failure_groups():
        never_ran = len(group.checks) == len(question.checks) and all(
            failure.kind in ("not attempted", "syntax") for failure in question.failures
        )
        yield Problem(
            group.reason,
            "" if group.hint in hints else group.hint,
            [] if never_ran else group.checks,
            _cases(group.checks),
            None if group.place in places else group.place,
        )
        hints.add(group.hint)
        places.add(group.place)


def _cases(checks: list[CheckResult]) -> list[tuple[str, Evidence]]:
    titles: dict[Evidence, str] = {}
    for check in sorted(checks, key=lambda check: check.label != check.title):
        if check.failure and check.failure.evidence:
            titles.setdefault(check.failure.evidence, check.label)
    return [(titles[case], case) for case in sorted(titles, key=lambda case: not case.picture)]
