"""Work handed in by a group whose members the download does not name."""

import re
from dataclasses import replace

from autograder.lms.records import Submission

_GROUP = re.compile(r"\b(team|group|groupe|gruppe|grupo|équipe)(\b|\d)", re.IGNORECASE)


def names_a_group(name: str) -> bool:
    """Group ids look like students' ids, so the name is the only sign."""
    return bool(_GROUP.search(name))


def as_group(about: Submission) -> Submission:
    doubt = "This looks like a group's work, and the download does not name its members."
    return replace(about, group=about.name).doubting(doubt)
