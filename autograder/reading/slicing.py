"""The steps that one question needs, and what its functions reach."""

import ast
import builtins
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from autograder.reading import providers
from autograder.reading.bindings import IMPORTS, leaf, root
from autograder.reading.library import Library
from autograder.reading.module import END, Module
from autograder.reading.steps import Step

_DYNAMIC = {"globals", "eval", "exec"}
_LOOPING = {"vectorize", "frompyfunc", "apply_along_axis", "starmap", "map", "filter"}
# Builtins that a star import replaces.
_NUMPY_BUILTINS = {"sum", "min", "max", "abs", "any", "all", "round", "pow", "divmod"}
_SHADOWS = {"numpy.*": _NUMPY_BUILTINS, "pylab.*": _NUMPY_BUILTINS, "math.*": {"pow"}}


class _Need(NamedTuple):
    module: Module
    chain: str
    position: int = END  # the step during which it is read
    reader: Step | None = None
    line: int = 0
    called: bool = False
    live: bool = False  # in use while the question runs, and not just while the file loads


class Reach:
    """Follows names from a question to the steps that give them their values."""

    def __init__(self, library: Library, main: Module, question: str) -> None:
        self._library = library
        self.steps: dict[Module, set[Step]] = {}
        self.names: set[str] = set()
        self._loops: list[tuple[int, int]] = []  # (source, line)
        self._calls: dict[Step, set[Step]] = defaultdict(set)
        self._earlier: dict[Step, set[Step]] = defaultdict(set)  # what must run before each step
        self._taken: set[tuple[Step, bool]] = set()
        self._pending = [_Need(main, question, called=True, live=True)]
        self._enter(main)
        met = set()
        while self._pending:
            need = self._pending.pop()
            if need not in met:
                met.add(need)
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
                stack += sorted(self._earlier[step] - started, key=lambda step: -step.index)
        return list(ordered)

    def first_loop(self) -> tuple[int, int] | None:
        """The source and line of the first loop or recursion in the functions reached."""
        loops = self._loops
        if self._calls:
            try:
                TopologicalSorter(self._calls).prepare()
            except CycleError as recursion:
                loops = loops + [(step.source, step.node.lineno) for step in recursion.args[1]]
        return min(loops, default=None)

    def _enter(self, module: Module) -> None:
        if module not in self.steps:
            self.steps[module] = set()
            for step in module.settings:
                self._take(module, step)

    def _meet(self, need: _Need) -> None:
        module, name, reader = need.module, root(need.chain), need.reader
        if reader:
            self.names.add(name)
        if need.position == END:
            steps = list(providers.for_function(module, need.chain, reader, need.called))
        else:
            steps = list(providers.for_statement(module, need.chain, need.position))
            self._earlier[module.steps[need.position]].update(steps)
        for step in steps:
            self._take(module, step, need.live)
            if reader and need.live and need.called and isinstance(step.node, ast.FunctionDef):
                self._calls[reader].add(step)
            for binding in step.bindings(name):
                self._follow_import(binding.follow(need.chain), need)
        if not any(step.bindings(name) for step in steps):
            self._meet_unbound(need)
        if not (reader and name in reader.facts.later.written()):  # as it would its own cache
            for importer, step in module.outside_writers.get(name, ()):
                if importer in self.steps:
                    self._take(importer, step)

    def _meet_unbound(self, need: _Need) -> None:
        module, name = need.module, root(need.chain)
        self._notice_loop(need.chain, need)
        if name in _DYNAMIC and need.reader:
            words = set(re.findall(r"\w+", " ".join(need.reader.facts.strings)))
            for other, steps in module.binders.items():
                if other in words or steps[-1].is_definition:
                    self._pending.append(_Need(module, other, live=need.live and other in words))
            self.names |= words & module.binders.keys()
        taken = set()
        for step in module.binders.get("*", ()):
            for star in step.bindings("*"):
                if not hasattr(builtins, name) or name in _SHADOWS.get(star.origin, ()):
                    taken.add(step)
                    self._take(module, step)
                    self._follow_import(star.origin.removesuffix("*") + root(need.chain), need)
        # A star import in a cell below the reader runs first: it may add names, but replace none.
        below = {step for step in taken if need.reader and step.source > need.reader.source}
        for step in taken - below:
            self._earlier[step] |= below

    def _follow_import(self, chain: str, need: _Need) -> None:
        helpers, rest = self._library.resolve(chain, need.module)
        if not helpers:
            self._notice_loop(chain, need)
            return
        for helper in helpers:
            self._enter(helper)
        for wanted in [rest] if rest else helpers[-1].binders:
            self.names.add(root(wanted))
            self._pending.append(_Need(helpers[-1], wanted, called=need.called, live=need.live))

    def _notice_loop(self, chain: str, need: _Need) -> None:
        if need.live and need.reader and (leaf(chain) in _LOOPING or chain == "functools.reduce"):
            self._loops.append((need.reader.source, need.line))

    def _take(self, module: Module, step: Step, live: bool = False) -> None:
        if (step, live) in self._taken:
            return
        self._taken.add((step, live))
        self.steps[module].add(step)
        facts, pending = step.facts, self._pending
        if live and facts.loop:
            self._loops.append((step.source, facts.loop))

        for chain, line in facts.later.reads.items():
            pending.append(_Need(module, chain, END, step, line, chain in facts.later.calls, live))
        for chain, line in facts.local_imports.items():
            self._follow_import(chain, _Need(module, chain, END, step, line, live=live))
        # After `f = wrap(g)` or `m = Model()` the callee stays in use; after `t = fill()`, not.
        makes_code = any(module.defines(step, name) for name in facts.now.binds)
        for chain, line in facts.now.reads.items():
            stays = (
                makes_code or chain not in facts.now.calls or module.latest(chain).kind == "class"
            )
            pending.append(_Need(module, chain, step.index, step, line, live=live and stays))
        pending += [_Need(module, chain, step.index, step) for chain in module.graph.read_by(step)]
        for bindings in facts.now.binds.values():
            for binding in bindings:
                if binding.kind in IMPORTS:
                    for helper in self._library.resolve(binding.origin, module)[0]:
                        self._enter(helper)
