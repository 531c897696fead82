"""Times as Gradescope and GitHub write them: `2026-02-04 02:14:09.938335000 Z`."""

import re
from dataclasses import replace
from datetime import datetime

from autograder.lms.records import Submission


def dated(about: Submission, text: str) -> Submission:
    """The submission with that time. An empty text means that none was recorded."""
    iso = re.sub(r" (?=Z|[+-]\d)", "", text.strip().replace("UTC", "Z"))
    try:
        return replace(about, submitted_at=datetime.fromisoformat(iso)) if iso else about
    except ValueError:
        return about.doubting(f"The time of submission, {text}, cannot be read.")
