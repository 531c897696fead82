"""Small edits of a student's statement, in rounds: the likeliest slips come first."""

import ast
import copy
import dataclasses
import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from autograder.diagnosis.editable import NUMPY
from autograder.diagnosis.flow import set_by
from autograder.diagnosis.sites import Edit, Site, Slot, names_in, only_speaks
from autograder.reading.statements import changed_by, is_constant

_LIKELY_TOKENS = 4  # in place of one. The rarer ones wait for the next round
_MOST_SIGNS = 6  # in a formula whose brackets are moved
_MOST_PLACES = 4  # at which one slip is taken to be repeated

_OPERATORS: list[tuple[type, ...]] = [
    (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult),
    (ast.Pow, ast.BitXor),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
    *[(ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq)],
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
]
_BINDING: dict[type, int] = {
    ast.Add: 1,
    ast.Sub: 1,
    ast.Mult: 2,
    ast.Div: 2,
    ast.MatMult: 2,
    ast.Pow: 3,
}
_BINDING |= {ast.FloorDiv: 2, ast.Mod: 2}
_FUNCTIONS = [
    *("min max sum mean", "mean median", "min argmin", "max argmax", "argmin argmax"),
    *("minimum maximum", "max maximum", "min minimum", "any all", "floor ceil round int"),
    *("zeros ones empty", "zeros_like ones_like", "sort argsort", "sum cumsum prod", "std var"),
    *("int float", "append extend", "hstack vstack column_stack", "split array_split"),
    *("sqrt square abs", "exp log", "sin cos", "dot outer", "keys values items", "plot scatter"),
    *("zip product", "product permutations combinations", "axhline axvline", "head tail"),
    *("set_xlabel set_ylabel", "idxmin idxmax", "lower upper", "count size nunique", "len sum"),
    *("strip lstrip rstrip", "find rfind", "split rsplit", "startswith endswith", "list set tuple"),
    *("isalpha isalnum isdigit", "union intersection difference", "pop popleft", "sorted list"),
]
_FAMILIES: list[Any] = [*_OPERATORS, *map(str.split, _FUNCTIONS)]
_SIBLINGS = {
    one: list({other: None for each in _FAMILIES if one in each for other in each if other != one})
    for one in itertools.chain(*_FAMILIES)
}

_COPY = "__import__('copy').copy(_)"

