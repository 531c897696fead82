"""Support vector machines."""

from typing import Any

import numpy as np


def geometric_margin(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The least signed distance y(w·x + b) / ‖w‖ over the rows x of X.

    X has shape (n, d), y has shape (n,) and holds -1 and +1, and w has shape
    (d,) and is not zero. The result is negative if a point is misclassified.
    """
    return np.min(y * (X @ w + b)) / np.linalg.norm(w)


def objective(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float) -> float:
    """The soft-margin objective ½‖w‖² + C Σ max(0, 1 - y(w·x + b)).

    The sum runs over the rows x of X. The bias is not penalised.
    """
    hinge = np.maximum(0, 1 - y * (X @ w + b))
    return w @ w / 2 + C * hinge.sum()


def fit_hard_margin(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The separating line with the widest margin. Returns (w, b), w of shape (d,).

    The data is separable, and has both classes. Any solver and any positive
    scale of (w, b) will do, if the geometric margin is within 1% of the best.
    """
    alpha, b = _solve_dual(X @ X.T, y, np.inf)
    return (alpha * y) @ X, b


def fit_soft_margin(X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """The line with the least objective. Returns (w, b), w of shape (d,).

    The classes may overlap. Any solver will do, if the objective is within 1%
    of the least.
    """
    alpha, b = _solve_dual(X @ X.T, y, C)
    return (alpha * y) @ X, b


def support_vectors(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, tol: float = 1e-6
) -> np.ndarray:
    """The indices of the rows x of X with y(w·x + b) <= 1 + tol, in any order.

    Take w and b as they are given: do not rescale them. There may be no such row.
    """
    return np.flatnonzero(y * (X @ w + b) <= 1 + tol)


def lift(X: np.ndarray) -> np.ndarray:
    """X with one more, last column: the sum of the squares of each row.

    X has shape (n, d), for any d. Returns shape (n, d + 1).
    """
    return np.column_stack([X, np.sum(X**2, axis=1)])


def rbf_kernel(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma ‖a - b‖²) for every row a of A and every row b of B.

    A has shape (m, d) and B has shape (n, d). Returns shape (m, n).
    """
    differences = A[:, np.newaxis] - B
    return np.exp(-gamma * np.sum(differences**2, axis=2))


def fit_kernel(K: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """Train a soft-margin SVM on the (n, n) Gram matrix K. Returns (alpha, b).

    alpha has shape (n,), with 0 <= alpha <= C and Σ alpha·y = 0, both to within
    1e-4·C. Any solver will do, if the primal objective of (alpha, b) is within
    1% of the least. K may come from any kernel, so it may be singular.
    """
    return _solve_dual(K, y, C)


def kernel_scores(K_query: np.ndarray, alpha: np.ndarray, y: np.ndarray, b: float) -> np.ndarray:
    """The score Σ_j alpha[j] y[j] K_query[i, j] + b of each query i.

    K_query has shape (m, n): a row for each query, and a column for each
    training example. alpha and y have shape (n,). Returns shape (m,).
    """
    return K_query @ (alpha * y) + b


def plot_margins(ax: Any, X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> None:
    """Draw two-feature data and its margins on the Matplotlib axes ax.

    Draw the rows of X as points, with a different colour or marker for each
    class, and the three lines on which w·x + b is -1, 0 and +1. They may be
    vertical. Take w and b as they are given. Label both axes.
    """
    ax.scatter(*X[y == 1].T, marker="o")
    ax.scatter(*X[y == -1].T, marker="x")
    for score, style in ((-1, "--"), (0, "-"), (1, "--")):
        point = (score - b) * w / (w @ w)
        ax.axline(point, point + np.array([-w[1], w[0]]), color="black", linestyle=style)
    ax.set_xlabel("$x_1$")
    ax.set_ylabel("$x_2$")


def _solve_dual(K: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """Sequential minimal optimisation, always on the pair that disagrees most about b."""
    beta = np.zeros(len(y))  # alpha·y, so that the sum stays 0 if one rises as another falls
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    for _ in range(50_000):
        b = y - K @ beta  # for each row, the bias that would put it exactly on its margin
        i = np.where(beta < high, b, -np.inf).argmax()
        j = np.where(beta > low, b, np.inf).argmin()
        if b[i] - b[j] < 1e-8:
            return beta * y, b[i]
        curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min((b[i] - b[j]) / curvature, high[i] - beta[i], beta[j] - low[j])
        beta[i] += step
        beta[j] -= step
    raise ValueError("no solution found: is C huge, and the data not separable?")
