"""What a download holds, whichever system it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.data.errors import UserError


class Refused(UserError):
    """One student's files cannot safely be read. The message says why."""


@dataclass(frozen=True, kw_only=True)
class Submission:
    """One student's latest attempt. What the download does not say is empty or None."""

    student: str
    """The id in the download, unique within it."""
    origin: str
    """Where in the download the files are."""
    read: Callable[[], dict[str, bytes]] = field(default=dict, compare=False, repr=False)
    """Reads the files, by relative path, or raises `Refused`."""
    name: str = ""
    email: str = ""
    username: str = ""
    """The login at Blackboard, Brightspace or GitHub."""
    sid: str = ""
    """The institution's student number."""
    group: str = ""
    """Set when `student` stands for a group whose members the download does not name."""
    submitted_at: datetime | None = None
    """Naive where the download gives no time zone."""
    late: bool | None = None
    serial: int = 0
    """Higher for a later upload, where the system numbers its files but does not date them."""
    attention: tuple[str, ...] = ()
    """What the instructor should look at, a sentence each."""

    def doubting(self, doubt: str) -> "Submission":
        return replace(self, attention=(*self.attention, doubt))


@dataclass(frozen=True)
class Download:
    """A class's submissions, ordered by student."""

    system: str
    submissions: list[Submission]
    strays: list[str]
    """Each file that belongs to nobody, with why."""
