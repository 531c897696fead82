"""Give a plot function real Matplotlib axes. For workers only: importing this disables saving."""

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autograder.worker.marks import capture

__all__ = ["capture", "fresh_axes", "make_spare_axes"]

_spare: list[Axes] = []


def _do_nothing(*args: object, **kwargs: object) -> None:
    pass


matplotlib.rcdefaults()
plt.switch_backend("agg")
# Pixels are never graded, so nobody waits for them.
matplotlib.use = plt.show = plt.pause = plt.draw = plt.savefig = _do_nothing
Figure.show = Figure.savefig = Figure.tight_layout = _do_nothing  # type: ignore[method-assign]


def make_spare_axes(count: int) -> None:
    """Axes are slow to make, so a fork server makes them once for all its workers."""
    _spare.extend(plt.subplots()[1] for _ in range(count))


def fresh_axes() -> Axes:
    axes = _spare.pop() if _spare else plt.subplots()[1]
    if plt.fignum_exists(axes.figure.number):  # type: ignore[union-attr]
        plt.sca(axes)  # as after `plt.subplots()`, where `plt.xlabel` reaches these axes
        return axes
    return fresh_axes()
