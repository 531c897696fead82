"""A plain folder: each subfolder, or each file without its extension, is a student."""

import re

from autograder.data import filenames
from autograder.lms import limits
from autograder.lms.pieces import Interpretation, Piece, grouped, renamed
from autograder.lms.records import Refused, Submission
from autograder.lms.returning import PAGE, HandIn, ReturnFormat
from autograder.lms.tree import File, Folder, FolderEntry, Hazard

SYSTEM = "folder"

_PAPERWORK = {"index", "instructions", "notes", "readme", "roster", "rubric", "syllabus"}
_SIGN_OF_CODE = re.compile(rb'def \w+ ?\(|"cell_type"')


def read(entries: list[FolderEntry]) -> Interpretation:
    # A name with a slash is a path that leads out of the download, so it is nobody's.
    inside = (entry for entry in entries if "/" not in entry.name)
    return Interpretation(
        [
            Piece(
                Submission(student=student, origin=entry.name),
                renamed(entry, None) if len(own) == 1 else entry,
            )
            for student, own in grouped(inside, student_of).items()
            if any(map(_is_handed_in, own))
            for entry in own
        ]
    )


def student_of(entry: FolderEntry) -> str:
    return entry.name if isinstance(entry, Folder) else filenames.stem(entry.name)


def _is_handed_in(entry: FolderEntry) -> bool:
    if isinstance(entry, Folder) or filenames.may_hold_code(entry.name):
        return True
    if student_of(entry).lower() in _PAPERWORK:
        return False
    if isinstance(entry, Hazard) or filenames.is_document(entry.name):
        return True
    return filenames.is_text(entry.name) and _could_be_code(entry)


def _could_be_code(file: File) -> bool:
    """Tells a script saved as `ada.txt` from a note. In doubt, the student gets a row."""
    if not 0 < file.size <= limits.DATA_FILE_BYTES:
        return True
    try:
        return bool(_SIGN_OF_CODE.search(file.read().replace(b"\0", b"")))  # UTF-16 has the zeros.
    except Refused:
        return True


def _return_paths(hand_in: HandIn) -> list[str]:
    """In the student's folder or clone, or else beside their file."""
    entry = hand_in.entries[0]
    above = re.match(rf"(.*?/)??(?={re.escape(entry)}(, |\Z))", hand_in.origin, re.DOTALL)
    is_file = entry != hand_in.author.id and (
        filenames.may_hold_code(entry) or filenames.is_document(entry) or entry.endswith(".txt")
    )
    stem = filenames.stem(entry) if is_file else entry
    is_beside = is_file and f"{stem}.html" not in hand_in.paths
    path = (above[0] if above else "") + (f"{stem}.html" if is_beside else f"{stem}/{PAGE}")
    return [path.replace("\\", "_")]  # on Windows, it would lead to another folder


RETURN = ReturnFormat(
    "a folder",
    (
        "Unzip it in the folder of submissions. Each page lands in its student's folder, or beside "
        "their file.",
        "Hand each student their own. In git clones, commit the page and push it.",
    ),
    _return_paths,
)
