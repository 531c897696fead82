"""Judge a plot by the data drawn. Whatever else is on the axes is ignored."""

import numpy as np

from autograder.authoring.values import Wrong
from autograder.data.drawing import Drawing, Mark

_EXACT = 1e-3  # of the data's extent; finer than the eye
_TRACED = 0.04  # a contour of predictions is a staircase on its grid


def axis_labels(got: Drawing) -> None:
    for axis, label in (("x", got.xlabel), ("y", got.ylabel)):
        if not label.strip():
            raise Wrong(f"the {axis} axis has no label", "Both axes need a label.")


def looks_at(got: Drawing, xy: np.ndarray) -> list[set[tuple[str, str]]]:
    """For each of these points, the colours and markers in which it was drawn."""
    looks: list[set[tuple[str, str]]] = [set() for _ in xy]
    for mark in got.points:
        for look, point in zip(looks, xy):
            if (np.abs(mark.xy - point).max(axis=1) <= 1e-5 * _extent(xy)).any():
                look.add((mark.colour, mark.shape))
    return looks


def points_drawn(got: Drawing, xy: np.ndarray) -> list[set[tuple[str, str]]]:
    """Each of these points is drawn as a point. Returns their looks."""
    looks = looks_at(got, xy)
    if not all(looks):
        missing = [point.tolist() for point, look in zip(xy, looks) if not look]
        hint = "Some of the data is not drawn as points on the axes that you were given."
        raise Wrong(f"{len(missing)} of {len(xy)} points are missing, such as {missing[0]}", hint)
    return looks


def classes_apart(got: Drawing, X: np.ndarray, y: np.ndarray) -> None:
    """Each class has a look that covers all of its points and none of the others."""
    looks = points_drawn(got, X)
    # Rings around a few points are extras, and one class may be drawn over all the data.
    marked = 0
    for label in np.unique(y):
        own = [look for look, other in zip(looks, y) if other == label]
        rest = set().union(*(look for look, other in zip(looks, y) if other != label))
        telling = set().union(*own) - rest
        marked += all(look & telling for look in own) and len(telling) < max(len(own), 3)
    if marked < len(np.unique(y)) - 1:
        raise Wrong("the classes look alike", "Give each class its own colour or marker.")


def has_line(got: Drawing, w: np.ndarray, b: float, X: np.ndarray) -> bool:
    """Whether a fair stretch of the line `w·x + b = 0` is drawn. `X` sets the scale."""
    norm, extent = float(np.hypot(*w)), _extent(X)
    along = np.array([-w[1], w[0]]) / norm
    covered = 0.0
    for curve in got.curves:
        tolerance = extent * (_TRACED if curve.traced else _EXACT)
        xy = curve.xy[np.isfinite(curve.xy).all(axis=1)]
        on_line = np.abs(xy @ w + b) / norm <= tolerance
        # A contour may bend away at its ends, but one that only crosses the line is no match.
        if len(xy) > 1 and on_line.mean() >= (0.9 if curve.traced else 1):
            covered += float(np.ptp(xy[on_line] @ along))
    return covered >= 0.05 * extent


def series(got: Drawing, x: np.ndarray, y: np.ndarray) -> list[Mark]:
    """The curves that pass through all of these points, also over ticks labelled with `x`."""
    places = {text.strip(): place for place, text in got.xticks.items()}
    layouts = [np.asarray(x, dtype=float)]
    if all(f"{value:g}" in places for value in x):
        layouts.append(np.array([places[f"{value:g}"] for value in x]))
    return [
        curve
        for curve in got.curves
        if any(
            all(np.isclose(curve.xy, point, atol=1e-6).all(axis=1).any() for point in zip(xs, y))
            for xs in layouts
        )
    ]


def _extent(xy: np.ndarray) -> float:
    return float(np.ptp(xy, axis=0).max()) or 1.0
