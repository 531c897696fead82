"""A variable's public check knows a right value when it sees one, and cannot tell what it is.

It holds the value's form, and a digest of each part, such as a column. Numbers are rounded to a
grid first. Each one's grid is shifted, if need be, so that the right value is well inside a square.

Whoever has a digest can try values until one fits. So a handout gets none of a part that is small.
"""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring import judges, values
from autograder.authoring.checks import Function
from autograder.authoring.judges import Choice, Close, Table
from autograder.authoring.values import Wrong
from autograder.data.codec import is_from_pandas

NOT_CONFIRMED = "Its form is right. Its value is only checked when it is graded."
_SAFE_BITS = 40
_NUMBER_BITS = 10  # at most: a share of 178 rows has few likely values, however many its digits

Leaf = tuple[str, np.ndarray | str]  # the name of its part, and some numbers or a text
Grid = tuple[float, np.ndarray]  # its step, and which numbers' squares are shifted


class Seal(NamedTuple):
    """It comes out of the codec as a plain tuple."""

    form: tuple[Any, ...]
    grids: dict[str, list[Grid]] = {}  # by part
    digests: dict[tuple[str, ...], str] = {}  # of one part, or of several together
    bits: dict[str, float] = {}  # by part: how hard it is to guess


def seal(judge: Function, expected: Any) -> Seal:
    """It raises TypeError if the check would give the value away."""
    if isinstance(judge, Choice):
        return Seal(("choice", not isinstance(expected, (set, frozenset, list, tuple))))
    if not (isinstance(judge, (Close, Table)) or judge is judges.any_order):
        raise TypeError("this judge would put the answer in the handout. Move it to hidden.py")
    if isinstance(expected, bool):
        raise TypeError("two tries would give the answer away. Use judge=choice(True, False)")
    rules = _rules(judge)
    form = ("set",) if judge is judges.any_order else _form(expected, rules)
    parts = _parts(expected, form, rules)
    grids = {
        name: [_grid(leaf, rules) for leaf in leaves if isinstance(leaf, np.ndarray)]
        for name, leaves in parts.items()
    }
    digests: dict[tuple[str, ...], str]
    digests = {(name,): _digest(parts[name], grids[name]) for name in parts}
    return Seal(form, grids, digests, {name: sum(map(_bits, parts[name])) for name in parts})


def for_handout(sealed: Seal) -> Seal:
    """Small parts share one digest or, if they could be guessed even together, have none."""
    form, grids, digests, bits = sealed
    small = tuple(name for name in bits if bits[name] < _SAFE_BITS)
    kept = {names: digests[names] for names in digests if bits[names[0]] >= _SAFE_BITS}
    if sum(bits[name] for name in small) >= _SAFE_BITS:
        kept[small] = _joined(digests[name,] for name in small)
    return Seal(form, {name: grids[name] for names in kept for name in names}, kept)


def is_withheld(sealed: Seal) -> bool:
    """Whether a handout gets no digest of some part of it."""
    return len(for_handout(sealed).grids) < len(Seal(*sealed).grids)


def verify(judge: Function, got: Any, sealed: Seal) -> None:
    """Raise `Wrong` unless it is the sealed value or, for a choice, one that could be."""
    form, grids, digests, _ = sealed
    if isinstance(judge, Choice):
        judge.read(got, is_single=form[1])
        return
    with values.refusing_oddities("the answer"):
        parts = _parts(got, form, _rules(judge))
        found = {name: _digest(parts[name], grids[name]) for name in grids}
    for names, digest in digests.items():
        if _joined(found[name] for name in names) != digest:
            where = names[0] if len(names) == 1 else ""
            part = f"is wrong in {where}" if where else "is not the right value"
            raise Wrong(f"the answer has the right form, but {part}", where=where)
    if parts.keys() - grids.keys():
        values.remarks.get(set()).add(NOT_CONFIRMED)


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


def _parts(value: Any, form: tuple[Any, ...], rules: Table) -> dict[str, list[np.ndarray | str]]:
    parts = defaultdict(list)
    for name, leaf in _leaves(value, form, "the answer", rules):
        parts[name].append(leaf)
    return parts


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


def _grid(numbers: np.ndarray, rules: Table) -> Grid:
    """One step for all, so that it tells nothing of any one number."""
    finite = numbers[np.isfinite(numbers)]
    is_whole = np.array_equal(finite, np.round(finite))
    slack = rules.atol + rules.rtol * np.max(np.abs(finite), initial=0)
    step = 2.0 ** math.ceil(math.log2(4 * max(slack, 1e-300)))
    step = min(step, 0.5) if is_whole else step  # a count that is one out is wrong
    with np.errstate(all="ignore"):
        return step, np.abs(numbers / step - np.round(numbers / step)) > 0.25


def _bits(leaf: np.ndarray | str) -> float:
    """A low estimate, since the student has the data. A word counts as a choice of two."""
    if isinstance(leaf, str):
        return len(re.findall(r"\w+", leaf))
    finite = leaf[np.isfinite(leaf)].astype(float)
    whole = np.minimum(np.log2(np.abs(finite) + 1), _NUMBER_BITS)
    return float(np.where(finite == np.round(finite), whole, _NUMBER_BITS).sum())


def _digest(leaves: list[np.ndarray | str], grids: list[Grid]) -> str:
    digest, waiting = hashlib.sha256(), iter(grids)
    for leaf in leaves:
        if isinstance(leaf, str):
            digest.update(repr(leaf).encode())
        else:
            step, is_shifted = next(waiting)
            squares = np.round(leaf / step + 0.5 * is_shifted) + 0.0  # which turns -0 into 0
            digest.update(np.nan_to_num(squares, nan=0.5).astype("<f8").tobytes())
    return digest.hexdigest()


def _joined(digests: Iterable[str]) -> str:
    """One digest, from which none of several can be told."""
    first, *rest = digests
    return hashlib.sha256("".join([first, *rest]).encode()).hexdigest() if rest else first
