"""The formulas as a lecture writes them, with column vectors and an inverse."""

import matplotlib.pyplot as plt
import numpy as np


def mse(y, y_pred):
    return np.linalg.norm(np.ravel(y) - np.ravel(y_pred)) ** 2 / len(y)


def gradient(x, y, w1, w0):
    D = np.column_stack([x, np.ones(len(x))])
    return 2 / len(x) * D.T @ (D @ [[w1], [w0]] - y[:, None])


def fit_line(x, y):
    return np.linalg.pinv(np.column_stack([x, np.ones(len(x))])) @ y


def polynomial_features(x, degree):
    D = np.ones((len(x), degree + 1))
    for column in range(degree - 1, -1, -1):
        D[:, column] = D[:, column + 1] * x
    return D


def fit_polynomial(x, y, degree):
    D = polynomial_features(x, degree)
    return np.linalg.inv(D.T @ D) @ D.T @ y[:, None]


def predict_polynomial(x, w):
    return polynomial_features(x, len(w) - 1) @ np.reshape(w, (-1, 1))


def errors_by_degree(x_train, y_train, x_val, y_val, degrees):
    errors = np.zeros((2, len(degrees)))
    for i, degree in enumerate(degrees):
        w = fit_polynomial(x_train, y_train, degree)
        errors[0, i] = mse(y_train, predict_polynomial(x_train, w))
        errors[1, i] = mse(y_val, predict_polynomial(x_val, w))
    return errors


def plot_fit(ax, x, y, w):
    grid = np.arange(x.min(), x.max(), 0.05)
    plt.sca(ax)
    plt.plot(x, y, "o", label="data")
    plt.plot(grid, predict_polynomial(grid, w), label="fit")
    plt.vlines(x, y, predict_polynomial(x, w).ravel(), color="grey")
    plt.xlabel("x")
    plt.ylabel("y")
    plt.legend()
