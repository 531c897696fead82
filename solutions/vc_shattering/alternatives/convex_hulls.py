"""Separable classes have disjoint convex hulls. G shrinks from the whole space, then regrows."""

import numpy as np
from scipy.optimize import nnls


def labelings(n):
    return 1.0 - 2.0 * (np.arange(2**n)[:, None] >> np.arange(n) & 1)


def specific_rectangle(X, y):
    return np.sort(X[y > 0], axis=0)[[0, -1]]


def strictly_inside(X, box):
    return np.all((box[0] < X) & (box[1] > X), axis=1)


def general_rectangle(X, y):
    lo, hi = specific_rectangle(X, y)
    negatives = X[y < 0]
    box = np.outer([-np.inf, np.inf], np.ones(X.shape[1]))
    for row in negatives:
        if strictly_inside(row[None], box)[0]:
            j = np.argmax(np.maximum(lo - row, row - hi))
            box[int(row[j] > hi[j]), j] = row[j]
    for side, j in np.ndindex(box.shape):
        sign = 2 * side - 1
        for place in sorted([sign * np.inf, *negatives[:, j]], key=lambda v: -sign * v):
            box[side, j] = place
            if not strictly_inside(negatives, box).any():
                break
    return box


def in_version_space(X, y, lo, hi):
    return np.array_equal(np.where((np.clip(X, lo, hi) == X).all(axis=1), 1, -1), y)


def rectangle_realizes(X, y):
    return in_version_space(X, y, *specific_rectangle(X, y)) if y.max() > 0 else np.True_


def halfspace_realizes(X, y):
    system = np.vstack([X.T * y, y > 0, y < 0]).astype(float)
    return nnls(system, np.r_[np.zeros(X.shape[1]), 1, 1])[1] > 1e-7


def shatters(X, realizes):
    return np.all([realizes(X=X[::-1], y=y) for y in labelings(len(X))])


def rectangle_witness():
    angles = 0.3 + np.arange(4) * np.pi / 2
    return 1e-3 * np.c_[np.cos(angles), np.sin(angles)]


def halfspace_witness(d):
    return np.random.default_rng(d).normal(1000, 1, (d + 1, d))


def vc_dimension(family, d=2):
    return np.float64(dict(halfspace=d + 1, rectangle=2 * d, triangle=7).get(family, np.inf))


def margin_vc_bound(diameter, margin, d):
    return np.minimum(np.ceil((diameter / margin) ** 2), d) + 1


def viable_functions(d, n):
    return 1 << (1 << d) - n
