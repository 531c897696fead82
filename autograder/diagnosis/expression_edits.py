"""Small edits of one expression: another token, brackets or variable, or a step more or less."""

import ast
import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

from autograder.diagnosis.editable import NUMPY
from autograder.diagnosis.sites import COPY, Edit, Site, Slot, filled, read, spans_of, template

_MOST_INSIDE = 2  # statements that are named of a block that is left out
_MOST_SIGNS = 6  # in a formula whose brackets are moved

# Each family holds things that are mistaken for one another. Earlier families are tried first.
_OPERATORS: list[tuple[type, ...]] = [
    (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult),
    (ast.Pow, ast.BitXor),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
    *[(ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq)],
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    *[(ast.Is, ast.Eq), (ast.IsNot, ast.NotEq)],
    (ast.Is, ast.IsNot),
]
_BINDING: dict[type, int] = {  # the higher, the tighter
    **dict.fromkeys([ast.Add, ast.Sub], 1),
    **dict.fromkeys([ast.Mult, ast.Div, ast.MatMult, ast.FloorDiv, ast.Mod], 2),
    ast.Pow: 3,
}
_FUNCTIONS = [
    *("min max sum mean", "mean median", "min argmin", "max argmax", "argmin argmax"),
    *("minimum maximum", "max maximum", "min minimum", "any all", "floor ceil round int"),
    *("zeros ones empty", "zeros_like ones_like", "sort argsort", "sum cumsum prod", "std var"),
    *("int float", "append extend", "hstack vstack column_stack", "split array_split"),
    *("sqrt square abs", "exp log", "sin cos", "dot outer", "keys values items", "plot scatter"),
    *("zip product", "product permutations combinations", "axhline axvline", "head tail"),
    *("set_xlabel set_ylabel", "idxmin idxmax", "lower upper", "count size nunique", "len sum"),
    *("strip lstrip rstrip", "find rfind", "split rsplit", "startswith endswith", "list set tuple"),
    *("delete setdiff1d", "tile repeat", "flip fliplr flipud", "shuffle permutation"),
    *("isalpha isalnum isdigit", "union intersection difference", "pop popleft", "sorted list"),
]
_OPTIONS = ["eq ineq", "left right", "inner outer left", "xy ij", "first last", "index columns"]
_FAMILIES: list[Any] = [*_OPERATORS, *map(str.split, _FUNCTIONS)]
_SIBLINGS = {
    one: list({other: None for each in _FAMILIES if one in each for other in each if other != one})
    for one in itertools.chain(*_FAMILIES)
}

# What the student is told to look at, the kinds of value that it fits, and ways to write `_` anew.
_Steps = list[tuple[str, str, list[str]]]
SHORT_STEPS: _Steps = [
    ("a value that is shared, not copied", "items array", [COPY]),
    ("the kind of value: a list, or an array of its own", "items array", [f"{NUMPY}.array(_)"]),
    ("the type of the numbers", "number items array", [f"{NUMPY}.asarray(_, dtype=float)"]),
    ("a sign", "number array", ["-_"]),
    ("a value that is off by one", "number array", ["_ + 1", "_ - 1"]),
    ("which way round the rows and columns are", "array", ["_.T"]),
    ("a step that is missing", "number array", ["abs(_)", f"{NUMPY}.sqrt(_)", "_ ** 2"]),
    ("capital and small letters", "text", ["_.lower()", "_.upper()"]),
    ("white space", "text", ["_.strip()"]),
]
_REDUCTIONS = [f"{NUMPY}.{name}(_)" for name in ("sum", "mean", "min", "max")]
_ROW_REDUCTIONS = [f"{NUMPY}.{name}(_, axis=1)" for name in ("any", "all", "sum")]
LONG_STEPS: _Steps = [
    ("a constant factor", "number array", ["2 * _", "_ / 2"]),
    ("the order of the items", "text items array", ["_[::-1]", "sorted(_)"]),
    ("the order of the items", "array", ["_[:, ::-1]"]),
    ("the shape of a value", "text items array", [f"{NUMPY}.ravel(_)", "_[0]"]),
    ("the kind of value: a list, or an array of its own", "text items array", ["list(_)"]),
    ("the shape of a value", "array", ["_[:, None]", "_[None]"]),
    ("the range that a value can take", "number array", [f"{NUMPY}.maximum(_, 0)"]),
    ("a step that is missing", "items array", _REDUCTIONS),
    ("a step that is missing for each row", "array", _ROW_REDUCTIONS),
    ("a step that is missing", "number array", [f"{NUMPY}.ceil(_)"]),
    ("a step that is missing", "text", ["_.split()"]),
    ("items that occur twice", "items", ["list(dict.fromkeys(_))"]),
    ("the first or the last item", "text items", ["_[1:]", "_[:-1]"]),
    ("the type of a value", "number text", ["int(_)"]),
]
_KEYWORDS = {
    "the axis": ["axis=0", "axis=1", "keepdims=True"],
    "the type of the numbers": ["dtype=float"],
    "the order of the items": ["reverse=True", "ascending=False"],
}
# Where a library's default is often not what was meant.
_OVERLOOKED = {
    "choice": "replace=False",
    "argsort": "kind='stable'",
    "meshgrid": "indexing='ij'",
    "linspace": "endpoint=False",
    "vander": "increasing=True",
    "std": "ddof=1",
    "var": "ddof=1",
    "cov": "ddof=0",
}


