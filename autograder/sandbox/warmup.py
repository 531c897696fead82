"""Do in the fork server what every worker would otherwise do for the first time."""

import sys

import numpy as np
from msgspec.structs import replace

from autograder.data import codec
from autograder.data.messages import HEADER, Call, Message, Open, pack, unpack
from autograder.data.program import Statement
from autograder.data.settings import Rules
from autograder.worker.process import CANVAS
from autograder.worker.serve import Service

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


def warm_up(worker: Service, rules: Rules) -> None:
    statement = Statement.of_module(_EXERCISE, "<warm-up>")
    arguments = codec.encode(([np.eye(2), np.array([1, -1])], {}))
    # An instant statement sends the judge no word, and there is no judge yet.
    opening = Open({"warm_up": [replace(statement, is_instant=True)]}, rules=rules)
    messages: list[Message] = [opening, Call("compute", arguments, watch=True)] * _ROUNDS
    messages.insert(0, replace(opening, counts_steps=True))
    if canvas := sys.modules.get(CANVAS):
        messages.append(Call("draw", arguments, through=CANVAS))
    for message in messages:
        pack(worker.handle(unpack(pack(message)[HEADER:])))
    if canvas:
        canvas.plt.close("all")
        canvas.make_spare_axes(_SPARE_AXES)
