"""Writes files without leaving half of one, or losing one that the instructor edited."""

import itertools
import os
from pathlib import Path

from autograder.gradebook.store import Store


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, even after a kill. Only one process may write."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        os.replace(draft, path)
    except OSError as error:
        draft.unlink(missing_ok=True)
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
