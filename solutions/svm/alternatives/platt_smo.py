"""Platt's full SMO in Python loops, with an error cache and his choice of partners."""

import numpy as np
from matplotlib.collections import LineCollection


class SVC:
    def __init__(self, K, y, C):
        self.K, self.y, self.C = K.tolist(), y.tolist(), C
        self.rows = range(len(y))
        self.alpha, self.b = [0.0] * len(y), 0.0
        self.errors = [-label for label in self.y]

    def free(self):
        return [i for i in self.rows if 1e-8 < self.alpha[i] < self.C - 1e-8]

    def step(self, i, j):
        K, y, alpha, E = self.K, self.y, self.alpha, self.errors
        eta = K[i][i] + K[j][j] - 2 * K[i][j]
        if eta <= 0:
            return False
        sign = y[i] * y[j]
        low, high = sorted([sign * alpha[i], sign * (alpha[i] - self.C)])
        low, high = max(low, -alpha[j]), min(high, self.C - alpha[j])
        move = min(high, max(low, y[j] * (E[i] - E[j]) / eta))
        if abs(move) < 1e-6:
            return False
        alpha[i] -= sign * move
        alpha[j] += move
        E = [E[k] + y[j] * move * (K[j][k] - K[i][k]) for k in self.rows]
        anchors = [k for k in (i, j) if k in self.free()] or [i, j]
        shift = sum(E[k] for k in anchors) / len(anchors)
        self.b -= shift
        self.errors = [error - shift for error in E]
        return True

    def examine(self, j):
        excess = self.y[j] * self.errors[j]
        if excess < -1e-3 and self.alpha[j] < self.C or excess > 1e-3 and self.alpha[j] > 0:
            partners = sorted(self.free(), key=lambda i: -abs(self.errors[i] - self.errors[j]))
            return any(self.step(i, j) for i in [*partners, *self.rows])
        return False

    def fit(self):
        while sum(map(self.examine, self.rows)):
            while sum(map(self.examine, self.free())):
                pass
        return np.array(self.alpha), self.b


def geometric_margin(X, y, w, b):
    length = np.linalg.norm(w)
    return np.sort(y * (X @ (w / length) + b / length))[0]


def objective(X, y, w, b, C):
    return float(np.sum(w * w) / 2 + C * np.sum(1 - np.minimum(1, y * (X @ w + b))))


def fit_hard_margin(X, y):
    alpha, _ = SVC(X @ X.T, y, 1e4).fit()
    w = 1000 * (alpha * y) @ X
    return w, -(min(X[y > 0] @ w) + max(X[y < 0] @ w)) / 2


def fit_soft_margin(X, y, C):
    alpha, b = SVC(X @ X.T, y, C).fit()
    return tuple((alpha * y) @ X), b


def support_vectors(X, y, w, b, tol=1e-6):
    return [i for i, margin in enumerate(y * (X @ w + b)) if not margin > 1 + tol]


def lift(X):
    lifted = np.zeros((X.shape[0], X.shape[1] + 1))
    lifted[:, :-1] = X
    lifted[:, -1] = np.diag(X @ X.T)
    return lifted


def rbf_kernel(A, B, gamma):
    K = np.ones((len(A), len(B)))
    for a, b in zip(A.T, B.T):
        K *= np.exp(-gamma * np.subtract.outer(a, b) ** 2)
    return K


def fit_kernel(K, y, C):
    return SVC(K, y, C).fit()


def kernel_scores(K_query, alpha, y, b):
    return b + K_query[:, y > 0] @ alpha[y > 0] - K_query[:, y < 0] @ alpha[y < 0]


def plot_margins(ax, X, y, w, b):
    ax.scatter(*X.T, color=["red" if label > 0 else "blue" for label in y])
    centre, along = X.mean(axis=0), np.array([w[1], -w[0]]) / np.linalg.norm(w)
    feet = [centre + (score - w @ centre - b) * w / (w @ w) for score in (-1, 0, 1)]
    ax.add_collection(LineCollection([[foot - 3 * along, foot + 3 * along] for foot in feet]))
    ax.set(xlabel="$x_1$", ylabel="$x_2$", title="Margins")
