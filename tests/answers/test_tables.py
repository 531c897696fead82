"""Tables cross the wall whole, are compared fairly, and can be sealed."""

import contextlib
import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.answers.showing import literal, show
from autograder.authoring import Wrong, any_order, choice, close, compare, sealing, table
from autograder.data import codec

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
DAYS = pd.to_datetime(["2026-03-07 09:30", None, "2026-03-09 00:00"])
COLUMNS = {
    "floats": [1.5, np.nan, -2.0],
    "integers": [3, 1, 2],
    "flags": [True, False, True],
    "text": ["é", None, ""],
    "strings": pd.array(["a", None, "b"], "string"),
    "nullable": pd.array([1, None, 3], "Int64"),
    "maybe": pd.array([True, None, False], "boolean"),
    "categories": pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True),
    "bins": pd.cut([1, 5, 9], [0, 4, 10]),
    "dates": DAYS,
    "zoned": DAYS.tz_localize("America/New_York"),
    "offset": DAYS.tz_localize(datetime.timezone(datetime.timedelta(hours=2))),
    "spans": DAYS - DAYS[0],
    "months": DAYS.to_period("M"),
    "days": [datetime.date(2026, 1, 1), None, datetime.date(2026, 1, 2)],
    "mixed": [1, "one", (1, 2)],
}
EVERYTHING = pd.DataFrame(COLUMNS)
names = st.lists(st.sampled_from(list(COLUMNS)), unique=True, max_size=5)
labels = st.lists(st.sampled_from(["integers", "text", "bins", "zoned"]), unique=True, max_size=2)
frames = st.builds(
    lambda shown, index, rows: (EVERYTHING.set_index(index, drop=False) if index else EVERYTHING)[
        shown
    ].iloc[:rows],
    names,
    labels,
    st.integers(0, 3),
)


def crossed(value):
    return codec.decode(codec.encode(value))


@quick
@given(frames)
def test_a_table_comes_back_as_it_went_and_is_judged_right(frame):
    is_whole = len(frame) == 3  # otherwise its index may have levels that it does not use
    pd.testing.assert_frame_equal(crossed(frame), frame, check_index_type=is_whole)
    for judge in (close(), table(any_order=True)):
        judge(crossed(frame), frame)
        sealing.verify(judge, frame, crossed(sealing.seal(judge, frame)))


@pytest.mark.parametrize("name", COLUMNS)
def test_every_kind_of_column_crosses_and_a_change_in_it_is_seen(name):
    series = EVERYTHING[name]
    pd.testing.assert_series_equal(crossed(series), series)
    compare(crossed(series.iloc[0]), crossed(series.iloc[0]))
    other = series.iloc[[1, 0, 2]].reset_index(drop=True)
    with pytest.raises(Wrong):
        compare(other, series)
    with pytest.raises(Wrong):
        sealing.verify(close(), other, sealing.seal(close(), series))


