"""The perceptron."""

from typing import Any

import numpy as np


def predict(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """Classify each row of X: +1 where w·x + b > 0, else -1.

    X has shape (n, d) and w has shape (d,). Returns shape (n,).
    A score of exactly 0 gives -1.
    """
    return np.where(X @ w + b > 0, 1, -1)


def count_errors(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> int:
    """Count the rows of X whose prediction differs from their label in y.

    y has shape (n,) and holds -1 and +1. A score of exactly 0 predicts -1,
    so it is no error when the label is -1.
    """
    return int(np.sum(predict(X, w, b) != y))


def update(w: np.ndarray, b: float, x: np.ndarray, y: int) -> tuple[np.ndarray, float]:
    """Learn from one example x, of shape (d,), with label y, -1 or +1.

    Returns (w + y·x, b + y) if y(w·x + b) <= 0, else (w, b).
    Leave the array w that you were given unchanged.
    """
    if y * (w @ x + b) <= 0:
        return w + y * x, b + y
    return w, b


def fit(
    X: np.ndarray, y: np.ndarray, max_epochs: int = 1000, bias: bool = True
) -> tuple[np.ndarray, float, int, bool]:
    """Train a perceptron. Returns (w, b, updates, converged).

    Start from w = 0 and b = 0, and visit the rows in order. One pass over all
    the rows is an epoch; make at most max_epochs of them.
    updates is the number of times that the update rule fired.
    converged is True once a whole epoch makes no update; stop there.
    With bias=False, b stays 0.
    """
    w, b, updates = np.zeros(X.shape[1]), 0.0, 0
    for _ in range(max_epochs):
        before = updates
        for x, label in zip(X, y):
            if label * (w @ x + b) <= 0:
                w = w + label * x
                b = b + label if bias else b
                updates += 1
        if updates == before:
            return w, b, updates, True
    return w, b, updates, False


def fit_one_vs_rest(
    X: np.ndarray, labels: np.ndarray, n_classes: int, max_epochs: int = 1000
) -> tuple[np.ndarray, np.ndarray]:
    """Train one perceptron per class. Returns (W, b), of shapes (K, d) and (K,).

    labels has shape (n,) and holds 0 to K - 1, where K is n_classes.
    Row i is the result of fit on class i (+1) against all the rest (-1).
    A class may be absent from labels; it still gets its row.
    """
    fits = [fit(X, np.where(labels == i, 1, -1), max_epochs) for i in range(n_classes)]
    return np.array([w for w, *_ in fits]), np.array([b for _, b, *_ in fits])


def predict_one_vs_rest(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each row x of X, the class i with the highest score W[i]·x + b[i].

    Returns shape (n,). A tie goes to the smallest label.
    """
    return np.argmax(X @ W.T + b, axis=1)


def plot_boundary(ax: Any, X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> None:
    """Draw two-feature data and the line w·x + b = 0 on the Matplotlib axes ax.

    Draw the rows of X as points, with a different colour or marker for each
    class. The line may be vertical or horizontal. Label both axes.
    """
    ax.scatter(*X[y == 1].T, marker="o")
    ax.scatter(*X[y == -1].T, marker="x")
    nearest_origin = -b * w / (w @ w)
    ax.axline(nearest_origin, nearest_origin + np.array([-w[1], w[0]]), color="black")
    ax.set_xlabel("$x_1$")
    ax.set_ylabel("$x_2$")
