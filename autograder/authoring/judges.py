"""Read a student's answer as the value that it stands for, and the ready-made judges.

Each judge explains in this order: type, shape, values.
"""

import datetime
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from autograder.data import codec

# What the judge at work wants to tell the student although the answer counts.
remarks: ContextVar[set[str]] = ContextVar("remarks")

COLUMN_REMARK = (
    "You returned an (n, 1) column where an (n,) vector was asked for. It counts, but a column "
    "broadcasts against a vector into an (n, n) array, which is a common source of bugs."
)
_FLOAT_INDEX_REMARK = "Your indices are floats. They count, but NumPy can only index with integers."
_MIDNIGHT = " 00:00:00"
RTOL, ATOL = 1e-5, 1e-6


class Wrong(Exception):
    """The answer is wrong.

    `detail` may quote inputs and answers, so students see it for public checks only.
    `hint` is shown for hidden checks too, so it must be a fixed sentence.
    `credit` is the share of the check's points that it earns even so.
    `where` names the part of a table that is wrong.
    """

    got: Any = None  # what a script was looking at, if it stopped before it had an answer

    def __init__(
        self,
        detail: str,
        hint: str = "",
        kind: Literal["type", "shape", "value"] = "value",
        credit: float = 0,
        where: str = "",
    ) -> None:
        if not 0 <= credit < 1:
            raise ValueError("credit must be a share of the points, from 0 to below 1")
        super().__init__(detail)
        self.detail, self.hint, self.kind = detail, hint, kind
        self.credit, self.where = credit, where


def kind_of(value: object) -> str:
    if value is None:
        return "None"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape} and type {value.dtype}"
    name = value.type_name if isinstance(value, codec.Opaque) else type(value).__name__
    return f"a value of type {name}"


def is_table(value: object) -> bool:
    return codec.is_from_pandas(value) and hasattr(value, "iloc")


def values_of(value: Any) -> Any:
    """A table or a tensor counts as its values, where no table is asked for."""
    if codec.is_from_pandas(value) or codec.is_tensor(value):
        try:
            return codec.decode(codec.encode(value, style=codec.Style(tables=False)))
        except codec.TooLarge:
            raise Wrong(f"the answer is far too large: {value.shape}", kind="shape") from None
    return value


