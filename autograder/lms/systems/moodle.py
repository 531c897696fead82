"""Moodle: `Ada Quill_5531_assignsubmission_file`, as a folder or in front of a file's name."""

import re
from dataclasses import replace

from autograder.lms.gradesheets import GradeSheetFormat
from autograder.lms.pieces import Interpretation, Piece, renamed
from autograder.lms.records import Submission, names_a_group
from autograder.lms.returning import PAGE, HandIn, ReturnFormat
from autograder.lms.tree import FolderEntry, Hazard

GRADE_SHEET = GradeSheetFormat(
    "Moodle",
    ("identifier", "idnumber", "emailaddress", "username"),
    r"(?:Assignment ?: ?)?(?P<title>.+?)(?: \(Real\))?",
)

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z\d]+(?:_(?P<file>.*))?", re.DOTALL
)


def read(folder: str, entries: list[FolderEntry]) -> Interpretation:
    matches = ((entry, _NAME.fullmatch(entry.name)) for entry in entries)
    found = [(entry, match) for entry, match in matches if match and (match["id"] or match["name"])]
    # Blind marking gives everyone one name, which is "Participant" in the teacher's language.
    names, ids = ({match[part] for _, match in found} for part in ("name", "id"))
    blind = len(names) == 1 and len(ids) > 2
    return Interpretation([_piece(entry, match, blind) for entry, match in found])


def _piece(entry: FolderEntry, match: re.Match[str], blind: bool) -> Piece:
    # Moodle gives each file the time of the download, and a later download has the later upload.
    serial = 0 if isinstance(entry, Hazard) else entry.zipped_at
    return Piece(replace(_describe(match, blind), serial=serial), renamed(entry, match["file"]))


def _describe(match: re.Match[str], blind: bool) -> Submission:
    name = match["name"]
    about = Submission(student=match["id"] or name, name=name, origin=match.string)
    team, _, member = (part.strip() for part in name.partition("-"))
    if match["id"] and names_a_group(team) and " " in member:
        return replace(about, name=member)  # Before Moodle 4.1, each member got a copy.
    if not match["id"] or names_a_group(name):
        return about.as_group()
    if blind or name == "Participant":
        doubt = "The id is anonymous. It matches this assignment's grading worksheet."
        return replace(about, name="").with_doubt(doubt)
    return about


def page_path(name: str, number: str) -> str:
    """Moodle reads the number, a participant's or a team's, from after the first underscore."""
    name = re.sub(r"[_/\\]", " ", name).strip(". ~") or "Participant"
    return f"{name}_{number}_assignsubmission_file/{PAGE}"


def _return_paths(hand_in: HandIn) -> list[str]:
    match = _NAME.fullmatch(hand_in.entries[0])
    return [page_path(match["name"], match["id"])] if match and match["id"] else []


RETURN = ReturnFormat(
    "Moodle",
    (
        'In the assignment\'s settings, tick "Feedback files" and "Offline grading worksheet".',
        "Upload the grades first, from `autograder export moodle --into WORKSHEET`. After the zip, "
        "Moodle would skip that worksheet's rows as out of date.",
        'With no group selected, choose "Upload multiple feedback files in a zip". Moodle lists '
        "who gets each page before it saves them. A second upload replaces the pages.",
    ),
    _return_paths,
)
