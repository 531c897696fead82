"""Prints text that came from users as text, whatever it holds."""

import sys
from collections.abc import Iterable

from autograder.data.text import printable

LISTED = 15


def say(*lines: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        print(printable(line, one_line=True).encode(encoding, "backslashreplace").decode(encoding))


def say_list(heading: str, items: Iterable[str], rest: str = "", most: int | None = LISTED) -> None:
    """Nothing if there are no items. `rest` says where to find those past the `most`."""
    items = list(items)
    if items:
        say("", f"{heading} ({len(items)}):", *(f"  {item}" for item in items[:most]))
    if most and len(items) > most:
        say(f"  ... and {len(items) - most} more{rest}")
