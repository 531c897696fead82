"""Build a student's skeleton from what may be shown. Nothing is ever cut out of a solution."""

import ast
import builtins
import copy
import itertools
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from autograder.course.assignment import Assignment
from autograder.data.errors import UserError
from autograder.data.text import decode_text
from autograder.data.written import BEGIN, CODE_PLACEHOLDER, END, PLACEHOLDER

# These say how a thing is called. Any other decorator, such as a cache, could be a hint.
_INTERFACE = re.compile(r"(static|class)method|property|\w+\.setter")
_REPLACE = "Replace each `raise NotImplementedError`"


class Parts(NamedTuple):
    """A skeleton's code."""

    opening: str
    questions: dict[str, str]
    closing: str = ""


def is_notebook(assignment: Assignment) -> bool:
    """Whether the author's own notebook is handed out, and no script."""
    return bool(assignment.starter and assignment.starter.suffix == ".ipynb")


def as_handed_in(assignment: Assignment) -> dict[str, bytes]:
    """The files of a student who has done nothing."""
    if assignment.starter and is_notebook(assignment):
        return {f"{assignment.name}.ipynb": assignment.starter.content}
    return {f"{assignment.name}.py": script(assignment).encode()}


def script(assignment: Assignment) -> str:
    opening, questions, closing = parts(assignment)
    blanks = "Fill in what is missing" if assignment.starter else "Replace each `...`"
    is_plain = not (assignment.starter or assignment.brief.variables)
    task = (_REPLACE if is_plain else blanks) if questions else "Write your answers below"
    heading = f"{assignment.settings.title}. {task}."
    opening = opening if opening.startswith('"""') else f'"""{heading}"""\n\n{opening}'.rstrip()
    sections = [opening, *questions.values(), closing, *_written_places(assignment)]
    return "\n\n\n".join(filter(None, sections)) + "\n"


def _written_places(assignment: Assignment) -> Iterator[str]:
    """Each prompt as a comment, and then room for the answer. A raw string keeps TeX as typed."""
    for name, question in assignment.brief.form.places.items():
        lines = question.prompt.removeprefix("### ").split("\n")
        prompt = "\n".join(f"# {line}".rstrip() for line in lines)
        blank = CODE_PLACEHOLDER if question.is_code else f'r"""\n{PLACEHOLDER}\n"""'
        yield f"{prompt}\n\n{BEGIN} {name}\n{blank}\n{END}"


def parts(assignment: Assignment) -> Parts:
    """The starter, cut after each question, with a blank for each answer that it lacks."""
    starter, brief = assignment.starter, assignment.brief
    given = _cut(assignment) if starter else Parts("", {})
    known = {name for each in starter.statements for name in each.binds} if starter else set()
    stubs, questions, made = _stubs(assignment), {}, []
    for question in brief.questions:
        lacking = [name for name in brief.names(question) if name not in known]
        known.update(lacking)
        made += (blanks := [stubs.get(name, f"{name} = ...") for name in lacking])
        gap = "\n\n\n" if any(name in stubs for name in lacking) else "\n"
        questions[question] = gap.join(filter(None, [given.questions.get(question), *blanks]))
    lines = _imports(assignment, "\n".join(made))
    opening = [given.opening, *(line for line in lines if line not in given.opening.split("\n"))]
    return Parts("\n".join(filter(None, opening)), questions, given.closing)


def _cut(assignment: Assignment) -> Parts:
    assert assignment.starter
    lines = decode_text(assignment.starter.content).splitlines()
    order, spans = assignment.starter.statements, assignment.starter.spans(assignment.brief)

    def text(start: int, end: int | None) -> str:
        """Of these statements, with the comments above them."""
        first, last = ((order[i - 1].node.end_lineno if i else 0) for i in (start, end or 0))
        return "\n".join(lines[first : None if end is None else last]).strip("\n")

    ends = [min((span.start for span in spans.values()), default=len(order))]
    ends += [span.stop for span in spans.values()]
    questions = {name: text(*pair) for name, pair in zip(spans, itertools.pairwise(ends))}
    return Parts(text(0, ends[0]), questions, text(ends[-1], None))


