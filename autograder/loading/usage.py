"""What a piece of code does with names. A chain is a dotted name, such as `np.linalg.norm`."""

from collections.abc import Set
from dataclasses import dataclass, field

from autograder.loading.bindings import Binding, root


@dataclass(slots=True)
class Usage:
    reads: dict[str, int] = field(default_factory=dict)  # chains, with their first line
    calls: set[str] = field(default_factory=set)  # chains
    binds: dict[str, list[Binding]] = field(default_factory=dict)
    changes: set[str] = field(default_factory=set)  # names whose item or attribute is set
    commands: set[str] = field(default_factory=set)  # names whose method is called for effect
    passes: set[tuple[str, str]] = field(default_factory=set)  # (function, name passed to it)

    def absorb(self, other: "Usage", local: Set[str] = frozenset()) -> None:
        """Add what `other` does with names that are not `local` to it."""
        for chain, line in other.reads.items():
            if root(chain) not in local:
                self.reads.setdefault(chain, line)
        for name in other.binds.keys() - local:
            self.binds.setdefault(name, []).extend(other.binds[name])
        self.calls |= other.calls & self.reads.keys()
        self.changes |= other.changes - local
        self.commands |= other.commands - local
        self.passes.update(pair for pair in other.passes if pair[1] not in local)
