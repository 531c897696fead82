"""SLSQP on the primal problems with slack variables, at its default settings. Draws contours."""

import numpy as np
from scipy.optimize import minimize


def geometric_margin(X, y, w, b):
    return min(y * (X.dot(w) + b) / np.sqrt(np.sum(w**2)))


def objective(X, y, w, b, C):
    return 0.5 * np.linalg.norm(w) ** 2 + C * np.clip(1 - y * (X.dot(w) + b), 0, None).sum()


def fit_hard_margin(X, y):
    outside = {"type": "ineq", "fun": lambda v: y * (X @ v[:-1] + v[-1]) - 1}
    v = minimize(lambda v: 0.5 * v[:-1] @ v[:-1], np.zeros(X.shape[1] + 1), constraints=outside).x
    v /= np.linalg.norm(v[:-1])
    return v[:-1], v[-1]


def fit_soft_margin(X, y, C):
    n, d = X.shape
    v = minimize(
        lambda v: 0.5 * v[:d] @ v[:d] + C * v[d + 1 :].sum(),
        np.zeros(d + 1 + n),
        bounds=[(None, None)] * (d + 1) + [(0, None)] * n,
        constraints={"type": "ineq", "fun": lambda v: y * (X @ v[:d] + v[d]) - 1 + v[d + 1 :]},
    ).x
    return v[:d], v[d : d + 1]


def support_vectors(X, y, w, b, tol=1e-6):
    return np.argwhere(y * (X.dot(w) + b) <= 1 + tol)


def lift(X):
    return np.c_[X, np.linalg.norm(X, axis=1) ** 2]


def rbf_kernel(A, B, gamma):
    squares = (A * A).sum(1)[:, None] + (B * B).sum(1) - 2 * A @ B.T
    return np.exp(-gamma * squares)


def fit_kernel(K, y, C):
    n = len(y)
    Q = K * np.outer(y, y)
    v = minimize(
        lambda v: 0.5 * v[:n] @ Q @ v[:n] + C * v[n + 1 :].sum(),
        np.zeros(2 * n + 1),
        bounds=[(0, C)] * n + [(None, None)] + [(0, None)] * n,
        constraints=[
            {"type": "eq", "fun": lambda v: v[:n] @ y},
            {"type": "ineq", "fun": lambda v: Q @ v[:n] + y * v[n] - 1 + v[n + 1 :]},
        ],
    ).x
    return v[:n], v[n]


def kernel_scores(K_query, alpha, y, b):
    return (K_query * alpha * y).sum(axis=1, keepdims=True) + b


def plot_margins(ax, X, y, w, b):
    ax.scatter(X[:, 0], X[:, 1], c=y, cmap="coolwarm")
    ax.scatter(*X[y * (X @ w + b) <= 1].T, s=150, facecolors="none", edgecolors="k")
    u, v = np.meshgrid(np.linspace(*ax.get_xlim(), 30), np.linspace(*ax.get_ylim(), 30))
    ax.contour(u, v, w[0] * u + w[1] * v + b, levels=[-1, 0, 1], colors="k")
    ax.set(xlabel="first feature", ylabel="second feature")
