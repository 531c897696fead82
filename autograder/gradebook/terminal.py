"""Prints text that came from users as text, whatever it holds."""

import sys
from collections.abc import Iterable

LISTED = 15


def printable(text: str) -> str:
    """One line, with control characters spelled out so that a terminal can't obey them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(*lines: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding))


def say_list(heading: str, items: Iterable[str], rest: str = "", most: int | None = LISTED) -> None:
    """Nothing if there are no items. `rest` says where to find those past the `most`."""
    items = list(items)
    if items:
        say("", f"{heading} ({len(items)}):", *(f"  {item}" for item in items[:most]))
    if most and len(items) > most:
        say(f"  ... and {len(items) - most} more{rest}")
