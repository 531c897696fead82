"""Geometry of curves that are given as `(n, 2)` arrays of points."""

from collections.abc import Iterable

import numpy as np


def stack(arrays: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty((0, 2)), *arrays])


def segments(strokes: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The left and the right end of each straight piece."""
    strokes = list(strokes)
    first, second = stack(xy[:-1] for xy in strokes), stack(xy[1:] for xy in strokes)
    rightward = first[:, :1] <= second[:, :1]
    return np.where(rightward, first, second), np.where(rightward, second, first)


def runs_one_way(xy: np.ndarray) -> bool:
    steps = np.diff(xy[:, 0])
    return bool((steps >= 0).all() or (steps <= 0).all())


def is_staircase(xy: np.ndarray) -> bool:
    """Whether a contour keeps to its grid. An exact line is straight, with uneven steps."""
    if len(xy) < 6:
        return False
    steps = np.diff(xy[1:-1], axis=0)  # a label may have cut the ends short
    lengths, (dx, dy) = np.hypot(*steps.T), xy[-1] - xy[0]
    noise = 1e-6 * lengths.max()
    is_bent = abs(steps @ [-dy, dx]).max() > noise * np.hypot(dx, dy)
    return bool(is_bent or ((lengths < noise) | (lengths > lengths.max() - noise)).all())


def covered(starts: np.ndarray, ends: np.ndarray) -> float:
    """The length of the union of these intervals."""
    starts, ends = np.sort(starts), np.sort(ends)
    return float(np.sum(ends - np.maximum(starts, np.r_[-np.inf, ends[:-1]])))
