"""Build a student's skeleton from what may be shown. Nothing is ever cut out of a solution."""

import ast
import builtins
import copy
import re
import textwrap
from collections.abc import Iterator

from autograder.course.assignment import Assignment
from autograder.data.errors import UserError

# These say how a thing is called. Any other decorator, such as a cache, could be a hint.
_INTERFACE = re.compile(r"(static|class)method|property|\w+\.setter")


def imports(assignment: Assignment) -> str:
    """NumPy, the helper modules, and what the stubs name. Other imports could be hints."""
    helpers = [path.removesuffix(".py") for path in assignment.provided if path.endswith(".py")]
    lines = ["import numpy as np", *(f"import {name}" for name in helpers if name.isidentifier())]
    nodes = ast.walk(ast.parse("\n".join(stubs(assignment).values())))
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    shown = {name: line for name, line in _showable(assignment) if name in read}
    for node in _reference(assignment):
        if lacking := (_defined(node) & read) - {*shown, *assignment.references, *dir(builtins)}:
            raise UserError(
                f"{assignment.modules.sources['reference'][0]}, line {node.lineno}: a signature "
                f"names {min(lacking)}, which students lack. Make it a literal, or put it in files/"
            )
    return "\n".join(dict.fromkeys([*lines, *shown.values()]))


def stubs(assignment: Assignment) -> dict[str, str]:
    """Each question's signature and docstring, with a body that reads as "not attempted"."""
    nodes = _reference(assignment)
    private = {n.name: n for n in nodes if isinstance(n, ast.ClassDef) and n.name.startswith("_")}
    return {
        node.name: _stub(_flattened(node, private) if isinstance(node, ast.ClassDef) else node)
        for node in nodes
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name in assignment.references
    }


def script(assignment: Assignment) -> str:
    heading = f'"""{assignment.settings.title}. Replace each `raise NotImplementedError`."""'
    parts = [f"{heading}\n\n{imports(assignment)}", *stubs(assignment).values()]
    return "\n\n\n".join(parts) + "\n"


def _reference(assignment: Assignment) -> list[ast.stmt]:
    return ast.parse(assignment.modules.sources["reference"][1]).body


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
