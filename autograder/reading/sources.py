"""A file's bytes as sources: one for a script, one per Python cell for a notebook."""

import json
import re

import msgspec

from autograder.data.program import Source
from autograder.data.results import Status
from autograder.data.text import decode_text, encodable

MAX_CODE = 1_000_000  # characters in one file, not counting a notebook's outputs

_MAX_CHECKED_AFTER = 4  # after one cell, where Otter puts one
_NOTEBOOK = re.compile(rb'[\xef\xbb\xbf\xfe\xff\0\s]*\{[\0\s]*(?:<{7}.*\s*)?"')  # in any encoding
_DOCUMENT = re.compile(rb"%PDF|PK\x03\x04|\x89PNG|\xff\xd8|\xd0\xcf|\{\\rtf|\s*<(?i:!doctype|html)")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
# These run their cell in the notebook's own namespace. `%%timeit` keeps nothing that it defines.
_PYTHON_CELL_MAGICS = {"time", "capture", "prun", "debug", "memit"}
_COLAB_CELL = re.compile(r"# Commented out IPython magic.*\n# %%.*\n(?:#.*\n?)*")
# What git leaves in a file: our side, perhaps the common ancestor, and their side.
_LINES = rb"((?:(?![<|=>]{7}).*\n)*+)"
_CONFLICT = re.compile(
    rb"(?m)^<{7}.*\n%b(?:\|{7}.*\n%b)?={7}.*\n%b>{7}.*\n?" % (_LINES, _LINES, _LINES)
)


class UnusableFile(Exception):
    def __init__(self, status: Status, message: str) -> None:
        self.status, self.message = status, message


class Cell(Source, frozen=True):
    count: int = 0  # the execution count that Jupyter shows beside it; 0 if it has none
    is_handouts: bool = False  # it came with the notebook: its set-up, a check or the experiment
    test_id: str = ""  # nbgrader's name for it, if it is one of that tool's tests
    checked_after: tuple[str, ...] = ()  # Otter's questions that end here, and have no check cell


class _SavedCell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] | None = None
    input: str | list[str] | None = None  # nbformat 3
    metadata: object = None
    execution_count: object = None


class _SavedNotebook(msgspec.Struct):
    cells: list[_SavedCell] = []
    worksheets: list["_SavedNotebook"] = []  # nbformat 3


def is_notebook(data: bytes) -> bool:
    return bool(_NOTEBOOK.match(data))


def holds_document(data: bytes) -> bool:
    """A PDF, a picture, a word processor's file or a web page, whatever its name."""
    return bool(_DOCUMENT.match(data))


def read_sources(path: str, data: bytes) -> dict[str, list[Source]]:
    """The sources of this file, and of those that its `%%writefile` cells write.

    A notebook with a merge conflict counts as two files, one for each side.
    """
    if not is_notebook(data):
        _check_size(path, len(data) // 4)  # no encoding takes more than four bytes a character
        text = _normalise(decode_text(data))
        _check_size(path, len(text))
        return {path: [Source(path, _COLAB_CELL.sub(_uncomment, text))]}

    sides = [data]
    if b"\n<<<<<<<" in data:
        sides = [_CONFLICT.sub(side, data) for side in (rb"\1", rb"\3")]
    notebooks = [notebook for side in sides if (notebook := _decode_notebook(side))]
    if not notebooks:
        raise UnusableFile(
            "unreadable",
            f"{path} is cut short or damaged, so it is not a notebook. Hand in an earlier copy, "
            "such as the one in .ipynb_checkpoints, or paste your code into a new notebook.",
        )
    files: dict[str, list[Source]] = {}
    for name, notebook in zip([path, f"{path} (their side of a merge conflict)"], notebooks):
        files = _read_cells(name, notebook) | files
    return files


def write_notebook(cells: list[str], after: bytes = b"{}") -> bytes:
    """A notebook with these code cells at its end."""
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": []} | json.loads(after)
    blank: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    notebook["cells"] += [blank | {"source": cell} for cell in cells]
    return json.dumps(notebook, indent=1).encode()


def _read_cells(path: str, notebook: _SavedNotebook) -> dict[str, list[Source]]:
    saved = notebook.cells or [cell for sheet in notebook.worksheets for cell in sheet.cells]
    cells = [
        Cell(
            path,
            _normalise("".join(text)),
            number,
            _count(cell.execution_count),
            "otter_ignore" in str(cell.metadata),
            _test_id(cell.metadata),
            _checked_after(cell.metadata),
        )
        for number, cell in enumerate(saved, 1)
        if cell.cell_type == "code" and (text := cell.source or cell.input)
    ]
    _check_size(path, sum(len(cell.text) for cell in cells))
    files: dict[str, list[Source]] = {path: []}
    for cell in cells:
        magic = _CELL_MAGIC.match(cell.text)
        if not magic or magic[1] in _PYTHON_CELL_MAGICS:
            files[path].append(cell)
        elif magic[1] in ("writefile", "file") and magic[2].rstrip().endswith(".py"):
            *options, name = magic[2].split()
            earlier = files.get(name, []) if options else []  # the only option is to append
            files[name] = [*earlier, cell]
    return files


def _count(saved: object) -> int:
    return saved if isinstance(saved, int) and 0 < saved < 2**63 else 0


def _test_id(metadata: object) -> str:
    match metadata:
        case {"nbgrader": {"grade": True, "grade_id": str(name), **rest}}:
            return "" if rest.get("solution") else _normalise(name)
    return ""


def _checked_after(metadata: object) -> tuple[str, ...]:
    match metadata:
        case {"otter": {"tests": list(names)}}:
            return tuple(_normalise(str(name)) for name in names[:_MAX_CHECKED_AFTER])
    return ()


def _decode_notebook(data: bytes) -> _SavedNotebook | None:
    try:
        try:
            return msgspec.json.decode(data, type=_SavedNotebook)  # skips outputs unbuilt
        except ValueError:  # not UTF-8, or not strict JSON (a NaN among the outputs, say)
            return msgspec.convert(json.loads(decode_text(data), strict=False), _SavedNotebook)
    except (ValueError, RecursionError):
        return None


def _check_size(path: str, characters: int) -> None:
    if characters > MAX_CODE:
        raise UnusableFile("refused", f"{path} holds more than {MAX_CODE:,} characters of code.")


def _normalise(text: str) -> str:
    text = encodable(text)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").replace("\ufeff", "")


def _uncomment(cell: re.Match[str]) -> str:
    """Colab's export to a script comments out the whole of a `%%time` cell."""
    return re.sub(r"\n# ?", "\n", cell[0])
