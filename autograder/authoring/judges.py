"""The ready-made judges. Each explains in this order: type, shape, values."""

import datetime
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.authoring.values import (
    Wrong,
    as_array,
    as_dict,
    as_list,
    as_number,
    as_parts,
    holds_only_numbers,
    is_table,
    kind_of,
    refusing_oddities,
    show_number,
    spelling,
    values_of,
)

RTOL, ATOL = 1e-5, 1e-6
_SEVERAL = (set, frozenset, list, tuple)


@dataclass(frozen=True)
class Close:
    rtol: float
    atol: float
    parts: tuple[str, ...]
    weights: tuple[float, ...] = ()  # of the parts, if each earns its share

    def __call__(self, got: Any, expected: Any) -> None:
        if not self.parts:
            return compare(got, expected, rtol=self.rtol, atol=self.atol)
        found = as_parts(got, len(self.parts))
        faults: dict[str, Wrong] = {}
        for name, mine, theirs in zip(self.parts, found, expected, strict=True):
            try:
                compare(mine, theirs, name, self.rtol, self.atol)
            except Wrong as wrong:
                faults[name] = wrong
        if not faults:
            return None
        first = next(iter(faults.values()))
        right = [i for i, name in enumerate(self.parts) if name not in faults]
        if self.weights and any(i == 0 or not _is_trivial(expected[i]) for i in right):
            share = sum(self.weights[i] for i in right) / sum(self.weights)
            names = ", ".join(faults)
            hint = f"Of the answer's parts, look at {names}. {first.hint}".strip()
            raise Wrong(first.detail, hint, first.kind, share)
        raise first


def _is_trivial(part: Any) -> bool:
    """Whether it is True or False, or filled with one of 0, 1 and -1."""
    if not holds_only_numbers(part):
        return False
    if isinstance(part, (list, tuple)):
        return all(map(_is_trivial, part))
    return any(np.all(part == number) for number in (0, 1, -1))


def close(
    rtol: float = RTOL, atol: float = ATOL, parts: Sequence[str] | Mapping[str, float] = ()
) -> Close:
    """The answer is the reference's, up to rounding.

    parts: names those of a tuple. In a dict, each has a weight, and earns that share when it is
        right. A later part that is easy to guess earns nothing on its own.
    """
    weights = tuple(parts.values()) if isinstance(parts, Mapping) else ()
    if not all(isinstance(weight, (int, float)) and 1e-6 < weight < 1e6 for weight in weights):
        raise ValueError("the weight of each part must be a number above 0")
    return Close(rtol, atol, tuple(parts), weights)


@dataclass(frozen=True, kw_only=True)
class Table:
    """The answer is the reference's Series or DataFrame, up to rounding and whatever the dtypes.

    any_order, any_column_order: of the rows; of the columns.
    any_names: columns are matched by their position.
    index: whether the row labels count. By default they do, unless they only number the rows.
    """

    any_order: bool = False
    any_column_order: bool = False
    any_names: bool = False
    index: bool | None = None
    rtol: float = RTOL
    atol: float = ATOL

    def __call__(self, got: Any, expected: Any) -> None:
        self.compare(got, expected, "the answer")

    def compare(self, got: Any, expected: Any, what: str) -> None:
        from autograder.authoring.tables import compare_tables  # which imports pandas

        if not is_table(expected):
            raise TypeError(f"table() is for a Series or DataFrame, not {kind_of(expected)}")
        with refusing_oddities(what):
            compare_tables(got, expected, what, self)


