"""The public checks: small enough to follow by hand.

The judges see every call of fit_predict, and know a row by its features.
"""

import math
from collections import Counter

import numpy as np

from autograder.authoring import (
    Wrong,
    as_array,
    as_indices,
    as_list,
    as_number,
    as_parts,
    check,
    compare,
)

VALIDATION_LEAK = "Validation rows leaked into training. No model may see the rows that score it."
TEST_LEAK = "Test rows leaked into training. No model may ever be trained on them."

SHARES = {"train": 0.5, "val": 0.25, "test": 0.25}

# The handout's worked example.
X = np.array([[3.0], [1.0], [5.0], [2.0], [4.0]])
Y = np.array([4.0, 2.0, 10.0, 8.0, 3.0])
FOLDS = [
    (np.array([2, 3, 4]), np.array([0, 1])),
    (np.array([0, 1, 4]), np.array([2, 3])),
    (np.array([0, 1, 2, 3]), np.array([4])),
]


def mean_label(X_train, y_train, X_query, *, scale=1, shift=0):
    assert np.shape(X_query)[1:] == (1,), "X_query must have shape (m, d), even for one row"
    return np.full(len(X_query), scale * float(np.sum(y_train)) / len(y_train) + shift)


def squared_error(y, y_pred):
    assert np.size(y) == np.size(y_pred) > 0, "loss needs one prediction for each label"
    return float(np.mean((np.ravel(y) - np.ravel(y_pred)) ** 2))


def three_parts(got, n):
    parts = [as_indices(part, n, name) for part, name in zip(as_parts(got, 3), SHARES)]
    uses = np.bincount(np.concatenate(parts), minlength=n)
    for name, kind, held_out in (("val", "Validation", parts[1]), ("test", "Test", parts[2])):
        if len(shared := np.intersect1d(parts[0], held_out)):
            hint = f"{kind} rows leaked into training. Each row belongs to exactly one part."
            raise Wrong(f"row {shared[0]} is in both train and {name}", hint)
    if uses.max() > 1:
        raise Wrong(f"row {uses.argmax()} occurs more than once", "Some rows are dealt twice.")
    if uses.min() < 1:
        raise Wrong(f"row {uses.argmin()} is missing", "Some rows are in none of the three parts.")
    return [set(part.tolist()) for part in parts]


def well_sized(got, n):
    for part, (name, share) in zip(three_parts(got, n), SHARES.items()):
        if abs(len(part) - share * n) > 2:
            raise Wrong(
                f"{name} has {len(part)} rows, which is not within 2 of {share * n:g}",
                "The parts are train, val and test, with 50%, 25% and 25% of the rows.",
            )


def with_each_seed(split, n, seeds):
    return [split(n, seed) for seed in seeds]


def follows_the_seed(got, n, seeds):
    seen = {}
    for seed, answer in zip(seeds, as_parts(got, len(seeds))):
        parts = three_parts(answer, n)
        if seen.setdefault(seed, parts) != parts:
            hint = "The same seed gives different splits. Make it the only source of chance, 0 too."
            raise Wrong(f"seed {seed} gave two different splits", hint)
        for other in seen.keys() - {seed}:
            if any(mine == theirs for mine, theirs in zip(parts, seen[other])):
                hint = "The seed must decide which rows go into each part, not just their order."
                raise Wrong(f"seeds {other} and {seed} put the same rows in a part", hint)


@check("split", points=0.75, judge=well_sized)
def split_twenty():
    """Deals 20 rows, and 23, into three parts of the right sizes."""
    return [dict(n=20, seed=1), dict(n=23, seed=1)]


@check("split", points=0.5, judge=follows_the_seed, run=with_each_seed)
def split_by_seed():
    """The same seed gives the same split, and another seed another."""
    return dict(n=40, seeds=[1, 2, 1])


@check("split", points=0.25, judge=follows_the_seed, run=with_each_seed)
def split_seed_zero():
    """0 is a seed like any other."""
    return dict(n=40, seeds=[0, 1, 42, 0])


def read_folds(got, n):
    return [
        [as_indices(part, n, f"fold {i}'s {name}") for part, name in zip(pair, ("train", "val"))]
        for i, fold in enumerate(as_list(got, any_order=True))
        for pair in [as_parts(fold, 2, f"fold {i}")]
    ]


