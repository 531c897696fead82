"""Plain data to bytes and back. The decoder trusts nothing and builds only plain values.

A message is a MessagePack tree followed by the raw bytes of its arrays. In the tree, None, bools,
64-bit integers, floats and strings stand for themselves, and all else is `[tag, *parts]`.
"""

import math
import sys
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import msgspec
import numpy as np

MAX_BYTES = 32 << 20
MAX_TREE_BYTES = 2 << 20
MAX_ITEMS = 250_000
MAX_KEYS = 10_000
MAX_DEPTH = 32
_MAX_COLLISIONS = 1000  # keys chosen to collide make building a set or dict quadratic
_PRINTABLE_BITS = 14_000
_TREE_GROWTH = 40  # an empty set is 5 bytes in a tree, and 216 in memory

_DTYPES = {np.dtype(code).str: np.dtype(np.dtype(code).str) for code in "?bBhHiIqQefdFD"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_LEAVES = frozenset({type(None), bool, float})
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder().decode


class TooLarge(Exception):
    """A value is past the limits of size or nesting."""


class Malformed(Exception):
    """These bytes are no message."""


@dataclass(unsafe_hash=True)
class Opaque:
    """Stands for an object that is not plain data. Only its type's name crossed."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


class _Huge(int):
    """Python refuses to write out thousands of digits, and a judge may well quote an answer."""

    def __repr__(self) -> str:
        return f"<an integer of {self.bit_length()} bits>"


def encode(value: object, export: Callable[[object], int | None] = lambda _: None) -> bytes:
    """`export` may give a handle for an object that is not plain data, so it can be called."""
    writer = _Writer(export)
    tree = _encode(writer.write(value, MAX_DEPTH))
    if len(tree) > MAX_TREE_BYTES:
        raise TooLarge
    return b"".join([len(tree).to_bytes(4, "big"), tree, *writer.buffers])


def decode(data: bytes, remote: Callable[[int, str], object] | None = None) -> Any:
    """`remote` turns a handle into a proxy. Without it, handles become `Opaque`."""
    size = int.from_bytes(data[:4], "big")
    if size > MAX_TREE_BYTES:
        raise Malformed("the tree is too large")
    view = memoryview(data)
    try:
        return _Reader(view[4 + size :], remote).read(_decode(view[4 : 4 + size]), MAX_DEPTH)
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.MsgspecError) as error:
        raise Malformed(str(error)) from None


def footprint(data: bytes) -> int:
    """About the most memory that these bytes can take once they are decoded."""
    return len(data) + _TREE_GROWTH * int.from_bytes(data[:4], "big")


def _extent(shape: Sequence[int]) -> int:
    """An array's size or, if it is empty, how many empty rows it may have to walk through."""
    return math.prod(side or 1 for side in shape)


def is_from_pandas(value: object) -> bool:
    """A Series, DataFrame, index or column counts as its values."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(
        value, (pandas.Series, pandas.DataFrame, pandas.Index, pandas.api.extensions.ExtensionArray)
    )


class _Writer:
    def __init__(self, export: Callable[[object], int | None]) -> None:
        self.export = export
        self.buffers: list[bytes] = []
        self.items_left = MAX_ITEMS
        self.bytes_left = MAX_BYTES - MAX_TREE_BYTES

    def write(self, value: Any, depth: int) -> object:
        self.items_left -= 1
        if depth < 0 or self.items_left < 0:
            raise TooLarge
        if type(value) in _LEAVES:
            return value
        if type(value) is list:  # the common containers first: testing for an ABC is slow
            return ["list", *self._items(value, depth)]
        if type(value) is dict:
            return ["dict", *self._keys(value.items(), depth)]
        if isinstance(value, np.ndarray):
            return self._array(np.asarray(value), depth)
        if isinstance(value, (int, np.integer)):
            number = int(value)
            return number if -(2**63) <= number < 2**63 else ["int", hex(number)]
        if isinstance(value, tuple):
            return ["tuple", *self._items(value, depth)]
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, str):
            self._spend(len(value))
            return value.encode(errors="replace").decode()
        if isinstance(value, (Real, Decimal)):
            return float(value)
        if is_from_pandas(value):
            return self._array(np.asarray(value), depth)
        if isinstance(value, Mapping):
            return ["dict", *self._keys(value.items(), depth)]
        if isinstance(value, Set) and not isinstance(value, MappingView):
            return [
                "frozenset" if isinstance(value, frozenset) else "set",
                *self._keys(value, depth),
            ]
        if isinstance(value, (Sequence, Iterator, MappingView)) and not isinstance(value, bytes):
            return ["list", *self._items(value, depth)]
        name = value.type_name if isinstance(value, Opaque) else type(value).__name__
        return ["object", name[:60], self.export(value)]

    def _keys(self, keys: Any, depth: int) -> list[object]:
        if len(keys) > MAX_KEYS:
            raise TooLarge
        return self._items(keys, depth)

    def _items(self, items: Any, depth: int) -> list[object]:
        return [self.write(item, depth - 1) for item in items]

    def _array(self, array: np.ndarray, depth: int) -> object:
        self._spend(max(array.nbytes, array.size))
        if not array.size:
            self.items_left -= _extent(array.shape)
            if self.items_left < 0:
                raise TooLarge
        dtype = _CODES.get(array.dtype)
        if dtype is None:
            return self.write(array.tolist(), depth - 1)
        self.buffers.append(array.tobytes())
        return ["array", dtype, *array.shape]

    def _spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise TooLarge


class _Reader:
    def __init__(self, buffer: memoryview, remote: Callable[[int, str], object] | None) -> None:
        self.buffer = buffer
        self.remote = remote
        self.empty_rows = self.collisions = 0

    def read(self, node: Any, depth: int) -> Any:
        if depth < 0:
            raise ValueError("nested too deeply")
        if node is None or type(node) in (bool, int, float, str):
            return node
        if type(node) is not list:
            raise ValueError("not plain data")
        tag, *parts = node
        if tag == "array":
            return self._array(*parts)
        if tag == "int":
            (digits,) = parts
            number = int(digits, 16)
            return _Huge(number) if number.bit_length() > _PRINTABLE_BITS else number
        if tag == "object":
            name, handle = parts
            if self.remote and type(handle) is int:
                return self.remote(handle, str(name)[:60])
            return Opaque(str(name)[:60])
        if tag not in _CONTAINERS:
            raise ValueError("unknown tag")
        items = [self.read(part, depth - 1) for part in parts]
        if tag not in ("list", "tuple"):
            self._vet_keys([key for key, _ in items] if tag == "dict" else items)
        return _CONTAINERS[tag](items)

    def _vet_keys(self, keys: list[Any]) -> None:
        if len(keys) > MAX_KEYS:
            raise ValueError("too many keys")
        self.collisions += len(keys) - len(set(map(hash, keys)))
        if self.collisions > _MAX_COLLISIONS:
            raise ValueError("too many keys collide")

    def _array(self, code: str = "", *shape: int) -> np.ndarray:
        if code not in _DTYPES or len(shape) > MAX_DEPTH:
            raise ValueError("unknown kind of array")
        if any(type(side) is not int or side < 0 for side in shape):
            raise ValueError("bad shape")
        size = math.prod(shape) * _DTYPES[code].itemsize
        if not size:
            self.empty_rows += _extent(shape)
            if self.empty_rows > MAX_ITEMS:
                raise ValueError("too many empty rows")
        raw, self.buffer = self.buffer[:size], self.buffer[size:]
        return np.frombuffer(raw, _DTYPES[code]).reshape(shape).copy()


_CONTAINERS: dict[str, Callable[[list[Any]], object]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
}
