"""The SVM assignment: its reference, the fairness of its training sets, and fresh solutions."""

import runpy

import numpy as np
import pytest
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from autograder.authoring import Wrong
from autograder.authoring.checks import call_by_name
from autograder.course import find_course
from tests import support

ASSIGNMENT = find_course(support.ROOT).assignment("svm")
reference, public, hidden = map(ASSIGNMENT.modules.module, ["reference", "public", "hidden"])
ALTERNATIVES = sorted((support.ROOT / "solutions/svm/alternatives").glob("*.py"))
OVERLAPPING = [
    hidden.soft_small_c,
    hidden.soft_unbalanced,
    hidden.soft_large_c,
    hidden.kernel_rbf,
    hidden.kernel_small_c,
    hidden.kernel_large_c,
]


def draws(check, count):
    return [check(np.random.default_rng(seed)) for seed in range(count)]


def gram(case):
    return case["K"] if "K" in case else case["X"] @ case["X"].T


def primal(K, y, C, alpha, b):
    beta = np.multiply(alpha, y)
    return beta @ K @ beta / 2 + C * len(y) * hinge_loss(y, K @ beta + b)


def libsvm(K, y, C):
    model = SVC(C=C, kernel="precomputed", tol=1e-8).fit(K, y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return alpha, model.intercept_[0]


def shortfall(question, case, answer):
    """By what share the answer misses libsvm's margin or objective."""
    K, y, C = gram(case), case["y"], case.get("C", 1e6)
    alpha, b = libsvm(K, y, C)
    if question == "fit_kernel":
        return primal(K, y, C, *answer) / primal(K, y, C, alpha, b) - 1
    X, w = case["X"], np.array(answer[0])
    if question == "fit_soft_margin":
        return reference.objective(X, y, w, answer[1], C) / primal(K, y, C, alpha, b) - 1
    return 1 - reference.geometric_margin(X, y, w, answer[1]) * np.sqrt(alpha.sum())


@pytest.mark.parametrize("n, d, C", [(60, 2, 10), (30, 5, 0.1), (15, 1, 1), (6, 6, 3)])
def test_reference_agrees_with_scikit_learn(n, d, C):
    rng = np.random.default_rng(n)
    y = np.resize([1, -1, -1], n)
    X, queries = rng.normal(1, 1, (n, d)) + y[:, None] / 2, rng.normal(size=(4, d))
    apart = X + 3 * y[:, None]
    for question, case in [
        ("fit_hard_margin", dict(X=apart, y=y)),
        ("fit_soft_margin", dict(X=X, y=y, C=C)),
        ("fit_kernel", dict(K=reference.rbf_kernel(X, X, 0.7), y=y, C=C)),
    ]:
        assert abs(shortfall(question, case, getattr(reference, question)(**case))) < 1e-4

    model = SVC(C=C, gamma=0.7, tol=1e-8).fit(X, y)
    alpha, b = reference.fit_kernel(rbf_kernel(X, gamma=0.7), y, C)
    scores = reference.kernel_scores(reference.rbf_kernel(queries, X, 0.7), alpha, y, b)
    assert scores == pytest.approx(model.decision_function(queries), abs=1e-4)


def test_reference_on_the_ten_points():
    X, y = public.TEN_POINTS.values()
    w, b = reference.fit_hard_margin(X, y)
    assert [*w, b] == pytest.approx([-10.2186, 16.8225, -5.0992], abs=1e-4)
    assert reference.geometric_margin(X, y, w, b) == pytest.approx(0.050806, abs=1e-6)
    assert reference.support_vectors(X, y, w, b).tolist() == [2, 3, 8]
    assert reference.fit_soft_margin(X, y, 194)[0] == pytest.approx(w)
    assert reference.fit_soft_margin(X, y, 190)[0] != pytest.approx(w, rel=0.01)


def test_reference_on_the_three_points():
    X, y = public.TRIANGLE.values()
    for C, alpha, w, least in [
        (2, [0.625, 0.375, 0.25], [0.5, 1], 0.625),
        (0.5, [0.5, 0.3, 0.2], [0.4, 0.8], 0.6),
    ]:
        assert np.append(*reference.fit_kernel(X @ X.T + 1, y, C)) == pytest.approx([*alpha, 1])
        assert np.append(*reference.fit_soft_margin(X, y, C)) == pytest.approx([*w, 1])
        assert reference.objective(X, y, np.array(w), 1, C) == pytest.approx(least)
    assert reference.lift(X).tolist() == [[0, -2, 4], [0, 0, 0], [2, -1, 5]]


@pytest.mark.parametrize("check", OVERLAPPING, ids=lambda check: check.name)
def test_every_seed_sets_the_same_fair_problem(check):
    objectives = []
    for case in draws(check, 8):
        K, y, C = gram(case), case["y"], case["C"]
        alpha, b = libsvm(K, y, C)
        objectives.append(least := primal(K, y, C, alpha, b))
        scores, used, capped = K @ (alpha * y), alpha > 0, alpha == C
        free, biases = used & ~capped, y - scores

        # Simplified SMO needs many free rows, and no threshold on alpha may misjudge one.
        assert free.sum() >= 6
        assert np.minimum(alpha, C - alpha)[free].min() > 0.15 * C
        assert np.abs(biases - b)[~free].min() > 0.15

        assert capped[[0, 1, -1]].all() and y[0] != y[1]
        midway = -(scores[y == 1].min() + scores[y == -1].max()) / 2
        means = [biases[rows].mean() for rows in (used, ~capped, ...)]
        for wrong in [0, -b, midway, *means, *biases[capped]]:
            assert primal(K, y, C, alpha, wrong) > 1.03 * least
    assert objectives == pytest.approx([least] * 8, rel=1e-5)


@pytest.mark.parametrize(
    "name, check",
    [
        ("hard_bias_penalised", hidden.hard_several_features),
        ("hard_bias_from_all_rows", hidden.hard_several_features),
        ("not_hard_enough", hidden.hard_narrow_gap),
        ("soft_bias_penalised", hidden.soft_unbalanced),
        ("soft_bias_penalised", hidden.soft_small_c),
        ("soft_no_half", hidden.soft_small_c),
        ("soft_mean_hinge", hidden.soft_large_c),
    ],
)
def test_solving_the_wrong_problem_misses_by_over_two_percent(name, check):
    mistake = getattr(ASSIGNMENT.modules.module("mistakes"), name)
    for case in draws(check, 3):
        assert shortfall(check.question, case, mistake(**case)) > 0.02


@pytest.mark.parametrize("path", ALTERNATIVES, ids=lambda path: path.stem)
def test_textbook_solvers_use_under_half_of_the_slack(path):
    solution = runpy.run_path(path)
    for check in ASSIGNMENT.hidden_checks:
        if check.question.startswith("fit_"):
            for case in draws(check, 2):
                answer = solution[check.question](**case)
                assert shortfall(check.question, case, answer) < 0.005, check.name


def edge_of_one_percent(miss, best, direction):
    """The furthest answer in this direction that is still right."""
    near, far = 0.0, 1.0
    for _ in range(12):
        middle = (near + far) / 2
        near, far = (middle, far) if miss(best + middle * direction) <= 0.01 else (near, middle)
    return best + near * direction


@pytest.mark.parametrize(
    "check",
    [check for check in ASSIGNMENT.public_checks if check.question.startswith("fit_")],
    ids=lambda check: check.name,
)
def test_public_judges_accept_everything_within_one_percent(check):
    case = check()
    y = case["y"]
    if "K" in case:  # any rows with this Gram matrix will do
        values, vectors = np.linalg.eigh(case["K"])
        X = vectors * np.sqrt(values.clip(0))
    else:
        X = case["X"]
    expected = getattr(reference, check.question)(**case)
    best, is_dual = np.append(*expected), "K" in case

    def quality(v):
        w = (v[:-1] * y) @ X if is_dual else v[:-1]
        if "C" in case:
            return reference.objective(X, y, w, v[-1], case["C"])
        return reference.geometric_margin(X, y, w, v[-1])

    rng = np.random.default_rng(0)
    for direction in rng.normal(size=(60, len(best))) * rng.choice([0.03, 1], (60, len(best))):
        if is_dual:  # keep to the constraints
            if len(y) == 2:
                direction[:2] = -abs(direction[0])
            else:
                direction[0] *= best[0] < case["C"]
                direction[1] = direction[0] - direction[2]
        v = edge_of_one_percent(lambda v: abs(quality(v) / quality(best) - 1), best, direction)
        call_by_name(check.judge, case, got=(v[:-1], v[-1]), expected=expected)


def grade_with(source):
    """The reference, with some of its functions replaced."""
    return support.grade(f"{support.reference('svm')}\n\n{source}", "svm")


DUAL = """
from scipy.optimize import minimize

def fit_kernel(K, y, C):
    Q = np.outer(y, y) * K
    alpha = minimize(
        lambda a: a @ Q @ a / 2 - a.sum(), np.zeros(len(y)), jac=lambda a: Q @ a - 1,
        bounds=[(0, C)] * len(y), constraints=dict(type="eq", fun=lambda a: a @ y),
    ).x
    biases, used = y - K @ (alpha * y), alpha > 1e-5
    return alpha, {}
"""


@pytest.mark.parametrize(
    "b, hint",
    [
        ("biases[used].mean()", "average b over all support vectors"),
        ("biases[used][0]", "first support vector"),
        ("biases[used][-1]", "in the wrong place"),
        ("biases[alpha.argmax()]", "in the wrong place"),
    ],
)
def test_another_solvers_wrong_bias_is_named(b, hint):
    result = grade_with(DUAL.format(b))
    assert support.lost(result) == {"fit_kernel"}
    (question,) = (question for question in result.questions if question.name == "fit_kernel")
    hints = [question.hint, *(check.failure.hint for check in question.checks if check.failure)]
    assert hint in " ".join(hints)


def test_the_median_over_all_support_vectors_is_a_right_bias():
    """Since Σ alpha·y = 0, the capped rows of one class can never be half of them."""
    assert support.lost(grade_with(DUAL.format("np.median(biases[used])"))) == set()


@pytest.mark.parametrize(("fallback", "hint"), [("np.nan", "is NaN when"), ("0", "is 0 when")])
def test_b_must_be_right_when_no_vector_is_free(fallback, hint):
    b = f"biases[free].mean() if (free := used & (alpha < C - 1e-5)).any() else {fallback}"
    result = grade_with(DUAL.format(f"({b})"))
    (question,) = (question for question in result.questions if question.name == "fit_kernel")
    failed = [check.name for check in question.checks if check.failure]
    assert failed == ["kernel_both_capped", "kernel_all_capped"]
    assert hint in question.hint


SMO = """
def fit_kernel(K, y, C):
    beta, slopes = np.zeros(len(y)), y.astype(float)
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    while True:
        i = np.where(beta < high - 1e-12, slopes, -np.inf).argmax()
        j = np.where(beta > low + 1e-12, slopes, np.inf).argmin()
        gap, curvature = slopes[i] - slopes[j], K[i, i] + K[j, j] - 2 * K[i, j]
        if gap < 1e-6 or {}:
            return beta * y, (slopes[i] + slopes[j]) / 2
        step = min(gap / max(curvature, 1e-12), high[i] - beta[i], beta[j] - low[j])
        beta[[i, j]] += step, -step
        slopes -= step * (K[i] - K[j])
"""


def test_a_solver_must_get_past_a_pair_with_no_curvature():
    assert support.lost(grade_with(SMO.format("False"))) == set()
    assert support.lost(grade_with(SMO.format("curvature == 0"))) == {"fit_kernel"}


def test_right_weights_with_a_wrong_b_earn_about_half():
    score = support.scores(grade_with(DUAL.format("99")))["fit_kernel"]
    assert 1.5 <= score <= 1.75


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_hard_margin_at_any_scale(scale):
    source = f"""
def fit_hard_margin(X, y):
    w, b = fit_soft_margin(X, y, 1000)
    return {scale} * w, {scale} * b
"""
    assert support.lost(grade_with(source)) == set()


PRIMAL = """
from scipy.optimize import minimize

def fit_hard_margin(X, y):
    apart = dict(type="ineq", fun=lambda v: y * (X @ v[1:] + v[0]) - 1)
    v = minimize(lambda v: {}, np.zeros(X.shape[1] + 1), constraints=apart).x
    return v[1:], v[0]
"""


@pytest.mark.parametrize("length", ["np.abs(v[1:]).sum()", "np.sum((v[1:] * X.std(axis=0)) ** 2)"])
def test_minimising_another_length_of_w_is_wrong(length):
    assert support.lost(grade_with(PRIMAL.format(length))) == {"fit_hard_margin"}


def test_b_is_blamed_only_if_the_weights_are_right():
    for w, hint in [([0.5, 1], public.BIAS_HINT), ([0.485, 1.05], public.SOLVER_HINT)]:
        with pytest.raises(Wrong) as raised:
            public.near_best_line((w, 1.08), (np.array([0.5, 1]), 1))
        assert raised.value.hint == hint
