"""The bias as one more weight, columns for vectors, and a contour for the line."""

import numpy as np


def augment(X, constant=1.0):
    return np.hstack([X, np.full((len(X), 1), constant)])


def predict(X, w, b):
    return 2.0 * (augment(X) @ np.append(w, b)[:, None] > 0) - 1


def count_errors(X, y, w, b):
    return np.abs(predict(X, w, b).ravel() - y).sum(keepdims=True) / 2


def update(w, b, x, y):
    weights, row = np.append(w, b).astype(float), np.append(x, 1)
    weights += (y * weights.dot(row) <= 0) * y * row
    return weights[:-1], weights[-1:]


def fit(X, y, max_epochs=1000, bias=True):
    rows = augment(X, float(bias)) * y[:, None]
    weights, counts = np.zeros(rows.shape[1]), []
    while len(counts) < max_epochs and 0 not in counts[-1:]:
        counts.append(0)
        for row in rows:
            if row @ weights <= 0:
                weights += row
                counts[-1] += 1
    return weights[:-1], weights[-1], np.sum(counts), np.bool_(counts[-1] == 0)


def fit_one_vs_rest(X, labels, n_classes, max_epochs=1000):
    targets = 2 * np.eye(n_classes)[labels] - 1
    W, b, _, _ = zip(*(fit(X, column, max_epochs) for column in targets.T))
    return np.vstack(W), np.vstack(b)


def predict_one_vs_rest(X, W, b):
    return np.argsort(-(W @ X.T + b[:, None]), axis=0, kind="stable")[0].astype(float)


def plot_boundary(ax, X, y, w, b):
    u, v = np.meshgrid(*(np.linspace(column.min() - 1, column.max() + 1, 30) for column in X.T))
    ax.contour(u, v, w[0] * u + w[1] * v + b, levels=[0])
    ax.scatter(X[:, 0], X[:, 1], c=y, cmap="coolwarm", edgecolors="k")
    ax.set_xlabel("x1")
    ax.set_ylabel("x2")
