"""One lazy view of folders and archives: nothing is listed or read until it is asked for."""

import io
import os
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from autograder.data import filenames
from autograder.lms import limits
from autograder.lms.records import Refused

LINK = "is a link, and links are never followed"
SPECIAL = "is not an ordinary file"

_VENV_PARTS = {"pyvenv.cfg", "bin", "etc", "include", "lib", "lib64", "man", "scripts", "share"}

Stream = AbstractContextManager[IO[bytes]]


@dataclass(frozen=True, slots=True)
class File:
    name: str
    size: int
    read: Callable[[], bytes]
    on_disk: str | None = None
    stream: Callable[[], Stream] | None = None  # for one that need not be held whole
    zipped_at: int = 0  # when its zip was made, as a number that grows with time

    def open(self) -> Stream:
        return self.stream() if self.stream else io.BytesIO(self.read())


@dataclass(frozen=True, slots=True)
class Hazard:
    """Something that must not be read. `why` completes a sentence that starts with its name."""

    name: str
    why: str


@dataclass(frozen=True, slots=True)
class Folder:
    """A folder whose name is empty adds nothing to the paths of what it holds."""

    name: str
    everything: Callable[[], list["FolderEntry"]]
    zipped_at: int = 0  # that of its files

    def contents(self) -> list["FolderEntry"]:
        """What it holds apart from junk, by name."""
        entries = self.everything()
        names = {entry.name for entry in entries}
        if "conda-meta" in names:
            return []
        if "pyvenv.cfg" in names:  # After `python -m venv .` the student's work is in here too.
            entries = [entry for entry in entries if entry.name.lower() not in _VENV_PARTS]
        return sorted((e for e in entries if not filenames.is_junk(e.name)), key=lambda e: e.name)

    def holds(self, name: str) -> bool:
        return any(entry.name == name for entry in self.everything())


FolderEntry = File | Folder | Hazard


def walk(entries: Iterable[FolderEntry], parent: str = "") -> Iterator[tuple[str, FolderEntry]]:
    """Every entry at any depth, with its path."""
    for entry in entries:
        path = parent + entry.name
        if len(path) > limits.PATH_LENGTH or path.count("/") > limits.FOLDER_DEPTH:
            yield f"{path[:60]}...", Hazard(entry.name, "is nested too deep or has too long a name")
            continue
        yield path, entry
        if isinstance(entry, Folder):
            yield from walk(entry.contents(), f"{path}/" if entry.name else parent)


def legible(name: str) -> str:
    """The name as valid text, with accents spelled the same whichever system stored it."""
    text = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", text)


def at_path(path: Path, ignore: Iterable[Path] = ()) -> FolderEntry:
    """The entry that the user named. Only here is a link followed."""
    real, name = os.path.realpath(path), legible(os.path.basename(os.path.abspath(path)))
    if os.path.isdir(real):
        return Folder(name, partial(_list, real, {os.path.realpath(each) for each in ignore}))
    if os.path.isfile(real):
        return _on_disk(name, os.path.getsize(real), real)
    return Hazard(name, SPECIAL if os.path.exists(real) else "does not exist")


def _list(path: str, ignore: Container[str]) -> list[FolderEntry]:
    try:
        with os.scandir(path) as found:
            return [_entry(each, ignore) for each in found if each.path not in ignore]
    except OSError as error:
        return [Hazard("./", f"cannot be listed ({error.strerror})")]


def _entry(found: os.DirEntry[str], ignore: Container[str]) -> FolderEntry:
    name = legible(found.name)
    if found.is_symlink():
        return Hazard(name, LINK)
    if found.is_dir():
        return Folder(name, partial(_list, found.path, ignore))
    if found.is_file():
        return _on_disk(name, found.stat().st_size, found.path)
    return Hazard(name, SPECIAL)


def _on_disk(name: str, size: int, path: str) -> File:
    return File(name, size, partial(_read, path), path, partial(_open, path))


def _read(path: str) -> bytes:
    with _open(path) as stream:
        return stream.read()


@contextmanager
def _open(path: str) -> Iterator[IO[bytes]]:
    try:
        with open(path, "rb", buffering=0) as stream:
            yield stream
    except OSError as error:
        name = legible(os.path.basename(path))
        raise Refused(f"{name} cannot be read ({error.strerror}).") from error
