"""Writes submissions as folders of scripts, which MOSS, JPlag and Dolos can read."""

import itertools
import re
from pathlib import Path

from autograder.course import Assignment, skeleton
from autograder.data.errors import UserError
from autograder.data.filenames import stem
from autograder.data.program import Source
from autograder.gradebook.book import Book
from autograder.gradebook.store import Store
from autograder.reading.library import Library
from autograder.similarity.fingerprints import own_code
from autograder.similarity.parties import counted_work


def write_folders(folder: Path, store: Store, book: Book, assignment: Assignment) -> int:
    """A team has one folder, named after its first member. Returns how many were written."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is in use. Give --write-folders a new or an empty folder.")
    _write(folder / "given", Library(skeleton.as_handed_in(assignment), assignment.brief).code)
    written = 0
    for _, work, (entry, *_) in counted_work(store, book, assignment.name):
        graded = entry.grading.file if entry.grading else ""
        if code := own_code(Library(store.files(work), assignment.brief), graded):
            _write(folder / "submissions" / entry.student.page, code)
            written += 1
    return written


def _write(folder: Path, code: dict[str, list[Source]]) -> None:
    """Side by side and under plain names, since a student chose the paths."""
    folder.mkdir(parents=True)
    for path, sources in code.items():
        name = re.sub(r"[^\w-]", "_", stem(path), flags=re.ASCII)[-100:]
        files = (folder / f"{name}{f'-{n}' if n > 1 else ''}.py" for n in itertools.count(1))
        text = "\n\n".join(source.text for source in sources)
        next(file for file in files if not file.exists()).write_text(text, encoding="utf-8")
