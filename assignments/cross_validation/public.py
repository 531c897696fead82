"""The public checks: small enough to follow by hand.

The judges see every call of fit_predict, and know a row by its features.
"""

import contextlib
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
SCORED_ON_TRAINING = "You score a model on rows that it was trained on. Use its validation rows."
MISMATCH = "The loss that you return is not the one that belongs to the parameters beside it."

SHARES = {"train": 0.5, "val": 0.25, "test": 0.25}

# The handout's worked example.
X = np.array([[3.0], [1.0], [5.0], [2.0], [4.0]])
Y = np.array([4.0, 2.0, 10.0, 8.0, 3.0])
FOLDS = [
    (np.array([2, 3, 4]), np.array([0, 1])),
    (np.array([0, 1, 4]), np.array([2, 3])),
    (np.array([0, 1, 2, 3]), np.array([4])),
]
PARTIAL_FOLDS = [(np.array([3, 0]), np.array([2])), (np.array([1]), np.array([0, 3]))]


def mean_label(X_train, y_train, X_query, *, scale=1, shift=0):
    assert np.ndim(X_query) == 2, "X_query must have shape (m, d), even for one row"
    return np.full(len(X_query), scale * float(np.sum(y_train)) / len(y_train) + shift)


def squared_error(y, y_pred):
    assert np.size(y) == np.size(y_pred) > 0, "loss needs one prediction for each label"
    return float(np.mean((np.ravel(y) - np.ravel(y_pred)) ** 2))


def worst_miss(y, y_pred):
    """Asymmetric, large, and no mean over rows: a prediction that is too low costs double."""
    assert np.size(y) == np.size(y_pred) > 0, "loss needs one prediction for each label"
    misses = np.ravel(y) - np.ravel(y_pred)
    return 1e12 * float(np.maximum(2 * misses, -misses).max())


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
            hint = "Two calls with the same seed give different splits."
            raise Wrong(f"seed {seed} gave two different splits", hint)
        for other in seen.keys() - {seed}:
            if any(mine == theirs for mine, theirs in zip(parts, seen[other])):
                hint = "Two different seeds put the very same rows into one of the parts."
                raise Wrong(f"seeds {other} and {seed} put the same rows in a part", hint)


@check("split", points=0.5, judge=well_sized)
def split_twenty():
    """Deals 20 rows, 23 and 102 into three parts of the right sizes."""
    return [dict(n=n, seed=1) for n in (20, 23, 102)]


@check("split", points=0.5, judge=follows_the_seed, run=with_each_seed)
def split_by_seed():
    """The same seed gives the same split, and another seed another."""
    return dict(n=40, seeds=[1, 2, 1])


@check("split", points=0.25, judge=follows_the_seed, run=with_each_seed)
def split_seed_zero():
    """0 is a seed like any other."""
    return dict(n=40, seeds=[0, 1, 42, 0])


def well_mixed(got, n, seeds):
    follows_the_seed(got, n, seeds)
    for part in three_parts(got[0], n):
        # By chance, a row's successor joins it half of the time at most: 0.8 is 9 deviations off.
        if sum(row + 1 in part for row in part) > 0.8 * len(part):
            hint = "One of your parts is made of runs of neighbouring rows. Each must be random."
            raise Wrong("a part is not random", hint)


@check("split", points=0.25, judge=well_mixed, run=with_each_seed)
def split_mixes_the_rows():
    """No part is a run of neighbouring rows."""
    return dict(n=300, seeds=[1])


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
        hint = "Some rows are validated more than once."
        if all(trained == 1):
            hint = "Your pairs are the wrong way round: the training indices come first."
        raise Wrong(f"row {validated.argmax()} is validated more than once", hint)
    if validated.min() < 1:
        hint = "Some rows are never validated."
        raise Wrong(f"row {validated.argmin()} is never validated", hint)
    if np.ptp(sizes := [len(val) for _, val in folds]) > 1:
        hint = "Your validation sets differ in size by more than 1. Spread the leftover rows out."
        raise Wrong(f"the validation sets have sizes {sizes}", hint)
    for i, (train, val) in enumerate(folds):
        if not len(train) == len(np.unique(train)) == n - len(val):
            hint = "Each fold must train on all the rows that it does not validate on, once each."
            detail = f"fold {i} should train on {n - len(val)} different rows"
            raise Wrong(detail, hint, credit=0.5)  # the validation sets are right


