"""Read and edit a few lines of Python, keeping their author's layout and comments."""

import ast
import dis
import json
import re
from collections.abc import Callable, Iterator
from types import CodeType
from typing import NamedTuple

_LOADS = ("LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME", "DELETE_GLOBAL")
_STORES = ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME", "DELETE_GLOBAL")


class Names(NamedTuple):
    needs: list[str]  # it reads them before it binds them
    binds: set[str]  # or deletes


def names_in(code: str) -> Names:
    """The global names of code that may be a function's body."""
    found = Names([], set())

    def scan(compiled: CodeType) -> None:
        for step in dis.get_instructions(compiled):
            name = step.argval
            if isinstance(name, CodeType):
                scan(name)
            if step.opname in _LOADS and name not in found.binds and name not in found.needs:
                found.needs.append(name)
            if step.opname in _STORES and (compiled is top or step.opname.endswith("GLOBAL")):
                found.binds.add(name)

    tree = ast.fix_missing_locations(_WithoutReturns().visit(ast.parse(code)))
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # as in a notebook
    scan(top := compile(tree, "<test>", "exec", flags, dont_inherit=True))
    return found


class _WithoutReturns(ast.NodeTransformer):
    def visit_Return(self, node: ast.Return) -> ast.stmt:
        return ast.copy_location(ast.Expr(node.value or ast.Constant(None)), node)


def text_of(node: ast.stmt | ast.expr, code: str) -> str:
    """As it was written, if that can stand alone."""
    text = ast.get_source_segment(code, node) or ""
    try:
        is_same = ast.unparse(ast.parse(text)) == ast.unparse(ast.parse(ast.unparse(node)))
    except SyntaxError:
        is_same = False
    return text if is_same else ast.unparse(node)


def replace(code: str, change: Callable[[ast.AST], str | None]) -> str:
    """Put new text in place of each outermost node for which `change` gives some."""

    def edits(node: ast.AST) -> Iterator[tuple[int, int, str]]:
        if isinstance(node, ast.stmt | ast.expr) and (text := change(node)) is not None:
            end = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
            yield starts[node.lineno - 1] + node.col_offset, end, text
        elif not isinstance(node, ast.JoinedStr):  # whose parts have no sure place before 3.12
            for child in ast.iter_child_nodes(node):
                yield from edits(child)

    data = code.encode()
    starts = [0, *(found.end() for found in re.finditer(b"\n", data))]
    for start, end, text in sorted(edits(ast.parse(code)), reverse=True):
        rest = data[end:] if text else data[end:].lstrip(b"; ").removeprefix(b"\n")
        data = data[:start] + text.encode() + rest
    return data.decode()


def replace_statement(code: str, old: ast.stmt, text: str) -> str:
    def change(node: ast.AST) -> str | None:
        is_it = isinstance(node, ast.stmt) and node.lineno == old.lineno
        return text if is_it and getattr(node, "col_offset", 0) == old.col_offset else None

    return replace(code, change).rstrip("\n")


def indent(code: str) -> str:
    inside = _inside_strings(code)
    lines = enumerate(code.split("\n"), 1)
    return "\n".join(line if i in inside else f"    {line}".rstrip() for i, line in lines)


def body_of(function: ast.FunctionDef, code: str) -> str:
    """With the comments above its first statement."""
    first, inside, lines = function.body[0], _inside_strings(code), code.split("\n")
    start = min(each.lineno for each in [first, *getattr(first, "decorator_list", [])])
    margin = lines[first.lineno - 1][: first.col_offset]
    if margin.strip():  # it is all on one line
        return "\n".join(map(ast.unparse, function.body))
    while lines[start - 2].lstrip().startswith("#"):
        start -= 1
    numbered = enumerate(lines[start - 1 : function.end_lineno], start)
    return "\n".join(line if i in inside else line.removeprefix(margin) for i, line in numbered)


def _inside_strings(code: str) -> set[int]:
    """The lines that go on with a string in triple quotes, whose margin is part of its value."""
    return {
        line
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Constant | ast.JoinedStr) and node.end_lineno != node.lineno
        if re.search(r"\"{3}|'{3}|\\\n", ast.get_source_segment(code, node) or "")
        for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }


def split_docstring(code: str) -> tuple[str, str]:
    """Its first sentence or paragraph as a title, and the code without it if that is all of it."""
    tree = ast.parse(code)
    title, more, _ = (ast.get_docstring(tree) or "").strip().partition("\n\n")
    if title and not more:
        code = replace_statement(code, tree.body[0], "").lstrip("\n")
    return " ".join(title.split()), code


def quoted(text: str) -> str:
    """As a string of Python or of TOML."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def called(node: ast.AST) -> str:
    """The last name of what a call calls: `isclose` for `np.isclose(a, b)`."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""
