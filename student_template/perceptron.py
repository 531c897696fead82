"""The perceptron. Replace each `raise NotImplementedError`."""

import numpy as np


def predict(X, w, b):
    """Classify each row of X: +1 where w·x + b > 0, else -1.

    X has shape (n, d) and w has shape (d,). Returns shape (n,).
    A score of exactly 0 gives -1.
    """
    raise NotImplementedError


def count_errors(X, y, w, b):
    """Count the rows of X whose prediction differs from their label in y.

    y has shape (n,) and holds -1 and +1. A score of exactly 0 predicts -1,
    so it is no error when the label is -1.
    """
    raise NotImplementedError


def update(w, b, x, y):
    """Learn from one example x, of shape (d,), with label y, -1 or +1.

    Returns (w + y·x, b + y) if y(w·x + b) <= 0, else (w, b).
    Leave the array w that you were given unchanged.
    """
    raise NotImplementedError


def fit(X, y, max_epochs=1000, bias=True):
    """Train a perceptron. Returns (w, b, updates, converged).

    Start from w = 0 and b = 0, and visit the rows in order. One pass over all
    the rows is an epoch; make at most max_epochs of them.
    updates is the number of times that the update rule fired.
    converged is True once a whole epoch makes no update; stop there.
    With bias=False, b stays 0.
    """
    raise NotImplementedError


def fit_one_vs_rest(X, labels, n_classes, max_epochs=1000):
    """Train one perceptron per class. Returns (W, b), of shapes (K, d) and (K,).

    labels has shape (n,) and holds 0 to K - 1, where K is n_classes.
    Row i is the result of fit on class i (+1) against all the rest (-1).
    A class may be absent from labels; it still gets its row.
    """
    raise NotImplementedError


def predict_one_vs_rest(X, W, b):
    """For each row x of X, the class i with the highest score W[i]·x + b[i].

    Returns shape (n,). A tie goes to the smallest label.
    """
    raise NotImplementedError


def plot_boundary(ax, X, y, w, b):
    """Draw two-feature data and the line w·x + b = 0 on the Matplotlib axes ax.

    Draw the rows of X as points, with a different colour or marker for each
    class. The line may be vertical or horizontal. Label both axes.
    """
    raise NotImplementedError
