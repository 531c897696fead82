"""What a plot function drew, in data coordinates."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.data.codec import Malformed

MAX_MARKS = 5_000


@dataclass(frozen=True)
class PlotMark:
    """Points of one look, or one curve through its points in order."""

    xy: np.ndarray  # (n, 2)
    colour: str  # "#rrggbb", then the edge's colour for points
    shape: str  # the marker of points, or the dashes of a curve; only good for comparing
    label: str = ""  # what the legend calls it
    traced: bool = False  # a contour, which is only as exact as its grid


@dataclass(frozen=True)
class Drawing:
    points: list[PlotMark] = field(default_factory=list)
    curves: list[PlotMark] = field(default_factory=list)
    xlabel: str = ""
    ylabel: str = ""
    xticks: dict[float, str] = field(default_factory=dict)  # only those labelled by hand
    # What reaches `ax` while other axes are pyplot's current ones. None if pyplot was not asked.
    when_not_current: "Drawing | None" = None

    def __repr__(self) -> str:
        count = sum(len(mark.xy) for mark in self.points)
        return f"a plot of {count} point(s) and {len(self.curves)} line(s)"

    def plain(self) -> tuple[Any, ...]:
        points, curves = (
            [tuple(vars(mark).values()) for mark in marks] for marks in (self.points, self.curves)
        )
        again = self.when_not_current.plain() if self.when_not_current else None
        return points, curves, self.xlabel, self.ylabel, self.xticks, again

    @classmethod
    def from_plain(cls, value: Any) -> "Drawing":
        match value:
            case (list(points), list(curves), str(xlabel), str(ylabel), dict(xticks), again) if len(
                points + curves
            ) <= MAX_MARKS and all(type(x) is float and type(xticks[x]) is str for x in xticks):
                dots, lines = [*map(_mark, points)], [*map(_mark, curves)]
                match again:
                    case None:
                        return cls(dots, lines, xlabel, ylabel, xticks)
                    case (*_, None):
                        return cls(dots, lines, xlabel, ylabel, xticks, cls.from_plain(again))
        raise Malformed("not a drawing")


def _mark(value: Any) -> PlotMark:
    match value:
        case (np.ndarray(shape=(_, 2)) as xy, str(), str(), str(), bool()) if xy.dtype == float:
            return PlotMark(*value)
    raise Malformed("not a mark")
