"""Judge a plot by the data drawn. Whatever else is on the axes is ignored."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from autograder.authoring.checks import call_by_name
from autograder.authoring.values import Wrong
from autograder.data.drawing import Drawing, PlotMark

Graph = Callable[[np.ndarray], np.ndarray]

# As shares of the data's extent:
_SAME_POINT = 1e-5
_ON_CURVE = 2e-3  # finer than the eye
_ON_GRID = 0.05  # a contour of predictions is a staircase, with steps up to this
_STRETCH = 0.05  # the least that counts as a line
_SHORT = 0.03  # np.arange stops a step before the end
_COARSE = 0.15  # the widest step that still follows a curve

_PARALLEL = 5e-3  # radians
_DOTTED = 30  # this many points in a row read as a curve
_REDRAWN = 40  # sets of points; each takes a while


def axis_labels(got: Drawing) -> None:
    for axis, label in (("x", got.xlabel), ("y", got.ylabel)):
        if not label.strip():
            _require_something(got)
            raise Wrong(f"the {axis} axis has no label", "Both axes need a label.")


def on_ax(*judges: Callable[..., None]) -> Callable[..., None]:
    """A judge: what these judges accept is drawn on `ax` even if other axes are current."""

    def accepts(judge: Callable[..., None], drawing: Drawing, arguments: dict[str, Any]) -> bool:
        try:
            call_by_name(judge, arguments, got=drawing)
        except Wrong:
            return False
        return True

    def drawn_on_ax(got: Drawing, **arguments: Any) -> None:
        _require_something(got)
        if (again := got.when_not_current) and any(
            accepts(judge, got, arguments) and not accepts(judge, again, arguments)
            for judge in judges
        ):
            raise Wrong(
                "when other axes are pyplot's current ones, not all of the plot reaches ax",
                "You draw on pyplot's current axes, which need not be ax. Use the methods of ax, "
                "such as ax.plot for plt.plot and ax.set_xlabel for plt.xlabel.",
            )

    return drawn_on_ax


def looks_at(got: Drawing, xy: np.ndarray) -> list[set[tuple[str, str]]]:
    """For each of these points, the colours and markers in which it was drawn."""
    looks = [(mark.colour, mark.shape) for mark in got.points]
    owners = np.repeat(np.arange(len(looks)), [len(mark.xy) for mark in got.points])
    xs, ys = _stack(mark.xy for mark in got.points).T
    reach = _SAME_POINT * _extent(xy)
    return [
        {looks[i] for i in np.unique(owners[(abs(xs - x) <= reach) & (abs(ys - y) <= reach)])}
        for x, y in xy
    ]


def points_drawn(got: Drawing, xy: np.ndarray) -> list[set[tuple[str, str]]]:
    """Each of these points is drawn as a point. Returns their looks."""
    _require_something(got)
    looks = looks_at(got, xy)
    if missing := [point.tolist() for point, look in zip(xy, looks) if not look]:
        hint = "Some of the data is not drawn as points."
        if all(looks_at(got, xy[:, ::-1])):
            hint = "Your points have the two axes swapped."
        raise Wrong(f"{len(missing)} of {len(xy)} points are missing, such as {missing[0]}", hint)
    return looks


def classes_apart(got: Drawing, X: np.ndarray, y: np.ndarray) -> None:
    """Every row of `X` is drawn, and its colour or marker tells its class."""
    traits = [
        {trait for look in looks for trait in _traits(*look)} for looks in points_drawn(got, X)
    ]
    # One class needs no sign of its own, since the others may be drawn over all the data.
    if sum(not _stands_out(traits, y == label) for label in np.unique(y)) > 1:
        hint = "The colour or marker of each point must show its class, as given by y."
        raise Wrong("the classes cannot be told apart", hint)


def _traits(colour: str, shape: str) -> list[tuple[str, str]]:
    return [("face", colour[:7]), ("edge", colour[7:]), ("marker", shape), (colour, shape)]


def _stands_out(traits: list[set[Any]], members: np.ndarray) -> bool:
    """Whether the members have a trait that no other point has, or else one of two such."""
    foreign = set().union(*itertools.compress(traits, ~members))
    own = [each - foreign for each in itertools.compress(traits, members)]
    if set.intersection(*own):
        return True
    # Special points may have a look of their own, but a new colour for every point is no sign.
    return len(own) > 2 and any(
        set.intersection(*(each for each in own if trait not in each)) for trait in own[0]
    )


def has_line(got: Drawing, w: np.ndarray, b: float, X: np.ndarray) -> bool:
    """Whether a fair stretch of the line `w·x + b = 0` is drawn. `X` sets the scale."""
    _require_something(got)
    norm, extent = float(np.hypot(*w)), _extent(X)
    # Turn the plane, so that the line is the first axis and the data lies around 0 on it.
    turn = np.array([[-w[1], w[0]], [w[0], w[1]]]) / norm
    shift = np.array([-X.mean(axis=0) @ turn[0], b / norm])
    start, end = _segments(mark.xy @ turn + shift for mark in _strokes(got))
    with np.errstate(all="ignore"):
        slope = (end[:, 1] - start[:, 1]) / (end[:, 0] - start[:, 0])
        offset = start[:, 1] + slope * (np.clip(0, start[:, 0], end[:, 0]) - start[:, 0])
    on_line = (abs(slope) <= _PARALLEL) & (abs(offset) <= _ON_CURVE * extent)
    return _covered(start[on_line, 0], end[on_line, 0]) >= _STRETCH * extent or any(
        _traces_axis(mark.xy @ turn + shift, extent)
        for mark in got.curves
        if mark.traced and _is_staircase(mark.xy)
    )


def _traces_axis(xy: np.ndarray, extent: float) -> bool:
    """Whether a contour follows the first axis as nearly as its grid allows."""
    step = np.hypot(*np.diff(xy, axis=0).T).max()
    reach = np.clip(1.5 * step, _ON_CURVE * extent, _ON_GRID * extent)
    length = np.ptp(xy[:, 0])
    return bool(abs(xy[:, 1]).max() <= reach and length >= max(_STRETCH * extent, 4 * reach))


def follows(got: Drawing, function: Graph, x: np.ndarray) -> list[np.ndarray]:
    """The curves whose points all lie on the function's graph. `x` sets the scale."""
    lies_on = _near_graph(function, x)
    strokes = [mark.xy[np.isfinite(mark.xy).all(axis=1)] for mark in _strokes(got)]
    return [xy for xy in strokes if len(xy) and np.ptp(xy[:, 0]) and lies_on(xy).all()]


