"""Which of a student's files to grade, by what each defines."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.reading.answers import Answer, find_answer
from autograder.reading.library import Library
from autograder.reading.module import Module
from autograder.reading.slicing import Reach
from autograder.reading.sources import UnusableFile, is_blank

_SUPERSEDED = re.compile(
    r"(?i)(?<![a-z])(old|backup|bak|draft|scratch|tests?|orig|original)(?![a-z])"
)


@dataclass
class Attempt:
    module: Module
    answers: dict[str, Answer]

    def count(self, *states: str) -> int:
        return sum(answer.state in states for answer in self.answers.values())

    def differs_from(self, chosen: "Attempt", library: Library) -> bool:
        """Whether this holds work that `chosen` doesn't."""
        return any(
            answer.home and self._code(question, library) != chosen._code(question, library)
            for question, answer in self.answers.items()
        )

    def _code(self, question: str, library: Library) -> set[str]:
        needed = Reach(library, self.module, question).steps.values()
        return {ast.dump(step.node) for steps in needed for step in steps if not step.is_import}


def find_attempts(
    library: Library, questions: Sequence[str], others: Mapping[str, Sequence[str]]
) -> list[Attempt]:
    """The files that take up the assignment, best first. There is at least one with work in it."""
    attempts, elsewhere = [], ""
    cues = [*questions, "import *"]
    for path, sources in library.code.items():
        if path in library.provided or not any(cue in s.text for cue in cues for s in sources):
            continue
        module = library.module(path)
        attempt = Attempt(module, {name: find_answer(library, module, name) for name in questions})
        if other := _other_assignment(attempt, others):
            elsewhere = f"{path} answers the assignment {other}, not this one."
        elif attempt.count("missing") < len(questions):
            attempts.append(attempt)
    attempts.sort(key=_merit, reverse=True)

    if attempts and attempts[0].count("written", "broken"):
        return attempts
    for problem in library.unusable.values():
        raise problem
    if elsewhere:
        raise UnusableFile("wrong assignment", elsewhere)
    if attempts:
        path = attempts[0].module.path
        raise UnusableFile("not attempted", f"No function in {path} has been filled in.")
    raise _nothing_to_grade(library, questions)


def _nothing_to_grade(library: Library, questions: Sequence[str]) -> UnusableFile:
    for path, sources in library.code.items():
        if path not in library.provided and any(source.text.strip() for source in sources):
            module = library.module(path)
            if module.errors and not any(step.facts.now.binds for step in module.steps):
                return UnusableFile("unreadable", f"{path} can't be read as Python.")
            wanted = ", ".join(questions)
            return UnusableFile("wrong assignment", f"{path} defines none of these: {wanted}.")
    found = [p for p, data in library.files.items() if not is_blank(data) and p not in library.code]
    if found:
        listed = ", ".join(found[:5])
        return UnusableFile("no code", f"There is no script or notebook, only {listed}.")
    return UnusableFile(
        "empty",
        "Nothing was handed in but empty files." if library.files else "No file was handed in.",
    )


def _other_assignment(attempt: Attempt, others: Mapping[str, Sequence[str]]) -> str | None:
    """An assignment that explains every question defined here, and most of which is defined."""
    ours = {name for name, answer in attempt.answers.items() if answer.state != "missing"}
    for assignment, questions in others.items():
        theirs = attempt.module.binders.keys() & questions
        if ours <= set(questions) and len(theirs - ours) > max(len(questions) - len(ours), 2) / 2:
            return assignment
    return None


def _merit(attempt: Attempt) -> tuple[object, ...]:
    path = attempt.module.path
    name = path.rpartition("/")[2]
    homes = [answer.home for answer in attempt.answers.values() if answer.home]
    return (
        len(homes),
        attempt.count("broken"),
        homes.count(attempt.module),
        attempt.count("stub"),
        not _SUPERSEDED.search(path),
        "final" in name.lower(),
        -path.count("/"),
        [int(digits) for digits in re.findall(r"[0-9]{1,9}", name)],  # `hw (2)` follows `hw (1)`
        name.endswith(".ipynb"),  # a script beside it is usually an earlier export
    )
