"""After the grades are published: diagnose the wrong work that is due, and add it to the pages."""

from collections.abc import Iterator
from contextlib import closing

from autograder.course import Assignment
from autograder.diagnosis.findings import Diagnosis, method_digest
from autograder.gradebook.book import Book
from autograder.gradebook.records import Grading
from autograder.gradebook.store import Store, open_store
from autograder.reports.terminal import print_diagnosing, print_waiting, progress_bar
from autograder.workflow.grade import GradeRequest
from autograder.workflow.term import course_of, current_book

_DIED = Diagnosis(faults=("The process that was diagnosing this submission died.",))


def diagnose_class(request: GradeRequest, book: Book) -> int:
    """Returns how many submissions were diagnosed. Other commands need not wait meanwhile."""
    from autograder.reports.pages import write_pages

    if not (due := _due(book, request.assignment)):
        return 0
    print_diagnosing(len(due))
    with open_store(request.out) as store:
        course, _ = course_of(store, request.course)
        assignment = course.assignment(request.assignment)
        if assignment.digests != due[0].digests:  # it was edited a moment ago
            return 0
        for grading, diagnosis in _diagnoses(request, store, assignment, due):
            store.save_diagnosis(grading, method_digest(), diagnosis)
    with open_store(request.out, on_wait=print_waiting) as store:
        write_pages(store.folder, current_book(store, course), request.assignment)
    return len(due)


def _due(book: Book, name: str) -> list[Grading]:
    """Equal work has one grading, and is diagnosed once."""
    points = book.outlines[name].points
    gradings = {e.grading.number: e.grading for e in book.entries[name].values() if e.grading}
    return [
        grading
        for number, grading in gradings.items()
        if book.diagnosed.get(number) != method_digest()
        and grading.digests == book.outlines[name].digests
        and any(grading.questions[each] < points[each] for each in grading.answered)
    ]


def _diagnoses(
    request: GradeRequest, store: Store, assignment: Assignment, due: list[Grading]
) -> Iterator[tuple[int, Diagnosis]]:
    from autograder.diagnosis.diagnoser import Referral, open_diagnoser  # only when some are due
    from autograder.grading.pool import grade_all

    work = ((g.number, Referral.of(store.files(g.work), store.result(g.number))) for g in due)
    done = grade_all(assignment, work, task=open_diagnoser, **request.pool_options(len(due)))
    with closing(done), progress_bar(done, len(due), "Diagnosing") as bar:
        for number, diagnosis in bar:
            yield number, diagnosis if isinstance(diagnosis, Diagnosis) else _DIED
