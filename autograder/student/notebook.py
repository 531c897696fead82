"""The notebook's commands: `grader.check`, `%%experiment` and `hand_in`.

All three mark the open notebook as the grader will, in a worker, so a loop cannot hang the kernel.
"""

import atexit
import contextlib
import functools
import html
import random
import re
import sys
import traceback
from collections.abc import Iterator
from typing import Any

import numpy as np
from IPython import get_ipython

from autograder.data.errors import UserError
from autograder.data.program import Program
from autograder.marking.wording import advice, explain_question
from autograder.reading import read_program
from autograder.reading.sources import write_notebook
from autograder.student import handing, last_checks, layout
from autograder.student.editor import Editor, OpenNotebook
from autograder.student.practice import Practice, version_notes
from autograder.student.scorecard import Scorecard
from autograder.worker.spawn import Spawner

_OTTER_NOISE = re.compile(r"(?m)^Public checks message: |^ *Public checks result:\n(.*\n){4}|^ {6}")
# An experiment would stop at such an answer, or take the kernel with it.
_UNFINISHED = ("not attempted", "syntax", "timeout", "too much", "crashed")


def start() -> None:
    """Begin to watch the cells. Without this, that begins at the first check."""
    from otter import Notebook

    # Otter would look in the working folder, and so find no test after a `%cd`.
    Notebook._tests_dir_override = Notebook._tests_dir_override or str(layout.FOLDER / "tests")
    get_ipython().register_magic_function(experiment, "cell")
    print(f"The checks are ready ({_editor().mark}).")


@contextlib.contextmanager
def _keeping_seeds() -> Iterator[None]:
    """Checks run in the student's kernel, and seed the generators that their next cell draws on."""
    pythons, numpys = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


@_keeping_seeds()
def check(question: str) -> None:
    """The body of an Otter test."""
    editor = _editor()
    try:
        if editor.executions and ".init_grading_mode(" in editor.executions[0].text:
            card = _under_otter_check(editor).up_to(question)
        else:
            card = _mark(editor.notebook()).up_to(question)
            last_checks.remember(card, question)
    except UserError as error:
        raise AssertionError(f"\nNot checked: {error}") from None
    result = card.result(question)
    _stand_by(card, question)
    notes = [*card.drafts([question]), *(f"Note: {n}" for n in version_notes(_practice().brief))]
    if result.failures:
        lines = ["", *explain_question(result), *notes, card.total([result])]
        raise AssertionError("\n".join(lines))
    for remark in [*advice(result), *notes]:
        print(remark)


def _stand_by(card: Scorecard, question: str) -> None:
    """A variable's check ends its worker. The next loads its libraries while the student types."""
    brief = _practice().brief
    if question in brief.variables and (answer := card.program.answers.get(question)):
        for reading in answer.readings[:1]:
            wanted = [*reading.packages, *brief.libraries]
            _spawner().prepare(list(filter(brief.rules.admits, wanted)))


def experiment(_: str, code: str) -> None:
    """Run a cell that is not graded, so that it can neither stop Run All nor change an answer."""
    try:
        with _keeping_seeds():
            shell, card = get_ipython(), _mark(_editor().notebook())
            used = [card.result(name) for name in card.questions if re.search(rf"\b{name}\b", code)]
    except UserError as error:
        print(f"The experiment is skipped: {error}")
        return
    if waiting := [each.name for each in used if any(f.kind in _UNFINISHED for f in each.failures)]:
        print(f"The experiment is skipped until you finish {', '.join(waiting)}.")
        return
    python = shell.transform_cell(code)
    try:
        exec(compile(python, shell.compile.cache(python), "exec"), dict(shell.user_ns))
    except (Exception, SystemExit) as error:
        inside = error.__traceback__ and error.__traceback__.tb_next
        traceback.print_exception(type(error), error, inside)
        print("The experiment stopped at this error. It is not graded.", file=sys.stderr)


@_keeping_seeds()
def hand_in() -> None:
    """Write the file to upload."""
    try:
        notebook = _editor().notebook(insist=True)
        if notebook.caveat:
            print(notebook.caveat, end="\n\n")
        path = handing.hand_in(_practice(), _files(notebook), notebook.name)
    except (UserError, OSError) as error:
        print(f"Nothing was packed: {error}", file=sys.stderr)
    else:
        if "google.colab" in sys.modules:
            from google.colab import files as colab

            colab.download(str(path))


def _files(notebook: OpenNotebook) -> dict[str, bytes]:
    return layout.own_files(layout.FOLDER) | {notebook.name: notebook.encode()}


def _mark(notebook: OpenNotebook) -> Scorecard:
    return _scorecard(_files(notebook), notebook.name)


def _under_otter_check(editor: Editor) -> Scorecard:
    """It runs a notebook's cells, or a script as one cell, between two cells of its own."""
    files, run = layout.own_files(layout.FOLDER), editor.executions
    for name, data in files.items():
        if len(run) == 3 and data.decode(errors="replace").split() == run[1].text.split():
            return _scorecard(files, name)
    name = f"{_practice().brief.name}.ipynb"
    return _scorecard(files | {name: write_notebook([each.text for each in run])}, name)


def _scorecard(files: dict[str, bytes], name: str) -> Scorecard:
    program = read_program(files, _practice().brief, name)
    # Until an answer is written, a notebook of the student's own defines no question.
    is_blank = program.status in ("wrong assignment", "empty")
    return _practice().scorecard(Program("not attempted") if is_blank else program)


@functools.cache
def _editor() -> Editor:
    brief = _practice().brief
    names = {name for question in brief.questions for name in brief.names(question)}
    return Editor(get_ipython(), f"{brief.name}.ipynb", names)


@functools.cache
def _spawner() -> Spawner:
    return Spawner(reuse=True)


@functools.cache
def _practice() -> Practice:
    """One for the kernel's life, so that its worker is ready for the next check."""
    practice = Practice.in_folder(layout.FOLDER, _spawner())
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
