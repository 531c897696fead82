"""Brightspace: `70311-48220 - Ada Quill - Feb 3, 2026 914 PM`, as a folder or before ` - file`."""

import re
from dataclasses import replace
from datetime import datetime

from autograder.lms.gradesheets import GradeSheetFormat
from autograder.lms.pieces import Interpretation, Piece, renamed
from autograder.lms.records import Submission, names_a_group
from autograder.lms.returning import PAGE, HandIn, ReturnFormat
from autograder.lms.tree import FolderEntry

GRADE_SHEET = GradeSheetFormat(
    "Brightspace",
    ("orgdefinedid", "username"),
    r"(?P<title>.+?) Points Grade(?: <(?:[^>]*?MaxPoints: ?(?P<maximum>[\d.,]*\d))?[^>]*>)?",
    any_separator=False,
)

# Some sites put the institution's own code for a student before the name.
# Names and files can hold " - " too, so the date is the anchor. Unzipping may replace its colon.
_NAME = re.compile(
    r"(?P<first>\d+)-(?P<second>\d+) - (?:(?P<code>[^\W_]*\d[\w.@]*) - )?(?P<name>.+?) ?- "
    r"(?P<date>(?P<day>[^-]{3,24}?)\s(?P<year>20\d\d),?\s(?P<hour>\d\d?)\D?(?P<minute>\d\d)"
    r"(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\.?)?)(?: - (?P<file>.+))?",
    re.DOTALL,
)
_WITH_USERNAME = re.compile(
    r"(?!(?:al|bin|d[aeiou]s?|del|el|l[ae]|te[nr]|v[ao]n) )([a-z\d][a-z\d._@-]*) (\S+ .+)"
)


def read(folder: str, entries: list[FolderEntry]) -> Interpretation:
    found = [(entry, match) for entry in entries if (match := _NAME.fullmatch(entry.name))]
    # One number is the student's. The other is the assignment's, and the same for everyone.
    number = max("first", "second", key=lambda which: len({match[which] for _, match in found}))
    described = [(entry, match, _describe(match, match[number])) for entry, match in found]
    undated = {about.student for _, _, about in described if about.submitted_at is None}
    pieces = [
        Piece(
            about,
            renamed(entry, match["file"]),
            "" if about.student in undated else str(about.submitted_at),
        )
        for entry, match, about in described
    ]
    return Interpretation(pieces, [entry.name for entry in entries if entry.name == "index.html"])


def _describe(match: re.Match[str], student: str) -> Submission:
    both = _WITH_USERNAME.fullmatch(match["name"])
    username, name = both.groups() if both and not both[2][0].islower() else ("", match["name"])
    when = _submitted_at(match)
    about = Submission(
        student=student, name=name, username=username, submitted_at=when, origin=match.string
    )
    if code := match["code"]:
        about = replace(about, student=code, ids={"id": code, "brightspace": student})
    if when is None:
        about = about.with_doubt(
            f"The date {match['date']} cannot be read, so attempts are pooled."
        )
    return about.as_group() if names_a_group(name) else about


def _submitted_at(match: re.Match[str]) -> datetime | None:
    """The day and the month come in either order. A month is known by its first three letters."""
    day = " ".join(re.findall(r"\d+", match["day"]))
    month = re.sub(r"[\W\d]", "", match["day"])[:3]
    clock, layout = f"{match['hour']}:{match['minute']}", "%H:%M"
    if match["half"]:
        clock, layout = f"{clock} {match['half']}M", "%I:%M %p"
    try:
        return datetime.strptime(f"{match['year']} {month} {day} {clock}", f"%Y %b %d {layout}")
    except ValueError:
        return None


def _return_paths(hand_in: HandIn) -> list[str]:
    """Under the download's own folder, which is a student's or a group's."""
    match = _NAME.fullmatch(hand_in.entries[0])
    return [f"{match.string[: match.end('date')]}/{PAGE}"] if match else []


RETURN = ReturnFormat(
    "Brightspace",
    (
        "In the assignment's list of submissions, choose Add Feedback Files, and give it the zip.",
        "The pages arrive as drafts. Publish the feedback.",
        "Import the grades, from `autograder export brightspace --into SHEET`.",
    ),
    _return_paths,
)
