"""One file's steps, and which of them write each name."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from autograder.reading.bindings import CODE, IMPORTS, Binding, leaf, root
from autograder.reading.callgraph import CallGraph
from autograder.reading.redefinitions import History, overwrites_attribute, without_drafts
from autograder.reading.steps import Step
from autograder.reading.syntax import Broken

END = 1 << 62  # the position from which the grader calls: after every step

_SETTINGS = {"setrecursionlimit", "set_int_max_str_digits", "getcontext"}
_SERVICES = {"default_rng", "RandomState", "Random", "getLogger"}
_index = attrgetter("index")


class Module:
    def __init__(self, name: str, path: str, questions: Sequence[str], history: History) -> None:
        self.name, self.path, self.questions = name, path, tuple(questions)
        self.history = history
        self.steps: list[Step] = []
        self.errors: list[tuple[int, Broken]] = []  # with their source
        self.binders: dict[str, list[Step]] = defaultdict(list)  # "*" for star imports
        self.settings: list[Step] = []  # of the interpreter, which every question gets
        self.outside_writers: dict[str, list[tuple[Module, Step]]] = defaultdict(list)
        self.graph = CallGraph()
        self._changers: dict[str, list[Step]] = defaultdict(list)
        self._owners: dict[str, str] = {}  # `row` to `table`, after `for row in table`
        self._definitions: set[tuple[str, Step]] = set()
        self._writers: dict[str, list[Step]] = {}

    def add(self, step: Step) -> None:
        step.index = len(self.steps)
        self.steps.append(step)
        self.graph.add(step)
        now = step.facts.now
        if isinstance(step.node, ast.Expr | ast.Assign) and _SETTINGS & set(map(leaf, now.calls)):
            self.settings.append(step)
        for name, bindings in now.binds.items():
            if any(map(self._is_code, bindings)):
                self._definitions.add((name, step))
            self.binders[name].append(step)
            self._owners.pop(name, None)
            if bindings[-1].kind in ("alias", "part", "loop"):
                origin = root(bindings[-1].origin)
                self._owners[name] = self._owners.get(origin, origin)

        if overwrites_attribute(step) and all(map(self.is_imported, now.changes)):
            return  # `plt.title = "Errors"` was meant as a call
        passed = {name for function, name in now.passes if self._changes_arguments(function)}
        changed = now.changes | now.commands | passed
        for name in changed | {self._owners.get(name, name) for name in changed}:
            if name in now.changes or self._holds_data(name):
                self._changers[name].append(step)

    def latest(self, name: str) -> Binding:
        binders = self.binders.get(name)
        return binders[-1].bindings(name)[-1] if binders else Binding("value")

    def defines(self, step: Step, name: str) -> bool:
        """Whether the step binds the name to a function, class or module, and not to data."""
        return (name, step) in self._definitions

    def writers(self, name: str, before: int = END) -> Iterator[Step]:
        """The steps that bind or change a name, themselves or by a call, latest first."""
        if name not in self._writers:
            steps = {*self._standing_binders(name), *self._changers.get(name, ())}
            if self._holds_data(name):
                for function in self.graph.setters.get(name, ()):
                    steps |= self.graph.runners(function, avoid=self.questions)
            self._writers[name] = sorted(steps, key=_index)
        writers = self._writers[name]
        return (writers[i] for i in reversed(range(bisect_left(writers, before, key=_index))))

    def _standing_binders(self, name: str) -> list[Step]:
        steps = self.binders.get(name, [])
        # An import is needed once, and no block need run for one that also stands alone.
        alone = {step.bindings(name)[0] for step in steps if step.is_import}
        steps = [s for s in steps if s.is_import or not alone.issuperset(s.bindings(name))]
        repeats = {
            b for a, b in pairwise(steps) if b.is_import and a.bindings(name) == b.bindings(name)
        }
        steps = [step for step in steps if step not in repeats]
        # A stub replaces no definition, and an import replaces no answer.
        for weaker in [{"stub", *IMPORTS}] * (name in self.questions) + [{"stub"}]:
            stronger = [step for step in steps if not step.binds_only(name, weaker)]
            if any(self.defines(step, name) for step in stronger):
                return without_drafts(stronger, self.history)
        return steps

    def _is_code(self, binding: Binding) -> bool:
        origin = root(binding.origin)
        if binding.kind == "call":
            return self.latest(origin).kind == "factory"
        if binding.kind == "alias":
            return origin not in self.binders or self.defines(self.binders[origin][-1], origin)
        return binding.kind in CODE

    def is_imported(self, name: str) -> bool:
        binders = self.binders.get(name)
        return bool(binders and binders[0].bindings(name)[0].kind in IMPORTS)

    def _holds_data(self, name: str) -> bool:
        """`table.append(1)` sets something up; `np.seterr()` and `rng.shuffle(X)` don't."""
        return not self.is_imported(name) and leaf(self.latest(name).origin) not in _SERVICES

    def _changes_arguments(self, function: str) -> bool:
        binders = self.binders.get(root(function))
        return bool(
            binders and function not in self.questions and binders[-1].facts.changes_arguments
        )
