"""Opens a results folder together with the course that it belongs to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.course.layout import SETTINGS, Course, built_in_root, find_course
from autograder.data.errors import UserError
from autograder.gradebook.book import Book
from autograder.gradebook.derive import derive_book
from autograder.gradebook.store import FILENAME, Store, open_store


@contextmanager
def open_book(out: Path, course: Path | None = None) -> Iterator[tuple[Book, Store]]:
    """The term as the policy and the adjustments sheet now have it."""
    if not (out / FILENAME).is_file():
        raise UserError(f"{out} holds no grades. Run `autograder grade`, or say where with --out.")
    with open_store(out) as store:
        yield derive_book(store, course_of(store, course)), store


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
    store.setup.course = "" if built_in else relative_to_store(store, folder)


def relative_to_store(store: Store, path: Path) -> str:
    """So that a term's folder can be moved or copied whole."""
    relative = os.path.relpath(path.resolve(), store.folder.resolve())
    return os.fsencode(relative).decode(errors="replace")
