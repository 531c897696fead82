"""Where a file defines a name, as far as its text tells.

This chooses the file to grade and shapes the quick reading. Where it is mistaken, the whole
reading still finds what Python would.
"""

import ast
import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from autograder.data.results import Place
from autograder.reading.library import Library, Module
from autograder.reading.statements import Definition, Parsed, dotted, is_constant, root

REACHES_BY_TEXT = {"exec", "eval", "globals", "vars", "locals", "setattr"}

_MAX_HOPS = 10  # imports may run in a circle
_WRAPPER = re.compile(r"(.*\.)?(partial|vectorize|frompyfunc|(lru_)?cache|wraps|n?jit)")


class Found(NamedTuple):
    state: Literal["written", "stub", "missing", "broken"]
    place: Place | None = None
    problem: str = ""  # the syntax error's message
    home: Module | None = None  # the student's module in which it is written, if any


def find(library: Library, module: Module, name: str, hops: int = 0) -> Found:
    """The last answer to a question that is written here or imported; failing that, a stub."""
    binders = {*module.binders.get(name, ()), *module.binders.get("*", ())}
    candidates = [
        _find_in(library, module, statement, name, hops)
        for statement in reversed(module.statements)
        if statement in binders or name in statement.binds_later
    ]
    found = max(candidates, key=_rank, default=Found("missing"))
    if found.state in ("stub", "missing") and (line := _spelt_out(module, name)):
        return Found("written", library.place(*line), home=module)
    if not found.home:
        for source, error in reversed(module.errors):
            if name in error.names:
                return Found("broken", library.place(source, error.line), error.message)
    return found


def _rank(found: Found) -> tuple[bool, ...]:
    return bool(found.home), found.state == "broken", found.state == "written", bool(found.place)


def _find_in(library: Library, module: Module, statement: Parsed, name: str, hops: int) -> Found:
    node, source = statement.node, library.sources[statement.source]
    values = list(bound_to(node, name))
    if name in statement.binds_later or any(_may_be_answer(value, name) for value in values):
        return Found("written", source.place(node.lineno, _body_lines(node)), home=module)
    for alias, chain in statement.imports:
        if alias == "*" or (alias == name and name in statement.binds):
            helpers, rest = library.resolve(chain.replace("*", name), module)
            if helpers and rest and hops < _MAX_HOPS:
                if (found := find(library, helpers[-1], rest, hops + 1)).place:
                    return found
            elif alias == name and not helpers:
                return Found("written", source.place(node.lineno))
    if any(isinstance(value, Definition) for value in values):
        return Found("stub", source.place(node.lineno, _body_lines(node)))
    return Found("missing")


def _may_be_answer(value: ast.AST, name: str) -> bool:
    if isinstance(value, Definition):
        return not is_stub(value) or bool(value.decorator_list)
    is_result = isinstance(value, ast.Call) and dotted(value.func) == name
    return isinstance(value, ast.expr) and not (is_constant(value) or is_result)


def _spelt_out(module: Module, name: str) -> tuple[int, int] | None:
    """The source and line of a string that holds the name, in a module that may run its text."""
    if any(REACHES_BY_TEXT & statement.reads for statement in module.statements):
        word = re.compile(rf"\b{name}\b")
        for statement in module.statements:
            if "grader" not in statement.reads and any(map(word.search, statement.strings)):
                return statement.source, statement.node.lineno
    return None


def is_bound_unseen(module: Module, names: Collection[str]) -> bool:
    """Whether one of the names may get its value from `exec`, `globals()` or `global`."""
    return any(
        "exec" in statement.reads or not statement.binds_later.isdisjoint(names)
        for statement in module.statements
    ) or any(_spelt_out(module, name) for name in names)


def bound_to(node: ast.AST, name: str, in_loop: bool = False) -> Iterator[ast.AST]:
    """The definitions and the assigned values that a statement gives a global name.

    In a loop, only definitions and lambdas count: any other value there is data.
    """
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            if node.name == name:
                yield node
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            parts = [part for target in targets for part in getattr(target, "elts", [target])]
            if name in map(dotted, parts) and (not in_loop or isinstance(value, ast.Lambda)):
                yield value
        case ast.stmt() | ast.ExceptHandler() | ast.match_case():
            for child in ast.iter_child_nodes(node):
                yield from bound_to(child, name, in_loop or isinstance(node, ast.For | ast.While))


def may_be_code(value: ast.AST, makers: Collection[str]) -> bool:
    """Whether it may be a function or class. `makers` are functions that may return one."""
    match value:
        case ast.Call(callee):
            chain = dotted(callee)
            if not chain:
                return isinstance(callee, ast.Call | ast.Lambda) and may_be_code(callee, makers)
            return root(chain) in makers or chain == "getattr" or bool(_WRAPPER.fullmatch(chain))
        case ast.Tuple(parts) | ast.BoolOp(_, parts):
            return any(may_be_code(part, makers) for part in parts)
        case ast.IfExp(_, first, second):
            return may_be_code(first, makers) or may_be_code(second, makers)
    return isinstance(value, Definition | ast.Lambda | ast.Name | ast.Attribute | ast.Subscript)


def is_stub(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return all(is_stub(part) and not isinstance(part, ast.ClassDef) for part in node.body)
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Call(error) | (ast.Name() as error)):
            return dotted(error) in ("NotImplementedError", "NotImplemented")
    return False


def are_namesakes(first: ast.AST, second: ast.AST) -> bool:
    """Whether two functions share only their name, as with an animation's `update(frame)`."""
    if not (isinstance(first, ast.FunctionDef) and isinstance(second, ast.FunctionDef)):
        return False
    if any(node.args.vararg or node.args.kwarg for node in (first, second)):
        return False
    mine, theirs = ({each.arg for each in node.args.args} for node in (first, second))
    required = len(mine) - len(first.args.defaults)
    fits = len(theirs) - len(second.args.defaults) <= len(mine) and required <= len(theirs)
    return not fits and mine.isdisjoint(theirs)


def _body_lines(node: ast.stmt) -> range | None:
    """A function's lines after its docstring: what a student looks at when the answer is wrong."""
    if not isinstance(node, ast.FunctionDef):
        return None
    has_docstring = ast.get_docstring(node, clean=False) is not None
    before = node.body[0].end_lineno if has_docstring else node.lineno
    return range((before or 0) + 1, (node.end_lineno or 0) + 1)
