"""The reference's function, in the place of the student's own and called as that one would be."""

import contextlib
import copy
import inspect
from typing import Any

from autograder.authoring.checks import positional
from autograder.data import codec
from autograder.data.messages import Call
from autograder.worker.peer import Peer, Remote, value_of

_UNKNOWN = object()


class StandIn(Remote):
    """`wanted` names the reference's parameters, unless it takes any number.

    `imitates`: it also takes them in the student's order, and answers in the student's container.
    """

    def __init__(self, judge: Peer, name: str, wanted: list[str] | None, imitates: bool) -> None:
        super().__init__(judge, name)
        self._wanted, self._imitates = wanted, imitates
        self._own: Any = None
        self._sample = _UNKNOWN  # an answer of the student's own function

    def _take_place_of(self, own: Any) -> None:
        self._own = own
        with contextlib.suppress(TypeError, ValueError):
            self._signature, self._names = inspect.signature(own), positional(own)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name) if name[0] != "_" else super().__getattr__(name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._wanted is None:
            return self._ask(args, kwargs)
        named, extras = self._sort(self._wanted, args, kwargs)
        if extras and self._matter(extras, args, kwargs):
            return self._own(*args, **kwargs)  # this asks for something that the question doesn't
        if self._imitates and self._sample is _UNKNOWN:
            self._sample = self._try_own(args, kwargs)
        return _in_container_of(self._sample, self._ask((), named))

    def _sort(self, wanted: list[str], args: Any, kwargs: Any) -> tuple[dict[str, Any], set[str]]:
        """The arguments under the reference's names, and the names of those that it lacks."""
        own = getattr(self, "_names", [])
        own = own if len(own) >= len(args) else wanted
        is_reordered = sorted(own) == sorted(wanted) and not self._imitates
        renamed = {a: b for a, b in zip(own, wanted) if b not in own or is_reordered}
        given = dict(zip(own, args)) | kwargs
        named = {renamed.get(name, name): value for name, value in given.items()}
        return {key: named[key] for key in wanted if key in named}, named.keys() - wanted

    def _matter(self, extras: set[str], args: Any, kwargs: Any) -> bool:
        """Whether the student's own function answers otherwise without these arguments."""
        with contextlib.suppress(Exception):
            given = dict(zip(self._names, args)) | kwargs
            defaults = {name: each.default for name, each in self._signature.parameters.items()}
            if all(given[name] is defaults.get(name, _UNKNOWN) for name in extras):
                return False
            plain = self._own(**copy.deepcopy({k: v for k, v in given.items() if k not in extras}))
            return codec.encode(plain) != codec.encode(self._try_own(args, kwargs))
        return False

    def _try_own(self, args: Any, kwargs: Any) -> Any:
        with contextlib.suppress(Exception):
            return self._own(*copy.deepcopy(args), **copy.deepcopy(kwargs))

    def _ask(self, args: Any, kwargs: dict[str, Any]) -> Any:
        reply = self._peer.fetch(Call(self._target, self._peer.encode((args, kwargs))))
        return value_of(reply, [*args, *kwargs.values()], self._peer.decode)


def _in_container_of(sample: Any, value: Any) -> Any:
    if isinstance(sample, tuple) and isinstance(value, tuple):
        return getattr(sample, "_make", tuple)(map(_in_container_of, [*sample, *value], value))
    if isinstance(sample, list) and hasattr(value, "tolist"):
        return value.tolist()
    return type(sample)(value) if codec.is_from_pandas(sample) else value