def proper_folds(got, n, k):
    folds = read_folds(got, n)
    if len(folds) != k:
        raise Wrong(
            f"there should be {k} folds, not {len(folds)}", "There must be exactly k folds."
        )
    for i, (train, val) in enumerate(folds):
        if len(shared := np.intersect1d(train, val)):
            raise Wrong(f"fold {i} trains and validates on row {shared[0]}", VALIDATION_LEAK)
    trained, validated = (np.bincount(np.concatenate(sets), minlength=n) for sets in zip(*folds))
    if validated.max() > 1:
        hint = "Your validation sets overlap. Check where each one starts and ends."
        if all(trained == 1):
            hint = "Your pairs are the wrong way round: the training indices come first."
        raise Wrong(f"row {validated.argmax()} is validated more than once", hint)
    if validated.min() < 1:
        hint = "Some rows are never validated. Where do the leftovers go if k does not divide n?"
        raise Wrong(f"row {validated.argmin()} is never validated", hint)
    if np.ptp(sizes := [len(val) for _, val in folds]) > 1:
        hint = "Your validation sets differ in size by more than 1. Spread the leftover rows out."
        raise Wrong(f"the validation sets have sizes {sizes}", hint)
    for i, (train, val) in enumerate(folds):
        if not len(train) == len(np.unique(train)) == n - len(val):
            hint = "Each fold must train on all the rows that it does not validate on, once each."
            raise Wrong(f"fold {i} should train on {n - len(val)} different rows", hint)


@check("k_fold", points=0.75, judge=proper_folds)
def three_even_folds():
    """Makes three folds of six rows."""
    return dict(n=6, k=3)


@check("k_fold", points=0.75, judge=proper_folds)
def three_uneven_folds():
    """Makes three folds of eight rows."""
    return dict(n=8, k=3)


def rows(array, d, what="X"):
    return list(map(tuple, as_array(array, (None, d), what).tolist()))


def fits(calls, d):
    """For each call of fit_predict: the training rows, and the rows asked about."""
    return [
        (rows(call["X_train"], d, "X_train"), rows(call["X_query"], d, "X_query"))
        for call in calls["fit_predict"]
    ]


def refuse_validation_leak(calls, X, folds):
    """Right code may ask about its training rows too, but some model must meet each row anew."""
    asked, unseen = set(), set()
    for train, query in fits(calls, X.shape[1]):
        asked.update(query)
        unseen.update(set(query) - set(train))
    validated = np.concatenate([val for _, val in folds]) if folds else np.arange(len(X))
    for i, row in zip(validated, rows(X[validated], X.shape[1])):
        if row in asked - unseen:
            raise Wrong(f"row {i} was only predicted by models trained on it", VALIDATION_LEAK)


def diagnosis(calls, X, folds):
    """What the calls say about an answer that is wrong, if anything."""
    if not calls["loss"]:
        return "You never call the loss that you are given. It may be any measure of error."
    trained = [sorted(train) for train, _ in fits(calls, X.shape[1])]
    if any(sorted(rows(X[train], X.shape[1])) not in trained for train, _ in folds):
        return "Each fold is a pair (train, val). Train on exactly the rows that its train lists."
    return ""


def honest_error(got, expected, calls, X, folds=()):
    refuse_validation_leak(calls, X, folds)
    try:
        compare(got, expected)
    except Wrong as wrong:
        raise Wrong(wrong.detail, wrong.hint or diagnosis(calls, X, folds), wrong.kind) from None


def example(**more):
    return dict(fit_predict=mean_label, loss=squared_error, X=X, y=Y, **more)


@check("cross_val_error", points=0.75, judge=honest_error)
def error_of_equal_folds():
    """Averages the losses of two folds of the same size."""
    halves = np.array([0, 2]), np.array([1, 3])
    return example(folds=[halves, halves[::-1]]) | dict(X=X[:4], y=Y[:4])


@check("cross_val_error", points=0.5, judge=honest_error)
def error_of_worked_example():
    """Follows the handout's worked example, in which a small fold counts as much as a large one."""
    return example(folds=FOLDS)


@check("cross_val_error", points=0.25, judge=honest_error, unchanged=True)
def error_keeps_arguments():
    """Leaves its arguments unchanged."""
    return error_of_equal_folds()


@check("leave_one_out_error", points=0.75, judge=honest_error)
def leave_one_of_five_out():
    """Leaves out each of five rows in turn."""
    return example()


@check("leave_one_out_error", points=0.25, judge=honest_error, unchanged=True)
def leave_one_out_keeps_arguments():
    """Leaves its arguments unchanged."""
    return example()


def read_params(value, names, what="params"):
    """A dict of parameters, as a tuple of its values in the order of these names."""
    if not isinstance(value, dict) or value.keys() != set(names):
        hint = "A combination is a dict that maps every name in the grid to one of its values."
        raise Wrong(f"{what} should be a dict with the keys {list(names)}", hint, "type")
    return tuple(
        value[name] if isinstance(value[name], str) else as_number(value[name], f"{name} in {what}")
        for name in names
    )


