"""Masks and the global generator. It predicts every row, then keeps those that it needs."""

import numpy as np


def split(n, seed):
    np.random.seed(seed)
    part = np.random.permutation(np.resize([0, 1, 0, 2], n))
    return tuple(np.flatnonzero(part == i) for i in range(3))


def k_fold(n, k):
    fold = np.random.permutation(n) % k
    return tuple((np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(k))


def cross_val_error(fit_predict, loss, X, y, folds, **params):
    losses = np.zeros(len(folds))
    for i, (train, val) in enumerate(folds):
        everything = fit_predict(X_train=X[train], y_train=y[train], X_query=X, **params)
        losses[i] = loss(y=y[val], y_pred=everything[val])
    return losses.mean(keepdims=True)


def leave_one_out_error(fit_predict, loss, X, y):
    masks = np.eye(len(y), dtype=bool)
    return np.mean([loss(y[out], fit_predict(X[~out], y[~out], X[out])) for out in masks])


def parameter_grid(grid):
    columns = [axis.ravel() for axis in np.meshgrid(*grid.values())]
    return np.array([dict(zip(grid, values)) for values in zip(*columns)])


def grid_search(fit_predict, loss, X, y, folds, grid):
    candidates = parameter_grid(grid)
    errors = [cross_val_error(fit_predict, loss, X, y, folds, **params) for params in candidates]
    return candidates[np.argmin(errors)], np.min(errors)


def select_and_test(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    params = grid_search(fit_predict, loss, X, y, folds, grid)[0]
    everything = fit_predict(X[::-1], y[::-1].astype(float), np.vstack([X, X_test]), **params)
    print("training loss", loss(y, everything[: len(X)]))
    return params, loss(y_test, everything[len(X) :])
