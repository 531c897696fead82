"""Run the staff's code in workers: a stand-in gets a student's arguments, a mistake may loop."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.authoring.values import holds_only_numbers
from autograder.course import Assignment
from autograder.data.messages import Open
from autograder.data.program import MAIN, Statement
from autograder.data.settings import MIN_MEMORY_MB, Limits
from autograder.marking.attempt import open_worker
from autograder.marking.plan import Question
from autograder.marking.subject import Subject
from autograder.worker.client import Worker
from autograder.worker.peer import Remote
from autograder.worker.process import Launcher


def staff_subject(assignment: Assignment, module: str, draws: bool = False) -> Subject:
    """This module of the assignment, with those of the others that it imports."""
    modules: dict[str, list[Statement]] = {}
    packages = {"matplotlib"} if draws else set()
    waiting = [module]
    for name in waiting:
        path, source = assignment.folder.sources[name]
        modules[MAIN if name == module else name] = [Statement.of_module(source, path)]
        imported = _imported_packages(source)
        packages |= imported
        waiting += sorted(imported & assignment.folder.sources.keys() - set(waiting))
    return Subject("", Open(modules, assignment.provided), tuple(packages))


def _imported_packages(source: bytes) -> set[str]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names.append(node.module or "")
    return {name.partition(".")[0] for name in names}


def side_memory_mb(limits: Limits) -> int:
    """For the stand-ins' worker, which lives beside the student's."""
    return max(MIN_MEMORY_MB, limits.memory_mb // 3)


class StandIns:
    """The reference's answers to earlier questions, from a worker of their own.

    They share one question's time, and get less memory, since the student's worker holds its own.
    """

    def __init__(self, launcher: Launcher, reference: Subject, limits: Limits) -> None:
        self._launcher, self._reference = launcher, reference
        self._limits = replace(limits, memory_mb=side_memory_mb(limits))
        self._worker: Worker | None = None
        self._spent_by_ended = 0.0
        self.used: set[str] = set()

    @property
    def spent(self) -> float:
        return self._spent_by_ended + (self._worker.meter.spent if self._worker else 0)

    def answering(self, question: Question) -> Callable[..., Any]:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            self.used.add(question.name)
            if not (self._worker and self._worker.alive):
                self._spent_by_ended, self._worker = self.spent, None
                self._worker = open_worker(self._launcher, self._reference, self._limits)
                self._worker.meter.start(self._limits.question_seconds - self._spent_by_ended)
            # The student's own function may have taken lists where the reference takes arrays.
            arrays = [
                _as_array(value) if wanted else value
                for value, wanted in zip(args, question.arrays)
            ]
            return Remote(self._worker, question.name)(*arrays, *args[len(arrays) :], **kwargs)

        return stand_in

    def close(self) -> None:
        if self._worker:
            self._worker.kill()


def _as_array(value: object) -> object:
    if isinstance(value, (list, tuple)) and holds_only_numbers(value):
        return np.array(value)
    return value