def every_combination(got, expected, grid):
    found = Counter(read_params(item, grid, "each item") for item in as_list(got))
    for combination in found:
        for (name, values), value in zip(grid.items(), combination):
            if value not in values:
                hint = "Each name takes values from its own list, and a number must stay a number."
                raise Wrong(f"{value!r} is not one of the values of {name!r}", hint)
    if max(found.values(), default=0) > 1:
        hint = "A combination occurs more than once. Is each one a new dict?"
        raise Wrong("the list repeats a combination", hint)
    for params in expected:
        if read_params(params, grid) not in found:
            hint = "Every value of each parameter must meet every value of all the others."
            raise Wrong(f"{params} is missing", hint)


@check("parameter_grid", points=0.75, judge=every_combination)
def grid_of_two():
    """Combines three values of one parameter with two of another."""
    return dict(grid={"k": [5, 1, 3], "distance": ["manhattan", "euclidean"]})


@check("parameter_grid", points=0.25, judge=every_combination, unchanged=True)
def grid_keeps_arguments():
    """Leaves its arguments unchanged."""
    return grid_of_two()


def count_models(calls):
    """How many different combinations of parameters these calls of fit_predict were given."""
    data = dict.fromkeys(["X_train", "y_train", "X_query"])
    return len({repr(call | data) for call in calls})


def honest_choice(got, expected, calls, X, folds, grid):
    refuse_validation_leak(calls, X, folds)
    (params, error), (best, least) = as_parts(got, 2), expected
    if params is None:
        hint = "You choose no combination. Do you try them all, and can any error beat your start?"
        raise Wrong("params is None", hint, "type")
    if isinstance(error, dict):
        raise Wrong("the parts are the wrong way round", "The parameters come first.", "type")
    hint = diagnosis(calls, X, folds)
    if count_models(calls["fit_predict"]) < math.prod(map(len, grid.values())):
        hint = "Some combinations never reach fit_predict. Each needs its own cross-validation."
    if read_params(params, best) != read_params(best, best):
        raise Wrong(f"the best parameters are {best}", hint)
    try:
        compare(error, least, "the loss")
    except Wrong as wrong:
        hint = hint or "Your parameters are right, but the loss that you return with them is not."
        raise Wrong(wrong.detail, hint, wrong.kind) from None


@check("grid_search", points=1, judge=honest_choice)
def search_six_combinations():
    """Finds the best of six combinations."""
    return example(folds=FOLDS, grid={"shift": [6, 3, -2], "scale": [0.25, 1]})


@check("grid_search", points=0.25, judge=honest_choice, unchanged=True)
def search_keeps_arguments():
    """Leaves its arguments unchanged."""
    return search_six_combinations()


def one_model_tested(calls, X, X_test):
    d = X.shape[1]
    made, test = fits(calls, d), set(rows(X_test, d))
    if any(test.intersection(train) for train, _ in made):
        raise Wrong("fit_predict was given a test row in X_train", TEST_LEAK)
    tests = [call for call in calls["fit_predict"] if test.intersection(rows(call["X_query"], d))]
    if (models := count_models(tests)) > 1:
        hint = "Several models meet the test rows. Choose by cross-validation, then test once."
        raise Wrong(f"the test rows were predicted with {models} different combinations", hint)
    if missed := test.difference(*(query for _, query in made)):
        hint = "Some test rows are never predicted. Report the loss on the whole test set."
        raise Wrong(f"fit_predict was never asked about {len(missed)} of the test rows", hint)
    finals = [train for train, query in made if test.intersection(query)]
    if any(sorted(train) != sorted(rows(X, d)) for train in finals):
        hint = "After the search, train the chosen model on all of X before you test it."
        raise Wrong("the model that was tested was not trained on exactly the rows of X", hint)


def honest_test(got, expected, calls, X, folds, grid, X_test):
    one_model_tested(calls, X, X_test)
    honest_choice(got, expected, calls, X, folds, grid)


def tested_once(got, expected, calls, X, folds, grid, X_test):
    honest_test(got, expected, calls, X, folds, grid, X_test)
    asked = Counter(row for _, query in fits(calls, X.shape[1]) for row in query)
    if (most := max(asked[row] for row in rows(X_test, X.shape[1]))) > 1:
        hint = (
            "You ask about test rows more than once. Keep the predictions if you need them again."
        )
        raise Wrong(f"fit_predict was asked about a test row {most} times", hint)


@check("select_and_test", points=1, judge=honest_test)
def select_then_test():
    """Searches, refits on all of X, and tests only the winner."""
    test = dict(X_test=np.array([[7.0], [6.0]]), y_test=np.array([13.0, 9.0]))
    return search_six_combinations() | test


@check("select_and_test", points=0.25, judge=tested_once)
def select_asks_once():
    """Asks about each test row exactly once."""
    return select_then_test()


@check("select_and_test", points=0.25, judge=honest_test, unchanged=True)
def select_keeps_arguments():
    """Leaves its arguments unchanged."""
    return select_then_test()
