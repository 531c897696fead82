"""Gathers the pieces of a download into submissions, one for each attempt."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from autograder.data import filenames
from autograder.lms.files import read_entries
from autograder.lms.records import Submission
from autograder.lms.tree import Folder, FolderEntry

T = TypeVar("T")

_COPY_NUMBER = re.compile(r" \(\d+\)\Z")


@dataclass(frozen=True, slots=True)
class Piece:
    """One entry of a download, and what the download says about it."""

    about: Submission  # its `origin` is the entry's name in the download
    entry: FolderEntry | None  # under the name that the student gave it; None for a receipt
    attempt: str = ""  # shared by what was handed in together; later attempts sort later


@dataclass(frozen=True)
class Interpretation:
    """The entries of a download, read by one system's rules for names."""

    pieces: list[Piece]
    paperwork: Sequence[str] = ()  # the names of the system's own files, which are nobody's work

    def explained(self) -> set[str]:
        """The names of all the entries that it accounts for."""
        return {piece.about.origin for piece in self.pieces}.union(self.paperwork)


def grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(sorted(groups.items()))


def renamed(entry: FolderEntry, name: str | None) -> FolderEntry:
    """The entry under the student's name for it. Given none, a folder stands for its contents."""
    return replace(entry, name=name or "") if name or isinstance(entry, Folder) else entry


def gather(pieces: Iterable[Piece], folder: str) -> list[Submission]:
    """Each student's attempts. `folder` leads from the top of the download to the pieces."""
    students = grouped(pieces, lambda piece: piece.about.student)
    alike = grouped(students, _stem)
    submissions: list[Submission] = []
    for student, own in students.items():
        doubts = []
        if len(names := sorted({piece.about.name for piece in own} - {""})) > 1:
            doubts.append(f"This id appears under several names: {', '.join(names)}.")
        if twin := next((other for other in alike[_stem(student)] if other != student), None):
            doubts.append(f"Graded apart from {twin}, who may be the same student.")
        attempts = grouped(own, lambda piece: piece.attempt).values()
        submissions += (_combine(attempt, doubts, folder) for attempt in attempts)
    return submissions


def _stem(student: str) -> str:
    return _COPY_NUMBER.sub("", student).strip().casefold()


def _entries(attempt: list[Piece]) -> list[FolderEntry]:
    return [p.entry for p in attempt if p.entry and not filenames.is_junk(p.entry.name)]


def _combine(attempt: list[Piece], doubts: list[str], folder: str) -> Submission:
    about = [piece.about for piece in attempt]
    attention = [note for each in about for note in each.attention] + doubts
    return replace(
        about[0],
        origin=", ".join(folder + each.origin for each in about),
        entries=tuple(each.origin for each in about),
        late=any(each.late for each in about) or about[0].late,
        serial=max(each.serial for each in about),
        attention=tuple(dict.fromkeys(attention)),
        read=partial(read_entries, _entries(attempt)),
    )
