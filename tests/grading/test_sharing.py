"""A used worker gives the result that fresh ones give, and spares their start."""

import pytest

from autograder.grading.staff import open_marker
from tests.answers.homework import question, write_course
from tests.support import lost

DOUBLE = "def double(x):\n    return 2 * x\n"
QUADRUPLE = "def quadruple(x):\n    return double(double(x))\n"
OCTUPLE = "def octuple(x):\n    return double(quadruple(x))\n"
FUNCTIONS = DOUBLE + QUADRUPLE + OCTUPLE
VARIABLES = "four = quadruple(1)\nfive = four + 1\n"
WRONG_DOUBLE = FUNCTIONS.replace("2 * x", "3 * x")
CHECK = """
@check("{0}", points=1)
def {0}_is_right{2}():
    "Is right."
    {1}
"""


def checks(names, body="", suffix=""):
    return "".join(CHECK.format(name, body, suffix) for name in names.split())


PUBLIC = checks("double quadruple octuple", "return [dict(x=1), dict(x=2)]")
HIDDEN = checks("double quadruple octuple", "return dict(x=4242)", "_in_secret")


@pytest.fixture(scope="module")
def functions(tmp_path_factory):
    with open_marker(write_course(tmp_path_factory.mktemp("f"), FUNCTIONS, PUBLIC, HIDDEN)) as each:
        yield each


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder, public = tmp_path_factory.mktemp("b"), PUBLIC + checks("four five")
    with open_marker(write_course(folder, FUNCTIONS + VARIABLES, public, HIDDEN)) as each:
        yield each


def compared(marker, work):
    """The result, which must be that of fresh workers, and how many workers it took."""
    files, started = {"hw.py": work.encode()}, []
    fresh = marker.result_of(marker.runs_of(marker.reader.read(files)))
    start = marker.launcher.start
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(marker.launcher, "start", lambda *terms: started.append(1) or start(*terms))
        assert marker.mark(files) == fresh
    return fresh, len(started)


def test_follow_through_takes_no_worker_of_its_own(functions):
    result, workers = compared(functions, WRONG_DOUBLE)
    assert lost(result) == {"double"} and workers == 1
    assert question(result, "octuple").stood_in == ("double", "quadruple")


def test_a_question_that_help_does_not_mend_is_shown_whole(functions):
    result, _ = compared(functions, WRONG_DOUBLE.replace("(quadruple(x))", "(quadruple(x)) + 1"))
    assert lost(result) == {"double", "octuple"}
    assert [each.failure.kind for each in question(result, "octuple").checks] == ["value"] * 2


def test_an_answer_that_passes_as_it_stood_at_its_check_is_not_said_to_need_help(functions):
    first = "def quadruple(x):\n    return 4 * x\ngrader.check('quadruple')\n"
    result, _ = compared(functions, first + WRONG_DOUBLE)
    assert lost(result) == {"double"} and not question(result, "quadruple").stood_in


def test_the_worker_that_ran_the_file_for_its_variables_confirms_its_functions(both):
    result, workers = compared(both, FUNCTIONS + VARIABLES)
    assert lost(result) == set() and workers == 1


@pytest.mark.parametrize(
    ("work", "losses"),
    [
        (WRONG_DOUBLE + VARIABLES, {"double"}),
        (WRONG_DOUBLE + VARIABLES.replace("+ 1", "+ 2"), {"double", "five"}),
        (FUNCTIONS.replace("(double(x))", "(x)") + VARIABLES, {"quadruple"}),
        (FUNCTIONS.replace("2 * x", "2 * x if x < 99 else 0") + VARIABLES, {"double"}),
    ],
)
def test_wrong_functions_and_variables_that_rest_on_each_other(both, work, losses):
    assert lost(compared(both, work)[0]) == losses


def test_a_failure_that_the_rest_of_the_file_causes_brings_on_no_help(both):
    """Only where warnings are errors does `quadruple` fail."""
    work = """
import warnings
import numpy as np
def double(x):
    return 2 * x if x < 99 else 2 * x + 1 + np.size(np.nanmean([]))
def quadruple(x):
    return 4 * x + 0 * double(x)
def octuple(x):
    return 8 * x
warnings.simplefilter("error")
"""
    result, _ = compared(both, work + VARIABLES)
    assert lost(result) == {"double"} and not question(result, "quadruple").stood_in


@pytest.mark.slow
def test_an_option_of_pandas_counts_in_a_fresh_worker_too(tmp_path):
    reference = "def scaled(table):\n    return table * 2\nfour = 4\n"
    public = (
        checks("four")
        + """
import pandas as pd

@check("scaled", points=1, unchanged=True)
def scales():
    "Doubles."
    return dict(table=pd.DataFrame({"a": [1.0, 2.0]}))
"""
    )
    work = """
import pandas as pd
pd.set_option("mode.copy_on_write", True)
def scaled(table):
    own = table[:]
    own.iloc[:, 0] *= 2
    return own
four = 4
"""
    with open_marker(write_course(tmp_path, f"import pandas\n{reference}", public)) as marker:
        assert lost(compared(marker, work)[0]) == set()
