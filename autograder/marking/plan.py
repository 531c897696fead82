"""An assignment made ready for marking: every case with its inputs and its answer."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.answers import Case
from autograder.authoring.checks import Check
from autograder.data.settings import Brief


@dataclass(frozen=True, eq=False)
class Question:
    name: str
    cases: list[Case]  # the public ones first, so that no hidden input can show in their feedback

    def by_check(self) -> Iterator[tuple[Check, list[Case]]]:
        for _, group in itertools.groupby(self.cases, key=lambda case: id(case.check)):
            cases = list(group)
            yield cases[0].check, cases

    @cached_property
    def packages(self) -> frozenset[str]:
        return frozenset(package for case in self.cases for package in case.kind.packages)

    @cached_property
    def counts_steps(self) -> bool:
        return any(case.check.loop_free for case in self.cases)


@dataclass(frozen=True, eq=False)
class Plan:
    brief: Brief
    questions: list[Question]
