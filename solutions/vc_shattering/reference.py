"""Version spaces, shattering and the VC dimension."""

import itertools
import math
from collections.abc import Callable

import numpy as np

_Rectangle = tuple[np.ndarray, np.ndarray]


def labelings(n: int) -> np.ndarray:
    """Every way to label n points with -1 and +1, for n >= 1.

    Returns shape (2^n, n): each labeling once, as a row, in any order.
    """
    return np.array(list(itertools.product([-1, 1], repeat=n)))


def specific_rectangle(X: np.ndarray, y: np.ndarray) -> _Rectangle:
    """S: the tightest closed rectangle around the positive rows. Returns (lo, hi).

    X has shape (n, d). y has shape (n,), holds -1 and +1, and has at least one +1.
    lo and hi, the lower and the upper corner, have shape (d,).
    """
    positives = X[y == 1]
    return positives.min(axis=0), positives.max(axis=0)


def general_rectangle(X: np.ndarray, y: np.ndarray) -> _Rectangle:
    """G: an open rectangle that is consistent and cannot grow. Returns (lo, hi).

    Every positive row is strictly inside it, and no negative row is. No finite
    side can move outward without letting a negative in; a side that nothing stops
    is -np.inf or np.inf. If there are several such rectangles, return any.
    There is at least one positive, and S holds no negative. X may hold integers.
    """
    lo, hi = specific_rectangle(X, y)
    lo, hi = np.nextafter(lo, -np.inf), np.nextafter(hi, np.inf)  # the least open one around S
    negatives = X[y == -1].astype(float)
    for j in range(X.shape[1]):
        between = (lo < negatives) & (negatives < hi)
        in_the_way = negatives[np.delete(between, j, axis=1).all(axis=1), j]
        lo[j] = in_the_way[in_the_way <= lo[j]].max(initial=-np.inf)
        hi[j] = in_the_way[in_the_way >= hi[j]].min(initial=np.inf)
    return lo, hi


def in_version_space(X: np.ndarray, y: np.ndarray, lo: np.ndarray, hi: np.ndarray) -> bool:
    """Whether the closed rectangle (lo, hi) classifies every row of X correctly.

    It predicts +1 inside and on its border, and -1 outside.
    y holds -1 and +1; either class may be absent.
    """
    inside = ((lo <= X) & (hi >= X)).all(axis=1)
    return bool(np.all(inside == (y == 1)))


def rectangle_realizes(X: np.ndarray, y: np.ndarray) -> bool:
    """Whether some closed rectangle classifies every row of X correctly.

    If there is no positive row, the answer is True.
    """
    return 1 not in y or in_version_space(X, y, *specific_rectangle(X, y))


def halfspace_realizes(X: np.ndarray, y: np.ndarray) -> bool:
    """Whether some w and b give y(w·x + b) > 0 for every row of X.

    X has shape (n, d), for any d. The gap between the classes may be as thin as
    0.001 for data of size 1, one point may occur with both labels, and either
    class may be absent.
    """
    from scipy.optimize import linprog

    # Scaling (w, b) turns "> 0" into ">= 1", which a linear program can ask for.
    signed = y[:, None] * np.column_stack([X, np.ones(len(X))])
    no_cost = np.zeros(signed.shape[1])
    return linprog(no_cost, A_ub=-signed, b_ub=-np.ones(len(X)), bounds=(None, None)).success


def shatters(X: np.ndarray, realizes: Callable[[np.ndarray, np.ndarray], bool]) -> bool:
    """Whether a family of classifiers shatters the rows of X.

    realizes(X, y) says whether some member of the family gives the labeling y,
    which has shape (n,) and holds -1 and +1. It may stand for any family at all.
    """
    return all(realizes(X, y) for y in labelings(len(X)))


def rectangle_witness() -> np.ndarray:
    """Any four points in the plane that rectangles shatter. Returns shape (4, 2)."""
    return np.vstack([np.eye(2), -np.eye(2)])


def halfspace_witness(d: int) -> np.ndarray:
    """Any d + 1 points in d dimensions that half-spaces shatter.

    Returns shape (d + 1, d), for any d >= 1.
    """
    return np.vstack([np.zeros(d), np.eye(d)])


def vc_dimension(family: str, d: int = 2) -> float:
    """The VC dimension of a family of classifiers on d features.

    family is "halfspace", "rectangle", "triangle" (asked only for d = 2) or "1nn";
    the handout defines them. Return a whole number, or np.inf for a family that
    shatters sets of every size.
    """
    return {"halfspace": d + 1, "rectangle": 2 * d, "triangle": 7, "1nn": math.inf}[family]


def margin_vc_bound(diameter: float, margin: float, d: int) -> int:
    """The bound min(ceil(diameter² / margin²), d) + 1.

    The data lies in a ball of this diameter in d dimensions, and margin is the
    full width of the gap between the classes.
    """
    return min(math.ceil(diameter**2 / margin**2), d) + 1


def viable_functions(d: int, n: int) -> int:
    """How many Boolean functions of d bits fit n distinct labelled examples.

    0 <= n <= 2^d, and d may be as large as 11. Return the exact count, as a
    Python integer.
    """
    return 2 ** (2**d - n)
