"""Which of a module's functions may call which, judged by name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from autograder.reading.bindings import root
from autograder.reading.steps import Step


class CallGraph:
    def __init__(self) -> None:
        self.setters: dict[str, set[str]] = defaultdict(set)  # functions that write each global
        self._uses: dict[str, set[str]] = defaultdict(set)  # names that each callable may read
        self._users: dict[str, set[str]] = defaultdict(set)  # the reverse
        self._chains: dict[str, set[str]] = defaultdict(set)  # what each reads, in full
        self._callers: dict[str, list[Step]] = defaultdict(list)
        self._runners: dict[tuple[str, tuple[str, ...]], set[Step]] = {}

    def add(self, step: Step) -> None:
        now, later = step.facts.now, step.facts.later
        for chain in now.calls & now.reads.keys():
            self._callers[root(chain)].append(step)
        uses = {*map(root, later.reads), *self._callables(now.reads)}
        for name in now.binds if uses or later.binds else ():
            self._chains[name].update(later.reads)
            for used in uses:
                self._uses[name].add(used)
                self._users[used].add(name)
            for written in later.written():
                self.setters[written].add(name)

    def read_by(self, step: Step) -> set[str]:
        """The chains that functions may read while this step calls them."""
        now = step.facts.now
        reached = _closure(self._callables(now.reads), self._uses) if now.calls else ()
        return {chain for name in reached for chain in self._chains.get(name, ())}

    def written_by(self, function: str, avoid: Collection[str]) -> list[str]:
        """The globals that a call may write, but not by way of a function to `avoid`."""
        reached = _closure([function], self._uses, avoid)
        return [name for name, setters in self.setters.items() if setters & reached]

    def runners(self, function: str, avoid: tuple[str, ...] = ()) -> set[Step]:
        """The steps that call a function at any depth, but not by way of one to `avoid`."""
        if (function, avoid) not in self._runners:
            names = _closure([function], self._users, avoid)
            steps = {step for name in names for step in self._callers.get(name, ())}
            self._runners[function, avoid] = steps
        return self._runners[function, avoid]

    def _callables(self, chains: Iterable[str]) -> list[str]:
        return [name for name in map(root, chains) if name in self._uses]


def _closure(
    start: Iterable[str], edges: Mapping[str, set[str]], avoid: Collection[str] = ()
) -> set[str]:
    found, pending = set(), list(start)
    while pending:
        name = pending.pop()
        if name not in found and name not in avoid:
            found.add(name)
            pending += edges.get(name, ())
    return found
