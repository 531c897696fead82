"""A case's callbacks, wrapped to record what they are given.

Most of a class makes the very same calls in the same order, and those are worked out only once.
"""

import hashlib
from functools import partial
from typing import Any

from autograder.answers import Case
from autograder.answers.call import Arguments
from autograder.authoring.values import Wrong
from autograder.data import codec
from autograder.worker.client import Callback, Worker

_MAX_RECORDED_CALLS = 20_000


class Spies:
    def __init__(self, case: Case) -> None:
        case.rewind()
        self._case = case
        # A call that is remembered stays encoded, so each student's judge gets a copy of its own.
        self._records: dict[str, list[Arguments | bytes]] = {name: [] for name in case.callbacks}
        self.objection: Wrong | None = None
        # A digest of the calls so far, as long as their bytes tell all that has happened.
        self.history: bytes | None = b""
        self.arguments = case.arguments | {
            name: Callback(partial(self._call, name), partial(self._reply, name))
            for name in case.callbacks
        }

    @property
    def calls(self) -> dict[str, list[Arguments]]:
        """What each callback has been called with."""
        return {
            name: [self._named(name, *codec.decode(r)) if isinstance(r, bytes) else r for r in made]
            for name, made in self._records.items()
        }

    def _named(self, name: str, args: Any, kwargs: Arguments) -> Arguments:
        return self._case.signatures[name].bind(*args, **kwargs).arguments

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        self.history = None
        try:
            if len(self._records[name]) >= _MAX_RECORDED_CALLS:
                hint = f"You call {name} far more often than the question needs."
                raise Wrong(f"{name} was called too often", hint)
            answer = self._case.callbacks[name](*args, **kwargs)
        except Wrong as wrong:
            self.objection = self.objection or wrong
            raise
        self._records[name].append(self._named(name, args, kwargs))
        return answer

    def _reply(self, name: str, caller: Worker, arguments: bytes) -> bytes:
        # A script may have changed their state since the last call.
        if self.history is None or (self._case.check.run and self._case.may_have_moved()):
            return caller.reply_of(partial(self._call, name), arguments)
        asked = f"{name} {caller.style.exact} ".encode()
        history = hashlib.sha256(self.history + asked + arguments).digest()
        if reply := self._case.memory.recall(history, caller.meter.charge):
            self._records[name].append(arguments)
        else:
            spent = caller.meter.spent
            reply = caller.reply_of(partial(self._call, name), arguments)
            if self._case.may_have_moved() or codec.has_handles(reply):
                return reply
            self._records[name][-1] = arguments
            self._case.memory.keep(history, reply, len(reply), caller.meter.spent - spent)
        self.history = history
        return reply