@check("k_fold", points=0.5, judge=proper_folds)
def three_even_folds():
    """Makes three folds of six rows."""
    return dict(n=6, k=3)


@check("k_fold", points=0.75, judge=proper_folds)
def three_uneven_folds():
    """Makes three folds of eight rows."""
    return dict(n=8, k=3)


@check("k_fold", points=0.25, judge=proper_folds)
def small_folds():
    """Works when k is n, and when it is nearly n."""
    return [dict(n=4, k=4), dict(n=7, k=5), dict(n=15, k=11)]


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
    made, asked, unseen = fits(calls, X.shape[1]), set(), set()
    for train, query in made:
        asked.update(query)
        unseen.update(set(query) - set(train))
    validated = np.concatenate([val for _, val in folds]) if folds else np.arange(len(X))
    for i, row in zip(validated, rows(X[validated], X.shape[1])):
        if row in asked - unseen:
            models = [sorted(train) for train, query in made if row in query]
            listed = [sorted(rows(X[train], X.shape[1])) for train, _ in folds]
            hint = SCORED_ON_TRAINING if all(each in listed for each in models) else VALIDATION_LEAK
            raise Wrong(f"row {i} was only predicted by models trained on it", hint)


def diagnosis(calls, X, folds):
    """What the calls say about an answer that is wrong, if anything."""
    if not calls["loss"]:
        return "You never call the loss that you are given. It may be any measure of error."
    trained = [sorted(train) for train, _ in fits(calls, X.shape[1])]
    if any(sorted(rows(X[train], X.shape[1])) not in trained for train, _ in folds):
        return (
            "Each fold is a pair (train, val). For some fold, no model is trained on exactly the "
            "rows in its train."
        )
    return ""


def honest_error(got, expected, calls, X, folds=()):
    refuse_validation_leak(calls, X, folds)
    try:
        compare(got, expected)
    except Wrong as wrong:
        raise Wrong(wrong.detail, wrong.hint or diagnosis(calls, X, folds), wrong.kind) from None


def example(**more):
    return dict(fit_predict=mean_label, loss=squared_error, X=X, y=Y, **more)


def on_integers(**more):
    """With two features, and the other loss."""
    data = dict(X=np.array([[3, 0], [1, 1], [5, 0], [2, 1], [4, 0]]), y=Y.astype(int))
    return example(**more) | data | dict(loss=worst_miss)


def mixed_types(case):
    """Integers in X alone, and in y alone."""
    return [case | dict(X=X.astype(int), y=Y / 4), case | dict(X=X + 0.5, y=Y.astype(int))]


@check("cross_val_error", points=0.25, judge=honest_error)
def error_of_equal_folds():
    """Averages the losses of two folds of the same size."""
    halves = np.array([0, 2]), np.array([1, 3])
    return example(folds=[halves, halves[::-1]]) | dict(X=X[:4], y=Y[:4])


@check("cross_val_error", points=0.35, judge=honest_error)
def error_of_worked_example():
    """Follows the handout's worked example, in which a small fold counts as much as a large one."""
    return example(folds=FOLDS)


@check("cross_val_error", points=0.25, judge=honest_error)
def error_of_another_loss():
    """Works for integers, two features, and a loss that is asymmetric and no mean over rows."""
    return on_integers(folds=FOLDS)


@check("cross_val_error", points=0.15, judge=honest_error)
def error_of_mixed_types():
    """Keeps the fractions when only one of X and y holds integers."""
    return mixed_types(example(folds=FOLDS[:2]))


@check("cross_val_error", points=0.25, judge=honest_error)
def error_of_partial_folds():
    """Uses the folds as given, although they leave rows out."""
    return example(folds=PARTIAL_FOLDS)


@check("cross_val_error", points=0.25, judge=honest_error, unchanged=True)
def error_keeps_arguments():
    """Leaves its arguments unchanged."""
    return error_of_equal_folds()


@check("leave_one_out_error", points=0.15, judge=honest_error)
def leave_one_of_five_out():
    """Leaves out each of five rows in turn."""
    return example()


