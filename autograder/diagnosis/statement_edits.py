"""Small edits of a statement: where it stands, how it updates or shares a value, what it lacks."""

import ast
import copy
import dataclasses
import itertools
import math
from collections.abc import Iterator

from autograder.diagnosis.flow import parts_of, set_by
from autograder.diagnosis.sites import (
    COPY,
    Edit,
    Site,
    Slot,
    filled,
    names_in,
    only_speaks,
    read,
    spans_of,
    stored,
)
from autograder.reading.statements import changed_by, dotted, is_constant

_MOST_BEFORE = 4  # statements above a block that are tried inside it
_EMPTY_ANSWERS = ["_", "None", "0", "1", "True", "False", "[]", "{}", "''"]
_BLOCKS = (ast.For, ast.While, ast.If)


def moves(site: Site) -> Iterator[Edit]:
    """A statement that stands in the wrong place: a block too deep, or not deep enough."""
    node, (block, position) = site.node, site.slot
    if not isinstance(node, ast.stmt):
        return
    before, after = block[:position], block[position + 1 :]
    for number, inner in enumerate(_blocks_in(node)):
        for moved in itertools.filterfalse(only_speaks, inner):
            if isinstance(moved, ast.Continue):  # to move it out is to drop it, as `surplus` does
                continue
            if len(inner) > 1 and (number == 0 or moved in (inner[0], inner[-1])):
                for place in (position + 1, position):
                    yield _move(moved, inner, block, place)
        for moved in itertools.filterfalse(only_speaks, [*before[-_MOST_BEFORE:], *after[:1]]):
            yield _move(moved, block, inner, 0 if moved in before else len(inner))
    if before and not only_speaks(above := before[-1]):
        changes = ((Slot(block, slice(None)), [*before[:-1], node, above, *after]),)
        yield Edit("the order of two statements", spans_of(above, node), changes)


def _blocks_in(node: ast.stmt) -> Iterator[list[ast.stmt]]:
    """Those of a loop or an `if`, at any depth, the outer ones first."""
    if isinstance(node, _BLOCKS):
        yield from filter(None, (node.body, node.orelse))
        for statement in (*node.body, *node.orelse):
            yield from _blocks_in(statement)


def _move(moved: ast.stmt, old: list[ast.stmt], new: list[ast.stmt], place: int) -> Edit:
    without = [each for each in old if each is not moved]
    having = [*new[:place], moved, *new[place:]]
    changes = (Slot(old, slice(None)), without), (Slot(new, slice(None)), having)
    about = "where this statement stands: inside the block, or outside it"
    return Edit(about, spans_of(moved), changes)


def postponements(site: Site) -> Iterator[Edit]:
    """A call that needs what is done after it, as a legend needs its curves."""
    node, (block, position) = site.node, site.slot
    if isinstance(node, ast.Expr) and len(after := block[position + 1 :]) > 1:
        end = len(after) - isinstance(after[-1], ast.Return)
        later = [*after[:end], node, *after[end:]]
        about = "whether this statement belongs here"
        yield site.edit(about, later, Slot(block, slice(position, None)))


def branches(site: Site) -> Iterator[Edit]:
    """An `elif` that should be an `if`, or the other way round."""
    if isinstance(node := site.node, ast.If):
        (block, position), orelse = site.slot, site.field("orelse")
        rest, about = Slot(block, slice(position + 1, None)), "the choice between `if` and `elif`"
        match node.orelse, rest.content:
            case [ast.If() as second], after:
                yield Edit(about, spans_of(second), ((orelse, []), (rest, [second, *after])))
            case [], [ast.If() as second, *after]:
                yield Edit(about, spans_of(second), ((orelse, [second]), (rest, after)))


def refreshes(site: Site) -> Iterator[Edit]:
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
                yield Edit(about, spans_of(earlier), ((site.field("body"), body),))


def updates(site: Site) -> Iterator[Edit]:
    """A value that is set, kept or returned in the wrong way."""
    node = site.node
    match node:
        case ast.AugAssign(target, op, value):
            old = copy.copy(target)
            old.ctx = ast.Load()
            anew = ast.Assign([target], ast.BinOp(old, op, value))
            yield site.edit("an update that is made in place", anew)
            yield site.edit("how the variable is updated", ast.Assign([target], value))
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            yield site.edit("how the variable is updated", ast.AugAssign(target, ast.Add(), value))
            if is_constant(value):
                for start in (math.inf, -math.inf):
                    yield site.edit("a starting value", ast.Constant(start), site.field("value"))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)), args) as call):
            kept = [name, *(each.id for each in args[:1] if isinstance(each, ast.Name))]
            for target in (stored(each) for each in kept if each in site.names):
                yield site.edit("a result that is not kept", ast.Assign([target], call))
        case ast.FunctionDef(args=args, body=body):
            for parameter, default in zip(args.args[::-1], args.defaults[::-1]):
                if not isinstance(default, ast.Constant):
                    fresh = ast.Assign([stored(parameter.arg)], default)
                    about = "a default value, which Python makes only once"
                    yield site.edit(about, [fresh, *body], site.field("body"))
    if isinstance(node, ast.Expr) and node is site.slot.holder[-1]:
        yield site.edit("what is returned", ast.Return(node.value))


