"""Make a worker quiet and repeatable, whatever the submitted code prints or draws by chance."""

import io
import os
import random
import sys
import time
import warnings
from types import MethodType
from typing import Any

import numpy as np
import numpy.ma  # NumPy would import it on the first `np.unique`, once per worker
import numpy.random

from autograder.data.messages import MAX_TEXT, clip

_EPOCH = 1_700_000_000
_entropy = random.Random()


class _Printed:
    """The start of what a call printed. Past that, printing costs nothing."""

    text = ""

    def clear(self) -> None:
        self.text = ""

    def print(self, *values: object, file: Any = None, **options: Any) -> None:
        if (file or sys.stdout) not in (sys.__stdout__, sys.__stderr__):
            print(*values, file=file, **options)
        elif len(self.text) < MAX_TEXT:
            print(*values, file=(buffer := io.StringIO()), **options)
            self.text = clip(self.text + buffer.getvalue())


printed = _Printed()
BUILTINS = {"print": printed.print, "display": printed.print, "breakpoint": lambda: None}


def prepare() -> None:
    """Once per process."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    warnings.simplefilter("ignore")

    # Whatever asks the system for a seed gets the next one of a fixed series.
    seed = random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(64) if a is None else a, version)

    os.urandom = random._urandom = _entropy.randbytes  # type: ignore[attr-defined]
    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    random.seed = random._inst.seed


def reset() -> None:
    """Before each question."""
    _entropy.seed(0)
    random.seed(1)
    np.random.seed(2)
    np.seterr(all="ignore")
    # For `seed(int(time.time()))`. Like the built-in, a method takes no `self` from a class.
    time.time = MethodType(lambda start: _EPOCH + time.monotonic() - start, time.monotonic())
