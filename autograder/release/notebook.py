"""The assignment as a notebook: the handout's text, with code cells where they belong."""

import ast
import re
from collections.abc import Iterator

import nbformat
from nbformat import NotebookNode, v4

from autograder.course import Assignment, skeleton
from autograder.release import page, text

_SET_UP = """\
# Run this cell first. On Google Colab, it asks you for {name}-handout.zip.
import os
import sys
from importlib.util import find_spec

if "google.colab" in sys.modules and not os.path.isdir("checks"):
    import zipfile

    from google.colab import files

    for upload in [] if os.path.isdir("{name}") else files.upload():
        zipfile.ZipFile(upload).extractall()
    os.chdir("{name}")
assert os.path.isdir("checks"), "Unzip the whole handout, and open this notebook in its folder."
if not all(map(find_spec, ["otter", "msgspec", "scipy", "matplotlib"])):
    %pip install --quiet -r requirements.txt"""
_GRADER = """\
import otter

grader = otter.Notebook()"""
_HAND_IN = """\
# Save the notebook, and then run this cell.
from autograder.student.notebook import hand_in

hand_in()"""
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def build(assignment: Assignment) -> str:
    cells = list(_cells(assignment))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # by default it is random
    return nbformat.writes(v4.new_notebook(cells=cells, metadata=_METADATA)) + "\n"


def _cells(assignment: Assignment) -> Iterator[NotebookNode]:
    stubs, experiment = skeleton.stubs(assignment), _experiment(assignment)
    (_, opening), *sections = _sections(text.standalone(assignment))
    yield v4.new_markdown_cell(opening)
    yield _not_work(_SET_UP.format(name=assignment.name))
    yield _not_work(_GRADER)
    yield v4.new_code_cell(skeleton.imports(assignment))
    for heading, section in sections:
        if heading in ("## Experiment", "## Points"):  # questions that have no heading go here
            for name in list(stubs):
                yield v4.new_markdown_cell(f"### {name}")
                yield from _question(name, stubs.pop(name))
        if heading == "## Points" and experiment:  # the generated tail begins
            yield _not_work(experiment)
            experiment = ""
        yield v4.new_markdown_cell(section)
        names = re.findall(r"\w+", heading) if heading.startswith("### ") else []
        if name := next((name for name in names if name in stubs), ""):
            yield from _question(name, stubs.pop(name))
    yield _not_work(_HAND_IN)


def _question(name: str, stub: str) -> list[NotebookNode]:
    return [v4.new_code_cell(stub), _not_work(f'grader.check("{name}")')]


def _not_work(code: str) -> NotebookNode:
    """`otter check` skips it: the experiment, for one, would hang on an endless loop."""
    return v4.new_code_cell(code, metadata={"tags": ["otter_ignore"]})


def _sections(markdown: str) -> list[tuple[str, str]]:
    """The text cut before each heading, with that heading's line."""
    lines = markdown.split("\n")
    tokens = page.parser().parse(markdown)
    starts = sorted({0, *(t.map[0] for t in tokens if t.type == "heading_open" and t.map)})
    return [
        (lines[start].strip(), "\n".join(lines[start:end]).strip())
        for start, end in zip(starts, [*starts[1:], len(lines)])
    ]


def _experiment(assignment: Assignment) -> str:
    """Without what the notebook has already: a description, NumPy and the student's functions."""
    code = text.source(assignment, "experiment.py")
    lines = code.split("\n")
    with assignment.blaming_author():
        statements = ast.parse(code, f"assignments/{assignment.name}/experiment.py").body
    for node in reversed(statements):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_work = isinstance(node, ast.ImportFrom) and node.module == assignment.name
        if is_text or is_work or ast.unparse(node) in skeleton.imports(assignment).split("\n"):
            del lines[node.lineno - 1 : node.end_lineno]
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).strip()
