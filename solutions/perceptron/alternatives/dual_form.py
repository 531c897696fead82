"""Counts each row's updates in place of keeping weights, and draws through pyplot."""

from collections import namedtuple

import matplotlib.pyplot as plt
import numpy as np

Model = namedtuple("Model", "w b updates converged")


def predict(X, weights, offset):
    signs = np.sign(np.einsum("nd,d->n", X, weights) + offset).astype(np.int8)
    signs[signs == 0] = -1
    return signs


def count_errors(X, y, weights, offset):
    return np.count_nonzero((X.dot(weights) + offset > 0) ^ (y > 0))


def update(weights, offset, x, y):
    rate = y if y * (np.inner(weights, x) + offset) <= 0 else 0
    return weights + rate * x, np.array(offset + rate)


def fit(X, y, max_epochs=1000, bias=True):
    gram, alpha = X @ X.T + bias, np.zeros(len(X), dtype=int)
    for _ in range(max_epochs):
        total = alpha.sum()
        for i in range(len(X)):
            alpha[i] += y[i] * (gram[i] @ (alpha * y)) <= 0
        if alpha.sum() == total:
            break
    return Model((alpha * y) @ X, bias * (alpha @ y), alpha.sum(), alpha.sum() == total)


def fit_one_vs_rest(X, labels, n_classes, max_epochs=1000):
    models = [fit(X, (labels == k) * 2 - 1, max_epochs) for k in range(n_classes)]
    return tuple(model.w for model in models), tuple(model.b for model in models)


def predict_one_vs_rest(X, W, b):
    scores = np.inner(X, W) + b
    return (scores == scores.max(axis=1, keepdims=True)).argmax(axis=1)


def plot_boundary(ax, X, y, w, b):
    plt.sca(ax)
    for label, marker in ((1, "+"), (-1, "_")):
        plt.plot(*X[y == label].T, marker, color="black", label=f"{label:+}")
    along = np.outer([-20, 20], [w[1], -w[0]]) / np.linalg.norm(w)
    plt.plot(*(along - b * w / w.dot(w)).T)
    plt.xlabel("a")
    plt.ylabel("b")
    plt.legend()
    plt.show()
