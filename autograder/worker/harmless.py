"""Let harmless code do without what the sandbox refuses."""

import shutil
import sys
import threading

from autograder.worker.faults import refuse

_THREAD_STACK_BYTES = 2 << 20  # each counts against the memory limit, and 8 MB is the default
_LOCKS = ("Lock", "RLock", "Condition", "Semaphore", "BoundedSemaphore", "Event", "Barrier")
_ALWAYS_ZERO = property(lambda _: 0, lambda _, value: None)


def prepare() -> None:
    """Once per process."""
    threading.stack_size(_THREAD_STACK_BYTES)
    # No file's mode or dates may be set, so a copy gets only the content.
    shutil.copymode = shutil.copystat = lambda *_, **__: None


def prepare_multiprocessing() -> None:
    """Its `ThreadPool` asks for locks that processes could share. Here there are only threads."""
    import multiprocessing.context

    # Each system starts a process in its own way, and would fail in its own way.
    multiprocessing.process.BaseProcess.start = refuse  # type: ignore[method-assign]
    for name in _LOCKS:
        lock = getattr(threading, name)
        setattr(multiprocessing.context.BaseContext, name, staticmethod(lock))
        setattr(multiprocessing, name, lock)


def prepare_shelve() -> None:
    """Before Python 3.13 it may fall back on a format that sets its files' mode."""
    import dbm.dumb

    dbm.dumb._Database._chmod = lambda *_: None  # type: ignore[attr-defined]


def adapt_loaded_libraries() -> None:
    # scikit-learn searches /proc for thread pools to limit. A worker's have one thread each.
    if threadpoolctl := sys.modules.get("threadpoolctl"):
        threadpoolctl.ThreadpoolController._load_libraries = lambda _: None
    # With `num_workers`, PyTorch would start processes. This one can load the same batches.
    if loading := sys.modules.get("torch.utils.data.dataloader"):
        for option in ("num_workers", "timeout", "persistent_workers"):
            setattr(loading.DataLoader, option, _ALWAYS_ZERO)
