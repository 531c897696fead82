"""The public checks: small enough to follow by hand."""

import numpy as np

from autograder.authoring import Wrong, check, close, plots

X = np.array([[2.0, 1.0], [-1.0, -2.0], [0.0, 3.0], [1.0, -3.0]])
Y = np.array([1, -1, 1, -1])

step = close(parts=("w", "b"))
training = close(parts=("w", "b", "updates", "converged"))
models = close(parts=("W", "b"))


@check("predict", points=0.5)
def predict_four_points():
    """Classifies four points."""
    return dict(X=X, w=np.array([1.0, 1.0]), b=2.5)


@check("predict", points=0.25)
def predict_on_the_line():
    """A score of exactly 0 gives -1."""
    return dict(X=np.array([[1.0, 1.0], [2.0, 1.0]]), w=np.array([1.0, 1.0]), b=-2.0)


@check("predict", points=0.25, unchanged=True)
def predict_keeps_arguments():
    """Leaves its arguments unchanged."""
    return predict_four_points()


@check("count_errors", points=0.5)
def count_four_points():
    """Counts the errors among four points."""
    return dict(X=X, y=Y, w=np.array([1.0, 1.0]), b=2.5)


@check("count_errors", points=0.25)
def count_on_the_line():
    """A score of exactly 0 is right for the label -1, and wrong for +1."""
    on_line = np.array([[1.0, 1.0], [2.0, 0.0], [0.0, 2.0]])
    return dict(X=on_line, y=np.array([-1, -1, 1]), w=np.array([1.0, 1.0]), b=-2.0)


@check("count_errors", points=0.25, unchanged=True)
def count_keeps_arguments():
    """Leaves its arguments unchanged."""
    return count_four_points()


@check("update", points=0.5, judge=step)
def update_one_example():
    """Moves on a misclassified example, and stays on a right one."""
    w, x = np.array([1.0, -2.0]), np.array([3.0, 0.5])
    return [dict(w=w, b=0.5, x=x, y=-1), dict(w=w, b=0.5, x=x, y=1)]


@check("update", points=0.25, judge=step)
def update_on_the_line():
    """A score of exactly 0 calls for an update, whichever the label."""
    return [dict(w=np.array([1.0, -2.0]), b=1.0, x=np.array([1.0, 1.0]), y=y) for y in (1, -1)]


@check("update", points=0.25, judge=step, unchanged=True)
def update_keeps_arguments():
    """Leaves its arguments unchanged."""
    return update_one_example()[0]


@check("fit", points=1, judge=training)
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


@check("fit", points=0.5, judge=training)
def fit_gives_up():
    """Stops after max_epochs when no line separates the classes."""
    return dict(X=np.array([[1.0], [2.0], [3.0]]), y=np.array([1, -1, 1]), max_epochs=3)


@check("fit_one_vs_rest", points=0.75, judge=models)
def three_classes():
    """Trains one perceptron for each of three classes."""
    corners = np.array([[2.0, 0.0], [0.0, 2.0], [-2.0, -2.0], [3.0, 1.0]])
    return dict(X=corners, labels=np.array([0, 1, 2, 0]), n_classes=3)


@check("fit_one_vs_rest", points=0.25, judge=models, unchanged=True)
def three_classes_keeps_arguments():
    """Leaves its arguments unchanged."""
    return three_classes()


@check("predict_one_vs_rest", points=0.5)
def highest_score():
    """Picks the class with the highest score."""
    W = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, -1.0]])
    return dict(X=X, W=W, b=np.array([-2.0, 0.5, -2.5]))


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
    hint = "Every point of the line must satisfy w·x + b = 0. Try one of yours by hand."
    if plots.has_line(got, w, -b, X) or plots.has_line(got, w, 0, X):
        hint = "Your line has the right slope in the wrong place. Check what you do with b."
    elif plots.has_line(got, w[::-1], b, X):
        hint = "Your line has the two weights swapped."
    elif w[1] == 0:
        hint = "When w[1] is 0 the line is vertical: solve for the first feature, not the second."
    elif w[0] == 0:
        hint = "When w[0] is 0 the line is horizontal: solve for the second feature, not the first."
    raise Wrong("the line w·x + b = 0 is not drawn", hint)


def line_and_classes(got, X, y, w, b):
    plots.classes_apart(got, X, y)
    boundary_drawn(got, X, w, b)


@check("plot_boundary", points=0.25, judge=line_and_classes, unchanged=True)
def plot_keeps_arguments():
    """Leaves its arguments unchanged."""
    return dict(X=X, y=Y, w=np.array([2.0, 3.0]), b=-4.5)


@check("plot_boundary", points=0.25, judge=plots.classes_apart)
def plot_classes():
    """Draws the two classes apart."""
    return plot_keeps_arguments()


@check("plot_boundary", points=0.75, judge=boundary_drawn)
def plot_line():
    """Draws the line w·x + b = 0."""
    return plot_keeps_arguments()


@check("plot_boundary", points=0.25, judge=plots.axis_labels)
def plot_labels():
    """Labels both axes."""
    return plot_keeps_arguments()
