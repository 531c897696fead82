"""Compare a Series or DataFrame with the reference's, and say where they differ."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from autograder.authoring.judges import Table, compare
from autograder.authoring.values import MIDNIGHT, Wrong, kind_of, show_number

Labelled: TypeAlias = pd.DataFrame | pd.Series
LABELS = "its row labels"
_NUMBERS = ("integer", "floating", "mixed-integer-float", "boolean", "empty")
_MAX_LISTED = 5
_MAX_SURPLUS = 10_000  # labels that are worth looking through


class TableForm(NamedTuple):
    """All that is needed of the right table to line another up with it."""

    empty: Labelled  # with no rows
    rows: int
    has_labels: bool  # its index says something

    @classmethod
    def of(cls, expected: Labelled, rules: Table) -> "TableForm":
        has_labels = not _is_default_index(expected.index) if rules.index is None else rules.index
        index = expected.index
        labels = [_uncoded(level).array[:0] for level in _levels(index)]
        if isinstance(expected, pd.Series):
            empty = _uncoded(expected).iloc[:0]
        else:
            cells = [_uncoded(column).array[:0] for _, column in expected.items()]
            empty = pd.DataFrame(dict(enumerate(cells))).set_axis(expected.columns, axis=1)
        if len(labels) > 1:
            empty.index = pd.MultiIndex.from_arrays(labels, names=index.names)
        else:
            empty.index = pd.Index(labels[0], name=index.name)
        return cls(empty, len(expected), has_labels)

    def has_positions(self, rules: Table) -> bool:
        """Whether its labels may only be the rows' places in an earlier table."""
        index = self.empty.index
        return rules.index is None and index.dtype.kind in "iu" and index.name is None


def compare_tables(got: Any, expected: Labelled, what: str, rules: Table) -> None:
    form = TableForm.of(expected, rules)
    if form.has_positions(rules) and isinstance(got, Labelled) and _is_default_index(got.index):
        form = form._replace(has_labels=False)  # the student has reset the index
    if (
        form.has_labels
        and isinstance(got, Labelled)
        and got.index.nlevels == expected.index.nlevels
    ):
        _compare_names(got.index, expected.index, what, "row", LABELS)
    pairs = zip(columns(got, form, what, rules), columns(expected, form, what, rules))
    for (where, mine), (_, theirs) in pairs:
        wrong = np.flatnonzero(~_agree(mine, theirs, rules))
        if wrong.size:
            first = wrong[0]
            by_label = form.has_labels and where != LABELS
            row = f"labelled {_show(mine.index[first])}" if by_label else f"number {first}"
            row += " once sorted" if rules.any_order and not by_label else ""
            raise Wrong(
                f"{what} is wrong in {where or 'its values'}, in {wrong.size} of {form.rows} rows: "
                f"in the row {row} it should be {_show(theirs.iloc[first])}, "
                f"but is {_show(mine.iloc[first])}",
                _hint(mine, theirs, where, rules),
                where=where,
            )


def columns(got: Any, form: TableForm, what: str, rules: Table) -> list[tuple[str, pd.Series]]:
    """Its labels and columns in the order of the form's, each with the words for it."""
    table = _as_table(got, form, what)
    if isinstance(form.empty, pd.Series):
        found = [("", table)]
    else:
        _refuse_index_as_column(table, form.empty, what)
        table = _in_order(table, form.empty.columns, what, rules)
        names = [f"the column {_show(name)}" for name in form.empty.columns]
        found = [(name, column) for name, (_, column) in zip(names, table.items())]
    if len(table) != form.rows:
        raise Wrong(f"{what} should have {form.rows} rows, but has {len(table)}", kind="shape")
    if form.has_labels:
        if (count := form.empty.index.nlevels) != table.index.nlevels:
            detail = f"the index of {what} should have {count} levels, not {table.index.nlevels}"
            raise Wrong(detail, kind="shape", where=LABELS)
        found[:0] = [(LABELS, level) for level in _levels(table.index)]
    found = [(where, _uncoded(column)) for where, column in found]
    if not (rules.any_order and found):
        return found
    # Floats come last, since rounding may order two that are nearly equal either way.
    ranked = sorted(zip(kinds(form), found), key=lambda pair: pair[0] == "f")
    order = np.lexsort([_ranks(column) for _, (_, column) in reversed(ranked)])
    return [(where, column.iloc[order]) for where, column in found]


