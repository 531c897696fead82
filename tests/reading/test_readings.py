"""Code that an answer needs works as it did for the student, and scratch code costs nothing."""

import json

import pytest

from tests.reading.samples import CELLS, ENDLESS, notebook, predict_with, read, script
from tests.support import grade, lost

NEEDED = {
    "constant": ("Z", "Z = 0"),
    "constant redefined": ("Z", "Z = 9", "Z = 0"),
    "constant adjusted": ("Z", "Z = 2\nZ -= 1\nZ = Z - 1"),
    "unpacked": ("Z", "A, (Z, *B) = 1, (0, 2)"),
    "annotated": ("Z", "Z: pd.Series = 0"),
    "table in a loop": ("T[2]", "T = {}\nfor i in range(3):\n    T[i] = i - 2"),
    "table by method": ("T[-1]", "T = [9]\n[T.append(i) for i in (1, 0)]"),
    "table by its rows": ("T[0][0]", "T = [[9]]\nfor i, row in enumerate(T):\n    row[0] = 0"),
    "table by alias": ("T[0]", "T = [9]\nU = T\nU.reverse()\nU.insert(0, 0)"),
    "table by argument": ("T[0]", "T = [9]\ndef fill(t):\n    t[0] = 0\nfill(T)"),
    "table by library": ("T[0, 0]", "T = np.ones((2, 2))\nnp.fill_diagonal(T, 0)"),
    "table from an answer": ("T[0]", "T = [9]", "T[0] = update(np.ones(1), 0, np.ones(1), 1)[1]"),
    "set-up function": ("Z", "def a():\n    global Z\n    Z = 0\ndef b():\n    a()\nb()"),
    "set-up at its time": ("Z", "K = 0\ndef f():\n    return K\nZ = f()\nK = 9"),
    "set-up in main": (
        "T[0]",
        "T = [9]",
        "def main():\n    T[0] = 0\n    predict(np.eye(1), np.ones(1), 0)\nmain()",
    ),
    "class": ("C().z()", "class B:\n    k = 0\nclass C(B):\n    def z(self):\n        return B.k"),
    "class patched": ("C.k", "class C:\n    k = 9\nC.k = 0"),
    "dataclass": (
        "C(0).z",
        "from dataclasses import dataclass\nfrom typing import ClassVar\n"
        "@dataclass\nclass C:\n    k: ClassVar[list] = []\n    z: pd.Series",
    ),
    "registry": ("R['z']()", "R = {}\ndef add(f):\n    R['z'] = f\n@add\ndef z():\n    return 0"),
    "dispatch": (
        "z(Fraction(1))",
        "from fractions import Fraction\nimport functools\n@functools.singledispatch\n"
        "def z(x):\n    return 9\n@z.register\ndef _(x: Fraction):\n    return 0",
    ),
    "helper redefined": ("z()", "def z():\n    return 9", "def z():\n    return 0"),
    "helper wrapped": (
        "z()",
        "def z():\n    return 9\ndef fix(f):\n    return lambda: f() - 9",
        "z = fix(z)",
    ),
    "module patched": ("np.float(0)", "np.float = float"),
    "recursion limit": (
        "z(1500)",
        "import sys\nsys.setrecursionlimit(5000)\ndef z(n):\n    return n and z(n - 1)",
    ),
    "star import": ("sin(0)", "from math import *"),
    "star over a builtin": ("sum([[0]], axis=1)", "from numpy import *"),
    "submodule": ("os.path.sep.count('x')", "import os.path\nimport os.absent"),
    "globals": ("globals()['Z']", "Z = 0"),
    "eval": ("eval('z() * K')", "K = 1\ndef z():\n    return 0"),
    "main guard": ("Z", "", f"if __name__ == '__main__':\n    Z = 0\n    {'while 1: pass'}"),
    "placeholder": ("Z", "Z = None", "if __name__ == '__main__':\n    Z = 0"),
    "builtin's name": ("max + list.count(1)", "max = 0\nlist = []"),
    "walrus": ("Z", "[Z := i for i in (1, 0)]"),
    "fallback": ("Z", "try:\n    from seaborn import Z\nexcept ImportError:\n    Z = 0"),
    "failed replacement": ("Z", "Z = np.float64(0)", "import sys\nZ = float(sys.argv[9])"),
    "import after an absent one": (
        "m.sin(0)",
        "try:\n    import seaborn\n    import math as m\nexcept ImportError:\n    m = None",
    ),
    "import beside an absent one": ("math.sin(0)", "import google.colab, cvxopt, math"),
    "helper with new parameters": ("z(1, 1)", "def z(a): return 9", "def z(b, c): return b - c"),
    "another homework's answer above": ("0", "def predict(rows, labels, queries, k): return 9"),
    "pylab": ("sin(0)", "%pylab inline"),
    "future": ("0", "from __future__ import annotations, division"),
}

