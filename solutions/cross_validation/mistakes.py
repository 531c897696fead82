"""Known wrong answers. A student whose outputs match one is shown its docstring."""

import functools

import numpy as np
import reference

from autograder.authoring import mistake


@mistake("split", also=["seed_ignored"])
def not_shuffled(n, seed):
    """You cut the rows in their given order. Data is often sorted, so shuffle it first."""
    return np.split(np.arange(n), [n // 2, 3 * n // 4])


@mistake("split")
def seed_ignored(n, seed):
    """Two different seeds put the very same rows into one of the parts."""
    return reference.split(n, 42)


@mistake("split")
def zero_is_no_seed(n, seed):
    """Two calls with the same seed give different splits."""
    return reference.split(n, seed or np.random.randint(2, 2**31))


@mistake("split")
def leftovers_dropped(n, seed):
    """Some rows are in none of the three parts."""
    train, val, test = reference.split(n, seed)
    return train, val[: n // 4], test[: n // 4]


@mistake("split")
def held_out_rows_drawn_afresh(n, seed):
    """Test rows leaked into training. Each row belongs to exactly one part."""
    train, val, _ = reference.split(n, seed)
    return train, val, reference.split(n, seed + 1)[2]


def training_on_the_rest(n, validation_sets):
    return [(np.setdiff1d(np.arange(n), val), val) for val in validation_sets]


@mistake("k_fold")
def leftovers_never_validated(n, k):
    """Some rows are never validated. Where do the leftovers go if k does not divide n?"""
    return training_on_the_rest(n, np.arange(n // k * k).reshape(k, -1))


@mistake("k_fold")
def leftovers_in_the_last_fold(n, k):
    """Your validation sets differ in size by more than 1. Spread the leftover rows out."""
    return training_on_the_rest(n, np.split(np.arange(n), n // k * np.arange(1, k)))


@mistake("k_fold")
def wrong_offsets(n, k):
    """Your validation sets overlap. Each must start where the one before it ended."""
    sizes = [n // k + (i < n % k) for i in range(k)]
    return training_on_the_rest(n, [i * size + np.arange(size) for i, size in enumerate(sizes)])


@mistake("k_fold")
def trains_on_every_row(n, k):
    """Validation rows leaked into training. No model may see the rows that score it."""
    return [(np.arange(n), val) for _, val in reference.k_fold(n, k)]


@mistake("k_fold")
def pairs_reversed(n, k):
    """Your pairs are the wrong way round: the training indices come first."""
    return [(val, train) for train, val in reference.k_fold(n, k)]


def leaky(X, folds):
    return [(np.arange(len(X)), val) for _, val in folds]


@mistake("cross_val_error")
def sum_of_losses(fit_predict, loss, X, y, folds):
    """This is the sum of the folds' losses. The question asks for their mean."""
    return len(folds) * reference.cross_val_error(fit_predict, loss, X, y, folds)


@mistake("cross_val_error")
def pooled_loss(fit_predict, loss, X, y, folds):
    """You pool all the predictions into one loss. Take one loss per fold, then their mean."""
    predictions = [fit_predict(X[train], y[train], X[val]) for train, val in folds]
    return loss(np.concatenate([y[val] for _, val in folds]), np.concatenate(predictions))


@mistake("cross_val_error")
def weighted_by_size(fit_predict, loss, X, y, folds):
    """You weight each fold by its size. Here every fold counts the same."""
    losses = [reference.cross_val_error(fit_predict, loss, X, y, [fold]) for fold in folds]
    return np.average(losses, weights=[len(val) for _, val in folds])


@mistake("cross_val_error")
def trains_on_everything(fit_predict, loss, X, y, folds):
    """Validation rows leaked into training: you train on all of X in every fold."""
    return reference.cross_val_error(fit_predict, loss, X, y, leaky(X, folds))


@mistake("cross_val_error")
def training_error(fit_predict, loss, X, y, folds):
    """You score each fold on its training rows. Its validation rows are there to be scored."""
    return reference.cross_val_error(fit_predict, loss, X, y, [(t, t) for t, _ in folds])


@mistake("cross_val_error")
def last_fold_only(fit_predict, loss, X, y, folds):
    """This is the loss of the last fold alone. Keep every fold's loss."""
    return reference.cross_val_error(fit_predict, loss, X, y, folds[-1:])


@mistake("cross_val_error")
def loss_arguments_swapped(fit_predict, loss, X, y, folds):
    """You give loss the predictions first. It takes the labels first, and may not be symmetric."""
    return reference.cross_val_error(fit_predict, lambda a, b: loss(b, a), X, y, folds)


@mistake("leave_one_out_error")
def row_not_left_out(fit_predict, loss, X, y):
    """Validation rows leaked into training: the row that you predict is never left out."""
    folds = leaky(X, reference.k_fold(len(X), len(X)))
    return reference.cross_val_error(fit_predict, loss, X, y, folds)


@mistake("leave_one_out_error")
def sum_over_rows(fit_predict, loss, X, y):
    """This is the sum of the rows' losses. The question asks for their mean."""
    return len(X) * reference.leave_one_out_error(fit_predict, loss, X, y)


@mistake("leave_one_out_error")
def pooled_over_rows(fit_predict, loss, X, y):
    """You pool all the predictions into one loss. Take one loss per row, then their mean."""
    return pooled_loss(fit_predict, loss, X, y, reference.k_fold(len(X), len(X)))


@mistake("leave_one_out_error")
def query_is_a_vector(fit_predict, loss, X, y):
    """fit_predict takes X_train (n, d), y_train (n,) and X_query (m, d), even if m is 1."""
    folds = [(train, val[0]) for train, val in reference.k_fold(len(X), len(X))]
    return reference.cross_val_error(fit_predict, loss, X, y, folds)


@mistake("parameter_grid")
def values_zipped(grid):
    """You pair first with first, second with second. Every value must meet every other."""
    return [dict(zip(grid, values)) for values in zip(*grid.values())]


@mistake("parameter_grid")
def one_dict_reused(grid):
    """Every item of your list is the last combination. Is it one dict, changed again and again?"""
    combinations = reference.parameter_grid(grid)
    return combinations[-1:] * len(combinations)


def errors(fit_predict, loss, X, y, folds, grid):
    for params in reference.parameter_grid(grid):
        model = functools.partial(fit_predict, **params)
        yield params, reference.cross_val_error(model, loss, X, y, folds)


@mistake("grid_search")
def largest_error(fit_predict, loss, X, y, folds, grid):
    """You return the worst combination. This is an error, not a score: less is better."""
    return max(errors(fit_predict, loss, X, y, folds, grid), key=lambda result: result[1])


@mistake("grid_search")
def parameters_not_passed(fit_predict, loss, X, y, folds, grid):
    """Every call of fit_predict needs one combination from the grid, as keywords."""
    error = reference.cross_val_error(fit_predict, loss, X, y, folds)
    return reference.parameter_grid(grid)[0], error


@mistake("grid_search")
def last_combination(fit_predict, loss, X, y, folds, grid):
    """You return the least error with the last combination tried, not the one that earned it."""
    _, error = reference.grid_search(fit_predict, loss, X, y, folds, grid)
    return reference.parameter_grid(grid)[-1], error


@mistake("grid_search")
def search_trains_on_everything(fit_predict, loss, X, y, folds, grid):
    """Validation rows leaked into training: your search trains on all of X in every fold."""
    return reference.grid_search(fit_predict, loss, X, y, leaky(X, folds), grid)


@mistake("grid_search")
def dicts_compared(fit_predict, loss, X, y, folds, grid):
    """You fail on a tie. When two errors are equal, does Python go on to compare two dicts?"""
    return min(pair[::-1] for pair in errors(fit_predict, loss, X, y, folds, grid))[::-1]


@mistake("select_and_test")
def chosen_on_the_test_set(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    """You choose the parameters on the test set, so its loss is no longer an honest estimate."""
    fold = np.split(np.arange(len(X) + len(X_test)), [len(X)])
    X, y = np.vstack([X, X_test]), np.concatenate([y, y_test])
    return reference.grid_search(fit_predict, loss, X, y, [fold], grid)


@mistake("select_and_test")
def no_refit(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    """After the search, train the chosen model on all of X before you test it."""
    params, _ = reference.grid_search(fit_predict, loss, X, y, folds, grid)
    train, _ = folds[-1]
    return params, loss(y_test, fit_predict(X[train], y[train], X_test, **params))


@mistake("select_and_test")
def refit_includes_test_rows(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    """Test rows leaked into training: the final model must be trained on X alone."""
    X, y = np.vstack([X, X_test]), np.concatenate([y, y_test])
    return reference.select_and_test(fit_predict, loss, X, y, folds, grid, X_test, y_test)


@mistake("select_and_test")
def test_loss_arguments_swapped(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    """You give loss the predictions first. It takes the labels first, and may not be symmetric."""
    params, _ = reference.grid_search(fit_predict, loss, X, y, folds, grid)
    return params, loss(fit_predict(X, y, X_test, **params), y_test)


@mistake("select_and_test")
def validation_error_reported(fit_predict, loss, X, y, folds, grid, X_test, y_test):
    """You return the cross-validation error. The winner's is optimistic: use the test set."""
    return reference.grid_search(fit_predict, loss, X, y, folds, grid)
