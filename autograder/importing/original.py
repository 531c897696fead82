"""An assignment as another tool has it, in terms that both tools share."""

import contextlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode, v4

from autograder.data.errors import UserError
from autograder.data.filenames import is_junk
from autograder.data.text import decode_text
from autograder.reading.sources import MAX_CODE

MAX_BYTES = 200 << 20  # of a notebook, with its outputs
MAX_CELLS = 5_000
MAX_POINTS = 100_000  # of one test
CHECKED = "question"  # in a check cell's metadata, until it is written
RETURN_VALUES = "\nreturn values"  # ends a test whose values are compared with the reference's


class Phrasing(NamedTuple):
    """One way to put a test as the body of a function."""

    code: str
    judge: str = ""  # the code of one, for what it returns
    note: str = ""  # for the instructor, if this one is used


@dataclass(eq=False)
class OriginalTest:
    question: str
    cell: int
    points: float
    is_hidden: bool
    phrasings: list[Phrasing]  # the first that the reference passes is used
    title: str = ""
    hint: str = ""
    optional: tuple[str, ...] = ()  # names that are None if the notebook lacks them

    @property
    def as_cell(self) -> str:
        """Its code, as it would stand in a notebook."""
        return self.phrasings[-1].code.removesuffix(RETURN_VALUES)


class ManualQuestion(NamedTuple):
    points: float
    is_code: bool
    model_answer: str


@dataclass
class Original:
    path: Path
    # Each has a check cell where a question's tests were.
    reference: list[NotebookNode] = field(default_factory=list)
    starter: list[NotebookNode] = field(default_factory=list)
    tests: list[OriginalTest] = field(default_factory=list)
    written: dict[str, ManualQuestion] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    secret_files: dict[str, bytes] = field(default_factory=dict)
    requirements: list[str] = field(default_factory=list)  # as pip names them
    before_each_cell: str = ""
    tests_share_names: bool = False  # they are cells of the notebook, with its global names
    notes: dict[str, list[int]] = field(default_factory=dict)  # each with its cells

    @property
    def all_files(self) -> dict[str, bytes]:
        return self.files | self.secret_files

    def note(self, text: str, *cells: int) -> None:
        self.notes.setdefault(text, []).extend(cells)

    def refuse(self, cell: int, why: str) -> UserError:
        return UserError(f"{self.path}, cell {cell}: {why}")

    def points(self, value: Any, cell: int) -> float:
        with contextlib.suppress(ValueError, TypeError, OverflowError):
            if 0 <= (points := float(value or 0)) < MAX_POINTS:
                return points
        raise self.refuse(cell, f"its points must be a number, 0 or more and under {MAX_POINTS:,}")

    def read_files(self, path: Path, name: str, above: tuple[Path, ...] = ()) -> dict[str, bytes]:
        """A file under this name, or a folder's files below it. Both tools follow links."""
        real = path.resolve() if path.exists() else None
        if not real or real in above or is_junk(path.name):
            return {}
        if self.path.resolve().is_relative_to(real):
            raise UserError(f"{path} can't go with the assignment: it holds {self.path} itself")
        if not path.is_dir():
            return {name: path.read_bytes()} if path.is_file() else {}
        files: dict[str, bytes] = {}
        for each in sorted(path.iterdir()):
            files |= self.read_files(each, f"{name}/{each.name}", (*above, real))
        return files


def read_notebook(path: Path) -> NotebookNode:
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give the instructor's notebook")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES >> 20} MB. Clear the outputs of its plots")
    try:
        text = json.dumps(json.loads(decode_text(path.read_bytes())), ensure_ascii=False)
        text = text.encode(errors="replace").decode()  # no file can hold half a character
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        for cell in notebook.cells:
            cell.source = re.sub("\r\n?", "\n", cell.source.replace("\0", ""))
            cell.cell_type, cell.metadata.get("tags")  # noqa: B018 (a damaged cell lacks them)
        kernel = notebook.metadata.get("kernelspec", {})
        language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name")
    except Exception:  # nbformat raises many kinds
        raise UserError(f"{path} is not a Jupyter notebook, or is damaged") from None
    if not str(language or "python").lower().startswith("python"):
        raise UserError(f"{path} is in {language}, and only Python can be graded")
    if len(notebook.cells) > MAX_CELLS:
        raise UserError(f"{path} has more than {MAX_CELLS:,} cells")
    if sum(len(cell.source) for cell in notebook.cells if cell.cell_type == "code") > MAX_CODE:
        raise UserError(f"{path} holds more than {MAX_CODE:,} characters of code")
    return notebook


def write_notebook(cells: Iterable[NotebookNode]) -> bytes:
    """With no outputs, and none of the original's own metadata, which may hold tests."""
    clean = []
    for number, cell in enumerate(cells):
        made = {"cell_type": cell.cell_type, "id": f"cell-{number}", "source": cell.source}
        kept = ("tags", "nbgrader", "numgrade", "editable", "deletable")
        made["metadata"] = {key: cell.metadata[key] for key in kept if key in cell.metadata}
        if cell.cell_type == "code":
            made |= {"outputs": [], "execution_count": None}
        elif shown := {k: v for k, v in cell.get("attachments", {}).items() if _shows(cell, k)}:
            made["attachments"] = shown
        clean.append(nbformat.from_dict(made))
    notebook = v4.new_notebook()
    notebook.metadata.kernelspec = dict(display_name="Python 3", language="python", name="python3")
    notebook.cells = clean
    return (v4.writes(notebook) + "\n").encode(errors="replace")


def _shows(cell: NotebookNode, attachment: str) -> bool:
    return f"attachment:{attachment}" in cell.source.replace("%20", " ")


def check_cell(question: str) -> NotebookNode:
    code = f"grader.check({json.dumps(question, ensure_ascii=False)})"
    return v4.new_code_cell(code, metadata={"tags": ["otter_ignore"], CHECKED: question})


def as_model_answer(cells: Iterable[NotebookNode]) -> str:
    parts = [f"```python\n{c.source}\n```" if c.cell_type == "code" else c.source for c in cells]
    return "\n\n".join(parts).strip()
