"""Plain data to bytes and back. The decoder trusts nothing and builds only plain values.

A message is a MessagePack tree followed by the raw bytes of its arrays. In the tree, None, bools,
64-bit integers, floats and strings stand for themselves, and all else is `[tag, *parts]`.
"""

import datetime
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from autograder.data.text import encodable

MAX_BYTES = 32 << 20
MAX_TREE_BYTES = 2 << 20
MAX_ITEMS = 250_000
MAX_KEYS = 10_000  # of one dict or set, besides strings, whose hashes can't be made to collide
MAX_TEXTS = 2_000_000  # strings in arrays and tables
MAX_DEPTH = 32
_MAX_COLLISIONS = 1_000_000  # pairs of keys with one hash, each of which must be compared
_INT_LIMIT = 2**63
_PRINTABLE_BITS = 14_000
_TREE_GROWTH = 40  # an empty set is 5 bytes in a tree, and 216 in memory
_TEXT_GROWTH = 20  # two letters are 3 bytes in a message, and 60 in memory

_TIMES = [
    f"{kind}8[{unit}]"
    for kind in "Mm"
    for unit in ["Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns"]
]
_DTYPES = {np.dtype(c).str: np.dtype(np.dtype(c).str) for c in [*"?bBhHiIqQefdFD", *_TIMES]}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_LEAVES = frozenset({type(None), bool, float})
_PLAIN = _LEAVES | {int, str}  # in a tree, these stand for themselves
_FACTORIES = {kind.__name__: kind for kind in (bool, int, float, str, list, tuple, set, dict)}
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder().decode
_Texts = Annotated[list[str | float | None], Meta(max_length=MAX_TEXTS)]
_decode_texts = msgspec.msgpack.Decoder(_Texts).decode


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


class Style(Struct, frozen=True, omit_defaults=True):
    """How much of a value's own type crosses with it."""

    tables: bool = True  # otherwise a Series or DataFrame counts as its values
    exact: bool = False  # for a script: NumPy's scalars stay so, and a copy knows its original
    lazy: bool = False  # a generator, a range and their like stay objects, and are not listed


WHOLE = Style()
Export = Callable[[object], int | None]  # a handle on an object, if the other side may use it


class Copy:
    """A container that crossed as its nearest plain type, such as a named tuple or a deque."""

    original: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "original":
            raise AttributeError(name)
        return getattr(self.original, name)


_COPIES = {kind: type(kind.__name__, (Copy, kind), {}) for kind in (list, tuple, dict, set)}


def encode(value: object, export: Export = lambda _: None, style: Style = WHOLE) -> bytes:
    writer = _Writer(export, style)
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
    except Exception as error:  # pandas has many ways to refuse forged parts
        raise Malformed(str(error)) from None


def has_handles(data: bytes) -> bool:
    """Whether it refers to an object that stays behind in some process."""
    handles: list[int] = []

    def note(handle: int, name: str) -> Opaque:
        handles.append(handle)
        return Opaque(name)

    decode(data, note)
    return bool(handles)


def footprint(data: bytes) -> int:
    """About the most memory that these bytes can take once they are decoded."""
    size = int.from_bytes(data[:4], "big")
    has_texts = data.find(b"\xa5texts", 0, 4 + size) >= 0
    return len(data) * (_TEXT_GROWTH if has_texts else 1) + _TREE_GROWTH * size


def is_from_pandas(value: object) -> bool:
    """A Series, DataFrame, index or column."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(
        value, (pandas.Series, pandas.DataFrame, pandas.Index, pandas.api.extensions.ExtensionArray)
    )


def is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _extent(shape: Sequence[int]) -> int:
    """An array's size or, if it is empty, how many empty rows it may have to walk through."""
    return math.prod(side or 1 for side in shape)


def _are_too_many(keys: Any) -> bool:
    return len(keys) > MAX_KEYS and sum(not isinstance(key, str) for key in keys) > MAX_KEYS