class Choice:
    """One of these options or, if the reference's is a set or list, several.

    Case and outer spaces are free. A public check only tells whether it is among the options.
    """

    def __init__(self, *options: Any) -> None:
        self.options = {self._key(option): option for option in options}
        if len(self.options) < max(len(options), 2):
            raise ValueError("a choice needs two or more options, which differ in more than case")

    def __call__(self, got: Any, expected: Any) -> None:
        is_single = not isinstance(expected, _SEVERAL)
        if self.read(got, is_single) != self.read(expected, is_single):
            raise Wrong(f"the answer should be {expected!r}")

    def read(self, got: Any, is_single: bool) -> set[str]:
        chosen = list(got) if isinstance(got, _SEVERAL) else [got]
        keys = set(map(self._key, chosen))
        if not keys <= self.options.keys() or (is_single and len(chosen) != 1):
            how_many = "one" if is_single else "a set or list"
            wanted = f"should be {how_many} of {', '.join(map(repr, self.options.values()))}"
            raise Wrong(f"the answer {wanted}", f"It {wanted}.", "type")
        return keys

    @staticmethod
    def _key(option: Any) -> str:
        return option.strip().casefold() if isinstance(option, str) else spelling(option).casefold()


def credit(score: float, *, none_at: float, full_at: float, what: str = "score") -> None:
    """Give all the points from `full_at` on, none up to `none_at`, and a share in between."""
    share = (score - none_at) / (full_at - none_at)
    if not share >= 1:
        detail = f"the {what} is {score:.4g}"
        hint = f"The {what} earns nothing at {none_at:g}, and all the points at {full_at:g}."
        raise Wrong(detail, hint, credit=float(share) if share > 0 else 0)


def out_of(points: float) -> Callable[[Any], None]:
    """For a test that returns how many of its points were earned."""

    def judge(got: Any) -> None:
        if isinstance(got, bool | np.bool_) or not 0 <= as_number(got) <= points:
            raise Wrong(f"the test should give from 0 to {points:g} points")
        if (share := as_number(got) / points) < 1 - 1e-9:  # ten tenths may fall just short
            raise Wrong(f"the test gave {as_number(got):g} of {points:g} points", credit=share)

    return judge


def any_order(got: Any, expected: Any) -> None:
    """The answer holds the reference's items or rows, each as often, in any order."""
    expected = as_list(expected, any_order=True)
    if not holds_only_numbers(expected):
        return _compare_items(as_list(got, any_order=True), expected, "the answer")
    wanted = np.asarray(expected, dtype=float)
    found = as_array(as_list(got, any_order=True), (None, *wanted.shape[1:]))
    if len(found) != len(wanted):
        raise Wrong(f"the answer should have {len(wanted)} items, but has {len(found)}")
    compare(sorted(found.tolist()), sorted(wanted.tolist()), "the sorted answer")
    return None


def at_most(measure: Callable[..., float], slack: float) -> Callable[..., None]:
    """`measure(answer, **arguments)` is at most a share `slack` above the reference's."""
    return _bound(measure, slack, +1)


def at_least(measure: Callable[..., float], slack: float) -> Callable[..., None]:
    """`measure(answer, **arguments)` is at most a share `slack` below the reference's."""
    return _bound(measure, slack, -1)


def _bound(measure: Callable[..., float], slack: float, side: int) -> Callable[..., None]:
    def judge(got: Any, expected: Any, **arguments: Any) -> None:
        reached, best = measure(got, **arguments), measure(expected, **arguments)
        if not side * (reached - best) <= slack * abs(best) + ATOL:
            name = measure.__name__.strip("_").replace("_", " ")
            raise Wrong(
                f"the {name} is {reached:.6g}, which is not within {100 * slack:g}% of the best, "
                f"{best:.6g}"
            )

    return judge


