"""Read a student's answer as the value that it stands for, or say why it is `Wrong`."""

import contextlib
import datetime
from collections.abc import Collection, Iterator, Sequence
from contextvars import ContextVar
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
MIDNIGHT = " 00:00:00"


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


@contextlib.contextmanager
def refusing_oddities(what: str) -> Iterator[None]:
    """A table can hold what pandas can't work with, such as a local time in the year 11000."""
    try:
        yield
    except Wrong:
        raise
    except Exception as error:
        raise Wrong(
            f"{what} holds something that can't be compared ({error})", kind="type"
        ) from None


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
        with refusing_oddities("the answer"):
            return codec.decode(codec.encode(value, style=codec.Style(tables=False)))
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
    if isinstance(value, dict):
        pairs = (f"{spelling(key)}: {spelling(item)}" for key, item in value.items())
        return f"{{{', '.join(sorted(pairs))}}}"
    if isinstance(value, (int, float)):
        is_whole = isinstance(value, int) or value.is_integer()
        return show_number(int(value)) if is_whole else f"{value:.6g}"
    if isinstance(value, datetime.datetime):
        with contextlib.suppress(OverflowError):  # in UTC it would be before the year 1
            value = value.astimezone(datetime.UTC) if value.tzinfo else value
        return str(value).removesuffix(MIDNIGHT)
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
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value.astype(float)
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


def show_number(number: float) -> str:
    if not isinstance(number, int):
        return f"{number:.8g}"
    return str(number) if abs(number) < 10**40 else f"an integer of {number.bit_length()} bits"
