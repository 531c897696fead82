"""What a piece of code does with names. A chain is a dotted name, such as `np.linalg.norm`."""

import ast
from collections.abc import Set
from dataclasses import dataclass, field

from autograder.reading.bindings import Binding, dotted, leaf, owner, root, target

# Methods that change their object even where the result is used.
_CHANGING_METHODS = {"append", "extend", "insert", "add", "update", "setdefault", "register"}
# Library functions that change their first argument.
_IN_PLACE = {"setattr", "shuffle", "fill_diagonal", "copyto", "put", "place", "heappush", "heapify"}
# Library functions that take a function or a type, and at which position.
_TAKE_CODE = {"map": 0, "astype": 0, "defaultdict": 0, "isinstance": 1}


@dataclass(slots=True)
class Usage:
    reads: dict[str, int] = field(default_factory=dict)  # chains, with their first line
    calls: set[str] = field(default_factory=set)  # chains
    binds: dict[str, list[Binding]] = field(default_factory=dict)
    changes: set[str] = field(default_factory=set)  # names whose item or attribute is set
    commands: set[str] = field(default_factory=set)  # names whose method is called for effect
    passes: set[tuple[str, str]] = field(default_factory=set)  # (function, name passed to it)

    def written(self) -> set[str]:
        return {*self.binds, *self.changes, *self.commands}

    def add_call(self, call: ast.Call) -> None:
        callee = dotted(call.func)
        self.calls.add(callee)
        if isinstance(call.func, ast.Attribute) and call.func.attr in _CHANGING_METHODS:
            self.commands.add(owner(call.func))
        self.calls.update(dotted(k.value) for k in call.keywords if k.arg in ("key", "dtype"))
        if (position := _TAKE_CODE.get(leaf(callee))) is not None:
            for code in call.args[position : position + 1]:
                self.calls.update(map(dotted, getattr(code, "elts", [code])))

    def add_command(self, call: ast.Call) -> None:
        """A call whose result is thrown away is made for its effect."""
        callee = dotted(call.func)
        if leaf(callee) in _IN_PLACE:
            self.changes.update(map(target, call.args[:1]))
        if isinstance(call.func, ast.Attribute):
            self.commands.add(owner(call.func))
        self.changes.update(target(k.value) for k in call.keywords if k.arg == "out")
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        self.passes.update((callee, owner(argument)) for argument in arguments)

    def add_decorator(self, decorator: ast.expr) -> None:
        callee = decorator.func if isinstance(decorator, ast.Call) else decorator
        self.calls.add(dotted(callee))
        if isinstance(callee, ast.Attribute):
            self.commands.add(owner(callee))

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


@dataclass(slots=True)
class Scope:
    is_function: bool = False  # or inside one
    now: Usage = field(default_factory=Usage)
    later: Usage = field(default_factory=Usage)  # by the functions defined in it
    sure: dict[str, None] = field(default_factory=dict)  # bound on every path so far, in order
    outer: set[str] = field(default_factory=set)  # declared `global` or `nonlocal`

    def bind(self, name: str, binding: Binding) -> None:
        self.now.binds.setdefault(name, []).append(binding)
        self.sure[name] = None

    def read(self, chain: str, line: int) -> None:
        if self.is_function or root(chain) not in self.sure:
            self.now.reads.setdefault(chain, line)

    def absorb(self, inner: "Scope", local: Set[str] = frozenset()) -> None:
        """Take in a class or a comprehension, which runs at once."""
        self.now.absorb(inner.now, local)
        self.later.absorb(inner.later, local)
