"""Moodle: `Ada Quill_5531_assignsubmission_file`, as a folder or in front of a file's name."""

import re
from dataclasses import replace

from autograder.lms.gradesheets import GradeSheetFormat
from autograder.lms.pieces import Interpretation, Piece, renamed
from autograder.lms.records import Submission, names_a_group
from autograder.lms.tree import FolderEntry

GRADE_SHEET = GradeSheetFormat(
    "Moodle",
    ("identifier", "idnumber", "emailaddress", "username"),
    r"(?:Assignment: )?(?P<title>.+?)(?: \(Real\))?",
)

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z\d]+(?:_(?P<file>.*))?", re.DOTALL
)


def read(folder: str, entries: list[FolderEntry]) -> Interpretation:
    return Interpretation(
        [
            Piece(_describe(match), renamed(entry, match["file"]))
            for entry in entries
            if (match := _NAME.fullmatch(entry.name)) and (match["id"] or match["name"])
        ]
    )


def _describe(match: re.Match[str]) -> Submission:
    name = match["name"]
    about = Submission(student=match["id"] or name, name=name, origin=match.string)
    team, _, member = (part.strip() for part in name.partition("-"))
    if match["id"] and names_a_group(team) and " " in member:
        return replace(about, name=member)  # Before Moodle 4.1, each member got a copy.
    if not match["id"] or names_a_group(name):
        return about.as_group()
    if name == "Participant":
        doubt = "The id is anonymous. It matches this assignment's grading worksheet."
        return replace(about, name="").with_doubt(doubt)
    return about
