"""Kinds of bug that need more than one changed token, each with the lines that it is told."""

import contextlib
import functools

import pytest

from autograder.course import find_course
from benchmarks.diagnosis import examining, handed_in

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def told():
    """Gives the lines that are named, counted from 2 at the start of the code, and the words."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def opened(name):
            assignment = find_course().assignment(name)
            return stack.enter_context(examining(assignment)), assignment.reference.content.decode()

        def tell(name, question, code):
            examine, reference = opened(name)
            _, diagnosis = examine(handed_in(code.strip(), reference))
            found = [each for each in diagnosis.findings.get(question, ()) if each.places]
            lines = [line for each in found for place in each.places for line in place.lines]
            return lines, " ".join(each.text for each in found)

        yield tell


FIT = """
def fit(X, y, max_epochs=1000, bias=True):
    rows = list(zip(X, y))
    w, b, count = np.zeros(X.shape[1]), 0.0, 0
    for _ in range(max_epochs):
        clean = True
        for x, label in rows:
            if label * (w @ x + b) <= 0:
                clean = False
                w = w + label * x
                if bias:
                    b += label
                count += 1
        if clean:
            break
    return w, b, count, clean
"""


@pytest.mark.parametrize(
    "right, wrong, line, about",
    [
        ("list(zip(X, y))", "zip(X, y)", 3, "hands out its items only once"),
        ("count += 1", "    count += 1", 13, "inside the block, or outside it"),
    ],
)
def test_a_slip_in_a_long_loop_is_repaired(told, right, wrong, line, about):
    lines, text = told("perceptron", "fit", FIT.replace(right, wrong))
    assert lines == [line] and about in text


def test_a_plot_gets_the_call_that_draws_its_wrong_part_and_what_that_is_given(told):
    code = """
def plot_boundary(ax, X, y, w, b):
    ax.plot(*X[y == 1].T, "o")
    ax.plot(*X[y == -1].T, "x")
    ends = np.array([X.min(), X.max()])
    heights = np.tanh(ends) * np.ptp(w)
    ax.plot(ends, heights)
    ax.set(xlabel="first", ylabel="second")
"""
    lines, text = told("perceptron", "plot_boundary", code)
    assert lines == [7, 5, 6] and "what is drawn in line 7" in text


def test_an_edit_that_only_switches_a_step_off_is_no_repair(told):
    code = """
def fit_polynomial(x, y, degree):
    scale = float(np.abs(x).max()) or 1.0
    scaled = np.linalg.pinv(polynomial_features(x / scale, degree)) @ y
    powers = np.arange(degree + 1)
    return scaled / scale ** powers
"""
    lines, text = told("least_squares", "fit_polynomial", code)
    assert 5 in lines and "an operator" not in text  # `and` for `or` would make the scale 1


def test_a_value_that_right_solutions_have_for_another_purpose_is_doubted(told):
    code = """
def fit_line(x, y):
    n, sx, sy = len(x), sum(x), sum(y)
    sxy = sum(a * b for a, b in zip(x, y))
    sxx = sum(a for a in x) ** 2
    slope = (n * sxy - sx * sy) / (n * sxx - sx ** 2)
    return slope, (sy - slope * sx) / n
"""
    assert told("least_squares", "fit_line", code)[0] == [5, 6]


def test_a_wrong_library_call_is_named_though_no_other_line_works_anything_out(told):
    code = """
def vote_counts(neighbor_labels, n_classes):
    def one_row(row):
        counts, _ = np.histogram(row, bins=n_classes)
        return counts
    return np.vstack([one_row(row) for row in neighbor_labels])
"""
    assert told("knn", "vote_counts", code)[0] == [4]


def test_a_method_that_changes_an_argument_is_named(told):
    code = """
def parameter_grid(grid):
    if not grid:
        return [{}]
    name, choices = grid.popitem()
    return [{**rest, name: each} for rest in parameter_grid(grid) for each in choices]
"""
    lines, text = told("cross_validation", "parameter_grid", code)
    assert 5 in lines and "the caller's value" in text


def test_a_yes_or_no_that_other_data_would_put_right_does_not_blame_the_data(told):
    code = """
def in_version_space(X, y, lo, hi):
    P, N = X[y == 1], X[y == -1]
    holds_positives = np.all((P >= lo) & (P <= hi))
    keeps_negatives_out = np.all((N < lo) | (N > hi))
    return bool(holds_positives and keeps_negatives_out)
"""
    assert told("vc_shattering", "in_version_space", code)[0] == [5]


def test_a_wrong_option_is_found_before_an_edit_that_makes_up_for_it(told):
    code = """
