"""Give a plot function real Matplotlib axes, and read back the data that it drew."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, LineCollection, PathCollection
from matplotlib.colors import to_rgba
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.ticker import ScalarFormatter

from autograder.data.codec import TooLarge
from autograder.data.drawing import MAX_MARKS, Drawing, Mark

_NONE = ("None", "none", "", " ", None)
_spare: list[Axes] = []


def _do_nothing(*args: object, **kwargs: object) -> None:
    pass


matplotlib.rcdefaults()
plt.switch_backend("agg")
# Pixels are never graded, so nobody waits for them.
plt.show = plt.pause = plt.draw = plt.savefig = _do_nothing
Figure.savefig = Figure.tight_layout = _do_nothing  # type: ignore[method-assign]


def make_spare_axes(count: int) -> None:
    """Axes are slow to make, so a fork server makes them once for all its workers."""
    _spare.extend(plt.subplots()[1] for _ in range(count))


def fresh_axes() -> Axes:
    axes = _spare.pop() if _spare else plt.subplots()[1]
    if plt.fignum_exists(axes.figure.number):  # type: ignore[union-attr]
        plt.sca(axes)  # as after `plt.subplots()`, where `plt.xlabel` reaches these axes
        return axes
    return fresh_axes()


def capture(axes: Axes) -> Drawing:
    drawing = Drawing(xlabel=axes.get_xlabel(), ylabel=axes.get_ylabel(), xticks=_named_ticks(axes))
    twins = [other for other in axes.figure.axes if other.get_shared_x_axes().joined(other, axes)]
    legend = _legend_entries(twins or [axes])
    for layer in twins or [axes]:
        for artist in (*layer.lines, *layer.collections):
            if artist.get_visible() and not np.array_equal(artist.get_alpha(), 0):
                label = _legend_text(artist, legend)
                drawing.points.extend(replace(mark, label=label) for mark in _points(artist))
                drawing.curves.extend(replace(mark, label=label) for mark in _curves(artist))
    if len(drawing.points) + len(drawing.curves) > MAX_MARKS:
        raise TooLarge
    return drawing


def _points(artist: Line2D | Collection) -> Iterator[Mark]:
    if isinstance(artist, Line2D) and artist.get_marker() not in _NONE:
        colour = _hex(artist.get_markerfacecolor()) + _hex(artist.get_markeredgecolor())
        yield Mark(_line_data(artist), colour, _marker(MarkerStyle(artist.get_marker())))
    elif isinstance(artist, PathCollection) and len(artist.get_paths()):
        artist.update_scalarmappable()
        xy = np.ma.filled(np.ma.asarray(artist.get_offsets(), dtype=float), np.nan)
        faces: Any = artist.get_facecolor() if len(artist.get_facecolor()) else np.zeros((1, 4))
        edges: Any = artist.get_edgecolor() if len(artist.get_edgecolor()) else faces
        looks = np.hstack([np.resize(faces, (len(xy), 4)), np.resize(edges, (len(xy), 4))])
        shape = artist.get_paths()[0].vertices
        rows: dict[tuple[float, ...], list[int]] = {}
        for row, look in enumerate(looks.tolist()):
            rows.setdefault(tuple(look), []).append(row)
        for look, chosen in rows.items():
            yield Mark(xy[chosen], _hex(look[:4]) + _hex(look[4:]), _outline(shape))


def _curves(artist: Line2D | Collection) -> Iterator[Mark]:
    if isinstance(artist, Line2D) and artist.get_linestyle() not in _NONE:
        yield Mark(_line_data(artist), _hex(artist.get_color()), str(artist.get_linestyle()))
    elif isinstance(artist, LineCollection):
        for segment in artist.get_segments():
            yield Mark(_in_data(artist, np.reshape(segment, (-1, 2))), "#000000", "-")
    elif isinstance(artist, ContourSet) and not artist.filled:
        for path in artist.get_paths():
            for piece in path.to_polygons(closed_only=False) if len(path.vertices) else ():
                yield Mark(np.asarray(piece, dtype=float), "#000000", "-", traced=True)


def _line_data(line: Line2D) -> np.ndarray:
    return _in_data(line, np.asarray(line.get_xydata(), dtype=float))


def _in_data(artist: Any, xy: np.ndarray) -> np.ndarray:
    """`axline`, `axvline` and `axhline` give their points in other coordinates."""
    transform, data = artist.get_transform(), artist.axes.transData
    return xy if transform is data else data.inverted().transform(transform.transform(xy))


def _hex(colour: Any) -> str:
    *channels, alpha = to_rgba(colour)
    return "#" + "".join(f"{round(255 * (channel if alpha else 1)):02x}" for channel in channels)


def _marker(style: MarkerStyle) -> str:
    return _outline(style.get_path().transformed(style.get_transform()).vertices)


def _outline(vertices: Any) -> str:
    """The same for a marker whether `plot` or `scatter` drew it."""
    return str(hash(tuple(np.round(vertices, 3).ravel().tolist())))


def _named_ticks(axes: Axes) -> dict[float, str]:
    if isinstance(axes.xaxis.get_major_formatter(), ScalarFormatter):
        return {}
    return {float(x): text.get_text() for x, text in zip(axes.get_xticks(), axes.get_xticklabels())}


def _legend_entries(layers: list[Axes]) -> list[tuple[Any, str]]:
    legends = [layer.get_legend() for layer in layers] + layers[0].figure.legends
    return [
        (handle, text.get_text())
        for legend in legends
        if legend
        for handle, text in zip(legend.legend_handles, legend.get_texts())
    ]


def _legend_text(artist: Line2D | Collection, entries: list[tuple[Any, str]]) -> str:
    """Match by look, as a reader would: the legend's texts may not be the artists' labels."""
    look = _look(artist)
    same = [text for handle, text in entries if _look(handle) == look]
    same = same or [text for handle, text in entries if _look(handle)[0] == look[0]]
    return str(artist.get_label()) if artist.get_label() in same else next(iter(same), "")


def _look(artist: Any) -> tuple[object, ...]:
    if isinstance(artist, Line2D):
        return to_rgba(artist.get_color())[:3], artist.get_linestyle(), artist.get_marker()
    return (
        tuple(np.ravel(artist.get_facecolor())[:3]) if hasattr(artist, "get_facecolor") else (),
    )