def compare(
    got: Any, expected: Any, what: str = "the answer", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Raise `Wrong` unless `got` stands for the same value as `expected`."""
    if isinstance(expected, (int, float, np.number, np.bool_)) and not _is_duration(expected):
        _compare_numbers(as_number(got, what), expected, what, rtol, atol)
    elif isinstance(expected, np.ndarray) or _is_list_of_numbers(expected):
        _compare_arrays(got, np.asarray(expected), what, rtol, atol)
    elif isinstance(expected, (tuple, list)):
        for i, (mine, theirs) in enumerate(zip(as_parts(got, len(expected), what), expected)):
            compare(mine, theirs, f"part {i + 1} of {what}", rtol, atol)
    elif isinstance(expected, dict):
        for key, mine in as_dict(got, expected, what).items():
            compare(mine, expected[key], f"the {key!r} of {what}", rtol, atol)
    elif isinstance(expected, (set, frozenset)):
        _compare_sets(as_list(got, what, any_order=True), expected, what, rtol, atol)
    elif is_table(expected):
        Table(rtol=rtol, atol=atol).compare(got, expected, what)
    elif (values := values_of(expected)) is not expected:
        compare(got, values, what, rtol, atol)
    elif _family(got) != _family(expected):
        raise Wrong(f"{what} should be {kind_of(expected)}, but is {kind_of(got)}", kind="type")
    elif _differ(got, expected, what):
        is_near = isinstance(got, str) and got.casefold().split() == expected.casefold().split()
        hint = "Look at your capitals and spaces." if is_near else ""
        raise Wrong(f"{what} should be {expected!r}", hint)


def _differ(got: Any, expected: Any, what: str) -> bool:
    """Two values of one family."""
    if _family(got) is datetime.date:
        return spelling(got) != spelling(expected)
    with refusing_oddities(what):  # NumPy can't compare years with days
        return got != expected


def _is_duration(value: object) -> bool:
    return isinstance(value, (datetime.timedelta, np.timedelta64))


def _family(value: object) -> type:
    if isinstance(value, (datetime.date, np.datetime64)):
        return datetime.date
    return (
        datetime.timedelta
        if _is_duration(value)
        else str
        if isinstance(value, str)
        else type(value)
    )


def _compare_sets(got: list[Any], expected: Any, what: str, rtol: float, atol: float) -> None:
    if not any(isinstance(item, float) for item in expected) or not holds_only_numbers([*expected]):
        return _compare_items(got, expected, what)
    return compare(
        sorted(as_number(item, what) for item in got), sorted(expected), what, rtol, atol
    )


def _compare_items(got: Collection[Any], expected: Collection[Any], what: str) -> None:
    mine, theirs = Counter(map(spelling, got)), Counter(map(spelling, expected))
    if lacking := theirs - mine:
        raise Wrong(f"{what} lacks {min(lacking)}")
    if extra := mine - theirs:
        item = min(extra)
        raise Wrong(f"{what} holds {item}{' too often' if theirs[item] else ', and should not'}")


def _is_list_of_numbers(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, (float, np.number)) for item in value)


def _compare_numbers(got: float, expected: Any, what: str, rtol: float, atol: float) -> None:
    expected = expected.item() if isinstance(expected, np.generic) else expected
    if got == expected or (got != got and expected != expected):
        return
    # Counts and labels are exact, however large; a float may only have missed one by rounding.
    slack = atol if isinstance(expected, int) else atol + rtol * abs(expected)
    is_finite = max(abs(got), abs(expected)) < 1e300
    is_exact = isinstance(expected, int) and abs(expected) > 2**53
    if is_exact or not (is_finite and abs(got - expected) <= slack):
        shown = bool(got) if isinstance(expected, bool) and got in (0, 1) else got
        raise Wrong(f"{what} should be {show_number(expected)}, but is {show_number(shown)}")


def _compare_arrays(got: Any, expected: np.ndarray, what: str, rtol: float, atol: float) -> None:
    if expected.ndim == 0 or expected.dtype.kind not in "biuf":
        is_alike = isinstance(got, np.ndarray) and got.dtype == expected.dtype and got.ndim == 1
        if is_alike and got.tolist() == expected.tolist():  # the quick way, and for any length
            return None
        is_time = expected.dtype.kind == "M" and expected.ndim
        return compare(got, list(expected) if is_time else expected.tolist(), what, rtol, atol)
    found = as_array(got, expected.shape, what)
    if (found == expected).all():
        return None
    right = np.isclose(found, expected, rtol if expected.dtype.kind == "f" else 0, atol, True)
    if right.all():
        return None
    first = tuple(np.argwhere(~right)[0].tolist())
    hint = "Your answer contains NaN." if np.isnan(found[~right]).any() else ""
    raise Wrong(
        f"{what} is wrong in {np.sum(~right)} of {right.size} places: at {list(first)} it should "
        f"be {show_number(expected[first].item())}, but is {show_number(found[first].item())}",
        hint,
    )
