"""The code under test for one question, and the words for its misfortunes.

A worker's report may be forged to carry hidden inputs, so a `reason` quotes nothing from it
that cannot be found in the student's own text or among Python's built-in names.
"""

import builtins
import signal
from dataclasses import dataclass, field, replace

from autograder.data.messages import Fault, Open
from autograder.data.program import Program, Slice
from autograder.data.results import Place
from autograder.marking.outcome import Outcome
from autograder.worker.client import Ended

_TOO_MUCH = {
    "memory": "It used more memory than is allowed.",
    "disk": "It wrote more to disk than is allowed.",
    "size": "It returned or passed on a value that is far too large or too deeply nested.",
}
_MAX_CHAIN = 20  # of top-level lines that each failed for want of the one before
_HINTS = {
    "NotImplementedError": "Is the skeleton's `raise NotImplementedError` still there?",
    "RecursionError": "A function seems to call itself without end.",
    "SystemExit": "Return the answer; don't exit.",
    "EOFError": "Nobody is there to answer `input()`. Use the arguments.",
    "FileNotFoundError": "Files on your computer are not here. Use the arguments.",
}
_EXCEPTIONS = {
    name
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, BaseException)
}


@dataclass
class Subject:
    target: str  # the function to call
    opening: Open
    packages: tuple[str, ...] = ()
    program: Program = Program("graded")
    slice: Slice = Slice("written")
    # What the worker said on opening, before it had seen any input.
    functions: list[str] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)
    lost: dict[str, Fault] = field(default_factory=dict)

    def explain_exception(self, fault: Fault, followed: tuple[str, ...] = ()) -> Outcome:
        place = self._place(fault)
        if fault.cause in _TOO_MUCH:
            return Outcome("too much", _TOO_MUCH[fault.cause], place=place)
        if fault.builtin == "NameError" and (outcome := self._explain_lost(fault.name, followed)):
            return outcome
        rules = self.opening.rules
        if fault.cause == "forbidden" and rules and fault.name in rules.forbidden:
            reason = f"It uses {fault.name}, which is not allowed in this assignment."
            return Outcome("forbidden", reason, place=place, value=fault.name)
        if fault.cause == "blocked":
            reason = (
                "It tried something that graded code may not do, such as starting a process, "
                "using the network or touching a file outside its own folder."
            )
            return Outcome("blocked", reason, place=place, detail=fault.message)
        name = fault.builtin if fault.builtin in _EXCEPTIONS else "Exception"
        reason = f"It raised {name}{self._inside(fault)}."
        if name == "ModuleNotFoundError" and fault.name in self.slice.imports:
            reason = f"It needs the module {fault.name}, which is not available in this course."
        elif name == "NameError" and fault.name in self.slice.reaches:
            reason = f"It uses the name {fault.name}, which is not defined{self._inside(fault)}."
        return Outcome("raised", reason, _HINTS.get(name, ""), place, fault.message, value=name)

    def explain_end(self, ended: Ended, seconds: float) -> Outcome:
        if ended.cause == "timeout":
            fault = ended.fault or Fault("")
            reason = f"It was still running{self._inside(fault)} after {seconds:.2g} s."
            hint = "Look for a loop that never ends."
            return Outcome("timeout", reason, hint, self._place(fault))
        if ended.cause in _TOO_MUCH:
            return Outcome("too much", _TOO_MUCH[ended.cause], place=self.slice.place)
        how = "crashed" if ended.code == -signal.SIGSEGV else "stopped"
        reason = f"Python itself {how} before the function returned."
        return Outcome("crashed", reason, place=self.slice.place)

    def _explain_lost(self, name: str, followed: tuple[str, ...]) -> Outcome | None:
        if note := self.program.broken.get(name):
            reason = f"It needs {name}, which could not be read: {note.text}"
            return Outcome("syntax", reason, place=note.place)
        name = name if name in self.lost else "*"  # a star import that failed
        if name not in self.lost or name in followed or len(followed) > _MAX_CHAIN:
            return None
        earlier = self.explain_exception(self.lost[name], (*followed, name))
        if earlier.kind == "raised" and earlier.value not in ("ModuleNotFoundError", "NameError"):
            reason = f"It needs {name}, but the line that defines it raised {earlier.value}."
            return replace(earlier, reason=reason)
        return earlier

    def _place(self, fault: Fault) -> Place | None:
        if 0 <= fault.source < len(self.program.sources):
            source = self.program.sources[fault.source]
            if 1 <= fault.line <= source.text.count("\n") + 1:
                return source.place(fault.line)
        return self.slice.place

    def _inside(self, fault: Fault) -> str:
        is_other = fault.function != self.target and fault.function in self.functions
        return f" in your {fault.function}" if is_other else ""