def tokens(site: Site) -> Iterator[Edit]:
    """Another operator, constant or function, the commonest first."""
    if site.kind == "iterator" or isinstance(site.node, ast.GeneratorExp):
        about = "a value that hands out its items only once, and only when asked"
        yield site.edit(about, filled("list(_)", site.node))
    match site.node:
        case ast.Call(ast.Attribute(attr=name), keywords=given) if name in _OVERLOOKED:
            more = [*given, *template(f"f({_OVERLOOKED[name]})").keywords]
            yield site.edit(f"what `{name}` does by default", more, site.field("keywords"))
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            for other in _SIBLINGS.get(type(op), ()):
                yield site.edit("an operator", other(), site.field("op"))
        case ast.Compare(ops=ops):
            if len(ops) > 1:  # `a < x < b` as `a <= x <= b`
                yield site.edit(
                    "a comparison", [_SIBLINGS[type(op)][0]() for op in ops], site.field("ops")
                )
            for i, comparison in enumerate(ops):
                for other in _SIBLINGS[type(comparison)]:
                    yield site.edit("a comparison", other(), Slot(ops, i))
        case ast.UnaryOp(op, operand):
            yield site.edit(
                "a condition" if isinstance(op, ast.Not | ast.Invert) else "a sign", operand
            )
        case ast.Attribute(owner, "T"):
            yield site.edit("which way round the rows and columns are", owner)
        case ast.Constant(bool(value)):
            yield site.edit("a True or False", not value, site.field("value"))
        case ast.Constant(int(value) | float(value)):
            about = "the axis" if getattr(site.parent, "arg", "") == "axis" else "a number"
            near = [value + 1, value - 1, 0, 1, -value, value * 2, value / 2]
            for other in dict.fromkeys(near):
                if other != value:
                    yield site.edit(about, other, site.field("value"))
        case ast.Constant(str(word)):
            for family in map(str.split, _OPTIONS):
                for other in family if word in family else ():
                    if other != word:
                        yield site.edit("which option is chosen", other, site.field("value"))
        case ast.Call(ast.Name("len"), [sized]):
            yield site.edit(
                "what is counted: the whole, or one item of it", filled("len(_[0])", sized)
            )
        case ast.Subscript(slice=index) if not isinstance(index, ast.Tuple):
            columns = ast.Tuple([ast.Slice(), index], ast.Load())
            yield site.edit("which is indexed: rows or columns", columns, site.field("slice"))
        case ast.Break():
            yield site.edit("where the loop ends", ast.Continue())
        case ast.Continue():
            yield site.edit("where the loop ends", ast.Break())
        case ast.Attribute(attr=name) | ast.Name(id=name) if name not in site.names:
            field = site.field("id" if isinstance(site.node, ast.Name) else "attr")
            for other in _SIBLINGS.get(name, ()):
                yield site.edit("which function is used", other, field)


