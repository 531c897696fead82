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
_ID_KINDS = {"blackboard": "username", "folder": "id", "gradescope": None}


class Refused(UserError):
    """One student's files cannot safely be read. The message says why."""


class Person(Struct, frozen=True, omit_defaults=True):
    """Someone as one source knows them: a roster, a download or a grade sheet.

    The gradebook stores it as is, so a new field needs a default.
    """

    id: str
    name: str = ""
    # By kind: "email", "username", "sid", a system's name for its own id, or "id" if unknown.
    ids: dict[str, str] = {}
    group: str = ""
    submitted_at: datetime | None = None  # a Moodle worksheet says, and so do some downloads


@dataclass(frozen=True, kw_only=True)
class Submission:
    """One student's latest attempt. What the download does not say is empty or None."""

    student: str  # the id in the download, unique within it
    origin: str  # where in the download the files are
    # Reads the files, by relative path, or raises `Refused`.
    read: Callable[[], dict[str, bytes]] = field(default=dict, compare=False, repr=False)
    name: str = ""
    email: str = ""
    username: str = ""  # the login at Blackboard, Brightspace or GitHub
    sid: str = ""  # the institution's student number
    group: str = ""  # set when `student` is a group whose members the download does not name
    submitted_at: datetime | None = None  # naive where the download gives no time zone
    late: bool | None = None
    serial: int = 0  # higher for a later upload, where the system numbers its files
    attention: tuple[str, ...] = ()  # what the instructor should look at, a sentence each

    def author(self, system: str) -> Person:
        ids = {"sid": self.sid, "username": self.username, "email": self.email}
        if (kind := _ID_KINDS.get(system, system)) and not self.group:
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
    """A class's submissions, ordered by student."""

    system: str
    submissions: list[Submission]
    strays: list[str]  # each file that belongs to nobody, with why


def names_a_group(name: str) -> bool:
    """Group ids look like students' ids, so the name is the only sign."""
    return bool(_GROUP.search(name))