# What the student is told to look at, the kinds of value that it fits, and ways to write `_` anew.
_Steps = list[tuple[str, str, list[str]]]
_SHORT_STEPS: _Steps = [
    ("a value that is shared, not copied", "items array", [_COPY]),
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
_LONG_STEPS: _Steps = [
    ("a constant factor", "number array", ["2 * _", "_ / 2"]),
    ("the order of the items", "text items array", ["_[::-1]", "sorted(_)"]),
    ("the order of the items", "array", ["_[:, ::-1]"]),
    ("the shape of a value", "text items array", [f"{NUMPY}.ravel(_)", "_[0]", "list(_)"]),
    ("the shape of a value", "array", ["_[:, None]", "_[None]"]),
    ("the range that a value can take", "number array", [f"{NUMPY}.maximum(_, 0)"]),
    ("a step that is missing", "items array", _REDUCTIONS),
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
_EMPTY_ANSWERS = ["_", "None", "0", "1", "True", "False", "[]", "{}", "''"]
_BLOCKS = (ast.For, ast.While, ast.If)


def _tokens(site: Site) -> Iterator[Edit]:
    """Another operator, constant or function, the commonest first."""
    match site.node:
        case ast.Call(ast.Attribute(attr=name), keywords=given) if name in _OVERLOOKED:
            more = [*given, *_template(f"f({_OVERLOOKED[name]})").keywords]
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
        case ast.Call(ast.Name("len"), [sized]):
            yield site.edit(
                "what is counted: the whole, or one item of it", _filled("len(_[0])", sized)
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


def _formulas(site: Site) -> Iterator[Edit]:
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


def _variables(site: Site) -> Iterator[Edit]:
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
        yield Edit("the order of two values", (node.lineno,), changes)


def _is_library(site: Site) -> bool:
    return isinstance(site.parent, ast.Attribute) and site.node.id not in site.names


def _surplus(site: Site) -> Iterator[Edit]:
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
        yield site.edit("whether this statement belongs here", ast.Pass())


def _moves(site: Site) -> Iterator[Edit]:
    """A statement that stands in the wrong place."""
    node, (block, position) = site.node, site.slot
    if not isinstance(node, ast.stmt):
        return
    before, after, whole = block[:position], block[position + 1 :], Slot(block, slice(None))

    def move(moved: ast.stmt, outside: list[ast.stmt], inside: list[ast.stmt]) -> Edit:
        about = "where this statement stands: inside the block, or outside it"
        return Edit(about, (moved.lineno,), ((whole, outside), (site.field("body"), inside)))

    if isinstance(node, _BLOCKS):
        first, last = node.body[0], node.body[-1]
        yield move(last, [*before, node, last, *after], node.body[:-1])
        yield move(first, [*before, first, node, *after], node.body[1:])
        for moved in itertools.filterfalse(only_speaks, [*before[-3:], *after[:1]]):
            inside = [moved, *node.body] if moved in before else [*node.body, moved]
            yield move(moved, [each for each in block if each is not moved], inside)
    if before and not only_speaks(above := before[-1]):
        changes = ((whole, [*before[:-1], node, above, *after]),)
        yield Edit("the order of two statements", (above.lineno, node.lineno), changes)


def _refreshes(site: Site) -> Iterator[Edit]:
    """A value that is worked out before a loop, from others that the loop changes."""
    if not isinstance(loop := site.node, ast.For | ast.While):
        return
    block, position = site.slot
    inside = [each for each in ast.walk(loop) if isinstance(each, ast.stmt)]
    changed = {name for each in inside for name in set_by(each)}
    for earlier in block[:position]:
        if not isinstance(earlier, ast.Assign) or set_by(earlier) & changed:
            continue
        if changed & names_in(earlier.value) and set_by(earlier) & names_in(loop):
            about = "a value that is worked out once, although what it comes from changes"
            for body in ([earlier, *loop.body], [*loop.body, earlier]):
                yield Edit(about, (earlier.lineno,), ((site.field("body"), body),))


def _updates(site: Site) -> Iterator[Edit]:
    """A value that is set, kept or returned in the wrong way."""
    node = site.node
    match node:
        case ast.AugAssign(target, op, value):
            read = copy.copy(target)
            read.ctx = ast.Load()
            anew = ast.Assign([target], ast.BinOp(read, op, value))
            yield site.edit("an update that is made in place", anew)
            yield site.edit("how the variable is updated", ast.Assign([target], value))
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            yield site.edit("how the variable is updated", ast.AugAssign(target, ast.Add(), value))
            if is_constant(value):
                for start in (math.inf, -math.inf):
                    yield site.edit("a starting value", ast.Constant(start), site.field("value"))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)), args) as call):
            kept = [name, *(each.id for each in args[:1] if isinstance(each, ast.Name))]
            for target in (_stored(each) for each in kept if each in site.names):
                yield site.edit("a result that is not kept", ast.Assign([target], call))
        case ast.Expr(ast.Attribute() as method):
            yield site.edit(
                "a function that is named, but not called", ast.Expr(_filled("_()", method))
            )
        case ast.FunctionDef(args=args, body=body):
            for parameter, default in zip(args.args[::-1], args.defaults[::-1]):
                if not isinstance(default, ast.Constant):
                    fresh = ast.Assign([_stored(parameter.arg)], default)
                    about = "a default value, which Python makes only once"
                    yield site.edit(about, [fresh, *body], site.field("body"))
    if isinstance(node, ast.Expr) and node is site.slot.holder[-1]:
        yield site.edit("what is returned", ast.Return(node.value))


