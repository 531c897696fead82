"""Have a test's `assert` remember what it looked at, so that a failure can show it."""

import ast
import re
from contextvars import ContextVar
from typing import Any, TypeVar

Value = TypeVar("Value")
WATCHER = "_numgrade_watch"
_COMPARING = re.compile(r"(.*\.)?(\w*(close|equal)|isinstance)")

# The line of the last assertion that compared something, that thing's text, and its value.
watched: ContextVar[tuple[int, str, Any] | None] = ContextVar("watched", default=None)


def watch(line: int, text: str, value: Value) -> Value:
    watched.set((line, text, value))
    return value


def rewrite(module: ast.Module) -> ast.Module:
    """A test that runs beside the student's code has no watcher there, and is left as it is."""
    for statement in module.body:
        if "beside=True" not in str(
            list(map(ast.unparse, getattr(statement, "decorator_list", [])))
        ):
            for node in ast.walk(statement):
                if isinstance(node, ast.Assert):
                    _watch_operand(node)
    return ast.fix_missing_locations(module)


def _watch_operand(assertion: ast.Assert) -> None:
    """The first side of the comparison that is not a literal."""

    def watching(operands: list[ast.expr]) -> list[ast.expr]:
        for i, operand in enumerate(operands):
            is_computed = any(isinstance(node, ast.Name) for node in ast.walk(operand))
            if is_computed and not isinstance(operand, ast.Starred):
                about = [ast.Constant(assertion.lineno), ast.Constant(ast.unparse(operand))]
                call = ast.Call(ast.Name(WATCHER, ast.Load()), [*about, operand], [])
                return [*operands[:i], ast.copy_location(call, operand), *operands[i + 1 :]]
        return operands

    test = assertion.test
    if isinstance(test, ast.Compare):
        test.left, *test.comparators = watching([test.left, *test.comparators])
    elif isinstance(test, ast.Call) and _COMPARING.fullmatch(ast.unparse(test.func)):
        test.args = watching(test.args)
