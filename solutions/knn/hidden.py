"""Hidden checks. Queries that would tie are thrown away: each tie rule has one public check."""

import numpy as np
from mistakes import manhattan
from public import UNSORTED, both_curves, curves_named, distinct_rows, never_nan
from reference import distances, nearest, predict, vote_counts

from autograder.authoring import Wrong, check

ROUNDING = 1e-6  # the expanded form ‖a‖² + ‖b‖² - 2a·b is only this exact


def points(rng, n, d):
    return rng.uniform(-2, 2, (n, d))


@check("distances", points=1)
def distances_any_shape(rng):
    """Works for any numbers of rows and features, also when they are all equal."""
    shapes = [(7, 12, 5), (4, 4, 4), (1, 6, 3), (5, 1, 2), (3, 8, 1)]
    return [dict(A=points(rng, m, d), B=points(rng, n, d)) for m, n, d in shapes]


@check("distances", points=0.5)
def distances_of_integers(rng):
    """Keeps the fractions when one or both arrays hold integers."""
    A, B = rng.integers(-9, 10, (2, 6, 3))
    return [dict(A=A[:4], B=B), dict(A=A, B=points(rng, 2, 3)), dict(A=points(rng, 2, 3), B=B)]


@check("distances", points=0.75, judge=never_nan)
def distance_to_itself(rng):
    """Gives 0, not NaN, between a point and itself or one very near it."""
    A = points(rng, 24, 5)
    return dict(A=A, B=np.vstack([A, A + 1e-10]))


def any_nearest(got, expected, X_train, X_query):
    rows = distinct_rows(got, expected.shape, len(X_train))
    table = distances(X_query, X_train)
    found, least = np.take_along_axis(table, rows, 1), np.take_along_axis(table, expected, 1)
    if abs(np.sort(found) - least).max() > ROUNDING:
        raise Wrong("these are not the nearest rows")
    if abs(found - least).max() > ROUNDING:
        raise Wrong("the neighbours are in the wrong order", UNSORTED)


@check("nearest", points=0.75, judge=any_nearest)
def nearest_any_shape(rng):
    """Works for any numbers of rows and features, from k = 1 to k = n."""
    shapes = [(30, 12, 5, 6), (6, 6, 6, 6), (9, 1, 1, 4), (12, 5, 3, 1), (1, 2, 2, 1)]
    return [
        dict(X_train=points(rng, n, d), X_query=points(rng, m, d), k=k) for n, m, d, k in shapes
    ]


@check("nearest", points=0.25, judge=any_nearest)
def nearest_of_integers(rng):
    """Handles integer data in the thousands, and queries that are training rows."""
    X = rng.permutation(2000 * 2 ** np.arange(6)[:, None] + rng.integers(-99, 100, (6, 2)))
    return dict(X_train=X, X_query=X[:4], k=5)


def integers_beside_fractions(rng):
    """Training rows and queries, each way round. The fractions decide which row is nearest."""
    X = rng.permutation(12)[:, None] + rng.integers(1, 9, 2)
    fractions = X + rng.uniform(0.6, 0.9, X.shape)
    return [(X, fractions[:8]), (fractions, X[:8])]


@check("nearest", points=0.25, judge=any_nearest)
def nearest_of_mixed_types(rng):
    """Keeps the fractions when only one of the two arrays holds integers."""
    return [dict(X_train=X, X_query=queries, k=3) for X, queries in integers_beside_fractions(rng)]


@check("nearest", points=0.75, judge=any_nearest)
def many_neighbours(rng):
    """Keeps hundreds of neighbours in order."""
    return dict(X_train=points(rng, 1000, 2), X_query=points(rng, 2, 2), k=500)


@check("vote_counts", points=0.75)
def counts_any_shape(rng):
    """Works for any numbers of queries, neighbours and classes."""
    return [
        dict(neighbor_labels=rng.permutation(np.arange(m * k) % K).reshape(m, k), n_classes=K)
        for m, k, K in [(6, 9, 4), (5, 5, 5), (1, 7, 2), (14, 1, 12), (2, 300, 2)]
    ]


@check("vote_counts", points=0.5)
def classes_without_votes(rng):
    """Gives a column of zeros to a class that gets no vote, be it first, last or between."""
    return dict(neighbor_labels=rng.choice([1, 3, 4], (4, 6)), n_classes=7)


def clear_queries(X_train, y_train, queries, ks):
    """Those of the queries that have no tie in distance or in votes, for any of these k."""
    # With a tie in Manhattan distance, that mistake would have more than one set of outputs.
    tables = [measure(queries, X_train) for measure in (distances, manhattan)]
    gaps = np.diff(np.sort(tables), append=np.inf).min(axis=0)
    labels = y_train[nearest(X_train, queries, max(ks))]
    is_clear = np.ones(len(queries), dtype=bool)
    for k in ks:
        votes = vote_counts(labels[:, :k], y_train.max() + 1)
        winners = np.sum(votes == votes.max(axis=1, keepdims=True), axis=1)
        is_clear &= (gaps[:, k - 1] > 100 * ROUNDING) & (winners == 1)
    return queries[is_clear]


