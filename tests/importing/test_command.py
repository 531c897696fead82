import json

import pytest
from nbformat import v4

from autograder.course import find_course
from autograder.course.scaffold import init_course
from autograder.data.errors import UserError
from autograder.importing.command import import_notebook
from tests.importing.notebooks import (
    answer_cell,
    block,
    code,
    configured,
    filled_in,
    graded_cell,
    grader,
    marks,
    new_course,
    otter_question,
    otter_settings,
    save,
)
from tests.support import scores

SMALL = [answer_cell("a", "x = 2"), graded_cell("t", 1, "assert x == 2")]
HANDOUT = [
    code("# YOUR CODE HERE", **marks("a", solution=True, checksum="0")),
    graded_cell("t", 1, "assert x == 2"),
]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refusal(source, course, name="hw"):
    before = contents(course)
    with pytest.raises(UserError) as raised:
        import_notebook(source, name, course)
    assert contents(course) == before
    return str(raised.value)


@pytest.mark.parametrize(
    "cells, message",
    [
        ([code("x = ..."), code('grader.check("q1")')], "which has the solutions"),
        (HANDOUT, "from nbgrader's source folder"),
        ([v4.new_markdown_cell("```\nBEGIN QUESTION\nname: q1\n```")], "Otter's old format"),
        ([*SMALL, code("y = 2\n" * 200_000)], "1,000,000 characters of code"),
        ([code("x = 1")], "no graded nbgrader cell"),
    ],
)
def test_another_kind_of_notebook_is_told_what_is_needed(tmp_path, cells, message):
    assert message in refusal(save(tmp_path / "hw.ipynb", cells), new_course(tmp_path))


@pytest.mark.parametrize("text", ["", "[]", "print(1)", '{"nbformat": 4, "cells": [{}]}'])
def test_a_damaged_notebook(tmp_path, text):
    (tmp_path / "hw.ipynb").write_text(text)
    assert "not a Jupyter notebook" in refusal(tmp_path / "hw.ipynb", new_course(tmp_path))


def test_another_language(tmp_path):
    source = save(tmp_path / "hw.ipynb", SMALL)
    source.write_text(source.read_text().replace('"python"', '"R"'))
    assert "only Python" in refusal(source, new_course(tmp_path))


def test_nothing_is_overwritten_and_a_ban_is_explained(tmp_path):
    init_course(tmp_path / "course")
    source = save(tmp_path / "hw.ipynb", code("from sklearn.svm import SVC"), SMALL)
    assert "already exists" in refusal(source, tmp_path / "course", "knn")
    assert "uses sklearn, which" in refusal(source, tmp_path / "course")


@pytest.mark.slow
@pytest.mark.parametrize(
    "cells, message",
    [
        (otter_question("q1", "x = 1")[:-1], "cell 1: q1 has no `# END QUESTION`"),
        (
            otter_question("q1", "x = 1") + otter_question("q1", "y = 1"),
            "cell 7: an earlier question is also named q1",
        ),
        (block("QUESTION", settings="points: 1"), "cell 1: a question needs"),
        (otter_question("q1", "x = 1", code("x ==")), "cell 7: Otter Assign can't read this"),
        ([otter_settings("files: [a.csv]"), *otter_question("q1", "x = 1")], "the file a.csv"),
        ([otter_settings("files: a.csv"), *otter_question("q1", "x = 1")], "must be a list"),
        ([otter_settings("requirements: 5"), *otter_question("q1", "x = 1")], "must be a list"),
        ([otter_settings("files: [.]"), *otter_question("q1", "x = 1")], "hw.ipynb itself"),
        ([otter_settings(f"files: [{__file__}]"), *otter_question("q1", "x = 1")], "not in its"),
        ([otter_settings("generate: {seed: a}"), *otter_question("q1", "x = 1")], "a seed must"),
        (otter_question("q1", "x = 1", code("x"), settings="points: .nan"), "cell 7: its points"),
        (otter_question("q1", "x = 1", settings="manual: true\npoints: [1]"), "its points must"),
        ([SMALL[0], graded_cell("t", 1, f"assert {'+'.join('x' * 9000)}")], "nested too deeply"),
        ([SMALL[0], graded_cell("t", 1, "import absent\nassert absent.f(x)")], "Install absent"),
        ([answer_cell("a", "x = ("), SMALL[1]], "begins `x = (` has a syntax error"),
        ([SMALL[0], graded_cell("t", 1, "assert x == 3")], "cell 2 (t, points=1)"),
    ],
)
def test_a_failed_import_leaves_nothing(tmp_path, cells, message):
    assert message in refusal(save(tmp_path / "hw.ipynb", cells), new_course(tmp_path))


