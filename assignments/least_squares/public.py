"""The public checks: small enough to follow by hand."""

import numpy as np

from autograder.authoring import Wrong, check, close, plots

# The handout's worked example, out of order.
X = np.array([2.0, 0.0, 3.0, 1.0])
Y = np.array([2.0, 1.0, 6.0, 1.0])

# Integers in both arrays, in x alone and in y alone. One x occurs twice.
WHOLE_X, WHOLE_Y = np.array([1, -1, 2, 1, 0]), np.array([2, -1, 4, 0, 1])
INTEGERS = [
    dict(x=WHOLE_X, y=WHOLE_Y),
    dict(x=WHOLE_X, y=WHOLE_Y / 2),
    dict(x=WHOLE_X / 2, y=WHOLE_Y),
]

# Wide enough for any sound method, be it an explicit inverse or an iteration.
# Each right part earns its share.
slopes = close(rtol=1e-4, atol=1e-4, parts={"dE/dw1": 1, "dE/dw0": 1})
line = close(rtol=1e-3, atol=1e-3, parts={"w1": 1, "w0": 1})
coefficients = close(rtol=1e-4, atol=1e-4)
errors = close(rtol=1e-4, parts={"train_errors": 1, "val_errors": 1})


@check("mse", points=0.5)
def four_predictions():
    """Measures the error of four predictions."""
    return dict(y=Y, y_pred=np.array([3.0, 1.0, 4.0, 2.0]))


@check("mse", points=0.25)
def mse_with_integers():
    """Keeps the fractions when one or both arrays hold integers, and works for one prediction."""
    cases = [dict(y=case["y"], y_pred=case["x"]) for case in INTEGERS]
    return [*cases, dict(y=np.array([1.0]), y_pred=np.array([4.0]))]


@check("mse", points=0.25, unchanged=True)
def mse_keeps_arguments():
    """Leaves its arguments unchanged."""
    return four_predictions()


@check("gradient", points=0.75, judge=slopes)
def gradient_four_points():
    """Follows the handout's worked example."""
    return dict(x=X, y=Y, w1=2.0, w0=1.0)


@check("gradient", points=0.25, judge=slopes)
def gradient_with_integers():
    """Keeps the fractions when x, y or both hold integers."""
    return [case | dict(w1=-0.5, w0=2.5) for case in INTEGERS]


@check("gradient", points=0.25, judge=slopes, unchanged=True)
def gradient_keeps_arguments():
    """Leaves its arguments unchanged."""
    return gradient_four_points()


@check("fit_line", points=0.25, judge=line)
def exact_line():
    """Finds the line on which three points lie, also if it is level."""
    x = np.array([1.0, 2.0, 4.0])
    return [dict(x=x, y=np.array([1.0, -1.0, -5.0])), dict(x=x, y=np.full(3, 2.0))]


@check("fit_line", points=0.5, judge=line)
def line_four_points():
    """Follows the handout's worked example."""
    return dict(x=X, y=Y)


@check("fit_line", points=0.25, judge=line)
def line_with_integers():
    """Keeps the fractions when x, y or both hold integers."""
    return INTEGERS


@check("fit_line", points=0.25, judge=line, unchanged=True)
def line_keeps_arguments():
    """Leaves its arguments unchanged."""
    return line_four_points()


@check("polynomial_features", points=0.25)
def squares():
    """Builds the columns x², x and 1."""
    return dict(x=np.array([2.0, -3.0, 0.0, 0.5]), degree=2)


@check("polynomial_features", points=0.25)
def other_powers():
    """Works for degree 3 on integers, and for degree 1."""
    return [dict(x=np.array([2, -1, 0, 3]), degree=3), dict(x=X, degree=1)]


@check("polynomial_features", points=0.25)
def only_ones():
    """Degree 0 gives one column of ones."""
    return dict(x=X, degree=0)


@check("polynomial_features", points=0.25, unchanged=True)
def features_keep_arguments():
    """Leaves its arguments unchanged."""
    return squares()


