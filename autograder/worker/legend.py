"""Read a legend as a person would: by the look of its samples, not by the artists' labels."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.legend import Legend
from matplotlib.lines import Line2D


class Key:
    """The entries of all the legends on these axes and on their figure."""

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
