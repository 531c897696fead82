"""Rewrite an author's tests, so that one that fails shows what it saw, and a long one can end."""

import ast
import itertools
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from types import FrameType
from typing import Any, TypeVar

Value = TypeVar("Value")
_WATCH, _IN_PIECES = "_numgrade_watch", "_numgrade_in_pieces"
_COMPARING = re.compile(r"(.*\.)?(\w*(close|equal)|isinstance)")
# These go through a range in C, where nothing can stop them.
_CONSUMING = re.compile(
    r"sum|min|max|any|all|sorted|list|tuple|set|map|filter|zip|math\.(fsum|prod)"
)
_PIECE = 10_000

# The line of the last assertion that compared something, that thing's text, and its value.
watched: ContextVar[tuple[int, str, Any] | None] = ContextVar("watched", default=None)


def _watch(line: int, text: str, value: Value) -> Value:
    watched.set((line, text, value))
    return value


def _in_pieces(numbers: Any) -> Iterable[int]:
    """The same numbers, with a moment in Python every so often."""
    if type(numbers) is not range or not numbers[_PIECE:]:
        return numbers
    return itertools.chain.from_iterable(_pieces(numbers))


def _pieces(numbers: range) -> Iterator[range]:
    while numbers:
        yield numbers[:_PIECE]
        numbers = numbers[_PIECE:]


BUILTINS = {_WATCH: _watch, _IN_PIECES: _in_pieces}  # of every module of an author's


def is_authors(frame: FrameType) -> bool:
    """Whether it runs an author's code, or what was written into that."""
    return _WATCH in frame.f_builtins or frame.f_code is _pieces.__code__


def rewrite(module: ast.Module) -> ast.Module:
    """A test that runs beside the student's code lacks `BUILTINS` there, and is left as it is."""
    for statement in module.body:
        decorators = getattr(statement, "decorator_list", [])
        if any("beside=True" in ast.unparse(each) for each in decorators):
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Assert):
                _watch_operand(node)
        for node in list(ast.walk(statement)):
            if isinstance(node, ast.Call):
                _break_up_ranges(node)
    return ast.fix_missing_locations(module)


def _break_up_ranges(call: ast.Call) -> None:
    if any(map(_is_range, call.args)) and _CONSUMING.fullmatch(ast.unparse(call.func)):
        call.args = [_calling(_IN_PIECES, each) if _is_range(each) else each for each in call.args]


def _is_range(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "range"


def _calling(name: str, *arguments: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
    return ast.copy_location(call, arguments[-1])


def _watch_operand(assertion: ast.Assert) -> None:
    """The first side of the comparison that is not a literal."""

    def watching(operands: list[ast.expr]) -> list[ast.expr]:
        for i, operand in enumerate(operands):
            is_computed = any(isinstance(node, ast.Name) for node in ast.walk(operand))
            if is_computed and not isinstance(operand, ast.Starred):
                about = [ast.Constant(assertion.lineno), ast.Constant(ast.unparse(operand))]
                return [*operands[:i], _calling(_WATCH, *about, operand), *operands[i + 1 :]]
        return operands

    test = assertion.test
    if isinstance(test, ast.Compare):
        test.left, *test.comparators = watching([test.left, *test.comparators])
    elif isinstance(test, ast.Call) and _COMPARING.fullmatch(ast.unparse(test.func)):
        test.args = watching(test.args)
