"""Write values as Python: an input exactly, and an answer briefly, with where it goes wrong."""

import contextlib
import datetime
import itertools
import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from autograder.authoring.judges import ATOL, RTOL, any_order
from autograder.authoring.values import (
    holds_only_numbers,
    is_table,
    kind_of,
    show_number,
    spelling,
    values_of,
)
from autograder.data.codec import is_tensor

# By the name that a literal uses. To a student's code, `datetime` is as often the class.
LIBRARIES = {
    "collections": "collections",
    "datetime_": "datetime",
    "np": "numpy",
    "pd": "pandas",
    "torch": "torch",
}
MAX_LENGTH = 1500
_MAX_ITEMS = 60
_DIFFERING_ITEMS, _DIFFERING_CHARACTERS = 12, 60
_USUAL_DTYPES = ("float64", "int64", "bool")  # a literal's numbers imply these
_SPELT_BY_REPR = (type(None), bytes, complex, range)

# Where two values part, as what to write after a name, and what each holds there.
_Difference = tuple[str, Any, Any]


class Abridged:
    """All that is kept of an answer too large to hold on to: the way it is shown."""

    def __init__(self, answer: Any, expected: Any, judge: Callable[..., Any]) -> None:
        self._text, self.parts = show(answer), _differing(answer, expected, judge)

    def __repr__(self) -> str:
        return self._text


def show(value: Any, limit: int = _MAX_ITEMS) -> str:
    """The value as Python, cut short after about `limit` items. A table is laid out as one."""
    try:
        text = _as_table(value) if is_table(value) else _as_python(value, limit, exact=False)
    except Exception:  # pandas can hold what it can't write
        return f"<{kind_of(value)}>"
    return text if len(text) <= MAX_LENGTH else f"{text[: MAX_LENGTH - 3]}..."


def literal(value: Any) -> str:
    """The value in full. It raises `TypeError` unless that is plain data."""
    return _as_python(value, math.inf, exact=True)


def is_cut(got: str, expected: str) -> bool:
    """Whether these texts may leave out the place where the answers differ."""
    return ".." in got or ".." in expected or got == expected


def with_difference(got: Any, expected: Any, judge: Callable[..., Any]) -> tuple[str, str]:
    """Both answers, each with a last paragraph on where they first differ."""
    mine, theirs = got.parts if isinstance(got, Abridged) else _differing(got, expected, judge)
    return show(got) + mine, show(expected) + theirs


def _differing(got: Any, expected: Any, judge: Callable[..., Any]) -> tuple[str, str]:
    with contextlib.suppress(Exception), np.errstate(all="ignore"):  # an answer can be anything
        if expected is not None and (found := _first_difference(got, expected, judge)):
            where, *parts = found
            shown = [show(part, _DIFFERING_ITEMS) for part in parts]
            if shown[0] == shown[1]:  # rounding hides it
                shown = [literal(part)[:MAX_LENGTH] for part in parts]
            return f"\n\n{where}: {shown[0]}", f"\n\n{where}: {shown[1]}"
    return "", ""


