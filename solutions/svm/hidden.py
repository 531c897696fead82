"""Hidden checks. The solvers are judged by the margin or the objective that they reach."""

import numpy as np
import reference
from public import (
    BIAS_HINT,
    SOLVER_HINT,
    WEIGHTS_SHARE,
    boundary_drawn,
    margins_drawn,
    read_direction,
    read_dual,
    read_model,
    same_rows,
)
from training_sets import (
    CURVED,
    LARGE_C,
    MEDIUM_C,
    NARROW,
    ROOMY,
    SMALL_C,
    WIDE,
    WITH_TWINS,
    disguise,
)

from autograder.authoring import Wrong, check, plots

SLACK = 0.01


def varied_lines(rng):
    """Integers, a square, one row, one column, fractions, and mixed types. No score is whole."""
    lines = []
    for n, d in [(25, 5), (6, 6), (1, 3), (9, 1), (40, 2)]:
        X, w = rng.integers(-3, 4, (n, d)), rng.choice([-3, -2, 2, 3], d)
        lines.append((X, w, rng.choice([-2.5, 2.5])))
    X, w, b = lines.pop()
    return [*lines, (X / 4, w / 2, b / 8), (X[:12], w / 8, b / 8), (X[:12] / 8, w, b / 8)]


def clean_lines(rng):
    """Every row is well beyond its margin."""
    return [
        dict(X=32 * X, y=np.where(X @ w + b > 0, 1, -1), w=w, b=32 * b)
        for X, w, b in varied_lines(rng)
    ]


def noisy_lines(rng):
    """Every third row is on the wrong side."""
    return [
        dict(X=X, y=np.where(X @ w + b > 0, 1, -1) * np.resize([-1, 1, 1], len(X)), w=w, b=b)
        for X, w, b in varied_lines(rng)
    ]


@check("geometric_margin", points=0.5)
def margin_any_shape(rng):
    """Works for any number of rows and features, and for integer data."""
    return clean_lines(rng)


@check("geometric_margin", points=0.25)
def margin_of_the_worst_error(rng):
    """Among several misclassified points, finds the one that is furthest on the wrong side."""
    return noisy_lines(rng)


@check("objective", points=0.5)
def objective_any_shape(rng):
    """Works for any number of rows and features, any C, and integer data."""
    return [case | dict(C=C) for case, C in zip(noisy_lines(rng), [0.1, 3, 10.0, 0.5, 7.5, 1, 2])]


@check("objective", points=0.25)
def objective_at_the_extremes(rng):
    """Works when no point is inside its margin, and when w is 0."""
    case = clean_lines(rng)[0] | dict(C=2.0)
    return [case, case | dict(w=np.zeros(5), b=0.25)]


def widest_margin(got, expected, X, y):
    w, b = read_direction(got, X.shape[1])
    margin, best = (reference.geometric_margin(X, y, *model) for model in [(w, b), expected])
    if margin >= (1 - SLACK) * best:
        return
    gap = np.min(X[y == 1] @ w) - np.max(X[y == -1] @ w)
    detail = f"the margin is {margin:.6g}, not within 1% of the best, {best:.6g}"
    if len(w) > 1 and gap / 2 >= (1 - SLACK) * best:  # with one feature, a direction is only a sign
        raise Wrong(detail, BIAS_HINT, credit=WEIGHTS_SHARE)
    if margin > 0:
        raise Wrong(detail, "Your line separates the classes, but another keeps further from both.")
    raise Wrong(detail, "Your line does not separate the classes, although another does.")


@check("fit_hard_margin", points=0.5, judge=widest_margin)
def hard_several_features(rng):
    """Finds the widest margin with several features, for integer data."""
    return disguise(rng, WIDE)


@check("fit_hard_margin", points=0.5, judge=widest_margin)
def hard_few_support_vectors(rng):
    """Finds the widest margin when few rows hold it, and the features differ in spread."""
    return disguise(rng, ROOMY)


