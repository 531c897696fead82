"""Make small changes to a reference: operators, constants, axes and bounds."""

import ast
import copy
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

_TWO_WAY: list[tuple[type, type]] = [
    *[(ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.BitAnd, ast.BitOr), (ast.And, ast.Or)],
    *[(ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Lt, ast.Gt), (ast.LtE, ast.GtE)],
    *[(ast.Eq, ast.NotEq), (ast.In, ast.NotIn), (ast.Is, ast.IsNot)],
]
_ONE_WAY = [(ast.FloorDiv, ast.Mult), (ast.Mod, ast.FloorDiv), (ast.Pow, ast.Mult)]
_SWAPS = [*_TWO_WAY, *((new, old) for old, new in _TWO_WAY), *_ONE_WAY]
_PAIRS = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("sum", "mean"),
    ("any", "all"),
    ("floor", "ceil"),
    ("zeros", "ones"),
]
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_DROPPABLE = ("abs", "sqrt", "sorted", "sort")
# Students are given the signatures, and no check reads annotations or an error's wording.
_SKIPPED_NODES = (ast.arguments, ast.Raise, ast.Assert, ast.JoinedStr)
_SKIPPED_FIELDS = ("returns", "annotation", "decorator_list")


@dataclass(frozen=True)
class Mutant:
    owner: str  # the top-level function, class or constant that was changed
    line: int
    before: str  # the changed line, in a standard layout
    after: str  # with `owner`, this names the mutant whatever else in the file is edited
    source: str


def mutants_of(source: bytes, given: Collection[str] = ()) -> Iterator[Mutant]:
    """`given` holds statements that students don't write."""
    tree = ast.parse(source)
    texts = [ast.unparse(statement) for statement in tree.body]
    seen: Counter[tuple[str, str]] = Counter()
    for index, statement in enumerate(tree.body):
        if (owner := _name_bound(statement)) and texts[index] not in given:
            for line, changed in _variants(statement):
                text = ast.unparse(changed)
                pairs = zip(texts[index].splitlines(), text.splitlines())
                before, after = next((a.strip(), b.strip()) for a, b in pairs if a != b)
                seen[owner, after] += 1
                if seen[owner, after] > 1:
                    after += f"  # {seen[owner, after]}"
                whole = "\n".join([*texts[:index], text, *texts[index + 1 :]])
                yield Mutant(owner, line, before, after, whole)


def _name_bound(statement: ast.stmt) -> str:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return next((n.id for n in ast.walk(target) if isinstance(n, ast.Name)), "")
    return ""


def _variants(node: Any) -> Iterator[tuple[int, Any]]:
    """Each copy of this node that has one change in it, with the line of the change."""
    if isinstance(node, list):
        for i, item in enumerate(node):
            for line, changed in _variants(item):
                yield line, [*node[:i], changed, *node[i + 1 :]]
    elif isinstance(node, ast.AST) and not isinstance(node, _SKIPPED_NODES):
        for changed in _changes(node):
            yield node.lineno, changed  # type: ignore[attr-defined]
        for field, child in ast.iter_fields(node):
            if field not in _SKIPPED_FIELDS:
                for line, changed in _variants(child):
                    yield line, _with(node, **{field: changed})


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (_with(node, op=other) for other in _in_place_of(op))
        case ast.Compare(ops=ops):
            for i, comparison in enumerate(ops):
                for other in _in_place_of(comparison):
                    yield _with(node, ops=[*ops[:i], other, *ops[i + 1 :]])
        case ast.UnaryOp(operand=operand) | ast.Attribute(attr="T", value=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from map(ast.Constant, [0, 2] if value == 1 else [value + 1])
        case ast.Constant(value=float(value)) if 2 * value != value or not value:
            yield ast.Constant(2 * value or 1.0)
        case ast.Break():
            yield ast.Continue()
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            yield from _changed_calls(node, name)


def _in_place_of(operator: ast.AST) -> list[ast.AST]:
    return [new() for old, new in _SWAPS if isinstance(operator, old)]


def _changed_calls(call: ast.Call, name: str) -> Iterator[ast.AST]:
    if other := _OPPOSITES.get(name):
        if isinstance(call.func, ast.Attribute):
            yield _with(call, func=_with(call.func, attr=other))
        elif other != "mean":  # which is no built-in
            yield _with(call, func=ast.Name(other))
    elif name in _DROPPABLE and len(call.args) == 1:
        yield call.args[0]
    elif name in ("range", "arange") and len(call.args) in (1, 2):
        for step in (ast.Sub(), ast.Add()):
            yield _with(
                call, args=[*call.args[:-1], ast.BinOp(call.args[-1], step, ast.Constant(1))]
            )


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