SCRATCH = [
    ENDLESS,
    "name = input()",
    "import sys\nX = np.loadtxt(sys.argv[1])\nw, b, *_ = fit(X, X, 10**9)",
    "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
    "np.seterr(all='raise')\nnp.random.seed(0)\nnp.append([], 1)",
    "for x in iter(int, 1):\n    w = label = updates = i = x",
    "predict = predict(X, w, b)\nfit = fit(X, y)",
    "zero = zero()",
    "del np, Z, zero",
    "while True:\n    np.random.shuffle(np.arange(3))\n    np.asarray(X)[0] = 1",
    "def demo():\n    rng.shuffle(X)\n    input()\ndemo()",
    "range = 3\nzip = [1]\nint = np.inf\nlist = [2]",
    "for Z in range(9):\n    print(Z)",
    "for k in range(9):\n    Z = k\n    count_errors(X, y, w, b)",
    "Z = fit(X, y)[1]",
    "for k in range(9):\n    LOG.clear()\n    predict(X, w, b)\nzero()",
    "if __name__ == '__main__':\n    Z = 9",
    "if True:\n    import numpy as np\n    input()",
    "from perceptron import fit, predict",
    "def predict(X, w, b):\n    'Doc.'\n    raise NotImplementedError('Your turn')",
    "def update(frame):\n    ax.clear()\nFuncAnimation(figure, update)",
    "def zero(ax, n):\n    ax.plot([0] * n)",
    "for k in range(9):\n    def zero():\n        return k",
    "LOG = np.array(LOG)",
    "np.random.seed = 0\nnp.where = 'here'",
    "import otter\ngrader = otter.Notebook()\ngrader.check('fit')",
]
SET_UP = "Z = 0\nLOG = []\nrng = np.random.default_rng()\n"
SET_UP += "def zero():\n    LOG.append(rng.random())\n    return Z + isinstance(Z, list)"


@pytest.mark.parametrize("case", NEEDED.values(), ids=NEEDED)
def test_needed_code_works_as_it_did_for_the_student(case):
    result = grade(predict_with(*case))
    assert lost(result) == set()


@pytest.mark.parametrize("scratch", SCRATCH)
def test_a_right_answer_does_not_wait_for_scratch(scratch):
    """Were it run, the endless loop at the end would be the last thing to set the constant."""
    assert lost(grade(predict_with("zero()", SET_UP, f"{scratch}\nwhile True: Z = 9"))) == set()


@pytest.mark.slow
def test_scratch_costs_no_points():
    assert lost(grade(predict_with("zero()", SET_UP, "\n".join(SCRATCH)))) == set()


def test_an_absent_import_costs_only_its_users_and_is_named():
    plot = "import seaborn as sns\ndef plot_boundary(ax, X, y, w, b):\n    sns.scatterplot(X)\n"
    result = grade(script(plot_boundary=plot))
    assert lost(result) == {"plot_boundary"}
    assert "seaborn" in result.questions[-1].failures[0].reason


def test_cells_that_were_run_out_of_order():
    cells = ["ZERO = np.zeros(1)[0]", *CELLS[::-1], CELLS[1].replace("> 0", "> ZERO")]
    assert lost(grade({"hw.ipynb": notebook(cells)})) == set()


