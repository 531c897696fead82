"""The value counts, not its container, and nothing is broadcast."""

from collections import Counter

import numpy as np
import pytest

from autograder.authoring import Wrong, any_order, as_indices, as_number, at_most, close, compare
from autograder.data.codec import Opaque

VECTOR = np.array([1, 1, 1])


def verdict(judge, *arguments):
    try:
        judge(*arguments)
    except Wrong as wrong:
        return wrong.kind
    return "right"


@pytest.mark.parametrize(
    ("got", "expected", "kind"),
    [
        ([1, 1, 1], VECTOR, "right"),
        (np.timedelta64(1, "Y"), np.timedelta64(365, "D"), "type"),
        ((1.0, 1.0, 1.0), VECTOR, "right"),
        (np.ones((3, 1)), VECTOR, "right"),
        ([np.ones(1)] * 3, VECTOR, "right"),
        ([np.ones(1), 1, 1.0], VECTOR, "right"),
        (np.ones((1, 3)), VECTOR, "shape"),
        (np.ones((3, 3)), VECTOR, "shape"),
        (1, VECTOR, "shape"),
        (1, np.ones(1), "shape"),
        ([], VECTOR, "shape"),
        ([[1], [1, 1], [1]], VECTOR, "shape"),
        (["1", "1", "1"], VECTOR, "type"),
        (None, VECTOR, "type"),
        (Opaque("Yes"), VECTOR, "type"),
        ([1, 1, np.nan], VECTOR, "value"),
        ([1, 1, 10**400], VECTOR, "value"),
        (np.array(2.0), 2, "right"),
        (np.array([[2]]), 2.0, "right"),
        (np.float32(0.1).item(), 0.1, "right"),
        (0.1001, 0.1, "value"),
        (np.ones(2), 1.0, "shape"),
        (1, True, "right"),
        (2, True, "value"),
        (np.inf, np.inf, "right"),
        (10**400, np.inf, "value"),
        (1.0, np.inf, "value"),
        (2**2000, 2**2000, "right"),
        (2**2000 + 1, 2**2000, "value"),
        (np.inf, 2**2000, "value"),
        (10**9 + 1, 10**9, "value"),
        (np.array([1.0, 2.0]), (1.0, 2.0), "right"),
        ((1.0,), (1.0, 2.0), "shape"),
        ({"a": 1.0}, {"a": 1}, "right"),
        ({"b": 1}, {"a": 1}, "value"),
        ([2, 1], {1, 2}, "right"),
        ("a", "b", "value"),
    ],
)
def test_compare(got, expected, kind):
    assert verdict(compare, got, expected) == kind


@pytest.mark.parametrize(
    ("got", "kind"), [({3, 1}, "right"), (np.array([[3], [1]]), "right"), ([1, 1], "value")]
)
def test_any_order(got, kind):
    assert verdict(any_order, got, np.array([1, 3])) == kind


@pytest.mark.parametrize(
    ("got", "kind"), [(99, "right"), (100.9, "right"), (101.1, "value"), (np.nan, "value")]
)
def test_a_bound(got, kind):
    assert verdict(at_most(as_number, slack=0.01), got, 100.0) == kind


@pytest.mark.parametrize(
    ("got", "kind"),
    [
        ([], "right"),
        ([2.0], "right"),
        ([1, np.array([2])], "right"),
        ([0.5], "value"),
        ([-1], "value"),
        (np.ones(3, bool), "type"),
    ],
)
def test_indices(got, kind):
    assert verdict(as_indices, got, 3) == kind


@pytest.mark.parametrize(
    ("got", "share"),
    [
        (([2, 3], 8, True), 0.75),
        (([2, 4], 7, True), 0.5),
        (("junk", 7, False), 0.25),
        (([0, 0], 0, True), 0),  # a guess alone earns nothing
        (([2, 3], 7), 0),
    ],
)
def test_each_right_part_earns_its_share(got, share):
    judge = close(parts={"w": 2, "updates": 1, "converged": 1})
    with pytest.raises(Wrong) as raised:
        judge(got, (np.array([2.0, 3.0]), 7, True))
    assert raised.value.credit == share


def test_a_part_needs_a_weight_above_zero():
    with pytest.raises(ValueError, match="above 0"):
        close(parts={"w": 1, "b": 0})


def test_a_dict_among_items_counts_whatever_its_class_and_order():
    assert verdict(any_order, [Counter(b=2, a=1.0)], [dict(a=1, b=2)]) == "right"
    assert verdict(any_order, [Counter(a=VECTOR, b=1)], [dict(a=1, b=1)]) == "value"
