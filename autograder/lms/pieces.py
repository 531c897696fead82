"""Gathers the pieces of a download into one submission per student."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TypeVar

from autograder.data import filenames
from autograder.lms import limits
from autograder.lms.files import read_entries
from autograder.lms.records import Submission
from autograder.lms.tree import Folder, FolderEntry, walk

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
    """Each student's submission. `folder` leads from the top of the download to the pieces."""
    students = grouped(pieces, lambda piece: piece.about.student)
    alike = grouped(students, _likeness)
    submissions = []
    for student, own in students.items():
        chosen, doubts = _choose(list(grouped(own, lambda piece: piece.attempt).values()))
        if len(names := sorted({piece.about.name for piece in own} - {""})) > 1:
            doubts.append(f"This id appears under several names: {', '.join(names)}.")
        if twin := next((other for other in alike[_likeness(student)] if other != student), None):
            doubts.append(f"Graded apart from {twin}, who may be the same student.")
        submissions.append(_combine(chosen, doubts, folder))
    return submissions


def _likeness(student: str) -> str:
    return _COPY_NUMBER.sub("", student).strip().casefold()


def _choose(attempts: list[list[Piece]]) -> tuple[list[Piece], list[str]]:
    """The latest attempt that holds code, and any doubt about that choice."""
    if len(attempts) == 1:
        return attempts[0], []
    with_code = [(attempt, code) for attempt in attempts if (code := _code_in(attempt))]
    if not with_code:
        return attempts[-1], []
    chosen, code = with_code.pop()
    doubts = []
    if chosen is not attempts[-1]:
        latest = attempts[-1][0].about.origin
        doubts.append(f"The latest attempt ({latest}) holds no code, so an earlier one is graded.")
    if with_code and code < (earlier := with_code[-1][1]):
        doubts.append(f"Only an earlier attempt holds {', '.join(sorted(earlier - code))}.")
    return chosen, doubts


def _code_in(attempt: list[Piece]) -> set[str]:
    """The paths of the files that are code or may hold some."""
    found = islice(walk(_entries(attempt)), limits.FILES)
    return {path for path, entry in found if filenames.may_hold_code(entry.name)}


def _entries(attempt: list[Piece]) -> list[FolderEntry]:
    return [p.entry for p in attempt if p.entry and not filenames.is_junk(p.entry.name)]


def _combine(attempt: list[Piece], doubts: list[str], folder: str) -> Submission:
    about = [piece.about for piece in attempt]
    attention = [note for each in about for note in each.attention] + doubts
    return replace(
        about[0],
        origin=", ".join(folder + each.origin for each in about),
        late=any(each.late for each in about) or about[0].late,
        serial=max(each.serial for each in about),
        attention=tuple(dict.fromkeys(attention)),
        read=partial(read_entries, _entries(attempt)),
    )
