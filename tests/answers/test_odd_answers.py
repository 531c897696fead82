"""No answer may spoil the judge for the next student, exhaust it, or break it."""

import datetime

import numpy as np
import pandas as pd
import pytest

from autograder.authoring import Wrong, any_order, choice, close, sealing
from autograder.data import codec, tables
from tests.answers.homework import grader, write_course
from tests.support import lost

HELD_OUT = """
import pandas as pd
ROWS, TABLE = np.array([[1.0, 2.0]]), pd.DataFrame({"a": [1, 2]})

@test("total", points=1)
def adds(total):
    "Adds."
    assert total(ROWS[:, 1:], TABLE) == 5
"""
TOTAL = (
    "def total(rows, table):\n    answer = rows.sum() + table.a.sum()\n    {}\n    return answer"
)


@pytest.mark.slow
def test_code_that_changes_a_tests_data_does_not_change_it_for_others(tmp_path):
    with grader(write_course(tmp_path, TOTAL.format("pass"), hidden=HELD_OUT)) as grade:
        for change in ("rows *= 0", "table.a += 1", "table.pop('a'); rows += 1", "pass"):
            assert lost(grade(TOTAL.format(change))) == set()


def test_a_long_category_on_many_rows_is_refused_on_both_sides(monkeypatch):
    column = pd.Series(pd.Categorical.from_codes(np.zeros(1000, int), ["x" * 1_000_000]))
    with pytest.raises(codec.TooLarge):
        codec.encode(column)
    with monkeypatch.context() as forging:
        forging.setattr(tables, "_MAX_SPELT_OUT", np.inf)
        forged = codec.encode(column)
    with pytest.raises(codec.Malformed):
        codec.decode(forged)


@pytest.mark.parametrize(
    "judge, expected",
    [(close(), {"a"}), (close(), datetime.date(2020, 1, 1)), (choice("a", "b"), "a")],
)
def test_a_time_before_the_year_1_is_only_wrong(judge, expected):
    early = datetime.datetime(1, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=5)))
    with pytest.raises(Wrong):
        judge({early} if isinstance(expected, set) else early, expected)


def test_rows_in_any_order_can_be_sealed():
    seal = sealing.seal(any_order, [[1, 2], [3, 4]])
    sealing.verify(any_order, np.array([[3, 4], [1, 2]]), seal)
    with pytest.raises(Wrong):
        sealing.verify(any_order, [[2, 1], [3, 4]], seal)


def test_a_sealed_column_of_dates_is_right_in_any_type():
    days = pd.Series(pd.to_datetime(["2020-01-02", "2019-03-04"]))
    seal = sealing.seal(close(), days)
    for same in (days.dt.date, days.astype(object), days.astype("M8[s]")):
        sealing.verify(close(), same, seal)
    with pytest.raises(Wrong):
        sealing.verify(close(), days + pd.Timedelta("1ms"), seal)
