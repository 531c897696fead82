"""Write values as Python, so that a failing case can be pasted and run."""

import inspect
import itertools
import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.authoring.values import is_table, kind_of, show_number, values_of
from autograder.data.codec import is_tensor

MAX_LENGTH = 1500
_MAX_INPUT_ITEMS = 400
_MAX_ANSWER_ITEMS = 60
_INLINE_LENGTH = 16


class Abridged:
    """All that is kept of an answer too large to hold on to: the way it is shown."""

    def __init__(self, answer: Any) -> None:
        self._text = show(answer)[:MAX_LENGTH]

    def __repr__(self) -> str:
        return self._text


def name_arguments(arguments: dict[str, Any]) -> tuple[list[str], dict[str, str]]:
    """Lines that define the long arguments, and what to write for each argument in the call."""
    lines, shown = [], {}
    for name, value in arguments.items():
        if callable(value):
            lines.append(source_of(value))
            shown[name] = getattr(value, "__name__", name)
        elif len(text := show(value, _MAX_INPUT_ITEMS, exact=True)) > _INLINE_LENGTH:
            lines.append(f"{name} = {text}")
            shown[name] = name
        else:
            shown[name] = text
    return lines, shown


def source_of(function: Callable[..., Any]) -> str:
    try:
        return textwrap.dedent(inspect.getsource(function)).rstrip()
    except (OSError, TypeError):
        return f"# {function!r} is supplied by the grader"


def show(value: Any, limit: int = _MAX_ANSWER_ITEMS, exact: bool = False) -> str:
    """The value as Python, cut short after about `limit` items. An answer may be a table."""
    try:
        return _as_text(value) if is_table(value) and not exact else _as_python(value, limit, exact)
    except Exception:  # pandas can hold what it can't write
        return f"<{kind_of(value)}>"


def _as_python(value: Any, limit: int, exact: bool) -> str:
    counter = itertools.count()

    def join(items: Any, write: Callable[[Any], str]) -> str:
        texts: list[str] = []
        for item in items:
            if next(counter) >= limit:
                return ", ".join([*texts, "..."])
            texts.append(write(item))
        return ", ".join(texts)

    def rows(array: Any) -> str:
        if not getattr(array, "ndim", 0):
            is_number = isinstance(array, (np.ndarray, np.generic)) and array.dtype.kind != "M"
            return write(array.item() if is_number else array)
        return f"[{join(array, rows)}]"

    def table(value: Any) -> str:
        value = value.iloc[: limit + 1]
        labels = value.index.tolist()
        index = "" if labels == list(range(len(labels))) else f", index={write(labels)}"
        if value.ndim == 1:
            return f"pd.Series({write(value.tolist())}{index})"
        return (
            f"pd.DataFrame({write({name: each.tolist() for name, each in value.items()})}{index})"
        )

    def write(value: Any) -> str:
        match value:
            case np.ndarray():
                return f"np.array({rows(value)})" if value.size else f"np.empty({value.shape})"
            case np.datetime64():
                return f"np.datetime64({str(value)!r})"
            case np.generic():
                return write(value.item())
            case float() if not math.isfinite(value):
                return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
            case float():
                return repr(value if exact else float(show_number(value)))
            case int():
                return show_number(value)
            case str():
                return repr(value[:MAX_LENGTH])
            case list():
                return f"[{join(value, write)}]"
            case tuple():
                return f"({join(value, write)}{',' if len(value) == 1 else ''})"
            case set() | frozenset() if value:
                return f"{{{join(value, write)}}}"
            case dict():
                pairs = join(value.items(), lambda pair: ": ".join(map(write, pair)))
                return f"{{{pairs}}}"
        if is_table(value):
            return table(value)
        if is_tensor(value):
            return f"torch.tensor({rows(values_of(value))})"
        if (values := values_of(value)) is not value:
            return write(values)
        is_pandas = type(value).__module__.startswith("pandas")
        return f"pd.{value!r}" if is_pandas else repr(value)

    return write(value)


def _as_text(table: Any) -> str:
    """Its first and last rows, lined up."""
    if table.ndim == 1:
        table = table.to_frame("" if table.name is None else str(table.name)[:40])
    shown = table.to_string(max_rows=8, min_rows=8, max_cols=8, max_colwidth=20)
    return shown + (f"\n[{len(table)} rows x {table.shape[1]} columns]" if ".." in shown else "")
