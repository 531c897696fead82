"""A folder of clones, such as GitHub Classroom's `hw1-submissions/hw1-ada-quill`."""

import csv
from dataclasses import replace
from itertools import dropwhile
from os.path import commonprefix

from autograder.lms import limits
from autograder.lms.pieces import Interpretation, grouped
from autograder.lms.records import Submission, kind_of_identifier
from autograder.lms.systems import plain
from autograder.lms.tree import File, Folder, FolderEntry

_REPOSITORY = "student_repository_name"


def read(folder: str, entries: list[FolderEntry]) -> Interpretation | None:
    clones = [e.name for e in entries if isinstance(e, Folder) and e.holds(".git")]
    prefix = folder.removesuffix(".zip").removesuffix("submissions")
    named = [e.name for e in entries if isinstance(e, Folder) and e.name.startswith(prefix)]
    if not (prefix.endswith("-") and named):
        prefix, named = _shared_prefix(clones), []
    if not clones and not named:
        return None
    pieces = plain.read(entries).pieces
    if 2 * len({*clones, *named}) <= len(pieces):
        return None

    sheets = {entry.name: rows for entry in entries if (rows := _grade_sheet(entry))}
    members = grouped((row for rows in sheets.values() for row in rows), lambda r: r[_REPOSITORY])
    taken = {piece.about.student for piece in pieces}
    classroom = bool(named or sheets)
    described = []
    for piece in pieces:
        repository = piece.about.student
        login = repository.removeprefix(prefix)
        login = repository if login in taken or not login else login
        for row in members.get(repository, [{}]):
            described.append(replace(piece, about=_describe(piece.about, login, row, classroom)))
    return Interpretation(described, list(sheets))


def _shared_prefix(names: list[str]) -> str:
    """The assignment's part of the repositories' names, which ends in a hyphen."""
    shared = commonprefix(names) if len(names) > 1 else ""
    prefix = shared[: shared.rfind("-") + 1]
    return "" if all(name.removeprefix(prefix).isdigit() for name in names) else prefix


def _grade_sheet(entry: FolderEntry) -> list[dict[str, str]]:
    """The rows of Classroom's grades file, if that is what this is."""
    if not isinstance(entry, File) or not entry.name.lower().endswith(".csv"):
        return []
    if entry.size > limits.DATA_FILE_BYTES:
        return []
    lines = entry.read().decode("utf-8-sig", "replace").splitlines()
    table = list(dropwhile(lambda line: _REPOSITORY not in line.lower(), lines))
    if not table:
        return []
    reader = csv.reader(table, delimiter=max(",;\t", key=table[0].count), skipinitialspace=True)
    try:
        header = [title.strip().lower() for title in next(reader)]
        rows = [dict(zip(header, map(str.strip, cells))) for cells in reader]
    except csv.Error:
        return []
    return [row for row in rows if row.get(_REPOSITORY)]


def _describe(about: Submission, login: str, row: dict[str, str], classroom: bool) -> Submission:
    login = row.get("github_username") or login
    identifier = row.get("roster_identifier", "")
    given = {kind_of_identifier(identifier): identifier}
    about = replace(
        about,
        student=login,
        ids={"github": login} if classroom else {},
        email=given.get("email", ""),
        sid=given.get("sid", ""),
        name=given.get("name", ""),
    )
    return about.dated(row.get("submission_timestamp", ""))
