"""Finds the class in what the instructor points at, and works out which system it came from."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.data import filenames
from autograder.data.errors import UserError
from autograder.lms.archives import open_download
from autograder.lms.pieces import Interpretation, gather
from autograder.lms.records import Download
from autograder.lms.systems import SYSTEMS, plain
from autograder.lms.tree import File, Folder, FolderEntry, Hazard, at_path

_WRAPPERS = 4  # folders or archives, one inside another, around a class
_FEW = 3  # students; a folder with more is a class itself
_CLASS_NAME = re.compile(
    r"submissions|^assignment_\d+_export|^(class|students|downloads?|hand-?ins)\b", re.IGNORECASE
)
_SECTION_NAME = re.compile(
    r"(.*[\W_])?(sec|sect|section|tutorial|recitation|discussion|cohort|period)"
    r"([\W_]+\w{1,4}|\d\w{0,3})(\.zip)?",
    re.IGNORECASE,
)


def read_class(path: Path, ignore: Sequence[Path] = ()) -> Download:
    """Lists a class's folder or archive, or one student's file, leaving out the `ignore` paths."""
    top = at_path(path, ignore)
    if isinstance(top, Hazard):
        raise UserError(f"{path} {top.why}. Give the folder or zip that holds the submissions.")
    if isinstance(top, Folder):
        download = _read_folder(top, "", zipped=False)
    elif filenames.is_archive(top.name) and not _is_otter_export(archive := open_download(top)):
        download = _read_folder(archive, "", zipped=True)
    else:
        download = _read_folder(Folder("", lambda: [top]), "", zipped=False)
    if not download.submissions:
        why = download.strays[0] if download.strays else "it is empty"
        raise UserError(f"No submissions in {path}: {why}.")
    return download


def _is_otter_export(archive: Folder) -> bool:
    return archive.holds("__zip_filename__")


def _read_folder(folder: Folder, where: str, zipped: bool) -> Download:
    """Reads the folder at `where` as a class, or else the class that it merely wraps."""
    entries = folder.contents()
    system, interpretation = _recognise(folder.name, entries)
    download = Download(system, gather(interpretation.pieces, where), [])
    used = interpretation.explained()
    if system == plain.SYSTEM and where.count("/") < _WRAPPERS:
        work = [entry for entry in entries if entry.name in used and _may_be_work(entry)]
        if sections := _sections(work, where):
            download, used = _joined(sections), set(sections)
        elif wrapped := _wrapped_class(work, where, zipped):
            wrapper, download = wrapped
            used = {wrapper.name}
    strays = [_stray(e, where, download.system) for e in entries if e.name not in used]
    return Download(download.system, download.submissions, strays + download.strays)


def _recognise(name: str, entries: list[FolderEntry]) -> tuple[str, Interpretation]:
    """The first system whose names fit most of the work. Failing that, it is a plain folder."""
    for system, read in SYSTEMS.items():
        if interpretation := read(name, entries):
            used = interpretation.explained()
            unexplained = sum(entry.name not in used and _may_be_work(entry) for entry in entries)
            if interpretation.pieces and len(used) > unexplained:
                return system, interpretation
    return plain.SYSTEM, plain.read(entries)


def _may_be_work(entry: FolderEntry) -> bool:
    return isinstance(entry, Folder) or filenames.may_hold_code(entry.name)


def _sections(work: list[FolderEntry], where: str) -> dict[str, Download]:
    """The classes in these entries, by name, if each folder and archive among them is a section."""
    holders = [e for e in work if isinstance(e, Folder) or filenames.is_archive(e.name)]
    if len(holders) < 2 or len(work) > 2 * len(holders):
        return {}
    sections = {}
    for entry in holders:
        if not (inner := _unwrap(entry, where, zipped=False)):
            return {}
        sections[entry.name] = inner
    # A zip beside the folder that it was unpacked to is one class, and one student each is a class.
    distinct = {frozenset(inner.students) for inner in sections.values()} - {frozenset()}
    are_named = all(map(_SECTION_NAME.fullmatch, sections))
    systems = {inner.system for inner in sections.values() if inner.submissions}
    if len(systems) == 1 and (are_named or (len(distinct) > 1 and max(map(len, distinct)) > 1)):
        return sections
    return {}


def _joined(sections: dict[str, Download]) -> Download:
    """In a plain folder, two sections may each have an `ada`, and they are kept apart."""
    (system,) = {inner.system for inner in sections.values() if inner.submissions}
    times = Counter(student for inner in sections.values() for student in inner.students)
    submissions = []
    for section, inner in sections.items():
        for each in inner.submissions:
            if system == plain.SYSTEM and times[each.student] > 1:
                doubt = f"Another section also has a {each.student}."
                each = replace(each, student=f"{section}/{each.student}").with_doubt(doubt)
            submissions.append(each)
    strays = [stray for inner in sections.values() for stray in inner.strays]
    return Download(system, sorted(submissions, key=lambda each: each.student), strays)


def _wrapped_class(
    work: list[FolderEntry], where: str, zipped: bool
) -> tuple[FolderEntry, Download] | None:
    """Among a few entries, the one that is a class and outnumbers the rest, with that class."""
    students = len({plain.student_of(entry) for entry in work})
    if students > _FEW:
        return None
    for entry in work:
        inner = _unwrap(entry, where, zipped and len(work) == 1)
        # Beside other students, a folder of a few files with numbers in their names is one more.
        is_doubtful = students > 1 and isinstance(entry, Folder)
        least = _FEW + 1 if is_doubtful and not _CLASS_NAME.search(entry.name) else students
        if inner and len(inner.students) >= least:
            return entry, inner
    return None


def _unwrap(entry: FolderEntry, where: str, zipped: bool) -> Download | None:
    """The class inside an entry, or None if that entry is one student's work."""
    is_section = _SECTION_NAME.fullmatch(entry.name)
    named_as_class = is_section or _CLASS_NAME.search(entry.name)
    try:
        if isinstance(entry, File) and filenames.is_archive(entry.name):
            inner = _read_folder(open_download(entry), f"{where}{entry.name}/", not is_section)
        elif isinstance(entry, Folder):
            inner = _read_folder(entry, f"{where}{entry.name}/", zipped=False)
        else:
            return None
    except UserError:
        if named_as_class:
            raise
        return None
    if named_as_class or inner.system not in (plain.SYSTEM, "git"):
        return inner
    # Zipping a class's folder leaves that folder around it, and so does cloning a class.
    several = len(inner.students) > 1
    if zipped and isinstance(entry, Folder):
        return inner if several or any(isinstance(e, Folder) for e in entry.contents()) else None
    return inner if several and inner.system == "git" else None


def _stray(entry: FolderEntry, where: str, system: str) -> str:
    if isinstance(entry, Hazard):
        why = entry.why
    elif system in (plain.SYSTEM, "git"):
        why = "does not look like a student's work"
    else:
        why = f"is not named like the rest of this {system.title()} download"
    return f"{where}{entry.name} {why}"