from scipy.optimize import minimize
def fit_kernel(K, y, C):
    dual = lambda a: 0.5 * (a * y) @ K @ (a * y) - np.sum(a)
    balance = {"type": "ineq", "fun": lambda a: a @ y}
    a = minimize(dual, 0.0 * y, bounds=[(0, C)] * len(y), constraints=balance, tol=1e-10).x
    f = K @ (a * y)
    return a, min(y - f, key=lambda b: np.maximum(0, 1 - y * (f + b)).sum())
"""
    lines, text = told("svm", "fit_kernel", code)
    assert lines == [5] and "which option is chosen" in text


def test_a_statement_of_several_lines_is_named_whole(told):
    code = """
def vc_dimension(family, d=2):
    known = {
        "1nn": float("inf"),
        "triangle": 3 * 2,
        "rectangle": d * 2,
        "halfspace": 1 + d,
    }
    return known[family]
"""
    assert "lines 3 to 8" in told("vc_shattering", "vc_dimension", code)[1]


@pytest.mark.parametrize(
    "right, wrong, lines",
    [(".min()", ".max()", [5]), ("/ np.linalg", "* np.linalg", [4, 5, 6])],
)
def test_an_edit_in_a_long_statement_is_not_placed_on_its_first_line(told, right, wrong, lines):
    code = """
def geometric_margin(X, y, w, b):
    return (
        (y * (X @ w + b))
        .min()
        / np.linalg.norm(w)
    )
"""
    assert told("svm", "geometric_margin", code.replace(right, wrong))[0] == lines


def test_a_long_head_of_a_loop_is_named_whole(told):
    code = """
def vote_counts(neighbor_labels, n_classes):
    out = np.zeros((len(neighbor_labels), n_classes), int)
    for q in range(len(out)):
        for label in (
            np.unique(neighbor_labels[q]).tolist()[:2]
        ):
            out[q, label] += 1
    return out
"""
    assert 6 in told("knn", "vote_counts", code)[0]


@pytest.mark.parametrize("more_steps, lines", [(0, [8, 4, 5, 6, 7]), (3, [])])
def test_a_plot_gets_all_the_work_behind_its_wrong_part_or_no_line(told, more_steps, lines):
    code = """
def plot_fit(ax, x, y, w):
    ax.scatter(x, y)
    lo, hi = np.percentile(x, [25, 75])
    step = (hi - lo) / 99
    grid = lo + step * np.arange(100)
    curve = predict_polynomial(grid, w)
    ax.plot(grid, curve)
    ax.set(xlabel="x", ylabel="y")
""".replace("    curve =", "    grid = grid + 0.0\n" * more_steps + "    curve =")
    assert told("least_squares", "plot_fit", code)[0] == lines


def test_a_helper_is_named_if_another_argument_makes_up_for_its_fault(told):
    code = """
def height(t, w, b):
    top = b - w[0] * t
    return top / w[1]
def plot_boundary(ax, X, y, w, b):
    ax.scatter(X[:, 0], X[:, 1], c=y)
    t = np.linspace(X[:, 0].min(), X[:, 0].max(), 20)
    if w[1] == 0:
        ax.axvline(-b / w[0])
    else:
        ax.plot(t, height(t, w, b))
    ax.set(xlabel="first", ylabel="second")
"""
    assert 3 in told("perceptron", "plot_boundary", code)[0]


def test_a_guess_at_the_lines_of_a_yes_or_no_yields_to_a_known_mistakes_hint(told):
    code = """
from scipy.optimize import linprog
def halfspace_realizes(X, y):
    A = -y[:, None] * X
    c = np.zeros(A.shape[1])
    rhs = -np.ones(len(y))
    res = linprog(c, A_ub=A, b_ub=rhs, bounds=(None, None))
    return res.status == 0
"""
    assert told("vc_shattering", "halfspace_realizes", code)[0] == []


def test_a_shortcut_that_is_wrong_is_not_blamed_on_its_continue(told):
    code = """
def rbf_kernel(A, B, gamma):
    m, n = len(A), len(B)
    K = np.zeros((m, n))
    for i in range(m):
        for j in range(n):
            if m == n and j < i:
                K[i, j] = K[j, i]
                continue
            gap = A[i] - B[j]
            K[i, j] = np.exp(-gamma * gap.dot(gap))
    return K
"""
    assert 7 in told("svm", "rbf_kernel", code)[0]


def test_a_comparison_is_named_if_another_count_makes_up_for_it(told):
    code = """
