"""A student's object as a check sees it. The object stays in its worker.

No operator is passed on, so no object can win by agreeing with whatever it is compared to.
"""

import contextlib
import functools
import sys
from abc import ABCMeta
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.authoring.modules import PREFIX
from autograder.data import codec
from autograder.data.messages import Action, Call
from autograder.worker.peer import Remote, value_of

if TYPE_CHECKING:
    from autograder.worker.client import Worker


@dataclass
class Paths:
    """Where a script finds plain data, and where objects: `model.predict()` is one path.

    An object in a place where the reference had data is a suspect. It can be read, and handed
    back, but it is told nothing, and its "yes" is not believed.
    """

    of_reference: frozenset[str] = frozenset()  # those that held data
    data: set[str] = field(default_factory=set)
    objects: set[str] = field(default_factory=set)


class Loans:
    """The arguments that a student's code has changed, as the test must see.

    They may be data that the test shares with other students', so they are put back afterwards.
    """

    def __init__(self) -> None:
        self._before: dict[int, tuple[Any, Any]] = {}

    def change(self, argument: Any, contents: Any) -> None:
        if issubclass(type(argument), codec.Opaque):  # it never left the worker
            return
        if id(argument) not in self._before:
            if codec.is_tensor(argument):
                before = argument.detach().clone()
            else:
                before = argument.copy() if hasattr(type(argument), "copy") else argument
            self._before[id(argument)] = argument, before
        _overwrite(argument, contents)

    def put_back(self) -> None:
        while self._before:
            with contextlib.suppress(ValueError):  # an array that is read-only was never changed
                _overwrite(*self._before.popitem()[1])


class Proxy(Remote):
    _peer: "Worker"

    def __init__(self, worker: "Worker", handle: int, type_name: str, path: str, doubted: bool):
        super().__init__(worker, handle, type_name)
        self._path, self._is_suspect = path, doubted or path in worker.paths.of_reference
        self._class: type | None = None
        worker.paths.objects.add(path)

    def _ask(self, action: Action, step: str, /, *args: object, **kwargs: object) -> Any:
        worker = self._peer
        if self._is_suspect and (action == "bool" or (action == "call" and (args or kwargs))):
            raise TypeError(f"it is {self!r}, where plain data was asked for")
        reply = worker.fetch(Call(self._target, worker.encode((args, kwargs)), action))
        given, path = [*args, *kwargs.values()], self._path + step
        receive = functools.partial(worker.receive_value, path=path, is_doubted=self._is_suspect)
        for position, contents in reply.updated.items():
            worker.loans.change(given[position], receive(contents))
        value = value_of(reply, given, receive)
        return codec.Opaque("bool") if self._is_suspect and _is_yes(value) else value

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        return self._ask("call", "()", *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._ask("getattr", f".{name}", name)

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("_") or name == "type_name":
            object.__setattr__(self, name, value)
        else:
            self._ask("setattr", "=", name, value)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return self._ask("getslice", "[:]", key.start, key.stop, key.step)
        return self._ask("getitem", "[]", key)

    def __setitem__(self, key: object, value: object) -> None:
        self._ask("setitem", "=", key, value)

    def __len__(self) -> int:
        return self._ask("len", "#")

    def __iter__(self) -> Any:
        return self._ask("iter", "*")

    def __next__(self) -> Any:
        return self._ask("next", "[]")

    def __bool__(self) -> bool:
        return self._ask("bool", "?")

    def __str__(self) -> str:
        return self._ask("str", "$")

    def __array__(self, dtype: Any = None, copy: object = None) -> np.ndarray:
        return np.asarray(self._ask("array", "@"), dtype)

    def __instancecheck__(self, instance: object) -> bool:
        return self._ask("isinstance", "?", instance)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` knows a library's class that the check has imported too."""
        if self._class is None:
            self._class = _standing_for(tuple(known_classes(self._ask("classes", "^"), object)))
        return self._class


def known_classes(names: Iterable[str], base: type) -> Iterator[type]:
    """Those of these that this process has loaded from a library. Nothing is imported."""
    for name in names:
        module, _, attribute = str(name).rpartition(".")
        if module in sys.modules and not module.startswith(("autograder", PREFIX, "__")):
            found = vars(sys.modules[module]).get(attribute)
            if isinstance(found, type) and issubclass(found, base) and found.__module__ == module:
                yield found


class _QuietBase:
    def __init_subclass__(cls) -> None:
        """As the first base, this keeps the others from hearing of a subclass."""


@functools.lru_cache(maxsize=256)
def _standing_for(classes: tuple[type, ...]) -> type:
    """A subclass of them all. The object's own class may be unknown here, and have many bases."""
    first = classes[0] if classes else Proxy
    if set(classes) <= set(first.__mro__) or not {type, ABCMeta}.issuperset(map(type, classes)):
        return first
    with contextlib.suppress(TypeError):  # they don't go together
        return type(first.__name__, (_QuietBase, *classes), {})
    return first


def _is_yes(value: object) -> bool:
    return type(value) in (bool, np.bool_) and bool(value)


def _overwrite(argument: Any, contents: Any) -> None:
    if isinstance(argument, list):
        argument[:] = contents
    elif isinstance(argument, np.ndarray):
        argument[...] = contents
    elif codec.is_tensor(argument):
        argument.detach().copy_(contents.detach())
    elif isinstance(argument, (dict, set)):
        argument.clear()
        argument.update(contents)
    elif codec.is_from_pandas(argument) and hasattr(argument, "iloc"):
        argument.__init__(contents)