def kinds(form: TableForm) -> list[str]:
    """NumPy's letter for the type of each of its `columns`."""
    empty = form.empty
    types = [empty.dtype] if isinstance(empty, pd.Series) else list(empty.dtypes)
    labels = [level.dtype for level in _levels(empty.index)] if form.has_labels else []
    return [dtype.kind for dtype in (*labels, *types)]


def as_numbers(column: pd.Series) -> np.ndarray | None:
    """Floats, with NaN for what is missing; None if it holds anything else."""
    if column.dtype.kind in "biuf" or pd.api.types.infer_dtype(column) in _NUMBERS:
        try:
            return column.to_numpy(float, na_value=np.nan)
        except (OverflowError, TypeError):
            return None
    return None


def as_cells(column: pd.Series) -> list[Any]:
    """With None for what is missing, and instants in one zone."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert("UTC")
    return column.astype(object).to_numpy(object, na_value=None).tolist()


def _as_table(got: Any, form: TableForm, what: str) -> Any:
    if isinstance(form.empty, pd.DataFrame):
        if isinstance(got, pd.Series) and form.empty.shape[1] == 1:
            return got.to_frame()
    elif isinstance(got, pd.DataFrame) and got.shape[1] == 1:
        return got.iloc[:, 0]
    elif not form.has_labels and (isinstance(got, list) or getattr(got, "ndim", 0) == 1):
        return pd.Series(got, dtype=None if len(got) else float)
    if not isinstance(got, type(form.empty)):
        wanted = type(form.empty).__name__
        hint = "A method returns None if you give it `inplace=True`." if got is None else ""
        raise Wrong(f"{what} should be a {wanted}, but is {kind_of(got)}", hint, "type")
    return got


def _refuse_index_as_column(table: pd.DataFrame, wanted: pd.DataFrame, what: str) -> None:
    if table.shape[1] == wanted.shape[1] + wanted.index.nlevels:
        for name in wanted.index.names:
            if isinstance(name, str) and name in table.columns and name not in wanted.columns:
                detail = f"{what} should have {name!r} as its row labels, and not as a column"
                raise Wrong(detail, "Use `set_index`.", "shape")


def _in_order(table: pd.DataFrame, wanted: pd.Index, what: str, rules: Table) -> pd.DataFrame:
    if not rules.any_names:
        _compare_names(table.columns, wanted, what, "column", "its columns")
    if table.shape[1] != len(wanted):
        detail = f"{what} should have {len(wanted)} columns, but has {table.shape[1]}"
        raise Wrong(detail, kind="shape", where="its columns")
    mine, theirs = _keys(table.columns), _keys(wanted)
    if rules.any_names or mine == theirs:
        return table
    if not rules.any_column_order:
        listed = _list(wanted, 4 * _MAX_LISTED)
        hint = "The columns are right, but not their order."
        raise Wrong(f"the columns of {what} should be in the order {listed}", hint, "shape")
    positions = {key: position for position, key in enumerate(mine)}
    return table.iloc[:, [positions[key] for key in theirs]]


def _compare_names(mine: pd.Index, theirs: pd.Index, what: str, noun: str, where: str) -> None:
    """Say which labels it lacks, or has too many of. Floats are left to a tolerant comparison."""
    if noun == "row" and (len(mine) == len(theirs) and theirs.dtype.kind == "f"):
        return
    if len(mine) > len(theirs) + _MAX_SURPLUS or mine.identical(theirs):  # their number will tell
        return
    own, wanted = dict(zip(_keys(mine), mine)), dict(zip(_keys(theirs), theirs))
    lacking = [label for key, label in wanted.items() if key not in own]
    extra = [label for key, label in own.items() if key not in wanted]
    faults = [f"lacks the {_naming(noun, lacking)}"] if lacking else []
    faults += [f"should not have the {_naming(noun, extra)}"] if extra else []
    if faults:
        raise Wrong(f"{what} {', and '.join(faults)}", kind="shape", where=where)


def _keys(labels: pd.Index) -> list[tuple[str, ...]]:
    """As text, whose hash nobody can make collide."""
    return list(zip(*(as_keys(_uncoded(level)) for level in _levels(labels))))


def as_keys(column: pd.Series) -> list[str]:
    """Equal for equal cells."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        seconds = column.to_numpy().astype("M8[s]")
        if (seconds == column.to_numpy()).all():  # the same as below, ten times as fast
            texts = np.datetime_as_string(seconds).tolist()
            return [text.replace("T", " ").removesuffix(MIDNIGHT) for text in texts]
    return list(map(_key, as_cells(column)))