@pytest.mark.slow
def test_what_is_lost_is_named_and_the_rest_is_graded(tmp_path):
    course = new_course(tmp_path)
    source = save(
        tmp_path / "hw.ipynb",
        otter_settings("generate: {seed: 5, points_possible: 100}"),
        code("import random\nfrom fractions import *"),
        code("print('A slip, to show an error'"),
        code("8 + '8'"),
        otter_question(
            "half",
            "def half(x):\n    return Fraction(x) / 2  # SOLUTION",
            code("half(3).denominator", "2"),
            code(configured("hidden: true\nfailure_message: Try 9", "half(9) == 4.5"), "True"),
            code("half(2) == 7", "True"),
            settings="points: 3",
        ),
        otter_question(
            2, "roll = random.randrange(1000)  # SOLUTION", code("# HIDDEN\nroll", "637")
        ),
        otter_question("why", v4.new_markdown_cell("Because."), settings="manual: true\npoints: 2"),
    )
    said = import_notebook(source, "hw", course)
    assert "5 of 6 points carried over" in said and "cell 13 (half, points=1)" in said
    assert "`points_possible` is not applied" in said and "The quick audit passes" in said
    assert "# assert half(2) == 7" in (course / "solutions/hw/hidden.py").read_text()
    assert (course / "solutions/hw/written/why.md").read_text() == "Because.\n"
    assert not any(check.hint for check in find_course(course).assignment("hw").hidden_checks)

    handout = course / "student_template/hw.ipynb"
    cells = json.loads(handout.read_text())["cells"]
    (answer,) = (i for i, cell in enumerate(cells) if "numgrade" in cell["metadata"])
    assert "Answer why." in "".join(cells[answer - 1]["source"])
    answers = "def half(x):\n    return Fraction(x, 2)", "roll = random.randint(0, 999)"
    with grader(course) as grade:
        earned = scores(grade(filled_in(handout, tmp_path / "work/hw.ipynb", *answers)))
    assert (earned["half"], earned["2"]) == (2, 1)


@pytest.mark.slow
def test_tests_that_open_files_print_or_build_on_a_wrong_answer(tmp_path, capfd):
    course = new_course(tmp_path)
    helper = "def is_even(n):\n    assert n % 2 == 0\n    print('Well done!')\n"
    source = save(
        tmp_path / "source/hw.ipynb",
        code("import numpy as np"),
        answer_cell("a", "def double(x):\n    return 2 * x"),
        graded_cell("double", 1, "assert double(np.loadtxt('rows.txt')).sum() == 6"),
        answer_cell("b", "four = double(2)"),
        graded_cell("four", 1, "from helper import is_even\nis_even(four)"),
        graded_cell("named", 1, "from helper import is_even\nis_even(len(double.__name__))"),
    )
    (source.parent / "rows.txt").write_text("1\n2\n")
    (source.parent / "helper.py").write_text(helper)
    assert "2  in tests that run in the grader" in import_notebook(source, "hw", course)
    handout = course / "student_template/hw.ipynb"
    with grader(course) as grade:
        assert grade(handout).status == "not attempted"
        for body, earned in {"x + x": 1, "x + 3": 0}.items():
            answers = f"def double(x):\n    return {body}", "four = double(2)"
            result = grade(filled_in(handout, tmp_path / "work/hw.ipynb", *answers))
            assert scores(result) == {"double": earned, "four": 1, "named": 1}
    assert "Well done" not in capfd.readouterr().out


