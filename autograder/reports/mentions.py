"""What `similar` last found, kept so that the class report need compare nothing."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from autograder.gradebook.book import Book
from autograder.reports.files import RECORDS, write_atomically


class Mention(Struct, frozen=True):
    """A strong pair."""

    number: int  # on the page of pairs
    text: str
    works: list[str]  # the digests that it holds for


class Compared(Struct, frozen=True):
    works: set[str]  # all that were compared
    mentions: list[Mention]


class Standing(NamedTuple):
    """What still holds of a comparison."""

    mentions: list[Mention]
    uncompared: int  # works that have come since


def page_name(assignment: str) -> str:
    return f"{assignment}-similar.html"


def save_comparison(out: Path, name: str, comparison: Compared) -> None:
    write_atomically(_path(out, name), msgspec.msgpack.encode(comparison))


def last_comparison(out: Path, book: Book, name: str) -> Standing | None:
    """Without the pairs whose work no longer counts. None if there is no page to link to."""
    try:
        last = msgspec.msgpack.decode(_path(out, name).read_bytes(), type=Compared)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    if not (out / page_name(name)).exists():
        return None
    entries = book.entries[name].values()
    works = {e.attempt.work for e in entries if e.attempt and not e.attempt.refusal}
    mentions = [mention for mention in last.mentions if works.issuperset(mention.works)]
    return Standing(mentions, len(works - last.works))


def _path(out: Path, name: str) -> Path:
    return out / RECORDS / f"{name}.similar"