def _first_difference(got: Any, expected: Any, judge: Callable[..., Any]) -> _Difference | None:
    """By the judge's tolerance, if it has one, and in any order if it allows that."""
    rtol, atol = getattr(judge, "rtol", RTOL), getattr(judge, "atol", ATOL)

    def among(pairs: Iterable[tuple[str, Any, Any]], path: str) -> _Difference | None:
        return next(filter(None, (within(a, b, path + step) for step, a, b in pairs)), None)

    def in_tables(a: Any, b: Any, path: str) -> _Difference | None:
        if a.shape != b.shape:
            return f"At {path}.shape", a.shape, b.shape
        if a.ndim == 2 and set(a.columns) == set(b.columns) and b.columns.is_unique:
            a = a[b.columns]
        elif a.ndim == 2 and not getattr(judge, "any_names", False):
            return within(list(a.columns), list(b.columns), f"{path}.columns")
        if getattr(judge, "any_order", False):
            return _unmatched(a.to_numpy(), b.to_numpy())
        parts = [(".values", a.to_numpy(), b.to_numpy())] if a.ndim == 1 else []
        for place, name in enumerate(b.columns if a.ndim == 2 else ()):
            parts.append((f"[{name!r}].values", a.iloc[:, place].values, b.iloc[:, place].values))
        return among([*parts, (".index", a.index, b.index)], path)

    def within(a: Any, b: Any, path: str) -> _Difference | None:
        if is_table(a) and is_table(b):
            return in_tables(a, b, path)
        a, b = values_of(a), values_of(b)
        if isinstance(b, (set, frozenset)):
            return _unmatched(a, b)
        if isinstance(a, dict) and isinstance(b, dict):
            return _unmatched(a, b) or among(((f"[{k!r}]", a[k], b[k]) for k in b), path)
        if isinstance(a, str) and isinstance(b, str) and a != b:
            start = max(len(os.path.commonprefix([a, b])) - _DIFFERING_CHARACTERS // 3, 0)
            end = start + _DIFFERING_CHARACTERS
            step = f"[{start}:{end}]" if max(len(a), len(b)) > _DIFFERING_CHARACTERS else ""
            return f"At {path}{step}", a[start:end], b[start:end]
        if _is_numeric(a) and _is_numeric(b) and np.shape(a) == np.shape(b):
            a, b = np.asarray(a), np.asarray(b)
            if (is_close := np.isclose(a, b, rtol, atol, equal_nan=True)).all():
                return None
            place = np.unravel_index(is_close.argmin(), a.shape)
            return f"At {path}{''.join(f'[{i}]' for i in place)}", a[place], b[place]
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.shape != b.shape:
            return f"At {path}.shape", a.shape, b.shape
        if _is_sequence(a) and _is_sequence(b):
            found = among(((f"[{i}]", *pair) for i, pair in enumerate(zip(a, b))), path)
            if found or len(a) == len(b):
                return found
            return f"Length of {path}" if path else "Length", len(a), len(b)
        are_single = not (_is_sequence(a) or _is_sequence(b))  # spelling a huge array is costly
        return None if are_single and spelling(a) == spelling(b) else (f"At {path}", a, b)

    found = _unmatched(got, expected) if judge is any_order else within(got, expected, "")
    return None if found and found[0] == "At " else found  # they differ as a whole


def _unmatched(got: Iterable[Any], expected: Iterable[Any]) -> _Difference | None:
    """The first few items of each that the other lacks."""
    mine, theirs = ([(spelling(item), item) for item in each] for each in (got, expected))

    def only(one: list[tuple[str, Any]], other: list[tuple[str, Any]]) -> list[Any]:
        surplus = Counter(text for text, _ in one) - Counter(text for text, _ in other)
        return list({text: item for text, item in one if text in surplus}.values())

    extra, lacking = only(mine, theirs), only(theirs, mine)
    return ("Only here", extra, lacking) if extra or lacking else None


def _is_numeric(value: Any) -> bool:
    return not isinstance(value, (list, tuple)) and holds_only_numbers(value)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or bool(getattr(value, "ndim", 0))


def _as_python(value: Any, limit: float, exact: bool) -> str:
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
            is_number = isinstance(array, (np.ndarray, np.generic)) and array.dtype.kind not in "Mm"
            return write(array.item() if is_number else array)
        return f"[{join(array, rows)}]"

    def dtype(of: Any, usual: tuple[str, ...] = _USUAL_DTYPES) -> str:
        name = str(of.dtype)
        is_implied = name.startswith("<U") or (name in usual if of.size else name == "float64")
        return "" if is_implied or not exact else f", dtype={name!r}"

    def column(values: Any, index: str = "", name: str = "") -> str:
        kind = dtype(values, (*_USUAL_DTYPES, "object"))
        items = write(values.iloc[: int(min(limit, len(values))) + 1].tolist())
        return f"pd.Series({items}{index}{kind}{name})" if kind or index or name else items

    def table(value: Any) -> str:
        labels = value.index[: int(min(limit, len(value))) + 1].tolist()
        index = "" if labels == list(range(len(labels))) else write(labels)
        if exact and any(names := list(value.index.names)):
            index = f"pd.Index({write(labels)}).set_names({write(names)})"
        index = index and f", index={index}"
        if value.ndim == 1:
            name = "" if value.name is None else f", name={write(value.name)}"
            text = column(value, index, name)
            return text if text.startswith("pd.") else f"pd.Series({text})"
        columns = (
            f"{write(name)}: {text}{'.array' * text.startswith('pd.')}"
            for name, text in ((name, column(each)) for name, each in value.items())
        )
        return f"pd.DataFrame({{{', '.join(columns)}}}{index})"

    def write(value: Any) -> str:
        match value:
            case np.ndarray():
                start = f"np.array({rows(value)}" if value.size else f"np.empty({value.shape}"
                return f"{start}{dtype(value)})"
            case np.datetime64():
                return f"np.datetime64({str(value)!r})"
            case np.timedelta64():
                return repr(value)
            case np.generic():
                return write(value.item())
            case float() if not math.isfinite(value):
                return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
            case float():
                return repr(value if exact else float(show_number(value)))
            case int():
                return str(value) if exact else show_number(value)
            case str():
                return repr(value if exact else value[:MAX_LENGTH])
            case list():
                return f"[{join(value, write)}]"
            case tuple():
                return f"({join(value, write)}{',' if len(value) == 1 else ''})"
            case set():
                # Left alone, strings would come in another order on every run.
                ordered = sorted(value, key=lambda item: item if isinstance(item, str) else "")
                return f"{{{join(ordered, write)}}}" if value else "set()"
            case frozenset():
                return f"frozenset({write(set(value))})"
            case Counter() if exact:
                return f"collections.Counter({write(dict(value))})"
            case defaultdict() if exact:
                factory = getattr(value.default_factory, "__name__", None)
                return f"collections.defaultdict({factory}, {write(dict(value))})"
            case dict():
                pairs = join(value.items(), lambda pair: ": ".join(map(write, pair)))
                return f"{{{pairs}}}"
        if is_table(value):
            return table(value)
        if is_tensor(value):
            options = f", dtype={value.dtype}{', requires_grad=True' * value.requires_grad}"
            return f"torch.tensor({rows(values_of(value))}{options * exact})"
        if (values := values_of(value)) is not value:
            return write(values)
        if type(value).__module__.startswith("pandas"):
            return "pd.NA" if repr(value) == "<NA>" else f"pd.{value!r}"
        if exact and isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
            return repr(value).replace("datetime.", "datetime_.")
        if exact and not isinstance(value, _SPELT_BY_REPR):
            raise TypeError(f"{kind_of(value)} is not plain data")
        return repr(value)

    return write(value)


def _as_table(table: Any) -> str:
    """Its first and last rows, lined up."""
    if table.ndim == 1:
        table = table.to_frame("" if table.name is None else str(table.name)[:40])
    shown = table.to_string(max_rows=8, min_rows=8, max_cols=8, max_colwidth=20)
    return shown + (f"\n[{len(table)} rows x {table.shape[1]} columns]" if ".." in shown else "")
