"""What the generated files say, before any test is tried."""

import ast
import json
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4

from autograder.course import find_course
from autograder.data.errors import UserError
from autograder.importing import doctests, snippets
from autograder.importing.check_files import share_points
from autograder.importing.command import read_original
from autograder.importing.conversion import Conversion
from autograder.importing.original import OriginalTest
from tests.importing.notebooks import (
    answer_cell,
    code,
    converted,
    graded_cell,
    marks,
    new_course,
    otter_question,
    otter_settings,
    save,
    text_of,
)

GIVEN = "import numpy as np\nimport matplotlib.pyplot as plt\n\nRATE = 2\nROWS = [1, 2]"
ANSWER = """
def scale(x):
    return RATE * x

def roll():
    return np.random.rand()

class Point:
    def __eq__(self, other):
        return True

value = 3
"""


def last_test(folder, *tests, file="public.py"):
    cells = [graded_cell(f"t{number}", 1, test) for number, test in enumerate(tests)]
    conversion = converted(folder, code(GIVEN), answer_cell("a", ANSWER), cells)
    return list(conversion.drafts.values())[-1], text_of(conversion, file)


@pytest.mark.parametrize(
    "test, why",
    [
        ("assert scale(2) == 4", ""),
        ("assert type(value) == int and value is not None", ""),
        ("assert 'value' in dir()", ""),
        ("np.random.seed(1)\nx = np.random.rand()\nassert scale(x) == 2 * x", ""),
        ("RATE = 2\nassert scale(1) == 2", "it replaces RATE"),
        ("del roll\nassert scale(1) == 2", "it replaces roll"),
        ("sum = None\nassert scale(1) == 2", "it replaces sum"),
        ("np.multiply = None\nassert scale(1) == 2", "it patches a module"),
        ("from unittest import mock\nwith mock.patch('os.getcwd'):\n    scale(1)", "a mock"),
        ("import inspect\nassert 'for' not in inspect.getsource(scale)", "the student's code"),
        ("import sys, io\nsys.stdout = io.StringIO()\nscale(1);", "captures"),
        ("assert not hasattr(scale, '__wrapped__')", "it looks at __wrapped__"),
        ("assert type(value) != Point", "the type of an object"),
        ("assert scale(ROWS) is not ROWS", "which object"),
        ("assert not Point() == 3", "operators"),
        ("scale(1)\nassert not plt.gca().lines", "a figure"),
        ("np.random.seed(1)\nassert 0 <= roll() < 1", "it seeds"),
        ("import os\nassert not os.path.exists('out.txt') and value", "files"),
        ("assert 'helper' not in dir()", "the student's code"),
    ],
)
def test_a_test_that_needs_the_students_process_goes_beside(tmp_path, test, why):
    draft, text = last_test(tmp_path, test)
    assert why in draft.why_beside and bool(why) == ("beside=True" in text)


def test_helpers_and_constants_are_copied_so_that_a_student_cannot_redefine_them(tmp_path):
    earlier = "def near(a, b):\n    return np.isclose(a, b)\n\nwanted = 2 * RATE\nassert value"
    draft, text = last_test(tmp_path, earlier, "assert near(scale(ROWS[1]), wanted)")
    assert draft.parameters == ("scale",)
    assert "\nimport numpy as np\n" in text and "\ndef near(a, b):" in text
    assert "    RATE = 2\n    ROWS = [1, 2]\n    wanted = 2 * RATE\n" in text


def test_a_given_value_that_must_stay_unchanged_is_the_students(tmp_path):
    draft, _ = last_test(tmp_path, "scale(ROWS)\nassert ROWS == [1, 2]")
    assert draft.parameters == ("scale", "ROWS")


def test_nose_becomes_unittest(tmp_path):
    _, text = last_test(tmp_path, "from nose.tools import assert_equal\nassert_equal(value, 3)")
    assert "nose" not in text and "assert_equal = unittest.TestCase().assertEqual" in text


