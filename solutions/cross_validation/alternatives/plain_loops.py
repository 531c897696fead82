"""Lists, loops and the standard library. No function calls another question."""

import random


def split(n, seed):
    rows = list(range(n))
    random.Random(seed).shuffle(rows)
    quarter = n // 4
    return [
        sorted(rows[2 * quarter + 1 :]),
        sorted(rows[:quarter]),
        rows[quarter : 2 * quarter + 1],
    ]


def k_fold(n, k):
    return [[[i for i in range(n) if i % k != j], list(range(j, n, k))] for j in range(k)]


def pick(values, indices):
    return [values[i].tolist() for i in indices]


def mean_loss(fit_predict, loss, X, y, folds, params):
    total = 0
    for train, val in folds:
        predictions = fit_predict(pick(X, train), pick(y, train), pick(X, val), **params)
        total += loss(pick(y, val), list(predictions))
    return total / len(folds)


def cross_val_error(fit_predict, loss, X, y, folds):
    return mean_loss(fit_predict, loss, X, y, folds, {})


def leave_one_out_error(fit_predict, loss, X, y):
    total = 0
    for i in range(len(X)):
        others = [j for j in range(len(X)) if j != i]
        total += loss(y[i], fit_predict(pick(X, others), pick(y, others), [X[i]])[0])
    return total / len(X)


def combinations(grid):
    found = [{}]
    for name in sorted(grid):
        found = [{**params, name: value} for value in grid[name] for params in found]
    return found


def parameter_grid(grid):
    return combinations(grid)


def last_best(fit_predict, loss, X, y, folds, grid):
    best, least = None, float("inf")
    for params in combinations(grid):
        error = mean_loss(fit_predict, loss, X, y, folds, params)
        if error <= least:
            best, least = params, error
    return [best, least]


def grid_search(fit_predict, loss, X, y, folds, grid):
    return last_best(fit_predict, loss, X, y, folds, grid)


def select_and_test(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    best = last_best(fit_predict, loss, X, y, folds, grid)[0]
    return best, loss(list(y_test), [fit_predict(X, y, [row], **best)[0] for row in X_test])
