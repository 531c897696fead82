"""What an author's functions keep between calls, such as a count or a list of what they saw."""

import copy
import dis
import functools
import itertools
import operator
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from autograder.authoring.modules import PREFIX

_CONSTANT = int | float | complex | str | bytes | range | None | np.generic | np.ufunc
_MOST_WATCHED = 1000  # items that are compared at each call
_UNSET = object()


class State:
    """All that can be reached from a value and can change, as it is now."""

    def __init__(self, value: object) -> None:
        self._restorers: list[Callable[[], object]] = []
        self._watched: list[tuple[Callable[[], Iterable[object]], list[object]]] = []
        self._room = _MOST_WATCHED
        self._is_watched = True  # every change would show
        waiting, seen = [value], set()
        for each in waiting:
            if not (isinstance(each, _CONSTANT) or each is _UNSET or id(each) in seen):
                seen.add(id(each))
                waiting += self._parts(each)

    @property
    def is_constant(self) -> bool:
        return self._is_watched and not self._restorers

    def may_have_changed(self) -> bool:
        if not self._is_watched:
            return True
        for read, before in self._watched:
            now = [*read()]
            if len(now) != len(before) or not all(map(operator.is_, now, before)):
                return True
        return False

    def restore(self) -> None:
        """In place, since a judge or a script may hold the same objects."""
        if self.may_have_changed():
            for restore in self._restorers:
                restore()

    def _parts(self, value: Any) -> Iterable[object]:
        """Save what the value itself holds, and list what it leads to."""
        match value:
            case tuple() | frozenset():
                return value
            case dict():
                self._keep(lambda: (*value, *value.values()), _refill(value, dict(value)))
                iterators = [key for key in value if isinstance(value[key], Iterator)]
                return [*value.values(), *(self._keep_name(value, key) for key in iterators)]
            case list() | deque() | set():
                self._keep(lambda: value, _refill(value, list(value)))
                return value
            case CellType():
                write = functools.partial(setattr, value, "cell_contents")
                return [self._keep_variable(functools.partial(_contents, value), write)]
            case FunctionType():
                return self._parts_of_function(value)
            case functools.partial():
                return value.func, value.args, value.keywords
            case ModuleType():  # an author's is looked into by the function that names it
                return ()
            case type() if _is_library(value.__module__):
                return ()
            case type():
                self._keep(vars(value).values, functools.partial(_reset, value, dict(vars(value))))
                return [*value.__bases__, *vars(value).values()]
            case staticmethod() | classmethod():
                return [value.__func__]
            case np.ndarray() if value.flags.writeable:
                self._restorers.append(functools.partial(np.copyto, value, value.copy()))
            case np.random.Generator():
                generator, state = value.bit_generator, value.bit_generator.state
                self._restorers.append(lambda: setattr(generator, "state", state))
            case np.random.RandomState():
                self._restorers.append(functools.partial(value.set_state, value.get_state()))
            case random.Random():
                self._restorers.append(functools.partial(value.setstate, value.getstate()))
            case _ if isinstance(value, SimpleNamespace) or not _is_library(type(value).__module__):
                self._is_watched &= hasattr(value, "__dict__")
                return type(value), getattr(value, "__dict__", None)
            case _ if callable(value) and hasattr(type(value), "__self__"):  # a method
                return value.__self__, getattr(value, "__func__", None)
        self._is_watched = False
        return ()

    def _parts_of_function(self, function: FunctionType) -> list[object]:
        # `functools.wraps` can give an author's function the `__module__` of a library's.
        if _is_library(function.__globals__.get("__name__")):
            return [function.__closure__]
        steps = [*_steps(function.__code__)]
        words = {step.argval for step in steps if step.opcode in dis.hasname}
        # Its imports are not followed, and the libraries' own generators are not watched.
        self._is_watched &= "random" not in words and all(s.opname != "IMPORT_NAME" for s in steps)
        names = {step.argval for step in steps if step.opname.endswith("_GLOBAL")}
        found = [self._keep_name(function.__globals__, name) for name in sorted(names)]
        for module in [each for each in found if isinstance(each, ModuleType)]:
            if not _is_library(module.__name__):
                found += [self._keep_name(vars(module), w) for w in sorted(words & {*vars(module)})]
        defaults = function.__defaults__, function.__kwdefaults__
        return [*found, function.__closure__, vars(function), *defaults]

    def _keep_name(self, namespace: dict[str, Any], name: str) -> object:
        def write(value: object) -> None:
            if value is _UNSET:
                namespace.pop(name, None)
            else:
                namespace[name] = value

        return self._keep_variable(lambda: namespace.get(name, _UNSET), write)

    def _keep_variable(self, read: Callable[[], Any], write: Callable[[Any], None]) -> object:
        value = read()
        if isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools"):
            (start,) = itertools.tee(value, 1)  # each copy of this gives the same items
            self._restorers.append(lambda: write(copy.copy(start)))
            self._restorers[-1]()
        else:
            self._keep(lambda: [read()], lambda: write(value))
        return value

    def _keep(self, read: Callable[[], Iterable[object]], restore: Callable[[], object]) -> None:
        self._restorers.append(restore)
        self._watched.append((read, before := [*read()]))
        self._room -= len(before)
        self._is_watched &= self._room >= 0


def _refill(container: Any, contents: Any) -> Callable[[], None]:
    def refill() -> None:
        container.clear()
        (container.update if hasattr(container, "update") else container.extend)(contents)

    return refill


def _reset(kind: type, attributes: dict[str, object]) -> None:
    for name, value in attributes.items():
        if vars(kind).get(name) is not value:
            setattr(kind, name, value)


def _contents(cell: CellType) -> object:
    return _UNSET if cell == CellType() else cell.cell_contents


def _is_library(module: object) -> bool:
    """What `eval` makes may belong to no module."""
    return isinstance(module, str) and not module.startswith(PREFIX)


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
