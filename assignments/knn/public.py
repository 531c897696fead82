"""The public checks: small enough to follow by hand."""

import re

import numpy as np

from autograder.authoring import Wrong, as_array, check, compare, plots

# The handout's worked example.
X = np.array([[4.0, 1.0], [1.0, 2.0], [6.0, 4.0], [2.0, 3.0], [0.0, 0.0], [4.0, 3.0], [7.0, 1.0]])
Y = np.array([1, 0, 2, 1, 0, 2, 2])
QUERIES = np.array([[1.0, 3.5], [4.0, 0.5]])

# Row 1 is nearest to the origin, but not by Manhattan distance, nor without the third feature.
IN_SPACE = np.array([[0.0, 0.0, 5.0], [2.0, 2.5, 2.0], [-4.0, 0.5, 0.0]])
# Integers, for queries with fractions.
ON_A_LINE = np.array([[0], [3], [1], [7]])

UNSORTED = "Some of your neighbours are not in order of Euclidean distance, nearest first."
BELOW_ZERO = "You give NaN where the distance is 0. Rounding can leave its square just below 0."


@check("distances", points=0.5)
def right_triangles():
    """Measures from two points to three."""
    A = np.array([[3.0, 4.0], [0.0, -1.0]])
    return dict(A=A, B=np.array([[0.0, 0.0], [3.0, 3.0], [-2.0, -8.0]]))


@check("distances", points=0.25)
def distances_other_shapes():
    """Works for three features, one feature and one row, and for integers beside fractions."""
    whole, halves = np.array([[1, 2, 2], [0, 1, 0]]), np.array([[0.5, 0.0, 2.0], [1.0, 2.0, -1.5]])
    return [
        dict(A=whole, B=halves),
        dict(A=halves, B=whole),
        dict(A=whole[:1], B=whole),
        dict(A=ON_A_LINE, B=np.array([[2.5]])),
    ]


def never_nan(got, expected):
    is_nan = np.isnan(as_array(got, expected.shape))
    if is_nan.any() and expected[is_nan].max() < 1e-6:
        raise Wrong("the answer contains NaN", BELOW_ZERO)
    compare(got, expected)


@check("distances", points=0.25, judge=never_nan)
def equal_rows():
    """Gives 0, not NaN, between equal rows."""
    A = np.array([[0.9, 1.0, 1.4], [1.7, 0.2, 1.8], [1.1, 0.7, 1.3]])
    return dict(A=A, B=A)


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
    rows = as_array(got, shape)
    if not np.isin(rows, np.arange(n)).all():
        raise Wrong(f"the answer should hold whole numbers from 0 to {n - 1}")
    if (np.diff(np.sort(rows)) == 0).any():
        raise Wrong("a neighbour is listed twice", "The same number appears twice for one query.")
    return rows.astype(int)


def any_of_equals(got, expected, X_train, X_query):
    """For one feature."""
    rows = distinct_rows(got, expected.shape, len(X_train))
    mine, least = (abs(X_train[each, 0] - X_query) for each in (rows, expected))
    compare(mine, least, "the distance to your neighbours")


@check("nearest", points=0.35, judge=nearest_first)
def three_nearest():
    """Finds the three nearest of seven points, in order."""
    return dict(X_train=X, X_query=QUERIES, k=3)


@check("nearest", points=0.25, judge=nearest_first)
def nearest_in_space():
    """Works for three features, for k = 1 and k = n, and for a query that is a training row."""
    origin = np.zeros((1, 3))
    return [
        dict(X_train=IN_SPACE, X_query=origin, k=1),
        dict(X_train=IN_SPACE, X_query=IN_SPACE[:2], k=3),
    ]


@check("nearest", points=0.25, judge=nearest_first)
def nearest_between_integers():
    """Keeps the fractions when only one of the two arrays holds integers."""
    halves = np.array([[0.75], [2.25]])
    return [
        dict(X_train=ON_A_LINE, X_query=halves, k=2),
        dict(X_train=np.array([[0.75], [1.5], [2.25]]), X_query=ON_A_LINE[2:], k=1),
    ]


def on_shuffled_numbers(nearest, n, k):
    X_train = (7.0 * np.arange(n) % n).reshape(n, 1)  # 0 to n - 1, out of order
    return nearest(X_train, np.array([[-1.0]]), k)


@check("nearest", points=0.15, judge=nearest_first, run=on_shuffled_numbers)
def nearest_of_many():
    """Keeps 500 neighbours in order, among the numbers 0 to 599."""
    return dict(n=600, k=500)


