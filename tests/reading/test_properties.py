"""What must never change a score."""

import functools
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.data.results import Status
from tests.reading.samples import CELLS, CLEAN, ENDLESS, FUNCTIONS, notebook, read, script
from tests.support import grade, scores

# One function is wrong, so that a score could move either way.
FLAWED = [cell.replace("b > 0, 1", "b >= 0, 1") for cell in CELLS]
CLEAN_ANSWERS = read(script()).answers

names = st.sampled_from([*FUNCTIONS, "X", "w", "i", "label", "range", "zip", "int"])
templates = st.sampled_from(
    [
        ENDLESS,
        "{0} = input()",
        "{0} = fit({1}, {1}, 10**9)",
        "for {0} in range(10**9):\n    print({1})",
        "del {0}",
        "import seaborn, sys\nsys.exit({0})",
        "np.seterr(all='raise')",
        "%timeit {0}({1})",
        "!echo {0}",
        "print '{0}'",
        "{0} = [{1},",
        "if __name__ == '__main__':\n    {0} = {1}()",
    ]
)
scratch = st.builds(str.format, templates, names, names)
damage = st.sampled_from(["(", ")", "[", '"""', "'''", "'", "\t", "\n", "\n ", "$", "\\", " def "])


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


@functools.cache
def flawed_scores():
    return scores(grade("\n".join(FLAWED)))


@seeded(20)
@given(
    st.lists(st.tuples(st.integers(0, len(FLAWED)), scratch), max_size=6),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_scratch_encoding_and_format_change_no_score(additions, as_notebook, encoding, newline):
    cells = list(FLAWED)
    for position, code in additions:
        cells.insert(position, code)
    text = notebook(cells).decode() if as_notebook else "\n".join(cells).replace("\n", newline)
    assert scores(grade({"hw.py": text.encode(encoding)})) == flawed_scores()


@seeded(150)
@given(st.sampled_from(list(FUNCTIONS)), st.integers(0, 999), damage)
def test_damage_to_one_function_spares_those_that_do_not_call_it(victim, position, inserted):
    code = FUNCTIONS[victim]
    position = 1 + position % (len(code) - 2)
    damaged = read(script(**{victim: code[:position] + inserted + code[position:]}))
    for question, clean in CLEAN_ANSWERS.items():
        if victim not in (question, *clean.reaches):
            needs = damaged.answers[question]
            assert (needs.state, needs.reaches) == ("written", clean.reaches)


@seeded(200)
@given(
    st.sampled_from([b"", b"\xff\xfe", b'{"cells": [', CLEAN.encode()[:600], b"def fit("]),
    st.binary() | st.text("def fit():\n\t\"'\\#%!@=*.[{").map(str.encode),
)
def test_any_bytes_get_a_status(start, rest):
    assert read({"hw.py": start + rest}).status in set(get_args(Status)) - {"grader fault"}
