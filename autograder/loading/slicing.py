"""The steps that one question needs, and what its functions reach."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from autograder.loading.bindings import Binding, leaf, root
from autograder.loading.library import Library
from autograder.loading.module import END, Module, is_import
from autograder.loading.steps import Step

_DYNAMIC = {"globals", "eval", "exec"}
_LOOPING = {"vectorize", "frompyfunc", "apply_along_axis", "starmap", "map", "filter"}
# Builtins that a star import replaces.
_NUMPY_BUILTINS = {"sum", "min", "max", "abs", "any", "all", "round", "pow", "divmod"}
_SHADOWS = {"numpy.*": _NUMPY_BUILTINS, "pylab.*": _NUMPY_BUILTINS, "math.*": {"pow"}}


class _Need(NamedTuple):
    module: Module
    chain: str
    position: int  # the step during which it is read, or END
    user: Step | None = None
    line: int = 0
    called: bool = False
    live: bool = False  # read while the question runs, and not just while the file loads


class Reach:
    """Follows names from a question to the steps that give them their values."""

    def __init__(self, library: Library, main: Module, question: str) -> None:
        self._library = library
        self.steps: dict[Module, set[Step]] = defaultdict(set)
        self.names: set[str] = set()
        self._loops: list[tuple[int, int]] = []  # (source, line)
        self._calls: dict[Step, set[Step]] = defaultdict(set)
        self._first: dict[Step, set[Step]] = defaultdict(set)  # what must run before each step
        self._visited: set[tuple[Step, bool, bool]] = set()
        self._pending = [_Need(main, question, END, called=True, live=True)]
        seen = set()
        self._enter(main)
        while self._pending:
            need = self._pending.pop()
            if need not in seen:
                seen.add(need)
                self._meet(need)

    def in_order(self, module: Module) -> list[Step]:
        """Top to bottom, except that a cell which was run out of order is brought forward."""
        ordered: dict[Step, None] = {}
        started = set()
        stack = sorted(self.steps[module], key=lambda step: -step.index)
        while stack:
            if (step := stack[-1]) in started:
                ordered.setdefault(stack.pop())
            else:
                started.add(step)
                stack += sorted(self._first[step] - started, key=lambda step: -step.index)
        return list(ordered)

    def first_loop(self) -> tuple[int, int] | None:
        try:
            TopologicalSorter(self._calls).prepare()
        except CycleError as recursion:
            self._loops += [(step.source, step.node.lineno) for step in recursion.args[1]]
        return min(self._loops, default=None)

    def _enter(self, module: Module) -> None:
        if module not in self.steps:
            self.steps[module] = set()
            for step in module.settings:
                self._take(step, _Need(module, "", step.index))

    def _meet(self, need: _Need) -> None:
        module, name = need.module, root(need.chain)
        if need.user:
            self.names.add(name)
        steps = list(self._providers(need))
        for step in steps:
            self._take(step, need)
            if need.user and need.position != END:
                self._first[module.steps[need.position]].add(step)
            for binding in step.facts.now.binds.get(name, ()):
                self._follow_import(binding.follow(need.chain), need)
        if not any(name in step.facts.now.binds for step in steps):
            self._meet_unbound(need)

    def _providers(self, need: _Need) -> Iterator[Step]:
        module, name = need.module, root(need.chain)
        if need.position == END:
            writers = module.lasting_writers(name, need.user, need.called)
        elif next(module.writers(name, need.position), None) or hasattr(builtins, name):
            writers = module.writers(name, need.position)
        else:
            writers = iter([s for s in module.binders.get(name, ()) if s.index > need.position][:1])

        replaced = bound = False
        for step in writers:
            facts, bindings = step.facts, step.facts.now.binds.get(name, ())
            if replaced and not (bindings and (is_import(step) or not facts.now.reads)):
                continue  # what costs nothing is kept, in case its replacement fails
            if bound and bindings and _is_other_submodule(bindings[0], need.chain):
                continue
            yield step
            bound = bound or bool(bindings)
            if name in facts.sure and isinstance(step.node, ast.FunctionDef | ast.ClassDef):
                return
            replaced = replaced or (name in facts.sure and not is_import(step))

    def _meet_unbound(self, need: _Need) -> None:
        module, name = need.module, root(need.chain)
        self._notice_loop(need.chain, need)
        if name in _DYNAMIC and need.user:
            words = {word for text in need.user.facts.strings for word in re.findall(r"\w+", text)}
            for other, steps in module.binders.items():
                if other in words or isinstance(steps[-1].node, ast.FunctionDef | ast.ClassDef):
                    self._pending.append(need._replace(chain=other, live=other in words))
        for step in module.stars:
            for star in step.facts.now.binds["*"]:
                if not hasattr(builtins, name) or name in _SHADOWS.get(star.origin, ()):
                    self._take(step, need)
                    self._follow_import(star.origin.removesuffix("*") + need.chain, need)

    def _follow_import(self, chain: str, need: _Need) -> None:
        helpers, rest = self._library.resolve(chain, need.module)
        if not helpers:
            self._notice_loop(chain, need)
            return
        for helper in helpers:
            self._enter(helper)
        self.names.add(root(rest))
        for wanted in [rest] if rest else helpers[-1].binders:
            self._pending.append(_Need(helpers[-1], wanted, END, None, 0, need.called, need.live))

    def _notice_loop(self, chain: str, need: _Need) -> None:
        if need.live and need.user and (leaf(chain) in _LOOPING or chain == "functools.reduce"):
            self._loops.append((need.user.source, need.line))

    def _take(self, step: Step, need: _Need) -> None:
        module, facts = need.module, step.facts
        is_function = isinstance(step.node, ast.FunctionDef)
        if is_function and need.live and need.called and need.user:
            self._calls[need.user].add(step)
        if (step, need.live, need.called) in self._visited:
            return
        self._visited.add((step, need.live, need.called))
        self.steps[module].add(step)
        if need.live and facts.loop:
            self._loops.append((step.source, facts.loop))

        for chain, line in facts.later.reads.items():
            called = chain in facts.later.calls
            self._pending.append(_Need(module, chain, END, step, line, called, need.live))
        for chain, line in facts.local_imports.items():
            self._follow_import(chain, _Need(module, chain, END, step, line, True, need.live))
        for chain, line in facts.now.reads.items():
            # `f = wrap(g)` runs `wrap` and `g` when `f` is called; `table = fill()` runs nothing.
            live = need.live and (need.called or chain not in facts.now.calls)
            self._pending.append(_Need(module, chain, step.index, step, line, False, live))
        for chain in module.uses_when_run(step):
            self._pending.append(_Need(module, chain, step.index, step))
        for bindings in facts.now.binds.values():
            for binding in bindings:
                if binding.kind in ("import", "submodule"):
                    for helper in self._library.resolve(binding.origin, module)[0]:
                        self._enter(helper)


def _is_other_submodule(binding: Binding, chain: str) -> bool:
    """`import scipy.stats` is nothing to `scipy.optimize.minimize`."""
    return binding.kind == "submodule" and chain.split(".")[1:2] not in (
        [],
        binding.origin.split(".")[1:2],
    )
