"""A source as steps: top-level statements, split so that one's failure spares the others."""

import __future__

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from autograder.data.program import FILENAME_PREFIX, Source
from autograder.reading.bindings import Binding, Definition
from autograder.reading.facts import Facts
from autograder.reading.sources import Cell, HandoutCell
from autograder.reading.syntax import FAILURES, Broken, diagnose, parse

# Annotations stay unevaluated, so that `ax: plt.Axes` needs no import.
_FLAGS = __future__.annotations.compiler_flag


@dataclass(eq=False, slots=True)
class Step:
    node: ast.stmt
    source: int
    code: CodeType
    facts: Facts
    is_demo: bool  # under `if __name__ == "__main__"`, or in one of the handout's own cells
    cell: Cell | None
    index: int = 0  # in its module

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, Definition)

    def bindings(self, name: str) -> list[Binding]:
        return self.facts.now.binds.get(name, [])

    def binds_only(self, name: str, kinds: set[str]) -> bool:
        """True, too, if the step doesn't bind the name at all."""
        return all(binding.kind in kinds for binding in self.bindings(name))


def read_steps(source: Source, number: int, package: str) -> list[Step | Broken]:
    steps: list[Step | Broken] = []
    cell = source if isinstance(source, Cell) else None
    has_relative_imports = "from ." in source.text
    for parsed in parse(source.text):
        if isinstance(parsed, Broken):
            _add(steps, parsed)
            continue
        if has_relative_imports:
            _make_imports_absolute(parsed, package)
        for node, is_demo in _split(parsed, isinstance(source, HandoutCell)):
            _add(steps, _compile(node, number, is_demo, cell))
    return steps


def _add(steps: list[Step | Broken], step: Step | Broken) -> None:
    """A `return` that has slipped out of a function breaks that function."""
    if isinstance(step, Broken) and step.returns:
        for index in reversed(range(len(steps))):
            if isinstance(above := steps[index], Broken):
                break
            if isinstance(above.node, ast.FunctionDef):
                if not isinstance(above.node.body[-1], ast.Return):
                    del steps[index:]
                    step = step._replace(names=(above.node.name,))
                break
    steps.append(step)


def _compile(node: ast.stmt, source: int, is_demo: bool, cell: Cell | None) -> Step | Broken:
    try:
        module = ast.Module([node], [])
        code = compile(module, f"{FILENAME_PREFIX}{source}", "exec", _FLAGS, dont_inherit=True)
        return Step(node, source, code, Facts(node), is_demo, cell)
    except FAILURES as error:
        line, message = diagnose(error)
        names = (node.name,) if isinstance(node, Definition) else ()
        return Broken(max(line, node.lineno), message, names, message.startswith("'return' out"))


def _split(node: ast.stmt, is_demo: bool) -> Iterator[tuple[ast.stmt, bool]]:
    match node:
        case ast.Import(names):
            for alias in names:
                yield ast.copy_location(ast.Import([alias]), node), is_demo
        case ast.ImportFrom(module, names, level):
            for alias in names:
                yield ast.copy_location(ast.ImportFrom(module, [alias], level), node), is_demo
        case ast.If(test) if _is_main_guard(test):
            for part in node.body:
                yield from _split(part, is_demo=True)
            for part in node.orelse:
                yield from _split(part, is_demo)
        case ast.Try(body):
            # Each import is tried again alone, in case an absent package came before it.
            yield node, is_demo
            for part in body:
                if isinstance(part, ast.Import | ast.ImportFrom):
                    yield from _split(part, is_demo)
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
                    yield from _split(timed, is_demo)
        case ast.Delete(targets) if all(isinstance(target, ast.Name) for target in targets):
            pass
        case _:
            yield node, is_demo


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def _make_imports_absolute(statement: ast.stmt, package: str) -> None:
    parts = package.split(".") if package else []
    for node in ast.walk(statement):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = parts[: max(len(parts) - node.level + 1, 0)]
            if absolute := ".".join(base + [node.module] if node.module else base):
                node.module, node.level = absolute, 0
