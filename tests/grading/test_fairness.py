"""Right work keeps its points: beside a wrong function, a loop that never runs, or a library."""

import pytest

from tests.support import grade, lost, reference, scores

# Follow-through

FIT = """
def fit(X, y, max_epochs=1000, bias=True):
    w, b, updates = np.zeros(X.shape[1]), 0.0, 0
    for _ in range(max_epochs):
        before = updates
        for x, label in zip(X, y):
            new_w, new_b = {call}
            if {moved}:
                w, b, updates = new_w, new_b if bias else b, updates + 1
        if updates == before:
            return w, b, updates, True
    return w, b, updates, False
"""


def with_update(parameters, call, moved="new_b != b", comparison="<"):
    """With `<`, update never leaves w = 0, so that fit is right only given a right update."""
    w, b, x, y = (name.partition("=")[0] for name in parameters.split(", ")[:4])
    update = f"""
def update({parameters}):
    if {y} * ({w} @ {x} + {b}) {comparison} 0:
        return {w} + {y} * {x}, {b} + {y}
    return {w}, {b}
"""
    return reference() + update + FIT.format(call=call, moved=moved)


CALLS = {
    "extra, by position": ("w, b, x, y, rate=1", "update(w, b, x, label, 1)"),
    "extra, by keyword": ("w, b, x, y, rate=1", "update(w, b, x, label, rate=1)"),
    "extra, keyword only": ("w, b, x, y, *, verbose=False", "update(w, b, x, label, verbose=0)"),
    "extra, gathered": ("w, b, x, y, **options", "update(w, b, x, label, verbose=False)"),
    "renamed": ("v, c, row, sign", "update(v=w, c=b, row=x, sign=label)"),
    "keywords in another order": ("w, b, x, y", "update(y=label, x=x, b=b, w=w)"),
    "renamed, in another order": ("v, c, row, sign", "update(w, sign=label, c=b, row=x)"),
    "renamed and extra": ("v, c, row, sign, rate=1", "update(w, b, x, rate=1, sign=label)"),
}


@pytest.mark.parametrize("style", CALLS)
def test_follow_through_takes_the_students_own_parameters(style):
    assert lost(grade(with_update(*CALLS[style]))) == {"update"}


@pytest.mark.parametrize("call", ["predict(w, b, X)", "predict(X=X, w=w, b=b)"])
def test_parameters_in_the_wrong_order_cost_their_own_question(call):
    source = f"""{reference()}
def predict(w, b, X):
    return np.where(X @ w + b >= 0, 1, -1)

def count_errors(X, y, w, b):
    return np.sum({call} != y)
"""
    assert lost(grade(source)) == {"predict"}


@pytest.mark.parametrize("moved", ["new_w is not w", "id(new_w) != id(w)"])
def test_follow_through_gives_back_the_same_object(moved):
    assert lost(grade(with_update("w, b, x, y", "update(w, b, x, label)", moved))) == {"update"}


def test_follow_through_does_not_excuse_a_wrong_caller():
    source = with_update("w, b, x, y, rate=1", "update(w, b, x, -label, rate=1)")
    assert lost(grade(source)) == {"update", "fit"}


# Each of these passes its own checks, and fails on what only fit_one_vs_rest gives it.
def with_fit(flaw):
    return f"""{reference()}
right_fit = fit

def fit(X, y, max_epochs=1000, bias=True):
    if isinstance(y, list):
        {flaw}
    return right_fit(X, np.array(y), max_epochs, bias)

def fit_one_vs_rest(X, labels, n_classes, max_epochs=1000):
    targets = [[1 if label == i else -1 for label in labels] for i in range(n_classes)]
    fits = [fit(X, target, max_epochs) for target in targets]
    return [each[0] for each in fits], [each[1] for each in fits]
"""


@pytest.mark.parametrize(
    "flaw",
    ["return np.ones(X.shape[1]), 0, 0, True", "while True: pass", "max_epochs = 1000"],
    ids=["wrong", "timeout", "known mistake"],
)
def test_follow_through_covers_a_function_that_passes_its_own_checks(flaw):
    assert lost(grade(with_fit(flaw))) == set()


def test_a_known_mistake_that_comes_from_an_earlier_function_is_charged_once():
    # count_errors then matches a known mistake of its own: a point on the line is always an error.
    source = reference().replace("np.where(X @ w + b > 0, 1, -1)", "np.sign(X @ w + b)")
    assert lost(grade(source)) == {"predict"}


