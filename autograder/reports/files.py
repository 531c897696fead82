"""Writes files without leaving half of one, or losing one that the instructor edited."""

import itertools
import os
from pathlib import Path

from autograder.gradebook.store import Store

RECORDS = ".pages"  # the folder, among the results, that records what the pages show


def write_atomically(path: Path | str, content: bytes) -> None:
    """Readers see the old file or the new one, even after a kill. Only one process may write."""
    folder, name = os.path.split(path)  # pathlib would cost as much as the writing
    if folder and not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{name}.part")
    try:
        with open(draft, "wb") as file:
            file.write(content)
        os.replace(draft, path)
    except OSError as error:
        Path(draft).unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_keeping_edits(store: Store, path: Path, content: bytes) -> list[str]:
    """Writes the file. One that we did not write is kept beside it, with a notice."""
    if path.exists() and path.read_bytes() == content:
        return []
    notices = _set_aside(store, path)
    store.add_written(content)
    write_atomically(path, content)
    return notices


def remove_keeping_edits(store: Store, path: Path) -> list[str]:
    notices = _set_aside(store, path)
    path.unlink(missing_ok=True)
    return notices


def _set_aside(store: Store, path: Path) -> list[str]:
    if not path.exists() or store.wrote(path.read_bytes()):
        return []
    names = (path.with_stem(f"{path.stem}.kept-{n}") for n in itertools.count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    return [f"{path} held work that is not numgrade's. It is now {kept.name}."]
