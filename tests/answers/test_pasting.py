"""A failing case can be pasted below the student's code and run, and shows where it differs."""

import contextlib
import copy
import html
import re

import numpy as np
import pandas as pd
import pytest

from autograder.answers.showing import Abridged, show, with_difference
from autograder.authoring import any_order, close, table
from autograder.course import find_course
from autograder.course.planning import make_plan
from autograder.data import codec
from autograder.data.results import SKETCH
from autograder.grading.staff import open_marker
from tests.answers.homework import grader, write_course
from tests.support import ROOT, autograder, grade, reference


def run(call, work):
    """The value of its last line."""
    names = {}
    exec(work, names)
    *lines, last = call.split("\n")
    exec("\n".join(lines), names)
    return eval(last, names)


@pytest.mark.slow
@pytest.mark.parametrize("name", find_course(ROOT).names)
def test_every_case_of_the_course_runs_and_gives_the_expected_answer(name):
    import matplotlib.pyplot as plt

    for question in make_plan(find_course(ROOT).assignment(name)).questions:
        for case in question.cases:
            got = run(case.kind.show_call(case), reference(name))
            plt.close("all")
            if case.kind.has_expected:
                assert codec.encode(got) == codec.encode(case.expected), case.check.name


REFERENCE = """
def echo(x):
    return [repr(type(x)), str(getattr(x, "dtype", getattr(x, "dtypes", ""))), x]

def apply(f, g):
    return [f(2), g(3), scale(1)]

def scale(a):
    return 7 * a

def refuse(x):
    raise ValueError

class Box:
    def __init__(self, n):
        self.n = n

total = 6
"""
PUBLIC = '''
import datetime, functools, math
import pandas as pd
from math import sqrt as root

SEEN, TABLE = [], {}
TABLE[2] = 20
rng = np.random.default_rng(1)
FIRST = rng.normal()
SECOND = rng.normal()

def scale(a):  # the student has one too
    SEEN.append(a)
    return TABLE.get(a, root(a)) + SECOND

def adder(n):
    return lambda a: a + n + scale(a)

@check("echo", points=1)
def values():
    """Values."""
    dates = pd.to_datetime(["2026-01-02", "2026-03-04"])
    frame = pd.DataFrame({"a": pd.Categorical(["y", "x"]), "b": dates, "c": np.float32([1, 2])})
    return [dict(x=x) for x in (
        np.float32([0.1, 2]), np.uint8([[200]]), np.empty((0, 3), int), np.array(["a", "b"]),
        10**60, "long " * 400, frozenset({1, 2}), set(), {"a": (1.5, None)}, b"ab", 1 + 2j,
        datetime.date(2026, 1, 2), dates.to_numpy(), frame, frame.set_index("b"),
        frame.set_index(["a", "c"]), frame["c"], pd.Series([1, None], dtype="Int64"), dates,
    )]

@check("echo", points=1, cases=2)
def large(rng):
    """Large."""
    return dict(x=rng.normal(size=(300, 20)) + np.random.rand())

@check("apply", points=1)
def callbacks():
    """Callbacks."""
    pairs = [(scale, adder(1)), (adder(2), adder(3)), (math.sqrt, np.sum), (abs, np.mean)]
    pairs += [(lambda a, k=k: a * k, lambda a: -a) for k in (4, 5)]
    pairs += [(functools.partial(pow, 3), scale)]
    return [dict(f=f, g=g) for f, g in pairs]

@check("refuse", points=1, raises=ValueError)
def refuses():
    """Refuses."""
    return dict(x=np.arange(9))

@check("Box", points=1, run=lambda Box, n: Box(scale(n)).n)
def scripted():
    """Scripted."""
    return dict(n=2)

@check("total", points=1)
def variable():
    """Variable."""

@test("scale", points=1)
def plain(scale):
    """Plain."""
    text = """a
b"""
    assert math.isclose(scale(len(text)), 21)

@test("scale", points=1)
def with_helper(scale):
    """With a helper."""
    assert scale(adder(0)(2)) == 7 * (22 + SECOND)

@test("scale", points=1)
def returning(scale):
    """Returns."""
    return scale(np.random.rand())

@test("scale", points=1, beside=True)
def beside(scale):
    """Beside."""
    assert scale(total) == 42
'''
HIDDEN = '''
import public
from public import adder, scale as theirs

FIRST = float(open("secret.txt").read())

def scale(a):
    return theirs(86753091) + public.SECOND + FIRST

@check("apply", points=1)
def hidden():
    """Hidden."""
    SECOND = 5
    return dict(f=lambda a: scale(a) + SECOND, g=adder(9))

@check("echo", points=1)
def hidden_large(rng):
    """Hidden and large."""
    return dict(x=np.full(5000, FIRST))
'''
WRONG = (
    REFERENCE.replace("7 * a", "8 * a")
    .replace(", x]", ", x, 0]")
    .replace("raise ValueError", "return 1")
    .replace("= n", "= -n")
    .replace("= 6", "= 5")
)


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    return write_course(folder, REFERENCE, PUBLIC, HIDDEN, solutions__hw__secret_txt="2.5")