def uncalled(site: Site) -> Iterator[Edit]:
    """A method that is only named, or is assigned to."""
    match site.node:
        case ast.Expr(ast.Attribute() as method):
            about = "a function that is named, but not called"
            yield site.edit(about, ast.Expr(filled("_()", method)))
        case ast.Assign([ast.Attribute(owner, name)], value) if dotted(owner) != "self":
            for other in (name, f"set_{name}"):
                call = ast.Call(ast.Attribute(owner, other, ast.Load()), [value], [])
                yield site.edit("an assignment where a call is needed", ast.Expr(call))


def sharing(site: Site) -> Iterator[Edit]:
    """One value or variable where each use needs its own."""
    node = site.node
    match node:
        case ast.BinOp(ast.List([item]), ast.Mult(), times) if not is_constant(item):
            loop = ast.comprehension(stored("_"), filled("range(_)", times), [], 0)
            apart = ast.ListComp(item, [loop])
            yield site.edit("a value that is shared, not copied", apart)
        case ast.Assign([_, _, *_] as targets, value):
            copies = ast.Tuple([filled(COPY, value) for _ in targets], ast.Load())
            each_its_own = ast.Assign([ast.Tuple(targets, ast.Store())], copies)
            yield site.edit("a value that is shared, not copied", each_its_own)
        case ast.Assign([ast.Name()], value) if isinstance(site.parent, ast.ClassDef):
            each_its_own = filled("__import__('functools').cached_property(lambda self: _)", value)
            about = "a value that all objects of the class share"
            yield site.edit(about, each_its_own, site.field("value"))
        case ast.Lambda(args, body):
            used = names_in(body).intersection(site.names)
            if late := sorted(used - {each.arg for each in args.args}):
                bound = copy.copy(args)
                bound.kwonlyargs, bound.kw_defaults = [*map(ast.arg, late)], [*map(read, late)]
                about = "a variable that the lambda reads when it is called, not when it is made"
                yield site.edit(about, bound, site.field("args"))
        case ast.stmt():
            calls = (e for p in parts_of(node) for e in ast.walk(p) if isinstance(e, ast.Call))
            owners = {dotted(call.func).rpartition(".")[0] for call in calls}
            for name in sorted(owners.union(changed_by(node)).intersection(site.parameters)):
                own = ast.Assign([stored(name)], filled(COPY, read(name)))
                block, position = site.slot
                ahead = [*block[:position], own, *block[position:]]
                about = "a change that is made to the caller's value"
                yield site.edit(about, ahead, Slot(block, slice(None)))


def omissions(site: Site) -> Iterator[Edit]:
    """A statement that is missing: one that keeps a variable up to date, or ends a loop."""
    if not isinstance(node := site.node, _BLOCKS):
        return
    head = node.iter if isinstance(node, ast.For) else node.test
    tested = names_in(head)
    missing: list[ast.stmt] = [ast.Break(), ast.Continue()]
    if isinstance(head, ast.Compare):
        for old, new in itertools.permutations([head.left, *head.comparators], 2):
            missing += [ast.Assign([stored(old.id)], new)] if isinstance(old, ast.Name) else []
    for name in sorted(site.names, key=lambda name: name not in tested):
        if name not in site.parameters:
            missing.append(ast.AugAssign(stored(name), ast.Add(), ast.Constant(1)))
            missing += (ast.Assign([stored(name)], ast.Constant(flag)) for flag in (True, False))
    about = "a statement that is missing from this block"
    for statement in missing:
        edit = site.edit(about, [*node.body, statement], site.field("body"))
        yield dataclasses.replace(edit, spans=spans_of(node, node.body[-1]))


def guards(site: Site) -> Iterator[Edit]:
    """An answer of its own for an argument that is empty, 0 or None."""
    if isinstance(node := site.node, ast.FunctionDef):
        for parameter, answer in itertools.product(node.args.args, _EMPTY_ANSWERS):
            name = read(parameter.arg)
            is_empty = filled("not (len(_) if hasattr(_, '__len__') else _)", name)
            guard = ast.If(is_empty, [ast.Return(filled(answer, name))], [])
            about = f"the case in which `{parameter.arg}` is empty, 0 or None"
            yield site.edit(about, [guard, *node.body], site.field("body"))