def graph_drawn(got: Drawing, function: Graph, x: np.ndarray) -> None:
    """The function is drawn from `min(x)` to `max(x)`, at least about as finely as at `x`."""
    _require_something(got)
    if not (strokes := follows(got, function, x)):
        hint = "No curve in your plot follows the function that you were asked to draw."
        raise Wrong("the curve is missing or in the wrong place", hint)
    start, end = _segments(filter(_runs_one_way, strokes))
    lies_on, span = _near_graph(function, x), float(np.ptp(x))
    widest = max(np.diff(np.sort(x)).max(), _COARSE * span) * (1 + _SAME_POINT)
    is_fine = (end - start)[:, 0] <= widest
    is_fine |= lies_on((start + end) / 2) & lies_on((3 * start + end) / 4)
    starts, ends = np.clip([start[:, 0], end[:, 0]], x.min(), x.max())
    if _covered(starts[is_fine], ends[is_fine]) >= (1 - _SHORT) * span:
        return
    if not all(map(_runs_one_way, strokes)):
        hint = "Your curve doubles back. Matplotlib joins points in the order that it gets them."
        raise Wrong("the curve doubles back", hint)
    if _covered(starts, ends) >= (1 - _SHORT) * span:
        raise Wrong("the curve cuts corners", "Your curve needs more points to show its shape.")
    hint = "Your curve must reach from the smallest x to the largest, wherever those are."
    raise Wrong(f"the curve does not cover all of {x.min():g} to {x.max():g}", hint)


