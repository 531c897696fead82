"""Make chance fall the same way on every run: random numbers, the clock and the process id."""

import datetime
import os
import random
import sys
import time
import uuid
from functools import partial
from typing import Any

import numpy as np
import numpy.random

_EPOCH = 1_700_000_000
_PROCESS_ID = 4242
_STEP = 1e-5  # seconds that each reading of the clock adds
_FREE_READINGS = 4  # in one call. More than that is a wait for time to pass, not a seed
_GRAIN = 0.1  # seconds. A waiting call sees its real time in steps of this size
_NAP = 1e-3  # seconds. Top-level code sleeps no longer
_entropy = random.Random()


def prepare() -> None:
    """Once per process: whatever asks the system for a seed gets the next of a fixed series."""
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
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(3)
    clock.seconds = 1.0


class _Clock:
    """It moves as it is read. Real time shows only to code that keeps looking at it."""

    seconds = 1.0

    def begin(self, is_top_level: bool) -> None:
        """A call or a top-level statement starts."""
        self._is_top_level = is_top_level
        self._readings, self._shown, self._start = 0, 0.0, time.process_time()

    def read(self, origin: float = 0) -> float:
        self._readings += 1
        self.seconds += _STEP
        if self._readings > _FREE_READINGS:
            worked = (time.process_time() - self._start) // _GRAIN * _GRAIN
            self.seconds += worked - self._shown
            self._shown = worked
        return origin + self.seconds

    def read_ns(self, origin: float = 0) -> int:
        return round(self.read(origin) * 1e9)

    def sleep(self, seconds: float) -> None:
        time.sleep(min(seconds, _NAP) if self._is_top_level else seconds)
        self.seconds += seconds


clock = _Clock()
_now = partial(clock.read, _EPOCH)


class _SameAsBase(type):
    """The subclass below only changes `now`. What it makes and accepts is the real thing."""

    def __instancecheck__(cls, instance: object) -> bool:
        return type.__instancecheck__(_real(cls), instance)


class _Datetime(datetime.datetime, metaclass=_SameAsBase):
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return datetime.datetime.__new__(_real(cls), *args, **kwargs)

    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Any:
        return cls.fromtimestamp(_now(), tz)

    today = utcnow = now


def _real(kind: type) -> Any:
    return datetime.datetime if kind is _Datetime else kind


class _KnowsNow:
    """A library's type of moment, which asks the clock above for "now"."""

    def __init__(self, package: str, name: str) -> None:
        self._real = lambda: vars(sys.modules[package])[name]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        moments = [_Datetime.now() if type(a) is str and a == "now" else a for a in args]
        return self._real()(*moments, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return partial(self, "now") if name in ("now", "utcnow") else getattr(self._real(), name)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self._real())


# These can't pass for types everywhere, so they are only for code that says "now".
NOW_SUBSTITUTES: dict[str, object] = {
    "numpy.datetime64": _KnowsNow("numpy", "datetime64"),
    "pandas.Timestamp": _KnowsNow("pandas", "Timestamp"),
}
_STOPWATCHES = ("monotonic", "perf_counter", "process_time", "thread_time")
SUBSTITUTES: dict[str, object] = {
    **{f"time.{name}": partial(clock.read) for name in _STOPWATCHES},
    **{f"time.{name}_ns": partial(clock.read_ns) for name in _STOPWATCHES},
    "time.time": _now,
    "time.time_ns": partial(clock.read_ns, _EPOCH),
    "time.sleep": clock.sleep,
    "time.gmtime": lambda at=None: time.gmtime(_now() if at is None else at),
    "time.localtime": lambda at=None: time.localtime(_now() if at is None else at),
    "time.ctime": lambda at=None: time.ctime(_now() if at is None else at),
    "time.strftime": lambda layout, at=None: time.strftime(layout, at or time.localtime(_now())),
    "timeit.default_timer": partial(clock.read),
    "datetime.datetime": _Datetime,
    "time.clock_gettime": lambda _which: _now(),
    "time.clock_gettime_ns": lambda _which: clock.read_ns(_EPOCH),
    "uuid.uuid1": uuid.uuid4,
    **dict.fromkeys(["os.getpid", "os.getppid", "threading.get_native_id"], lambda: _PROCESS_ID),
}
