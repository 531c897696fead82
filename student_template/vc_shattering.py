"""Version spaces and the VC dimension. Replace each `raise NotImplementedError`."""

import numpy as np


def labelings(n):
    """Every way to label n points with -1 and +1, for n >= 1.

    Returns shape (2^n, n): each labeling once, as a row, in any order.
    """
    raise NotImplementedError


def specific_rectangle(X, y):
    """S: the tightest closed rectangle around the positive rows. Returns (lo, hi).

    X has shape (n, d). y has shape (n,), holds -1 and +1, and has at least one +1.
    lo and hi, the lower and the upper corner, have shape (d,).
    """
    raise NotImplementedError


def general_rectangle(X, y):
    """G: an open rectangle that is consistent and cannot grow. Returns (lo, hi).

    Every positive row is strictly inside it, and no negative row is. No finite
    side can move outward without letting a negative in; a side that nothing stops
    is -np.inf or np.inf. If there are several such rectangles, return any.
    There is at least one positive, and S holds no negative. X may hold integers.
    """
    raise NotImplementedError


def in_version_space(X, y, lo, hi):
    """Whether the closed rectangle (lo, hi) classifies every row of X correctly.

    It predicts +1 inside and on its border, and -1 outside.
    y holds -1 and +1; either class may be absent.
    """
    raise NotImplementedError


def rectangle_realizes(X, y):
    """Whether some closed rectangle classifies every row of X correctly.

    If there is no positive row, the answer is True.
    """
    raise NotImplementedError


def halfspace_realizes(X, y):
    """Whether some w and b give y(w·x + b) > 0 for every row of X.

    X has shape (n, d), for any d. The gap between the classes may be as thin as
    0.001 for data of size 1, one point may occur with both labels, and either
    class may be absent.
    """
    raise NotImplementedError


def shatters(X, realizes):
    """Whether a family of classifiers shatters the rows of X.

    realizes(X, y) says whether some member of the family gives the labeling y,
    which has shape (n,) and holds -1 and +1. It may stand for any family at all.
    """
    raise NotImplementedError


def rectangle_witness():
    """Any four points in the plane that rectangles shatter. Returns shape (4, 2)."""
    raise NotImplementedError


def halfspace_witness(d):
    """Any d + 1 points in d dimensions that half-spaces shatter.

    Returns shape (d + 1, d), for any d >= 1.
    """
    raise NotImplementedError


def vc_dimension(family, d=2):
    """The VC dimension of a family of classifiers on d features.

    family is "halfspace", "rectangle", "triangle" (asked only for d = 2) or "1nn";
    the handout defines them. Return a whole number, or np.inf for a family that
    shatters sets of every size.
    """
    raise NotImplementedError


def margin_vc_bound(diameter, margin, d):
    """The bound min(ceil(diameter² / margin²), d) + 1.

    The data lies in a ball of this diameter in d dimensions, and margin is the
    full width of the gap between the classes.
    """
    raise NotImplementedError


def viable_functions(d, n):
    """How many Boolean functions of d bits fit n distinct labelled examples.

    0 <= n <= 2^d, and d may be as large as 11. Return the exact count, as a
    Python integer.
    """
    raise NotImplementedError
