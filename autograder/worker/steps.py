"""Count how often each line of submitted code runs, for checks that forbid a Python loop."""

import contextlib
import functools
import itertools
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from autograder.data.messages import MAX_NAMES, MAX_STEPS, Steps
from autograder.worker.faults import source_of

_counts: Counter[tuple[int, int]] = Counter()  # by source and line


class Enough(BaseException):
    """A line has run so often that the rest of the call need not."""


@contextlib.contextmanager
def counting(submitted_builtins: dict[str, Any], steps: Steps) -> Iterator[None]:
    """On leaving, `steps` holds the busiest lines."""

    def trace(frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            _count((source_of(frame), frame.f_lineno))
        return trace if frame.f_builtins is submitted_builtins else None

    _counts.clear()
    threading.settrace(trace)
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)
        threading.settrace(None)
        steps += [(*line, times) for line, times in _counts.most_common(MAX_NAMES)]


def _count(line: tuple[int, int]) -> None:
    _counts[line] += 1
    if _counts[line] >= MAX_STEPS and sys.gettrace():
        raise Enough


class _Counted:
    """`map` and its like loop out of sight. Each call that they make counts as a step."""

    def __init__(self, tool: Any) -> None:
        self._tool = tool

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self._tool)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1)
        counted = functools.partial(_as_step, (source_of(caller), caller.f_lineno))
        keywords = {key: counted(v) if "func" in key else v for key, v in kwargs.items()}
        return self._tool(*map(counted, args[:1]), *args[1:], **keywords)


def _as_step(line: tuple[int, int], function: Callable[..., Any]) -> Callable[..., Any]:
    def step(*args: Any, **kwargs: Any) -> Any:
        _count(line)
        return function(*args, **kwargs)

    return functools.wraps(function, updated=())(step) if callable(function) else function


BUILTINS = {"map": _Counted(map), "filter": _Counted(filter)}
SUBSTITUTES = {
    "functools.reduce": _Counted(functools.reduce),
    "itertools.starmap": _Counted(itertools.starmap),
    "numpy.vectorize": _Counted(np.vectorize),
    "numpy.frompyfunc": _Counted(np.frompyfunc),
    "numpy.apply_along_axis": _Counted(np.apply_along_axis),
}
