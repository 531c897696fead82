"""What one top-level statement does with global names, found by scope analysis."""

import ast
from collections.abc import Iterable

from autograder.reading.bindings import (
    Binding,
    assigned,
    defined,
    dotted,
    imported,
    leaf,
    owner,
    root,
    target,
)
from autograder.reading.usage import Scope

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

# Annotations are never evaluated, but dataclasses look these up.
_FIELD_MARKERS = {"ClassVar", "InitVar", "KW_ONLY"}


class Facts(ast.NodeVisitor):
    """`now` is what running the statement does; `later` is what calling its functions does."""

    def __init__(self, statement: ast.stmt) -> None:
        self._scope = top = Scope()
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

    def _nested(self, nodes: Iterable[ast.AST], is_function: bool = False) -> Scope:
        outer = self._scope
        inner = self._scope = Scope(is_function or outer.is_function)
        self._visit_all(nodes)
        self._scope = outer
        return inner

    def _branch(self, *nodes: ast.AST | None, over: ast.For | None = None) -> None:
        """Visit code that may not run."""
        sure = self._scope.sure
        size = len(sure)
        if over:
            self._assign(over.target, Binding("loop", owner(over.iter)))
        self._visit_all(nodes)
        while len(sure) > size:
            sure.popitem()

    def _assign(self, node: ast.expr, binding: Binding) -> None:
        if isinstance(node, ast.Name):
            self._scope.bind(node.id, binding)
        elif isinstance(node, ast.Tuple | ast.List) and binding.kind == "loop":
            for part in node.elts:
                self._assign(part, binding)
        else:
            self.visit(node)

    def _loops_on(self, line: int) -> None:
        if self._scope.is_function and self.loop is None:
            self.loop = line

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str):
            self.strings.add(node.value)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self._scope.bind(node.id, Binding("value"))
        else:
            self._scope.read(node.id, node.lineno)

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._scope.now.changes.add(target(node))
        if chain := dotted(node):
            self._scope.read(chain, node.lineno)
        else:
            self._visit_all([node.value, getattr(node, "slice", None)])

    visit_Subscript = visit_Attribute

    def visit_Call(self, node: ast.Call) -> None:
        self._scope.now.add_call(node)
        self._visit_all([node.func, *node.args, *(keyword.value for keyword in node.keywords)])

    def visit_Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call):
            self._scope.now.add_command(node.value)
        if not isinstance(node.value, ast.Constant):
            self.visit(node.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for each in node.targets:
            self._assign(each, assigned(node.value))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        marker = dotted(getattr(node.annotation, "value", node.annotation))
        if leaf(dotted(node.annotation) or marker) in _FIELD_MARKERS:
            self._scope.read(marker, node.lineno)
        if node.value:
            self.visit(node.value)
            self._assign(node.target, assigned(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._scope.now.changes.add(target(node.target))
        self._scope.read(target(node.target), node.lineno)
        self._visit_all([node.value, node.target])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self._visit_all([node.value, node.target])

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name, binding = imported(node, alias)
            self.packages.add(root(binding.origin))
            self._scope.bind(name, binding)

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
            self._scope.bind(node.name, Binding("loop"))
        self.generic_visit(node)

    visit_MatchAs = visit_MatchStar = visit_ExceptHandler

    def visit_ListComp(self, node: Comprehension) -> None:
        self._loops_on(node.lineno)
        self.visit(node.generators[0].iter)
        targets = self._nested(clause.target for clause in node.generators)
        self._scope.absorb(self._nested(ast.iter_child_nodes(node)), targets.now.binds.keys())

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._decorate(node.decorator_list)
        self._visit_all([*node.bases, *node.keywords])
        inner = self._nested(node.body)
        inner.now.binds.clear()
        self._scope.absorb(inner)
        self._scope.bind(node.name, defined(node))

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._decorate(node.decorator_list)
        if any(leaf(dotted(decorator)) == "register" for decorator in node.decorator_list):
            self._visit_all(argument.annotation for argument in node.args.args)  # singledispatch
        calls = self._function(node.args, node.body)
        if (self._scope.is_function and node.name in calls) or f"self.{node.name}" in calls:
            self.loop = self.loop or node.lineno  # recursion that no global name shows
        self._scope.bind(node.name, defined(node))

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self._function(node.args, [node.body])

    def _decorate(self, decorators: list[ast.expr]) -> None:
        for decorator in decorators:
            self.visit(decorator)
            self._scope.now.add_decorator(decorator)

    def _function(self, signature: ast.arguments, body: Iterable[ast.AST]) -> set[str]:
        """Visit a function, and return the chains that it calls."""
        self._visit_all([*signature.defaults, *signature.kw_defaults])
        inner = self._nested(body, is_function=True)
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
