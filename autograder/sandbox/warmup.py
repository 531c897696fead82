"""Do in the fork server what every worker would otherwise do for the first time."""

import sys

import numpy as np

from autograder.data import codec
from autograder.data.messages import Call, Message, Open, pack, unpack
from autograder.data.program import MAIN, Statement
from autograder.data.settings import Rules
from autograder.worker.serve import Server

_SPARE_AXES = 4
_ROUNDS = 10  # Python specialises code after a few runs, and writing to it would copy its pages
_EXERCISE = """
import numpy as np

def compute(X, y):
    repr(X), np.unique(y), np.linalg.norm(X), X.T @ X, np.allclose(X, X)
    return np.where(X @ X[0] > 0, 1, -1).sum(), X.mean(), np.argmax(X, axis=1)

def draw(ax, X, y):
    ax.scatter(X[y > 0, 0], X[y > 0, 1], marker="x", label="a")
    ax.scatter(X[:, 0], X[:, 1], c=y, cmap="bwr")
    ax.plot(X[:, 0], X[:, 1], "k--o", label="b")
    ax.axline((0, 0), (1, 1))
    ax.axvline(0)
    ax.set_xlabel("x")
    ax.legend()
"""


def warm_up(worker: Server, rules: Rules) -> None:
    statement = Statement.of_module(_EXERCISE, "<warm-up>")
    arguments = codec.encode(([np.eye(2), np.array([1, -1])], {}))
    messages: list[Message] = [
        Open({MAIN: [statement]}, rules=rules),
        Call("compute", arguments, watch=True),
    ]
    canvas = sys.modules.get("autograder.worker.canvas")
    for message in messages * _ROUNDS + [Call("draw", arguments, draws=True)] * bool(canvas):
        pack(worker.handle(unpack(pack(message)[4:])))
    if canvas:
        canvas.plt.close("all")
        canvas.make_spare_axes(_SPARE_AXES)
    worker.handle(Open({}, rules=rules))
