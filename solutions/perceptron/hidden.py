"""Hidden checks. All data are integers or halves, so that no rounding can change a run."""

import numpy as np
from public import boundary_drawn, models, step, training
from reference import fit

from autograder.authoring import check, plots


def halves(rng, *shape):
    return rng.integers(-8, 9, shape) / 2


def off_the_line(rng, n, d):
    """Whole X and w with half a unit of bias: no score is 0."""
    w = rng.choice([-3, -2, -1, 1, 2, 3], d)
    return dict(X=rng.integers(-3, 4, (n, d)), w=w, b=rng.choice([-3.5, -2.5, 2.5, 3.5]))


def varied_shapes(rng):
    """Fractions, integers, each beside the other, a square, one row and one column."""
    shapes = [(40, 2), (25, 5), (6, 6), (1, 3), (9, 1), (30, 3)]
    cases = [off_the_line(rng, *shape) for shape in shapes]
    for case, name in ((cases[0], "X"), (cases[-1], "w")):
        case |= {name: case[name] / 8, "b": case["b"] / 8}
    return cases


@check("predict", points=1)
def predict_any_shape(rng):
    """Works for any number of rows and features, and for integer data."""
    return varied_shapes(rng)


@check("count_errors", points=1)
def count_any_shape(rng):
    """Works for any number of rows and features, and for integer data."""
    return [case | dict(y=rng.choice([-1, 1], len(case["X"]))) for case in varied_shapes(rng)]


@check("update", points=1, judge=step)
def update_any_example(rng):
    """Handles both labels on both sides of the line, with any number of features."""
    cases = []
    for d, side in ((1, 1), (4, -1)):
        # Without the bias the score would be on the other side.
        w, x = rng.integers(1, 4, d) * 0.5, -side * rng.integers(1, 4, d) * 0.5
        cases += [dict(w=w, b=side * 0.25 - w @ x, x=x, y=y) for y in (1, -1)]
    return cases


@check("update", points=0.5, judge=step)
def update_integer_example(rng):
    """Works on an example of integers, whether or not the weights have fractions."""
    w, x = rng.integers(1, 4, (2, 3))
    return [dict(w=w + 0.5, b=0.5, x=x, y=-1), dict(w=w, b=-99, x=x, y=1)]


def separable(rng, n, d, epochs, bias=True):
    """Data whose last update comes in this epoch, and on which the last row and the bias matter."""
    while True:
        X = halves(rng, n, d)
        y = np.where(X @ halves(rng, d) + (2.25 if bias else 0) > 0, 1, -1)
        _, b, updates, converged = fit(X, y, epochs + 1, bias)
        if (
            converged
            and updates > epochs + 1
            and bool(b) == bias
            and not fit(X, y, epochs, bias)[3]
            and fit(X[:-1], y[:-1], epochs + 1, bias)[2] != updates
        ):
            return dict(X=X, y=y)


@check("fit", points=1.25, judge=training)
def fit_separable(rng):
    """Converges on separable data that takes several epochs."""
    square = separable(rng, 4, 4, epochs=2)
    whole = separable(rng, 12, 2, epochs=3)
    return [square, whole | dict(X=(2 * whole["X"]).astype(int), max_epochs=12)]


@check("fit", points=0.5, judge=training)
def fit_edge_cases(rng):
    """Handles one row, a feature that is always 0, and an epoch whose updates cancel."""
    data = separable(rng, 6, 2, epochs=2)
    return [
        dict(X=halves(rng, 1, 3), y=np.array([-1])),
        data | dict(X=np.insert(data["X"], 1, 0, axis=1)),
        dict(X=np.tile(halves(rng, 2) + 0.25, (2, 1)), y=np.array([1, -1]), max_epochs=4),
    ]


@check("fit", points=0.5, judge=training)
def fit_without_bias(rng):
    """With bias=False, b stays 0 throughout."""
    return separable(rng, 8, 3, epochs=2, bias=False) | dict(max_epochs=20, bias=False)


@check("fit", points=0.5, judge=training)
def fit_last_epoch(rng):
    """Has converged only if an epoch without updates fits within max_epochs."""
    data = separable(rng, 6, 2, epochs=2)
    return [data | dict(max_epochs=2), data | dict(max_epochs=3)]


@check("fit", points=0.5, judge=training)
def fit_inseparable(rng):
    """Stops at max_epochs on data that cannot be separated, and counts every update."""
    X = halves(rng, 4, 2)
    contradictory = dict(X=np.vstack([X, X[:1]]), y=np.array([1, -1, 1, -1, -1]), max_epochs=7)
    return [contradictory, dict(X=np.zeros((1, 2)), y=np.array([1]), bias=False)]


def clusters(rng, n_classes, d, present):
    labels = rng.permutation(np.repeat(present, 2))
    X = 6 * np.eye(n_classes, d)[labels] + rng.integers(-1, 2, (len(labels), d))
    # A few epochs are enough, and wrong code that never converges is soon done.
    return dict(X=X.astype(int), labels=labels, n_classes=n_classes, max_epochs=40)


@check("fit_one_vs_rest", points=1, judge=models)
def several_classes(rng):
    """Works for two classes, and for as many classes as features."""
    two = clusters(rng, 2, 3, [0, 1])
    return [two | dict(X=two["X"] + 0.5), clusters(rng, 4, 4, [0, 1, 2, 3])]


@check("fit_one_vs_rest", points=0.5, judge=models)
def absent_class(rng):
    """A class that has no example still gets its row."""
    return clusters(rng, 4, 3, [0, 2])


@check("fit_one_vs_rest", points=0.5, judge=models)
def passes_on_the_cap(rng):
    """Trains each class for at most max_epochs."""
    X = np.sort(rng.choice(np.arange(1, 9), (3, 1), replace=False), axis=0) + 0.5
    return dict(X=X, labels=np.arange(3), n_classes=3, max_epochs=2)


@check("predict_one_vs_rest", points=1)
def scores_any_shape(rng):
    """Works for any numbers of rows, features and classes, also when all scores are negative."""
    cases = []
    for n, d, k in [(30, 2, 4), (5, 5, 5), (1, 3, 2), (12, 1, 3)]:
        # Each class has its own fraction in its bias, so there are no ties.
        b = rng.integers(-6, 7, k) + rng.permutation(k) / 8 - 99 * (d == 1)
        cases.append(dict(X=rng.integers(-4, 5, (n, d)), W=rng.integers(-3, 4, (k, d)), b=b))
    whole = cases[0]
    return cases + [whole | {name: whole[name] / 8, "b": whole["b"] / 8} for name in ("X", "W")]


@check("plot_boundary", points=1, judge=boundary_drawn, seed="sloped")
def plot_sloped(rng):
    """Draws a rising line, among data that is away from the origin."""
    w = np.array([rng.uniform(1, 1.5), -rng.uniform(2, 3)])
    # Each corner has both labels, so that predictions cannot pass for them.
    X = np.array([[3, 3], [3, 7], [7, 3], [7, 7]] * 2) + rng.uniform(-0.5, 0.5, (8, 2))
    return dict(X=X, y=np.repeat(rng.permutation([1, -1]), 4), w=w, b=-5 * w.sum())


@check("plot_boundary", points=0.5, judge=plots.classes_apart, seed="sloped")
def plot_misclassified(rng):
    """Shows each point's own class, whichever side of the line it is on."""
    return plot_sloped(rng)
