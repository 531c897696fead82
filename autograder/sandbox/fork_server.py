"""The fork server: a fresh, single-threaded process that has loaded libraries and nothing else."""

import contextlib
import gc
import importlib
import os
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import msgspec

from autograder.sandbox import linux, scratch, warmup
from autograder.sandbox.server_handle import Fork, Order, ServerSetup
from autograder.worker import serve

_decode = msgspec.msgpack.Decoder(Order).decode
_CHANNEL = 3  # where each worker finds its judge


def main() -> None:
    os.dup2(1, _CHANNEL)  # hold the number
    control = socket.socket(fileno=os.dup(0))
    while sys.argv[1:]:
        importlib.import_module(sys.argv.pop())
    with open(socket.recv_fds(control, 16, 1)[1][0], "rb") as file:
        setup = msgspec.json.decode(file.read(), type=ServerSetup)
    confinement = linux.Confinement(setup.reach, setup.user) if setup.reach else None
    worker = serve.prepare(_CHANNEL, _CHANNEL)
    warmup.warm_up(worker, setup.rules)
    loaded = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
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
    scratch.remove([setup.home])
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
        linux.die_with_parent()
        os.dup2(channel, _CHANNEL)
        os.close(channel)
        os.close(control.fileno())
        os.chdir(order.folder)
        tempfile.tempdir = order.folder
        linux.limit_resources(loaded + (order.memory_mb << 20))
        if confinement:
            confinement.enter(order.folder)
        os.write(_CHANNEL, b"!")
        worker.run()
    finally:
        os._exit(1)