def _sharing(site: Site) -> Iterator[Edit]:
    """One value or variable where each use needs its own."""
    node = site.node
    match node:
        case ast.BinOp(ast.List([item]), ast.Mult(), times) if not is_constant(item):
            loop = ast.comprehension(_stored("_"), _filled("range(_)", times), [], 0)
            apart = ast.ListComp(item, [loop])
            yield site.edit("a value that is shared, not copied", apart)
        case ast.Assign([_, _, *_] as targets, value):
            copies = ast.Tuple([_filled(_COPY, value) for _ in targets], ast.Load())
            each_its_own = ast.Assign([ast.Tuple(targets, ast.Store())], copies)
            yield site.edit("a value that is shared, not copied", each_its_own)
        case ast.Lambda(args, body):
            read = names_in(body)
            if late := sorted(read.intersection(site.names) - {each.arg for each in args.args}):
                bound = copy.copy(args)
                bound.kwonlyargs, bound.kw_defaults = [*map(ast.arg, late)], [*map(_read, late)]
                about = "a variable that the lambda reads when it is called, not when it is made"
                yield site.edit(about, bound, site.field("args"))
        case ast.stmt():
            for name in sorted(set(changed_by(node)).intersection(site.parameters)):
                own = ast.Assign([_stored(name)], _filled(_COPY, _read(name)))
                block, position = site.slot
                ahead = [*block[:position], own, *block[position:]]
                about = "a change that is made to the caller's value"
                yield site.edit(about, ahead, Slot(block, slice(None)))


def _omissions(site: Site) -> Iterator[Edit]:
    """A statement that is missing: one that keeps a variable up to date, or ends a loop."""
    if not isinstance(node := site.node, _BLOCKS):
        return
    head = node.iter if isinstance(node, ast.For) else node.test
    tested = names_in(head)
    missing: list[ast.stmt] = [ast.Break(), ast.Continue()]
    if isinstance(head, ast.Compare):
        for old, new in itertools.permutations([head.left, *head.comparators], 2):
            missing += [ast.Assign([_stored(old.id)], new)] if isinstance(old, ast.Name) else []
    for name in sorted(site.names, key=lambda name: name not in tested):
        if name not in site.parameters:
            missing.append(ast.AugAssign(_stored(name), ast.Add(), ast.Constant(1)))
            missing += (ast.Assign([_stored(name)], ast.Constant(flag)) for flag in (True, False))
    lines = tuple(dict.fromkeys([node.lineno, node.body[-1].lineno]))
    for statement in missing:
        about = "a statement that is missing from this block"
        yield dataclasses.replace(
            site.edit(about, [*node.body, statement], site.field("body")), lines=lines
        )


def _arguments(site: Site) -> Iterator[Edit]:
    """One more argument, or a parameter where a constant stands."""
    node = site.node
    if isinstance(node, ast.Constant) or (isinstance(node, ast.Call) and site.is_value):
        for name in site.parameters:
            yield site.edit("a value that should come from an argument", _read(name))
    if isinstance(node, ast.Constant) and type(node.value) is int:
        for name, size in itertools.product(site.parameters, ("len(_)", "len(_[0])")):
            yield site.edit("a size that is taken to be fixed", _filled(size, _read(name)))
    if isinstance(node, ast.Call):
        for about, keywords in _KEYWORDS.items():
            for keyword in keywords:
                more = [*node.keywords, *_template(f"f({keyword})").keywords]
                yield site.edit(about, more, site.field("keywords"))
        for name in site.parameters:
            about = "an argument that is not passed on"
            yield site.edit(about, [*node.args, _read(name)], site.field("args"))
            more = [*node.keywords, ast.keyword(name, _read(name))]
            yield site.edit(about, more, site.field("keywords"))
        for name in site.names:
            more = [*node.keywords, ast.keyword(None, _read(name))]
            yield site.edit("an argument that is not passed on", more, site.field("keywords"))


