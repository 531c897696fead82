"""What a file holds for each question."""

from typing import Literal, NamedTuple

from autograder.data.results import Place
from autograder.loading.library import Library
from autograder.loading.module import Module
from autograder.loading.steps import Step


class Answer(NamedTuple):
    state: Literal["written", "stub", "missing", "broken"]
    place: Place | None = None
    problem: str = ""
    step: Step | None = None  # the definition
    imported: bool = False


def find_answer(library: Library, module: Module, name: str, depth: int = 0) -> Answer:
    answer = Answer("missing")
    for step in module.lasting_writers(name, user=None, called=True):
        if name not in step.facts.now.binds:
            continue
        binding = step.facts.now.binds[name][-1]
        place = library.place(step.source, step.node.lineno)
        helpers, rest = library.resolve(binding.follow(name), module)
        if helpers and rest and depth < 10:  # imports may run in a circle
            found = find_answer(library, helpers[-1], rest, depth + 1)._replace(imported=True)
        elif binding.kind == "stub":
            found = Answer("stub", place)
        elif binding.kind in ("placeholder", "literal", "loop") or binding.origin == name:
            continue
        else:
            found = Answer("written", place, step=step, imported=binding.kind == "import")
        if found.state == "written":
            return found
        if answer.state == "missing":
            answer = found
    for source, error in reversed(module.errors):
        if name in error.names:
            return Answer("broken", library.place(source, error.line), error.message)
    return answer