@check("nearest", points=0.25, judge=any_of_equals)
def equally_near():
    """Among equally near rows, lists any, but each only once."""
    X_train = np.array([[9.0], [1.0], [5.0], [3.0], [5.0]])
    return dict(X_train=X_train, X_query=np.array([[2.0], [4.0], [8.0]]), k=2)


@check("nearest", points=0.25, judge=nearest_first, unchanged=True)
def nearest_keeps_arguments():
    """Leaves its arguments unchanged."""
    return three_nearest()


@check("vote_counts", points=0.5)
def count_two_rows():
    """Counts four votes for each of two queries."""
    return dict(neighbor_labels=np.array([[2, 0, 2, 1], [1, 2, 1, 1]]), n_classes=3)


@check("vote_counts", points=0.25)
def count_other_shapes():
    """Works for one query, and for one neighbour."""
    return [
        dict(neighbor_labels=np.array([[1, 0, 1, 1, 0]]), n_classes=2),
        dict(neighbor_labels=np.array([[3], [0], [2], [1]]), n_classes=4),
    ]


@check("vote_counts", points=0.25)
def count_without_votes():
    """Classes 0, 2 and 4 get no vote, and still have their columns."""
    return dict(neighbor_labels=np.array([[3, 1, 3], [1, 1, 1]]), n_classes=5)


@check("vote_counts", points=0.25, unchanged=True)
def counts_keep_arguments():
    """Leaves its arguments unchanged."""
    return count_two_rows()


@check("predict", points=0.5)
def majority_wins():
    """Follows the vote of exactly k neighbours, as in the handout's worked example."""
    queries = np.array([[0.5, 1.5], [5.25, 1.0]])
    example = [dict(X_train=X, y_train=Y, X_query=queries, k=k) for k in (1, 3)]
    # Three rows are equally near for the last place, and only one of them may vote.
    level = np.array([[1.0, 0], [-1, 0], [2, 0], [-2, 0], [0, 2]])
    labels = np.array([1, 1, 0, 0, 0])
    return [*example, dict(X_train=level, y_train=labels, X_query=np.zeros((1, 2)), k=3)]


@check("predict", points=0.25)
def predict_in_space():
    """Goes by Euclidean distance over all three features."""
    return dict(X_train=IN_SPACE, y_train=np.arange(3), X_query=np.zeros((1, 3)), k=1)


@check("predict", points=0.25)
def predict_between_integers():
    """Keeps the fractions when only one of the two arrays holds integers."""
    return [
        case | dict(y_train=np.arange(len(case["X_train"])), k=1)
        for case in nearest_between_integers()
    ]


@check("predict", points=0.25)
def predict_with_absent_classes():
    """Works when the only labels are 1, 4 and 12, from k = 1 to k = n."""
    data = dict(X_train=np.array([[0.0], [3.0], [1.0], [7.0]]), y_train=np.array([1, 12, 4, 12]))
    return [data | dict(X_query=np.array([[0.0], [1.25], [6.0]]), k=k) for k in (1, 4)]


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


@check("choose_k", points=0.25)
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
def smallest_is_best():
    """Counts every error alike, on the validation set, whichever k that favours."""
    return dict(
        X_train=np.array([[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]]),
        y_train=np.array([1, 0, 0, 0, 5, 5]),
        X_val=np.array([[0.0], [0.25], [10.0]]),
        y_val=np.array([1, 1, 5]),
        ks=[3, 1],
    )


@check("choose_k", points=0.25)
def choice_between_integers():
    """Keeps the fractions when only one of the two sets holds integers."""
    labels = dict(y_train=np.array([0, 1, 0]), y_val=np.array([1]), ks=[1, 3])
    sets = ([[0], [1], [5]], [[0.75]]), ([[1.5], [0.75], [5]], [[1]])
    return [dict(X_train=np.array(X), X_val=np.array(X_val)) | labels for X, X_val in sets]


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
    hint = f"Your plot does not show the {name} errors as they are given, each above its own k."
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


@check("plot_error_curve", points=0.25, judge=both_curves)
def plot_curves():
    """Draws both curves over k."""
    return in_order()


@check("plot_error_curve", points=0.35, judge=curves_named)
def plot_legend():
    """Names each curve in a legend."""
    return in_order()


@check("plot_error_curve", points=0.15, judge=plots.axis_labels)
def plot_labels():
    """Labels both axes."""
    return in_order()


@check("plot_error_curve", points=0.25, judge=both_curves)
def plot_out_of_order():
    """Keeps each error with its own k, when ks is not sorted."""
    return plot_keeps_arguments()


@check(
    "plot_error_curve", points=0.25, judge=plots.on_ax(both_curves, curves_named, plots.axis_labels)
)
def plot_on_ax():
    """Draws on ax, also when it is not pyplot's current axes."""
    return in_order()