def spelling(value: Any) -> str:
    """Equal for equal items, whatever their types and up to rounding."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    value = value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value
    if isinstance(value, (list, tuple)):
        return f"({', '.join(map(spelling, value))})"
    if isinstance(value, (set, frozenset)):
        return f"{{{', '.join(sorted(map(spelling, value)))}}}"
    if isinstance(value, (int, float)):
        is_whole = isinstance(value, int) or value.is_integer()
        return show_number(int(value)) if is_whole else f"{value:.6g}"
    if isinstance(value, datetime.datetime):
        return str(value.astimezone(datetime.UTC) if value.tzinfo else value).removesuffix(_MIDNIGHT)
    return repr(value) if isinstance(value, str) else str(value)


def _wrong_type(what: str, wanted: str, value: object) -> Wrong:
    forgot = value is None and what == "the answer"
    hint = "Your function returned None. Does every path end in a return?" if forgot else ""
    return Wrong(f"{what} should be {wanted}, but is {kind_of(value)}", hint, "type")


def holds_only_numbers(value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return all(map(holds_only_numbers, value))
    if isinstance(value, (np.ndarray, np.generic)):
        return value.dtype.kind in "biuf"
    return isinstance(value, (int, float))


def _floats(value: object, what: str, wanted: str) -> np.ndarray:
    value = values_of(value)
    if isinstance(value, (list, tuple)) and value and not isinstance(value[0], (int, float)):
        value = list(map(values_of, value))
    if not holds_only_numbers(value):
        if isinstance(value, (list, tuple)):
            raise Wrong(f"{what} should be {wanted}, but holds other things", kind="type")
        raise _wrong_type(what, wanted, value)
    try:
        return np.array(value, dtype=float)
    except OverflowError:
        raise Wrong(f"{what} holds a number that is far too large") from None
    except ValueError:  # ragged, unless it only mixes numbers with one-element arrays
        assert isinstance(value, (list, tuple))
        if any(isinstance(item, (list, tuple)) or np.size(item) != 1 for item in value):
            raise Wrong(f"the rows of {what} differ in length", kind="shape") from None
        return _floats([as_number(item) for item in value], what, wanted)


def as_array(value: object, shape: Sequence[int | None], what: str = "the answer") -> np.ndarray:
    """The value as a float array of this shape, in which None stands for any length."""
    array = _floats(value, what, "an array of numbers")
    is_column = len(shape) == 1 and array.shape[1:] == (1,)
    found = array.shape[:1] if is_column else array.shape
    if len(found) != len(shape) or any(n not in (None, m) for n, m in zip(shape, found)):
        wanted = str(tuple(shape)).replace("None", "n")
        actual = f"has shape {array.shape}" if array.shape else "is a single number"
        raise Wrong(f"{what} should have shape {wanted}, but {actual}", kind="shape")
    if is_column:
        remarks.get(set()).add(COLUMN_REMARK)
    return array.reshape(found)


def as_number(value: Any, what: str = "the answer") -> float:
    """The value as one number. A Python integer stays one, so that it stays exact."""
    value = values_of(value)
    while isinstance(value, (list, tuple)) and len(value) == 1:
        value = value[0]
    if isinstance(value, int):
        return value
    array = _floats(value, what, "a number")
    if array.size != 1:
        raise Wrong(f"{what} should be one number, but has shape {array.shape}", kind="shape")
    is_whole = isinstance(value, np.ndarray) and value.dtype.kind in "iu"
    return (value if is_whole else array).item()


def as_list(value: object, what: str = "the answer", any_order: bool = False) -> list[Any]:
    """The items of a list, a tuple or an array or, with `any_order`, of a set."""
    value = values_of(value)
    if isinstance(value, np.ndarray) and value.ndim:
        if len(value) > 100_000:
            raise Wrong(f"{what} has far too many items: {len(value)}", kind="shape")
        return value.tolist() if value.dtype.kind in "UO" else list(value)
    if isinstance(value, (list, tuple)) or (any_order and isinstance(value, (set, frozenset))):
        return list(value)
    raise _wrong_type(what, "a list or tuple", value)


def as_parts(value: object, count: int, what: str = "the answer") -> list[Any]:
    """The parts of an answer such as `(w, b)`."""
    if not isinstance(value, (list, tuple)) and not getattr(value, "ndim", 0):
        raise _wrong_type(what, f"a tuple of {count} parts", value)
    parts = as_list(value, what)
    if len(parts) != count:
        raise Wrong(f"{what} should have {count} parts, but has {len(parts)}", kind="shape")
    return parts


def as_dict(value: object, keys: Collection[Any], what: str = "the answer") -> dict[Any, Any]:
    """A dict that has just these keys, in their order."""
    if not isinstance(value, dict):
        raise Wrong(f"{what} should be a dict, but is {kind_of(value)}", kind="type")
    if value.keys() != set(keys):
        raise Wrong(f"{what} should have exactly the keys {list(keys)}")
    return {key: value[key] for key in keys}


def as_indices(value: object, n: int, what: str = "the answer") -> np.ndarray:
    """Any number of row indices below `n`, from a vector or a set."""
    value = values_of(value)
    if isinstance(value, np.ndarray) and value.dtype == bool and value.size:
        hint = "You returned a mask of True and False where row indices were asked for."
        raise Wrong(f"{what} should hold indices, but holds booleans", hint, "type")
    indices = as_array(list(value) if isinstance(value, (set, frozenset)) else value, [None], what)
    if not np.all((indices >= 0) & (indices < n) & (indices == np.floor(indices))):
        raise Wrong(f"{what} should hold whole numbers from 0 to {n - 1}")
    if indices.size and np.asarray(as_list(value, what, any_order=True)[0]).dtype.kind == "f":
        remarks.get(set()).add(_FLOAT_INDEX_REMARK)
    return indices.astype(int)


@dataclass(frozen=True)
class Close:
    rtol: float
    atol: float
    parts: tuple[str, ...]

    def __call__(self, got: Any, expected: Any) -> None:
        if not self.parts:
            return compare(got, expected, rtol=self.rtol, atol=self.atol)
        found = as_parts(got, len(self.parts))
        for name, mine, theirs in zip(self.parts, found, expected, strict=True):
            compare(mine, theirs, name, self.rtol, self.atol)
        return None


def close(rtol: float = RTOL, atol: float = ATOL, parts: Sequence[str] = ()) -> Close:
    """The answer is the reference's, up to rounding. `parts` names those of a tuple."""
    return Close(rtol, atol, tuple(parts))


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
        is_single = not isinstance(expected, (set, frozenset, list, tuple))
        if self.read(got, is_single) != self.read(expected, is_single):
            raise Wrong(f"the answer should be {expected!r}")

    def read(self, got: Any, is_single: bool) -> set[str]:
        chosen = list(got) if isinstance(got, (set, frozenset, list, tuple)) else [got]
        keys = set(map(self._key, chosen))
        if not keys <= self.options.keys() or (is_single and len(keys) != 1):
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
    if isinstance(expected, (bool, int, float, np.number, np.bool_)):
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
    elif spelling(got) != spelling(expected) if _family(got) is datetime.date else got != expected:
        is_near = isinstance(got, str) and got.casefold().split() == expected.casefold().split()
        hint = "Look at your capitals and spaces." if is_near else ""
        raise Wrong(f"{what} should be {expected!r}", hint)


def _family(value: object) -> type:
    if isinstance(value, (datetime.date, np.datetime64)):
        return datetime.date
    return next((k for k in (str, datetime.timedelta) if isinstance(value, k)), type(value))


def _compare_sets(got: list[Any], expected: Any, what: str, rtol: float, atol: float) -> None:
    if not any(isinstance(item, float) for item in expected) or not holds_only_numbers([*expected]):
        return _compare_items(got, expected, what)
    return compare(sorted(as_number(item, what) for item in got), sorted(expected), what, rtol, atol)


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
        if isinstance(got, np.ndarray) and got.dtype == expected.dtype and got.ndim == 1:
            if got.tolist() == expected.tolist():  # the quick way, and for any length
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


def show_number(number: float) -> str:
    if not isinstance(number, int):
        return f"{number:.8g}"
    return str(number) if abs(number) < 10**40 else f"an integer of {number.bit_length()} bits"
