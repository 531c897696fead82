"""Lift a function out of an author's file, with as much of the file as it needs to run."""

import ast
import contextlib
import copy
import functools
import linecache
import re
import symtable
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from autograder.authoring.checks import Authored
from autograder.authoring.modules import is_authors_module
from autograder.authoring.state import State

Namespace = Mapping[str, Any]  # of one of the author's modules
_UNCHANGING = (int, float, str, bytes, frozenset, type, ModuleType, FunctionType, Authored)
GLOBAL_RANDOM = re.compile(r"\brandom\.(?!default_rng)")  # draws on a library's own generator
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def body_of(function: FunctionType, is_beside: bool) -> str:
    """A test's statements as they were written. Empty if they can't stand alone."""
    node, namespace = _node_of(function), function.__globals__
    if isinstance(node, ast.Lambda) or any(isinstance(n, ast.Return) for n in ast.walk(node)):
        return ""
    body = node.body[1:] if ast.get_docstring(node) else node.body
    needs = [] if is_beside else _lines_for(_global_names(source_of(function)), namespace)
    if not body or not all(line.startswith(("from ", "import ")) for line in needs):
        return ""
    lines = linecache.getlines(namespace["__file__"])[_first_line(body[0]) - 1 : node.end_lineno]
    text, plain = textwrap.dedent("".join(lines)).rstrip(), "\n".join(map(ast.unparse, body))
    with contextlib.suppress(SyntaxError):  # a string of several lines may not bear dedenting
        plain = text if ast.dump(ast.parse(text)) == ast.dump(ast.parse(plain)) else plain
    return "\n".join([*needs, plain])


def source_of(function: FunctionType) -> str:
    return _text(_node_of(function), function.__globals__)


@functools.lru_cache(maxsize=256)  # many cases share a callback
def definition(
    function: FunctionType, name: str, literal: Callable[[Any], str], is_check: bool = False
) -> str:
    """Python that binds this name to the function, and no other but those of libraries.

    It raises `TypeError` if the function may have kept something from its calls, since those
    include the hidden cases. A check's own function is given no case, so it may enclose a list.
    """
    node, code = copy.deepcopy(_node_of(function)), function.__code__
    namespace = function.__globals__
    cells = dict(zip(code.co_freevars, (c.cell_contents for c in function.__closure__ or ())))
    cells |= _take_defaults(node, function)
    data = tuple(value for value in cells.values() if not isinstance(value, FunctionType))
    is_rebound = bool(cells.keys() & _nonlocals(_source(code.co_filename)))
    if is_rebound or not (is_check or State(data).is_constant):
        raise TypeError(f"{name} encloses something that can change")
    if isinstance(node, ast.Lambda):
        own = f"{name} = {_text(node, namespace)}"
    else:
        own_name, node.name, node.decorator_list = node.name, name, []
        own = _text(node, namespace)
        own += f"\n{own_name} = {name}" if own_name in cells and own_name != name else ""
    enclosed = [
        definition(value, cell, literal)
        if isinstance(value, FunctionType)
        else f"{cell} = {literal(value)}"
        for cell, value in cells.items()
        if value is not function
    ]
    needs = _lines_for(_global_names(own, cells), namespace)
    if not cells and all(line.startswith("import ") for line in needs):
        return "\n".join([*needs, own])
    lines = [*enclosed, own]
    if cells.keys() & namespace.keys():  # what it needs may mean the other by that name
        lines = [_scoped(name, lines, [name])]
    return _scoped(name, [*needs, *lines], [name])


@functools.lru_cache(maxsize=16)
def _nonlocals(source: str) -> set[str]:
    nodes = (node for statement in _statements(source) for node in ast.walk(statement))
    return {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}


def _take_defaults(node: ast.FunctionDef | ast.Lambda, function: FunctionType) -> dict[str, Any]:
    """A default was worked out where the function was made, so its value must come along."""
    arguments, taken = node.args, {}
    named = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
    values = dict(zip(reversed(named), reversed(function.__defaults__ or ())))
    values |= function.__kwdefaults__ or {}
    last = named[len(named) - len(arguments.defaults) :]
    keywords = [each.arg for each in arguments.kwonlyargs]
    defaults: list[Any]
    for names, defaults in ((last, arguments.defaults), (keywords, arguments.kw_defaults)):
        for place, (name, default) in enumerate(zip(names, defaults)):
            if default and "<locals>" in function.__qualname__ and _names_in(default):
                taken[f"default_{name}"] = values[name]
                defaults[place] = ast.Name(f"default_{name}")
    return taken


def _lines_for(names: Iterable[str], namespace: Namespace) -> list[str]:
    """The statements of a module that give these names their values, in their order.

    The values themselves would not do: a public list may since have been given a hidden input.
    """
    path, statements = namespace["__file__"], _statements(_source(namespace["__file__"]))
    needed = set(names) & namespace.keys()
    chosen: dict[int, str] = {}
    while fresh := {
        place: _text(statement, namespace)
        for place, statement in enumerate(statements)
        if place not in chosen
        if _bears_on(statement, needed, namespace)
        or (any(map(GLOBAL_RANDOM.search, chosen.values())) and _draws(statement))
    }:
        chosen |= fresh
        needed |= namespace.keys() & {n for text in fresh.values() for n in _global_names(text)}
    lines = [f"__file__ = {_location(path)!r}"] if "__file__" in needed else []
    for place, statement in enumerate(statements):
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            lines += _imports(statement, needed, namespace)
        elif place in chosen:
            lines.append(chosen[place])
    return lines


