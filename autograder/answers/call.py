"""A case, and the plainest kind of answer to one: what a call returns. The others build on it."""

import inspect
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.answers import junk
from autograder.answers.showing import name_arguments, show
from autograder.authoring.checks import Check, Function
from autograder.data import codec
from autograder.data.messages import Call
from autograder.worker.client import Worker

Arguments = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Case:
    """One set of inputs from a check, with the reference's answer."""

    check: Check
    kind: "AnswerKind"
    public: bool
    parameters: tuple[str, ...]  # those that the question takes by position
    arguments: Arguments
    expected: Any = None

    def split(self, arguments: Arguments) -> tuple[list[Any], Arguments]:
        """Pass by position up to the first parameter left out, so that names may differ."""
        leading = list(itertools.takewhile(arguments.__contains__, self.passed))
        keywords = {name: value for name, value in arguments.items() if name not in leading}
        return [arguments[name] for name in leading], keywords

    @property
    def passed(self) -> tuple[str, ...]:
        """The parameters that the check supplies, rather than the kind of answer."""
        return self.parameters[len(self.kind.supplies) :]

    @cached_property
    def callbacks(self) -> dict[str, Function]:
        return {name: value for name, value in self.arguments.items() if callable(value)}

    @cached_property
    def encoded(self) -> bytes:
        return codec.encode(self.split(self.arguments))

    @cached_property
    def verdicts(self) -> dict[bytes, Any]:
        """The outcomes of answers that have been judged already."""
        return {}


class AnswerKind:
    packages: tuple[str, ...] = ()  # that a worker needs for it
    through = ""  # as in `Call`
    supplies: dict[str, str] = {}  # leading parameters, each with Python that would make its value
    is_costly = False  # so checks with the same arguments share one answer
    has_expected = True  # otherwise it is judged against its inputs alone
    names_arguments = True  # the position of an argument tells which parameter it is

    def expect(self, reference: Function, case: Case, arguments: Arguments) -> Any:
        """The reference's answer, worked out in this process."""
        signature = inspect.signature(reference)
        signature.bind_partial(**arguments)  # a misspelt name says more than the one it lacks
        signature.bind(*self.supplies, **arguments)
        return reference(**arguments) if self.has_expected else None

    def fetch(self, worker: Worker, target: str, case: Case, arguments: Arguments) -> bytes:
        """The answer of a worker's function, encoded. It may raise `Threw`, `Ended` or `Wrong`."""
        encoded = worker.encode(case.split(arguments)) if case.callbacks else case.encoded
        return worker.fetch(Call(target, encoded, through=self.through)).value

    def encode(self, answer: Any) -> bytes:
        return codec.encode(answer)

    def decode(self, data: bytes) -> Any:
        """It may raise `Malformed`."""
        return codec.decode(data)

    def show_call(self, case: Case) -> str:
        """Python that repeats the case, to be pasted and run."""
        lines, shown = name_arguments(case.arguments)
        leading, keywords = case.split(shown)
        written = [*self.supplies, *leading, *map("=".join, keywords.items())]
        supplied = map(" = ".join, self.supplies.items())
        return "\n".join([*supplied, *lines, f"{case.check.question}({', '.join(written)})"])

    def junk(self, case: Case) -> Iterator[tuple[str, Any]]:
        """Answers that no judge should be broken by, each with its name."""
        return junk.like(case.expected)

    def lazy_answers(self, cases: list[Case]) -> Iterator[tuple[str, list[Any]]]:
        """Ways to answer that take no work: each one's name, and its answers to the cases."""
        constants: list[Any] = [None, 0, 1, [], *(case.expected for case in cases)]
        for value in constants:
            yield f"always returning {show(value, 8)}", [value] * len(cases)
        for name in cases[0].passed:
            echoes = [None if name in c.callbacks else c.arguments.get(name) for c in cases]
            yield f"returning {name} as it came", echoes
        for number in (0, 1, -1):
            filled = [junk.filled(case.expected, number) for case in cases]
            yield f"the right shape, filled with {number},", filled
