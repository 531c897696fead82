"""The public checks: small enough to follow by hand."""

import numpy as np

from autograder.authoring import Wrong, check, close, plots

X = np.array([[2.0, 1.0], [-1.0, -2.0], [0.0, 3.0], [1.0, -3.0]])
Y = np.array([1, -1, 1, -1])

# Each right part earns its share.
step = close(parts={"w": 1, "b": 1})
training = close(parts={"w": 5, "b": 2, "updates": 1.5, "converged": 1.5})
models = close(parts={"W": 3, "b": 2})


@check("predict", points=0.25)
def predict_four_points():
    """Classifies four points."""
    return dict(X=X, w=np.array([1.0, 1.0]), b=2.5)


@check("predict", points=0.25)
def predict_on_the_line():
    """A score of exactly 0 gives -1."""
    return dict(X=np.array([[1.0, 1.0], [2.0, 1.0]]), w=np.array([1.0, 1.0]), b=-2.0)


@check("predict", points=0.25)
def predict_other_shapes():
    """Works for three features, one feature and one row, and for integers beside fractions."""
    return [
        dict(X=np.array([[0, 1, 3], [1, 0, 0], [2, 1, 0]]), w=np.array([0.5, -1.5, 0.75]), b=-0.6),
        dict(X=np.array([[0.5], [-1.5], [0.25]]), w=np.array([2]), b=-0.75),
        dict(X=np.array([[1.0, 2.0]]), w=np.array([1.0, -1.0]), b=0.5),
    ]


@check("predict", points=0.25, unchanged=True)
def predict_keeps_arguments():
    """Leaves its arguments unchanged."""
    return predict_four_points()


@check("count_errors", points=0.25)
def count_four_points():
    """Counts the errors among four points."""
    return dict(X=X, y=Y, w=np.array([1.0, 1.0]), b=2.5)


@check("count_errors", points=0.25)
def count_on_the_line():
    """A score of exactly 0 is right for the label -1, and wrong for +1."""
    on_line = np.array([[1.0, 1.0], [2.0, 0.0], [0.0, 2.0]])
    return dict(X=on_line, y=np.array([-1, -1, 1]), w=np.array([1.0, 1.0]), b=-2.0)


@check("count_errors", points=0.25)
def count_other_shapes():
    """Works for three features, one feature and one row, and for integers beside fractions."""
    labels = [1, 1, -1], [-1, 1, -1], [1]
    return [case | dict(y=np.array(y)) for case, y in zip(predict_other_shapes(), labels)]


@check("count_errors", points=0.25, unchanged=True)
def count_keeps_arguments():
    """Leaves its arguments unchanged."""
    return count_four_points()


@check("update", points=0.25, judge=step)
def update_one_example():
    """Moves on a misclassified example, and stays on a right one."""
    w, x = np.array([1.0, -2.0]), np.array([3.0, 0.5])
    return [dict(w=w, b=0.5, x=x, y=-1), dict(w=w, b=0.5, x=x, y=1)]


@check("update", points=0.25, judge=step)
def update_on_the_line():
    """A score of exactly 0 calls for an update, whichever the label."""
    return [dict(w=np.array([1.0, -2.0]), b=1.0, x=np.array([1.0, 1.0]), y=y) for y in (1, -1)]


@check("update", points=0.25, judge=step)
def update_other_shapes():
    """Works for three features and for one, for integers, and when the bias decides the side."""
    three = dict(w=np.array([0.5, -1.0, 0.5]), b=1.5, x=np.array([1, 2, 1]))
    return [
        three | dict(y=1),
        three | dict(y=-1),
        dict(w=np.array([2]), b=1, x=np.array([-3]), y=1),
    ]


@check("update", points=0.25, judge=step, unchanged=True)
def update_keeps_arguments():
    """Leaves its arguments unchanged."""
    return update_one_example()[0]


@check("fit", points=0.5, judge=training)
def fit_three_points():
    """Learns to separate three points."""
    return dict(X=np.array([[1.0, 2.0], [2.0, 0.0], [0.0, 1.0]]), y=np.array([1, -1, -1]))


@check("fit", points=0.5, judge=training)
def fit_worked_example():
    """Follows the handout's worked example, with and without a bias."""
    x1 = [0.934, 0.679, 0.758, 0.743, 0.392, 0.655, 0.171, 0.706, 0.032, 0.277]
    x2 = [0.046, 0.097, 0.823, 0.695, 0.317, 0.950, 0.034, 0.439, 0.382, 0.766]
    data = dict(X=np.column_stack([x1, x2]), y=np.array([-1, -1, 1, -1, -1, 1, -1, -1, 1, 1]))
    return [data, data | dict(bias=False)]


@check("fit", points=0.25, judge=training, unchanged=True)
def fit_keeps_arguments():
    """Leaves its arguments unchanged."""
    return dict(X=X, y=Y)


@check("fit", points=0.25, judge=training)
def fit_gives_up():
    """Stops after max_epochs when no line separates the classes."""
    return dict(X=np.array([[1.0], [2.0], [3.0]]), y=np.array([1, -1, 1]), max_epochs=3)


@check("fit", points=0.25, judge=training)
def fit_needs_a_clean_epoch():
    """The handout's points A and B have not converged after three epochs, but have after four."""
    data = dict(X=np.array([[2.0, 1.0], [1.0, 3.0]]), y=np.array([1, -1]))
    return [data | dict(max_epochs=3), data | dict(max_epochs=4)]


@check("fit", points=0.25, judge=training)
def fit_updates_cancel():
    """An epoch whose updates cancel out is not an epoch without updates."""
    return dict(X=np.array([[1.0, 2.0], [1.0, 2.0]]), y=np.array([1, -1]), max_epochs=3)


