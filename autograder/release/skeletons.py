"""The files that `generate` keeps in the course, above all the skeleton as a notebook."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.course import Assignment, skeleton
from autograder.course.written import placeholder
from autograder.data.errors import UserError
from autograder.data.text import decode_text
from autograder.reading.statements import checks
from autograder.release import markdown, template
from autograder.student.cells import Json

_GRADER = """\
import otter

%reload_ext autograder.student
grader = otter.Notebook()"""
_HAND_IN = """\
# Save the notebook, and then run this cell.
from autograder.student.notebook import hand_in

hand_in()"""
# Otter's PDF for marking by hand holds what lies between these.
_OTTER_BEGIN, _OTTER_END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
_NOT_RUN: Json = {"outputs": [], "execution_count": None}
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def build(assignment: Assignment) -> dict[str, str]:
    name = assignment.name
    if skeleton.is_notebook(assignment):
        return {f"{name}.ipynb": _notebook(_starters_cells(assignment))}
    return {
        f"{name}.py": skeleton.script(assignment),
        f"{name}.ipynb": _notebook(_cells(assignment)),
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


def _notebook(made: Iterator[Json]) -> str:
    """Laid out as Jupyter saves it. nbformat would take longer to load than `generate` to run."""
    cells = [
        cell | {"id": f"cell-{number}", "source": "".join(cell["source"]).splitlines(keepends=True)}
        for number, cell in enumerate(made)
    ]
    notebook = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def _text(source: str, **metadata: object) -> Json:
    return {"cell_type": "markdown", "source": source, "metadata": metadata}


def _code(source: str, **metadata: object) -> Json:
    return {"cell_type": "code", "source": source, "metadata": metadata} | _NOT_RUN


def _written(assignment: Assignment, name: str, prompt: str = "") -> list[Json]:
    question = assignment.brief.form.questions[name]
    make = _code if question.is_code else _text
    answer = make(placeholder(question.is_code), numgrade={"written": name})
    opening = _text(f"{_OTTER_BEGIN}\n\n{prompt or question.prompt}")
    return [opening, answer, _text(_OTTER_END)]


def _cells(assignment: Assignment) -> Iterator[Json]:
    imports, stubs, closing = skeleton.parts(assignment)
    experiment = _experiment(assignment, "experiment.py", imports)
    analysis = (
        _experiment(assignment, "analysis/run.py", imports) if assignment.has_analysis else ""
    )
    unasked = {q.prompt.partition("\n")[0]: n for n, q in assignment.brief.form.places.items()}
    (_, opening), *sections = _sections(markdown.standalone(assignment))
    yield _text(opening)
    yield from _set_up(assignment)
    yield _code(imports)
    for heading, section in sections:
        if heading in ("## Experiment", "## Points"):  # questions that have no heading go here
            for name in list(stubs):
                yield _text(f"### {name}")
                yield from _question(name, stubs.pop(name))
            if closing:
                yield _code(closing)
                closing = ""
        if heading in ("## Analysis", "## Points") and experiment:  # the generated tail begins
            yield _not_work(f"%%experiment\n{experiment}")
            experiment = ""
        if heading in unasked:
            yield from _written(assignment, unasked.pop(heading), section)
            continue
        if heading == "## Points":
            yield from (cell for name in unasked.values() for cell in _written(assignment, name))
        yield _text(section)
        if heading == "## Analysis" and analysis:
            yield _not_work(f"%%experiment\n{analysis}")
        names = re.findall(r"\w+(?:\.\d\w*)*", heading) if heading.startswith("### ") else []
        if name := next((name for name in names if name in stubs), ""):
            yield from _question(name, stubs.pop(name))
    yield _not_work(_HAND_IN)


def _starters_cells(assignment: Assignment) -> Iterator[Json]:
    """The author's own, with a check after each question that has none."""
    starter = assignment.starter
    assert starter
    with assignment.blaming_author():
        cells = json.loads(decode_text(starter.content)).get("cells")
    if cells is None:
        raise UserError(f"{starter.path} is in an old format. Open it in Jupyter, and save it")
    checked = set().union(*map(checks, starter.statements))
    ends = {
        name: starter.cell_of(span[-1]) for name, span in starter.spans(assignment.brief).items()
    }
    yield from _set_up(assignment)
    for number, cell in enumerate(cells, 1):
        # Its outputs may be the solution's.
        yield cell | _NOT_RUN if cell["cell_type"] == "code" else cell
        yield from (_check(name) for name in ends if ends[name] == number and name not in checked)
    yield from (
        _check(name) for name in assignment.brief.questions if name not in {*ends, *checked}
    )
    placed = {cell.get("metadata", {}).get("numgrade", {}).get("written") for cell in cells}
    for name in assignment.brief.form.places:
        if name not in placed:
            yield from _written(assignment, name)
    yield _text(markdown.tail(assignment))
    yield _not_work(_HAND_IN)


def _set_up(assignment: Assignment) -> list[Json]:
    return [
        _not_work(template("set_up_cell.py", name=assignment.name).rstrip()),
        _not_work(_GRADER),
    ]


def _question(name: str, stub: str) -> list[Json]:
    return [_code(stub), _check(name)]


def _check(question: str) -> Json:
    return _not_work(f"grader.check({json.dumps(question, ensure_ascii=False)})")


def _not_work(code: str) -> Json:
    """`otter check` skips it, so as not to run the experiment or hand in."""
    return _code(code, tags=["otter_ignore"])


def _sections(text: str) -> list[tuple[str, str]]:
    """The text cut before each heading, with that heading's line."""
    lines = text.split("\n")
    tokens = markdown.parser().parse(text)
    starts = sorted({0, *(t.map[0] for t in tokens if t.type == "heading_open" and t.map)})
    return [
        (lines[start].strip(), "\n".join(lines[start:end]).strip())
        for start, end in zip(starts, [*starts[1:], len(lines)])
    ]


def _experiment(assignment: Assignment, file: str, imports: str) -> str:
    """Without what the notebook has already: a description, NumPy and the student's functions."""
    code = markdown.source(assignment, file)
    lines = code.split("\n")
    with assignment.blaming_author():
        statements = ast.parse(code, f"assignments/{assignment.name}/{file}").body
    for node in reversed(statements):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_work = isinstance(node, ast.ImportFrom) and node.module == assignment.name
        if is_text or is_work or ast.unparse(node) in imports.split("\n"):
            del lines[node.lineno - 1 : node.end_lineno]
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).strip()
