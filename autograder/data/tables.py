"""pandas's values as plain parts, and back. Only an assignment that uses pandas imports this.

Parts from a worker may be forged, so nothing in them is handed to pandas to interpret: each kind
of column is built by one constructor, from arrays whose lengths have been checked.
"""

import datetime
import re
import zoneinfo
from typing import Any

import numpy as np
import pandas as pd

from autograder.data.codec import MAX_BYTES, TooLarge

MAX_COLUMNS = 5000  # in one message, with the levels of its indexes
MAX_CATEGORIES = 50_000  # likewise: values chosen to collide make their check quadratic
_MAX_SPELT_OUT = 4 * MAX_BYTES

_MASKED = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)
_SCALARS = (pd.Timestamp, pd.Timedelta, pd.Period, pd.Interval)
_ZONE = re.compile(r"[A-Za-z][\w+-]{0,30}(/[\w+-]{1,30}){0,2}")
_FREQUENCY = re.compile(r"\d{0,4}[A-Za-z]{1,3}(-[A-Z]{3})?")

KINDS = (pd.DataFrame, pd.Series, pd.Index, pd.api.extensions.ExtensionArray, *_SCALARS)


class Tally:
    """Holds the tables of one message to the limits, on whichever side of the wall."""

    def __init__(self) -> None:
        self._columns = self._categories = self._spelt_out = 0

    def add(self, columns: int = 0, categories: int = 0, spelt_out: int = 0) -> None:
        self._columns += columns
        self._categories += categories
        self._spelt_out += spelt_out
        if (
            self._columns > MAX_COLUMNS
            or self._categories > MAX_CATEGORIES
            or self._spelt_out > _MAX_SPELT_OUT
        ):
            raise TooLarge


class Splitter(Tally):
    """Takes apart the values of one message."""

    def split(self, value: Any) -> tuple[Any, ...]:
        """One of `KINDS`, as nested tuples of arrays and plain values."""
        if isinstance(value, pd.DataFrame):
            labels = self._index_parts(value.index), self._index_parts(value.columns)
            if len(set(value.dtypes)) == 1 and _is_numeric(value.dtypes.iloc[0]):
                return "matrix", *labels, value.to_numpy()
            return (
                "frame",
                *labels,
                [self._column_parts(column.array) for _, column in value.items()],
            )
        if isinstance(value, pd.Series):
            return (
                "series",
                self._index_parts(value.index),
                value.name,
                self._column_parts(value.array),
            )
        if isinstance(value, pd.Index):
            return "index", self._index_parts(value)
        if isinstance(value, _SCALARS):
            return "scalar", self._column_parts(pd.array([value]))
        return "column", self._column_parts(value)

    def _index_parts(self, index: pd.Index) -> tuple[Any, ...]:
        levels = [index.get_level_values(level).array for level in range(index.nlevels)]
        is_range = isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
        return list(index.names), list(map(self._column_parts, levels)), is_range

    def _column_parts(self, column: Any) -> tuple[Any, ...]:
        self.add(columns=1)
        dtype = column.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            self.add(categories=len(dtype.categories))
            self.add(spelt_out=_size_spelt_out(column))
            return (
                "category",
                column.codes,
                self._column_parts(dtype.categories.array),
                bool(dtype.ordered),
            )
        if isinstance(dtype, pd.DatetimeTZDtype):
            offset = dtype.tz.utcoffset(None)
            zone = str(dtype.tz) if offset is None else offset.total_seconds()
            return "zoned", column.tz_convert(None).to_numpy(), zone
        if isinstance(dtype, pd.PeriodDtype):
            return "period", column.asi8, column.freqstr
        if isinstance(dtype, pd.IntervalDtype):
            left, right = (
                self._column_parts(column.left.array),
                self._column_parts(column.right.array),
            )
            return "interval", left, right, column.closed
        if isinstance(dtype, pd.StringDtype):
            return "string", column.to_numpy(object, na_value=None), dtype.na_value is pd.NA
        if isinstance(column, _MASKED):
            return "masked", column.to_numpy(dtype.numpy_dtype, na_value=0), column.isna()
        return "plain", np.asarray(column)


