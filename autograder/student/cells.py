"""A saved notebook, brought up to date with the cells that were run or deleted since."""

import re
import uuid
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

Json = dict[str, Any]  # a notebook or a cell, as nbformat spells it

# Not a parser, since a cell with a syntax error must be recognised too.
_DEFINED = re.compile(r"(?m)^(?:def +|class +|(?=\w+ *=[^=]))(\w+)")


class Execution(NamedTuple):
    """One run of one cell."""

    text: str
    number: int  # its execution count
    on_disk: set[int]  # hashes of the notebooks that were saved at the time
    cell_id: str | None = None  # JupyterLab sends the id in the file; VS Code, one of its own
    deleted: Sequence[str] = ()  # ids of the cells deleted just before. Only JupyterLab tells


def text_of(cell: Json) -> str:
    return "".join(cell.get("source") or "").rstrip()


def code_cells(notebook: Json) -> list[Json]:
    return [cell for cell in notebook["cells"] if cell.get("cell_type") == "code"]


def defined_names(text: str) -> set[str]:
    return set(_DEFINED.findall(text))


def replay(
    notebook: Json,
    saved: Sequence[Execution],
    unsaved: Sequence[Execution],
    questions: Collection[str],
) -> list[int]:
    """Change the notebook as the `unsaved` executions did. Returns the cells that it rewrote.

    The `saved` ones came before the file was written, so they only tell which id means which cell.
    """
    cells: list[Json] = notebook["cells"]
    by_id = {cell["id"]: cell for cell in cells if "id" in cell}
    sends_file_ids = any(each.cell_id in by_id for each in [*saved, *unsaved])
    unclaimed = code_cells(notebook)
    for cell_id, text in {each.cell_id: each.text for each in saved}.items():
        if cell_id and not sends_file_ids and (cell := _find(text, unclaimed, questions, True)):
            by_id[cell_id] = unclaimed.pop(_index(unclaimed, cell))

    deleted: set[str | None] = set()
    rewritten: list[Json] = []
    unplaced = 0  # how many new cells wait at the end, to go above the next old one that runs
    for each in unsaved:
        deleted = (deleted | {*each.deleted}) - {each.cell_id}  # a deletion can be undone
        cell = by_id.get(each.cell_id)
        if cell is None and not (each.cell_id and sends_file_ids):
            cell = _find(each.text, unclaimed, questions)
            if cell and each.cell_id:
                del unclaimed[_index(unclaimed, cell)]
        if cell is None:
            cells.append(cell := _new_cell(notebook, each.cell_id if sends_file_ids else None))
            unclaimed += [] if each.cell_id else [cell]
            unplaced += 1
        elif (position := _index(cells, cell)) < (end := len(cells) - unplaced):
            cells[position:] = cells[end:] + cells[position:end]
            unplaced = 0
        if each.cell_id:
            by_id[each.cell_id] = cell
        if (cell.get("cell_type"), text_of(cell)) != ("code", each.text):
            cell.pop("attachments", None)
            cell.update(cell_type="code", source=each.text, outputs=[])
            rewritten.append(cell)
        cell["execution_count"] = each.number

    gone = {id(cell) for cell_id, cell in by_id.items() if cell_id in deleted}
    cells[:] = [cell for cell in cells if id(cell) not in gone]
    return [number for number, cell in enumerate(cells, 1) if id(cell) in map(id, rewritten)]


def _find(
    text: str, cells: list[Json], questions: Collection[str], exactly: bool = False
) -> Json | None:
    """With no id to go by: the cell with this text, or the likest that this may be an edit of."""
    names = defined_names(text)

    def is_replaced(cell: Json) -> bool:
        old = defined_names(text_of(cell))
        return bool(old and old <= names) or not (old & names).isdisjoint(questions)

    def likeness(cell: Json) -> float:
        return SequenceMatcher(None, text_of(cell).split(), text.split()).ratio()

    same = next((cell for cell in cells if text_of(cell) == text), None)
    return same if same or exactly else max(filter(is_replaced, cells), key=likeness, default=None)


def _new_cell(notebook: Json, cell_id: str | None) -> Json:
    has_ids = notebook.get("nbformat_minor", 0) >= 5  # required from 4.5, and forbidden before
    return {"metadata": {}} | ({"id": cell_id or uuid.uuid4().hex} if has_ids else {})


def _index(cells: list[Json], cell: Json) -> int:
    """Two cells may be equal, so `list.index` won't do."""
    return [id(each) for each in cells].index(id(cell))
