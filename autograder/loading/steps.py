"""A source as steps: top-level statements, split so that one's failure spares the others."""

import __future__

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from autograder.data.program import FILENAME_PREFIX
from autograder.loading.bindings import Definition
from autograder.loading.facts import Facts
from autograder.loading.syntax import FAILURES, Broken, diagnose, parse

# Annotations stay unevaluated, so that `ax: plt.Axes` needs no import.
_FLAGS = __future__.annotations.compiler_flag


@dataclass(eq=False, slots=True)
class Step:
    node: ast.stmt
    source: int
    code: CodeType
    facts: Facts
    guarded: bool  # by `if __name__ == "__main__"`
    index: int = 0  # in its module


def read_steps(text: str, source: int, package: str) -> list[Step | Broken]:
    steps: list[Step | Broken] = []
    for parsed in parse(text):
        if isinstance(parsed, Broken):
            _add(steps, parsed)
            continue
        for node, guarded in _split(parsed, guarded=False):
            if "from ." in text:
                _make_imports_absolute(node, package)
            _add(steps, _compile(node, source, guarded))
    return steps


def _add(steps: list[Step | Broken], step: Step | Broken) -> None:
    """A `return` that has slipped out of a function breaks that function."""
    if isinstance(step, Broken) and step.returns:
        for index in range(len(steps) - 1, max(len(steps) - 20, -1), -1):
            if isinstance(above := steps[index], Broken):
                break
            if isinstance(above.node, ast.FunctionDef):
                if not isinstance(above.node.body[-1], ast.Return):
                    del steps[index:]
                    step = step._replace(names=(above.node.name,))
                break
    steps.append(step)


def _compile(node: ast.stmt, source: int, guarded: bool) -> Step | Broken:
    try:
        module = ast.Module([node], [])
        code = compile(module, f"{FILENAME_PREFIX}{source}", "exec", _FLAGS, dont_inherit=True)
        return Step(node, source, code, Facts(node), guarded)
    except FAILURES as error:
        line, message = diagnose(error)
        names = (node.name,) if isinstance(node, Definition) else ()
        return Broken(max(line, node.lineno), message, names, message.startswith("'return' out"))


def _split(node: ast.stmt, guarded: bool) -> Iterator[tuple[ast.stmt, bool]]:
    match node:
        case ast.Import(names):
            for alias in names:
                yield ast.copy_location(ast.Import([alias]), node), guarded
        case ast.ImportFrom(module, names, level):
            for alias in names:
                yield ast.copy_location(ast.ImportFrom(module, [alias], level), node), guarded
        case ast.If(ast.Compare(left, [ast.Eq()], [right])) if _is_main_guard(left, right):
            for part in node.body:
                yield from _split(part, guarded=True)
            for part in node.orelse:
                yield from _split(part, guarded)
        case ast.Try(body):
            # Each import is tried again alone, in case an absent package came before it.
            yield node, guarded
            for part in body:
                if isinstance(part, ast.Import | ast.ImportFrom):
                    yield from _split(part, guarded)
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                [ast.Constant("time" | "capture"), *_, ast.Constant(str(python))],
            )
        ):  # how Jupyter exports `%%time` to a script
            for timed in parse(python):
                if not isinstance(timed, Broken):
                    for inner in ast.walk(timed):
                        ast.copy_location(inner, node)
                    yield from _split(timed, guarded)
        case ast.Delete(targets) if all(isinstance(target, ast.Name) for target in targets):
            pass
        case _:
            yield node, guarded


def _is_main_guard(*sides: ast.expr) -> bool:
    words = {getattr(side, "id", None) or getattr(side, "value", None) for side in sides}
    return words == {"__name__", "__main__"}


def _make_imports_absolute(statement: ast.stmt, package: str) -> None:
    parts = package.split(".") if package else []
    for node in ast.walk(statement):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = parts[: max(len(parts) - node.level + 1, 0)]
            if absolute := ".".join(base + [node.module] if node.module else base):
                node.module, node.level = absolute, 0