def test_a_test_cell_that_later_cells_need_stays_in_the_starter(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\nassert value != 77\n### END HIDDEN TESTS"
    conversion = converted(
        tmp_path,
        answer_cell("a", "value = 3"),
        graded_cell("first", 1, f"rows = [value, 4]\n{hidden}"),
        answer_cell("b", "total = sum(rows)"),
        graded_cell("second", 1, "assert total == 7"),
    )
    starter = text_of(conversion, "starter.ipynb")
    assert "rows = [value, 4]" in starter and "77" not in starter and "total == 7" not in starter


def test_the_courses_own_delimiters_keep_its_secrets(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c.ClearHiddenTests.begin_test_delimeter = 'SECRET'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'OPEN'\n"
    )
    _, public = last_test(tmp_path, "assert value\n# SECRET\nassert value != 77\n# OPEN")
    assert "assert value" in public and "77" not in public


def test_written_answers_keep_their_marks_and_lose_their_solutions(tmp_path):
    answer = v4.new_markdown_cell(
        "![](attachment:a.png)", metadata=marks("why", grade=True, solution=True, points=2)
    )
    answer.attachments = {"a.png": {"image/png": "U0VDUkVU"}}
    scheme = "Prove it.\n=== BEGIN MARK SCHEME ===\nBy induction.\n=== END MARK SCHEME ==="
    task = v4.new_markdown_cell(scheme, metadata=marks("cell-0123456789ab", task=True, points=4))
    conversion = converted(tmp_path, v4.new_markdown_cell("Why?"), answer, task)
    starter = text_of(conversion, "starter.ipynb")
    found = [c["metadata"].get("numgrade") for c in json.loads(starter)["cells"]]
    assert found == [None, {"written": "why"}, None, {"written": "q2"}]
    assert "U0VDUkVU" not in starter and "induction" not in starter
    assert "By induction." in text_of(conversion, "written/q2.md")
    chosen = tomllib.loads(text_of(conversion, "settings.toml"))
    assert chosen["written"] == {"why": {"points": 2}, "q2": {"points": 4}}
    assert chosen["aliases"] == {"q2": "cell-0123456789ab"}


def test_only_the_files_that_the_notebook_names_are_handed_out(tmp_path):
    files = {"helper.py": "NAME = 'b.csv'", "b.csv": "", "data/a.csv": "", "marks.csv": ""}
    for name, text in files.items():
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "source" / name).write_text(text)
    cells = (
        answer_cell("a", "import helper\nx = open('data/a.csv')"),
        graded_cell("t", 1, "assert x"),
    )
    original = converted(tmp_path, *cells).original
    assert sorted(original.files) == ["b.csv", "data/a.csv", "helper.py"]
    assert "marks.csv" in "".join(original.notes)


