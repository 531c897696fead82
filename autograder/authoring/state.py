"""What an author's functions keep between calls, such as a count or a list of what they saw."""

import copy
import dis
import functools
import itertools
import operator
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import CellType, CodeType, FunctionType, MethodWrapperType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from autograder.authoring.modules import PREFIX

_CONSTANT = int | float | complex | str | bytes | range | None | np.generic | np.ufunc
_MOST_WATCHED = 1000  # items that are compared at each call
_UNSET = object()


class State:
    """All that can be reached from a value and can change, as it is now."""

    def __init__(self, value: object, large: "dict[int, State] | None" = None) -> None:
        """States that are made at one time can share `large`, to copy each table only once."""
        self._restorers: list[Callable[[], object]] = []
        self._watched: list[tuple[Callable[[], Iterable[object]], list[object]]] = []
        self._room = _MOST_WATCHED
        self._is_watched = True  # every change would show
        waiting, seen = [value], set()
        for each in waiting:
            if not (isinstance(each, _CONSTANT) or each is _UNSET or id(each) in seen):
                seen.add(id(each))
                if large is None or not _is_large(each):
                    waiting += self._parts(each)
                    continue
                shared = large[id(each)] = large.get(id(each)) or State(each)
                if not shared.is_constant:
                    self._restorers.append(shared.restore)
                    self._is_watched = False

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
                iterators = [key for key in value if _is_iterator(value[key])]
                return [*value.values(), *(self._keep_name(value, key) for key in iterators)]
            case list():
                refill = functools.partial(value.__setitem__, slice(None))
                self._keep(value.__iter__, functools.partial(refill, list(value)))
                self._keep_iterators(value.copy, refill)
                return value
            case deque() | set():
                self._keep(lambda: value, _refill(value, list(value)))
                return value
            case CellType():
                write = functools.partial(setattr, value, "cell_contents")
                return [self._keep_variable(functools.partial(_contents, value), write)]
            case FunctionType():
                return self._parts_of_function(value)
            case functools.partial():
                rebuild = value.__setstate__  # type: ignore[attr-defined]
                self._keep_iterators(
                    lambda: value.args,
                    lambda args: rebuild((value.func, args, value.keywords, vars(value))),
                )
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
            case _ if callable(value) or type(value).__module__ == "unittest.mock":
                self._is_watched = False  # like `np.vectorize`, it may wrap an author's function
                return [getattr(value, "__dict__", None)]
        self._is_watched = False
        return ()

    def _parts_of_function(self, function: FunctionType) -> list[object]:
        # `functools.wraps` can give an author's function the `__module__` of a library's.
        if _is_library(function.__globals__.get("__name__")):
            return [function.__closure__]
        steps = [*_steps(function.__code__)]
        words = {step.argval for step in steps if step.opcode in dis.hasname}
        # Its imports are not followed, and a generator that it makes may have no seed.
        self._is_watched &= "random" not in words and all(s.opname != "IMPORT_NAME" for s in steps)
        names = {step.argval for step in steps if step.opname.endswith("_GLOBAL")}
        found = [self._keep_name(function.__globals__, name) for name in sorted(names)]
        for module in [each for each in found if isinstance(each, ModuleType)]:
            if not _is_library(module.__name__):
                found += [self._keep_name(vars(module), w) for w in sorted(words & {*vars(module)})]
        defaults = function.__defaults__, function.__kwdefaults__
        write = functools.partial(setattr, function, "__defaults__")
        self._keep_iterators(lambda: function.__defaults__ or (), write)
        return [*found, function.__closure__, vars(function), *defaults]

    def _keep_name(self, namespace: dict[str, Any], name: str) -> object:
        def write(value: object) -> None:
            if value is _UNSET:
                namespace.pop(name, None)
            else:
                namespace[name] = value

        return self._keep_variable(lambda: namespace.get(name, _UNSET), write)

    def _keep_iterators(
        self, read: Callable[[], Sequence[Any]], write: Callable[[tuple[Any, ...]], None]
    ) -> None:
        """Those in a sequence that is written as a whole."""

        def put(place: int, item: object) -> None:
            write((*read()[:place], item, *read()[place + 1 :]))

        for place, item in enumerate(read()):
            if _is_iterator(item):
                self._keep_iterator(item, functools.partial(put, place))

    def _keep_iterator(self, value: Iterator[Any], write: Callable[[Any], None]) -> None:
        (start,) = itertools.tee(value, 1)  # each copy of this gives the same items
        self._restorers.append(lambda: write(copy.copy(start)))
        self._restorers[-1]()

    def _keep_variable(self, read: Callable[[], Any], write: Callable[[Any], None]) -> object:
        value = read()
        if _is_iterator(value):
            self._keep_iterator(value, write)
        else:
            self._keep(lambda: [read()], lambda: write(value))
        return value

    def _keep(self, read: Callable[[], Iterable[object]], restore: Callable[[], object]) -> None:
        self._restorers.append(restore)
        if self._is_watched:
            self._watched.append((read, before := [*read()]))
            self._room -= len(before)
            self._is_watched = self._room >= 0


def seed_generators() -> None:
    """Those that `random` and `np.random` draw on."""
    random.seed(0)
    np.random.seed(0)


def has_drawn() -> bool:
    """Whether anything has used them since they were seeded, as SciPy does unasked."""
    numpys: Any = np.random.get_state()
    return (random.getstate(), numpys[1].tobytes()) != _seeded()


@functools.cache
def _seeded() -> tuple[object, bytes]:
    numpys: Any = np.random.RandomState(0).get_state()
    return random.Random(0).getstate(), numpys[1].tobytes()


def restorable(value: Any) -> Any:
    """An iterator's `__next__` is bound to it for good, so no fresh copy could take its place."""
    is_next = isinstance(value, MethodWrapperType) and value.__name__ == "__next__"
    return functools.partial(next, value.__self__) if is_next else value


def _is_iterator(value: object) -> bool:
    """One that can't be put back, but only replaced."""
    kind = type(value)
    return hasattr(kind, "__next__") and kind.__module__ in ("builtins", "itertools")


def _is_large(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.size > _MOST_WATCHED
    return isinstance(value, dict | list | tuple | set) and len(value) > _MOST_WATCHED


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
