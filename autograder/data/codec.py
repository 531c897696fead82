"""Plain data to bytes and back. The decoder trusts nothing and builds only plain values.

A message is a MessagePack tree followed by the raw bytes of its arrays. In the tree, None, bools,
64-bit integers, floats and strings stand for themselves, and all else is `[tag, *parts]`.
"""

import math
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import msgspec
import numpy as np

MAX_BYTES = 32 << 20
MAX_TREE_BYTES = 2 << 20  # a decoded tree is many times its size
MAX_ITEMS = 250_000
MAX_KEYS = 10_000  # keys chosen to collide make building a set or dict quadratic
MAX_DEPTH = 32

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

    def read(self, node: Any, depth: int) -> Any:
        if node is None or type(node) in (bool, int, float, str):
            return node
        if depth < 0 or type(node) is not list:
            raise ValueError("not plain data")
        tag, *parts = node
        if tag == "array":
            return self._array(*parts)
        if tag == "int":
            (digits,) = parts
            return int(digits, 16)
        if tag == "object":
            name, handle = parts
            if self.remote and type(handle) is int:
                return self.remote(handle, str(name)[:60])
            return Opaque(str(name)[:60])
        if tag in ("set", "frozenset", "dict") and len(parts) > MAX_KEYS:
            raise ValueError("too many keys")
        if tag not in _CONTAINERS:
            raise ValueError("unknown tag")
        return _CONTAINERS[tag]([self.read(part, depth - 1) for part in parts])

    def _array(self, code: str = "", *shape: int) -> np.ndarray:
        if code not in _DTYPES or len(shape) > MAX_DEPTH:
            raise ValueError("unknown kind of array")
        # Bounding the non-zero sides too stops an empty array of a billion rows.
        room = MAX_BYTES
        for side in shape:
            if type(side) is not int or not 0 <= side <= room:
                raise ValueError("bad shape")
            room //= side or 1
        size = math.prod(shape) * _DTYPES[code].itemsize
        raw, self.buffer = self.buffer[:size], self.buffer[size:]
        return np.frombuffer(raw, _DTYPES[code]).reshape(shape).copy()


_CONTAINERS: dict[str, Callable[[list[Any]], object]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
}
