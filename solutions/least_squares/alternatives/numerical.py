"""Finite differences, a general minimiser and a QR factorisation."""

import numpy as np
from scipy.linalg import qr, solve_triangular
from scipy.optimize import minimize


def mse(y, y_pred):
    return np.square(np.subtract(y_pred, y)).mean()


def gradient(x, y, w1, w0, h=1e-5):
    def rise(step1, step0):
        return mse(y, (w1 + step1) * x + w0 + step0) - mse(y, (w1 - step1) * x + w0 - step0)

    return rise(h, 0) / (2 * h), rise(0, h) / (2 * h)


def fit_line(x, y):
    return tuple(minimize(lambda w: mse(y, w[0] * x + w[1]), [0, 0]).x)


def polynomial_features(x, degree):
    return np.fliplr(np.power.outer(x.astype(float), np.arange(degree + 1)))


def fit_polynomial(x, y, degree):
    Q, R = qr(polynomial_features(x, degree), mode="economic")
    return solve_triangular(R, Q.T @ y)


def predict_polynomial(x, w):
    return sum(coefficient * x**power for power, coefficient in enumerate(w[::-1]))


def errors_by_degree(x_train, y_train, x_val, y_val, degrees):
    fits = {degree: fit_polynomial(x_train, y_train, degree) for degree in sorted(degrees)}
    return [
        np.array([mse(y, predict_polynomial(x, fits[degree])) for degree in degrees])
        for x, y in ((x_train, y_train), (x_val, y_val))
    ]


def plot_fit(ax, x, y, w):
    grid = np.linspace(x.max() + 1, x.min() - 1, 400)
    curve = predict_polynomial(grid, w)
    ax.fill_between(grid, curve - 1, curve + 1, alpha=0.2)
    ax.plot(grid, curve)
    ax.scatter(x, y, c=abs(y - predict_polynomial(x, w)))
    ax.set_xlabel("$x$")
    ax.set_ylabel("$y$")