def _key(cell: Any) -> str:
    if isinstance(cell, str):
        return repr(str(cell))
    if isinstance(cell, (bool, int, float, np.number, np.bool_)) and -(2**53) < cell < 2**53:
        return repr(float(cell))
    return str(cell).removesuffix(MIDNIGHT)


def _levels(index: pd.Index) -> list[pd.Series]:
    return [pd.Series(index.get_level_values(level), index) for level in range(index.nlevels)]


def _is_default_index(index: pd.Index) -> bool:
    """Whether it is the 0, 1, 2 that a table has by default."""
    is_whole = index.dtype.kind in "iu" and index.name is None
    return is_whole and np.array_equal(index, np.arange(len(index)))


def _uncoded(column: pd.Series) -> pd.Series:
    """A category counts as its value."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if column.hasnans:  # which integers can't hold
        return column.astype(object).infer_objects()
    return column.astype(column.cat.categories.dtype)


def _ranks(column: pd.Series) -> np.ndarray:
    if (numbers := as_numbers(column)) is not None:
        return numbers
    return pd.factorize(np.array(as_keys(column), object), sort=True)[0]


def _agree(mine: pd.Series, theirs: pd.Series, rules: Table) -> np.ndarray:
    found, wanted = as_numbers(mine), as_numbers(theirs)
    if found is not None and wanted is not None:
        rtol = 0 if theirs.dtype.kind in "biu" else rules.rtol
        return np.isclose(found, wanted, rtol, rules.atol, equal_nan=True)
    if mine.dtype == theirs.dtype != object and mine.array.equals(theirs.array):
        return np.ones(len(mine), bool)
    return np.fromiter(_agreements(as_cells(mine), as_cells(theirs), rules), bool, len(mine))


def _agreements(mine: list[Any], theirs: list[Any], rules: Table) -> Iterator[bool]:
    for found, wanted in zip(mine, theirs):
        if type(wanted) is str:
            yield isinstance(found, str) and found == wanted
            continue
        try:
            compare(found, wanted, rtol=rules.rtol, atol=rules.atol)
        except Wrong:
            yield False
        else:
            yield True


def _hint(mine: pd.Series, theirs: pd.Series, where: str, rules: Table) -> str:
    if (mine.isna().to_numpy() & theirs.notna().to_numpy()).any():
        return "Your answer has missing values where there should be none."
    if theirs.dtype.kind == "M" and pd.api.types.infer_dtype(mine) == "string":
        return "Your dates are still text."
    found, wanted = (column.iloc[np.argsort(_ranks(column))] for column in (mine, theirs))
    if where == LABELS and _agree(found, wanted, rules).all():
        return "The rows have the right labels, but not in the right order."
    return ""


def _naming(noun: str, labels: list[Any]) -> str:
    return f"{noun}{'s' if len(labels) > 1 else ''} {_list(labels)}"


def _list(labels: Any, most: int = _MAX_LISTED) -> str:
    more = f" and {len(labels) - most} more" if len(labels) > most else ""
    return ", ".join(map(_show, labels[:most])) + more


def _show(cell: Any) -> str:
    cell = cell.item() if isinstance(cell, (np.number, np.bool_, np.str_)) else cell
    if isinstance(cell, tuple):
        return f"({', '.join(map(_show, cell[:_MAX_LISTED]))})"
    if cell is None or (pd.api.types.is_scalar(cell) and pd.isna(cell)):
        return "missing"
    if isinstance(cell, (int, float)):
        return show_number(cell)
    return repr(cell[:100]) if isinstance(cell, str) else str(cell)[:100]
