"""Blackboard: `Homework 1_aquill_attempt_2026-02-03-21-14-09_hw1.py`, and a receipt per attempt."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from os.path import commonprefix

from autograder.lms import limits
from autograder.lms.gradesheets import GradeSheetFormat
from autograder.lms.pieces import Interpretation, Piece, grouped, renamed
from autograder.lms.records import Refused, Submission
from autograder.lms.returning import ReturnFormat
from autograder.lms.tree import File, FolderEntry

GRADE_SHEET = GradeSheetFormat(
    "Blackboard",
    ("username",),
    r"(?P<title>.+?) ?(?:\[Total Pts: (?P<maximum>[\d.,]+)[^]]*\])? ?\|\d+",
    any_separator=False,
    quote_all=True,
)
RETURN = ReturnFormat(
    "Blackboard",
    (
        "Blackboard takes no zip. These pages are named by student, to attach or send one by one.",
        "For a short comment instead, download the assignment's column with its comments included.",
        "Run `autograder export blackboard --into SHEET --comments`, and upload what it writes.",
    ),
)

# The word "attempt" and the receipt's labels are translated, so only positions are relied on.
_NAME = re.compile(
    r"(?P<attempt>(?P<owner>[^_]*_.+?)_(?P<word>[^\W\d_]+)_(?P<stamp>\d{4}(?:-\d\d){5}))"
    r"(?:\.txt|_(?P<file>.+))",
    re.DOTALL,
)
_STUDENT = re.compile(r"[^:]*: ?(?P<name>.*?)(?: ?\((?P<username>[^()]+)\))? *")
_FILE_PAIR = re.compile(r"^\t[^:\n]*: (.+)\n\t[^:\n]*: (.+)$", re.MULTILINE)
_CLOCK = re.compile(r"(\d\d?):(\d\d):\d\d\s?([AP]M)?.* ([A-Z]{3,4}) *\Z")
# CST and IST are left out: each names several zones.
_ZONES = {
    "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "SGT": 8, "HKT": 8, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip


@dataclass(frozen=True)
class _Receipt:
    name: str = ""
    username: str = ""
    date: str = ""
    originals: dict[str, str] = field(default_factory=dict)


def read(folder: str, entries: list[FolderEntry]) -> Interpretation | None:
    found = [(entry, match) for entry in entries if (match := _NAME.fullmatch(entry.name))]
    receipts = {match["attempt"]: _receipt(entry) for entry, match in found if not match["file"]}
    if not receipts and not any(match["word"] == "attempt" for _, match in found):
        return None
    usernames = _usernames([match for _, match in found], receipts)
    pieces = []
    for attempt, own in grouped(found, lambda each: each[1]["attempt"]).items():
        receipt = receipts.get(attempt, _Receipt())
        for entry, match in own:
            name = receipt.originals.get(entry.name, match["file"])
            about = _describe(match, usernames[match["owner"]], receipt)
            pieces.append(Piece(about, renamed(entry, name) if name else None, match["stamp"]))
    return Interpretation(pieces)


def _receipt(entry: FolderEntry) -> _Receipt:
    """What a receipt says. An unreadable one says nothing, and the files' names must do."""
    if not isinstance(entry, File) or entry.size > limits.DATA_FILE_BYTES:
        return _Receipt()
    try:
        lines = entry.read().decode("utf-8-sig", "replace").strip().splitlines()
    except Refused:
        return _Receipt()
    if len(lines) < 3 or not (student := _STUDENT.fullmatch(lines[0][:300])):
        return _Receipt()
    # The true pairs come after anything that the student typed, so they win.
    pairs = _FILE_PAIR.findall("\n".join(lines))
    originals = {stored: re.split(r"[/\\]", original)[-1] for original, stored in pairs}
    originals = {stored: name for stored, name in originals.items() if name.strip(".")}
    return _Receipt(student["name"], student["username"] or "", lines[2][:300], originals)


def _usernames(matches: list[re.Match[str]], receipts: dict[str, _Receipt]) -> dict[str, str]:
    """Splits each `title_username`, although both halves can hold underscores."""
    known = {}
    for match in matches:
        username = receipts.get(match["attempt"], _Receipt()).username
        if username and match["owner"].endswith(f"_{username}"):
            known[match["owner"]] = username
    owners = [match["owner"] for match in matches]
    titles = [owner.removesuffix(username) for owner, username in known.items()]
    shared = commonprefix(titles + [owner[:-1] for owner in owners])
    return {owner: known.get(owner) or owner[shared.rfind("_") + 1 :] for owner in owners}


def _describe(match: re.Match[str], username: str, receipt: _Receipt) -> Submission:
    about = Submission(
        student=username,
        username=username,
        name=receipt.name,
        submitted_at=_submitted_at(match["stamp"], receipt.date),
        origin=match.string,
    )
    if about.submitted_at is None:
        about = about.with_doubt(f"The time of submission, {match['stamp']}, cannot be read.")
    return about.as_group() if receipt.name and not receipt.username else about


def _submitted_at(stamp: str, date: str) -> datetime | None:
    """The time in the file's name, moved to the receipt's clock and zone if it gives them."""
    try:
        when = datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")
        if not (clock := _CLOCK.search(date)):
            return when
        hour, minute, half, zone = clock.groups()
        shown = datetime.strptime(f"{hour}:{minute}{half or ''}", "%I:%M%p" if half else "%H:%M")
        shift = (shown.hour - when.hour) * 60 + shown.minute - when.minute
        if shift % 720:  # Exactly half a day apart is a translated "PM".
            when += timedelta(minutes=(shift + 720) % 1440 - 720)
    except (ValueError, OverflowError):
        return None
    return when.replace(tzinfo=timezone(timedelta(hours=_ZONES[zone]))) if zone in _ZONES else when
