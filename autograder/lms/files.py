"""Reads one student's files, within limits."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from autograder.data import filenames
from autograder.data.errors import UserError
from autograder.data.filenames import NOT_READ
from autograder.lms import limits
from autograder.lms.archives import open_archive
from autograder.lms.records import Refused
from autograder.lms.tree import File, Folder, FolderEntry, Hazard, at_path, walk

_OUR_PAGE = b'<meta name="generator" content="numgrade">'


def read_files(path: Path) -> dict[str, bytes]:
    """One student's file, folder or archive, by relative path. Raises `Refused`."""
    entry = at_path(path)
    if isinstance(entry, Hazard):
        raise UserError(f"{path} {entry.why}.")
    return read_entries(entry.contents() if isinstance(entry, Folder) else [entry])


def read_entries(entries: Sequence[FolderEntry]) -> dict[str, bytes]:
    """Unpacks and reads the entries. Bulky data keeps its name and holds `NOT_READ`."""
    budget = limits.ReadBudget()
    found = list(_find(entries, budget, "", 0))
    code = [file for _, file in found if filenames.is_code(file.name)]
    budget.code.spend(sum(file.size for file in code))
    for path, file in found:
        if filenames.is_foreign_archive(file.name) and not code:
            raise Refused(f"{path} is a kind of archive that cannot be opened. Use a zip.")

    files: dict[str, bytes] = {}
    room = budget.code.left
    for path, file in sorted(found, key=lambda each: each[1].size):
        content = NOT_READ
        if filenames.is_code(file.name):
            content = file.read()
        elif file.size <= room and (
            file.size <= limits.DATA_FILE_BYTES or filenames.is_text(file.name)
        ):
            content, room = file.read(), room - file.size
        _keep(files, path, content)
    return dict(sorted(files.items()))


def _find(
    entries: Sequence[FolderEntry], budget: limits.ReadBudget, parent: str, depth: int
) -> Iterator[tuple[str, File]]:
    """Every file, with archives opened. `depth` archives are open already."""
    found = []
    for path, entry in walk(entries, parent):
        budget.files.spend(1)
        if isinstance(entry, Hazard):
            raise Refused(f"{path} {entry.why}.")
        if isinstance(entry, File) and (depth or not _is_our_page(entry)):
            found.append((path, entry))
    budget.unpacked.spend(sum(f.size for _, f in found if depth or filenames.is_archive(f.name)))
    for path, file in found:
        if not filenames.is_archive(file.name):
            yield path, file
        elif depth == limits.ARCHIVE_DEPTH:
            raise Refused(f"Archives are nested more than {limits.ARCHIVE_DEPTH} deep.")
        else:
            # Beside other files an archive acts as a folder, so that two attempts never mix.
            inside = parent if len(found) == 1 else f"{path}/"
            yield from _find(open_archive(file, budget).contents(), budget, inside, depth + 1)


def _is_our_page(file: File) -> bool:
    """Feedback that was returned into the student's folder must not make their work a new one."""
    is_page = file.name.endswith(".html") and file.size <= limits.DATA_FILE_BYTES
    return is_page and _OUR_PAGE in file.read()[:1000]


def _keep(files: dict[str, bytes], path: str, content: bytes) -> None:
    """Adds a file. A different one with the same path gets a folder of its own."""
    if files.setdefault(path, content) != content:
        copies = (f"copy {number}/{path}" for number in count(len(files) + 1))
        files[next(copy for copy in copies if copy not in files)] = content