@check("leave_one_out_error", points=0.1, judge=honest_error)
def leave_one_out_mixed_types():
    """Keeps the fractions when only one of X and y holds integers."""
    return mixed_types(example())


@check("leave_one_out_error", points=0.25, judge=honest_error)
def leave_one_out_another_loss():
    """Works for integers, two features, and a loss that is asymmetric and no mean over rows."""
    return on_integers()


@check("leave_one_out_error", points=0.25)
def leave_out_one_of_equals():
    """Leaves out one row at a time, even if another has the same features."""
    return example() | dict(X=X[[0, 1, 0, 2, 1]])


@check("leave_one_out_error", points=0.25, judge=honest_error, unchanged=True)
def leave_one_out_keeps_arguments():
    """Leaves its arguments unchanged."""
    return example()


def read_params(value, names, what="params"):
    """A dict of parameters, as a tuple of its values in the order of these names."""
    if not isinstance(value, dict) or value.keys() != set(names):
        detail = f"{what} should be a dict with the keys {list(names)}"
        if isinstance(value, dict):
            raise Wrong(detail, "You give a combination with other names than those of its grid.")
        raise Wrong(detail, "A combination must be a dict, from each name to one value.", "type")
    return tuple(
        value[name] if isinstance(value[name], str) else as_number(value[name], f"{name} in {what}")
        for name in names
    )


def every_combination(got, expected, grid):
    found = Counter(read_params(item, grid, "each item") for item in as_list(got))
    for combination in found:
        for (name, values), value in zip(grid.items(), combination):
            if value not in values:
                hint = "You give a name a value that is not in its list."
                if isinstance(value, str) and value in map(str, values):
                    hint = "One of your values has become a string. A number must stay a number."
                raise Wrong(f"{value!r} is not one of the values of {name!r}", hint)
    if max(found.values(), default=0) > 1:
        hint = "A combination occurs more than once."
        raise Wrong("the list repeats a combination", hint)
    for params in expected:
        if read_params(params, grid) not in found:
            hint = "Some combinations are missing."
            raise Wrong(f"{params} is missing", hint)


@check("parameter_grid", points=0.25, judge=every_combination)
def grid_of_two():
    """Combines three values of one parameter with two of another."""
    return dict(grid={"k": [5, 1, 3], "distance": ["manhattan", "euclidean"]})


def twice(parameter_grid, grid):
    return [parameter_grid(grid), parameter_grid(grid)]


def starts_afresh(got, expected, grid):
    first, second = map(as_list, as_parts(got, 2))
    if len(first) != len(second):
        hint = "The same call gives another answer the second time: it depends on earlier calls."
        raise Wrong(f"the two answers have {len(first)} and {len(second)} items", hint)
    for answer in (first, second):
        every_combination(answer, expected[0], grid)


@check("parameter_grid", points=0.25, judge=starts_afresh, run=twice)
def grid_made_twice():
    """A second call starts afresh."""
    return grid_of_two()


@check("parameter_grid", points=0.25, judge=every_combination)
def grids_of_one_and_three():
    """Works for one parameter and for three, of which one has a single value."""
    three = {"kernel": ["rbf"], "C": [10, 0.5], "degree": [2, 0]}
    return [dict(grid={"k": [3, 1]}), dict(grid=three)]


@check("parameter_grid", points=0.25, judge=every_combination, unchanged=True)
def grid_keeps_arguments():
    """Leaves its arguments unchanged."""
    return grid_of_two()


def count_models(calls):
    """How many different combinations of parameters these calls of fit_predict were given."""
    data = dict.fromkeys(["X_train", "y_train", "X_query"])
    return len({repr(call | data) for call in calls})


def search_diagnosis(calls, X, folds, grid):
    if count_models(calls["fit_predict"]) < math.prod(map(len, grid.values())):
        return "Some combinations never reach fit_predict. Each needs its own cross-validation."
    return diagnosis(calls, X, folds)