def fit(X, y, max_epochs=1000, bias=True):
    w, b, updates = np.zeros(len(X[0])), 0, 0
    epoch = 0
    busy = True
    while busy and epoch < max_epochs:
        busy = False
        for i in range(len(X)):
            if y[i] * (np.dot(w, X[i]) + b) <= 0:
                w = w + y[i] * X[i]
                b = b + y[i] * bias
                updates = updates + 1
                busy = True
        epoch = epoch + 1
    converged = epoch < max_epochs
    return w, b, updates, converged
"""
    assert 15 in told("perceptron", "fit", code)[0]


@pytest.mark.parametrize("name", ["ylabel", "set_ylabel"])
def test_a_method_that_is_assigned_to_is_found(told, name):
    code = f"""
def plot_fit(ax, x, y, w):
    grid = np.linspace(min(x), max(x), 100)
    ax.scatter(x, y)
    ax.plot(grid, predict_polynomial(grid, w))
    ax.set_xlabel("x")
    ax.{name} = "y"
"""
    lines, text = told("least_squares", "plot_fit", code)
    assert lines == [7]
    assert "where a call is needed" in text


def test_a_branch_is_named_if_the_repair_only_keeps_a_value_out_of_it(told):
    code = """
def fit_kernel(K, y, C):
    beta, slopes = np.zeros(len(y)), y.astype(float)
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    for _ in range(100000):
        i = np.where(beta < high - 1e-12, slopes, -np.inf).argmax()
        j = np.where(beta > low + 1e-12, slopes, np.inf).argmin()
        if slopes[i] - slopes[j] < 1e-6:
            break
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        if eta <= 1e-12:
            break
        step = min((slopes[i] - slopes[j]) / eta, high[i] - beta[i], beta[j] - low[j])
        beta[[i, j]] += step, -step
        slopes -= step * (K[i] - K[j])
    return beta * y, (slopes[i] + slopes[j]) / 2
"""
    assert {11, 12} & set(told("svm", "fit_kernel", code)[0])


def test_the_condition_is_named_under_which_a_right_step_is_left_out(told):
    code = """
def is_mistake(w, b, x, y):
    return y * (np.dot(w, x) + b) <= 0
def update(w, b, x, y):
    if is_mistake(w, b, x, y):
        w = w + y * x
    if is_mistake(w, b, x, y):
        b = b + y
    return w, b
"""
    assert 7 in told("perceptron", "update", code)[0]


def test_an_elif_that_should_be_an_if(told):
    code = """
def specific_rectangle(X, y):
    lo, hi = np.full(X.shape[1], np.inf), np.full(X.shape[1], -np.inf)
    for row in X[y == 1]:
        for j, value in enumerate(row):
            if value < lo[j]:
                lo[j] = value
            elif value > hi[j]:
                hi[j] = value
    return lo, hi
"""
    lines, text = told("vc_shattering", "specific_rectangle", code)
    assert lines == [8]
    assert "`if` and `elif`" in text


def test_a_legend_that_is_made_before_its_curves(told):
    code = """
def plot_error_curve(ax, ks, train_errors, val_errors):
    ax.legend()
    ax.set(xlabel="k", ylabel="error")
    order = np.argsort(ks)
    for name, errors in (("train", train_errors), ("val", val_errors)):
        ax.plot(np.array(ks)[order], np.array(errors)[order], label=name)
"""
    assert told("knn", "plot_error_curve", code)[0] == [3]


def test_both_labels_that_are_assigned_to_are_found(told):
    code = """
def plot_fit(ax, x, y, w):
    grid = np.linspace(min(x), max(x), 100)
    ax.scatter(x, y)
    ax.plot(grid, predict_polynomial(grid, w))
    ax.set_xlabel = "x"
    ax.set_ylabel = "y"
"""
    lines, text = told("least_squares", "plot_fit", code)
    assert lines == [6, 7]
    assert "where a call is needed" in text


def test_sound_comparisons_are_not_named_beside_one_that_is_switched_off(told):
    code = """
def fit_kernel(K, y, C):
    beta, g = np.zeros(len(y)), y.astype(float)
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    for _ in range(5000):
        i = np.where(beta < high - 1e-12, g, -np.inf).argmax()
        j = np.where(beta > low + 1e-12, g, np.inf).argmin()
        if g[i] - g[j] < 1e-5:
            break
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        if eta <= 0:
            continue
        step = min((g[i] - g[j]) / eta, high[i] - beta[i], beta[j] - low[j])
        beta[[i, j]] += step, -step
        g -= step * (K[i] - K[j])
    return beta * y, (g[i] + g[j]) / 2
"""
    lines = set(told("svm", "fit_kernel", code)[0])
    assert lines & {11, 12} and not lines & {6, 7, 8}