# No Python loop

ALL_AT_ONCE = "np.sqrt(((A[:, None] - B) ** 2).sum(2))"
ROW = "def row(a, B):\n    return np.sqrt(((a - B) ** 2).sum(1))\n"
BY_ROWS = "np.array([row(a, B) for a in A])"


def distances(*lines, above=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import numpy as np\n{ROW}{above}\ndef distances(A, B):\n{body}"


NO_LOOP = {
    "under if False": distances("if False:", f"    return {BY_ROWS}", f"return {ALL_AT_ONCE}"),
    "after the return": distances(f"return {ALL_AT_ONCE}", f"return {BY_ROWS}"),
    "behind a flag": distances(f"return {BY_ROWS} if SLOW else {ALL_AT_ONCE}", above="SLOW = 0"),
    "in an unused inner function": distances(
        "def slowly():", f"    return {BY_ROWS}", f"return {ALL_AT_ONCE}"
    ),
    "in an unused method": distances(
        "return Metric().fast(A, B)",
        above=f"class Metric:\n    def slow(self, A, B):\n        return {BY_ROWS}\n"
        f"    def fast(self, A, B):\n        return {ALL_AT_ONCE}",
    ),
    "at load": distances(f"return {ALL_AT_ONCE}", above="SQUARES = [i * i for i in range(99)]"),
    "for over the arguments": distances(
        "for M in (A, B):", "    assert M.ndim == 2", f"return {ALL_AT_ONCE}"
    ),
    "comprehension over the arguments": distances(
        "A, B = [np.asarray(M, float) for M in (A, B)]", f"return {ALL_AT_ONCE}"
    ),
    "map over the arguments": distances("A, B = map(np.asarray, (A, B))", f"return {ALL_AT_ONCE}"),
}

LOOPS = {
    "for": distances("D = []", "for a in A:", "    D.append(row(a, B))", "return D"),
    "for over B": distances(
        "D = []", "for b in B:", "    D += [row(b, A)]", "return np.array(D).T"
    ),
    "for over the features": distances(
        "D = 0",
        "for j in range(A.shape[1]):",
        "    D = D + (A[:, j, None] - B[:, j]) ** 2",
        "return np.sqrt(D)",
    ),
    "while": distances("D = []", "while len(D) < len(A): D += [row(A[len(D)], B)]", "return D"),
    "comprehension": distances("return [np.linalg.norm(a - B, axis=1) for a in A]"),
    "generator": distances("return list(np.linalg.norm(a - B, axis=1) for a in A)"),
    "map": distances("return list(map(lambda a: row(a, B), A))"),
    "map of a library function": distances(
        "pairs = (A[:, None] - B).reshape(-1, A.shape[1])",
        "return np.reshape(list(map(np.linalg.norm, pairs)), (len(A), len(B)))",
    ),
    "vectorize": distances('return np.vectorize(row, signature="(d),(n,d)->(n)")(A, B)'),
    "apply_along_axis": distances("return np.apply_along_axis(row, 1, A, B)"),
    "apply_along_axis of a library function": distances(
        "return np.apply_along_axis(np.linalg.norm, 2, A[:, None] - B)"
    ),
    "recursion": distances(
        "if len(A) == 1:",
        "    return row(A[0], B)[None]",
        "return np.vstack([distances(A[: len(A) // 2], B), distances(A[len(A) // 2 :], B)])",
    ),
    "in a helper": distances("return rows(A, B)", above=f"def rows(A, B):\n    return {BY_ROWS}"),
    "in a method": distances(
        "return Metric().slow(A, B)",
        above=f"class Metric:\n    def slow(self, A, B):\n        return {BY_ROWS}",
    ),
}


@pytest.mark.parametrize("place", NO_LOOP)
def test_a_loop_that_does_not_run_over_the_data_costs_nothing(place):
    assert scores(grade(NO_LOOP[place], "knn"))["distances"] == 4


@pytest.mark.parametrize("kind", LOOPS)
def test_a_loop_over_the_data_costs_its_one_check(kind):
    assert scores(grade(LOOPS[kind], "knn"))["distances"] == 3.5


def test_a_loop_in_a_helper_module_counts():
    files = {
        "knn.py": distances("return rows(A, B)", above="from tools import rows").encode(),
        "tools.py": f"import numpy as np\n{ROW}def rows(A, B):\n    return {BY_ROWS}".encode(),
    }
    assert scores(grade(files, "knn"))["distances"] == 3.5


# Libraries

LABELS = "np.where(X @ w + b > 0, 1, -1)"


def predict(*lines, above=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import numpy as np\n{above}\ndef predict(X, w, b):\n{body}"


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        (f"pd.Series({LABELS})", True),
        (f"pd.Series({LABELS}, index=range(len(X), 0, -1), name='label')", True),
        (f"pd.Series({LABELS}, dtype='Int64')", True),
        (f"pd.DataFrame(dict(label={LABELS}))", True),
        ("(pd.DataFrame(X) @ w + b).gt(0).map({True: 1, False: -1})", True),
        (f"-pd.Series({LABELS})", False),
    ],
    ids=["Series", "own index", "nullable", "one column", "computed", "wrong"],
)
def test_a_pandas_answer_counts_as_its_values(answer, is_right):
    score = scores(grade(predict(f"return {answer}", above="import pandas as pd")))["predict"]
    assert score == (2 if is_right else 0)


