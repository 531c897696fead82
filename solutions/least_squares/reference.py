"""Least squares."""

from typing import Any

import numpy as np


def mse(y: np.ndarray, y_pred: np.ndarray) -> float:
    """The mean squared error of the predictions y_pred. Both have shape (n,)."""
    return float(np.mean((y - y_pred) ** 2))


def gradient(x: np.ndarray, y: np.ndarray, w1: float, w0: float) -> tuple[float, float]:
    """Returns (dE/dw1, dE/dw0), where E is the mean squared error of w1·x + w0.

    x and y have shape (n,). These are the exact derivatives: drop no constant factor.
    """
    residuals = y - (w1 * x + w0)
    return -2 * np.mean(residuals * x), -2 * np.mean(residuals)


def fit_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Returns (w1, w0): the slope and intercept with the least mean squared error.

    x and y have shape (n,), and x holds at least two distinct values.
    """
    dx, dy = x - x.mean(), y - y.mean()
    w1 = (dx @ dy) / (dx @ dx)
    return w1, y.mean() - w1 * x.mean()


def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """The powers of x, highest first: columns x^degree, ..., x, 1.

    x has shape (n,), and degree may be 0. Returns shape (n, degree + 1).
    """
    return x[:, np.newaxis] ** np.arange(degree, -1, -1)


def fit_polynomial(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """The polynomial of this degree with the least mean squared error.

    Returns its coefficients, highest power first, with shape (degree + 1,).
    degree may be 0, and x always holds more than degree distinct values.
    """
    return np.linalg.lstsq(polynomial_features(x, degree), y, rcond=None)[0]


def predict_polynomial(x: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The value at each x of the polynomial with coefficients w, highest power first.

    x has shape (n,) and w has shape (degree + 1,). Returns shape (n,).
    """
    return polynomial_features(x, len(w) - 1) @ w


def errors_by_degree(
    x_train: np.ndarray,
    y_train: np.ndarray,
    x_val: np.ndarray,
    y_val: np.ndarray,
    degrees: list[int],
) -> tuple[list[float], list[float]]:
    """Returns (train_errors, val_errors): one mean squared error per degree in each.

    Fit each polynomial on the training set alone, and measure it on both sets.
    The list degrees may be in any order; keep that order.
    """
    fits = [fit_polynomial(x_train, y_train, degree) for degree in degrees]
    train_errors = [mse(y_train, predict_polynomial(x_train, w)) for w in fits]
    val_errors = [mse(y_val, predict_polynomial(x_val, w)) for w in fits]
    return train_errors, val_errors


def plot_fit(ax: Any, x: np.ndarray, y: np.ndarray, w: np.ndarray) -> None:
    """Draw the data and the polynomial with coefficients w on the Matplotlib axes ax.

    Draw the data as points, and the polynomial as a curve from min(x) to max(x)
    that never doubles back. x may be in any order. Label both axes.
    """
    grid = np.linspace(x.min(), x.max())
    ax.scatter(x, y)
    ax.plot(grid, predict_polynomial(grid, w), color="black")
    ax.set_xlabel("x")
    ax.set_ylabel("y")