def _imports(assignment: Assignment, stubs: str) -> list[str]:
    """What the stubs name and, with no starter, NumPy and the helpers. Others could be hints."""
    helpers = [path.removesuffix(".py") for path in assignment.provided if path.endswith(".py")]
    lines = ["import numpy as np", *(f"import {name}" for name in helpers if name.isidentifier())]
    read = {node.id for node in ast.walk(ast.parse(stubs)) if isinstance(node, ast.Name)}
    read -= set().union(*assignment.brief.variables.values())
    shown = {name: line for name, line in _showable(assignment) if name in read}
    given = {*shown, *assignment.references, *dir(builtins)}
    for node in _reference(assignment):
        for name in sorted((_defined(node) & read) - given):
            if not (assignment.starter and assignment.starter.binds(name)):
                raise UserError(
                    f"{assignment.reference.path}, line {node.lineno}: a signature names {name}, "
                    "which students lack. Make it a literal, or put it in files/"
                )
    return list(dict.fromkeys([*([] if assignment.starter else lines), *shown.values()]))


def _stubs(assignment: Assignment) -> dict[str, str]:
    """Each function's signature and docstring, with a body that reads as "not attempted"."""
    nodes, brief = _reference(assignment), assignment.brief
    asked = {name for question in brief.questions for name in brief.names(question)}
    private = {n.name: n for n in nodes if isinstance(n, ast.ClassDef) and n.name.startswith("_")}
    return {
        node.name: _stub(_flattened(node, private) if isinstance(node, ast.ClassDef) else node)
        for node in nodes
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name in asked
    }


def _reference(assignment: Assignment) -> list[ast.stmt]:
    return ast.parse(assignment.reference.script).body


def _showable(assignment: Assignment) -> Iterator[tuple[str, str]]:
    """The reference's imports and literal constants: each name, with the line that binds it."""
    for node in _reference(assignment):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                (alone := copy.copy(node)).names = [alias]
                yield alias.asname or alias.name.partition(".")[0], ast.unparse(alone)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            is_computed = any(isinstance(n, (ast.Name, ast.Lambda)) for n in ast.walk(node.value))
            if not is_computed and len(names := _defined(node)) == 1:
                yield min(names), f"{min(names)} = {ast.unparse(node.value)}"


def _defined(node: ast.stmt) -> set[str]:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return {node.name}
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}


def _flattened(node: ast.ClassDef, private: dict[str, ast.ClassDef]) -> ast.ClassDef:
    """Students don't get a private base, so what the class inherits from one is theirs to write."""
    flat = copy.copy(node)
    flat.bases, flat.body = [], list(node.body)
    for base in node.bases:
        if parent := private.get(ast.unparse(base)):
            parent, own = _flattened(parent, private), set().union(*map(_defined, flat.body))
            flat.bases += parent.bases
            flat.body += [member for member in parent.body if _defined(member) - own]
        else:
            flat.bases.append(base)
    return flat


def _stub(node: ast.FunctionDef | ast.ClassDef) -> str:
    decorators = filter(_INTERFACE.fullmatch, map(ast.unparse, node.decorator_list))
    text = ast.get_docstring(node)
    body = [f'"""{text}{chr(10) * (chr(10) in text)}"""'.replace("\\", "\\\\")] if text else []
    if isinstance(node, ast.FunctionDef):
        # Students get no annotations: they would only be more to read and to import.
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        head = f"def {node.name}({ast.unparse(node.args)}):"
        body.append("raise NotImplementedError")
    else:
        bases = ", ".join(map(ast.unparse, [*node.bases, *node.keywords]))
        head = f"class {node.name}({bases}):" if bases else f"class {node.name}:"
        body += [
            f"\n{_stub(method)}"
            for method in node.body
            if isinstance(method, ast.FunctionDef) and re.match("__|[^_]", method.name)
        ]
    lines = [*(f"@{decorator}" for decorator in decorators), head]
    return "\n".join([*lines, textwrap.indent("\n".join(body).lstrip("\n") or "pass", "    ")])
