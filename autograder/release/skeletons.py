"""The files that `generate` keeps in the course, above all the skeleton as a notebook."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from autograder.course import Assignment, skeleton
from autograder.release import markdown, template

_GRADER = """\
import otter

%reload_ext autograder.student
grader = otter.Notebook()"""
_HAND_IN = """\
# Save the notebook, and then run this cell.
from autograder.student.notebook import hand_in

hand_in()"""
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def build(assignment: Assignment) -> dict[str, str]:
    return {
        f"{assignment.name}.py": skeleton.script(assignment),
        f"{assignment.name}.ipynb": _notebook(assignment),
    }


def stale(assignment: Assignment) -> dict[Path, str]:
    """Those that are missing or out of date, with what they should hold."""
    root = assignment.root
    fresh = {root / "assignments" / assignment.name / "handout.md": markdown.handout(assignment)}
    fresh |= {root / "student_template" / name: s for name, s in build(assignment).items()}
    return {
        path: content
        for path, content in fresh.items()
        if not path.is_file() or path.read_text("utf-8-sig", errors="replace") != content
    }


def _notebook(assignment: Assignment) -> str:
    cells = list(_cells(assignment))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # by default it is random
    return nbformat.writes(v4.new_notebook(cells=cells, metadata=_METADATA)) + "\n"


def _cells(assignment: Assignment) -> Iterator[NotebookNode]:
    stubs, experiment = skeleton.stubs(assignment), _experiment(assignment)
    (_, opening), *sections = _sections(markdown.standalone(assignment))
    yield v4.new_markdown_cell(opening)
    yield _not_work(template("set_up_cell.py", name=assignment.name).rstrip())
    yield _not_work(_GRADER)
    yield v4.new_code_cell(skeleton.imports(assignment))
    for heading, section in sections:
        if heading in ("## Experiment", "## Points"):  # questions that have no heading go here
            for name in list(stubs):
                yield v4.new_markdown_cell(f"### {name}")
                yield from _question(name, stubs.pop(name))
        if heading == "## Points" and experiment:  # the generated tail begins
            yield _not_work(f"%%experiment\n{experiment}")
            experiment = ""
        yield v4.new_markdown_cell(section)
        names = re.findall(r"\w+", heading) if heading.startswith("### ") else []
        if name := next((name for name in names if name in stubs), ""):
            yield from _question(name, stubs.pop(name))
    yield _not_work(_HAND_IN)


def _question(name: str, stub: str) -> list[NotebookNode]:
    return [v4.new_code_cell(stub), _not_work(f'grader.check("{name}")')]


def _not_work(code: str) -> NotebookNode:
    """`otter check` skips it, so as not to run the experiment or hand in."""
    return v4.new_code_cell(code, metadata={"tags": ["otter_ignore"]})


def _sections(text: str) -> list[tuple[str, str]]:
    """The text cut before each heading, with that heading's line."""
    lines = text.split("\n")
    tokens = markdown.parser().parse(text)
    starts = sorted({0, *(t.map[0] for t in tokens if t.type == "heading_open" and t.map)})
    return [
        (lines[start].strip(), "\n".join(lines[start:end]).strip())
        for start, end in zip(starts, [*starts[1:], len(lines)])
    ]


def _experiment(assignment: Assignment) -> str:
    """Without what the notebook has already: a description, NumPy and the student's functions."""
    code = markdown.source(assignment, "experiment.py")
    lines = code.split("\n")
    with assignment.blaming_author():
        statements = ast.parse(code, f"assignments/{assignment.name}/experiment.py").body
    for node in reversed(statements):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_work = isinstance(node, ast.ImportFrom) and node.module == assignment.name
        if is_text or is_work or ast.unparse(node) in skeleton.imports(assignment).split("\n"):
            del lines[node.lineno - 1 : node.end_lineno]
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).strip()