@check("fit_hard_margin", points=0.5, judge=widest_margin)
def hard_narrow_gap(rng):
    """Finds a narrow margin, for which a soft-margin solver would need C in the hundreds."""
    return disguise(rng, NARROW)


def two_points(rng):
    """One feature, and a boundary that misses the origin."""
    return dict(X=np.array([[0], [rng.choice([-2, 2])]]), y=rng.permutation([1, -1]))


@check("fit_hard_margin", points=0.25, judge=widest_margin)
def hard_one_feature(rng):
    """Works for two rows and one feature."""
    return two_points(rng)


def require_least(objective, model, best, biases):
    """`biases` put each row on its margin. One of them is the best for the model's weights."""
    reached, least = objective(*model), objective(*best)
    if not reached <= (1 + SLACK) * least:
        detail = f"the objective is {reached:.6g}, not within 1% of the least, {least:.6g}"
        if any(objective(model[0], b) <= (1 + SLACK) * least for b in biases):
            raise Wrong(detail, BIAS_HINT, credit=WEIGHTS_SHARE)
        raise Wrong(detail, SOLVER_HINT)


def least_objective(got, expected, X, y, C):
    w, b = read_model(got, "w", X.shape[1])
    require_least(lambda w, b: reference.objective(X, y, w, b, C), (w, b), expected, y - X @ w)


@check("fit_soft_margin", points=0.5, judge=least_objective)
def soft_small_c(rng):
    """Minimises the objective for a small C and integer data."""
    return disguise(rng, SMALL_C) | dict(C=0.25)


@check("fit_soft_margin", points=0.5, judge=least_objective)
def soft_unbalanced(rng):
    """Minimises the objective for unbalanced classes away from the origin."""
    return disguise(rng, MEDIUM_C) | dict(C=2)


@check("fit_soft_margin", points=0.25, judge=least_objective)
def soft_large_c(rng):
    """Minimises the objective for a large C."""
    return disguise(rng, LARGE_C) | dict(C=10.0)


def capped_pair(rng):
    """Both alpha are C, and 0 is far from every best b. On more rows, simplified SMO can stall."""
    direction = rng.normal(size=3)
    X = np.outer([0.6, 1.1], direction / np.linalg.norm(direction))
    return dict(X=X, y=rng.permutation([1, -1]), C=3)


@check("fit_soft_margin", points=0.25, judge=least_objective)
def soft_none_on_the_margin(rng):
    """Minimises the objective when no row has to lie on its margin."""
    return capped_pair(rng)


@check("fit_soft_margin", points=0.25, judge=least_objective)
def soft_one_feature(rng):
    """Works for two rows and one feature."""
    return two_points(rng) | dict(C=1.2)


@check("support_vectors", points=0.5, judge=same_rows)
def support_any_shape(rng):
    """Works for any number of rows and features, and when there is no support vector."""
    return [*noisy_lines(rng), clean_lines(rng)[0]]


@check("support_vectors", points=0.25, judge=same_rows)
def support_within_tolerance(rng):
    """Applies tol, by default and as given, to the score and not to the distance."""
    beyond = rng.permutation([-0.5, 0, 7e-7, 1.5e-6, 8e-6, 0.15, 0.3, 2])
    y = rng.permutation([1, -1] * 4)
    case = dict(X=((1 + beyond) * y - 3)[:, None] / 4, y=y, w=np.array([4.0]), b=3.0)
    return [case, case | dict(tol=0.2)]


@check("lift", points=0.5)
def lift_any_shape(rng):
    """Works for any number of rows and features, and for integer data."""
    fractions = [rng.normal(size=shape) for shape in [(4, 4), (1, 3), (7, 1)]]
    return [dict(X=X) for X in [*fractions, rng.integers(-9, 10, (10, 3))]]


@check("rbf_kernel", points=0.5)
def rbf_any_shape(rng):
    """Works for any numbers of rows and features, and for any gamma."""
    shapes = [(4, 4, 4, 0.1), (1, 6, 3, 0.7), (5, 1, 2, 2), (7, 3, 1, 5.0)]
    return [
        dict(A=rng.uniform(-1, 1, (m, d)), B=rng.uniform(-1, 1, (n, d)), gamma=gamma)
        for m, n, d, gamma in shapes
    ]