def _is_numeric(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _size_spelt_out(column: pd.Categorical) -> int:
    """A category crosses once, but a judge may write it out for every row."""
    if column.categories.dtype.kind in "biufMm":
        return 0
    counts = np.bincount(column.codes[column.codes >= 0], minlength=len(column.categories))
    return int(counts @ np.array([len(str(name)) for name in column.categories], np.int64))


class Assembler(Tally):
    """Builds the values of one message. Forged parts may raise any exception."""

    def build(self, parts: Any) -> Any:
        match parts:
            case ("matrix", rows, columns, np.ndarray(ndim=2) as values):
                return pd.DataFrame(values, self._index(rows), self._index(columns))
            case ("frame", rows, columns, list(each)):
                index = self._index(rows)
                frame = pd.DataFrame(
                    {i: self._series(column, len(index)) for i, column in enumerate(each)},
                    pd.RangeIndex(len(index)),
                )
                frame.index, frame.columns = index, self._index(columns)
                return frame
            case ("series", rows, name, column):
                index = self._index(rows)
                series = self._series(column, len(index))
                series.index, series.name = index, name
                return series
            case ("index", labels):
                return self._index(labels)
            case ("column", column):
                return self._column(column)
            case ("scalar", column):
                (value,) = self._series(column, 1)
                return value
        raise ValueError("unknown kind of table")

    def _series(self, parts: Any, length: int) -> pd.Series:
        column = self._column(parts)
        return pd.Series(column, pd.RangeIndex(length), column.dtype, copy=False)

    def _index(self, parts: Any) -> pd.Index:
        names, levels, is_range = parts
        columns = [pd.Index(each, each.dtype) for each in map(self._column, levels)]
        if len(columns) != 1:
            return pd.MultiIndex.from_arrays(columns, names=names)
        (name,) = names
        return pd.RangeIndex(len(columns[0]), name=name) if is_range else columns[0].rename(name)

    def _column(self, parts: Any) -> Any:
        self.add(columns=1)
        match parts:
            case ("plain", np.ndarray(ndim=1) as values):
                return values
            case ("plain", list(values)):
                return np.fromiter(values, object, len(values))
            case ("string", values, bool(has_na)):
                # Before pandas 3, "str" means a column of objects.
                kind = "string" if has_na else "str" if pd.__version__ >= "3" else object
                return pd.array(self._column(("plain", values)), kind)
            case ("masked", np.ndarray(ndim=1) as values, np.ndarray(ndim=1) as missing):
                kind = values.dtype.kind
                return _MASKED[2 if kind == "b" else 1 if kind == "f" else 0](values, missing)
            case ("category", np.ndarray(ndim=1) as codes, categories, bool(is_ordered)):
                names = self._column(categories)
                self.add(categories=len(names))
                column = pd.Categorical.from_codes(codes, pd.Index(names, names.dtype), is_ordered)
                self.add(spelt_out=_size_spelt_out(column))
                return column
            case ("zoned", np.ndarray(ndim=1) as times, zone) if times.dtype.kind == "M":
                return pd.DatetimeIndex(times, tz="UTC").tz_convert(_zone(zone)).array
            case ("period", np.ndarray(ndim=1) as numbers, str(each)) if _FREQUENCY.fullmatch(each):
                return pd.arrays.PeriodArray(numbers, pd.PeriodDtype(each))
            case ("interval", left, right, str(closed)):
                ends = self._column(left), self._column(right)
                return pd.arrays.IntervalArray.from_arrays(*ends, closed)
        raise ValueError("unknown kind of column")


def _zone(zone: object) -> datetime.tzinfo | str:
    """One that has no name here leaves the instants as they are."""
    if isinstance(zone, float):
        return datetime.timezone(datetime.timedelta(seconds=zone))
    try:
        return zoneinfo.ZoneInfo(str(zone)).key if _ZONE.fullmatch(str(zone)) else datetime.UTC
    except (zoneinfo.ZoneInfoNotFoundError, OSError):
        return datetime.UTC