def honest_choice(got, expected, calls, X, folds, grid):
    """After a whole search, the parameters and the loss each earn half."""
    refuse_validation_leak(calls, X, folds)
    (params, error), (best, least) = as_parts(got, 2), expected
    if params is None:
        raise Wrong("params is None", "You return None for the parameters.", "type")
    if isinstance(error, dict):
        raise Wrong("the parts are the wrong way round", "The parameters come first.", "type")
    faults = []
    if read_params(params, best) != read_params(best, best):
        faults.append(Wrong(f"the best parameters are {best}"))
    try:
        compare(error, least, "the loss")
    except Wrong as wrong:
        faults.append(wrong)
    if faults:
        hint = search_diagnosis(calls, X, folds, grid)
        if len(faults) == 1 and not hint:
            raise Wrong(faults[0].detail, MISMATCH, faults[0].kind, credit=0.5)
        raise Wrong(faults[0].detail, hint, faults[0].kind)


@check("grid_search", points=0.5, judge=honest_choice)
def search_six_combinations():
    """Finds the best of six combinations."""
    return example(folds=FOLDS, grid={"shift": [6, 3, -2], "scale": [0.25, 1]})


@check("grid_search", points=0.25, judge=honest_choice)
def search_another_loss():
    """Works for a very large, asymmetric loss, and for folds that leave rows out."""
    return on_integers(folds=PARTIAL_FOLDS, grid={"shift": [-1, 3, 8]})


def either_shift(got, expected):
    params, error = as_parts(got, 2)
    if read_params(params, ["shift"]) not in [(-1,), (1,)]:
        raise Wrong("the best shift is -1 or 1")
    compare(error, expected[1], "the loss")


@check("grid_search", points=0.25, judge=either_shift)
def search_two_equally_good():
    """Returns either of two combinations that tie."""
    return example(folds=FOLDS, grid={"shift": [3, -1, 1]}) | dict(y=np.full(5, 4.0))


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


def refitted_and_tested(calls, X, X_test):
    d = X.shape[1]
    made, test = fits(calls, d), set(rows(X_test, d))
    if missed := test.difference(*(query for _, query in made)):
        hint = "Some test rows are never predicted. Report the loss on the whole test set."
        raise Wrong(f"fit_predict was never asked about {len(missed)} of the test rows", hint)
    finals = [train for train, query in made if test.intersection(query)]
    if any(sorted(train) != sorted(rows(X, d)) for train in finals):
        hint = "After the search, train the chosen model on all of X before you test it."
        raise Wrong("the model that was tested was not trained on exactly the rows of X", hint)


def honest_test(got, expected, calls, X, folds, grid, X_test):
    one_model_tested(calls, X, X_test)
    try:
        refitted_and_tested(calls, X, X_test)
    except Wrong as wrong:
        with contextlib.suppress(Wrong):  # the search alone earns a quarter
            honest_choice((as_parts(got, 2)[0], expected[1]), expected, calls, X, folds, grid)
            wrong.credit = 0 if search_diagnosis(calls, X, folds, grid) else 0.25
        raise
    honest_choice(got, expected, calls, X, folds, grid)


def tested_once(got, expected, calls, X, folds, grid, X_test):
    honest_test(got, expected, calls, X, folds, grid, X_test)
    asked = Counter(row for _, query in fits(calls, X.shape[1]) for row in query)
    if (most := max(asked[row] for row in rows(X_test, X.shape[1]))) > 1:
        hint = (
            "You ask about test rows more than once. Keep the predictions if you need them again."
        )
        raise Wrong(f"fit_predict was asked about a test row {most} times", hint)


@check("select_and_test", points=0.75, judge=honest_test)
def select_then_test():
    """Searches, refits on all of X, and tests only the winner."""
    test = dict(X_test=np.array([[7.0], [6.0]]), y_test=np.array([13.0, 9.0]))
    return search_six_combinations() | test


@check("select_and_test", points=0.25, judge=honest_test)
def select_another_loss():
    """Works for an asymmetric loss and one test row, and refits on rows that no fold uses."""
    return search_another_loss() | dict(X_test=np.array([[6.5, 0.5]]), y_test=np.array([11.5]))


@check("select_and_test", points=0.25, judge=tested_once)
def select_asks_once():
    """Asks about each test row exactly once."""
    return select_then_test()


@check("select_and_test", points=0.25, judge=honest_test, unchanged=True)
def select_keeps_arguments():
    """Leaves its arguments unchanged."""
    return select_then_test()
