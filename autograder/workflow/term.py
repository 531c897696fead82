"""A results folder, with the course whose policy it follows: open it, publish it, export it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.course.layout import SETTINGS, Course, built_in_root, find_course
from autograder.data.errors import UserError
from autograder.gradebook.book import Book
from autograder.gradebook.changes import ScoreChange, find_changes, scores_of
from autograder.gradebook.derive import derive_book
from autograder.gradebook.policy import read_policy
from autograder.gradebook.store import FILENAME, Store, open_store
from autograder.reports.export import Export, ExportOptions, export_into, export_otter
from autograder.reports.files import write_keeping_edits
from autograder.reports.tables import write_tables
from autograder.reports.terminal import print_waiting


@contextmanager
def open_book(out: Path, course: Path | None = None) -> Iterator[tuple[Book, Store]]:
    """The book and the store of a folder that already holds grades."""
    if not (out / FILENAME).is_file():
        raise UserError(f"{out} holds no grades. Run `autograder grade`, or say where with --out.")
    with open_store(out, on_wait=print_waiting) as store:
        yield current_book(store, course_of(store, course)), store


def current_book(store: Store, course: Course) -> Book:
    """The term as the store, the policy and the adjustments sheet now have it."""
    names = list(dict.fromkeys([*course.names, *store.setup.outlines]))
    graded = [name for name in names if name in store.setup.outlines]
    policy = read_policy(course.policy, course.settings_file, names, graded)
    return derive_book(store, course.title, names, policy)


def course_of(store: Store, directory: Path | None) -> Course:
    """The course named, else the last one used here: without its policy, grades would be wrong."""
    if directory or not store.setup.course:
        return find_course(directory)
    remembered = (store.folder.resolve() / store.setup.course).resolve()
    if (remembered / SETTINGS).is_file():
        return find_course(remembered)
    if Path(SETTINGS).is_file():
        return find_course()
    raise UserError(f"These grades follow {remembered / SETTINGS}, which is gone. Use --course.")


def remember_course(store: Store, course: Course) -> None:
    folder = course.settings_file.parent.resolve()
    built_in = folder == built_in_root().resolve() and not course.policy
    store.setup.course = "" if built_in else store.relative(folder)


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