@pytest.mark.parametrize(
    ("threshold", "above", "below"),
    [
        ("Z", "Z = 0", "Z = 9\nprint(count_errors(X, y, w, b))"),
        ("Z", "Z = 9", "Z = 0"),
        ("Z", "Z = 9", "Z = 0\nprint(count_errors(X, y, w, b))"),
        ("T['z']", "T = {'z': 0}", "T['z'] = 9\npredict(X, w, b)"),
        ("T['z']", "T = {}", "T['z'] = 0\npredict(X, w, b)"),
        ("sqrt([0])", "from numpy import sqrt", "from math import sqrt"),
        ("sqrt([0]) * comb(2, 1)", "from numpy import *", "from math import *"),
    ],
)
def test_a_later_cell_may_set_up_or_experiment(threshold, above, below):
    assert lost(grade({"hw.ipynb": notebook([above, predict_with(threshold), below])})) == set()


RIGHT, WRONG = (CELLS[1].replace("> 0", f"> {threshold}") for threshold in (0, 9))
CHECK = "grader.check('predict')"


def run_as(cells, counts):
    saved = json.loads(notebook(cells))
    for cell, count in zip(saved["cells"], counts):
        cell["execution_count"] = count
    return grade({"hw.ipynb": json.dumps(saved).encode()}).questions[0]


@pytest.mark.parametrize(
    ("counts", "earns"),
    [
        ([1, 2, 3], False),
        ([1, 9, 3], True),
        ([3, 9, 3], False),
        ([1, 9, None], True),
        (["*", [], 3], False),
    ],
)
def test_the_definition_that_was_run_last_counts(counts, earns):
    predict = run_as([CELLS[0], RIGHT, WRONG], counts)
    assert (predict.score == predict.maximum) == earns


def test_an_answer_counts_as_it_stood_at_its_own_check():
    predict = run_as([CELLS[0], RIGHT, CHECK, WRONG], [1, 2, 3, 4])
    assert (predict.failures, predict.remarks) == ([], ("Marked as it stood at its check.",))
    assert run_as([CELLS[0], RIGHT, "grader.check('fit')", WRONG], [1, 2, 3, 4]).failures
    assert run_as([CELLS[0], RIGHT, WRONG, CHECK], [1, 2, 3, 4]).failures


@pytest.mark.parametrize(
    "trouble",
    [
        "while True: T[0] = 0",
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "import os; os._exit(0)",
        "import ctypes; ctypes.string_at(0)",
        "hoard = []\nwhile True: hoard.append(np.ones(10**7))",
        "import time; time.sleep(999)",
    ],
    ids=["endless", "catches the interrupt", "exits", "crashes", "hoards", "sleeps"],
)
def test_scratch_that_stops_the_whole_file_spares_the_code_after_it(trouble):
    assert lost(grade(predict_with("T[-1]", "T = [9, 9]", f"{trouble}\nT.append(0)"))) == set()


@pytest.mark.slow
def test_a_slow_statement_keeps_what_it_had_done():
    slow = "def main():\n    T.append(0)\n    while True: pass\nmain()"
    assert lost(grade(predict_with("T[-1]", "T = [9]", slow))) == set()


def test_a_needed_line_that_stops_python_is_named():
    predict = grade(predict_with("Z", "import os\nZ = os._exit(0)")).questions[0]
    assert predict.failures[0].reason == "It needs Z, but the line that defines it stopped Python."


def test_a_question_loads_only_the_libraries_that_it_uses():
    program = read(
        "import matplotlib.pyplot as plt, scipy.optimize\n"
        "def a(ax: plt.Axes): return len(scipy.optimize.x)\ndef b(): plt.show()",
        ["a", "b"],
    )
    first_readings = [answer.readings[0] for answer in program.answers.values()]
    assert [reading.packages for reading in first_readings] == [("scipy",), ("matplotlib",)]


def test_reaches_holds_questions_that_are_unwritten_or_behind_helpers():
    files = {
        "hw.py": b"import h\ndef a(): pass\ndef b(: 1\ndef e(): return a() + b() + c() + h.f()",
        "h.py": b"def f(): return d()",
    }
    assert {*"abcd"} <= {*read(files, [*"abcde"]).answers["e"].reaches}


@pytest.mark.parametrize(
    ("body", "state"),
    [
        ("'Doc.'", "stub"),
        ("pass", "stub"),
        ("...", "stub"),
        ("'Doc.'; raise NotImplementedError()", "stub"),
        ("return 0; raise NotImplementedError", "written"),
        ("raise NotImplementedError; return 0", "written"),
    ],
)
def test_stubs(body, state):
    assert read(f"def f(): {body}\ndef g(): return 1", ["f", "g"]).answers["f"].state == state