def test_what_nbgrader_withholds_stays_secret(tmp_path, monkeypatch):
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.ignore += ['key*']")
    folder = tmp_path / "source/hw"
    test = graded_cell("t", 1, "import key\nassert key.f('data/a.csv') == x")
    save(folder / "hw.ipynb", answer_cell("a", "x = 1"), test)
    for name in ("key.py", "data/a.csv", "data/keys/b.csv", "data/worked.ipynb"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("")
    monkeypatch.chdir(folder / "data")
    original = read_original(Path("../hw.ipynb"))
    assert list(original.files) == ["data/a.csv"]
    assert sorted(original.secret_files) == ["data/keys/b.csv", "data/worked.ipynb", "key.py"]


def test_a_linked_folder_of_data_comes_along(tmp_path):
    for folder in ("source/data", "store"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "store/a.csv").write_text("1")
    (tmp_path / "source/data/raw").symlink_to(tmp_path / "store")
    (tmp_path / "store/loop").symlink_to(tmp_path / "store")
    cells = answer_cell("a", "x = open('data/raw/a.csv')"), graded_cell("t", 1, "assert x")
    assert converted(tmp_path, *cells).original.files == {"data/raw/a.csv": b"1"}


def test_a_test_cell_loses_its_mark_scheme_and_idle_magic(tmp_path):
    scheme = "# BEGIN MARK SCHEME\n# Accept 77\n# END MARK SCHEME"
    _, public = last_test(tmp_path, f"%%capture\nassert value\n{scheme}")
    assert "assert value" in public and "77" not in public


def test_one_odd_test_spoils_no_other(tmp_path):
    tests = ["assert x  # \0 HALF", "if x:\n    from os import *", "await x"]
    cells = [graded_cell(f"t{number}", 1, test) for number, test in enumerate(tests)]
    path = save(tmp_path / "hw.ipynb", answer_cell("a", "x = 1"), cells, code("await x"))
    path.write_text(path.read_text().replace("HALF", r"\ud800"))
    conversion = Conversion(read_original(path), "hw", find_course(new_course(tmp_path)))
    assert [test.question for test in conversion.left_out] == ["t1", "t2"]
    assert "assert x" in ast.unparse(ast.parse(text_of(conversion, "public.py")))


@pytest.mark.slow
def test_a_solution_outside_a_block_is_not_handed_out(tmp_path):
    question = otter_question("q1", "y = x", code("y", "77"))
    conversion = converted(tmp_path, code("x = 77  # SOLUTION"), question)
    assert "x = ..." in text_of(conversion, "starter.ipynb")
    assert "x = 77" in text_of(conversion, "reference.ipynb")


@pytest.mark.slow
def test_a_test_function_that_otter_would_skip_is_named(tmp_path):
    tests = [code(f"def test_x(x):\n    assert x > {n}") for n in (0, 1)]
    question = otter_question("q1", "x = 2", *tests, settings="manual: true\npoints: [1, 2]")
    original = converted(tmp_path, otter_settings("tests: {ok_format: false}"), question).original
    assert [test.points for test in original.tests] == [1, 2]
    assert [cells for note, cells in original.notes.items() if "same name" in note] == [[9]]


@pytest.mark.parametrize(
    "cell, message",
    [
        (answer_cell("b", "### BEGIN SOLUTION\nx = 1"), "cell 2: BEGIN SOLUTION has no END"),
        (graded_cell("u", 1, "# BEGIN HIDDEN TEST\n1\n# END HIDDEN TESTS"), "cell 2: END HIDDEN"),
        (code("# BEGIN HIDDEN TESTS\nx = 1\n# END HIDDEN TESTS"), "cell 2: it has hidden tests"),
        (graded_cell("t", 1, "assert 2"), "cell 2: a graded cell needs an ID of its own"),
        (graded_cell("../u", 1, "assert 2"), "cell 2: a graded cell needs an ID of its own"),
        (graded_cell("u", 10**400, "assert 2"), "cell 2: its points must be a number"),
        (graded_cell("u", 1e300, "assert 2"), "cell 2: its points must be a number"),
        (graded_cell("u", "many", "assert 2"), "cell 2: its points must be a number"),
    ],
)
def test_a_slip_is_named_with_its_cell(tmp_path, cell, message):
    with pytest.raises(UserError, match=message):
        converted(tmp_path, graded_cell("t", 1, "assert 1"), cell)


@pytest.mark.parametrize(
    "example, shown, wanted",
    [
        ("np.isclose(x, 2)", "np.True_", "assert np.isclose(x, 2)"),
        ("x > 1 or y > 1", "False", "assert not (x > 1 or y > 1)"),
        ("answer", "True", "assert answer == True"),
        ("is_prime(7)", "True", "assert is_prime(7) == True"),
        ("x.mean(), s", "(np.float64(0.5), np.str_('a'))", "assert (x.mean(), s) == (0.5, 'a')"),
        (
            "y = 1  # kept\nx[y]",
            "array([1, 2])",
            'y = 1  # kept\nassert repr(x[y]) == "array([1, 2])"',
        ),
        ("x == 1", None, "assert x == 1"),
        ("np.testing.assert_equal(x, 1)", None, "np.testing.assert_equal(x, 1)"),
    ],
)
def test_a_saved_output_becomes_an_assertion(example, shown, wanted):
    assert doctests.phrase(example, code(example, shown))[0].code == wanted


def test_indenting_leaves_a_long_string_as_it_is():
    inside = ast.parse("if True:\n" + snippets.indent('x = """a\n  b"""\ny = 1'))
    assert ast.literal_eval(inside.body[0].body[0].value) == "a\n  b"


@settings(derandomize=True, database=None, max_examples=60)
@given(st.integers(1, 400), st.integers(1, 40))
def test_equal_shares_add_up(quarters, count):
    tests = [OriginalTest("q", 1, quarters / 4 / count, False, []) for _ in range(count)]
    shares = share_points(tests).values()
    assert sum(shares) == Decimal(quarters) / 4 and max(shares) - min(shares) <= Decimal("0.0002")
