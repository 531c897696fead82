"""Moodle: `Ada Quill_5531_assignsubmission_file`, as a folder or in front of a file's name."""

import re

from autograder.intake.attempts import Piece, Reading, renamed
from autograder.intake.records import Submission
from autograder.intake.tree import Entry

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z\d]+(?:_(?P<file>.*))?", re.DOTALL
)
_GROUP = re.compile(r"\b(team|group|groupe|gruppe|grupo|équipe)(\b|\d)", re.IGNORECASE)


def read(folder: str, entries: list[Entry]) -> Reading:
    return Reading(
        [
            Piece(_describe(match), renamed(entry, match["file"]))
            for entry in entries
            if (match := _NAME.fullmatch(entry.name)) and (match["id"] or match["name"])
        ]
    )


def _describe(match: re.Match[str]) -> Submission:
    name, group, attention = match["name"], "", []
    team, _, member = name.partition("-")
    if match["id"] and _GROUP.search(team) and " " in member.strip():
        name = member.strip()  # Before Moodle 4.1, each member got a copy.
    elif not match["id"] or _GROUP.search(name):
        group = name
        attention.append("This looks like a group's work, and Moodle does not name its members.")
    elif name == "Participant":
        name = ""
        attention.append("The id is anonymous. It matches this assignment's grading worksheet.")
    return Submission(
        student=match["id"] or name,
        name=name,
        group=group,
        origin=match.string,
        attention=tuple(attention),
    )
