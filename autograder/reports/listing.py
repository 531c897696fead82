"""A student's whole submission, as the staff page lists it."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup, escape

from autograder.data.filenames import is_code, is_handouts
from autograder.data.results import Place
from autograder.data.text import decode_text
from autograder.reading.cells import read_cells
from autograder.reading.sources import (
    MAX_CODE,
    UnusableFile,
    holds_document,
    is_notebook,
    read_sources,
)

_MOST_FILES = 100
_OTHER_TEXT = 2000  # characters of a file that is not code


class ListedText(NamedTuple):
    """A script, or one cell of a notebook."""

    cell: int | None
    is_python: bool
    html: Markup


class ListedFile(NamedTuple):
    path: str
    note: str  # what is left out of it
    texts: list[ListedText]


@dataclass
class Listing:
    files: list[ListedFile] = field(default_factory=list)
    unlisted: int = 0  # files
    anchors: dict[str, str] = field(default_factory=dict)  # by place, as that is written


def list_work(files: dict[str, bytes], graded: str, places: Iterable[Place]) -> Listing:
    """The graded file comes first, then other code. The lines at `places` are marked."""
    marked: dict[tuple[str, int | None], list[Place]] = defaultdict(list)
    for place in places:
        marked[place.file, place.cell].append(place)
    paths = sorted(
        files, key=lambda path: (path != graded, is_handouts(path), not is_code(path), path)
    )
    blamed = {graded, *(path for path, _ in marked)}
    listing, room = Listing(unlisted=max(len(paths) - _MOST_FILES, 0)), MAX_CODE
    for path in paths[:_MOST_FILES]:
        data, is_work = files[path], path in blamed or is_code(path)
        if is_handouts(path) and path not in blamed:
            listing.files.append(ListedFile(path, "from the handout; not shown", []))
        elif not is_work and (holds_document(data) or b"\0" in data[:1000]):
            listing.files.append(ListedFile(path, f"{len(data):,} bytes; not text", []))
        else:
            allowed = room if is_work else min(room, _OTHER_TEXT)
            left, texts = allowed, []
            note = "without its outputs" if is_work and is_notebook(data) else ""
            for cell, is_python, text in _texts(path, data, is_work):
                html = _as_html(text[:left], marked.get((path, cell), []), listing.anchors)
                texts.append(ListedText(cell, is_python, html))
                if len(text) > left:
                    note, left = f"cut after {allowed:,} characters", 0
                    break
                left -= len(text)
            room -= allowed - left
            listing.files.append(ListedFile(path, note, texts))
    return listing


def _texts(path: str, data: bytes, is_work: bool) -> Iterator[tuple[int | None, bool, str]]:
    """Each with its cell's number, and whether it is Python."""
    if is_work and is_notebook(data):
        if cells := read_cells(data):
            numbered = enumerate(cells, 1)
            yield from ((n, cell.is_code, cell.text) for n, cell in numbered if cell.text.strip())
            return
        with contextlib.suppress(UnusableFile):  # the grader reads more than Jupyter would
            yield from ((each.cell, True, each.text) for each in read_sources(path, data)[path])
            return
    most = MAX_CODE if is_work else _OTHER_TEXT
    head = data[: 4 * most + 4]  # no encoding takes more than four bytes a character
    yield None, is_work, decode_text(head) if is_work else head.decode("utf-8-sig", "replace")


def _as_html(text: str, marked: list[Place], anchors: dict[str, str]) -> Markup:
    """One element a line, which the style sheet numbers. A loop in the template would be slow."""
    lines = str(escape(text.replace("\r\n", "\n").replace("\r", "\n").rstrip())).split("\n")
    starts = ["<span>"] * len(lines)
    own: dict[int, str] = {}  # the anchors in this text, by line
    for place in marked:
        if 0 < place.line <= len(lines) and str(place) not in anchors:
            anchors[str(place)] = own.setdefault(place.line, f"line.{len(anchors) + 1}")
            for number in place.lines[: len(lines) - place.line + 1]:
                starts[number - 1] = '<span class="here">'
    for number, anchor in own.items():
        starts[number - 1] = f'<span class="here" id="{anchor}" tabindex="-1">'
    return Markup("\n</span>".join(start + line for start, line in zip(starts, lines)) + "</span>")
