"""Least squares. Replace each `raise NotImplementedError`."""

import numpy as np


def mse(y, y_pred):
    """The mean squared error of the predictions y_pred. Both have shape (n,)."""
    raise NotImplementedError


def gradient(x, y, w1, w0):
    """Returns (dE/dw1, dE/dw0), where E is the mean squared error of w1·x + w0.

    x and y have shape (n,). These are the exact derivatives: drop no constant factor.
    """
    raise NotImplementedError


def fit_line(x, y):
    """Returns (w1, w0): the slope and intercept with the least mean squared error.

    x and y have shape (n,), and x holds at least two distinct values.
    """
    raise NotImplementedError


def polynomial_features(x, degree):
    """The powers of x, highest first: columns x^degree, ..., x, 1.

    x has shape (n,), and degree may be 0. Returns shape (n, degree + 1).
    """
    raise NotImplementedError


def fit_polynomial(x, y, degree):
    """The polynomial of this degree with the least mean squared error.

    Returns its coefficients, highest power first, with shape (degree + 1,).
    degree may be 0, and x always holds more than degree distinct values.
    """
    raise NotImplementedError


def predict_polynomial(x, w):
    """The value at each x of the polynomial with coefficients w, highest power first.

    x has shape (n,) and w has shape (degree + 1,). Returns shape (n,).
    """
    raise NotImplementedError


def errors_by_degree(x_train, y_train, x_val, y_val, degrees):
    """Returns (train_errors, val_errors): one mean squared error per degree in each.

    Fit each polynomial on the training set alone, and measure it on both sets.
    The list degrees may be in any order; keep that order.
    """
    raise NotImplementedError


def plot_fit(ax, x, y, w):
    """Draw the data and the polynomial with coefficients w on the Matplotlib axes ax.

    Draw the data as points, and the polynomial as a curve from min(x) to max(x)
    that never doubles back. x may be in any order. Label both axes.
    """
    raise NotImplementedError
