"""Hidden checks. The model's predictions depend on every training row, so any leak shows."""

import numpy as np
import reference
from public import (
    every_combination,
    honest_choice,
    honest_error,
    honest_test,
    one_model_tested,
    proper_folds,
    read_params,
    refitted_and_tested,
    well_mixed,
    well_sized,
    with_each_seed,
)

from autograder.authoring import Wrong, as_array, as_number, as_parts, check, compare


@check("split", points=0.75, judge=well_sized)
def split_any_size(rng):
    """The sizes are right for small and large n, whether or not 4 divides it."""
    sizes = [21, *(4 * rng.integers(10, 30) + np.arange(4)), 2003]
    return [dict(n=n, seed=rng.integers(1, 10_000)) for n in sizes]


@check("split", points=0.75, judge=well_mixed, run=with_each_seed)
def split_is_random(rng):
    """Each seed gives its own well-mixed split, whatever was called in between."""
    seeds = (rng.integers(3, 10_000) + np.arange(5)).tolist()
    return dict(n=300, seeds=[*seeds, seeds[0]])


@check("k_fold", points=0.5, judge=proper_folds)
def folds_that_divide(rng):
    """Works when k divides n, from two folds to one per row."""
    n = 10 * rng.integers(2, 5)
    return [dict(n=n, k=2), dict(n=n, k=5), dict(n=7, k=7), dict(n=2, k=2)]


@check("k_fold", points=1, judge=proper_folds)
def folds_with_leftovers(rng):
    """Spreads out the leftover rows, however many there are."""
    k = rng.integers(5, 9)
    # In floating point, 11 * (15 / 11) falls just short of 15.
    return [dict(n=n, k=k) for n in (k + 1, 2 * k - 1, 6 * k + 3)] + [dict(n=15, k=11)]


def smoother(X_train, y_train, X_query):
    """The mean of the training labels, weighted by nearness."""
    try:
        X_train = as_array(X_train, (None, None), "X_train")
        y_train = as_array(y_train, [len(X_train)], "y_train")
        X_query = as_array(X_query, (None, X_train.shape[1]), "X_query")
    except Wrong as wrong:
        hint = "fit_predict takes X_train (n, d), y_train (n,) and X_query (m, d), even if m is 1."
        raise Wrong(wrong.detail, hint, "shape") from None
    if not (0 < len(X_train) <= 100 and len(X_query) <= 100 and X_train.size):
        hint = "You give fit_predict no training data, or far more rows than there are."
        raise Wrong(f"fit_predict got {len(X_train)} and {len(X_query)} rows", hint, "shape")
    weights = 1 / (5 + np.abs(X_query[:, None] - X_train).sum(axis=2))
    return weights @ y_train / weights.sum(axis=1)


def residuals(y, y_pred):
    y, y_pred = (as_array(np.ravel(each), [None], "each argument of loss") for each in (y, y_pred))
    if not len(y) == len(y_pred) > 0:
        hint = "loss needs the labels of just those rows that were predicted."
        raise Wrong(f"loss got {len(y)} labels and {len(y_pred)} predictions", hint, "shape")
    return y_pred - y


def absolute(y, y_pred):
    return np.abs(residuals(y, y_pred)).mean()


def squared(y, y_pred):
    return np.mean(residuals(y, y_pred) ** 2)


def lopsided(y, y_pred):
    """Asymmetric, large, and no mean over rows."""
    errors = residuals(y, y_pred)
    return 1e12 * (np.linalg.norm(errors) + 3 * np.maximum(errors, 0).max())


def data(rng, n, d):
    """Distinct integer rows. One label stands far out, so errors are never symmetric."""
    X = np.column_stack([rng.permutation(3 * n)[:n] - n for _ in range(d)])
    return dict(X=X, y=rng.permutation([*rng.integers(0, 5, n - 1), 20]))


def shuffled_folds(rng, n, k):
    order = rng.permutation(n)
    return [(order[train], order[val]) for train, val in reference.k_fold(n, k)]


def problem(rng, n, d, k, loss=absolute):
    folds = dict(folds=shuffled_folds(rng, n, k)) if k else {}
    return dict(fit_predict=smoother, loss=loss, **data(rng, n, d), **folds)


