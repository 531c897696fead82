"""What a function draws on the `ax` that it takes first."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.answers.call import AnswerKind, Case
from autograder.answers.junk import EMPTY_PLOT
from autograder.data import codec
from autograder.data.drawing import Drawing, PlotMark
from autograder.worker.process import CANVAS


class Plot(AnswerKind):
    packages = ("matplotlib",)
    through = CANVAS
    supplies = {"ax": "plt.subplots()[1]"}
    is_costly = True
    has_expected = False  # the audit has the reference draw, in a worker

    def show_call(self, case: Case) -> str:
        return f"import matplotlib.pyplot as plt\n{super().show_call(case)}"

    def encode(self, answer: Drawing) -> bytes:
        return codec.encode(answer.plain())

    def decode(self, data: bytes) -> Drawing:
        return Drawing.from_plain(codec.decode(data))

    def junk(self, case: Case) -> Iterator[tuple[str, Drawing]]:
        yield EMPTY_PLOT, Drawing()
        for name, xy in {
            "no points": np.empty((0, 2)),
            "one point": np.zeros((1, 2)),
            "NaN": np.full((3, 2), math.nan),
            "infinity": np.full((3, 2), math.inf),
            "huge numbers": np.array([[1e308, -1e308], [-1e308, 1e308]]),
        }.items():
            marks = [PlotMark(xy, "", ""), PlotMark(xy, "#000000", "-", "junk", traced=True)]
            yield f"a plot of {name}", Drawing(marks, marks, xticks={math.nan: "junk"})

    def lazy_answers(self, cases: list[Case]) -> Iterator[tuple[str, list[Any]]]:
        yield "drawing nothing", [Drawing()] * len(cases)