class _Writer:
    def __init__(self, export: Export, style: Style) -> None:
        self.export, self.style = export, style
        self.buffers: list[bytes] = []
        self.items_left = MAX_ITEMS
        self.texts_left = MAX_TEXTS
        self.bytes_left = MAX_BYTES - MAX_TREE_BYTES
        self.splitter: Any = None

    def write(self, value: Any, depth: int) -> object:
        self.items_left -= 1
        if depth < 0 or self.items_left < 0:
            raise TooLarge
        kind = type(value)
        if kind in _LEAVES or (kind is int and -_INT_LIMIT <= value < _INT_LIMIT):
            return value
        if kind is np.ndarray:  # the common types first: testing for an ABC is slow
            return self._array(value, depth)
        if kind is list:
            return ["list", *self._items(value, depth)]
        if kind is tuple:
            return ["tuple", *self._items(value, depth)]
        if kind is dict:
            return ["dict", *self._pairs(value, depth)]
        if issubclass(kind, Opaque):  # by its type, since a proxy's `__class__` is another's
            return ["object", value.type_name[:60], self.export(value)]
        if isinstance(value, np.ndarray):
            return self._array(np.asarray(value), depth)
        if isinstance(value, np.generic) and value.dtype in _CODES:
            if self.style.exact or value.dtype.kind in "Mm":
                return ["scalar", self._array(np.asarray(value), depth)]
            return self.write(value.item(), depth)
        if isinstance(value, int):
            number = int(value)
            return number if -_INT_LIMIT <= number < _INT_LIMIT else ["int", hex(number)]
        if isinstance(value, str):
            self._spend(len(value))
            return encodable(value)
        return float(value) if isinstance(value, (Real, Decimal)) else self._rare(value, depth)

    def _rare(self, value: Any, depth: int) -> object:
        if node := self._from_library(value, depth):
            return node
        if isinstance(value, complex):
            return ["complex", float(value.real), float(value.imag)]
        if isinstance(value, bytes):
            return ["bytes", self._array(np.frombuffer(value, np.uint8), depth)]
        if isinstance(value, datetime.timedelta):
            return ["timedelta", value.days, value.seconds, value.microseconds]
        for name in ("datetime", "date", "time"):
            if isinstance(value, getattr(datetime, name)):
                return [name, value.isoformat()]
        if isinstance(value, Copy) and (handle := self.export(value.original)) is not None:
            return ["object", "", handle]
        if type(value) is Counter:
            return ["Counter", self.write(dict(value), depth - 1)]
        if type(value) is defaultdict:
            factory: Any = value.default_factory  # any other crosses as a handle, if it can
            factory = factory.__name__ if factory in _FACTORIES.values() else factory
            return ["defaultdict", *self._items([factory, dict(value)], depth)]
        if not (node := self._container(value, depth)):
            return ["object", type(value).__name__[:60], self.export(value)]
        is_changed = type(value) not in (set, frozenset) and not isinstance(value, Iterator)
        return ["copy", self.export(value), node] if self.style.exact and is_changed else node

    def _from_library(self, value: Any, depth: int) -> object:
        if is_tensor(value):
            is_brief = str(value.dtype) == "torch.bfloat16"  # which NumPy lacks
            dense = (value.float() if is_brief else value).to_dense()
            array = self._array(dense.numpy(force=True), depth)
            return ["tensor", array, value.requires_grad] if self.style.tables else array
        if "pandas" not in sys.modules:
            return None
        from autograder.data import tables

        if value is tables.pd.NA or value is tables.pd.NaT:
            return math.nan
        if self.style.tables and isinstance(value, tables.KINDS):
            rows, *columns = getattr(value, "shape", (1,))
            if rows * math.prod(columns) > MAX_BYTES:
                raise TooLarge
            self.splitter = self.splitter or tables.Splitter()
            return ["pandas", self.write(self.splitter.split(value), depth - 1)]
        return self._array(np.asarray(value), depth) if is_from_pandas(value) else None

    def _container(self, value: Any, depth: int) -> object:
        if self.style.lazy and not isinstance(value, (list, tuple, dict, set, frozenset)):
            return None
        if isinstance(value, Mapping):
            return ["dict", *self._pairs(value, depth)]
        if isinstance(value, Set) and not isinstance(value, MappingView):
            tag = "frozenset" if isinstance(value, frozenset) else "set"
            return [tag, *self._keys(value, depth)]
        if isinstance(value, (Sequence, Iterator, MappingView)):
            return ["tuple" if isinstance(value, tuple) else "list", *self._items(value, depth)]
        return None

    def _keys(self, keys: Any, depth: int) -> list[object]:
        if _are_too_many(keys):
            raise TooLarge
        return self._items(keys, depth)

    def _pairs(self, mapping: Any, depth: int) -> list[object]:
        if _are_too_many(mapping):
            raise TooLarge
        return self._items(mapping.items(), depth)

    def _items(self, items: Any, depth: int) -> list[object]:
        return [self.write(item, depth - 1) for item in items]

    def _array(self, array: np.ndarray, depth: int) -> object:
        self._spend(max(array.nbytes, array.size))
        if not array.size:
            self.items_left -= _extent(array.shape)
            if self.items_left < 0:
                raise TooLarge
        if dtype := _CODES.get(array.dtype):
            self.buffers.append(array.tobytes())
            return ["array", dtype, *array.shape]
        if array.dtype.kind in "UOT" and array.ndim:
            items = array.ravel().tolist()
            if str in (kinds := set(map(type, items))) and kinds <= {str, float, type(None)}:
                return self._texts(items, array)
        return self.write(array.tolist(), depth - 1)

    def _texts(self, items: list[Any], array: np.ndarray) -> object:
        self.texts_left -= len(items)
        if self.texts_left < 0:
            raise TooLarge
        self._spend(sum(map(len, filter(str.__instancecheck__, items))))
        try:
            packed = _encode(items)
        except UnicodeEncodeError:
            packed = _encode([encodable(each) if type(each) is str else each for each in items])
        self.buffers.append(packed)
        return ["texts", len(packed), array.dtype.kind == "U", *array.shape]

    def _spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise TooLarge