def test_a_data_frame_counts_as_a_matrix():
    source = distances(f"return pd.DataFrame({ALL_AT_ONCE})", above="import pandas as pd")
    assert scores(grade(source, "knn"))["distances"] == 4


def test_a_series_counts_inside_a_tuple():
    source = f"""{reference()}
import pandas as pd
def update(w, b, x, y):
    step = y * (y * (w @ x + b) <= 0)
    return pd.Series(w + step * x), b + step
"""
    assert lost(grade(source)) == set()


@pytest.mark.parametrize(
    ("imports", "use"),
    [
        ("from tqdm import tqdm", "X = np.array([x for x in tqdm(X, desc='rows')])"),
        ("import tqdm", "for _ in tqdm.trange(2): tqdm.tqdm.write('step')"),
        ("from tqdm import tqdm", "with tqdm(total=2) as bar: bar.update(); bar.set_postfix(b=b)"),
        ("from tqdm.auto import tqdm", "X = np.array(list(tqdm(X)))"),
        ("from tqdm.notebook import tqdm", "X = np.array(list(tqdm(X, leave=False)))"),
        ("from IPython.display import HTML, display", "display(HTML('<b>scores</b>'))"),
        ("from IPython import display", "display.clear_output(wait=True)"),
    ],
    ids=["tqdm", "trange", "bar", "tqdm.auto", "tqdm.notebook", "display", "clear_output"],
)
def test_what_only_displays_costs_nothing(imports, use):
    assert scores(grade(predict(use, f"return {LABELS}", above=imports)))["predict"] == 2


@pytest.mark.parametrize(
    ("imports", "use"),
    [
        ("from cycler import cycler", "ax.set_prop_cycle(cycler(color=['red', 'blue']))"),
        ("from mpl_toolkits.axes_grid1 import make_axes_locatable", "make_axes_locatable(ax)"),
        ("from mpl_toolkits.mplot3d import Axes3D", "assert not isinstance(ax, Axes3D)"),
    ],
    ids=["cycler", "axes_grid1", "mplot3d"],
)
def test_what_belongs_with_matplotlib_costs_nothing(imports, use):
    first_line = "    ax.scatter(*X[y == 1].T"
    source = reference().replace(first_line, f"    {imports}\n    {use}\n{first_line}")
    assert use in source
    assert lost(grade(source)) == set()


UNUSED = [
    "import seaborn as sns",
    "import torch.nn as nn",
    "from labtools.plots import show",
    "import math, cvxopt",
    "from sklearn.linear_model import Perceptron",
]


@pytest.mark.parametrize("statement", [*UNUSED, "from labtools import *"])
def test_an_unused_import_costs_nothing(statement):
    assert scores(grade(predict(f"return {LABELS}", above=statement)))["predict"] == 2


@pytest.mark.parametrize("statement", UNUSED)
def test_an_unused_import_inside_the_function_costs_nothing(statement):
    assert scores(grade(predict(statement, f"return {LABELS}")))["predict"] == 2


def test_an_absent_package_that_is_used_costs_that_question():
    source = reference() + predict("import labtools", f"return labtools.tidy({LABELS})")
    assert lost(grade(source)) == {"predict"}
