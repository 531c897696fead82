"""A file's bytes as sources: one for a script, one per Python cell for a notebook."""

import json
import re
from collections.abc import Iterator

import msgspec

from autograder.data.program import Source
from autograder.data.results import Status
from autograder.data.text import decode_text

MAX_CODE = 1_000_000  # characters in one file, not counting a notebook's outputs

_NOTEBOOK = re.compile(rb'[\xef\xbb\xbf\xfe\xff\0\s]*\{[\0\s]*"')  # in any encoding
_DOCUMENT = re.compile(rb"%PDF|PK\x03\x04|\x89PNG|\xff\xd8|\xd0\xcf|\{\\rtf|\s*<(?i:!doctype|html)")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun", "debug", "memit", "python", "python3"}
_COLAB_CELL = re.compile(r"# Commented out IPython magic.*\n# %%.*\n(?:#.*\n?)*")


class UnusableFile(Exception):
    def __init__(self, status: Status, message: str) -> None:
        self.status, self.message = status, message


class Cell(Source, frozen=True):
    run: int = 0  # when the student last ran it, counted from 1; 0 if that is unknown


class HandoutCell(Cell, frozen=True):
    """A cell that came with the notebook: its set-up, its checks or its experiment."""


class _Cell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] | None = None
    input: str | list[str] | None = None  # nbformat 3
    metadata: object = None
    execution_count: object = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell] = []
    worksheets: list["_Notebook"] = []  # nbformat 3


def is_notebook(data: bytes) -> bool:
    return bool(_NOTEBOOK.match(data))


def is_document(data: bytes) -> bool:
    """A PDF, a picture, a word processor's file or a web page, whatever its name."""
    return bool(_DOCUMENT.match(data))


def is_blank(data: bytes) -> bool:
    return not data or data.isspace()


def read_sources(path: str, data: bytes) -> dict[str, list[Source]]:
    """The sources of this file, and of those that its `%%writefile` cells write."""
    if not is_notebook(data):
        _check_size(path, len(data) // 4)  # no encoding takes more than four bytes a character
        text = _normalise(decode_text(data))
        _check_size(path, len(text))
        return {path: [Source(path, _COLAB_CELL.sub(_uncomment, text))]}

    cells = list(_code_cells(path, data))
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


def _code_cells(path: str, data: bytes) -> Iterator[Source]:
    try:
        notebook = _decode_notebook(data)
    except (ValueError, RecursionError):
        message = f"{path} is a damaged notebook. Open it in Jupyter and save it again."
        raise UnusableFile("unreadable", message) from None
    cells = notebook.cells or [cell for sheet in notebook.worksheets for cell in sheet.cells]
    for number, (cell, run) in enumerate(zip(cells, _runs(cells)), 1):
        if cell.cell_type == "code" and (text := cell.source or cell.input):
            kind = HandoutCell if "otter_ignore" in str(cell.metadata) else Cell
            yield kind(path, _normalise("".join(text)), number, run)


def _runs(cells: list[_Cell]) -> list[int]:
    """A count that repeats shows a restart, across which counts say nothing about order."""
    runs = [count if isinstance(count := cell.execution_count, int) else 0 for cell in cells]
    known = list(filter(None, runs))
    return runs if len(set(known)) == len(known) else [0] * len(runs)


def _decode_notebook(data: bytes) -> _Notebook:
    try:
        return msgspec.json.decode(data, type=_Notebook)  # skips outputs without building them
    except ValueError:  # not UTF-8, or not strict JSON (a NaN among the outputs, say)
        return msgspec.convert(json.loads(decode_text(data), strict=False), _Notebook)


def _check_size(path: str, characters: int) -> None:
    if characters > MAX_CODE:
        raise UnusableFile("refused", f"{path} holds more than {MAX_CODE:,} characters of code.")


def _normalise(text: str) -> str:
    text = text.encode(errors="replace").decode()  # JSON can spell half a character
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").replace("\ufeff", "")


def _uncomment(cell: re.Match[str]) -> str:
    """Colab's export to a script comments out the whole of a `%%time` cell."""
    return re.sub(r"\n# ?", "\n", cell[0])
