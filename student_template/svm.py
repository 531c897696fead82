"""Support vector machines. Replace each `raise NotImplementedError`."""

import numpy as np


def geometric_margin(X, y, w, b):
    """The least signed distance y(w·x + b) / ‖w‖ over the rows x of X.

    X has shape (n, d), y has shape (n,) and holds -1 and +1, and w has shape
    (d,) and is not zero. The result is negative if a point is misclassified.
    """
    raise NotImplementedError


def objective(X, y, w, b, C):
    """The soft-margin objective ½‖w‖² + C Σ max(0, 1 - y(w·x + b)).

    The sum runs over the rows x of X. The bias is not penalised.
    """
    raise NotImplementedError


def fit_hard_margin(X, y):
    """The separating line with the widest margin. Returns (w, b), w of shape (d,).

    The data is separable, and has both classes. Any solver and any positive
    scale of (w, b) will do, if the geometric margin is within 1% of the best.
    """
    raise NotImplementedError


def fit_soft_margin(X, y, C):
    """The line with the least objective. Returns (w, b), w of shape (d,).

    The classes may overlap. Any solver will do, if the objective is within 1%
    of the least.
    """
    raise NotImplementedError


def support_vectors(X, y, w, b, tol=1e-06):
    """The indices of the rows x of X with y(w·x + b) <= 1 + tol, in any order.

    Take w and b as they are given: do not rescale them. There may be no such row.
    """
    raise NotImplementedError


def lift(X):
    """X with one more, last column: the sum of the squares of each row.

    X has shape (n, d), for any d. Returns shape (n, d + 1).
    """
    raise NotImplementedError


def rbf_kernel(A, B, gamma):
    """exp(-gamma ‖a - b‖²) for every row a of A and every row b of B.

    A has shape (m, d) and B has shape (n, d). Returns shape (m, n).
    """
    raise NotImplementedError


def fit_kernel(K, y, C):
    """Train a soft-margin SVM on the (n, n) Gram matrix K. Returns (alpha, b).

    alpha has shape (n,), with 0 <= alpha <= C and Σ alpha·y = 0, both to within
    1e-4·C. Any solver will do, if the primal objective of (alpha, b) is within
    1% of the least. K may come from any kernel, so it may be singular.
    """
    raise NotImplementedError


def kernel_scores(K_query, alpha, y, b):
    """The score Σ_j alpha[j] y[j] K_query[i, j] + b of each query i.

    K_query has shape (m, n): a row for each query, and a column for each
    training example. alpha and y have shape (n,). Returns shape (m,).
    """
    raise NotImplementedError


def plot_margins(ax, X, y, w, b):
    """Draw two-feature data and its margins on the Matplotlib axes ax.

    Draw the rows of X as points, with a different colour or marker for each
    class, and the three lines on which w·x + b is -1, 0 and +1. They may be
    vertical. Take w and b as they are given. Label both axes.
    """
    raise NotImplementedError
