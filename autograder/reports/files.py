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
    notices = []
    if path.exists():
        if (old := path.read_bytes()) == content:
            return []
        if not store.wrote(old):
            names = (path.with_stem(f"{path.stem}.kept-{n}") for n in itertools.count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            notices.append(f"{path} held work that is not numgrade's. It is now {kept.name}.")
    store.add_written(content)
    write_atomically(path, content)
    return notices
