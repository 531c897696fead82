"""A test: a script that makes its own inputs, and asserts what must hold of the student's work."""

import contextlib
import io
import linecache
import marshal
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from autograder.answers.call import Arguments, Case
from autograder.answers.pasting import Snippet
from autograder.answers.script import Script, script_of
from autograder.answers.showing import MAX_LENGTH
from autograder.authoring.assertions import watched
from autograder.authoring.values import Wrong
from autograder.data import codec
from autograder.data.messages import Call
from autograder.worker.client import Threw, Worker


class Assertions(Script):
    style = codec.Style(exact=True, lazy=True)
    needs_worker = True
    passed_bytes = 1 << 20

    def expect(self, find: Callable[[str], Any], case: Case, arguments: Arguments) -> Any:
        values = list(map(find, case.check.asks_for))
        watched.set(None)
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(_Unheard()):
            try:
                return script_of(case)(*values)
            except BaseException as error:
                if type(error).__name__ == "Failed":  # from `pytest.raises`, and no `Exception`
                    raise AssertionError(error).with_traceback(error.__traceback__) from None
                raise

    def blame(self, error: BaseException, case: Case) -> Wrong:
        path = script_of(case).__code__.co_filename
        frames = traceback.walk_tb(error.__traceback__)
        line = [0, *(line for frame, line in frames if frame.f_code.co_filename == path)][-1]
        text, message = linecache.getline(path, line).strip(), _said(error)
        if not isinstance(error, AssertionError):
            return Wrong(f"`{text}` raised {type(error).__name__}: {message}", kind="type")
        wrong = Wrong(f"`{text}` failed")
        if (seen := watched.get()) and seen[0] == line:
            with contextlib.suppress(codec.TooLarge):
                got = f"`{seen[1]}` is None" if seen[2] is None else f"What it got is `{seen[1]}`"
                wrong = Wrong(f"`{text}` failed. {got}")
                wrong.got = codec.decode(codec.encode(seen[2]))
        if message and message not in text:
            wrong.detail += f". {message}"
        return wrong

    def show_call(self, case: Case) -> str:
        snippet = Snippet(case.check.asks_for)
        return snippet.ending_in(snippet.test(case.check))

    def junk(self, case: Case) -> Iterator[tuple[str, Any]]:
        return iter(()) if case.expected is None else super().junk(case)

    def takes_any_value(self, case: Case) -> bool:
        return case.expected is None


class Beside(Assertions):
    """One that runs in the worker. Its verdict is only as good as the student's word."""

    style = codec.WHOLE

    def fetch(self, worker: Worker, target: str, case: Case, arguments: Arguments) -> bytes:
        names = [target if name == case.check.question else name for name in case.check.asks_for]
        code = marshal.dumps(script_of(case).__code__)
        try:
            return worker.fetch(Call("", codec.encode(([code, names], {})), "beside")).value
        except Threw as threw:
            if isinstance(threw, AssertionError) and threw.fault.source < 0:
                raise Wrong(f"an assertion failed. {threw}".strip(". ")) from None
            raise


class _Unheard(io.StringIO):
    """What a test prints, such as "Well done!", is not for whoever runs the grader."""

    def write(self, text: str) -> int:
        return len(text)


def _said(error: BaseException) -> str:
    try:
        return str(error).strip()[:MAX_LENGTH]
    except Exception:  # it quotes a student's object, which could not be written out
        return ""
