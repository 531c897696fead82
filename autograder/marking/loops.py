"""Find a Python loop over the data: a line that runs more often when the input is larger."""

import contextlib
import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.answers import Case
from autograder.authoring.values import Wrong, is_table
from autograder.data.codec import TooLarge, is_tensor
from autograder.data.messages import MAX_STEPS
from autograder.worker.client import Threw, Worker

_GROWTH = 3
_LEAST_STEPS = 4  # a branch that only the larger input takes is no loop
_MOST_FIXED_STEPS = 8  # nor is a short one that only the smaller takes

Line = tuple[int, int]  # a source and a line of it


def find_loop(worker: Worker, target: str, case: Case) -> Line | None:
    """It may raise `Ended`."""
    before, _ = _count(worker, target, case)
    for arguments in _enlargements(case.arguments):
        after, was_accepted = _count(worker, target, dataclasses.replace(case, arguments=arguments))
        least = {line: min(max(2 * before[line], _LEAST_STEPS), MAX_STEPS) for line in after}
        grown = [line for line in after if after[line] >= least[line]]
        if was_accepted:  # or it loops over small inputs alone
            grown += [line for line in before if before[line] > after[line] + _MOST_FIXED_STEPS]
        if grown or was_accepted:
            return min(grown, default=None)
    return None


def _count(worker: Worker, target: str, case: Case) -> tuple[Counter[Line], bool]:
    """How often each line ran, and whether the code took these arguments."""
    worker.steps, was_accepted = [], False
    case.rewind()
    with contextlib.suppress(Threw, Wrong, TooLarge):
        case.kind.fetch(worker, target, case, case.arguments)
        was_accepted = True
    counts: Counter[Line] = Counter()
    for source, line, times in worker.steps:
        counts[source, line] += times
    worker.steps = None
    return counts, was_accepted


def _enlargements(arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Repeated along every axis or, for code that expects a certain width, down the rows alone."""
    if not any(_repeated(value, True) is not value for value in arguments.values()):
        yield {name: v * _GROWTH if type(v) is int else v for name, v in arguments.items()}
        return
    for rows_only in (False, True):
        yield {name: _repeated(value, rows_only) for name, value in arguments.items()}


def _repeated(value: Any, rows_only: bool) -> Any:
    if is_table(value):
        rows = value.iloc[np.tile(np.arange(len(value)), _GROWTH)]
        is_numbered = value.index.dtype.kind in "iu" and value.index.is_unique
        return rows.reset_index(drop=True) if is_numbered else rows
    if isinstance(value, np.ndarray) or is_tensor(value):
        times = [1 if rows_only and axis else _GROWTH for axis in range(value.ndim)]
        return value.tile(times) if is_tensor(value) else np.tile(value, times)
    return value * _GROWTH if isinstance(value, list) else value
