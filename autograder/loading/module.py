"""One file's steps, and which of them give a name its value."""

import ast
import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from autograder.loading.bindings import Binding, leaf, root
from autograder.loading.steps import Step
from autograder.loading.syntax import Broken

END = 1 << 62  # the position at which the grader calls: after every step

_SETTINGS = {"setrecursionlimit", "set_int_max_str_digits", "getcontext"}
_IMPORTS = {"import", "submodule"}
_DEFINITIONS = {"function", "factory", "class", "stub", *_IMPORTS}


class Module:
    def __init__(self, name: str, path: str, questions: Collection[str]) -> None:
        self.name, self.path, self._questions = name, path, questions
        self.steps: list[Step] = []
        self.errors: list[tuple[int, Broken]] = []  # with their source
        self.binders: dict[str, list[Step]] = defaultdict(list)
        self.stars: list[Step] = []  # `from x import *`
        self.settings: list[Step] = []  # of the interpreter, which every question gets
        self._changers: dict[str, list[Step]] = defaultdict(list)
        self._setters: dict[str, set[str]] = defaultdict(set)  # functions that write each name
        self._uses: dict[str, set[str]] = defaultdict(set)  # chains that each callable may read
        self._users: dict[str, set[str]] = defaultdict(set)  # the reverse, by root
        self._callers: dict[str, list[Step]] = defaultdict(list)
        self._owners: dict[str, str] = {}  # `row` to `table`, after `for row in table`
        self._definitions: set[tuple[str, int]] = set()  # (name, step) that binds code
        self._writers: dict[str, list[Step]] = {}
        self._runners: dict[str, set[Step]] = {}

    def add(self, step: Step) -> None:
        step.index = len(self.steps)
        self.steps.append(step)
        now, later = step.facts.now, step.facts.later
        if "*" in now.binds:
            self.stars.append(step)
        if isinstance(step.node, ast.Expr | ast.Assign) and _SETTINGS & set(map(leaf, now.calls)):
            self.settings.append(step)
        for chain in now.calls & now.reads.keys():
            self._callers[root(chain)].append(step)
        uses = {*later.reads, *(chain for chain in now.reads if root(chain) in self._uses)}
        for name, bindings in now.binds.items():
            if any(self._is_code(binding) for binding in bindings):
                self._definitions.add((name, step.index))
            self.binders[name].append(step)
            self._owners.pop(name, None)
            if bindings[-1].kind in ("alias", "part", "loop"):
                origin = root(bindings[-1].origin)
                self._owners[name] = self._owners.get(origin, origin)
            for chain in uses:
                self._uses[name].add(chain)
                self._users[root(chain)].add(name)
            for written in (*later.binds, *later.changes, *later.commands):
                self._setters[written].add(name)

        changed = now.changes | {name for name in now.commands if not self._is_library(name)}
        changed |= {name for callee, name in now.passes if self._changes_arguments(callee)}
        changed |= {self._owners[name] for name in changed if name in self._owners}
        for name in changed:
            if name in now.changes or not self._is_library(name):
                self._changers[name].append(step)

    def bindings(self, name: str) -> Iterator[Binding]:
        """The bindings of a name, latest first."""
        for step in reversed(self.binders.get(name, ())):
            yield from reversed(step.facts.now.binds[name])

    def defines(self, step: Step, name: str) -> bool:
        """Whether the step binds the name to a function, class or module, and not to data."""
        return (name, step.index) in self._definitions

    def writers(self, name: str, before: int = END) -> Iterator[Step]:
        """The steps that bind or change a name, themselves or by a call, latest first."""
        if name not in self._writers:
            steps = {*self._standing_binders(name), *self._changers.get(name, ())}
            if not self._is_library(name):
                for function in self._setters.get(name, ()):
                    steps |= self._find_runners(function, avoid=self._questions)
            self._writers[name] = sorted(steps, key=_index)
        writers = self._writers[name]
        return (writers[i] for i in reversed(range(bisect_left(writers, before, key=_index))))

    def lasting_writers(self, name: str, user: Step | None, called: bool) -> Iterator[Step]:
        """The writers of a name as the function `user` sees it, which leaves out scratch."""
        binders = [step for step in self._standing_binders(name) if not _is_placeholder(step, name)]
        first = next((step for step in binders if self.defines(step, name)), None)
        is_code = first is not None or (called and hasattr(builtins, name))
        settled = any(not _is_incidental(step, name) for step in binders)
        functions = set(user.facts.now.binds) if user else set()
        for step in self.writers(name):
            if name in step.facts.now.binds and not self.defines(step, name):
                # `sum = 0` and `mse = mse(y, p)` hide code that worked until then.
                if is_code and (called or _is_after(step, user) or not _is_constant(step, name)):
                    continue
            if name in step.facts.now.binds and settled and _is_incidental(step, name):
                continue
            if binders and step is not binders[0] and self._tries_out(step, functions, name):
                continue
            yield step

    def uses_when_run(self, step: Step) -> set[str]:
        """The chains that functions may read while this step calls them."""
        now = step.facts.now
        pending = [chain for chain in now.reads if root(chain) in self._uses]
        if not now.calls:
            return set()
        found: set[str] = set()
        while pending:
            fresh = self._uses.get(root(pending.pop()), set()) - found
            found |= fresh
            pending += fresh
        return found

    def _tries_out(self, step: Step, functions: set[str], name: str) -> bool:
        """Whether the step is an experiment that runs one of the functions, and no set-up."""
        now = step.facts.now
        if self.defines(step, name) or not now.calls:
            return False
        direct = name in now.binds or name in now.changes or name in now.commands
        if not direct and functions.isdisjoint(self._setters.get(name, ())):
            return False  # a `main()` that fills a table and then uses it
        for function in functions - self._runners.keys():
            self._runners[function] = self._find_runners(function)
        return any(step in self._runners[function] for function in functions)

    def _find_runners(self, function: str, avoid: Collection[str] = ()) -> set[Step]:
        """The steps that call a function at any depth, but not through one to `avoid`."""
        found, pending = set(), [function]
        while pending:
            name = pending.pop()
            if name not in found and name not in avoid:
                found.add(name)
                pending += self._users.get(name, ())
        return {step for name in found for step in self._callers.get(name, ())}

    def _standing_binders(self, name: str) -> list[Step]:
        """A name's binders, less stubs of what is written and imports that a block repeats."""
        steps = self.binders.get(name, [])
        plain = {step.facts.now.binds[name][0] for step in steps if is_import(step)}
        steps = [s for s in steps if is_import(s) or not plain.issuperset(s.facts.now.binds[name])]
        written = [step for step in steps if not _only(step, name, {"stub"})]
        return written if any(self.defines(step, name) for step in written) else steps

    def _is_code(self, binding: Binding) -> bool:
        origin = root(binding.origin)
        if binding.kind == "call":
            return any(each.kind == "factory" for each in _first(self.bindings(origin)))
        if binding.kind == "alias":
            binders = self.binders.get(origin)
            return self.defines(binders[-1], origin) if binders else True
        return binding.kind in _DEFINITIONS

    def _is_library(self, name: str) -> bool:
        """Calls such as `np.seterr()` or `plt.plot()` set nothing up."""
        binders = self.binders.get(name)
        return not binders or any(
            each.kind in _IMPORTS for each in binders[0].facts.now.binds[name]
        )

    def _changes_arguments(self, function: str) -> bool:
        binders = self.binders.get(root(function))
        return bool(
            binders and function not in self._questions and binders[-1].facts.changes_arguments
        )


def is_import(step: Step) -> bool:
    return isinstance(step.node, ast.Import | ast.ImportFrom)


def _index(step: Step) -> int:
    return step.index


def _first(bindings: Iterator[Binding]) -> Iterable[Binding]:
    return [binding] if (binding := next(bindings, None)) else []


def _only(step: Step, name: str, kinds: set[str]) -> bool:
    return all(binding.kind in kinds for binding in step.facts.now.binds[name])


def _is_placeholder(step: Step, name: str) -> bool:
    return _only(step, name, {"placeholder", "stub"}) and not _only(step, name, {"stub"})


def _is_constant(step: Step, name: str) -> bool:
    return _only(step, name, {"literal"})


def _is_after(step: Step, user: Step | None) -> bool:
    return user is None or step.index > user.index


def _is_incidental(step: Step, name: str) -> bool:
    """A loop's variable, or a value that only a demonstration under the main guard sets."""
    return _only(step, name, {"loop"}) or (step.guarded and not _only(step, name, _DEFINITIONS))
