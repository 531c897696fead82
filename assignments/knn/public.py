"""The public checks: small enough to follow by hand."""

import re

import numpy as np

from autograder.authoring import Wrong, as_array, as_indices, check, compare, plots

# The handout's worked example.
X = np.array([[4.0, 1.0], [1.0, 2.0], [6.0, 4.0], [2.0, 3.0], [0.0, 0.0], [4.0, 3.0], [7.0, 1.0]])
Y = np.array([1, 0, 2, 1, 0, 2, 2])
QUERIES = np.array([[1.0, 3.5], [4.0, 0.5]])

UNSORTED = "You found the right neighbours, but the nearest must come first. Partitions don't sort."
REPEATED = "A row appears twice among one query's neighbours. Two rows can be equally far away."


@check("distances", points=1)
def right_triangles():
    """Measures from two points to three."""
    A = np.array([[3.0, 4.0], [0.0, -1.0]])
    return dict(A=A, B=np.array([[0.0, 0.0], [3.0, 3.0], [-2.0, -8.0]]))


@check("distances", points=0.25, unchanged=True)
def distances_keeps_arguments():
    """Leaves its arguments unchanged."""
    return right_triangles()


@check("distances", points=0.5, loop_free=True)
def without_a_loop():
    """Uses no Python loop."""
    return right_triangles()


def nearest_first(got, expected):
    rows = as_array(got, expected.shape)
    if (rows != expected).any() and (np.sort(rows) == np.sort(expected)).all():
        raise Wrong("the neighbours are in the wrong order", UNSORTED)
    compare(rows, expected)


def distinct_rows(got, shape, n):
    rows = as_indices(as_array(got, shape).ravel(), n).reshape(shape)
    if (np.diff(np.sort(rows)) == 0).any():
        raise Wrong("a neighbour is listed twice", REPEATED)
    return rows


def any_of_equals(got, expected, X_train, X_query):
    """For one feature."""
    rows = distinct_rows(got, expected.shape, len(X_train))
    mine, least = (abs(X_train[each, 0] - X_query) for each in (rows, expected))
    compare(mine, least, "the distance to your neighbours")


@check("nearest", points=1, judge=nearest_first)
def three_nearest():
    """Finds the three nearest of seven points, in order."""
    return dict(X_train=X, X_query=QUERIES, k=3)


@check("nearest", points=0.25, judge=any_of_equals)
def equally_near():
    """Among equally near rows, lists any, but each only once."""
    X_train = np.array([[9.0], [1.0], [5.0], [3.0], [5.0]])
    return dict(X_train=X_train, X_query=np.array([[2.0], [4.0], [8.0]]), k=2)


@check("nearest", points=0.25, judge=nearest_first, unchanged=True)
def nearest_keeps_arguments():
    """Leaves its arguments unchanged."""
    return three_nearest()


@check("vote_counts", points=1)
def count_two_rows():
    """Counts four votes for each of two queries."""
    return dict(neighbor_labels=np.array([[2, 0, 2, 1], [1, 2, 1, 1]]), n_classes=3)


@check("vote_counts", points=0.25, unchanged=True)
def counts_keep_arguments():
    """Leaves its arguments unchanged."""
    return count_two_rows()


@check("predict", points=1.25)
def majority_wins():
    """Follows the handout's worked example with one neighbour and with three."""
    queries = np.array([[0.5, 1.5], [5.25, 1.0]])
    return [dict(X_train=X, y_train=Y, X_query=queries, k=k) for k in (1, 3)]


@check("predict", points=0.5)
def tied_vote():
    """A tied vote goes to the smallest label, whichever neighbour is nearer."""
    data = dict(X_train=np.array([[0.0], [3.0], [9.0]]), y_train=np.array([2, 1, 0]))
    # Class 0 is nearest and smallest, but is not among those that tie.
    five = dict(X_train=np.arange(1.0, 6.0)[:, None], y_train=np.array([0, 8, 3, 3, 8]))
    return [
        data | dict(X_query=np.array([[1.0], [2.0], [8.0]]), k=2),
        five | dict(X_query=np.array([[0.0], [6.0]]), k=5),
    ]


