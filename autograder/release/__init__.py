"""Turn an assignment into what students and grading services are given."""

import re
from pathlib import Path


def template(file: str, /, **blanks: object) -> str:
    """A file from templates/, with each `@blank@` filled in."""
    text = (Path(__file__).with_name("templates") / f"{file}.in").read_text("utf-8")
    return re.sub(r"@(\w+)@", lambda blank: str(blanks[blank[1]]), text)
