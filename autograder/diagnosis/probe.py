"""Notes the values that expressions take, or plays another solution's values back in their place.

This text is sent to a worker and runs there, so it imports nothing of ours.
"""

import contextlib
import itertools
import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

_MOST_STEPS = 60_000  # for code that may hang, so that it still leaves its values
_MOST_VALUES = 200  # that are kept of one expression
_MOST_NUMBERS = 3000  # in those values together
_DECIMALS = 7
_CONTAINERS: Any = (list, tuple, set, frozenset, range, type({}.keys()), type({}.values()))

keeps_values = False  # whole, so that they can be played back
may_hang = False
_steps = 0
_playing: Iterator[Any]


class _Enough(BaseException):
    pass


class _Record:
    def __init__(self) -> None:
        self.values: list[tuple[float, ...]] = []
        self.steps: list[int] = []
        self.pickles: list[bytes] = []
        self.shape: list[int] = []
        self.kind = ""
        self.size = 0
        self.is_cut = False

    def add(self, value: Any) -> None:
        if len(self.values) >= _MOST_VALUES or self.size >= _MOST_NUMBERS:
            self.is_cut = True
            return
        self.kind = self.kind or _kind(value)
        try:
            numbers = tuple(itertools.islice(_numbers(value), _MOST_NUMBERS))
            if not self.values:
                self.shape = _shape(value)
            if len(numbers) == _MOST_NUMBERS:  # a large value is known by its start and its shape
                numbers += tuple(_shape(value))
            elif keeps_values:
                self.pickles.append(pickle.dumps(value))
        except Exception:  # it is not data
            self.is_cut = True
            return
        self.values.append(numbers)
        self.steps.append(_steps)
        self.size += len(numbers)

    def report(self) -> dict[str, Any]:
        numbers = _rounded(self.values)
        # A loop reads the same value again and again, where other code reads it once.
        distinct = list(dict.fromkeys(self.values))
        is_telling = len(distinct) == 1 or np.any(numbers % 1 > 0)
        once = _rounded(distinct) if is_telling else numbers
        sizes = list(map(len, self.values))
        steps = np.repeat(np.array(self.steps, np.int32), sizes)
        is_whole = len(self.pickles) == len(self.values) and not self.is_cut
        return {
            "numbers": numbers.tobytes(),
            "once": once.tobytes(),
            "steps": steps.tobytes(),
            "grouping": hash(tuple(map(len, distinct))) if len(set(sizes)) > 1 else 0,
            "count": len(self.values),
            "shape": self.shape,
            "kind": self.kind,
            "is_cut": self.is_cut,
            "values": pickle.dumps(self.pickles) if is_whole else b"",
        }


_records: dict[int, _Record] = defaultdict(_Record)


def note_value(expression: int, value: Any) -> Any:
    global _steps
    _steps += 1
    if may_hang and _steps > _MOST_STEPS:
        raise _Enough
    if not (record := _records[expression]).is_cut:
        record.add(value)
    return value


def call(*_: object) -> bytes:
    """What was noted, for the judge."""
    streams = {expression: record.report() for expression, record in _records.items()}
    return msgspec.msgpack.encode((_steps, streams))


def load_values(pickles: bytes, depth: int) -> None:
    """With a `depth`, arrays are dealt out row by row or item by item, as a loop needs them."""
    global _playing
    values = [pickle.loads(each) for each in pickle.loads(pickles)]
    with contextlib.suppress(TypeError):
        for _ in range(depth):
            values = [item for value in values for item in value]
    _playing = itertools.cycle(values)


def play_value() -> Any:
    return next(_playing)


def _numbers(value: Any) -> Iterator[float]:
    """All that it holds, in order. A string counts as one number."""
    if isinstance(value, int | float | np.number | np.bool_):
        yield float(value)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        yield from value.flat[:_MOST_NUMBERS].tolist()
    elif isinstance(value, str) or value is None:
        yield zlib.crc32(repr(value).encode()) >> 8
    elif isinstance(value, _CONTAINERS):
        for item in itertools.islice(value, _MOST_NUMBERS):
            yield from _numbers(item)
    elif isinstance(value, dict):  # numbers as keys are left out, as others keep that in a list
        for key, item in itertools.islice(value.items(), _MOST_NUMBERS):
            yield from _numbers((key, item) if isinstance(key, str) else item)
    elif isinstance(value, np.ndarray):
        yield from _numbers(value.flat[:_MOST_NUMBERS].tolist())
    elif hasattr(type(value), "detach"):
        yield from _numbers(value.numpy(force=True))
    elif hasattr(type(value), "to_numpy"):
        yield from _numbers(value[:_MOST_NUMBERS].to_numpy())
    else:
        raise TypeError


def _rounded(values: list[tuple[float, ...]]) -> np.ndarray:
    numbers = np.fromiter(itertools.chain(*values), float)
    return (np.round(numbers, _DECIMALS) + 0.0).astype(np.float32)  # adding 0 makes -0 plain


def _kind(value: Any) -> str:
    if isinstance(value, (dict, *_CONTAINERS)):
        return "items"
    if isinstance(value, str):
        return "text"
    if hasattr(type(value), "__next__"):
        return "iterator"
    return "array" if getattr(value, "shape", ()) else "number"


def _shape(value: Any) -> list[int]:
    if isinstance(value, _CONTAINERS):
        return [len(value), *_shape(next(iter(value), 0))]
    return list(map(int, getattr(value, "shape", ())))