@check("fit_polynomial", points=0.5, judge=coefficients)
def parabola():
    """Follows the handout's worked example."""
    return dict(x=X, y=Y, degree=2)


@check("fit_polynomial", points=0.25, judge=coefficients)
def polynomials_with_integers():
    """Works for degrees 1 to 3 and a repeated x, when x, y or both hold integers."""
    return [case | dict(degree=degree) for case, degree in zip(INTEGERS, (3, 1, 2))]


@check("fit_polynomial", points=0.25, judge=coefficients)
def best_constant():
    """Degree 0 gives an array of one coefficient."""
    return dict(x=X, y=Y, degree=0)


@check("fit_polynomial", points=0.25, judge=coefficients, unchanged=True)
def parabola_keeps_arguments():
    """Leaves its arguments unchanged."""
    return parabola()


@check("predict_polynomial", points=0.2)
def four_values():
    """Evaluates 2x² - 3x + 5 at four places."""
    return dict(x=X, w=np.array([2.0, -3.0, 5.0]))


@check("predict_polynomial", points=0.15)
def values_with_integers():
    """Works for degrees 3 and 1, when only one of x and w holds integers."""
    return [dict(x=WHOLE_X, w=np.array([0.5, 0.0, 0.5, -1.25])), dict(x=X / 4, w=np.array([3, 1]))]


@check("predict_polynomial", points=0.15)
def constant_values():
    """Degree 0 still gives one value for each x."""
    return dict(x=X, w=np.array([2.5]))


@check("predict_polynomial", points=0.25, unchanged=True)
def values_keep_arguments():
    """Leaves its arguments unchanged."""
    return four_values()


@check("errors_by_degree", points=0.5, judge=errors)
def three_degrees():
    """Measures a constant, a line and a parabola on both sets."""
    x_val, y_val = np.array([4.0, -1.0, 1.0]), np.array([7.0, 0.0, 2.0])
    return dict(x_train=X, y_train=Y, x_val=x_val, y_val=y_val, degrees=[0, 1, 2])


@check("errors_by_degree", points=0.25, judge=errors)
def degrees_out_of_order():
    """Keeps the order of a list of degrees that is not sorted."""
    return three_degrees() | dict(degrees=[2, 0])


@check("errors_by_degree", points=0.25, judge=errors)
def errors_with_integers():
    """Keeps the fractions when only one of the two sets holds integers, or only x, or only y."""
    sets = (WHOLE_X, WHOLE_Y), (X / 2, Y / 2)
    mixed = (WHOLE_X, WHOLE_Y / 2), (WHOLE_X / 2, WHOLE_Y)
    return [
        dict(x_train=x, y_train=y, x_val=x_val, y_val=y_val, degrees=[1])
        for (x, y), (x_val, y_val) in (sets, sets[::-1], mixed, mixed[::-1])
    ]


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
        if plots.follows(got, np.poly1d(w[::-1]), x) and not plots.follows(got, np.poly1d(w), x):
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


@check("plot_fit", points=0.15, judge=data_drawn)
def plot_data():
    """Draws the data as points."""
    return plot_keeps_arguments()


@check("plot_fit", points=0.45, judge=curve_drawn)
def plot_curve():
    """Draws the polynomial from min(x) to max(x), without doubling back."""
    return plot_keeps_arguments()


@check("plot_fit", points=0.15, judge=plots.axis_labels)
def plot_labels():
    """Labels both axes."""
    return plot_keeps_arguments()


@check("plot_fit", points=0.25, judge=plots.on_ax(data_drawn, curve_drawn, plots.axis_labels))
def plot_on_ax():
    """Draws on ax, also when it is not pyplot's current axes."""
    return plot_keeps_arguments()


@check("plot_fit", points=0.25, judge=curve_drawn)
def plot_constant():
    """Draws a polynomial of degree 0, over integers."""
    return dict(x=np.array([4, 5, 7, 9]), y=np.array([1, 4, 2, 0]), w=np.array([2.5]))