@settings(quick, max_examples=300)
@given(frames, st.data())
def test_a_damaged_table_is_refused_or_can_be_judged_and_shown(frame, data):
    damaged = bytearray(codec.encode(frame))
    damaged[data.draw(st.integers(4, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(codec.Malformed):
        got = codec.decode(bytes(damaged))
        assert show(got)
        with contextlib.suppress(Wrong):
            compare(got, frame)


SUGAR = pd.DataFrame({"sugar": [9.0, 3.0], "fibre": [1, 4]}, ["pops", "bran"])


@pytest.mark.parametrize(
    ("got", "said"),
    [
        (SUGAR.drop(columns="fibre"), "lacks the column 'fibre'"),
        (SUGAR.rename(columns={"sugar": "Sugar"}), "should not have the column 'Sugar'"),
        (SUGAR[["fibre", "sugar"]], "in the order 'sugar', 'fibre'"),
        (SUGAR.head(1), "lacks the row 'bran'"),
        (SUGAR.iloc[::-1], "its row labels"),
        (SUGAR.assign(fibre=[1, 5]), "column 'fibre', in 1 of 2 rows: in the row labelled 'bran'"),
        (SUGAR.assign(sugar=[9, None]), "should be 3, but is missing"),
        (SUGAR.astype(str), "should be 9, but is '9.0'"),
        (SUGAR.to_numpy(), "should be a DataFrame"),
    ],
)
def test_the_judge_says_what_differs(got, said):
    with pytest.raises(Wrong) as wrong:
        compare(got, SUGAR)
    assert said in wrong.value.detail


@pytest.mark.parametrize(
    ("got", "options"),
    [
        (SUGAR.iloc[::-1], {"any_order": True}),
        (SUGAR[["fibre", "sugar"]], {"any_column_order": True}),
        (SUGAR.set_axis(["a", "b"], axis=1), {"any_names": True}),
        (SUGAR.reset_index(drop=True), {"index": False}),
    ],
)
def test_an_author_can_free_the_order_the_names_or_the_index(got, options):
    table(**options)(got, SUGAR)
    sealing.verify(table(**options), got, sealing.seal(table(**options), SUGAR))
    for judge, wrong in ((table(), got), (table(**options), got * 2)):
        with pytest.raises(Wrong):
            judge(wrong, SUGAR)


def test_a_table_as_an_argument_is_shown_as_python():
    pd.testing.assert_frame_equal(eval(literal(SUGAR)), SUGAR)


@quick
@given(st.floats(-1e9, 1e9), st.floats(-1, 1))
def test_a_seal_takes_rounding_and_nothing_more(number, error):
    sealed = crossed(sealing.seal(close(), number))
    slack = 1e-6 + 1e-5 * abs(number)
    if number != round(number):
        sealing.verify(close(), number + 0.99 * error * slack, sealed)
    with pytest.raises(Wrong):
        sealing.verify(close(), number + 7 * slack, sealed)


@pytest.mark.parametrize(
    ("judge", "right", "also", "wrong"),
    [
        (close(), "bran", np.str_("bran"), "Bran"),
        (close(), {"bran", "pops"}, ["pops", "bran"], {"bran"}),
        (close(), {"bran": (3, [0.5])}, {"bran": [3.0, np.array([0.5])]}, {"bran": (4, [0.5])}),
        (close(), 1_000_001, 1_000_001.0, 1_000_002),
        (any_order, ["bran", "pops", "bran"], ["bran", "bran", "pops"], ["bran", "pops"]),
        (choice("bran", "pops"), "bran", "POPS", "oats"),
    ],
)
def test_a_seal_does_not_hold_the_answer(judge, right, also, wrong):
    sealed = sealing.seal(judge, right)
    sealing.verify(judge, also, sealed)
    assert b"pops" not in codec.encode(sealed)
    with pytest.raises(Wrong):
        sealing.verify(judge, wrong, sealed)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [(0.375, 0.5), (42, 43), ("bran", "pops"), ({"bran", "pops"}, {"oats"}), ((3, 0.5), (4, 0.5))],
)
def test_a_handout_cannot_tell_a_small_value_from_another(right, wrong):
    given = crossed(sealing.for_handout(sealing.seal(close(), right)))
    assert given == crossed(sealing.for_handout(sealing.seal(close(), wrong)))
    with pytest.raises(Wrong):
        sealing.verify(close(), None, given)


@pytest.mark.parametrize(("rows", "message"), [(2, "not the right value"), (5, "wrong in.*c")])
def test_a_handout_names_only_a_column_that_cannot_be_guessed(rows, message):
    right = pd.DataFrame(np.random.default_rng(0).random((rows, 3)), columns=list("abc"))
    given = crossed(sealing.for_handout(sealing.seal(close(), right)))
    sealing.verify(close(), right, given)
    with pytest.raises(Wrong, match=message):
        sealing.verify(close(), right.assign(c=0.5), given)


@pytest.mark.parametrize(("judge", "value"), [(lambda got, expected: None, 3), (close(), True)])
def test_a_public_check_that_would_give_a_variable_away_is_refused(judge, value):
    with pytest.raises(TypeError, match="answer"):
        sealing.seal(judge, value)


def test_a_table_past_a_limit_is_too_large_before_it_is_sent(monkeypatch):
    """The judge would refuse it too, but as a forgery, which reads as a crash."""
    monkeypatch.setattr("autograder.data.tables.MAX_COLUMNS", 5)
    monkeypatch.setattr("autograder.data.tables.MAX_CATEGORIES", 5)
    for value in (pd.Categorical(range(6)), [pd.Series([1])] * 3):
        with pytest.raises(codec.TooLarge):
            codec.encode(value)