def formulas(site: Site) -> Iterator[Edit]:
    """Brackets put in or taken out, or an operator that binds more or less tightly."""
    node, parent = site.node, site.parent
    if not isinstance(node, ast.BinOp) or (
        isinstance(parent, ast.BinOp) and _is_bare(node, parent)
    ):
        return
    parts = _chain(node)
    values, signs = parts[::2], parts[1::2]
    for i, value in enumerate(values):
        if isinstance(value, ast.BinOp):
            yield site.edit(
                "the brackets", _formula([*parts[: 2 * i], *_chain(value), *parts[2 * i + 1 :]])
            )
    if isinstance(inner := node.left, ast.BinOp) and not _is_bare(inner, node):
        for first, second in itertools.permutations([inner.left, inner.right]):
            other_way = ast.BinOp(ast.BinOp(first, node.op, node.right), inner.op, second)
            yield site.edit("the order of two steps", other_way)
    if not 1 < len(signs) <= _MOST_SIGNS:
        return
    for start, end in itertools.combinations(range(0, len(parts), 2), 2):
        bracketed = _formula(parts[start : end + 1])
        yield site.edit("the brackets", _formula([*parts[:start], bracketed, *parts[end + 1 :]]))
    for i, other in itertools.product(range(1, len(parts), 2), _BINDING):
        if _binding(other()) != _binding(parts[i]):
            yield site.edit("an operator", _formula([*parts[:i], other(), *parts[i + 1 :]]))


def _binding(operator: ast.operator) -> int:
    return _BINDING.get(type(operator), 0)


def _is_bare(child: ast.BinOp, parent: ast.BinOp) -> bool:
    """Whether it needs no brackets there."""
    comes_first = child is (parent.right if isinstance(parent.op, ast.Pow) else parent.left)
    return _binding(child.op) + comes_first > _binding(parent.op)


def _chain(node: ast.BinOp) -> list[Any]:
    """Its values and operators, as they are written. What stands in brackets is one value."""
    left, right = (
        _chain(side) if isinstance(side, ast.BinOp) and _is_bare(side, node) else [side]
        for side in (node.left, node.right)
    )
    return [*left, node.op, *right]


def _formula(parts: list[Any]) -> Any:
    """The tree that Python would make of such a chain."""
    if len(parts) == 1:
        return parts[0]
    last = min(
        range(1, len(parts), 2),
        key=lambda i: (_binding(parts[i]), i if isinstance(parts[i], ast.Pow) else -i),
    )
    return ast.BinOp(_formula(parts[:last]), parts[last], _formula(parts[last + 1 :]))


def variables(site: Site) -> Iterator[Edit]:
    """Another variable, or two things in each other's place."""
    node = site.node
    if isinstance(node, ast.Name) and site.slot.key != "func" and not _is_library(site):
        for name in site.names:
            if name != node.id:
                yield site.edit("which variable is used", name, site.field("id"))
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add | ast.Mult):
        swapped = ast.BinOp(node.right, node.op, node.left)
        yield site.edit("the order of two values", swapped)
    items = node.args if isinstance(node, ast.Call) else getattr(node, "elts", [])
    for i, j in itertools.combinations(range(len(items) if len(items) <= 6 else 0), 2):
        changes = (Slot(items, i), items[j]), (Slot(items, j), items[i])
        yield Edit("the order of two values", spans_of(node), changes)


def _is_library(site: Site) -> bool:
    return isinstance(site.parent, ast.Attribute) and site.node.id not in site.names


