"""Cross-validation and model selection."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

_Learner = Callable[..., np.ndarray]
_Loss = Callable[[np.ndarray, np.ndarray], float]
_Folds = list[tuple[np.ndarray, np.ndarray]]
_Grid = dict[str, list[Any]]


def split(n: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Deal the row indices 0 to n - 1 at random into (train, val, test).

    Each index is in exactly one part, in any order. The sizes are within 2 of
    50%, 25% and 25% of n, and n is at least 20. The same seed (0 is a seed too)
    always gives the same split, and another seed gives another.
    """
    rows = np.random.default_rng(seed).permutation(n)
    train, val, test = np.split(rows, [n // 2, 3 * n // 4])
    return train, val, test


def k_fold(n: int, k: int) -> _Folds:
    """A list of k folds for n rows, each a pair (train_indices, val_indices).

    Every row is in exactly one validation set, and the sizes of those sets differ
    by at most 1. Each fold trains on all the rows that it does not validate on.
    Any such folds will do, shuffled or not. k is from 2 to n.
    """
    rows = np.arange(n)
    return [(np.setdiff1d(rows, val), val) for val in np.array_split(rows, k)]


def cross_val_error(
    fit_predict: _Learner, loss: _Loss, X: np.ndarray, y: np.ndarray, folds: _Folds
) -> float:
    """The plain mean of the folds' validation losses, whatever their sizes.

    fit_predict(X_train, y_train, X_query) trains a model and returns its
    predictions for X_query, which has shape (m, d). loss(y, y_pred) returns a
    number. folds is a list of (train_indices, val_indices); use them as given,
    since a fold may leave some rows out of both.
    """
    losses = [loss(y[val], fit_predict(X[train], y[train], X[val])) for train, val in folds]
    return float(np.mean(losses))


def leave_one_out_error(fit_predict: _Learner, loss: _Loss, X: np.ndarray, y: np.ndarray) -> float:
    """The cross-validation error when each row is a validation set of its own.

    X has at least two rows. X_query must have shape (1, d), even for one row.
    """
    return cross_val_error(fit_predict, loss, X, y, k_fold(len(X), len(X)))


def parameter_grid(grid: _Grid) -> list[dict[str, Any]]:
    """A list of dicts, one for each combination of values, in any order.

    grid maps each of one or more names to a non-empty list of numbers or strings.
    Each dict maps every name to one of its values.
    """
    return [dict(zip(grid, values)) for values in itertools.product(*grid.values())]


def grid_search(
    fit_predict: _Learner, loss: _Loss, X: np.ndarray, y: np.ndarray, folds: _Folds, grid: _Grid
) -> tuple[dict[str, Any], float]:
    """The combination with the least cross-validation error. Returns (params, error).

    params is a dict, as in parameter_grid. Its entries reach the model as keywords:
    fit_predict(X_train, y_train, X_query, **params). Among ties, return any.
    """
    results = [
        (params, cross_val_error(functools.partial(fit_predict, **params), loss, X, y, folds))
        for params in parameter_grid(grid)
    ]
    return min(results, key=lambda result: result[1])


def select_and_test(
    fit_predict: _Learner,
    loss: _Loss,
    X: np.ndarray,
    y: np.ndarray,
    folds: _Folds,
    grid: _Grid,
    X_test: np.ndarray,
    y_test: np.ndarray,
) -> tuple[dict[str, Any], float]:
    """Choose parameters, then measure the chosen model. Returns (params, test_loss).

    Search the grid by cross-validation on X and y. Train with the best parameters
    on all of X, and return that model's loss on the test set. fit_predict must be
    asked about each test row exactly once, and never be trained on one.
    """
    params, _ = grid_search(fit_predict, loss, X, y, folds, grid)
    return params, loss(y_test, fit_predict(X, y, X_test, **params))
