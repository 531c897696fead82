"""The exception that a call must raise."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from autograder.answers.call import AnswerKind, Arguments, Case
from autograder.authoring.values import Wrong
from autograder.data.codec import Malformed
from autograder.worker.client import Threw, Worker


class Raising(AnswerKind):
    def expect(self, find: Callable[[str], Any], case: Case, arguments: Arguments) -> None:
        try:
            super().expect(find, case, arguments)
        except _wanted(case):
            return
        raise AssertionError(f"the reference does not raise {_wanted(case).__name__}")

    def fetch(self, worker: Worker, target: str, case: Case, arguments: Arguments) -> bytes:
        name = _wanted(case).__name__
        try:
            answer = super().fetch(worker, target, case, arguments)
        except Threw as threw:
            # By name, since the student's file has its own copy of an exception of the course's.
            is_right = name in (each.rpartition(".")[2] for each in threw.fault.classes)
            if is_right and not threw.fault.cause and threw.fault.source >= 0:
                return self.encode(None)
            raise
        wrong = Wrong(f"it should raise {name}, but returned", f"It should raise {name}.")
        with contextlib.suppress(Malformed):
            wrong.got = self.decode(answer)
        raise wrong

    def junk(self, case: Case) -> Iterator[tuple[str, Any]]:
        return iter(())

    def takes_any_value(self, case: Case) -> bool:
        return True


def _wanted(case: Case) -> type[Exception]:
    assert case.check.raises
    return case.check.raises