def _steps(table: _Steps, site: Site) -> Iterator[Edit]:
    """One more thing done to a value."""
    for about, kinds, templates in table if site.is_value else ():
        if (site.kind or "array") in kinds.split():
            yield from (site.edit(about, _filled(each, site.node)) for each in templates)


def _guards(site: Site) -> Iterator[Edit]:
    """An answer of its own for an argument that is empty, 0 or None."""
    if isinstance(node := site.node, ast.FunctionDef):
        for parameter, answer in itertools.product(node.args.args, _EMPTY_ANSWERS):
            name = _read(parameter.arg)
            is_empty = _filled("not (len(_) if hasattr(_, '__len__') else _)", name)
            guard = ast.If(is_empty, [ast.Return(_filled(answer, name))], [])
            about = f"the case in which `{parameter.arg}` is empty, 0 or None"
            yield site.edit(about, [guard, *node.body], site.field("body"))


def _negations(site: Site) -> Iterator[Edit]:
    is_condition = site.slot.key == "test" or isinstance(site.parent, ast.BoolOp | ast.Return)
    if is_condition and isinstance(site.node, ast.expr):
        yield site.edit("a condition", ast.UnaryOp(ast.Not(), site.node))


def _terms(site: Site) -> Iterator[Edit]:
    """A parameter that a formula or a condition leaves out."""
    node = site.node
    for name in site.parameters:
        if site.is_value and not isinstance(site.parent, ast.Attribute | ast.Subscript):
            for term in (f"_ + {name}", f"_ - {name}", f"_ * {name}", f"_ / len({name})"):
                yield site.edit("a term or a factor that is missing", _filled(term, node))
        if isinstance(node, ast.AugAssign | ast.Assign):
            yield site.edit("when this statement should run", ast.If(_read(name), [node], []))


def _read(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _stored(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


@functools.cache
def _template(text: str) -> Any:
    return ast.parse(text, mode="eval").body


def _filled(template: str, value: ast.expr) -> Any:
    """The template's tree, with this in place of `_`."""

    def fill(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(fill, part))
        if not isinstance(part, ast.expr | ast.keyword):
            return part
        if isinstance(part, ast.Name) and part.id == "_":
            return value
        return type(part)(*(fill(getattr(part, field)) for field in part._fields))

    return fill(_template(template))


_Rule = Callable[[Site], Iterator[Edit]]
_ROUNDS: list[list[_Rule]] = [
    [lambda site: itertools.islice(_tokens(site), _LIKELY_TOKENS)],
    [_variables, lambda site: itertools.islice(_tokens(site), _LIKELY_TOKENS, None), _formulas],
    [_surplus, _moves, _updates, _negations, _sharing, _refreshes],
    [functools.partial(_steps, _SHORT_STEPS), _guards, _arguments, _omissions],
    [functools.partial(_steps, _LONG_STEPS), _terms],
]
ROUNDS = len(_ROUNDS)


def edits_of(sites: list[Site], round_: int) -> Iterator[Edit]:
    """Each edit alone, and then the same edit at every place that it fits, if those are few."""
    alike: dict[object, list[Edit]] = defaultdict(list)
    for rule, site in itertools.product(_ROUNDS[round_], sites):
        for number, edit in enumerate(rule(site)):
            yield edit
            if isinstance(site.node, ast.expr):
                for within in (edit.lines, "anywhere"):
                    alike[rule, _likeness(site.node), number, edit.about, within].append(edit)
    for edits in {tuple(map(id, each)): each for each in alike.values()}.values():
        if 1 < len(edits) <= _MOST_PLACES:
            yield Edit.joined(edits)


def _likeness(node: Any) -> object:
    """Equal for nodes that have the same operator, name or value at their top."""
    match node:
        case ast.Call(function):
            return ast.Call, _likeness(function)
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            return ast.Compare  # the first edit of each changes whether it is strict
        case ast.Compare(ops=[op, *_]) | ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.UnaryOp(op):
            return type(op)
        case ast.Name(word) | ast.Attribute(attr=word) | ast.Constant(word):
            return type(node), repr(word)
    return type(node)
