"""The places in a student's statement that can be edited, and an edit that can be undone."""

import ast
import contextlib
import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

COPY = "__import__('copy').copy(_)"
_UNEDITED = (ast.Raise, ast.Assert, ast.JoinedStr, ast.Import, ast.ImportFrom)
_VALUES = (ast.Name, ast.Call, ast.BinOp, ast.Subscript, ast.Attribute, ast.ListComp)


class Slot(NamedTuple):
    """A place in a tree: items of a list, or a field of a node."""

    holder: Any
    key: Any

    @property
    def content(self) -> Any:
        return self.holder[self.key]


class Span(NamedTuple):
    """The lines that are named for a node. A fault in it may be in any of them."""

    first: int
    last: int

    @classmethod
    def of(cls, node: Any) -> "Span":
        if isinstance(node, ast.Attribute):  # the name, and not the chain that leads up to it
            return cls(node.end_lineno or node.lineno, node.end_lineno or node.lineno)
        if isinstance(node, ast.stmt) and (hasattr(node, "body") or isinstance(node, ast.Match)):
            head = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
            return cls(node.lineno, max([node.lineno, *(each.end_lineno or 0 for each in head)]))
        return cls(node.lineno, node.end_lineno)

    def holds(self, other: "Span") -> bool:
        return self.first <= other.first and other.last <= self.last


def spans_of(*nodes: ast.AST) -> tuple[Span, ...]:
    return _outermost(set(map(Span.of, nodes)))


def _outermost(spans: set[Span]) -> tuple[Span, ...]:
    return tuple(sorted(one for one in spans if not any(e.holds(one) for e in spans - {one})))


@dataclass(frozen=True)
class Edit:
    about: str  # what kind of thing it changes
    spans: tuple[Span, ...]
    changes: tuple[tuple[Slot, Any], ...]

    @classmethod
    def joined(cls, edits: list["Edit"]) -> "Edit":
        spans = _outermost({span for edit in edits for span in edit.spans})
        changes = tuple(change for edit in edits for change in edit.changes)
        return cls(edits[0].about if edits else "", spans, changes)

    def is_within(self, node: ast.AST) -> bool:
        return all(map(Span.of(node).holds, self.spans))

    def is_partly_within(self, node: ast.AST) -> bool:
        return any(map(Span.of(node).holds, self.spans))

    @contextlib.contextmanager
    def made(self) -> Iterator[None]:
        before = [(slot, slot.content) for slot, _ in self.changes]
        try:
            for slot, new in self.changes:
                slot.holder[slot.key] = new
            yield
        finally:
            for slot, old in before:
                slot.holder[slot.key] = old


class Site(NamedTuple):
    """A node that may be edited, with what is in reach of it."""

    node: Any
    slot: Slot
    parent: ast.AST
    names: tuple[str, ...]  # the variables
    parameters: tuple[str, ...]
    kind: str = ""  # of its value, as in a `Stream`, if that is known

    def edit(self, about: str, new: Any, slot: Slot | None = None) -> Edit:
        return Edit(about, (Span.of(self.node),), ((slot or self.slot, placed(new, self.node)),))

    def field(self, name: str) -> Slot:
        return Slot(vars(self.node), name)

    @property
    def is_value(self) -> bool:
        """Whether it is read, as something other than a function or the module that holds one."""
        if isinstance(self.node, ast.Name) and self.node.id not in self.names:
            return False
        is_read = isinstance(getattr(self.node, "ctx", ast.Load()), ast.Load)
        is_used = self.slot.key != "func" and not isinstance(self.parent, ast.Expr)
        return isinstance(self.node, _VALUES) and is_read and is_used


def sites_of(tree: ast.Module, variables: Iterable[str]) -> list[Site]:
    """`variables` are those of the module that the tree may use."""
    return list(_sites(tree, tuple(variables), ()))


def _sites(parent: ast.AST, names: tuple[str, ...], parameters: tuple[str, ...]) -> Iterator[Site]:
    if isinstance(parent, ast.FunctionDef | ast.Lambda):
        own = [each.arg for each in ast.walk(parent.args) if isinstance(each, ast.arg)]
        parameters = tuple(dict.fromkeys([*own, *parameters]))
        names = tuple(dict.fromkeys([*own, *_assigned(parent), *names]))
    for generator in getattr(parent, "generators", ()):
        names = tuple(dict.fromkeys([*_assigned(generator), *names]))
    for field, child in ast.iter_fields(parent):
        if field in ("annotation", "returns", "decorator_list"):
            continue
        is_list = isinstance(child, list)
        slots = (
            [Slot(child, i) for i in range(len(child))] if is_list else [Slot(vars(parent), field)]
        )
        for slot in slots:
            if isinstance(node := slot.content, ast.AST) and not only_speaks(node):
                if hasattr(node, "lineno"):
                    yield Site(node, slot, parent, names, parameters)
                yield from _sites(node, names, parameters)


def _assigned(node: ast.AST) -> Iterator[str]:
    """The variables that it sets, apart from those of its comprehensions."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif not isinstance(child, ast.comprehension):
            yield from _assigned(child)


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def only_speaks(node: ast.AST) -> bool:
    """Whether it prints, complains or imports, and so is not worth editing."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return True
    return isinstance(node, _UNEDITED)


def placed(new: Any, like: Any) -> Any:
    """Give the new nodes a position. `ast.fix_missing_locations` would walk the old ones too."""
    for node in new if isinstance(new, list) else [new]:
        if isinstance(node, ast.AST) and not hasattr(node, "lineno"):
            ast.copy_location(node, like)
            placed(list(ast.iter_child_nodes(node)), like)
    return new


def read(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def stored(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


@functools.cache
def template(text: str) -> Any:
    return ast.parse(text, mode="eval").body


def filled(text: str, value: ast.expr) -> Any:
    """That template's tree, with this in place of `_`."""

    def fill(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(fill, part))
        if not isinstance(part, ast.expr | ast.keyword):
            return part
        if isinstance(part, ast.Name) and part.id == "_":
            return value
        return type(part)(*(fill(getattr(part, field)) for field in part._fields))

    return fill(template(text))
