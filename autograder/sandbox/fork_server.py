"""The fork server: a fresh, single-threaded process that has loaded libraries and nothing else."""

import contextlib
import gc
import importlib
import os
import signal
import socket
import sys
import tempfile
from typing import NoReturn

import msgspec
import numpy as np
from msgspec.structs import replace

from autograder.data import codec
from autograder.data.messages import HEADER, Call, Message, Open, pack, unpack
from autograder.data.program import Statement
from autograder.data.settings import Rules
from autograder.sandbox import forker, linux
from autograder.sandbox.server_handle import Fork, Order, ServerSetup
from autograder.worker import limits, serve
from autograder.worker.process import CANVAS

_decode = msgspec.msgpack.Decoder(Order).decode
_CHANNEL = 3  # where each worker finds its judge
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
# pandas and scikit-learn put off many imports until they are first used.
_TABLE_EXERCISE = """
import io
import pandas as pd

def tabulate(X, y):
    table = pd.read_csv(io.StringIO("a,b\\nx,1.5\\ny,\\nx,2")).dropna()
    repr(table), table.describe(), table[table.b > 1].b.std(), table.a.value_counts()
    return table, table.groupby("a")[["b"]].mean()

def learn(X, y):
    from sklearn import pipeline, preprocessing, tree
    steps = preprocessing.StandardScaler(), tree.DecisionTreeClassifier()
    return pipeline.make_pipeline(*steps).fit(pd.DataFrame(X), y).predict(pd.DataFrame(X))
"""


def main() -> None:
    os.dup2(1, _CHANNEL)  # hold the number
    control = socket.socket(fileno=os.dup(0))
    while sys.argv[1:]:
        importlib.import_module(sys.argv.pop())
    with open(socket.recv_fds(control, 16, 1)[1][0], "rb") as file:
        setup = msgspec.json.decode(file.read(), type=ServerSetup)
    confinement = linux.Confinement(setup.reach, setup.user) if setup.reach else None
    worker = serve.prepare(_CHANNEL, _CHANNEL)
    _warm_up(worker, setup.rules)
    loaded = limits.address_space()
    sys.dont_write_bytecode = True
    os.environ.clear()
    gc.freeze()  # a worker's collector would otherwise copy every page that it inherits
    gc.set_threshold(2000)  # soon enough to free cycles that hold large arrays
    workers = set()
    with contextlib.suppress(ConnectionError):
        while True:
            data, descriptors, _, _ = socket.recv_fds(control, 4096, 1)
            if not data:
                break
            order = _decode(data)
            if isinstance(order, Fork):
                if confinement:
                    confinement.prepare(order.folder)
                if not (answer := os.fork()):
                    _become_worker(worker, order, descriptors[0], control, confinement, loaded)
                os.close(descriptors[0])
                workers.add(answer)
            else:
                workers.remove(order.pid)
                answer = _kill(order.pid)
            control.send(answer.to_bytes(4, "big", signed=True))
    # The judge went without a word, so it was killed, and the clearing up is left to us.
    for pid in workers:
        _kill(pid)
    forker.remove([setup.home])
    os._exit(0)


def _kill(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _become_worker(
    worker: serve.Service,
    order: Fork,
    channel: int,
    control: socket.socket,
    confinement: linux.Confinement | None,
    loaded: int,
) -> NoReturn:
    try:
        try:
            linux.die_with_parent()
            os.dup2(channel, _CHANNEL)
            os.close(channel)
            os.close(control.fileno())
            os.chdir(order.folder)
            tempfile.tempdir = order.folder
            limits.limit_resources(loaded, order.memory_mb)
            if confinement:
                confinement.enter(order.folder)
        except Exception as error:
            os.write(_CHANNEL, ascii(error).encode())
            raise
        os.write(_CHANNEL, forker.READY)
        worker.run()
    finally:
        os._exit(1)


def _warm_up(worker: serve.Service, rules: Rules) -> None:
    """Do here what every worker would otherwise do for the first time."""
    statement = Statement.of_module(_EXERCISE, "<warm-up>")
    arguments = codec.encode(([np.eye(2), np.array([1, -1])], {}))
    opening = Open({"warm_up": [statement]}, rules=rules)
    messages: list[Message] = [opening, Call("compute", arguments, watch=True)] * _ROUNDS
    messages.insert(0, replace(opening, counts_steps=True))
    if canvas := sys.modules.get(CANVAS):
        messages.append(Call("draw", arguments, through=CANVAS))
    if "pandas" in sys.modules:
        messages.append(Open({"warm_up": [Statement.of_module(_TABLE_EXERCISE, "<warm-up>")]}))
        names = ["tabulate", "learn"] if "sklearn" in sys.modules else ["tabulate"]
        messages += [Call(name, arguments) for name in names] * _ROUNDS
    for message in messages:
        pack(worker.handle(unpack(pack(message)[HEADER:])))
    if canvas:
        canvas.plt.close("all")
        canvas.make_spare_axes(_SPARE_AXES)
