"""Read back the data that was drawn on Matplotlib axes."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Polygon
from matplotlib.path import Path
from matplotlib.ticker import LogFormatter, ScalarFormatter

from autograder.data.codec import TooLarge
from autograder.data.drawing import MAX_MARKS, Drawing, PlotMark

_NONE = ("None", "none", "", " ")
_CLEAR = 0xFFFFFF  # what has no colour shows the white page


def capture(axes: Axes) -> Drawing:
    if axes.figure is None or axes not in axes.figure.axes:
        return Drawing()
    twins = {*axes.get_shared_x_axes().get_siblings(axes)}
    twins |= {*axes.get_shared_y_axes().get_siblings(axes)}
    layers = [layer for layer in axes.figure.axes if layer in twins]
    drawing = Drawing(
        xlabel=max(axes.figure.get_supxlabel(), *map(Axes.get_xlabel, layers), key=len),
        ylabel=max(axes.figure.get_supylabel(), *map(Axes.get_ylabel, layers), key=len),
        xticks=_named_ticks(axes),
    )
    artists: list[Any] = [
        artist
        for layer in layers
        for artist in (*layer.lines, *layer.collections, *layer.patches)
        if artist.get_visible() and np.any(artist.get_alpha() != 0)
    ]
    legends = _Legends(layers)
    for artist in artists:
        label = legends.name(artist)
        drawing.points.extend(replace(mark, label=label) for mark in _points(artist))
        drawing.curves.extend(replace(mark, label=label) for mark in _curves(artist))
    # Behind lines, filled contours are a backdrop. Without any, their borders are the lines.
    if not drawing.curves:
        drawing.curves.extend(mark for artist in artists for mark in _borders(artist))
    if len(drawing.points) + len(drawing.curves) > MAX_MARKS:
        raise TooLarge
    return drawing


def _points(artist: Any) -> Iterator[PlotMark]:
    if isinstance(artist, Line2D) and artist.get_markersize() and _has_marker(artist):
        face, edge = artist.get_markerfacecolor(), artist.get_markeredgecolor()
        xy = _in_data(artist, artist.get_xydata())
        yield PlotMark(xy, _hex(face) + _hex(edge), _marker(artist.get_marker()))
    elif isinstance(artist, PathCollection) and np.any(artist.get_sizes()):
        artist.update_scalarmappable()
        xy = np.ma.filled(np.ma.asarray(artist.get_offsets(), dtype=float), np.nan)
        faces, edges = _rgb(artist.get_facecolor()), _rgb(artist.get_edgecolor())
        looks = np.resize(faces, len(xy)) << 24 | np.resize(edges, len(xy))
        shape = _outline(artist.get_paths()[0])
        for look in np.unique(looks).tolist():
            yield PlotMark(xy[looks == look], f"#{look >> 24:06x}#{look & 0xFFFFFF:06x}", shape)


def _curves(artist: Any) -> Iterator[PlotMark]:
    if isinstance(artist, Line2D):
        if artist.get_linestyle() not in _NONE and artist.get_linewidth():
            xy = _in_data(artist, artist.get_xydata())
            yield PlotMark(xy, _hex(artist.get_color()), str(artist.get_linestyle()))
    elif isinstance(artist, Polygon):
        yield PlotMark(_in_data(artist, artist.get_xy()), _hex(artist.get_facecolor()), "-")
    elif isinstance(artist, (LineCollection, PolyCollection)):
        for xy, colour in _pieces(artist):
            yield PlotMark(_in_data(artist, xy), colour, "-")
    elif isinstance(artist, ContourSet) and not artist.filled:
        for xy, colour in _pieces(artist):
            yield PlotMark(xy, colour, "-", traced=True)


def _borders(artist: Any) -> Iterator[PlotMark]:
    """Where the regions of a filled contour plot meet, leaving out the frame around them all."""
    if isinstance(artist, ContourSet) and artist.filled and (outlines := [*_pieces(artist)]):
        every = np.vstack([xy for xy, _ in outlines])
        low, high = every.min(axis=0), every.max(axis=0)
        for xy, colour in outlines:
            inside = ~(np.isclose(xy, low) | np.isclose(xy, high)).any(axis=1)
            cuts = np.flatnonzero(np.diff(inside)) + 1
            for run in np.split(xy, cuts)[0 if inside[0] else 1 :: 2]:
                yield PlotMark(run, colour, "-", traced=True)


def _pieces(artist: Collection) -> Iterator[tuple[np.ndarray, str]]:
    """Unbroken stretches, with their colours. Matplotlib's own ways to get them simplify them."""
    artist.update_scalarmappable()
    edges = artist.get_edgecolor()
    colours = _rgb(edges if len(edges) else artist.get_facecolor())
    for i, path in enumerate(artist.get_paths()):
        starts = np.flatnonzero(np.equal(path.codes, Path.MOVETO))  # type: ignore[arg-type]
        for xy in np.split(np.asarray(path.vertices, dtype=float), starts):
            if len(xy):
                yield xy, f"#{colours[i % len(colours)]:06x}"


