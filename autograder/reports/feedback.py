"""One student's page for one assignment: as they see it, and as staff do."""

from dataclasses import dataclass

from autograder.data.results import CheckResult, Evidence, Note, Place, QuestionResult, Result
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


@dataclass(frozen=True)
class Section:
    """One question on the page."""

    question: QuestionResult
    problems: list[Problem]
    passed: list[CheckResult]


def student_page(book: Book, entry: Entry, result: Result | None) -> bytes:
    return _page(book, entry, result and result.for_student(), staff=None)


def staff_page(book: Book, entry: Entry, result: Result | None) -> bytes:
    return _page(book, entry, result, staff=entry)


def _page(book: Book, entry: Entry, result: Result | None, staff: Entry | None) -> bytes:
    return render(
        "feedback",
        course=book.title,
        title=book.outlines[entry.assignment].title,
        student=str(entry.student),
        extended=any(row.extension for row in entry.adjustments),
        outdated=entry.outdated,
        result=result,
        sections=[_section(question) for question in result.questions] if result else [],
        notes=_notes(result) if result else [],
        staff=staff,
        **{field: getattr(entry, field) for field in _SHOWN},
    )


def _notes(result: Result) -> list[Note]:
    """The notes, without the syntax errors that a question already shows."""
    shown = {f.place for q in result.questions for f in q.failures if f.kind == "syntax"} - {None}
    return [note for note in result.notes if note.place not in shown]


def _section(question: QuestionResult) -> Section:
    problems, hints, places = [], set(), set()
    for group in question.failure_groups():
        checks, hint, place = group.checks, group.hint, group.place
        never_ran = len(checks) == len(question.checks) and all(
            failure.kind in ("not attempted", "syntax") for failure in question.failures
        )
        problems.append(
            Problem(
                group.reason,
                "" if hint in hints else hint,
                [] if never_ran else checks,
                _cases(checks),
                None if place in places else place,
            )
        )
        hints.add(hint)
        places.add(place)
    passed = [check for check in question.checks if not check.failure]
    return Section(question, problems, passed)


def _cases(checks: list[CheckResult]) -> list[tuple[str, Evidence]]:
    titles: dict[Evidence, str] = {}
    for check in checks:
        if check.failure and check.failure.evidence:
            titles.setdefault(check.failure.evidence, check.title)
    return [(titles[case], case) for case in sorted(titles, key=lambda case: not case.picture)]
