"""Give a plot function real Matplotlib axes. For workers only: importing this disables saving."""

import contextlib
import copy
import functools
import io
import pickle
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autograder.worker.capture import capture

_spare: list[Axes] = []


def _do_nothing(*args: object, **kwargs: object) -> None:
    pass


class _CurrentFigure:
    """`plt.gcf`, through which `plt.plot` and its like find the current axes."""

    was_asked = False
    _find = staticmethod(plt.gcf)

    def __call__(self) -> Figure:
        self.was_asked = True
        return self._find()


plt.gcf = _current_figure = _CurrentFigure()
matplotlib.rcdefaults()
plt.switch_backend("agg")
# Pixels are never graded, so nobody waits for them.
matplotlib.use = plt.show = plt.pause = plt.draw = plt.savefig = plt.tight_layout = _do_nothing
Figure.show = Figure.savefig = Figure.tight_layout = _do_nothing  # type: ignore[method-assign]


def call(target: Callable[..., object], args: list[Any], kwargs: dict[str, Any]) -> object:
    """Call it with new axes first, and return what it drew there.

    They are pyplot's current axes too, so that drawing on those fails only the check for it. For
    that check, a function that turns to pyplot is called again while other axes are current.
    """
    axes, (same_args, same_kwargs) = fresh_axes(), copy.deepcopy((args, kwargs))
    _current_figure.was_asked = False
    target(axes, *args, **kwargs)
    drawing = capture(axes)
    if _current_figure.was_asked:
        axes, _current = fresh_axes(), fresh_axes()
        with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
            target(axes, *same_args, **same_kwargs)
        drawing = replace(drawing, when_not_current=capture(axes))
    return drawing.plain()


def make_spare_axes(count: int) -> None:
    """Axes are slow to make, so a fork server makes them once for all its workers."""
    _spare.extend(pickle.loads(_blank_axes()) for _ in range(count))


@functools.cache
def _blank_axes() -> bytes:
    """To load them takes a third of the time that it takes to make them."""
    figure, axes = plt.subplots()
    pickled = pickle.dumps(axes)
    plt.close(figure)
    return pickled


def fresh_axes() -> Axes:
    axes = _spare.pop() if _spare else pickle.loads(_blank_axes())
    if plt.fignum_exists(axes.figure.number):  # type: ignore[union-attr]
        plt.sca(axes)  # as after `plt.subplots()`, where `plt.xlabel` reaches these axes
        return axes
    return fresh_axes()
