"""Small submissions that are right in real Python, and once lost points or changed their grade."""

import json

import pytest

from tests.support import autograder, grade, lost, read_rows, reference, scores

NUMPY = "import numpy as np\n"
DISTANCES = "def distances(A, B):\n    return np.sqrt(((A[:, None] - B) ** 2).sum(2))\n"
MANHATTAN = "def distances(A, B):\n    return abs(A[:, None] - B).sum(2)\n"


def distances_of_order(order):
    """Right if the expression `order` comes to 2."""
    return f"def distances(A, B):\n    return np.linalg.norm(A[:, None] - B, {order}, axis=2)\n"


def notebook(*sources, counts=None):
    cells = [
        dict(cell_type="code", source=source, metadata={}, outputs=[], execution_count=count)
        for source, count in zip(sources, counts or range(1, len(sources) + 1))
    ]
    return json.dumps(dict(nbformat=4, nbformat_minor=4, metadata={}, cells=cells)).encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


SCRIPTS = {
    "state set by a seed": f"""
np.random.seed(0)
P = 2 if np.random.rand() == 0.5488135039273248 else 1
{distances_of_order("P")}""",
    "state set by fitting": f"""
class Settings:
    p = 1
    def fit_transform(self, X):
        self.p = 2
        return X
settings = Settings()
scaled = settings.fit_transform(np.eye(2))
{distances_of_order("settings.p")}""",
    "assigned below the stub": """
def distances(A, B):
    raise NotImplementedError
class KNN:
    def distances(self, A, B):
        return np.sqrt(((A[:, None] - B) ** 2).sum(2))
model = KNN()
distances = model.distances""",
    "set beside the home folder": f"""
from pathlib import Path
class Config:
    data = Path.home() / "Downloads"
    p = 2
{distances_of_order("Config.p")}""",
    "set beside a slow entry": f"""
import time
config = dict(p=2)
{distances_of_order('config["p"]')}
def tune():
    time.sleep(5)
    return 3
config["best_k"] = tune()""",
    "set in a try block": f"""
try:
    import pandas as pd
    P = 2
except ImportError:
    print("install pandas")
{distances_of_order("P")}""",
    "imported in a with block": """
import warnings
with warnings.catch_warnings():
    import pandas as pd
    from numpy.linalg import norm
def distances(A, B):
    return norm(A[:, None] - B, axis=2)""",
    "set in the main guard": f"""
P = 1
{distances_of_order("P")}
if __name__ == "__main__":
    P = 2""",
    "folder made at load": """
import os
os.makedirs("results", exist_ok=True)
def distances(A, B):
    D = np.sqrt(((A[:, None] - B) ** 2).sum(2))
    np.savetxt("results/D.txt", D)
    return D""",
    "star import over a named one": """
from math import sqrt
from numpy import *
def distances(A, B):
    return sqrt(((A[:, None] - B) ** 2).sum(2))""",
    "dead loop": f"""
{DISTANCES}
if False:
    def distances(A, B):
        return np.array([[np.linalg.norm(a - b) for b in B] for a in A])""",
    "display helpers": """
from IPython.display import clear_output
from tqdm import tqdm
def distances(A, B):
    import pandas
    clear_output()
    tqdm.write("computing")
    return np.sqrt(((A[:, None] - B) ** 2).sum(2))""",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_means_what_python_says(name):
    assert scores(grade(NUMPY + SCRIPTS[name], "knn"))["distances"] == 4


@pytest.mark.parametrize(
    "work",
    [
        notebook(
            NUMPY, DISTANCES, "A = np.ones((9, 2))", f"%%timeit -n1 -r1\n{MANHATTAN}distances(A, A)"
        ),
        notebook(NUMPY, DISTANCES, MANHATTAN, counts=[1, 2, None]),
    ],
    ids=["under %%timeit", "never run"],
)
def test_a_definition_that_jupyter_never_kept_costs_nothing(work):
    assert scores(grade({"knn.ipynb": work}, "knn"))["distances"] == 4


def test_a_series_counts_as_its_values():
    source = """
import numpy as np
import pandas as pd
def predict(X_train, y_train, X_query, k):
    near = np.argsort(((X_query[:, None] - X_train) ** 2).sum(2), axis=1)[:, :k]
    return pd.DataFrame(y_train[near]).mode(axis=1)[0]"""
    assert scores(grade(source, "knn"))["predict"] == 4


def test_the_notebook_is_graded_and_not_jupyters_copy(tmp_path):
    files = {
        "hw/ada/knn-Copy1.ipynb": notebook(NUMPY, MANHATTAN),
        "hw/ada/knn.ipynb": notebook(NUMPY, DISTANCES),
        "hw/bo/knn.py": NUMPY + DISTANCES,
    }
    write(tmp_path, files)
    autograder("grade", "knn", "hw", cwd=tmp_path)
    rows = read_rows(tmp_path / "grades" / "knn.csv")
    assert {student: row["raw score"] for student, row in rows.items()} == dict(ada="4", bo="4")


PREDICT = "def predict(X, w, b):\n    return 2 * (np.dot(X, w) + b > CUT) - 1\n"
WHAT_IF = ["CUT = 0.5  # what if?", "print(predict(np.eye(2), np.ones(2), 0))"]


@pytest.mark.parametrize("later", [WHAT_IF, ["\n".join(WHAT_IF)]], ids=["two cells", "one cell"])
def test_an_experiment_with_a_constant_costs_nothing(later):
    work = notebook(NUMPY, "CUT = 0", PREDICT, *later)
    assert scores(grade({"perceptron.ipynb": work}))["predict"] == 2


def test_a_merge_conflict_in_an_execution_count_costs_nothing():
    update = (
        "def update(w, b, x, y):\n"
        "    return (w + y * x, b + y) if y * (np.dot(w, x) + b) <= 0 else (w, b)"
    )
    clean = json.loads(notebook(NUMPY, PREDICT.replace("CUT", "0"), update))
    text = json.dumps(clean, indent=1, sort_keys=True)
    ours, theirs = '   "execution_count": 2,\n', '   "execution_count": 9,\n'
    assert ours in text
    text = text.replace(ours, f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> main\n")
    assert grade({"ada.ipynb": text.encode()}).score == 4.5


FIT_BY_UPDATE = """
def update(w, b, x, {parameters}):
    if {label} * (w @ x + b) {comparison} 0:
        return w + {label} * x, b + {label}
    return w, b

def fit(X, y, max_epochs=1000, bias=True):
    w, b, updates = np.zeros(X.shape[1]), 0.0, 0
    for _ in range(max_epochs):
        before = updates
        for x, label in zip(X, y):
            new_w, new_b = update(w, b, x, {arguments})
            if {moved}:
                updates += 1
            w = new_w
            if bias:
                b = new_b
        if updates == before:
            return w, b, updates, True
    return w, b, updates, False
"""
PLAIN = dict(parameters="y", label="y", arguments="label", moved="new_b != b")
STYLES = {
    "plain": PLAIN,
    "extra keyword": PLAIN | dict(parameters="y, lr=1", arguments="label, lr=1"),
    "renamed keyword": PLAIN | dict(parameters="label", label="label", arguments="label=label"),
    "identity": PLAIN | dict(moved="new_w is not w"),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("comparison", "total"), [("<=", 20), ("<", 19.75)])
def test_a_slip_in_update_costs_the_same_however_fit_calls_it(style, comparison, total):
    source = reference() + FIT_BY_UPDATE.format(comparison=comparison, **STYLES[style])
    assert grade(source).score == total


@pytest.mark.parametrize("two", ["2", 'getattr(np, "nothing", 2)'], ids=["tidy", "untidy"])
def test_state_left_by_one_question_never_reaches_another(two):
    source = f"""{reference("least_squares")}
def mse(y, y_pred):
    np.typecodes["two"] = {two}
    return np.mean((y - y_pred) ** 2)

def gradient(x, y, w1, w0):
    residuals = y - (w1 * x + w0)
    return -np.typecodes["two"] * np.mean(residuals * x), -np.typecodes["two"] * np.mean(residuals)
"""
    result = grade(source, "least_squares")
    assert lost(result) == {"gradient"}
    assert result.score == 17.5


@pytest.mark.parametrize(
    "seed",
    [
        "int(time.time() * 1000)",
        "time.time_ns()",
        "int(time.perf_counter() * 1e6)",
        "int(time.monotonic() * 1e6)",
        "datetime.datetime.now().microsecond",
        "os.getpid()",
        "uuid.uuid4().int",
    ],
)
def test_a_seed_from_the_clock_or_the_process_gives_the_same_result_each_run(seed):
    # The wrong answer shows in the result, so two seeds cannot agree by luck, as two scores could.
    source = f"""
import datetime, os, time, uuid
import numpy as np
rng = np.random.default_rng({seed})
def predict(X, w, b):
    return rng.random(len(X))
"""
    first, second = grade(source), grade(source)
    assert first.questions[0].failures[0].kind == "value"
    assert first == second


LAYERS = '''
def dense_forward(x, w, b):
    """Return (out, cache)."""
    return x @ w + b, (x, w)

def dense_backward(dout, cache):
    """Return (dx, dw, db)."""
    x, w = cache
    return dout @ w.T, x.T @ dout, dout.sum(0)
'''
NET = '''
class Net:
    """Dense, ReLU, dense."""
    def __init__(self, W1, W2):
        """Keep the weights."""
        self.W1, self.W2 = W1, W2
    def scores(self, X):
        """One row for each row of X."""
        hidden, _ = dense_forward(X, self.W1, 0)
        return dense_forward(np.maximum(hidden, 0), self.W2, 0)[0]
'''
NET_CHECKS = '''
from autograder.authoring import check

@check("dense_forward", points=1, run=lambda f, x, w, b: f(x, w, b)[0])
def forward(rng):
    """Forward."""
    return dict(x=rng.normal(size=(2, 3)), w=rng.normal(size=(3, 2)), b=rng.normal(size=2))

@check("dense_backward", points=1)
def backward(rng):
    """Backward."""
    cache = rng.normal(size=(2, 3)), rng.normal(size=(3, 2))
    return dict(dout=rng.normal(size=(2, 2)), cache=cache)

@check("Net", points=1, run=lambda Net, X, W1, W2: Net(W1, W2).scores(X))
def scores(rng):
    """Scores with given weights."""
    return dict(X=rng.normal(size=(4, 2)), W1=rng.normal(size=(2, 5)), W2=rng.normal(size=(5, 2)))
'''


def test_answers_split_over_two_files_all_count(tmp_path):
    files = {
        "course.toml": 'title = "Networks"',
        "assignments/hw/settings.toml": 'title = "Layers"\nnumber = 1',
        "assignments/hw/handout.md": "# Layers",
        "assignments/hw/public.py": NET_CHECKS,
        "solutions/seed.txt": "0123456789abcdef" * 2,
        "solutions/hw/hidden.py": "",
        "solutions/hw/reference.py": NUMPY + LAYERS + NET,
        "hand_ins/ada/layers.py": LAYERS,
        "hand_ins/ada/model.py": f"{NUMPY}import layers as L\n"
        + NET.replace("dense_forward", "L.dense_forward"),
        "hand_ins/bo/hw.py": NUMPY + LAYERS + NET,
    }
    write(tmp_path, files)
    run = autograder("grade", "hw", "hand_ins", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    rows = read_rows(tmp_path / "grades" / "hw.csv")
    assert {student: row["raw score"] for student, row in rows.items()} == dict(ada="3", bo="3")
