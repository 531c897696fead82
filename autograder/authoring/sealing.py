"""A variable's public check knows a right value when it sees one, and cannot tell what it is.

It holds the value's form, and a digest of its contents. Numbers are rounded to a grid first. Each
one's grid is shifted, if need be, so that the right value lies well inside a square.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.authoring import judges, values
from autograder.authoring.checks import Function
from autograder.authoring.judges import Choice, Close, Table
from autograder.authoring.values import Wrong
from autograder.data.codec import is_from_pandas

Seal = tuple[Any, list[tuple[float, np.ndarray]], dict[str, str]]  # form, grids, and digests
Leaf = tuple[str, np.ndarray | str]  # where it is, and some numbers or a text


def seal(judge: Function, expected: Any) -> Seal:
    """It raises TypeError if the check would give the value away."""
    if isinstance(judge, Choice):
        return ("choice", not isinstance(expected, (set, frozenset, list, tuple))), [], {}
    if not (isinstance(judge, (Close, Table)) or judge is judges.any_order):
        raise TypeError("this judge would put the answer in the handout. Move it to hidden.py")
    if isinstance(expected, bool):
        raise TypeError("two tries would give the answer away. Use judge=choice(True, False)")
    rules = _rules(judge)
    form = ("set",) if judge is judges.any_order else _form(expected, rules)
    leaves = list(_leaves(expected, form, "the answer", rules))
    grids = [_grid(leaf, rules) for _, leaf in leaves if isinstance(leaf, np.ndarray)]
    return form, grids, _digests(leaves, grids)


def verify(judge: Function, got: Any, sealed: Seal) -> None:
    """Raise `Wrong` unless it is the sealed value or, for a choice, one that could be."""
    form, grids, digests = sealed
    if isinstance(judge, Choice):
        judge.read(got, is_single=form[1])
        return
    with values.refusing_oddities("the answer"):
        found = _digests(list(_leaves(got, form, "the answer", _rules(judge))), grids)
    for where, digest in digests.items():
        if found[where] != digest:
            part = f"is wrong in {where}" if where else "is not the right value"
            raise Wrong(f"the answer has the right form, but {part}", where=where)


def _rules(judge: Any) -> Table:
    if isinstance(judge, Close):
        return Table(rtol=judge.rtol, atol=judge.atol)
    return judge if isinstance(judge, Table) else Table()


def _form(value: Any, rules: Table) -> tuple[Any, ...]:
    if values.is_table(value):
        from autograder.authoring.tables import TableForm

        form = TableForm.of(value, rules)
        return "table", form.empty, form.rows, form.has_labels and not form.has_positions(rules)
    value = values.values_of(value)
    if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "biuf":
        return "array", value.shape
    if isinstance(value, (int, float, np.ndarray)) and values.holds_only_numbers(value):
        return ("number",)
    if isinstance(value, (list, tuple, np.ndarray)):
        return "parts", [_form(item, rules) for item in values.as_list(value)]
    if isinstance(value, dict):
        return "dict", {key: _form(item, rules) for key, item in value.items()}
    return ("set",) if isinstance(value, (set, frozenset)) else ("text", values.kind_of(value))


def _leaves(got: Any, form: tuple[Any, ...], what: str, rules: Table) -> Iterator[Leaf]:
    """Its contents, read as the judge would read them."""
    match form:
        case ("table", *parts):
            from autograder.authoring import tables

            shape = tables.TableForm(*parts)
            pairs = zip(tables.columns(got, shape, what, rules), tables.kinds(shape))
            for (where, column), kind in pairs:
                numbers = tables.as_numbers(column) if kind in "biuf" else np.zeros(0)
                yield where, np.full(len(column), -math.inf) if numbers is None else numbers
                if kind not in "biuf":
                    yield where, repr(tables.as_keys(column))
        case ("array", sides):
            yield "", values.as_array(got, sides, what)
        case ("number",):
            yield "", values.as_array([values.as_number(got, what)], [1], what)
        case ("parts", forms):
            for i, pair in enumerate(zip(values.as_parts(got, len(forms), what), forms)):
                yield from _leaves(*pair, f"part {i + 1} of {what}", rules)
        case ("dict", forms):
            for key, item in values.as_dict(got, forms, what).items():
                yield from _leaves(item, forms[key], f"the {key!r} of {what}", rules)
        case ("set",):
            yield "", repr(sorted(map(values.spelling, values.as_list(got, what, any_order=True))))
        case ("text", kind):
            if is_from_pandas(got) or (kind.endswith(" str") and not isinstance(got, str)):
                raise Wrong(f"{what} should be {kind}, but is {values.kind_of(got)}", kind="type")
            yield "", values.spelling(got)


def _grid(numbers: np.ndarray, rules: Table) -> tuple[float, np.ndarray]:
    """One step for all, so that it tells nothing of any one number."""
    finite = numbers[np.isfinite(numbers)]
    is_whole = np.array_equal(finite, np.round(finite))
    slack = rules.atol + rules.rtol * np.max(np.abs(finite), initial=0)
    step = 2.0 ** math.ceil(math.log2(4 * max(slack, 1e-300)))
    step = min(step, 0.5) if is_whole else step  # a count that is one out is wrong
    with np.errstate(all="ignore"):
        return step, np.abs(numbers / step - np.round(numbers / step)) > 0.25


def _digests(leaves: list[Leaf], grids: list[tuple[float, np.ndarray]]) -> dict[str, str]:
    digests: dict[str, Any] = defaultdict(hashlib.sha256)
    waiting = iter(grids)
    for where, leaf in leaves:
        if isinstance(leaf, str):
            digests[where].update(repr(leaf).encode())
        else:
            step, is_shifted = next(waiting)
            squares = np.round(leaf / step + 0.5 * is_shifted) + 0.0  # which turns -0 into 0
            digests[where].update(np.nan_to_num(squares, nan=0.5).astype("<f8").tobytes())
    return {where: digest.hexdigest() for where, digest in digests.items()}
