import numpy as np
import pytest
from sklearn.linear_model import Perceptron

from autograder.course import find_course
from tests import support
from tests.support import ROOT

reference = find_course(ROOT).assignment("perceptron").modules.module("reference")

X1 = [0.934, 0.679, 0.758, 0.743, 0.392, 0.655, 0.171, 0.706, 0.032, 0.277]
X2 = [0.046, 0.097, 0.823, 0.695, 0.317, 0.950, 0.034, 0.439, 0.382, 0.766]
X, Y = np.column_stack([X1, X2]), np.array([-1, -1, 1, -1, -1, 1, -1, -1, 1, 1])


@pytest.mark.parametrize(
    ("bias", "weights", "updates"), [(True, (-0.938, 0.975), 6), (False, (-0.925, 0.977), 11)]
)
def test_worked_example(bias, weights, updates):
    w, *rest = reference.fit(X, Y, bias=bias)
    assert w == pytest.approx(weights)
    assert rest == [0, updates, True]


def test_the_table_in_the_handout():
    w, *rest = reference.fit(np.array([[2, 1], [1, 3]]), np.array([1, -1]), max_epochs=4)
    assert [*w, *rest] == [4, -3, 1, 5, True]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("bias", [True, False])
def test_two_classes_agree_with_scikit_learn(seed, bias):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(-8, 9, (20, 3)) / 2, np.array([1, -1] * 10)
    oracle = Perceptron(shuffle=False, tol=None, max_iter=7, fit_intercept=bias).fit(X, y)
    w, b, _, _ = reference.fit(X, y, 7, bias)
    assert [*w, b] == [*oracle.coef_[0], *oracle.intercept_]
    assert reference.predict(X, w, b).tolist() == oracle.predict(X).tolist()
    assert reference.count_errors(X, y, w, b) == round(20 * (1 - oracle.score(X, y)))


@pytest.mark.parametrize("seed", range(10))
def test_several_classes_agree_with_scikit_learn(seed):
    X, labels = np.random.default_rng(seed).integers(-8, 9, (20, 3)) / 2, np.arange(20) % 4
    oracle = Perceptron(shuffle=False, tol=None, max_iter=5).fit(X, labels)
    W, b = reference.fit_one_vs_rest(X, labels, 4, 5)
    assert (W.tolist(), b.tolist()) == (oracle.coef_.tolist(), oracle.intercept_.tolist())
    assert reference.predict_one_vs_rest(X, W, b).tolist() == oracle.predict(X).tolist()


UPDATE = "def update(w, b, x, y):\n    {}\n    if y * (w @ x + b) <= 0:\n"
UPDATE += "        w += y * x; b += y\n    return w, b"
PLOT = "def plot_boundary(ax, X, y, w, b):\n    ax.scatter(*X.T, c=y)\n"
PLOT += "    t = np.arange(9); ax.plot({}); ax.set(xlabel='a', ylabel='b')"


@pytest.mark.parametrize(
    ("code", "failed"),
    [
        (UPDATE.format("w = w.astype(float)"), []),
        (UPDATE.format("w = w.copy()"), []),
        (UPDATE.format("w = np.asarray(w, float)"), ["update_keeps_arguments"]),
        (PLOT.format("t, -(w[0] * t + b) / w[1]"), ["plot_vertical"]),
        (PLOT.format("-(w[1] * t + b) / w[0], t"), ["plot_horizontal"]),
    ],
)
def test_a_slip_costs_one_check(code, failed):
    result = support.grade(f"{support.reference()}\n{code}\n")
    assert [c.name for q in result.questions for c in q.checks if c.failure] == failed


def test_a_misplaced_vertical_line_is_not_said_to_be_missing():
    right = "    ax.axline(nearest_origin,"
    wrong = "    nearest_origin *= 1 if w[1] else -1\n"
    result = support.grade(support.reference().replace(right, wrong + right))
    (failure,) = (failure for question in result.questions for failure in question.failures)
    assert "Check what you do with b" in failure.hint


def test_right_weights_with_a_wrong_count_earn_most_of_the_points():
    result = support.grade(support.reference().replace("0.0, 0\n", "0.0, 1\n"))
    (question,) = (each for each in result.questions if each.name == "fit")
    assert 4 < question.score < 5
    assert {each.hint for each in question.failures} == {"Of the answer's parts, look at updates."}


@pytest.mark.parametrize("converged", [True, False])
def test_guessing_the_parts_of_fit_earns_next_to_nothing(converged):
    lazy = f"def fit(X, y, max_epochs=1000, bias=True): return 0 * X[0], 0, 0, {converged}"
    assert support.scores(support.grade(lazy))["fit"] <= 0.25
