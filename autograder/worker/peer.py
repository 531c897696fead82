"""Calls across the wall. Either side may call the other while it waits for an answer."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from autograder.data import codec
from autograder.data.messages import Call, Message, Raised, Returned


class Remote(codec.Opaque):
    """A function or object that lives on the other side."""

    def __init__(self, peer: "Peer", target: str | int, type_name: str = "function") -> None:
        super().__init__(type_name)
        self._peer = peer
        self._target = target
        self.__name__ = self.__qualname__ = target if isinstance(target, str) else type_name

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __deepcopy__(self, _memo: object) -> "Remote":
        return self  # as for any function

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._peer.use(Call(self._target, self._peer.encode((args, kwargs))))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._peer.use(Call(self._target, self._peer.encode(([name], {})), "getattr"))


def value_of(reply: Returned, given: list[Any], decode: Callable[[bytes], Any]) -> Any:
    """What came back as it went is the very object that the caller passed."""
    if -1 in reply.same:
        return given[reply.same[-1]]
    value = decode(reply.value)
    if reply.same and type(value) in (tuple, list):
        parts = (given[reply.same[i]] if i in reply.same else part for i, part in enumerate(value))
        return type(value)(parts)
    return value


class Peer(ABC):
    def __init__(self) -> None:
        self.exports: list[Any] = []
        self.style = codec.WHOLE  # of what this side sends

    @abstractmethod
    def send(self, message: Message) -> None: ...

    @abstractmethod
    def receive(self) -> Message: ...

    @abstractmethod
    def answer(self, call: Call) -> Returned | Raised: ...

    @abstractmethod
    def fetch(self, call: Call) -> Returned:
        """Make the call, and raise if it did."""

    def use(self, call: Call) -> Any:
        return self.decode(self.fetch(call).value)

    def is_shared(self, value: object) -> bool:
        """Whether the other side gets a handle on this object, which is not plain data."""
        return callable(value)

    def request(self, message: Message) -> Message:
        self.send(message)
        while isinstance(reply := self.receive(), Call):
            self.send(self.answer(reply))
        return reply

    def encode(self, value: object) -> bytes:
        return codec.encode(value, self.export, self.style)

    def decode(self, data: bytes) -> Any:
        return codec.decode(data, functools.partial(self._resolve, functools.partial(Remote, self)))

    def _resolve(self, remote: Callable[[int, str], object], handle: int, name: str) -> object:
        return remote(handle, name) if handle >= 0 else self.exports[~handle]

    def export(self, value: Any) -> int | None:
        """A negative handle gives the other side its own object back."""
        is_remote = issubclass(type(value), Remote)
        if is_remote and value._peer is self and isinstance(value._target, int):
            return ~value._target
        if not self.is_shared(value):
            return None
        self.exports.append(value)
        return len(self.exports) - 1
