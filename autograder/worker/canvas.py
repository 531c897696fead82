"""Give a plot function real Matplotlib axes. For workers only: importing this disables saving."""

from collections.abc import Callable
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autograder.worker.capture import capture

_spare: list[Axes] = []


def _do_nothing(*args: object, **kwargs: object) -> None:
    pass


matplotlib.rcdefaults()
plt.switch_backend("agg")
# Pixels are never graded, so nobody waits for them.
matplotlib.use = plt.show = plt.pause = plt.draw = plt.savefig = _do_nothing
Figure.show = Figure.savefig = Figure.tight_layout = _do_nothing  # type: ignore[method-assign]


def call(target: Callable[..., object], args: list[Any], kwargs: dict[str, Any]) -> object:
    """Call it with new axes first, and return what it drew there."""
    axes = fresh_axes()
    target(axes, *args, **kwargs)
    return capture(axes).plain()


def make_spare_axes(count: int) -> None:
    """Axes are slow to make, so a fork server makes them once for all its workers."""
    _spare.extend(plt.subplots()[1] for _ in range(count))


def fresh_axes() -> Axes:
    axes = _spare.pop() if _spare else plt.subplots()[1]
    if plt.fignum_exists(axes.figure.number):  # type: ignore[union-attr]
        plt.sca(axes)  # as after `plt.subplots()`, where `plt.xlabel` reaches these axes
        return axes
    return fresh_axes()
