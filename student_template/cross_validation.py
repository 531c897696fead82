"""Cross-validation. Replace each `raise NotImplementedError`."""

import numpy as np


def split(n, seed):
    """Deal the row indices 0 to n - 1 at random into (train, val, test).

    Each index is in exactly one part, in any order. The sizes are within 2 of
    50%, 25% and 25% of n, and n is at least 20. The same seed (0 is a seed too)
    always gives the same split, and another seed gives another.
    """
    raise NotImplementedError


def k_fold(n, k):
    """A list of k folds for n rows, each a pair (train_indices, val_indices).

    Every row is in exactly one validation set, and the sizes of those sets differ
    by at most 1. Each fold trains on all the rows that it does not validate on.
    Any such folds will do, shuffled or not. k is from 2 to n.
    """
    raise NotImplementedError


def cross_val_error(fit_predict, loss, X, y, folds):
    """The plain mean of the folds' validation losses, whatever their sizes.

    fit_predict(X_train, y_train, X_query) trains a model and returns its
    predictions for X_query, which has shape (m, d). loss(y, y_pred) returns a
    number. folds is a list of (train_indices, val_indices); use them as given,
    since a fold may leave some rows out of both.
    """
    raise NotImplementedError


def leave_one_out_error(fit_predict, loss, X, y):
    """The cross-validation error when each row is a validation set of its own.

    X has at least two rows. X_query must have shape (1, d), even for one row.
    """
    raise NotImplementedError


def parameter_grid(grid):
    """A list of dicts, one for each combination of values, in any order.

    grid maps each of one or more names to a non-empty list of numbers or strings.
    Each dict maps every name to one of its values.
    """
    raise NotImplementedError


def grid_search(fit_predict, loss, X, y, folds, grid):
    """The combination with the least cross-validation error. Returns (params, error).

    params is a dict, as in parameter_grid. Its entries reach the model as keywords:
    fit_predict(X_train, y_train, X_query, **params). Among ties, return any.
    """
    raise NotImplementedError


def select_and_test(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    """Choose parameters, then measure the chosen model. Returns (params, test_loss).

    Search the grid by cross-validation on X and y. Train with the best parameters
    on all of X, and return that model's loss on the test set. fit_predict must be
    asked about each test row exactly once, and never be trained on one.
    """
    raise NotImplementedError
