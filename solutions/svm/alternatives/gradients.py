"""First-order methods: subgradient descent on the primal, and projected gradients on the dual."""

import numpy as np


def signed_rows(X, y):
    """Z, such that Z @ [w, b] holds y(w·x + b) for every row."""
    return y[:, None] * np.insert(X.astype(float), X.shape[1], 1, axis=1)


def geometric_margin(X, y, w, b):
    return np.amin(signed_rows(X, y) @ np.append(w, b)) / np.sqrt(w @ w)


def objective(X, y, w, b, C):
    return 0.5 * (w @ w) + C * np.fmax(1 - signed_rows(X, y) @ np.append(w, b), 0).sum()


def fit_hard_margin(X, y):
    """Climb the margin: turn towards the worst row, and keep ‖w‖ at most 1."""
    centre = X.mean(axis=0)
    Z = signed_rows((X - centre) / X.std(), y)
    v = np.zeros(Z.shape[1])
    for rate in np.geomspace(0.5, 1e-5, 3000):
        v += rate * Z[(Z @ v).argmin()]
        v[:-1] /= max(1, np.sqrt(v[:-1] @ v[:-1]))
    return v[:-1], v[-1] * X.std() - v[:-1] @ centre


def fit_soft_margin(X, y, C):
    Z = signed_rows(X, y)
    v, penalised = np.zeros(Z.shape[1]), np.append(np.ones(X.shape[1]), 0)
    for t in range(1, 5001):
        v -= 2 / (t + 10) * (penalised * v - C * ((Z @ v < 1) @ Z))
    return v[:-1], v[-1]


def support_vectors(X, y, w, b, tol=1e-6):
    return tuple(np.arange(len(y))[signed_rows(X, y) @ np.append(w, b) <= 1 + tol])


def lift(X):
    return np.concatenate([X, np.square(X).sum(-1, keepdims=True)], axis=-1)


def rbf_kernel(A, B, gamma):
    return np.exp(-np.square(B[None] - A[:, None]).sum(-1)) ** gamma


def project(alpha, y, C):
    """The nearest feasible point. Its sum is piecewise linear in the shift along y."""
    shifts = np.sort(np.concatenate([-alpha * y, (C - alpha) * y]))
    sums = np.clip(alpha + shifts[:, None] * y, 0, C) @ y
    return np.clip(alpha + np.interp(0, sums, shifts) * y, 0, C)


def fit_kernel(K, y, C):
    Q, alpha = K * y * y[:, None], np.zeros(len(y))
    rate = 1 / np.linalg.norm(Q, 2)
    for _ in range(1000):
        alpha = project(alpha + rate * (1 - Q @ alpha), y, C)
    scores = kernel_scores(K, alpha, y, 0)
    return alpha, min(y - scores, key=lambda b: np.fmax(1 - y * (scores + b), 0).sum())


def kernel_scores(K_query, alpha, y, b):
    return np.multiply(alpha, y) @ K_query.T + b


def plot_margins(ax, X, y, w, b):
    ax.plot(*X[y < 0].T, "bs", *X[y > 0].T, "r^")
    u, v = np.meshgrid(*np.linspace(X.min(axis=0) - 1, X.max(axis=0) + 1, 20).T)
    scores = np.dstack([u, v]) @ w + b
    ax.contourf(u, v, scores, levels=[-1, 1], alpha=0.2)
    ax.contour(u, v, scores, levels=[0])
    ax.contour(u, v, scores, levels=[-1, 1], linestyles="dashed")
    ax.set_xlabel("feature 1")
    ax.set_ylabel("feature 2")
