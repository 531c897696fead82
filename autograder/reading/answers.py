"""What a file holds for each question."""

import ast
from typing import Literal, NamedTuple

from autograder.data.results import Place
from autograder.reading import providers
from autograder.reading.library import Library
from autograder.reading.module import Module

_MAX_HOPS = 10  # imports may run in a circle


class Answer(NamedTuple):
    state: Literal["written", "stub", "missing", "broken"]
    place: Place | None = None
    problem: str = ""
    home: Module | None = None  # the student's module in which it is written, if any


def find_answer(library: Library, module: Module, name: str, hops: int = 0) -> Answer:
    answer = Answer("missing")
    for step in providers.for_function(module, name, reader=None, called=True):
        if step.bindings(name) and answer.state == "missing":
            binding = step.bindings(name)[-1]
            place = library.sources[step.source].place(step.node.lineno, _body_lines(step.node))
            helpers, rest = library.resolve(binding.follow(name), module)
            if helpers and rest:
                if hops < _MAX_HOPS:
                    answer = find_answer(library, helpers[-1], rest, hops + 1)
            elif binding.kind == "stub":
                answer = Answer("stub", place)
            elif binding.kind == "import":
                answer = Answer("written", place)
            elif binding.kind not in ("placeholder", "literal", "loop") and binding.origin != name:
                answer = Answer("written", place, home=module)
    if not answer.home:
        for source, error in reversed(module.errors):
            if name in error.names:
                return Answer("broken", library.place(source, error.line), error.message)
    return answer


def _body_lines(node: ast.stmt) -> range | None:
    """A function's lines after its docstring: what a student looks at when the answer is wrong."""
    if not isinstance(node, ast.FunctionDef):
        return None
    has_docstring = ast.get_docstring(node, clean=False) is not None
    before = node.body[0].end_lineno if has_docstring else node.lineno
    return range((before or 0) + 1, (node.end_lineno or 0) + 1)
