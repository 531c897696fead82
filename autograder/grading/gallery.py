"""Draw a failed public case, where a picture says more than numbers."""

import functools
import io
import pickle
import threading
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from autograder.answers import Case
from autograder.authoring.checks import Picture, call_by_name

_MAX_ANSWER_BYTES = 100_000
_TICKS = 5
_CANVAS_LOCK = threading.Lock()  # a cluster's threads share the canvas
_STYLE: dict[Any, Any] = {
    "axes.titlesize": "medium",
    "xtick.labelsize": "small",
    "ytick.labelsize": "small",
    "axes.titley": 1.0,  # or it is searched for
    "axes.edgecolor": "#c5ccd8",
    "legend.edgecolor": "#e2e6ed",
    "xtick.bottom": False,
    "ytick.left": False,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.color": "#5b6577",
    "ytick.color": "#5b6577",
}


class Gallery:
    def __init__(self, pictures: Iterable[Picture]) -> None:
        self._pictures = {picture.question: picture for picture in pictures}
        self._render = functools.lru_cache(maxsize=1024)(self._render_afresh)

    def draw(self, case: Case, got: Any) -> bytes:
        """A PNG, or nothing if this question or this answer has no picture."""
        if case.check.question not in self._pictures:
            return b""
        answer = case.kind.encode(got)
        return self._render(case, answer) if len(answer) <= _MAX_ANSWER_BYTES else b""

    def _render_afresh(self, case: Case, answer: bytes) -> bytes:
        paint = functools.partial(
            call_by_name,
            self._pictures[case.check.question].function,
            case.arguments,
            got=case.kind.decode(answer),
            expected=case.expected,
        )
        try:
            return _to_png(paint)
        except Exception:  # a wrong answer may be impossible to draw, and that costs nobody
            return b""


def _to_png(paint: Callable[..., object]) -> bytes:
    from matplotlib import rc_context

    with _CANVAS_LOCK, rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        canvas, blank = _blank_canvas()
        canvas.figure = pickle.loads(blank)
        canvas.figure.set_canvas(canvas)
        paint(ax=canvas.figure.axes[0])
        canvas.print_png(png := io.BytesIO(), pil_kwargs={"compress_level": 3})
    return png.getvalue()


@functools.cache
def _blank_canvas() -> tuple[Any, bytes]:
    """A canvas, which remembers the text that it has measured, and a pickled blank figure.

    Making axes and ticks is half a picture's cost. Copying them is quick, and unlike clearing
    them it leaves nothing of the picture before.
    """
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.8, 3.4), dpi=100)
    axes = figure.add_axes((0.12, 0.13, 0.85, 0.78))
    axes.locator_params(nbins=_TICKS, steps=[1, 2, 5, 10], prune="both")
    for axis, label in ((axes.xaxis, (0.5, -0.09)), (axes.yaxis, (-0.09, 0.5))):
        axis.get_major_ticks(_TICKS)
        axis.set_label_coords(*label)
    return FigureCanvasAgg(), pickle.dumps(figure)
