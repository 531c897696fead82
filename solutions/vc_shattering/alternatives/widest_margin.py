"""Maximises the margin with bounded weights, and searches for its witnesses."""

import itertools
import math
import random

import numpy as np
import scipy.optimize


def labelings(n):
    return set(itertools.product((1, -1), repeat=n))


def specific_rectangle(X, y):
    positive = (np.asarray(y) == 1)[:, None]
    return np.where(positive, X, np.inf).min(axis=0), np.where(positive, X, -np.inf).max(axis=0)


def general_rectangle(X, y):
    lo, hi = specific_rectangle(X, y)
    box, negatives = np.array([lo - 1e-7, hi + 1e-7]), X[y != 1]
    sides = list(np.ndindex(box.shape))
    random.Random(len(X)).shuffle(sides)
    for side, j in sides:
        sign = 1 if side else -1
        box[side, j] = sign * math.inf
        for row in negatives:
            if np.all(box[0] < row) and np.all(row < box[1]):
                box[side, j] = row[j]
    return tuple(box[0]), tuple(box[1])


def in_version_space(X, y, lo, hi):
    depth = np.minimum(X - lo, hi - X).min(axis=1)
    return int(np.count_nonzero((depth >= 0) != (np.asarray(y) > 0)) == 0)


def rectangle_realizes(X, y):
    return in_version_space(X, y, *specific_rectangle(X, y))  # with no positive, S is empty


def halfspace_realizes(X, y):
    X, y = np.asarray(X), np.asarray(y)
    n, d = X.shape
    result = scipy.optimize.linprog(
        [0] * (d + 1) + [-1],
        A_ub=np.c_[-y[:, None] * X, -y, np.ones(n)],
        b_ub=np.zeros(n),
        bounds=[(-1, 1)] * d + [(None, None), (None, 1)],
    )
    return -result.fun > 1e-6


def shatters(X, realizes):
    return sum(bool(realizes(X, y)) for y in labelings(len(X))) == 2 ** len(X)


def search(n, d, realizes):
    rng = np.random.default_rng(1)
    while not shatters(points := rng.integers(0, 20, (n, d)), realizes):
        pass
    return points


def rectangle_witness():
    return search(4, 2, rectangle_realizes)


def halfspace_witness(d):
    return search(d + 1, d, halfspace_realizes)


def vc_dimension(family, d=2):
    match family:
        case "halfspace":
            return 1.0 + d
        case "rectangle":
            return 2.0 * d
        case "triangle":
            return 7
    return math.inf


def margin_vc_bound(diameter, margin, d):
    return 1 + min(d, -(-(diameter**2) // margin**2))


def viable_functions(d, n):
    return pow(2, pow(2, d)) // pow(2, n)