@pytest.fixture(scope="module")
def cases(homework):
    with open_marker(homework) as marker:
        return [case for question in marker.plan.questions for case in question.cases]


@pytest.mark.slow
def test_every_kind_of_case_gives_the_expected_answer(cases):
    for case in cases:
        call = case.kind.show_call(case)
        assert SKETCH not in call and len(call) < 3000, call
        if case.check.raises:
            with pytest.raises(ValueError):
                run(call, REFERENCE)
        elif case.is_sealed:
            assert run(call, REFERENCE) == 6
        elif case.kind.takes_any_value(case):
            exec(f"{REFERENCE}\n{call}", {})
        else:
            assert codec.encode(run(call, REFERENCE)) == codec.encode(case.expected), call


@pytest.mark.slow
def test_small_inputs_are_written_out(cases):
    calls = [case.kind.show_call(case) for case in cases if case.check.name == "values"]
    assert calls[0] == (
        "import numpy as np\nx = np.array([0.10000000149011612, 2.0], dtype='float32')\necho(x)"
    )
    assert sum("inputs = " in call for call in calls) <= 3


@pytest.mark.slow
def test_a_public_case_holds_nothing_that_a_hidden_one_left_behind(homework, cases):
    homework.modules.module("hidden").scale(0)  # as a student's call does; planning leaves no trace
    assert 86753091 in homework.modules.module("public").SEEN
    for case in (case for case in cases if case.public):
        call = case.kind.show_call(case)
        assert "86753091" not in call and str(homework.root) not in call


