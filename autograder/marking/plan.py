"""An assignment made ready for marking: every case with its inputs and its answer."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.authoring.checks import Check
from autograder.data import codec
from autograder.data.settings import Limits, Rules


@dataclass(frozen=True, eq=False)
class Case:
    check: Check
    public: bool
    parameters: tuple[str, ...]  # of the question, in order
    arguments: dict[str, Any]
    expected: Any

    def split(self, arguments: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Pass by position up to the first parameter left out, so that names may differ."""
        leading = list(itertools.takewhile(arguments.__contains__, self.parameters))
        keywords = {name: value for name, value in arguments.items() if name not in leading}
        return [arguments[name] for name in leading], keywords

    @cached_property
    def callbacks(self) -> dict[str, Callable[..., Any]]:
        return {name: value for name, value in self.arguments.items() if callable(value)}

    @cached_property
    def verdicts(self) -> dict[bytes, Any]:
        """The outcomes of answers that have been judged already."""
        return {}

    @cached_property
    def encoded(self) -> bytes:
        return codec.encode(self.split(self.arguments))


@dataclass(frozen=True, eq=False)
class Question:
    name: str
    cases: list[Case]  # the public ones first, so that no hidden input can show in their feedback
    draws: bool = False  # it takes `ax` first, and is graded on what it draws there
    arrays: tuple[bool, ...] = ()  # for each parameter, whether the reference takes an array

    def by_check(self) -> Iterator[tuple[Check, list[Case]]]:
        for _, group in itertools.groupby(self.cases, key=lambda case: id(case.check)):
            cases = list(group)
            yield cases[0].check, cases


@dataclass(frozen=True, eq=False)
class Plan:
    name: str
    questions: list[Question]
    limits: Limits
    rules: Rules
    provided: dict[str, bytes] = field(default_factory=dict)  # helper code and data for students
    others: dict[str, list[str]] = field(default_factory=dict)  # other assignments' questions

    @property
    def names(self) -> list[str]:
        return [question.name for question in self.questions]
