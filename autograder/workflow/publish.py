"""Brings the sheets and pages in line with the book, and exports grades for an LMS."""

from pathlib import Path

from autograder.gradebook.book import Book
from autograder.gradebook.changes import ScoreChange, find_changes, scores_of
from autograder.gradebook.store import Store
from autograder.reports.export import Export, ExportOptions, export_into, export_otter
from autograder.reports.files import write_keeping_edits
from autograder.reports.tables import write_tables
from autograder.workflow.term import open_book


def publish(store: Store, book: Book, assignment: str) -> list[str]:
    """Writes every sheet and page, and returns notices. The report opens at `assignment`."""
    from autograder.reports.pages import write_pages  # Jinja is slow to import for an export

    notices = write_tables(store, book)
    write_pages(store.folder, book, assignment)
    store.save_published(scores_of(book))  # last, so that an interrupted run is published again
    return notices


def export_grades(
    out: Path, course: Path | None, system: str, into: Path | None, options: ExportOptions
) -> tuple[Path, Export, list[ScoreChange]]:
    """Fills in the LMS's sheet `into`, or without one writes Otter's file.

    Returns the file's path, the export, and the scores that moved since they were last published.
    """
    path = out / (f"{system}.csv" if into else "final_grades.csv")
    with open_book(out, course) as (book, store):
        export = export_into(book, system, into, options) if into else export_otter(book, options)
        notices = write_keeping_edits(store, path, export.content)
        changes = []
        if scores_of(book) != store.published():  # the pages must agree with what is uploaded
            changes = find_changes(book, store)
            notices += publish(store, book, book.assignments(options.assignment)[-1])
    export.notices = [*notices, *book.notices, *export.notices]
    return path, export, changes
