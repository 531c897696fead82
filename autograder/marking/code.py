"""Code that is ready for a worker, and what to tell a student when it raises, stalls or dies.

A worker's report may be forged to carry hidden inputs, so a `reason` quotes nothing from it
that cannot be found in the student's own text or among Python's built-in names.
"""

import builtins
import re
import signal
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace

from msgspec import structs

from autograder.data.messages import Fault, Open, Opened
from autograder.data.program import Program, Reading
from autograder.data.results import Place
from autograder.data.settings import Brief
from autograder.data.versions import names_lacking
from autograder.marking.plan import Outcome, Question
from autograder.worker.client import Ended
from autograder.worker.shelf import unshelved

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
class Code:
    """A student's under one reading, or the staff's."""

    target: str  # the function to call
    opening: Open
    reading: Reading
    program: Program = Program("graded")
    reaches: tuple[str, ...] = ()
    opened: Opened = field(default_factory=Opened)  # said before the worker had seen any input

    @classmethod
    def of(
        cls, program: Program, brief: Brief, reading: Reading, reaches: tuple[str, ...]
    ) -> "Code":
        copied = unshelved(brief.provided, brief.shelved)
        provided = {path: data for path, data in copied.items() if not path.endswith(".py")}
        may_inspect = brief.has_tests_beside or not reading.is_tidy
        opening = Open(
            {name: [program.statements[i] for i in each] for name, each in reading.modules.items()},
            {} if reading.is_tidy else program.data | provided,
            brief.rules,
            reading.mode,
            reading.optional,
            tuple(brief.functions),
            versions=brief.versions,
            named_data=program.named_data,
            sources=[source.text for source in program.sources] if may_inspect else [],
        )
        return cls("", opening, reading, program, reaches)

    def stop_after(self, snapshots: Container[str]) -> None:
        """Leave out the statements that follow the last of these."""
        (main, statements), *_ = self.opening.modules.items()
        end = max(i for i, each in enumerate(statements) if each.snapshot in snapshots)
        self.opening.modules[main] = statements[: end + 1]

    @property
    def packages(self) -> list[str]:
        """Those that are worth loading ahead."""
        rules, named = self.opening.rules, self.reading.packages
        return [p for p in named if not rules or (rules.admits(p) and p not in rules.forbidden)]

    def for_question(self, question: Question, target: str) -> "Code":
        """This code, with what the question's checks need of its worker."""
        packages = (*self.reading.packages, *question.packages)
        return replace(
            self,
            target=target,
            opening=structs.replace(self.opening, counts_steps=question.counts_steps),
            reading=structs.replace(self.reading, packages=packages),
        )

    def explain_exception(self, fault: Fault, followed: tuple[str, ...] = ()) -> Outcome:
        place = self.place(fault.source, fault.line)
        if fault.cause in _TOO_MUCH:
            return Outcome("too much", _TOO_MUCH[fault.cause], place=place)
        if fault.builtin == "NameError" and (outcome := self._explain_lost(fault.name, followed)):
            return outcome
        if outcome := self._explain_too_new(fault):
            return replace(outcome, place=place)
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
        if name == "ModuleNotFoundError" and fault.name in self.reading.packages:
            reason = f"It needs the module {fault.name}, which is not available in this course."
        elif name == "NameError" and fault.name in self.reaches and fault.source < 0:
            reason = f"{fault.name} has no value by the time that it is checked."
        elif name == "NameError" and fault.name in self.reaches:
            reason = f"It uses the name {fault.name}, which is not defined{self._inside(fault)}."
        return Outcome("raised", reason, _HINTS.get(name, ""), place, fault.message, value=name)

    def explain_end(self, ended: Ended, seconds: float) -> Outcome:
        if ended.cause == "timeout":
            fault = ended.fault or Fault("")
            reason = f"It was still running{self._inside(fault)} after {seconds:.2g} s."
            hint = "Look for a loop that never ends, or that does far more work than it needs."
            return Outcome("timeout", reason, hint, self.place(fault.source, fault.line))
        if ended.cause in _TOO_MUCH:
            return Outcome("too much", _TOO_MUCH[ended.cause], place=self.reading.place)
        how = "crashed" if ended.code == -signal.SIGSEGV else "stopped"
        reason = f"Python itself {how} before the function returned."
        return Outcome("crashed", reason, place=self.reading.place)

    def explain_failed_lines(self) -> Iterator[str]:
        """The first top-level statement that failed to set something on which the answer rests."""
        faults = [fault for name, fault in self.opened.lost.items() if name in self.reaches]
        for fault in sorted(faults, key=lambda fault: (fault.source, fault.line))[:1]:
            place = self.place(fault.source, fault.line)
            why = "It ran out of time." if fault.cause == "timeout" else ""
            why = why or self.explain_exception(fault).reason
            yield f"A line that it rests on failed ({place}). {why}"

    def place(self, source: int, line: int) -> Place | None:
        """That line if it exists, or else the question's definition."""
        if 0 <= source < len(self.program.sources):
            found = self.program.sources[source]
            if 1 <= line <= found.text.count("\n") + 1:
                return found.place(line)
        return self.reading.place

    def _explain_too_new(self, fault: Fault) -> Outcome | None:
        for what, version in self._too_new(fault):
            use = f"uses {what}, which the grader's {version} lacks"
            attention = f"{self.target} {use}. Grade with a newer one to run it."
            hint = "It is new in a later version. Write that step in another way."
            return Outcome("raised", f"It {use}.", hint, attention=attention)
        return None

    def _too_new(self, fault: Fault) -> Iterator[tuple[str, str]]:
        """What the fault shows to be lacking, and from which version."""
        for name, version in names_lacking(self.opening.versions).items():
            if self._is_for_want_of(name, fault):
                function, _, keyword = name.removeprefix("builtins.").partition(":")
                keywords = f"({keyword}=...)" if keyword else ""
                yield function.removesuffix(".__init__") + keywords, version
        # Code that makes no slice object has sliced a dict, which fails on any Python.
        if fault.message == "TypeError: unhashable type: 'slice'" and any(
            re.search(r"\bslice\(|\.s_\[", source.text) for source in self.program.sources
        ):
            yield "a slice as a key", "Python 3.11"

    def _is_for_want_of(self, name: str, fault: Fault) -> bool:
        home, _, bare = name.rpartition(".")
        function, _, keyword = bare.partition(":")
        if keyword:
            return fault.name in (bare, f"{function}:") and any(
                re.search(rf"\b{keyword} *=", source.text) for source in self.program.sources
            )
        if home.startswith("pathlib."):  # each system and version has its own kind of path
            return fault.name.startswith("pathlib.") and fault.name.endswith(f"Path.{bare}")
        return fault.name == name or (fault.name == bare and self._has_all_names_of(home))

    def _has_all_names_of(self, module: str) -> bool:
        star_import = f"from {module} import *"
        return module == "builtins" or any(star_import in s.text for s in self.program.sources)

    def _explain_lost(self, name: str, followed: tuple[str, ...]) -> Outcome | None:
        if note := self.program.broken.get(name):
            reason = f"It needs {name}, which could not be read: {note.text}"
            return Outcome("syntax", reason, place=note.place)
        lost = self.opened.lost
        name = name if name in lost else "*"  # a star import that failed
        if name not in lost or name in followed or len(followed) > _MAX_CHAIN:
            return None
        fault, blame = lost[name], f"It needs {name}, but the line that defines it"
        place = self.place(fault.source, fault.line)
        if fault.cause == "timeout":
            return Outcome("timeout", f"{blame} ran out of time.", place=place)
        if fault.cause == "crash":
            return Outcome("crashed", f"{blame} stopped Python.", place=place)
        earlier = self.explain_exception(fault, (*followed, name))
        if earlier.kind == "raised" and earlier.value not in (
            None,
            "ModuleNotFoundError",
            "NameError",
        ):
            return replace(earlier, reason=f"{blame} raised {earlier.value}.")
        return earlier

    def _inside(self, fault: Fault) -> str:
        is_other = fault.function != self.target and fault.function in self.opened.functions
        return f" in your {fault.function}" if is_other else ""
