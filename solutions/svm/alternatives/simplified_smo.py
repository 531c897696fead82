"""Plain Python. Simplified SMO: a random partner, and a stop after ten passes without change."""

import math
import random


def dot(u, v):
    return sum(p * q for p, q in zip(u, v))


def geometric_margin(X, y, w, b):
    return min(label * (dot(w, x) + b) for x, label in zip(X, y)) / math.hypot(*w)


def objective(X, y, w, b, C):
    total = dot(w, w) / 2
    for x, label in zip(X, y):
        total += C * max(0, 1 - label * (dot(w, x) + b))
    return total


def fit_hard_margin(X, y):
    return fit_soft_margin(X, y, 1e5)


def fit_soft_margin(X, y, C):
    alpha, b = fit_kernel([[dot(p, q) for q in X] for p in X], y, C)
    return [sum(a * label * x for a, label, x in zip(alpha, y, column)) for column in X.T], b


def support_vectors(X, y, w, b, tol=1e-6):
    return {i for i in range(len(X)) if y[i] * (dot(w, X[i]) + b) <= 1 + tol}


def lift(X):
    return [[*x, dot(x, x)] for x in X.tolist()]


def rbf_kernel(A, B, gamma):
    return [[math.exp(-gamma * math.dist(p, q) ** 2) for q in B] for p in A]


def fit_kernel(K, y, C, tol=1e-3):
    K, y, n = [[float(k) for k in row] for row in K], y.tolist(), len(y)
    alpha, b, quiet_passes = [0.0] * n, 0.0, 0
    partners = random.Random(0)

    def error(i):
        return kernel_scores([K[i]], alpha, y, b)[0] - y[i]

    while quiet_passes < 10:
        quiet_passes += 1
        for i in range(n):
            Ei = error(i)
            if not (y[i] * Ei < -tol and alpha[i] < C or y[i] * Ei > tol and alpha[i] > 0):
                continue
            j = (i + partners.randrange(1, n)) % n
            Ej = error(j)
            if y[i] == y[j]:
                L, H = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
            else:
                L, H = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
            eta = 2 * K[i][j] - K[i][i] - K[j][j]
            if L == H or eta >= 0:
                continue
            dj = min(H, max(L, alpha[j] - y[j] * (Ei - Ej) / eta)) - alpha[j]
            if abs(dj) < 1e-5:
                continue
            di = -y[i] * y[j] * dj
            alpha[i] += di
            alpha[j] += dj
            b1 = b - Ei - y[i] * di * K[i][i] - y[j] * dj * K[i][j]
            b2 = b - Ej - y[i] * di * K[i][j] - y[j] * dj * K[j][j]
            b = b1 if 0 < alpha[i] < C else b2 if 0 < alpha[j] < C else (b1 + b2) / 2
            quiet_passes = 0
    return alpha, b


def kernel_scores(K_query, alpha, y, b):
    return [b + sum(a * label * k for a, label, k in zip(alpha, y, row)) for row in K_query]


def plot_margins(ax, X, y, w, b):
    for (x1, x2), label in zip(X, y):
        ax.plot(x1, x2, "k+" if label > 0 else "k_")
    for score in range(-1, 2):
        if abs(w[1]) > abs(w[0]):
            ends = [min(X[:, 0]), max(X[:, 0])]
            ax.plot(ends, [(score - b - w[0] * end) / w[1] for end in ends])
        else:
            ends = [min(X[:, 1]), max(X[:, 1])]
            ax.plot([(score - b - w[1] * end) / w[0] for end in ends], ends)
    ax.set_xlabel("x")
    ax.set_ylabel("y")
