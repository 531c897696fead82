"""Check and hand in from a running notebook: `grader.check` and `otter check` end up here.

The cells that were run are marked as a notebook, in a worker, so a loop cannot hang the kernel.
"""

import atexit
import functools
import html
import re
import sys
from typing import Any

from IPython import get_ipython

from autograder.data.errors import UserError
from autograder.marking.wording import advice, explain_question
from autograder.reading import read_program
from autograder.reading.sources import UnusableFile, read_sources, write_notebook
from autograder.student import handing, layout
from autograder.student.practice import Practice
from autograder.worker.spawn import Spawner

_DEFINED = re.compile(r"(?m)^(?:def +|class +|(?=\w+ *=))(\w+)")
_OTTER_NOISE = re.compile(r"(?m)^Public checks message: |^ *Public checks result:\n(.*\n){4}|^ {6}")


def check(question: str) -> None:
    """The body of an Otter test."""
    practice, files, cells = _practice(), layout.own_files(layout.FOLDER), _cells_run()
    # `otter check` runs a script between two cells of its own. The script's name says more.
    scripts = [name for name in files if name.endswith(".py")] if len(cells) == 3 else []
    name = next((name for name in scripts if _cells(name, files) == {cells[1]}), None)
    if not name:
        name = f"{practice.brief.name}.ipynb"
        files[name] = write_notebook(cells)
    program = read_program(files, practice.brief, name)
    if program.status == "wrong assignment":
        raise AssertionError(f"\nNot attempted. Run the cell that defines {question} first.")
    card = practice.scorecard(program)
    result = card.result(question)
    if result.failures:
        raise AssertionError("\n".join(["", *explain_question(result), card.total([result])]))
    for remark in advice(result):
        print(remark)


def hand_in() -> None:
    """Write the file to upload: the saved notebook, with whatever was run but is not in it."""
    practice, files = _practice(), layout.own_files(layout.FOLDER)
    latest = {name: cell for cell in _cells_run() for name in _DEFINED.findall(cell)}
    in_force = {*latest.values()}
    usual = f"{practice.brief.name}.ipynb"
    saved = {name: _cells(name, files) for name in files if name.endswith(".ipynb")}
    name = max(saved, key=lambda name: (len(saved[name] & in_force), name == usual), default=usual)
    if not in_force <= saved.get(name, set()):
        print(
            f"The saved {name} differs from the cells that you ran, so those are added at its end."
            "\nIf you have edited a cell since you ran it, run it, and then this one again.\n"
        )
        files[name] = write_notebook(_cells_run(), after=files[name] if saved.get(name) else b"{}")
    try:
        path = handing.hand_in(practice, files, name)
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
    else:
        if "google.colab" in sys.modules:
            from google.colab import files as colab

            colab.download(str(path))


@functools.cache
def _practice() -> Practice:
    """One for the kernel's life, so that its worker is ready for the next check."""
    practice = Practice.in_folder(layout.FOLDER, Spawner(reuse=True))
    atexit.register(practice.close)
    # A kernel that is told to stop waits for its children, and is killed before it gets to exit.
    get_ipython().observe(lambda _: practice.close(), "exit_now")
    formatter = get_ipython().display_formatter.formatters["text/html"]
    formatter.for_type_by_name("otter.test_files.abstract_test", "TestFile", _as_html)
    formatter.for_type_by_name("otter.test_files", "GradingResults", _as_html)
    return practice


def _as_html(results: Any) -> str:
    """Otter's own HTML would take `a<b` for a tag, and points at a line of its test file."""
    return f"<pre>{html.escape(_OTTER_NOISE.sub('', results.summary()))}</pre>"


def _cells_run() -> list[str]:
    """As they were typed. Cell n of the list is the one that the notebook labels [n]."""
    return [cell.rstrip() for cell in get_ipython().history_manager.input_hist_raw[1:]]


def _cells(name: str, files: dict[str, bytes]) -> set[str]:
    try:
        sources = read_sources(name, files[name])
    except UnusableFile:
        return set()
    return {source.text.rstrip() for each in sources.values() for source in each}
