"""The public checks: small enough to follow by hand."""

import numpy as np

from autograder.authoring import Wrong, check, close, plots

# The handout's worked example, out of order.
X = np.array([2.0, 0.0, 3.0, 1.0])
Y = np.array([2.0, 1.0, 6.0, 1.0])

# Wide enough for any sound method, be it an explicit inverse or an iteration.
slopes = close(rtol=1e-4, atol=1e-4, parts=("dE/dw1", "dE/dw0"))
line = close(rtol=1e-3, atol=1e-3, parts=("w1", "w0"))
coefficients = close(rtol=1e-4, atol=1e-4)
errors = close(rtol=1e-4, parts=("train_errors", "val_errors"))


@check("mse", points=0.75)
def four_predictions():
    """Measures the error of four predictions."""
    return dict(y=Y, y_pred=np.array([3.0, 1.0, 4.0, 2.0]))


@check("mse", points=0.25, unchanged=True)
def mse_keeps_arguments():
    """Leaves its arguments unchanged."""
    return four_predictions()


@check("gradient", points=1, judge=slopes)
def gradient_four_points():
    """Follows the handout's worked example."""
    return dict(x=X, y=Y, w1=2.0, w0=1.0)


@check("gradient", points=0.25, judge=slopes, unchanged=True)
def gradient_keeps_arguments():
    """Leaves its arguments unchanged."""
    return gradient_four_points()


@check("fit_line", points=0.5, judge=line)
def exact_line():
    """Finds the line on which three points lie."""
    return dict(x=np.array([1.0, 2.0, 4.0]), y=np.array([1.0, -1.0, -5.0]))


@check("fit_line", points=0.5, judge=line)
def line_four_points():
    """Follows the handout's worked example."""
    return dict(x=X, y=Y)


@check("fit_line", points=0.25, judge=line, unchanged=True)
def line_keeps_arguments():
    """Leaves its arguments unchanged."""
    return line_four_points()


@check("polynomial_features", points=0.75)
def squares():
    """Builds the columns x², x and 1."""
    return dict(x=np.array([2.0, -3.0, 0.0, 0.5]), degree=2)


@check("polynomial_features", points=0.25, unchanged=True)
def features_keep_arguments():
    """Leaves its arguments unchanged."""
    return squares()


@check("fit_polynomial", points=1, judge=coefficients)
def parabola():
    """Follows the handout's worked example."""
    return dict(x=X, y=Y, degree=2)


@check("fit_polynomial", points=0.25, judge=coefficients, unchanged=True)
def parabola_keeps_arguments():
    """Leaves its arguments unchanged."""
    return parabola()


@check("predict_polynomial", points=0.5)
def four_values():
    """Evaluates 2x² - 3x + 5 at four places."""
    return dict(x=X, w=np.array([2.0, -3.0, 5.0]))


@check("predict_polynomial", points=0.25, unchanged=True)
def values_keep_arguments():
    """Leaves its arguments unchanged."""
    return four_values()


@check("errors_by_degree", points=1, judge=errors)
def three_degrees():
    """Measures a constant, a line and a parabola on both sets."""
    x_val, y_val = np.array([4.0, -1.0, 1.0]), np.array([7.0, 0.0, 2.0])
    return dict(x_train=X, y_train=Y, x_val=x_val, y_val=y_val, degrees=[0, 1, 2])


@check("errors_by_degree", points=0.25, judge=errors, unchanged=True)
def errors_keep_arguments():
    """Leaves its arguments unchanged."""
    return three_degrees() | dict(degrees=[2, 0, 1])


def data_drawn(got, x, y):
    plots.points_drawn(got, np.column_stack([x, y]))


def curve_drawn(got, x, w):
    try:
        plots.graph_drawn(got, np.poly1d(w), x)
    except Wrong as wrong:
        if plots.follows(got, np.poly1d(w[::-1]), x):
            wrong.hint = "Your curve takes the coefficients backwards. The highest power is first."
        raise


def data_and_curve(got, x, y, w):
    data_drawn(got, x, y)
    curve_drawn(got, x, w)


@check("plot_fit", points=0.25, judge=data_and_curve, unchanged=True)
def plot_keeps_arguments():
    """Leaves its arguments unchanged."""
    x, y = np.array([1.0, -2.0, 3.0, 0.0, -1.0]), np.array([-1.0, 7.0, 4.0, -2.0, 2.5])
    return dict(x=x, y=y, w=np.array([1.0, -1.5, -0.5]))


@check("plot_fit", points=0.25, judge=data_drawn)
def plot_data():
    """Draws the data as points."""
    return plot_keeps_arguments()


@check("plot_fit", points=0.75, judge=curve_drawn)
def plot_curve():
    """Draws the polynomial from min(x) to max(x), without doubling back."""
    return plot_keeps_arguments()


@check("plot_fit", points=0.25, judge=plots.axis_labels)
def plot_labels():
    """Labels both axes."""
    return plot_keeps_arguments()
