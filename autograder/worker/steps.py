"""Count how often each line of submitted code runs, for checks that forbid a Python loop."""

import contextlib
import functools
import itertools
import sys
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
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)
        steps += [(*line, times) for line, times in _counts.most_common(MAX_NAMES)]


def _count(line: tuple[int, int]) -> None:
    _counts[line] += 1
    if _counts[line] >= MAX_STEPS and sys.gettrace():
        raise Enough


def _counted(tool: Callable[..., Any]) -> Callable[..., Any]:
    """`map` and its like loop out of sight. Each call that they make counts as a step."""

    def counted_tool(*args: Any, **kwargs: Any) -> Any:
        if not (args and callable(args[0])):
            return tool(*args, **kwargs)
        caller = sys._getframe(1)
        line = source_of(caller), caller.f_lineno

        @functools.wraps(args[0], updated=())
        def step(*values: Any, **keywords: Any) -> Any:
            _count(line)
            return args[0](*values, **keywords)

        return tool(step, *args[1:], **kwargs)

    return counted_tool


BUILTINS = {"map": _counted(map), "filter": _counted(filter)}
SUBSTITUTES = {
    "functools.reduce": _counted(functools.reduce),
    "itertools.starmap": _counted(itertools.starmap),
    "numpy.vectorize": _counted(np.vectorize),
    "numpy.frompyfunc": _counted(np.frompyfunc),
    "numpy.apply_along_axis": _counted(np.apply_along_axis),
}
