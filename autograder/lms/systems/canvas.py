"""Canvas: `quillada_LATE_40117_9912034_hw1.py`, which is name, user id, file id and file."""

import re
from collections import Counter

from autograder.lms.gradesheets import GradeSheetFormat
from autograder.lms.pieces import Interpretation, Piece, grouped, renamed
from autograder.lms.records import Submission
from autograder.lms.returning import HandIn, ReturnFormat
from autograder.lms.tree import Folder, FolderEntry, legible

# Its importer takes a byte order mark for part of the first title, and then misreads "LastName".
GRADE_SHEET = GradeSheetFormat(
    "Canvas", ("id",), r"(?P<title>.+?)( \(\d+\))?", excused="EX", byte_order_mark=False
)

# A typed or linked answer has no file id.
_FILE = r"_(?:(?P<file_id>[1-9]\d{0,17})_|(?=(?:text|link)\.html\Z))(?P<file>.+)"
_NAMED = re.compile(r"(?P<name>[^\s.]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)" + _FILE, re.DOTALL)
# A group's name may end in its number, in front of the two ids: `lab_1_40117_9912034_hw1.py`.
_NUMBERED = re.compile(
    r"(?P<name>[^\s.]*?_\d{1,3})(?P<late>)_(?P<id>[1-9]\d{3,})(?=_\d{4,}_|_(?:text|link)\.html)"
    + _FILE,
    re.DOTALL,
)
_ANONYMOUS = re.compile(
    r"(?P<name>)(?P<late>LATE_|late_)?(?P<id>anon_[A-Za-z\d]+)" + _FILE, re.DOTALL
)
_DATE = re.compile(r"20\d\d_\d\d?_|\d\d?_\d\d?_20\d\d(?!\d)|20\d\d[01]\d[0-3]\d_\d{4}(\d\d)?_")
_RESUBMITTED = re.compile(r"(?<=.)-(\d\d?|[\da-f]{8}-[\da-f-]{27})(?=(\.tar)?\.\w+\Z)")
_GROUP = re.compile(r"team|group|_\d+$")
GROUP_WORK = "This looks like a group's work, and Canvas names only one member."


def read(folder: str, entries: list[FolderEntry]) -> Interpretation | None:
    found = [(entry, match) for entry in entries if (match := _parse(entry.name))]
    if all(isinstance(entry, Folder) for entry, _ in found):
        return None
    found = _with_numbered_groups(found)
    if not _are_ids([match for _, match in found]):
        return None
    pieces = []
    for own in grouped(found, lambda each: each[1]["id"]).values():
        for (entry, match), name in zip(own, own_names([match["file"] for _, match in own])):
            pieces.append(Piece(_describe(match), renamed(entry, name)))
    return Interpretation(pieces)


def own_names(names: list[str]) -> list[str]:
    """One student's files, without the suffixes that Canvas adds to a name that it has seen.

    `helper-1.py` must be importable as `helper` again, but `part-1.py` and `part-2.py` are two.
    """
    originals = [_RESUBMITTED.sub("", name) for name in names]
    times = Counter(originals)
    return [original if times[original] == 1 else name for original, name in zip(originals, names)]


def file_name(shown: str) -> str:
    """As a download spells it."""
    return legible(re.sub(r'[/\\:*?"<>|\0]+', "_", shown))


def _parse(name: str) -> re.Match[str] | None:
    anonymous = _ANONYMOUS.fullmatch(name)
    if anonymous and not anonymous["id"].startswith("anon_LATE"):
        return anonymous
    return _NAMED.fullmatch(name)


def _with_numbered_groups(
    found: list[tuple[FolderEntry, re.Match[str]]],
) -> list[tuple[FolderEntry, re.Match[str]]]:
    """Takes a short first number for part of the name, unless others show that ids are as short."""
    short = {match for _, match in found if len(match["id"]) <= 3}
    numbered = {match: _NUMBERED.fullmatch(match.string) for match in short}
    if not all(numbered.values()):
        return found
    return [(entry, numbered.get(match) or match) for entry, match in found]


def _are_ids(matches: list[re.Match[str]]) -> bool:
    """Whether the numbers behave as Canvas's do, rather than as dates or a course's number."""
    users = {match["id"] for match in matches}
    named = {(match["id"], match["name"]) for match in matches}
    uploads = {(match["id"], match["file_id"] or match["file"]) for match in matches}
    dates = sum(bool(_DATE.match(match.string, match.start("id"))) for match in matches)
    if len(users) == 1 and len(matches) > 1 and (len(min(users)) < 3 or len(matches) > 8):
        return False
    return len(named) < 2 * len(users) and len(matches) < 2 * len(uploads) and dates < len(matches)


def _describe(match: re.Match[str]) -> Submission:
    attention = []
    if match.re is _ANONYMOUS:
        attention.append("The id is anonymous. Download again once Canvas shows names.")
    if _GROUP.search(match["name"]):
        attention.append(GROUP_WORK)
    return Submission(
        student=match["id"],
        name=match["name"],
        late=bool(match["late"]),
        serial=int(match["file_id"] or 0),
        origin=match.string,
        attention=tuple(attention),
    )


def _return_paths(hand_in: HandIn) -> list[str]:
    """One for each file. Canvas reads the first two numbers, and shows that file's name."""
    user = hand_in.author.id
    name = re.sub(r"[\W\d_]", "", hand_in.author.name.lower())[:60]
    name = "student" if name in ("", "anon") else name  # after `anon`, it expects no user's id
    who = user if user.startswith("anon_") else f"{name}_{user}"
    pattern = rf"(?:^|_){re.escape(user)}_(\d+)_.*?((?:\.tar)?\.[^\W_]+)\Z"
    files = (re.search(pattern, entry, re.DOTALL) for entry in hand_in.entries)
    return [f"{who}_{file[1]}_feedback{file[2]}" for file in files if file]


RETURN = ReturnFormat(
    "Canvas",
    (
        "Import the grades, from `autograder export canvas --into SHEET`.",
        'On the assignment\'s page, choose "Re-Upload Submissions", and give it the zip. Canvas '
        "lists the files that it ignores: those students have handed in again since.",
        "Upload it once only, as each upload adds a comment. To add a student later, run "
        "`autograder return {assignment} --only STUDENT`.",
    ),
    _return_paths,
)
