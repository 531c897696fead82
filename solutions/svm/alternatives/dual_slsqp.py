"""SLSQP on the dual at its default settings, with b averaged over any free support vectors."""

import numpy as np
import scipy.optimize


def margins(X, y, w, b):
    return np.einsum("i,ij,j->i", y, X, w) + y * b


def geometric_margin(X, y, w, b):
    return margins(X, y, w, b).min() / np.dot(w, w) ** 0.5


def objective(X, y, w, b, C):
    slack = 1 - margins(X, y, w, b)
    return np.dot(w, w) / 2 + C * slack[slack > 0].sum()


def fit_hard_margin(X, y):
    return fit_soft_margin(X, y, 1e6)


def fit_soft_margin(X, y, C):
    alpha, b = fit_kernel(X @ X.T, y, C)
    return [X.T @ (alpha * y), b]


def support_vectors(X, y, w, b, tol=1e-6):
    return np.nonzero(margins(X, y, w, b) <= 1 + tol)[0][::-1]


def lift(X):
    return np.hstack([X, np.einsum("ij,ij->i", X, X)[:, None]])


def rbf_kernel(A, B, gamma):
    return np.array([np.exp(-gamma * np.linalg.norm(B - a, axis=1) ** 2) for a in A])


def fit_kernel(K, y, C):
    alpha = scipy.optimize.minimize(
        lambda a: 0.5 * (a * y) @ K @ (a * y) - a.sum(),
        np.zeros(len(y)),
        method="SLSQP",
        bounds=[(0, C)] * len(y),
        constraints={"type": "eq", "fun": lambda a: a @ y},
    ).x
    free = (alpha > 1e-5) & (alpha < C - 1e-5)
    rows = free if free.any() else alpha > 1e-5
    return alpha, np.mean(y[rows] - kernel_scores(K[rows], alpha, y, 0))


def kernel_scores(K_query, alpha, y, b):
    return np.einsum("ij,j,j->i", K_query, alpha, y) + b


def plot_margins(ax, X, y, w, b):
    for label in np.unique(y):
        ax.plot(*X[y == label].T, "o", label=f"class {label}")
    for level in (-1, 0, 1):
        if w[1] == 0:
            ax.axvline((level - b) / w[0])
        else:
            ax.axline((0, (level - b) / w[1]), slope=-w[0] / w[1])
    ax.set_xlabel("x1")
    ax.set_ylabel("x2")
    ax.legend()
