"""Hidden checks. Every x is well spread in [-1, 1] or a small integer, so any solver is exact."""

import numpy as np
from public import coefficients, curve_drawn, data_drawn, errors, line, slopes
from reference import predict_polynomial

from autograder.authoring import check


def spread(rng, n):
    """Out of order, lopsided, and with no two close together."""
    return rng.permutation(-0.8 + 1.8 * (np.arange(n) + rng.uniform(0.25, 0.75, n)) / n)


def weights(rng, degree):
    """None is near 0, and their sizes differ, so that a lost or moved one shows."""
    sizes = rng.permutation(np.linspace(1, 3, degree + 1)) + rng.uniform(0.1, 0.2, degree + 1)
    return sizes * rng.choice([-1, 1], degree + 1)


def noisy(rng, x, degree):
    noise = rng.uniform(0.1, 0.5, len(x)) * rng.choice([-1, 1], len(x))
    return dict(x=x, y=predict_polynomial(x, weights(rng, degree)) + noise)


def whole(rng):
    """Integers, with 0, negatives and a repeat in x. No mean or slope comes out whole."""
    x = rng.permutation([-3, -1, 0, 1, 1, 2, 4])
    y = 7 * rng.integers(-1, 2, 7) + 2 * x + (x == 4)
    return dict(x=x, y=y)


def with_integers(rng):
    """In both arrays, in x alone, and in y alone."""
    data = whole(rng)
    return [data, data | dict(y=data["y"] / 4), data | dict(x=data["x"] / 4)]


@check("mse", points=0.5)
def mse_any_length(rng):
    """Works for any number of predictions, from one up, and for perfect ones."""
    cases = [dict(y=rng.normal(size=n), y_pred=rng.normal(size=n)) for n in (25, 1)]
    return [*cases, dict(y=cases[0]["y"], y_pred=cases[0]["y"])]


@check("mse", points=0.5)
def mse_of_integers(rng):
    """Keeps the fractions when one or both arrays hold integers."""
    y = whole(rng)["y"]
    misses = rng.permutation([3, -2, 0, 1, -1, 2, 1])
    return [
        dict(y=y, y_pred=y + misses),
        dict(y=y, y_pred=y + misses / 4),
        dict(y=y + misses / 4, y_pred=y),
    ]


@check("gradient", points=0.75, judge=slopes)
def gradient_anywhere(rng):
    """Works for any line and any number of points, from one up."""
    return [
        noisy(rng, spread(rng, n), 1) | dict(w1=rng.uniform(4, 5) * side, w0=-rng.uniform(6, 7))
        for n, side in [(20, 1), (2, -1), (1, 1)]
    ]


@check("gradient", points=0.5, judge=slopes)
def gradient_of_integers(rng):
    """Keeps the fractions when the data are integers."""
    return [
        whole(rng) | dict(w1=3, w0=-2),
        *(data | dict(w1=-0.25, w0=0.5) for data in with_integers(rng)),
    ]


@check("fit_line", points=0.75, judge=line)
def noisy_lines(rng):
    """Fits noisy data, data away from the origin, two points, and a level line."""
    level = dict(x=spread(rng, 5), y=np.full(5, rng.uniform(1, 2)))
    xs = [spread(rng, 30), 3 * spread(rng, 9) + 5, spread(rng, 2)]
    return [*(noisy(rng, x, 1) for x in xs), level]


@check("fit_line", points=0.5, judge=line)
def line_of_integers(rng):
    """Keeps the fractions when the data are integers."""
    return with_integers(rng)


@check("polynomial_features", points=0.75)
def features_any_degree(rng):
    """Works for any degree, also when the matrix is square or x holds integers."""
    sizes = [(12, 6), (4, 3), (3, 1)]
    cases = [dict(x=spread(rng, n), degree=degree) for n, degree in sizes]
    return [*cases, dict(x=whole(rng)["x"], degree=3)]


@check("polynomial_features", points=0.25)
def features_degree_zero(rng):
    """Degree 0 gives one column of ones."""
    return [dict(x=spread(rng, n), degree=0) for n in (6, 1)]


@check("fit_polynomial", points=1, judge=coefficients)
def noisy_polynomials(rng):
    """Fits noisy data with any degree, up to one that passes through every point."""
    sizes = [(25, 5), (15, 1), (4, 3)]
    cases = [noisy(rng, spread(rng, n), 3) | dict(degree=degree) for n, degree in sizes]
    # Away from 0 the powers are alike, so no small singular value may be dropped.
    return [*cases, noisy(rng, spread(rng, 12) + 4, 2) | dict(degree=2)]


@check("fit_polynomial", points=0.5, judge=coefficients)
def polynomial_of_integers(rng):
    """Keeps the fractions when the data are integers, and handles a repeated x."""
    return [data | dict(degree=degree) for data, degree in zip(with_integers(rng), (3, 2, 2))]


@check("fit_polynomial", points=0.25, judge=coefficients)
def constant_fit(rng):
    """Degree 0 gives an array of one coefficient."""
    return [noisy(rng, spread(rng, n), 0) | dict(degree=0) for n in (8, 1)]


@check("predict_polynomial", points=1)
def values_any_degree(rng):
    """Works for any degree, and when only one of x and w holds integers."""
    return [
        dict(x=spread(rng, 15), w=weights(rng, 5)),
        dict(x=spread(rng, 4), w=rng.permutation([-2, 1, 3, 3])),
        dict(x=whole(rng)["x"], w=weights(rng, 3)),
        dict(x=spread(rng, 6), w=np.array([0, *weights(rng, 1), 0])),
    ]


@check("predict_polynomial", points=0.25)
def values_of_a_constant(rng):
    """Degree 0 still gives one value for each x."""
    return [dict(x=spread(rng, n), w=weights(rng, 0)) for n in (5, 1)]


def two_sets(train, val, degrees):
    return dict(
        x_train=train["x"], y_train=train["y"], x_val=val["x"], y_val=val["y"], degrees=degrees
    )


@check("errors_by_degree", points=1.25, judge=errors)
def errors_any_degrees(rng):
    """Works for one degree or many, for sets of equal or unequal size, and for integer data."""
    return [
        two_sets(noisy(rng, spread(rng, 16), 3), noisy(rng, spread(rng, 9), 3), [1, 2, 4, 5]),
        two_sets(noisy(rng, spread(rng, 6), 2), noisy(rng, spread(rng, 11), 2), [2]),
        two_sets(whole(rng), whole(rng), [0, 3]),
        two_sets(whole(rng), noisy(rng, spread(rng, 5), 1), [1]),
    ]


@check("errors_by_degree", points=0.5, judge=errors)
def errors_in_given_order(rng):
    """Keeps the order of a list of degrees that is not sorted."""
    return two_sets(noisy(rng, spread(rng, 12), 4), noisy(rng, spread(rng, 8), 4), [3, 0, 4, 1])


@check("plot_fit", points=1, judge=curve_drawn, seed="cubic")
def plot_cubic(rng):
    """Draws a cubic that is no best fit, over integers that are away from the origin."""
    x = np.array([7, 12, 4, 9, 6, 11, 5, 8])
    return dict(x=x, y=rng.integers(-9, 10, 8), w=np.poly([5, 8, 11]) * rng.uniform(0.2, 0.4))


@check("plot_fit", points=0.5, judge=data_drawn, seed="cubic")
def plot_far_points(rng):
    """Draws each point at its own y, however far it is from the curve."""
    return plot_cubic(rng)