@check("rbf_kernel", points=0.25)
def rbf_gram_matrices(rng):
    """Compares a set with itself, and integers with fractions."""
    sets = [rng.integers(-3, 4, (6, 3)), rng.normal(size=(20, 4))]
    mixed = sets[0], sets[1][:5, :3]
    return [dict(A=A, B=B, gamma=0.15) for A, B in [*zip(sets, sets), mixed, mixed[::-1]]]


def least_kernel_objective(got, expected, K, y, C):
    def objective(alpha, b):
        scores = K @ (alpha * y)
        return (alpha * y) @ scores / 2 + C * np.maximum(0, 1 - y * (scores + b)).sum()

    alpha, b = read_dual(got, y, C)
    require_least(objective, (alpha, b), expected, y - K @ (alpha * y))


@check("fit_kernel", points=0.75, judge=least_kernel_objective)
def kernel_rbf(rng):
    """Trains on overlapping, unbalanced classes with the RBF kernel."""
    X, y = disguise(rng, CURVED).values()
    return dict(K=reference.rbf_kernel(X, X, 0.5), y=y, C=2)


@check("fit_kernel", points=0.5, judge=least_kernel_objective)
def kernel_small_c(rng):
    """Trains on a singular Gram matrix of integers, in which one point has both labels."""
    X, y = disguise(rng, WITH_TWINS).values()
    return dict(K=X @ X.T, y=y, C=0.25)


@check("fit_kernel", points=0.5, judge=least_kernel_objective)
def kernel_large_c(rng):
    """Trains with the linear kernel and a large C."""
    X, y = disguise(rng, LARGE_C).values()
    return dict(K=X @ X.T, y=y, C=10.0)


@check("fit_kernel", points=0.25, judge=least_kernel_objective)
def kernel_all_capped(rng):
    """Finds one of the best b when no alpha lies strictly between 0 and C."""
    X, y, C = capped_pair(rng).values()
    return dict(K=X @ X.T, y=y, C=C)


@check("kernel_scores", points=0.75)
def scores_any_shape(rng):
    """Works for any number of queries, for a square matrix, and for integer data."""
    cases = []
    for m, n in [(1, 4), (12, 8), (6, 6)]:
        alpha = rng.permutation([0, 0.001, *rng.uniform(0.5, 3, n - 2)])
        y = rng.permutation([1, -1] * (n // 2))
        cases.append(dict(K_query=rng.normal(size=(m, n)), alpha=alpha, y=y, b=rng.uniform(-2, -1)))
    whole = dict(K_query=rng.integers(-4, 5, (3, 6)), alpha=rng.integers(1, 4, 6))
    return [*cases, cases[-1] | whole, cases[-1] | dict(K_query=whole["K_query"])]


@check("plot_margins", points=0.25, judge=boundary_drawn, seed="sloped")
def plot_sloped(rng):
    """Draws a rising boundary, among data that is away from the origin."""
    corners = np.array([[3, 3], [3, 7], [7, 3], [7, 7]] * 2)
    X = corners + rng.uniform(-0.5, 0.5, (8, 2))
    w = np.array([rng.uniform(0.6, 0.7), -rng.uniform(0.25, 0.35)])
    # All three lines cross the data. The labels disagree with them, unlike predictions.
    return dict(X=X, y=np.repeat(rng.permutation([1, -1]), 4), w=w, b=-5 * w.sum())


@check("plot_margins", points=0.5, judge=margins_drawn, seed="sloped")
def plot_sloped_margins(rng):
    """Draws the margins of a rising boundary."""
    return plot_sloped(rng)


@check("plot_margins", points=0.25, judge=plots.classes_apart, seed="sloped")
def plot_misclassified(rng):
    """Shows each point's own class, whichever side of the line it is on."""
    return plot_sloped(rng)