class _Reader:
    def __init__(self, buffer: memoryview, remote: Callable[[int, str], object] | None) -> None:
        self.buffer = buffer
        self.remote = remote
        self.empty_rows = self.collisions = self.texts = self.text_bytes = 0
        self.assembler: Any = None

    def read(self, node: Any, depth: int) -> Any:
        if depth < 0:
            raise ValueError("nested too deeply")
        if type(node) in _PLAIN:
            return node
        if type(node) is not list:
            raise ValueError("not plain data")
        tag, *parts = node
        if tag == "array":
            return self._array(*parts)
        if tag not in _CONTAINERS:
            return self._rare(node, depth)
        is_flat = depth > 0 and _PLAIN.issuperset(map(type, parts))
        items = parts if is_flat else [self.read(part, depth - 1) for part in parts]
        if items and tag not in ("list", "tuple"):
            self._vet_keys([key for key, _ in items] if tag == "dict" else items)
        return _CONTAINERS[tag](items)

    def _rare(self, node: list[Any], depth: int) -> Any:
        match node:
            case ["object", name, handle]:
                return self._object(handle, str(name)[:60])
            case ["int", str(digits)]:
                number = int(digits, 16)
                return _Huge(number) if number.bit_length() > _PRINTABLE_BITS else number
            case ["scalar", ["array", code]]:
                return self._array(code)[()]
            case ["texts", int(size), bool(is_fixed), *shape]:
                return self._texts(size, is_fixed, shape)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["bytes", ["array", *parts]]:
                return self._array(*parts).tobytes()
            case ["timedelta", int(days), int(seconds), int(microseconds)]:
                return datetime.timedelta(days, seconds, microseconds)
            case ["datetime" | "date" | "time" as name, str(text)]:
                return getattr(datetime, name).fromisoformat(text)
            case ["tensor", ["array", *parts], bool(has_gradient)]:
                array, torch = self._array(*parts), sys.modules.get("torch")
                return torch.from_numpy(array).requires_grad_(has_gradient) if torch else array
            case ["pandas", parts]:
                from autograder.data.tables import Assembler

                self.assembler = self.assembler or Assembler()
                return self.assembler.build(self.read(parts, depth - 1))
            case ["Counter", ["dict", *_] as counts]:
                return Counter(self.read(counts, depth - 1))
            case ["defaultdict", factory, ["dict", *_] as contents]:
                factory = self.read(factory, depth - 1)
                factory = _FACTORIES[factory] if type(factory) is str else factory
                return defaultdict(
                    factory if callable(factory) else None, self.read(contents, depth - 1)
                )
            case ["copy", handle, contents]:
                value = self.read(contents, depth - 1)
                if self.remote and type(value) in _COPIES:
                    value = _COPIES[type(value)](value)
                    value.original = self._object(handle, "")
                return value
        raise ValueError("unknown tag")

    def _object(self, handle: object, name: str) -> object:
        return self.remote(handle, name) if self.remote and type(handle) is int else Opaque(name)

    def _texts(self, size: int, is_fixed: bool, shape: list[int]) -> np.ndarray:
        items = _decode_texts(self._take(size))
        self.texts += len(items)
        if is_fixed:  # each takes the room of the longest
            self.text_bytes += 4 * len(items) * max(map(len, items))  # type: ignore[arg-type]
        if not items or self.texts > MAX_TEXTS or self.text_bytes > MAX_BYTES:
            raise ValueError("too many strings")
        return np.array(items, str if is_fixed else object).reshape(shape)

    def _take(self, size: int) -> memoryview:
        raw, self.buffer = self.buffer[:size], self.buffer[size:]
        return raw

    def _vet_keys(self, keys: list[Any]) -> None:
        if _are_too_many(keys):
            raise ValueError("too many keys")
        if len(set(map(hash, keys))) < len(keys):  # as for -1 and -2, or by design
            self.collisions += sum(n * (n - 1) // 2 for n in Counter(map(hash, keys)).values())
        if self.collisions > _MAX_COLLISIONS:
            raise ValueError("too many keys collide")

    def _array(self, code: str = "", *shape: int) -> np.ndarray:
        if code not in _DTYPES or len(shape) > MAX_DEPTH:
            raise ValueError("unknown kind of array")
        for side in shape:
            if type(side) is not int or side < 0:
                raise ValueError("bad shape")
        size = math.prod(shape) * _DTYPES[code].itemsize
        if not size:
            self.empty_rows += _extent(shape)
            if self.empty_rows > MAX_ITEMS:
                raise ValueError("too many empty rows")
        return np.ndarray(shape, _DTYPES[code], self._take(size)).copy()


_CONTAINERS: dict[str, Callable[[list[Any]], object]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
}