def fractional(rng, case):
    return case | dict(X=case["X"] / 4, y=case["y"] + rng.uniform(0, 1, len(case["y"])))


def partial_folds(rng, case):
    """Folds as for a time series: each trains on earlier rows only, and some rows go unused."""
    order = rng.permutation(len(case["X"]))
    return case | dict(folds=[(order[:3], order[3:5]), (order[:5], order[5:7])])


@check("cross_val_error", points=0.75, judge=honest_error)
def error_any_shape(rng):
    """Works for shuffled folds, any number of features, and integer data."""
    return [fractional(rng, problem(rng, 12, 3, 4)), problem(rng, 6, 6, 2), problem(rng, 4, 1, 4)]


@check("cross_val_error", points=0.5, judge=honest_error)
def error_unequal_folds(rng):
    """Gives folds of different sizes the same weight."""
    case = problem(rng, 9, 2, 2, squared)
    order = np.argsort(-case["y"])  # the outlier is a fold of its own
    parts = np.split(order, [1, 3])
    return case | dict(folds=[(np.setdiff1d(order, val), val) for val in parts])


@check("cross_val_error", points=0.5, judge=honest_error)
def error_any_loss(rng):
    """Works for a loss that is asymmetric, large, and no mean over rows."""
    return fractional(rng, problem(rng, 9, 2, 3, lopsided))


@check("cross_val_error", points=0.25, judge=honest_error)
def error_folds_as_given(rng):
    """Uses the folds as given, also if there is only one or if they leave rows out."""
    case = partial_folds(rng, fractional(rng, problem(rng, 9, 2, 2)))
    return [case, case | dict(folds=case["folds"][:1])]


@check("leave_one_out_error", points=0.5, judge=honest_error)
def leave_one_out_any_shape(rng):
    """Works for any number of rows and features, and for integer data."""
    return [problem(rng, n, d, None) for n, d in ((11, 3), (4, 4), (2, 1))]


@check("leave_one_out_error", points=0.25, judge=honest_error)
def leave_one_out_any_loss(rng):
    """Works for a loss that is asymmetric, large, and no mean over rows."""
    return fractional(rng, problem(rng, 6, 2, None, lopsided))


@check("leave_one_out_error", points=0.25)
def leave_one_out_repeated_rows(rng):
    """Leaves out one row at a time, even if another has the same features."""
    case = fractional(rng, problem(rng, 5, 2, None))
    return case | dict(X=case["X"][[0, 1, 0, 2, 1]])


def random_grid(rng):
    """Neither the names nor the values are in order."""
    return {
        "kernel": ["rbf", "linear"],
        "C": (rng.integers(1, 9) * np.array([10.0, 0.125, 1.0])).tolist(),
        "degree": [int(rng.integers(2, 9)), 0],
    }


@check("parameter_grid", points=1, judge=every_combination)
def grid_any_size(rng):
    """Works for any number of parameters, also with a single value, and keeps numbers numbers."""
    grid = random_grid(rng)
    more = grid | {"solver": ["exact"], "a": [2, -1]}
    return [dict(grid=each) for each in ({"C": grid["C"]}, {"solver": ["exact"]}, grid, more)]


def tunable(rng, case, grid, best):
    """The combination at this place is good. All others predict far too high, at random."""
    combinations = [read_params(params, grid) for params in reference.parameter_grid(grid)]
    offsets = dict(zip(combinations, rng.uniform(100, 200, len(combinations))))
    offsets[combinations[best]] = 0.5

    def fit_predict(X_train, y_train, X_query, **params):
        if params.keys() != grid.keys() or read_params(params, grid) not in offsets:
            hint = "Every call of fit_predict needs one combination from the grid, as keywords."
            raise Wrong("fit_predict got parameters that are not in the grid", hint)
        return smoother(X_train, y_train, X_query) + offsets[read_params(params, grid)]

    return case | dict(fit_predict=fit_predict, grid=grid)


