"""One student's page for one assignment: as they see it, and as staff do."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.data.results import CheckResult, Evidence, Note, Place, QuestionResult, Result
from autograder.diagnosis.findings import Diagnosis
from autograder.gradebook.book import Book, Entry
from autograder.reports.rendering import render

# All that the template may know of an entry. The rest can name other students, or hold the
# instructor's own words.
_SHOWN = "status", "score", "maximum", "raw", "manual", "penalty", "overridden", "lateness"


@dataclass(frozen=True)
class Problem:
    """A `FailureGroup` as the page shows it, without what an earlier one has shown."""

    reason: str
    hint: str  # empty if an earlier problem shows it
    checks: list[CheckResult]  # none if they are all of the question's, and it never ran
    cases: list[tuple[str, Evidence]]  # each under its check's title, those with pictures first
    place: Place | None  # None if an earlier problem shows it


def student_page(book: Book, entry: Entry, result: Result | None, diagnosis: Diagnosis) -> bytes:
    return _page(book, entry, result and result.for_student(), diagnosis.for_student(), staff=None)


def staff_page(book: Book, entry: Entry, result: Result | None, diagnosis: Diagnosis) -> bytes:
    return _page(book, entry, result, diagnosis, staff=entry)


def _page(
    book: Book, entry: Entry, result: Result | None, diagnosis: Diagnosis, staff: Entry | None
) -> bytes:
    return render(
        "feedback",
        course=book.title,
        title=book.outlines[entry.assignment].title,
        student=str(entry.student),
        rulings=entry.rulings,
        points=entry.questions,
        outdated=entry.outdated,
        result=result,
        questions=result.questions if result else (),
        diagnosis=diagnosis,
        problems_of=_problems,
        notes=_notes(result) if result else [],
        staff=staff,
        written=list(_written(book, entry)),
        by_hand=entry.by_hand,
        unmarked=entry.unmarked,
        **{field: getattr(entry, field) for field in _SHOWN},
    )


def _written(book: Book, entry: Entry) -> Iterator[dict[str, object]]:
    for name, marked in entry.written.items():
        from autograder.reports.markup import from_line, to_html  # slow to import

        yield {
            "name": name,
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