def _bears_on(statement: ast.stmt, needed: set[str], namespace: Namespace) -> bool:
    """Whether it binds one of these names, or may change what one of them holds."""
    if isinstance(statement, _DEFINITIONS):
        return statement.name in needed
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return False
    inner = (each for each in ast.walk(statement) if isinstance(each, (ast.alias, *_DEFINITIONS)))
    if any((getattr(each, "asname", None) or each.name) in needed for each in inner):
        return True  # as in `try: import ...`
    return any(
        node.id in needed
        and (isinstance(node.ctx, ast.Store) or not isinstance(namespace[node.id], _UNCHANGING))
        for node in _names_in(statement)
    )


def _draws(statement: ast.stmt) -> bool:
    """What it gets then depends on every draw before it."""
    return not isinstance(statement, _DEFINITIONS) and bool(
        GLOBAL_RANDOM.search(ast.unparse(statement))
    )


def _text(statement: ast.stmt | ast.Lambda, namespace: Namespace) -> str:
    statement = copy.deepcopy(statement)
    if isinstance(statement, _DEFINITIONS) and isinstance(namespace.get(statement.name), Authored):
        statement.decorator_list = []
    folder = Path(_location(namespace["__file__"])).parent
    if folder.is_absolute() and all(node.id != "__file__" for node in _names_in(statement)):
        for node in ast.walk(statement):  # secret data is opened by its plain name
            match node:
                case ast.Constant(str(name)) if re.fullmatch(r"[\w/-]{1,200}\.\w+", name):
                    found = (each / name for each in (folder, folder.parent))
                    node.value = next((str(each) for each in found if each.is_file()), name)
    return ast.unparse(statement)


def _location(path: str) -> str:
    """A student must not learn the staff's folders, and has the public files beside their work."""
    is_secret = Path(path).parent.parent.name == "solutions"
    return str(Path(path).resolve()) if is_secret else Path(path).name


def _imports(
    statement: ast.Import | ast.ImportFrom, needed: set[str], namespace: Namespace
) -> Iterator[str]:
    """Those that are needed. The author's other files are on no import path, so they are lifted."""
    load = namespace["__builtins__"]["__import__"]
    if isinstance(statement, ast.Import):
        for alias in statement.names:
            if (name := alias.asname or alias.name.partition(".")[0]) not in needed:
                continue
            if is_authors_module(other := vars(namespace[name])):
                parts = re.findall(rf"\b{name}\.(\w+)", _source(namespace["__file__"]))
                parts = sorted(other.keys() & parts)
                listed = ", ".join(f"{part}={part}" for part in parts)
                made = ["import types", f"{name} = types.SimpleNamespace({listed})"]
                yield _scoped(name, [*_lines_for(parts, other), *made], [name])
            else:
                yield f"import {ast.unparse(alias)}"
        return
    module = statement.module or ""
    other = vars(load(module, fromlist=["*"]))
    names = {alias.asname or alias.name: alias.name for alias in statement.names}
    if "*" in names:
        shared = sorted(needed & other.keys())
        names = {name: name for name in shared if other[name] is namespace[name]}
    names = {name: theirs for name, theirs in names.items() if name in needed}
    if names and is_authors_module(other):
        yield _scoped(module, _lines_for(names.values(), other), [*names], [*names.values()])
    elif names:
        aliases = (f"{old} as {new}" if old != new else new for new, old in names.items())
        yield f"from {module} import {', '.join(aliases)}"


def _scoped(title: str, lines: list[str], names: list[str], inside: list[str] | None = None) -> str:
    """Lines of which only these names get out, so that they replace no helper of the student's."""
    body = re.sub(r"(?m)^( +)global ", r"\1nonlocal ", "\n".join(lines))
    body = textwrap.indent(f"{body}\nreturn {', '.join(inside or names)}", "    ")
    return f"def _make_{title}():\n{body}\n{', '.join(names)} = _make_{title}()"


def _global_names(text: str, enclosed: Iterable[str] = ()) -> set[str]:
    """The names that these statements take from their module."""

    def within(table: symtable.SymbolTable) -> set[str]:
        own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
        return own.union(*map(within, table.get_children()))

    wrapped = f"def _({', '.join(enclosed)}):\n{textwrap.indent(text, ' ')}"
    return within(symtable.symtable(wrapped, "", "exec").get_children()[0])


def _node_of(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """Of several lambdas on one line, it is the smallest that holds all of its code."""
    code = function.__code__
    found = [
        node
        for statement in _statements(_source(code.co_filename))
        if statement.end_lineno and statement.end_lineno >= code.co_firstlineno
        if _first_line(statement) <= code.co_firstlineno
        for node in ast.walk(statement)
        if isinstance(node, (ast.FunctionDef, ast.Lambda))
        and (getattr(node, "name", "<lambda>"), _first_line(node))
        == (code.co_name, code.co_firstlineno)
        and (isinstance(node, ast.FunctionDef) or _holds(node.body, code))
    ]
    return found[-1]


def _holds(node: ast.expr, code: CodeType) -> bool:
    start, end = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
    spans = (span for span in code.co_positions() if span[3])  # its entry and exit have no width
    return any(start <= (a, c) and (b, d) <= end for a, b, c, d in spans)


def _first_line(node: ast.stmt | ast.Lambda) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _names_in(node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


def _source(path: str) -> str:
    return "".join(linecache.getlines(path))


@functools.lru_cache(maxsize=16)
def _statements(source: str) -> list[ast.stmt]:
    return ast.parse(source).body
