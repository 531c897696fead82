"""Ready-made judges. Each explains in this order: type, shape, values."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.authoring.values import (
    Wrong,
    as_array,
    as_list,
    as_number,
    as_parts,
    holds_only_numbers,
    kind_of,
)

RTOL, ATOL = 1e-5, 1e-6


def close(
    rtol: float = RTOL, atol: float = ATOL, parts: Sequence[str] = ()
) -> Callable[[Any, Any], None]:
    """The answer is the reference's, up to rounding. `parts` names those of a tuple."""

    def judge(got: Any, expected: Any) -> None:
        if not parts:
            return compare(got, expected, rtol=rtol, atol=atol)
        for name, mine, theirs in zip(parts, as_parts(got, len(parts)), expected, strict=True):
            compare(mine, theirs, name, rtol, atol)
        return None

    return judge


def any_order(got: Any, expected: Any) -> None:
    """The answer holds the reference's numbers or rows, each as often, in any order."""
    wanted = np.asarray(expected, dtype=float)
    found = as_array(as_list(got, any_order=True), (None, *wanted.shape[1:]))
    if len(found) != len(wanted):
        raise Wrong(f"the answer should have {len(wanted)} items, but has {len(found)}")
    compare(sorted(found.tolist()), sorted(wanted.tolist()), "the sorted answer")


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
    if isinstance(expected, (bool, int, float, np.number, np.bool_)):
        _compare_numbers(as_number(got, what), expected, what, rtol, atol)
    elif isinstance(expected, np.ndarray) or _is_list_of_numbers(expected):
        _compare_arrays(got, np.asarray(expected), what, rtol, atol)
    elif isinstance(expected, (tuple, list)):
        for i, (mine, theirs) in enumerate(zip(as_parts(got, len(expected), what), expected)):
            compare(mine, theirs, f"part {i + 1} of {what}", rtol, atol)
    elif isinstance(expected, dict):
        if not isinstance(got, dict):
            raise Wrong(f"{what} should be a dict, but is {kind_of(got)}", kind="type")
        if got.keys() != expected.keys():
            raise Wrong(f"{what} should have exactly the keys {list(expected)}")
        for key, theirs in expected.items():
            compare(got[key], theirs, f"the {key!r} of {what}", rtol, atol)
    elif isinstance(expected, (set, frozenset)):
        items = as_list(got, what, any_order=True)
        compare(sorted(items, key=_sort_key), sorted(expected, key=_sort_key), what, rtol, atol)
    elif type(got) is not type(expected):
        raise Wrong(f"{what} should be {kind_of(expected)}, but is {kind_of(got)}", kind="type")
    elif got != expected:
        raise Wrong(f"{what} should be {expected!r}")


def _sort_key(item: Any) -> tuple[float, str]:
    if isinstance(item, str):
        return math.inf, item
    return (as_number(item) if holds_only_numbers(item) else math.inf), ""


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
        return compare(got, expected.tolist(), what, rtol, atol)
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


def show_number(number: float) -> str:
    if not isinstance(number, int):
        return f"{number:.8g}"
    return str(number) if abs(number) < 10**40 else f"an integer of {number.bit_length()} bits"