@pytest.mark.slow
def test_what_the_pages_show_fails_again_when_it_is_run(homework, tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/ada.py").write_text(WRONG)
    assert (
        autograder("grade", "hw", "class", "--course", homework.root, cwd=tmp_path).returncode == 0
    )

    def outcome(call, work):
        try:
            exec(f"{work}\n{call}", {})
            with contextlib.suppress(SyntaxError):  # it ends in an assertion
                return codec.encode(run(call, work))
        except (AssertionError, ValueError) as error:
            return type(error)

    for audience, least in (("feedback", 10), ("staff", 12)):
        page = (tmp_path / f"grades/{audience}/hw/ada.html").read_text(encoding="utf-8")
        calls = re.findall(r'(?s)Run this[^<]*</figcaption><pre class="call">(.*?)</pre>', page)
        assert len(calls) >= least
        for call in map(html.unescape, calls):
            assert outcome(call, WRONG) != outcome(call, REFERENCE), call


def changed(value, change):
    change(other := copy.deepcopy(value))
    return other


GRID = np.arange(600.0).reshape(200, 3)
FRAME = pd.DataFrame(GRID, columns=list("abc"))
SPOILT = changed(GRID, lambda grid: grid.__setitem__((150, 2), -1))
SPOILT_FRAME = pd.DataFrame(SPOILT, columns=list("abc"))


@pytest.mark.parametrize(
    "got, expected, judge, shown",
    [
        (SPOILT + 1e-9, GRID, close(), ("At [150][2]: -1.0", "At [150][2]: 452.0")),
        ((GRID, SPOILT.tolist()), (GRID, GRID), close(), ("[1][150][2]: -1.0", ": 452.0")),
        (GRID[:-1], GRID, close(), ("At .shape: (199, 3)", "At .shape: (200, 3)")),
        ([*range(99)], [*range(100)], close(), ("Length: 99", "Length: 100")),
        ({"k": SPOILT}, {"k": GRID}, close(), ("At ['k'][150][2]: -1.0", ": 452.0")),
        ({*range(1, 100)}, {*range(99)}, close(), ("Only here: [99]", "Only here: [0]")),
        ("a" * 2000 + "b", "a" * 2000 + "c", close(), ("aab'", "aac'")),
        ([1 + 1e-12], [1.0], close(1e-14, 0), ("At [0]: 1.000000000001", "At [0]: 1.0")),
        (SPOILT[::-1], GRID, any_order, ("451.0, -1.0])]", "451.0, 452.0])]")),
        (SPOILT_FRAME, FRAME, table(), ("At ['c'].values[150]: -1.0", ": 452.0")),
        (SPOILT_FRAME[::-1], FRAME, table(any_order=True), ("-1.0])]", "452.0])]")),
    ],
)
def test_a_cut_answer_shows_where_it_differs(got, expected, judge, shown):
    for kept in (got, Abridged(got, expected, judge)):
        texts = with_difference(kept, expected, judge)
        assert [text[-len(end) :] for text, end in zip(texts, shown)] == list(shown)


@pytest.mark.slow
def test_the_difference_reaches_the_result(tmp_path):
    public = '@check("count", points=1)\ndef hundred():\n    "Counts."\n    return dict(n=100)'
    right = "def count(n):\n    return list(range(n))\n"
    with grader(write_course(tmp_path, right, public)) as grade:
        result = grade(right.replace("list(range(n))", "[*range(n - 1), 0]"))
    evidence = result.questions[0].failures[0].evidence
    assert evidence.got.endswith("...]\n\nAt [99]: 0") and evidence.expected.endswith("[99]: 99")


def test_a_forgotten_import_is_not_supplied():
    work = reference().replace("import numpy as np", "")
    call = grade(work).questions[0].failures[0].evidence.call
    with pytest.raises(NameError, match="'np'") as raised:
        run(call, work)
    assert raised.traceback[-1].name != "run_this"


CLASHING = '''
import datetime, random, statistics
from math import sqrt

@check("twice", points=1)
def called():
    """Called."""
    day = datetime.date(2026, 1, 2)
    functions = (statistics.mean, lambda xs: xs[0] + datetime.MINYEAR - 1)
    return [dict(f=f, values=[1000.5] * 4, day=day) for f in functions]

@check("twice", points=1)
def dated():
    """Dated."""
    return dict(f=lambda xs: datetime.MINYEAR, values=[1000.5] * 4, day=None)

@test("twice", points=1)
def seeded(twice):
    """Seeded."""
    text = """a
b"""
    twice, n = twice, random.randrange(3, 4)
    assert len(text) == 3
    assert twice(sum, [n], None) == sqrt(36)
'''
TWICE = "def twice(f, values, day):\n    return 2 * f(values)\n"


@pytest.fixture(scope="module")
def grade_clashing(tmp_path_factory):
    with grader(write_course(tmp_path_factory.mktemp("course"), TWICE, CLASHING)) as grade:
        yield grade


@pytest.mark.parametrize(
    ("top", "three"),
    [
        ("from random import random", "3 + 0 * random()"),
        ("import random\nfrom numpy import random", "3 + 0 * random.rand()"),
        ("from numpy import *", "3 + 0 * random.rand()"),
        ("from datetime import datetime", "3 * datetime.min.year"),
        ("from numpy import sqrt", "sqrt([9])[0]"),
        ("def statistics():\n    return 3", "statistics()"),
        ("n = 4", "n - 1"),
    ],
)
def test_the_students_own_names_are_left_alone(grade_clashing, top, three):
    work = f"{top}\ndef twice(f, values, day):\n    return ({three}) * f(values)\n"
    *called, tested = (each.evidence for each in grade_clashing(work).questions[0].failures)
    names = {}
    exec(work, names)
    for evidence in called:
        assert run(evidence.call, work) == float(evidence.got)
        exec(evidence.call, names)
    with pytest.raises(AssertionError):
        exec(tested.call, names)
    assert names["twice"](sum, [1], None) == 3
    exec(f"{TWICE}\n{tested.call}", {})


def test_an_input_does_not_become_the_global_that_the_student_misuses(grade_clashing):
    work = "values = [7]\ndef twice(f, numbers, day):\n    return 2 * f(values)\n"
    assert run(grade_clashing(work).questions[0].failures[0].evidence.call, work) == 14


def test_a_snippet_that_rebinds_nothing_stays_plain(grade_clashing):
    work = "import statistics\n" + TWICE.replace("2 *", "statistics.mean([3]) *")
    assert "run_this" not in grade_clashing(work).questions[0].failures[0].evidence.call


def calls_of(folder, work, public, hidden=""):
    """Those of the public cases, once the reference has answered the hidden ones too."""
    plan = make_plan(write_course(folder, work, public, hidden))
    return [case.kind.show_call(case) for case in plan.questions[0].cases if case.public]


def test_a_counter_or_defaultdict_is_written_as_one(tmp_path):
    work = "def look(tables):\n    return [table['absent'] for table in tables]\n"
    public = """
    from collections import Counter, defaultdict

    @check("look", points=1)
    def defaults():
        "Defaults."
        return dict(tables=[Counter("aab"), defaultdict(list, a=[1])])
    """
    (call,) = calls_of(tmp_path, work, public)
    assert "Counter({'a': 2, 'b': 1})" in call and run(call, work) == [0, []]


@pytest.mark.parametrize("keep", ["seen.append(x)", "nonlocal seen; seen = x"])
def test_a_callback_does_not_tell_the_hidden_inputs_that_it_has_kept(tmp_path, keep):
    work = "def apply(f, x):\n    return f(x)\n"
    public = f"""
    def recording():
        seen = []
        def negate(x):
            {keep}
            return -x
        return negate

    NEGATE = recording()

    @check("apply", points=1)
    def small():
        "Small."
        return dict(f=NEGATE, x=3)
    """
    hidden = """
    from public import NEGATE

    @check("apply", points=1)
    def secret():
        "Secret."
        return dict(f=NEGATE, x=86753091)
    """
    (call,) = calls_of(tmp_path, work, public, hidden)
    assert "86753091" not in call and run(call, work) == -3


def test_a_set_of_strings_is_shown_in_one_order():
    assert show(set("badcfe")) == "{'a', 'b', 'c', 'd', 'e', 'f'}"