def problem(rng, n, d, classes, ks, m, draw=points):
    """Labels are random, so that any change of neighbours or of the rule soon shows."""
    while True:
        X, y = draw(rng, n, d), rng.permutation(np.resize(classes, n))
        queries = clear_queries(X, y, draw(rng, 4 * m, d), ks)[:m]
        if len(queries) == m:
            return X, y, queries


def prediction(rng, n, d, classes, k, m, draw=points):
    X, y, queries = problem(rng, n, d, classes, [k], m, draw)
    return dict(X_train=X, y_train=y, X_query=queries, k=k)


@check("predict", points=1.25)
def predict_any_shape(rng):
    """Works for any numbers of rows, features and classes, from k = 1 to k = n."""
    return [
        prediction(rng, n=40, d=5, classes=range(4), k=6, m=60),
        prediction(rng, n=5, d=5, classes=range(2), k=3, m=5),
        prediction(rng, n=9, d=1, classes=range(3), k=1, m=1),
        prediction(rng, n=7, d=2, classes=[1, 2, 0], k=7, m=2),
    ]


def whole(rng, n, d):
    return rng.integers(-5, 6, (n, d))


@check("predict", points=0.5)
def absent_classes(rng):
    """Handles integer data, and classes that have no training example."""
    return prediction(rng, n=18, d=3, classes=[1, 4, 11], k=5, m=20, draw=whole)


@check("predict", points=0.25)
def predict_mixed_types(rng):
    """Keeps the fractions when only one of the two arrays holds integers."""
    return [
        dict(X_train=X, y_train=rng.permutation(len(X)), X_query=queries, k=1)
        for X, queries in integers_beside_fractions(rng)
    ]


def neighbourhoods(rng, rows):
    """A training set, and one query per row whose neighbours have those labels, nearest first."""
    queries = 20.0 * np.arange(len(rows))[:, None]
    X = queries + np.sort(rng.uniform(1, 5, len(rows[0])))
    return dict(X_train=X.reshape(-1, 1), y_train=np.ravel(rows)), queries


def selection(rng, ks, best, classes=(0, 1), d=3):
    """Validation labels that `best` predicts but for two, and that every other k does worse on."""
    while True:
        X, y, X_val = problem(rng, 21, d, classes, ks, m=16)
        y_val = predict(X, y, X_val, best)
        y_val[:2] = (y_val[:2] + 1) % len(classes)
        errors = {k: np.sum(predict(X, y, X_val, k) != y_val) for k in ks}
        if all(errors[k] > errors[best] for k in ks if k != best):
            return dict(X_train=X, y_train=y, X_val=X_val, y_val=y_val, ks=ks)


@check("choose_k", points=0.75)
def best_of_several(rng):
    """Finds the best k, be it the smallest, the largest or between, in lists of any order."""
    return [
        selection(rng, [9, 1, 15, 5, 3], best=5),
        selection(rng, [1, 4, 7], best=4, classes=(0, 1, 2), d=5),
        selection(rng, [1, 9, 3, 13], best=13, d=1),
        selection(rng, [3, 21, 7, 1], best=1, d=2),
        selection(rng, [11, 3, 17], best=11),
    ]


@check("choose_k", points=0.25)
def choice_of_mixed_types(rng):
    """Keeps the fractions when only one of the two sets holds integers."""
    cases = []
    for X, X_val in integers_beside_fractions(rng):
        # Labels alternate along the line, so that cutting off fractions makes k = 1 the worst.
        y = X[:, 0].astype(int) % 2
        y_val = predict(X, y, X_val, 1)
        cases.append(dict(X_train=X, y_train=y, X_val=X_val, y_val=y_val, ks=[1, 3]))
    return cases


@check("choose_k", points=0.5)
def uneven_errors(rng):
    """Tries every k although the errors rise at first, and counts all errors alike."""
    rows = [[0, 0] + [7] * 5, [1, 1] + [2] * 5, [2, 2] + [1] * 5, [2, 1, 1] + [2] * 4]
    training, queries = neighbourhoods(rng, rows)
    return training | dict(X_val=queries, y_val=np.array([0, 2, 1, 2]), ks=[1, 3, 7])


@check("choose_k", points=0.25)
def a_single_k(rng):
    """Returns the only candidate, however badly it does."""
    X, y, X_val = problem(rng, n=15, d=2, classes=(0, 1), ks=[9], m=3)
    return dict(X_train=X, y_train=y, X_val=X_val, y_val=1 - predict(X, y, X_val, 9), ks=[9])


def errors_over(rng, ks):
    train, val = rng.permutation(np.arange(1, 2 * len(ks) + 1) / 40).reshape(2, -1)
    return dict(ks=ks, train_errors=train.tolist(), val_errors=val.tolist())


@check("plot_error_curve", points=1, judge=both_curves, seed="unsorted")
def plot_unsorted(rng):
    """Keeps each error with its own k, when ks is uneven and out of order."""
    return errors_over(rng, [15, 2, 40, 7, 4, 25])


@check("plot_error_curve", points=0.5, judge=curves_named, seed="unsorted")
def plot_crossing(rng):
    """Names the curves rightly, whichever is higher."""
    return plot_unsorted(rng)
