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
from autograder.worker.substitutes import is_submitted

_PANDAS_LOOPS = {"Series": ("apply", "map"), "DataFrame": ("apply", "map", "applymap")}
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
        with _counting_in_pandas():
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
        args, kwargs = _with_steps(sys._getframe(1), args, kwargs)
        return self._tool(*args, **kwargs)


@contextlib.contextmanager
def _counting_in_pandas() -> Iterator[None]:
    """Its methods that call a function for each row or cell are like `map`."""
    with contextlib.ExitStack() as undo:
        for kind, names in _PANDAS_LOOPS.items() if "pandas" in sys.modules else ():
            owner = getattr(sys.modules["pandas"], kind)
            for name in vars(owner).keys() & names:
                undo.callback(setattr, owner, name, method := vars(owner)[name])
                setattr(owner, name, _counted_method(method))
        yield


def _counted_method(method: Callable[..., Any]) -> Callable[..., Any]:
    def counted(table: Any, *args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1)
        is_at_once = method.__name__ == "apply" and args and isinstance(args[0], np.ufunc)
        if is_submitted(caller) and not is_at_once:
            args, kwargs = _with_steps(caller, args, kwargs)
        return method(table, *args, **kwargs)

    return counted


def _with_steps(caller: FrameType, args: Any, kwargs: Any) -> tuple[Any, Any]:
    """The same arguments, but each call of the function among them counts on the caller's line."""
    counted = functools.partial(_as_step, (source_of(caller), caller.f_lineno))
    keywords = {key: counted(v) if "func" in key else v for key, v in kwargs.items()}
    return (*map(counted, args[:1]), *args[1:]), keywords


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