def surplus(site: Site) -> Iterator[Edit]:
    """Something left out."""
    about = "a step that does not belong"
    match node := site.node:
        case ast.BinOp(left, _, right):
            yield from (site.edit(about, kept) for kept in (left, right))
        case ast.BoolOp(_, values):
            yield from (site.edit("a condition", kept) for kept in values)
        case ast.IfExp(_, body, orelse):
            yield from (site.edit("a condition", kept) for kept in (body, orelse))
        case ast.Subscript(owner, ctx=ast.Load()):
            yield site.edit("an index or a slice", owner)
        case ast.Slice():
            for end in ("lower", "upper", "step"):
                if getattr(node, end):
                    yield site.edit("an index or a slice", None, site.field(end))
        case ast.Call(function, args, keywords):
            owners = [function.value] if isinstance(function, ast.Attribute) else []
            yield from (site.edit(about, kept) for kept in [*args[:2], *owners])
            if args and owners:
                yield site.edit("an argument that does not belong", args[:-1], site.field("args"))
            for keyword in keywords:
                others = [each for each in keywords if each is not keyword]
                yield site.edit(
                    f"the argument `{keyword.arg or '**'}`", others, site.field("keywords")
                )
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef | ast.ClassDef):
        edit = site.edit("whether this statement belongs here", ast.Pass())
        # To do without a block also does without any fault inside it.
        inside = getattr(node, "body", ())[:_MOST_INSIDE]
        yield dataclasses.replace(edit, spans=spans_of(node, *inside))


def arguments(site: Site) -> Iterator[Edit]:
    """One more argument, or a parameter where a constant stands."""
    node = site.node
    if isinstance(node, ast.Constant) or (isinstance(node, ast.Call) and site.is_value):
        for name in site.parameters:
            yield site.edit("a value that should come from an argument", read(name))
    if isinstance(node, ast.Constant) and type(node.value) is int:
        for name, size in itertools.product(site.parameters, ("len(_)", "len(_[0])")):
            yield site.edit("a size that is taken to be fixed", filled(size, read(name)))
    if isinstance(node, ast.Call):
        for about, keywords in _KEYWORDS.items():
            for keyword in keywords:
                more = [*node.keywords, *template(f"f({keyword})").keywords]
                yield site.edit(about, more, site.field("keywords"))
        for name in site.parameters:
            about = "an argument that is not passed on"
            yield site.edit(about, [*node.args, read(name)], site.field("args"))
            more = [*node.keywords, ast.keyword(name, read(name))]
            yield site.edit(about, more, site.field("keywords"))
        for name in site.names:
            more = [*node.keywords, ast.keyword(None, read(name))]
            yield site.edit("an argument that is not passed on", more, site.field("keywords"))


def steps(table: _Steps, site: Site) -> Iterator[Edit]:
    """One more thing done to a value."""
    for about, kinds, templates in table if site.is_value else ():
        if (site.kind or "array") in kinds.split():
            yield from (site.edit(about, filled(each, site.node)) for each in templates)


def other_steps(site: Site) -> Iterator[Edit]:
    """Another thing done to a value, in place of the one that is."""
    if site.is_value:
        for shorter in surplus(site):
            (slot, kept), *_ = shorter.changes
            if slot == site.slot and not isinstance(kept, ast.Constant):
                for edit in steps([*SHORT_STEPS, *LONG_STEPS], site._replace(node=kept)):
                    yield dataclasses.replace(edit, about="what is done to a value")


def locals_left_out(site: Site) -> Iterator[Edit]:
    """A variable that should index a value, or take the place of a comparison."""
    for name in site.names:
        if isinstance(site.node, ast.Compare):
            for other in (name, f"not {name}"):
                yield site.edit("a condition", filled(other, site.node))
        elif site.is_value and site.kind in ("items", "array"):
            yield site.edit("an index that is missing", filled(f"_[{name}]", site.node))


def negations(site: Site) -> Iterator[Edit]:
    is_condition = site.slot.key == "test" or isinstance(site.parent, ast.BoolOp | ast.Return)
    if is_condition and isinstance(site.node, ast.expr):
        yield site.edit("a condition", ast.UnaryOp(ast.Not(), site.node))


def terms(site: Site) -> Iterator[Edit]:
    """A parameter that a formula or a condition leaves out."""
    node = site.node
    for name in site.parameters:
        if site.is_value and not isinstance(site.parent, ast.Attribute | ast.Subscript):
            for term in (f"_ + {name}", f"_ - {name}", f"_ * {name}", f"_ / len({name})"):
                yield site.edit("the terms and factors", filled(term, node))
        if isinstance(node, ast.AugAssign | ast.Assign):
            yield site.edit("when this statement should run", ast.If(read(name), [node], []))
