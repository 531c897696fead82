"""What a check's own `run` returns. It stays in the judge, and calls the student's code."""

from typing import Any

from autograder.answers.call import AnswerKind, Arguments, Case
from autograder.answers.showing import name_arguments, source_of
from autograder.authoring.checks import Function
from autograder.authoring.judges import Wrong
from autograder.worker.client import Threw, Worker
from autograder.worker.peer import Remote
from autograder.worker.process import LaunchError


class Script(AnswerKind):
    names_arguments = False

    def expect(self, reference: Function, case: Case, arguments: Arguments) -> Any:
        return _script(case)(reference, **arguments)

    def fetch(self, worker: Worker, target: str, case: Case, arguments: Arguments) -> bytes:
        try:
            return self.encode(_script(case)(Remote(worker, target), **arguments))
        except (Threw, LaunchError, Wrong):
            raise
        except Exception as error:  # the same script ran on the reference, so blame the answer
            raise Wrong(f"the check could not use what came back ({error})", kind="type") from None

    def show_call(self, case: Case) -> str:
        lines, shown = name_arguments(case.arguments)
        written = ", ".join([case.check.question, *map("=".join, shown.items())])
        return "\n".join([*lines, source_of(_script(case)), f"{_script(case).__name__}({written})"])


def _script(case: Case) -> Function:
    assert case.check.run
    return case.check.run