@check("fit", points=0.25, judge=training)
def fit_other_shapes():
    """Works for three features of which one is always 0, for integers, and for one row."""
    return [
        dict(X=np.array([[2, 0, 1], [1, 0, 3]]), y=np.array([1, -1])),
        dict(X=np.array([[0.5, -2.5]]), y=np.array([-1])),
    ]


@check("fit_one_vs_rest", points=0.25, judge=models)
def three_classes():
    """Trains one perceptron for each of three classes."""
    corners = np.array([[2.0, 0.0], [0.0, 2.0], [-2.0, -2.0], [3.0, 1.0]])
    return dict(X=corners, labels=np.array([0, 1, 2, 0]), n_classes=3, max_epochs=20)


@check("fit_one_vs_rest", points=0.15, judge=models)
def two_classes():
    """Works for two classes, and for integers with three features."""
    return dict(X=np.array([[2, 0, 1], [0, 2, 3]]), labels=np.array([1, 0]), n_classes=2)


@check("fit_one_vs_rest", points=0.15, judge=models)
def class_without_examples():
    """Classes 1 and 3 have no example, and still get their rows."""
    return dict(
        X=np.array([[1.5, 0.0], [-0.5, 2.0]]), labels=np.array([2, 0]), n_classes=4, max_epochs=20
    )


@check("fit_one_vs_rest", points=0.2, judge=models)
def two_epochs_each():
    """Stops each perceptron after max_epochs."""
    return dict(X=np.array([[0.5], [1.5], [2.5]]), labels=np.arange(3), n_classes=3, max_epochs=2)


@check("fit_one_vs_rest", points=0.25, judge=models, unchanged=True)
def three_classes_keeps_arguments():
    """Leaves its arguments unchanged."""
    return three_classes()


@check("predict_one_vs_rest", points=0.25)
def highest_score():
    """Picks the class with the highest score."""
    W = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, -1.0]])
    return dict(X=X, W=W, b=np.array([-2.0, 0.5, -2.5]))


@check("predict_one_vs_rest", points=0.25)
def scores_other_shapes():
    """Works when all scores are negative, for other shapes, and for integers beside fractions."""
    W = np.array([[0.5, 0.0, 0.0], [0.0, 0.75, 0.25]])
    return [
        dict(X=np.array([[1, 0, 3]]), W=W, b=np.array([-5, -5])),
        dict(X=np.array([[0.5], [-0.5]]), W=np.array([[0], [1], [-1]]), b=np.array([0, 0, 0])),
        dict(X=np.array([[1], [2]]), W=np.array([[1], [0]]), b=np.array([0.25, 1.5])),
    ]


@check("predict_one_vs_rest", points=0.25)
def tied_scores():
    """A tie goes to the smallest label."""
    W = np.array([[-1.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
    return dict(X=np.array([[1.0, 1.0], [0.0, 0.0]]), W=W, b=np.zeros(3))


@check("predict_one_vs_rest", points=0.25, unchanged=True)
def highest_score_keeps_arguments():
    """Leaves its arguments unchanged."""
    return highest_score()


def boundary_drawn(got, X, w, b):
    if plots.has_line(got, w, b, X):
        return
    hint = "No line in your plot has w·x + b = 0 all along it. Try a point of yours by hand."
    # A vertical or horizontal line through the origin may be there as an axis.
    if plots.has_line(got, w, -b, X) or (w.all() and plots.has_line(got, w, 0, X)):
        hint = "Your line has the right slope in the wrong place. Check what you do with b."
    elif w[1] == 0:
        hint = "When w[1] is 0 the line is vertical. Yours is missing, or in the wrong place."
    elif w[0] == 0:
        hint = "When w[0] is 0 the line is horizontal. Yours is missing, or in the wrong place."
    elif plots.has_line(got, w[::-1], b, X):
        hint = "Your line has the two weights swapped."
    raise Wrong("the line w·x + b = 0 is not drawn", hint)


def line_and_classes(got, X, y, w, b):
    plots.classes_apart(got, X, y)
    boundary_drawn(got, X, w, b)


@check("plot_boundary", points=0.25, judge=line_and_classes, unchanged=True)
def plot_keeps_arguments():
    """Leaves its arguments unchanged."""
    return dict(X=X, y=Y, w=np.array([2.0, 3.0]), b=-7.5)  # row 0 is misclassified


@check("plot_boundary", points=0.15, judge=plots.classes_apart)
def plot_classes():
    """Draws the two classes apart, by their labels."""
    return plot_keeps_arguments()


@check("plot_boundary", points=0.3, judge=boundary_drawn)
def plot_line():
    """Draws the line w·x + b = 0."""
    return plot_keeps_arguments()


@check("plot_boundary", points=0.15, judge=plots.axis_labels)
def plot_labels():
    """Labels both axes."""
    return plot_keeps_arguments()


@check(
    "plot_boundary",
    points=0.25,
    judge=plots.on_ax(plots.classes_apart, boundary_drawn, plots.axis_labels),
)
def plot_on_ax():
    """Draws on ax, also when it is not pyplot's current axes."""
    return plot_keeps_arguments()


@check("plot_boundary", points=0.2, judge=boundary_drawn)
def plot_vertical():
    """Draws a vertical line, among integers."""
    return dict(X=X.astype(int), y=Y, w=np.array([2.0, 0.0]), b=-3.0)


@check("plot_boundary", points=0.2, judge=boundary_drawn)
def plot_horizontal():
    """Draws a horizontal line."""
    return dict(X=X, y=Y, w=np.array([0.0, -2.0]), b=3.0)
