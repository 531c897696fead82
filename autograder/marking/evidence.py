"""Write out a failing case, so that it can be pasted and run."""

import functools
import inspect
import itertools
import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.authoring.checks import parameters
from autograder.authoring.judges import show_number
from autograder.data.results import Evidence
from autograder.marking.outcome import Outcome
from autograder.marking.plan import Case, Question

_MAX_INPUT_ITEMS = 400
_MAX_ANSWER_ITEMS = 60
_MAX_LENGTH = 1500
_INLINE_LENGTH = 16


class Abridged:
    """All that is kept of an answer too large to hold on to: the way it is shown."""

    def __init__(self, answer: Any) -> None:
        self._text = show(answer)[:_MAX_LENGTH]

    def __repr__(self) -> str:
        return self._text


def gather(question: Question, case: Case, outcome: Outcome, picture: bytes) -> Evidence:
    has_answer = "expected" in parameters(case.check.judge) and not question.draws
    return Evidence(
        call=show_call(question, case),
        detail=outcome.detail[:_MAX_LENGTH],
        got=show(outcome.value)[:_MAX_LENGTH] if outcome.answered else "",
        expected=show(case.expected)[:_MAX_LENGTH] if has_answer else "",
        printed=outcome.printed[:_MAX_LENGTH],
        picture=picture,
    )


@functools.lru_cache(maxsize=4096)
def show_call(question: Question, case: Case) -> str:
    setup = ["ax = plt.subplots()[1]"] * question.draws
    shown = {}
    for name, value in case.arguments.items():
        if callable(value):
            setup.append(_source(value))
            shown[name] = getattr(value, "__name__", name)
        elif len(text := show(value, _MAX_INPUT_ITEMS, exact=True)) > _INLINE_LENGTH:
            setup.append(f"{name} = {text}")
            shown[name] = name
        else:
            shown[name] = text
    function = question.name
    if case.check.run:
        setup.append(_source(case.check.run))
        function, leading, keywords = case.check.run.__name__, [question.name], shown
    else:
        leading, keywords = case.split(shown)
    named = [f"{name}={text}" for name, text in keywords.items()]
    return "\n".join(
        [*setup, f"{function}({', '.join(['ax'] * question.draws + leading + named)})"]
    )


def _source(function: Callable[..., Any]) -> str:
    try:
        return textwrap.dedent(inspect.getsource(function)).rstrip()
    except (OSError, TypeError):
        return f"# {function!r} is supplied by the grader"


def show(value: Any, limit: int = _MAX_ANSWER_ITEMS, exact: bool = False) -> str:
    """The value as Python, cut short after about `limit` items."""
    counter = itertools.count()

    def join(items: Any, write: Callable[[Any], str]) -> str:
        texts: list[str] = []
        for item in items:
            if next(counter) >= limit:
                return ", ".join([*texts, "..."])
            texts.append(write(item))
        return ", ".join(texts)

    def rows(array: Any) -> str:
        return f"[{join(array, rows)}]" if array.ndim else write(array.item())

    def write(value: Any) -> str:
        match value:
            case np.ndarray():
                return f"np.array({rows(value)})" if value.size else f"np.empty({value.shape})"
            case np.generic():
                return write(value.item())
            case float() if not math.isfinite(value):
                return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
            case float():
                return repr(value if exact else float(show_number(value)))
            case int():
                return show_number(value)
            case str():
                return repr(value[:_MAX_LENGTH])
            case list():
                return f"[{join(value, write)}]"
            case tuple():
                return f"({join(value, write)}{',' * (len(value) == 1)})"
            case set() | frozenset() if value:
                return f"{{{join(value, write)}}}"
            case dict():
                pairs = join(value.items(), lambda pair: ": ".join(map(write, pair)))
                return f"{{{pairs}}}"
        return repr(value)

    return write(value)