def varied_searches(rng):
    """The best combination is in the middle, first, last, or the only one."""
    grid = random_grid(rng)
    return [
        tunable(rng, fractional(rng, problem(rng, 8, 3, 2)), grid, rng.choice([3, 8, 9])),
        tunable(rng, problem(rng, 6, 6, 3), {"C": grid["C"]}, 0),
        tunable(rng, problem(rng, 6, 1, 2), {"kernel": grid["kernel"]}, -1),
        tunable(rng, problem(rng, 4, 2, 2), {"degree": [0]}, 0),
    ]


def lopsided_search(rng):
    case = partial_folds(rng, fractional(rng, problem(rng, 9, 2, 2, lopsided)))
    return tunable(rng, case, {"C": random_grid(rng)["C"]}, 1)


def constant(X_train, y_train, X_query, *, level=0):
    return np.full_like(smoother(X_train, y_train, X_query), as_number(level, "level"))


def contested(rng):
    """Level 8 wins. One fold alone, the pooled loss or the training error would pick another."""
    order, base = rng.permutation(8), int(rng.integers(1, 9))
    y = base + np.repeat([0, 3, 21], [1, 2, 5])[np.argsort(order)]
    folds = [(np.setdiff1d(order, val), val) for val in np.split(order, [1, 3])]
    grid = {"level": [base + level for level in (12, 0, 8, 21, 3)]}
    case = problem(rng, 8, 2, None, squared)
    return case | dict(fit_predict=constant, y=y, folds=folds, grid=grid)


def levels_off_by(rng, steps):
    """All labels are equal, and each level misses them by one of these steps."""
    case, label = problem(rng, 4, 2, 2), int(rng.integers(1, 9))
    grid = {"level": [label + step for step in steps]}
    return case | dict(fit_predict=constant, y=np.full(4, label), grid=grid)


def tied(rng):
    return levels_off_by(rng, [3, -1, 1, -4])


def either_level(params, y):
    (level,) = read_params(params, ["level"])
    if level not in (y[0] - 1, y[0] + 1):
        raise Wrong("these parameters are not among the best")
    return level


def any_best(got, expected, y):
    params, error = as_parts(got, 2)
    either_level(params, y)
    compare(error, expected[1], "the error")


@check("grid_search", points=0.75, judge=honest_choice)
def search_any_grid(rng):
    """Finds the best combination wherever it lies, in grids of any size, even at an error of 0."""
    return [*varied_searches(rng), levels_off_by(rng, [2, 0, 1])]


@check("grid_search", points=0.25, judge=honest_choice)
def search_by_plain_mean(rng):
    """Chooses by the plain mean of all the folds' validation losses."""
    return contested(rng)


@check("grid_search", points=0.5, judge=honest_choice)
def search_any_loss(rng):
    """Works for a very large, asymmetric loss, and for folds that leave rows out."""
    return lopsided_search(rng)


@check("grid_search", points=0.25, judge=any_best)
def search_with_a_tie(rng):
    """Returns one of the best combinations when there is a tie."""
    return tied(rng)


def with_test_set(rng, case, m=3):
    X_test = rng.uniform(-3, 3, (m, case["X"].shape[1]))
    return case | dict(X_test=X_test, y_test=rng.uniform(30, 40, m))


def any_best_tested(got, calls, X, y, X_test, y_test):
    one_model_tested(calls, X, X_test)
    refitted_and_tested(calls, X, X_test)
    params, test_loss = as_parts(got, 2)
    level = either_level(params, y)
    compare(test_loss, np.abs(y_test - level).mean(), "the test loss")


@check("select_and_test", points=1, judge=honest_test)
def select_any_grid(rng):
    """Works for any grid and any number of test rows."""
    return [with_test_set(rng, *pair) for pair in zip(varied_searches(rng), (5, 6, 1, 2))]


@check("select_and_test", points=0.25, judge=honest_test)
def select_by_plain_mean(rng):
    """Chooses by the plain mean of all the folds' validation losses."""
    return with_test_set(rng, contested(rng))


@check("select_and_test", points=0.5, judge=honest_test)
def select_any_loss(rng):
    """Works for a very large, asymmetric loss, and refits on rows that no fold uses."""
    return with_test_set(rng, lopsided_search(rng))


@check("select_and_test", points=0.25, judge=any_best_tested)
def select_with_a_tie(rng):
    """After a tie, tests only the combination that it returns."""
    return with_test_set(rng, tied(rng))
