"""People, submissions and downloads, whichever system they came from."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from msgspec import Struct

from autograder.data.errors import UserError

_GROUP = re.compile(r"\b(team|group|groupe|gruppe|grupo|équipe)(\b|\d)", re.IGNORECASE)
# The kind of id that `Submission.student` is, where that is not the system's own kind.
# Gradescope's is always also given as a student number or an email.
_ID_KINDS = {"blackboard": "username", "folder": "id", "git": "id", "gradescope": None}


class Refused(UserError):
    """One student's files cannot safely be read. The message says why."""


class Person(Struct, frozen=True, omit_defaults=True):
    """Someone as one source knows them: a roster, a download or a grade sheet.

    Each field is a column of the store, so a new one needs a new format.
    """

    id: str
    name: str = ""
    # By kind: "email", "username", "sid", "github", an LMS's name for its own id, "id" if unknown.
    ids: dict[str, str] = {}
    group: str = ""
    submitted_at: datetime | None = None  # a Moodle worksheet says, and so do some downloads
    extension: datetime | None = None  # a deadline of their own, granted in the LMS
    draft: bool = False  # they uploaded their work, but never submitted it


@dataclass(frozen=True, kw_only=True)
class Submission:
    """One attempt by one student. What the download does not say is empty or None."""

    student: str  # the id in the download
    origin: str  # where in the download the files are
    entries: tuple[str, ...] = ()  # their names there, which an LMS wants back on feedback
    # Reads the files, by relative path, or raises `Refused`.
    read: Callable[[], dict[str, bytes]] = field(default=dict, compare=False, repr=False)
    name: str = ""
    email: str = ""
    username: str = ""  # the login at Blackboard or Brightspace
    sid: str = ""  # the institution's student number
    ids: dict[str, str] = field(default_factory=dict)  # by kind, if `student` is not the usual one
    group: str = ""  # set when `student` is a group whose members the download does not name
    submitted_at: datetime | None = None  # naive where the download gives no time zone
    late: bool | None = None
    serial: int = 0  # higher for a later upload: Canvas's file id, or the time in Moodle's zip
    attention: tuple[str, ...] = ()  # what the instructor should look at, a sentence each

    def author(self, system: str) -> Person:
        ids = {"sid": self.sid, "username": self.username, "email": self.email} | self.ids
        if (kind := _ID_KINDS.get(system, system)) and not self.group and not self.ids:
            ids[kind] = self.student
        ids = {kind: value for kind, value in ids.items() if value}
        return Person(self.student, self.name, ids, self.group, self.submitted_at)

    def with_doubt(self, doubt: str) -> "Submission":
        return replace(self, attention=(*self.attention, doubt))

    def as_group(self) -> "Submission":
        doubt = "This looks like a group's work, and the download does not name its members."
        return replace(self, group=self.name).with_doubt(doubt)

    def dated(self, text: str) -> "Submission":
        """With a time, if any, as Gradescope and GitHub write it: `2026-02-04 02:14:09 UTC`."""
        iso = re.sub(r" (?=Z|[+-]\d)", "", text.strip().replace("UTC", "Z"))
        try:
            return replace(self, submitted_at=datetime.fromisoformat(iso)) if iso else self
        except ValueError:
            return self.with_doubt(f"The time of submission, {text}, cannot be read.")


@dataclass(frozen=True)
class Download:
    """A class's submissions, ordered by student and then from first to last."""

    system: str
    submissions: list[Submission]
    strays: list[str]  # each file that belongs to nobody, with why

    @property
    def students(self) -> set[str]:
        return {submission.student for submission in self.submissions}


def kind_of_identifier(identifier: str) -> str:
    """The instructor chose what GitHub Classroom's roster holds: emails, numbers or names."""
    if "@" in identifier:
        return "email"
    return "sid" if any(map(str.isdigit, identifier)) else "name"


def names_a_group(name: str) -> bool:
    """Group ids look like students' ids, so the name is the only sign."""
    return bool(_GROUP.search(name))
