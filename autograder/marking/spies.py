"""A case's callbacks, wrapped to record what they are given.

Most of a class makes the very same calls in the same order, and those are worked out only once.
"""

import hashlib
import inspect
from functools import cache, partial
from typing import Any

from autograder.answers import Case
from autograder.authoring.values import Wrong
from autograder.data import codec
from autograder.worker.client import Callback, Worker

_MAX_RECORDED_CALLS = 20_000
_signature = cache(inspect.signature)


class Spies:
    def __init__(self, case: Case) -> None:
        self._case = case
        self.calls: dict[str, list[dict[str, Any]]] = {name: [] for name in case.callbacks}
        self.objection: Wrong | None = None
        # A digest of the calls so far, as long as their bytes tell all that has happened.
        self.history: bytes | None = None if case.has_state else b""
        self.arguments = case.arguments | {
            name: Callback(partial(self._call, name), partial(self._reply, name))
            for name in case.callbacks
        }

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        function, self.history = self._case.callbacks[name], None
        try:
            if len(self.calls[name]) >= _MAX_RECORDED_CALLS:
                hint = f"You call {name} far more often than the question needs."
                raise Wrong(f"{name} was called too often", hint)
            answer = function(*args, **kwargs)
        except Wrong as wrong:
            self.objection = self.objection or wrong
            raise
        self.calls[name].append(_signature(function).bind(*args, **kwargs).arguments)
        return answer

    def _reply(self, name: str, caller: Worker, arguments: bytes) -> bytes:
        if self.history is None:
            return caller.reply_of(partial(self._call, name), arguments)
        asked = f"{name} {caller.style} ".encode()
        history = hashlib.sha256(self.history + asked + arguments).digest()
        if known := self._case.memory.get(history):
            call, reply = known
            self.calls[name].append(call)
        else:
            exported = len(caller.exports)
            reply = caller.reply_of(partial(self._call, name), arguments)
            if len(caller.exports) > exported:  # a handle means nothing to another worker
                return reply
            size = codec.footprint(arguments) + len(reply)
            self._case.memory.keep(history, (self.calls[name][-1], reply), size)
        self.history = history
        return reply
