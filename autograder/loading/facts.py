"""What one top-level statement does with global names, found by scope analysis."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from autograder.loading.bindings import (
    Binding,
    assigned,
    defined,
    dotted,
    imported,
    leaf,
    owner,
    root,
)
from autograder.loading.usage import Usage

# Methods that change their object even where the result is used.
_CHANGING_METHODS = {"append", "extend", "insert", "add", "update", "setdefault", "register"}
# Library functions that change their first argument.
_IN_PLACE = {"setattr", "shuffle", "fill_diagonal", "copyto", "put", "place", "heappush", "heapify"}
# Annotations are never evaluated, but dataclasses look these up.
_FIELD_MARKERS = {"ClassVar", "InitVar", "KW_ONLY"}


@dataclass(slots=True)
class _Scope:
    now: Usage = field(default_factory=Usage)
    later: Usage = field(default_factory=Usage)  # by the functions defined in it
    sure: dict[str, None] = field(default_factory=dict)  # bound on every path so far, in order
    outer: set[str] = field(default_factory=set)  # declared `global` or `nonlocal`


class Facts(ast.NodeVisitor):
    """`now` is what running the statement does; `later` is what calling its functions does."""

    def __init__(self, statement: ast.stmt) -> None:
        self._scope = top = _Scope()
        self._depth = 0  # of functions
        self.now, self.later, self.sure = top.now, top.later, top.sure
        self.packages: set[str] = set()
        self.local_imports: dict[str, int] = {}  # absolute chains that its functions use
        self.strings: set[str] = set()
        self.loop: int | None = None  # the first line on which one of its functions loops
        self.changes_arguments = False
        self.visit(statement)

    def _visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node:
                self.visit(node)

    @contextmanager
    def _nested(self) -> Iterator[_Scope]:
        outer, self._scope = self._scope, _Scope()
        yield self._scope
        self._scope = outer

    def _branch(self, *nodes: ast.AST | None, over: ast.For | None = None) -> None:
        """Visit code that may not run."""
        sure = self._scope.sure
        size = len(sure)
        if over:
            self._assign(over.target, Binding("loop", owner(over.iter)))
        self._visit_all(nodes)
        while len(sure) > size:
            sure.popitem()

    def _bind(self, name: str, binding: Binding) -> None:
        self._scope.now.binds.setdefault(name, []).append(binding)
        self._scope.sure[name] = None

    def _read(self, chain: str, line: int) -> None:
        if self._depth or root(chain) not in self._scope.sure:
            self._scope.now.reads.setdefault(chain, line)

    def _assign(self, target: ast.expr, binding: Binding) -> None:
        if isinstance(target, ast.Name):
            self._bind(target.id, binding)
        elif isinstance(target, ast.Tuple | ast.List) and binding.kind == "loop":
            for part in target.elts:
                self._assign(part, binding)
        else:
            self.visit(target)

    def _loops_on(self, line: int) -> None:
        if self._depth and self.loop is None:
            self.loop = line

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str):
            self.strings.add(node.value)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self._bind(node.id, Binding("value"))
        else:
            self._read(node.id, node.lineno)

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._scope.now.changes.add(owner(node))
        if chain := dotted(node):
            self._read(chain, node.lineno)
        else:
            self._visit_all([node.value, getattr(node, "slice", None)])

    visit_Subscript = visit_Attribute

    def visit_Call(self, node: ast.Call) -> None:
        now, callee = self._scope.now, dotted(node.func)
        now.calls.add(callee)
        if isinstance(node.func, ast.Attribute) and node.func.attr in _CHANGING_METHODS:
            now.commands.add(owner(node.func))
        self._visit_all([node.func, *node.args, *(keyword.value for keyword in node.keywords)])

    def visit_Expr(self, node: ast.Expr) -> None:
        if isinstance(call := node.value, ast.Call):
            now, callee = self._scope.now, dotted(call.func)
            arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
            if leaf(callee) in _IN_PLACE:
                now.changes.update(map(owner, call.args[:1]))
            if isinstance(call.func, ast.Attribute):
                now.commands.add(owner(call.func))
            now.changes.update(owner(word.value) for word in call.keywords if word.arg == "out")
            now.passes.update((callee, owner(argument)) for argument in arguments)
        if not isinstance(call, ast.Constant):
            self.visit(call)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            self._assign(target, assigned(node.value))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        marker = dotted(getattr(node.annotation, "value", node.annotation))
        if leaf(dotted(node.annotation) or marker) in _FIELD_MARKERS:
            self._read(marker, node.lineno)
        if node.value:
            self.visit(node.value)
            self._assign(node.target, assigned(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._scope.now.changes.add(owner(node.target))
        self._read(owner(node.target), node.lineno)
        self._visit_all([node.value, node.target])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self._visit_all([node.value, node.target])

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name, binding = imported(node, alias)
            self.packages.add(root(binding.origin))
            self._bind(name, binding)

    visit_ImportFrom = visit_Import

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self._scope.outer.update(node.names)

    visit_Nonlocal = visit_Global

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        self._branch(*node.body)
        self._branch(*node.orelse)

    def visit_For(self, node: ast.For) -> None:
        self._loops_on(node.lineno)
        self.visit(node.iter)
        self._branch(*node.body, over=node)
        self._branch(*node.orelse)

    def visit_While(self, node: ast.While) -> None:
        self._loops_on(node.lineno)
        self._branch(node.test, *node.body)
        self._branch(*node.orelse)

    def visit_Try(self, node: ast.Try) -> None:
        self._branch(*node.body, *node.orelse)
        for handler in node.handlers:
            self._branch(handler)
        self._visit_all(node.finalbody)

    def visit_match_case(self, node: ast.match_case) -> None:
        self._branch(node.pattern, node.guard, *node.body)

    def visit_ExceptHandler(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        if node.name:
            self._bind(node.name, Binding("loop"))
        self.generic_visit(node)

    visit_MatchAs = visit_MatchStar = visit_ExceptHandler

    def visit_ListComp(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
    ) -> None:
        self._loops_on(node.lineno)
        self.visit(node.generators[0].iter)
        with self._nested() as inner:
            self._visit_all(clause.target for clause in node.generators)
            local = set(inner.now.binds)  # unlike those of `:=`
            self.generic_visit(node)
        self._scope.now.absorb(inner.now, local)
        self._scope.later.absorb(inner.later, local)

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_comprehension(self, node: ast.comprehension) -> None:
        self._visit_all([node.iter, *node.ifs])

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._decorate(node.decorator_list)
        self._visit_all([*node.bases, *node.keywords])
        with self._nested() as inner:
            self._visit_all(node.body)
        inner.now.binds.clear()
        self._scope.now.absorb(inner.now)
        self._scope.later.absorb(inner.later)
        self._bind(node.name, defined(node))

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._decorate(node.decorator_list)
        if any(leaf(dotted(decorator)) == "register" for decorator in node.decorator_list):
            self._visit_all(argument.annotation for argument in node.args.args)  # singledispatch
        calls = self._function(node.args, node.body)
        if (self._depth and node.name in calls) or f"self.{node.name}" in calls:
            self.loop = self.loop or node.lineno  # recursion that no global name shows
        self._bind(node.name, defined(node))

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self._function(node.args, [node.body])

    def _decorate(self, decorators: list[ast.expr]) -> None:
        for decorator in decorators:
            self.visit(decorator)
            callee = decorator.func if isinstance(decorator, ast.Call) else decorator
            self._scope.now.calls.add(dotted(callee))
            if isinstance(callee, ast.Attribute):
                self._scope.now.commands.add(owner(callee))

    def _function(self, signature: ast.arguments, body: Iterable[ast.AST]) -> set[str]:
        """Visit a function, and return the chains that it calls."""
        self._visit_all([*signature.defaults, *signature.kw_defaults])
        self._depth += 1
        with self._nested() as inner:
            self._visit_all(body)
        self._depth -= 1
        listed = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
        parameters = {each.arg for each in [*listed, signature.vararg, signature.kwarg] if each}
        usage = inner.now
        local = (usage.binds.keys() | parameters) - inner.outer
        usage.absorb(inner.later)
        self.changes_arguments |= not parameters.isdisjoint(usage.changes | usage.commands)
        for chain, line in usage.reads.items():
            for binding in usage.binds.get(root(chain), ()):
                if absolute := binding.follow(chain):
                    self.local_imports.setdefault(absolute, line)
        self._scope.later.absorb(usage, local)
        return usage.calls
