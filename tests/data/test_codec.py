import contextlib
import itertools
from collections import deque, namedtuple
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.data import codec

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
keys = st.none() | st.booleans() | st.integers() | st.integers(2**70, 2**2100) | st.text()
numeric = st.sampled_from([bool, np.int8, np.uint64, np.int64, np.float32, np.float64])
plain = st.recursive(
    keys | st.floats() | arrays.arrays(numeric, arrays.array_shapes(min_dims=0, min_side=0)),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=12,
)
trees = st.recursive(
    st.integers(-5, 2**40)
    | st.sampled_from(["array", "int", "dict", "set", "object", "<f8", "list"]),
    st.lists,
)


def message(tree, tail=b""):
    body = msgspec.msgpack.encode(tree)
    return len(body).to_bytes(4, "big") + body + tail


@quick
@given(plain)
def test_plain_data_comes_back_as_it_went(value):
    assert repr(codec.decode(codec.encode(value))) == repr(value)


@quick
@given(plain, st.data())
def test_a_damaged_message_is_plain_data_or_refused(value, data):
    damaged = bytearray(codec.encode(value))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(codec.Malformed):
        again = codec.encode(codec.decode(bytes(damaged)))
        assert len(again) <= 2 * len(damaged) + 20


@quick
@given(trees)
def test_a_forged_tree_is_plain_data_or_refused(tree):
    with contextlib.suppress(codec.Malformed):
        assert len(codec.encode(codec.decode(message(tree, bytes(64))))) < 2000


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.float32(0.5), 0.5),
        (np.bool_(True), True),
        (Fraction(1, 4), 0.25),
        (range(2), [0, 1]),
        (iter([1]), [1]),
        (deque([1]), [1]),
        ({1: 2}.keys(), [1]),
        (namedtuple("Pair", "a b")(1, 2), (1, 2)),
        ({frozenset({1})}, {frozenset({1})}),
        (np.array([2**70, "a"], dtype=object), [2**70, "a"]),
        (np.array([1], dtype=">i4"), [1]),
        (np.array([0.5], dtype=np.longdouble), [0.5]),
        (np.array([[1, 2], [3, 4]]).T, np.array([[1, 3], [2, 4]])),
        (object(), codec.Opaque("object")),
    ],
)
def test_the_value_crosses_without_its_container(value, expected):
    assert repr(codec.decode(codec.encode(value))) == repr(expected)


@pytest.mark.parametrize(
    "data",
    [
        message(["array", "|O", 1], bytes(8)),
        message(["array", "<f8", 2**40]),
        message(["array", "<f8", 2**40, 0]),
        message(["list", *[["array", "<f8", 200_000, 0]] * 2]),
        message(["set", *(["int", hex(i * (2**61 - 1))] for i in range(2000))]),
        message(["array", "<f8", -1], bytes(8)),
        message(["set", *range(codec.MAX_KEYS + 1)]),
        message(["list", "x" * codec.MAX_TREE_BYTES]),
        (600_001).to_bytes(4, "big") + b"\x92\xa4list" * 100_000 + b"\xc0",
    ],
    ids=[
        "objects",
        "huge",
        "huge but empty",
        "many empty",
        "colliding",
        "negative",
        "many keys",
        "long",
        "deep",
    ],
)
def test_what_would_hurt_the_judge_is_refused(data):
    with pytest.raises(codec.Malformed):
        codec.decode(data)


def test_keys_that_collide_by_chance_cross():
    grid = set(itertools.product(range(-2, 3), repeat=5))  # -1 and -2 have one hash
    assert codec.decode(codec.encode(grid)) == grid


def test_a_huge_integer_is_exact_and_can_be_quoted():
    number = codec.decode(codec.encode(2**20_000))
    assert number == 2**20_000
    assert f"{number} {[number]}".count("an integer of 20001 bits") == 2
