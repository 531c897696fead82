"""Draw a failed public case, where a picture says more than numbers."""

import functools
import io
from collections.abc import Iterable
from typing import Any

from autograder.authoring.checks import Picture, call_by_name
from autograder.data import codec
from autograder.data.drawing import Drawing
from autograder.marking.plan import Case, Question

_MAX_ANSWER_BYTES = 100_000


class Gallery:
    def __init__(self, pictures: Iterable[Picture]) -> None:
        self._pictures = {picture.question: picture for picture in pictures}
        self._render = functools.lru_cache(maxsize=1024)(self._render_afresh)

    def draw(self, question: Question, case: Case, got: Any) -> bytes:
        """A PNG, or nothing if this question or this answer has no picture."""
        if question.name not in self._pictures:
            return b""
        answer = codec.encode(got.plain() if question.draws else got)
        return self._render(question, case, answer) if len(answer) <= _MAX_ANSWER_BYTES else b""

    def _render_afresh(self, question: Question, case: Case, answer: bytes) -> bytes:
        from matplotlib.figure import Figure

        got = codec.decode(answer)
        figure = Figure(figsize=(4.8, 3.4))
        axes = figure.add_axes((0.12, 0.13, 0.85, 0.78))
        png = io.BytesIO()
        try:
            call_by_name(
                self._pictures[question.name].function,
                case.arguments,
                ax=axes,
                got=Drawing.from_plain(got) if question.draws else got,
                expected=case.expected,
            )
            figure.savefig(png, dpi=100)
        except Exception:  # a wrong answer may be impossible to draw, and that costs nobody
            return b""
        return png.getvalue()