@pytest.mark.slow
def test_follow_through_gives_a_wrong_answer_none_of_its_own_later_tests(tmp_path):
    course = new_course(tmp_path)
    source = save(
        tmp_path / "hw.ipynb",
        code("class Box:\n    size = 3"),
        answer_cell("a", "def double(x):\n    return 2 * x"),
        graded_cell("double", 1, "assert double(1) == 2"),
        graded_cell("again", 1, "assert double(Box.size) == 6"),
        answer_cell("b", "def fourfold(x):\n    return double(double(x))"),
        graded_cell("fourfold", 1, "assert fourfold(1) == 4"),
        graded_cell("negative", 1, "assert fourfold(-1) == -4"),
    )
    import_notebook(source, "hw", course)
    right, wrong = "double(double(x))", "double(double(abs(x)))"
    with grader(course) as grade:
        for body, earned in {right: 1, wrong: 0}.items():
            answers = "def double(x):\n    return x + 7", f"def fourfold(x):\n    return {body}"
            work = filled_in(
                course / "student_template/hw.ipynb", tmp_path / "w/hw.ipynb", *answers
            )
            assert scores(grade(work)) == dict(double=0, again=0, fourfold=1, negative=earned)


@pytest.mark.slow
def test_an_endless_test_is_left_out_and_raises_no_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.importing.conversion._LIMIT_STEPS", (1, 1.5))
    course, endless = new_course(tmp_path), graded_cell("u", 1, "while x:\n    x += 1")
    said = import_notebook(save(tmp_path / "hw.ipynb", SMALL, endless), "hw", course)
    assert "1 of 2 points" in said
    assert "[limits]" not in (course / "assignments/hw/settings.toml").read_text()


def with_hidden(visible, hidden):
    return f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"


TICKET = """
class Ticket:
    sold = 0

    def __init__(self):
        Ticket.sold += {}
        self.number = Ticket.sold
"""


@pytest.mark.slow
@pytest.mark.parametrize("keeps_test_cells", [False, True], ids=["our handout", "nbgrader's"])
def test_a_test_sees_no_state_of_later_cells_or_of_its_own_visible_part(tmp_path, keeps_test_cells):
    def cells(step, squares, cell=with_hidden):
        return [
            answer_cell("a", TICKET.format(step)),
            graded_cell(
                "first",
                2,
                cell("one = Ticket()\nassert Ticket.sold == 1", "assert one.number == 1"),
            ),
            graded_cell("second", 1, "two = Ticket()\nassert (one.number, two.number) == (1, 2)"),
            code("Ticket()"),
            answer_cell("b", "rows = [1, 2]\n\ndef take():\n    return rows.pop()"),
            graded_cell("taking", 2, cell("assert take() == 2", "assert take() == 1")),
            answer_cell("c", f"squares = {squares}"),
            graded_cell("square", 1, cell("got = list(squares)\nassert got", "assert got == [4]")),
        ]

    course = new_course(tmp_path)
    said = import_notebook(save(tmp_path / "hw.ipynb", cells(1, "[4]")), "hw", course)
    assert "6 of 6 points" in said and "The quick audit passes" in said
    with grader(course) as grade:
        for step, squares, earned in [(1, "(n * n for n in [2])", 6), (2, "iter([5])", 2)]:
            work = cells(step, squares, lambda visible, _: visible)
            path = save(tmp_path / "work/hw.ipynb", work)
            if not keeps_test_cells:
                answers = (each.source for each in work if each.metadata.get("nbgrader"))
                own = [each for each in answers if "assert" not in each]
                filled_in(course / "student_template/hw.ipynb", path, *own)
            result = grade(path)
            assert sum(scores(result).values()) == earned
            assert earned < 6 or not any(each.failures for each in result.questions)
