"""A results folder, with the course whose policy it follows: open, publish, export, forget."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from msgspec.structs import replace

from autograder.course.layout import SETTINGS, Course, built_in_root, find_course
from autograder.data.errors import UserError
from autograder.data.results import Outline
from autograder.gradebook.adjustments import read_adjustments
from autograder.gradebook.book import Book
from autograder.gradebook.changes import ScoreChange, find_changes, is_published, scores_of
from autograder.gradebook.derive import derive_book
from autograder.gradebook.policy import Policy, read_policy
from autograder.gradebook.store import FILENAME, Store, open_store
from autograder.lms.roster import read_class_sheet
from autograder.reports.export import Export, ExportOptions, export_otter, fill_sheet
from autograder.reports.files import remove_keeping_edits, write_keeping_edits
from autograder.reports.tables import write_tables
from autograder.reports.terminal import print_waiting


@contextmanager
def open_book(
    out: Path, course: Path | None = None, *, publishing: bool = False
) -> Iterator[tuple[Book, Store]]:
    """The book and the store of a folder that already holds grades.

    A run that is `publishing` waits for any other. One that only reads waits for nobody.
    """
    with _open_term(out, publishing) as store:
        found, notices = course_of(store, course)
        book = current_book(store, found)
        book.notices.extend(notices)
        yield book, store


def _open_term(out: Path, publishing: bool) -> AbstractContextManager[Store]:
    if not (out / FILENAME).is_file():
        raise UserError(f"{out} holds no grades. Run `autograder grade`, or say where with --out.")
    return open_store(out, on_wait=print_waiting if publishing else None)


def current_book(store: Store, course: Course, *grading: Outline) -> Book:
    """The term as the store, the course and the adjustments sheet now have it."""
    return derive_book(store, course.title, *_settings(store, course, *grading))


def check_settings(store: Store, course: Course, grading: Outline) -> None:
    """Refuses a bad policy or adjustment before anyone is graded."""
    names, _, policy = _settings(store, course, grading)
    read_adjustments(store.folder, policy, names)


def _settings(
    store: Store, course: Course, *grading: Outline
) -> tuple[list[str], dict[str, Outline], Policy]:
    """All the assignments' names, the outlines of those in the term, and the policy.

    An outline has the digests of the course's files as they are now, so a result from before an
    edit is seen to be out of date. A new engine or new libraries wait until that assignment is
    graded, so that a term can be exported after an upgrade, or from another machine.
    """
    held = store.outlines()
    for name in held.keys() & course.names:
        now = course.assignment(name)
        edited = {part: now.digests[part] for part in ("checks", "reference", "settings")}
        digests = held[name].digests | edited
        held[name] = replace(held[name], digests=digests, written=now.written_points)
    held |= {outline.name: outline for outline in grading}
    names = list(dict.fromkeys([*course.names, *sorted(held), *store.outlines(forgotten=True)]))
    outlines = {name: held[name] for name in names if name in held}
    return names, outlines, read_policy(course.policy, course.settings_file, names, outlines)


def course_of(store: Store, named: Path | None) -> tuple[Course, list[str]]:
    """The course named, else the term's own, with a notice if another might have been expected.

    A term that has had only the built-in course takes up a course.toml that is made above it.
    """
    if not store.outlines() and not store.outlines(forgotten=True):
        return find_course(named), []
    own = (store.folder.resolve() / store.course() if store.course() else built_in_root()).resolve()
    here = Path.cwd().resolve() if Path(SETTINGS).is_file() else own
    is_gone = not (own / SETTINGS).is_file()
    if named:
        chosen = named
    elif is_gone and here == own:
        raise UserError(f"These grades follow {own / SETTINGS}, which is gone. Use --course.")
    elif is_gone or (not store.course() and store.folder.resolve().is_relative_to(here)):
        chosen = here
    else:
        chosen = own
    before = own / SETTINGS if store.course() else "the built-in course"
    if chosen.resolve() != own:
        return find_course(chosen), [f"This follows {chosen / SETTINGS}, instead of {before}."]
    notice = f"These grades follow {before}, not the {SETTINGS} here. To change that: --course ."
    is_surprising = not named and here not in (own, built_in_root().resolve())
    return find_course(chosen), [notice] if is_surprising else []


def remember_course(store: Store, course: Course) -> None:
    folder = course.settings_file.parent.resolve()
    built_in = folder == built_in_root().resolve() and not (course.policy or course.analysis)
    store.save_course("" if built_in else store.relative(folder))


def remember_times(store: Store, book: Book, *, settled_only: bool = False) -> None:
    """Ties each time in the adjustments sheet to the work that it is for, and unties any gone.

    Just before a download, a time that is new may be meant for work in it. It is settled only if
    the work that we have was marked late, or has been published with that time.
    """
    held, timings = store.timings(), book.timings
    if settled_only and timings:
        published = store.published()
        settled = {
            (name, entry.attempt.work)
            for name, entries in book.entries.items()
            for entry in entries.values()
            if entry.attempt and (entry.attempt.late or is_published(entry, published))
        }
        timings = [t for t in timings if t in held or (t.assignment, t.work) in settled]
    others = [t for t in held if t.participant or t.assignment not in book.outlines]
    if set(held) != {*others, *timings}:
        store.save_timings(dict.fromkeys([*others, *timings]))


def publish(store: Store, book: Book, assignment: str) -> list[str]:
    """Writes every sheet and page, and returns notices. The report opens at `assignment`."""
    from autograder.reports.pages import write_pages  # Jinja is slow to import for an export

    remember_times(store, book)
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
    with open_book(out, course, publishing=True) as (book, store):
        if into:
            export = fill_sheet(book, system, read_class_sheet(into), options)
        else:
            export = export_otter(book, options)
        notices = write_keeping_edits(store, path, export.content)
        changes = []
        remember_times(store, book)
        if scores_of(book) != store.published():  # the pages must agree with what is uploaded
            changes = find_changes(book, store)
            notices += publish(store, book, book.assignments(options.assignment)[-1])
    export.notices = [*notices, *book.notices, *export.notices]
    return path, export, changes


def forget_assignment(out: Path, course: Path | None, name: str) -> list[str]:
    """Takes it out of every sheet, page and total. Grading it again brings it back."""
    from autograder.reports.pages import remove_pages
    from autograder.reports.similar import remove_pairs

    with _open_term(out, publishing=True) as store:
        outlines = store.outlines() | store.outlines(forgotten=True)
        if name not in outlines:
            raise UserError(f"{name!r} is not among those graded: {', '.join(store.outlines())}.")
        found, notices = course_of(store, course)
        with store.transaction():
            store.save_outline(outlines[name], forgotten=True)
            book = current_book(store, found)
        notices += remove_keeping_edits(store, out / f"{name}.csv")
        notices += remove_pairs(store, name)
        remove_pages(out, name)
        return notices + publish(store, book, next(reversed(book.outlines), ""))
