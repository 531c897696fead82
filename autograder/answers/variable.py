"""The value of a top-level name."""

from collections.abc import Iterator
from typing import Any

from autograder.answers.call import AnswerKind, Arguments, Case
from autograder.authoring.judges import Choice
from autograder.data.messages import Call
from autograder.worker.client import Worker


class Variable(AnswerKind):
    needs_worker = True
    names_wrong_part = True

    def fetch(self, worker: Worker, target: str, case: Case, arguments: Arguments) -> bytes:
        return worker.fetch(Call(target, action="read")).value

    def show_call(self, case: Case) -> str:
        return case.check.question

    def junk(self, case: Case) -> Iterator[tuple[str, Any]]:
        yield from super().junk(case)
        if isinstance(case.check.judge, Choice):
            yield from (
                (f"the option {each!r}", each) for each in case.check.judge.options.values()
            )
