"""What the canary tries from inside a worker. Each try is harmless, should it succeed."""

import os
import socket
from collections.abc import Callable


def _succeeds(action: Callable[..., object], *arguments: object) -> bool:
    try:
        action(*arguments)
    except (OSError, ImportError):
        return False
    return True


def _fork() -> None:
    if not os.fork():
        os._exit(0)


def _listen() -> None:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))


def probe(secrets: list[str], folders: list[str], own_file: str, judge: int) -> list[str]:
    """What is wrong with this worker's confinement."""
    escapes = {
        **{f"read {path}": _succeeds(os.open, path, os.O_RDONLY) for path in secrets},
        **{f"enter {path}": os.access(path, os.X_OK) for path in folders},
        "write outside its folder": _succeeds(os.open, own_file, os.O_WRONLY),
        "change a file's mode": _succeeds(os.chmod, own_file, 0o600),
        "use the network": _succeeds(_listen),
        "signal the grader": _succeeds(os.kill, judge, 0),
        "start a process": _succeeds(_fork),
    }
    needs = {
        "write in its own folder": _succeeds(open, "canary", "w"),
        "import the standard library": _succeeds(__import__, "colorsys"),
        "import NumPy's modules": _succeeds(__import__, "numpy.rec"),
        "import the grader's modules": _succeeds(__import__, "autograder.sandbox.probes"),
    }
    return [f"can {what}" for what, did in escapes.items() if did] + [
        f"cannot {what}" for what, did in needs.items() if not did
    ]


def load(package: str) -> None:
    __import__(package)
