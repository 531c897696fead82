"""Sets, generators and recursion. It also reports each fold's training loss."""

import hashlib
import statistics


def split(n, seed):
    rows = sorted(range(n), key=lambda i: hashlib.sha256(f"{seed} {i}".encode()).digest())
    half, quarter = round(n / 2), round(n / 4)
    return set(rows[:half]), set(rows[half : half + quarter]), set(rows[half + quarter :])


def k_fold(n, k):
    for i in range(k):
        val = range(i * n // k, (i + 1) * n // k)
        yield [row for row in range(n) if row not in val], val


def cross_val_error(fit_predict, loss, X, y, folds):
    def score(train, rows):
        return loss(y[rows], fit_predict(X[train], y[train], X[rows]))

    print("training losses", [score(train, train) for train, _ in folds])
    return statistics.fmean(score(train, val) for train, val in folds)


def leave_one_out_error(fit_predict, loss, X, y):
    return cross_val_error(fit_predict, loss, X, y, list(k_fold(len(y), len(y))))


def parameter_grid(grid):
    if not grid:
        yield {}
        return
    rest = dict(grid)
    name, values = rest.popitem()
    for value in reversed(values):
        for params in parameter_grid(rest):
            yield {name: value} | params


def grid_search(fit_predict, loss, X, y, folds, grid):
    def error(params):
        return cross_val_error(lambda *data: fit_predict(*data, **params), loss, X, y, folds)

    best = min(parameter_grid(grid), key=error)
    return best, error(best)


def select_and_test(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    best, _ = grid_search(fit_predict, loss, X, y, folds, grid)
    return best, loss(y_test[::-1], fit_predict(X, y, X_test[::-1], **best))