def _near_graph(function: Graph, x: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    reach = _ON_CURVE * (float(np.ptp(function(np.linspace(x.min(), x.max())))) or 1.0)
    return lambda xy: abs(xy[:, 1] - function(xy[:, 0])) <= reach


def series(got: Drawing, x: Sequence[float], y: Sequence[float]) -> list[PlotMark]:
    """What is drawn in one look through all of these points, also over ticks labelled with `x`."""
    _require_something(got)
    places = {
        float(number[0]): place
        for place, text in got.xticks.items()
        if (number := re.search(r"-?[0-9]+(\.[0-9]+)?", text))
    }
    layouts = [np.column_stack([x, y])]
    if all(value in places for value in x):
        layouts.append(np.column_stack([[places[value] for value in x], y]))
    groups: dict[tuple[str, str, str], list[np.ndarray]] = {}
    for mark in (*got.curves, *got.points):
        groups.setdefault((mark.colour, mark.shape, mark.label), []).append(mark.xy)
    return [
        mark
        for mark in (PlotMark(_stack(parts), *look) for look, parts in groups.items())
        if any(all(_passes(mark.xy, point) for point in layout) for layout in layouts)
    ]


def redraw(ax: Any, got: Drawing) -> None:
    """Show in a picture what was drawn. Of markers, only their differences are kept."""
    from matplotlib.collections import LineCollection

    markers = dict(zip(dict.fromkeys(mark.shape for mark in got.points), itertools.cycle("os^Dv")))
    for mark in got.points[:_REDRAWN]:
        style = dict(marker=markers[mark.shape], mfc=mark.colour[:7], mec=mark.colour[7:])
        ax.plot(*mark.xy.T, linestyle="", **style)
    colours = [mark.colour for mark in got.curves]
    ax.add_collection(LineCollection([mark.xy for mark in got.curves], colors=colours))
    ax.autoscale_view()


def _passes(xy: np.ndarray, point: np.ndarray) -> bool:
    return bool((abs(xy - point) <= _SAME_POINT * (1 + abs(point))).all(axis=1).any())


def _require_something(got: Drawing) -> None:
    if not (got.points or got.curves):
        hint = "Draw on the ax that you are given. A new figure or new axes are not graded."
        raise Wrong("nothing is drawn on ax", hint)


def _strokes(got: Drawing) -> list[PlotMark]:
    return got.curves + [mark for mark in got.points if len(mark.xy) >= _DOTTED]


def _extent(xy: np.ndarray) -> float:
    return float(np.ptp(xy, axis=0).max()) or 1.0


def _stack(arrays: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty((0, 2)), *arrays])


def _segments(strokes: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The left and the right end of each straight piece."""
    strokes = list(strokes)
    first, second = _stack(xy[:-1] for xy in strokes), _stack(xy[1:] for xy in strokes)
    rightward = first[:, :1] <= second[:, :1]
    return np.where(rightward, first, second), np.where(rightward, second, first)


def _runs_one_way(xy: np.ndarray) -> bool:
    steps = np.diff(xy[:, 0])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_staircase(xy: np.ndarray) -> bool:
    """Whether a contour keeps to its grid. An exact line is straight, with uneven steps."""
    if len(xy) < 6:
        return False
    steps = np.diff(xy[1:-1], axis=0)  # a label may have cut the ends short
    lengths, (dx, dy) = np.hypot(*steps.T), xy[-1] - xy[0]
    noise = 1e-6 * lengths.max()
    is_bent = abs(steps @ [-dy, dx]).max() > noise * np.hypot(dx, dy)
    return bool(is_bent or ((lengths < noise) | (lengths > lengths.max() - noise)).all())


def _covered(starts: np.ndarray, ends: np.ndarray) -> float:
    """The length of the union of these intervals."""
    starts, ends = np.sort(starts), np.sort(ends)
    return float(np.sum(ends - np.maximum(starts, np.r_[-np.inf, ends[:-1]])))