def _in_data(artist: Any, vertices: Any) -> np.ndarray:
    """`axline`, `axvline` and `axhline` give their points in terms of the view."""
    xy, axes = np.asarray(vertices, dtype=float), artist.axes
    if (transform := artist.get_transform()) is axes.transData:
        return xy
    axes.get_xlim()  # the view is fitted to the data only once it is asked for
    return axes.transData.inverted().transform(transform.transform(xy))


def _rgb(colours: Any) -> np.ndarray:
    """Rows of red, green, blue and alpha as numbers 0xrrggbb. There is at least one."""
    rgba = np.reshape(colours, (-1, 4)) if len(colours) else np.zeros((1, 4))
    packed = np.rint(255 * rgba[:, :3]).astype(np.int64) @ [1 << 16, 1 << 8, 1]
    return np.where(rgba[:, 3] > 0, packed, _CLEAR)


def _hex(colour: Any) -> str:
    return _hex_of_rgba(to_rgba(colour))


@functools.cache
def _hex_of_rgba(rgba: tuple[float, ...]) -> str:
    return f"#{_rgb(rgba)[0]:06x}"


def _has_marker(line: Line2D) -> bool:
    return str(line.get_marker()) not in _NONE


def _marker(marker: Any) -> str:
    style = MarkerStyle(marker)
    return _outline(style.get_path().transformed(style.get_transform()))


def _outline(path: Path) -> str:
    """The same for a marker whether `plot` or `scatter` drew it."""
    return str(hash(tuple(np.rint(1000 * np.ravel(path.vertices) + 5000).tolist())))


def _named_ticks(axes: Axes) -> dict[float, str]:
    formatter = axes.xaxis.get_major_formatter()
    if isinstance(formatter, (ScalarFormatter, LogFormatter)):
        return {}
    places = [float(place) for place in axes.get_xticks()]
    return {place: str(text) for place, text in zip(places, formatter.format_ticks(places))}


class _Legends:
    """The legends on these axes and their figure, read as a person would: by their samples."""

    def __init__(self, layers: list[Axes]) -> None:
        parts = [*layers[0].figure.legends]
        for layer in layers:
            parts += [layer.get_legend(), *layer.artists]  # type: ignore[list-item]
        self._entries = [
            (_look(sample), text.get_text())
            for legend in parts
            if isinstance(legend, Legend) and legend.get_visible()
            for sample, text in zip(legend.legend_handles, legend.get_texts())
            if sample
        ]

    def name(self, artist: Any) -> str:
        """The text of the entry of this colour that looks most like the artist."""
        if not self._entries:
            return ""
        colour, *style = _look(artist)
        matches = [
            (sum(a == b for a, b in zip(style, other)), text == artist.get_label(), text)
            for (other_colour, *other), text in self._entries
            if other_colour == colour
        ]
        return max(matches, key=lambda match: match[:2])[2] if matches else ""


def _look(artist: Any) -> tuple[object, ...]:
    """The colour, then the rest of the style."""
    if isinstance(artist, Line2D):
        return (
            _first_colour(artist.get_color()),
            Line2D,
            artist.get_linestyle(),
            str(artist.get_marker()),
            _first_colour(artist.get_markerfacecolor()),
            artist.get_linewidth(),
            artist.get_alpha(),
        )
    colour = _first_colour(artist.get_facecolor()) or _first_colour(artist.get_edgecolor())
    markers = artist.get_paths() if isinstance(artist, PathCollection) else []
    return colour, type(artist), [np.ravel(marker.vertices).tolist() for marker in markers]


def _first_colour(colours: Any) -> list[list[float]]:
    first = to_rgba_array(colours)[:1]
    return first[first[:, 3] > 0, :3].tolist()