@check("predict", points=0.25, unchanged=True)
def predict_keeps_arguments():
    """Leaves its arguments unchanged."""
    return majority_wins()[1]


@check("choose_k", points=0.75)
def one_noisy_label():
    """Prefers the k that outvotes a wrongly labelled example."""
    return dict(
        X_train=np.array([[10.0], [0.0], [1.0], [2.0], [3.0], [11.0], [12.0]]),
        y_train=np.array([1, 0, 1, 0, 0, 1, 1]),
        X_val=np.array([[10.25], [1.25], [0.75]]),
        y_val=np.array([1, 0, 0]),
        ks=[7, 1, 3],
    )


@check("choose_k", points=0.25)
def tied_errors():
    """A tie goes to the largest k, wherever it stands in ks."""
    data = one_noisy_label()
    all_wrong = data | dict(y_val=1 - data["y_val"], ks=[3, 5])
    return [data | dict(ks=[3, 7, 5]), data | dict(ks=[5, 3, 7]), all_wrong]


@check("choose_k", points=0.25, unchanged=True)
def choice_keeps_arguments():
    """Leaves its arguments unchanged."""
    return one_noisy_label()


def curve_of(got, ks, errors, name):
    in_percent = re.search("%|percent", got.ylabel.lower())
    marks = plots.series(got, ks, errors)
    marks += plots.series(got, ks, np.multiply(errors, 100)) if in_percent else []
    if marks:
        return marks
    hint = "Draw both lists of errors as they are given, each error above its own k."
    if plots.series(got, sorted(ks), errors):
        hint = "You sorted ks but not the errors, so they no longer belong together."
    elif any(plots.series(got, np.arange(len(ks)) + start, errors) for start in (0, 1)):
        hint = "Your horizontal axis shows positions in the list. It should show k itself."
    raise Wrong(f"the {name} errors are not drawn over k", hint)


def both_curves(got, ks, train_errors, val_errors):
    return curve_of(got, ks, train_errors, "training"), curve_of(got, ks, val_errors, "validation")


def names(marks):
    """What the legend calls these. In "evaluated on train" and "test (not train)", one counts."""
    labels = [mark.label.lower() for mark in marks]
    words = [re.search("train|test|(?<!inter)val(?!u)", label) for label in labels]
    return {word[0].replace("test", "val") for word in words if word}


def curves_named(got, ks, train_errors, val_errors):
    train, val = map(names, both_curves(got, ks, train_errors, val_errors))
    if "train" in train and "val" in val:
        return
    hint = 'Show a legend that names one curve with "train" and the other with "val" or "test".'
    if "val" in train and "train" in val:
        hint = "Your legend has the names of the two curves swapped."
    raise Wrong("no legend names both curves rightly", hint)


@check("plot_error_curve", points=0.25, judge=both_curves, unchanged=True)
def plot_keeps_arguments():
    """Leaves its arguments unchanged."""
    return dict(
        ks=[9, 1, 3, 5], train_errors=[0.3, 0.0, 0.1, 0.15], val_errors=[0.35, 0.4, 0.25, 0.2]
    )


def in_order():
    return dict(
        ks=[1, 3, 5, 9], train_errors=[0.0, 0.1, 0.15, 0.3], val_errors=[0.4, 0.25, 0.2, 0.35]
    )


@check("plot_error_curve", points=0.5, judge=both_curves)
def plot_curves():
    """Draws both curves over k."""
    return in_order()


@check("plot_error_curve", points=0.5, judge=curves_named)
def plot_legend():
    """Names each curve in a legend."""
    return in_order()


@check("plot_error_curve", points=0.25, judge=plots.axis_labels)
def plot_labels():
    """Labels both axes."""
    return in_order()
