"""What a check's own `run` returns. It stays in the judge, and uses the student's code."""

from collections.abc import Callable
from typing import Any

from autograder.answers.call import AnswerKind, Arguments, Case
from autograder.answers.overtime import on_the_workers_time
from autograder.answers.pasting import Snippet
from autograder.authoring.checks import Function
from autograder.authoring.values import Wrong
from autograder.data.codec import Style
from autograder.worker.client import Threw, Worker
from autograder.worker.process import LaunchError


class Script(AnswerKind):
    names_arguments = False
    style = Style(exact=True)

    def expect(self, find: Callable[[str], Any], case: Case, arguments: Arguments) -> Any:
        others = {name: find(name) for name in self._others(case)}
        return script_of(case)(find(case.check.question), **others, **arguments)

    def fetch(self, worker: Worker, target: str, case: Case, arguments: Arguments) -> bytes:
        def find(name: str) -> Any:
            return worker.read(target if name == case.check.question else name)

        try:
            with on_the_workers_time(worker):
                answer = self.encode(self.expect(find, case, arguments))
        except (Threw, LaunchError, Wrong):
            raise
        except Exception as error:  # the same script ran on the reference, so blame the answer
            raise self.blame(error, case) from None
        finally:
            worker.loans.put_back()
        return answer

    def blame(self, error: BaseException, case: Case) -> Wrong:
        return Wrong(f"the check could not use what came back ({error})", kind="type")

    def show_call(self, case: Case) -> str:
        snippet = Snippet([case.check.question, *case.others])
        shown = {name: name for name in self._others(case)} | case.written_in(snippet)
        written = ", ".join([case.check.question, *map("=".join, shown.items())])
        last = f"{snippet.function(script_of(case), 'script')}({written})"
        return snippet.ending_in(snippet.seeded(last))

    @staticmethod
    def _others(case: Case) -> list[str]:
        """The other questions that the script asks for."""
        return [name for name in case.others if name not in case.arguments]


def script_of(case: Case) -> Function:
    assert case.check.run
    return case.check.run
