"""What the judge needs of a worker process, however it was started."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Protocol

import autograder
from autograder.worker.shelf import Shelf

TICK = 0.05  # seconds between looks at a worker that keeps its judge waiting

# Slow imports, which a worker has made before any time limit counts. Only those that need them pay.
CANVAS = "autograder.worker.canvas"
_WITH_PANDAS = [CANVAS, "scipy.optimize", "pandas"]  # each combination takes a server's memory
_SKLEARN = (
    "cluster compose datasets decomposition dummy ensemble feature_extraction.text impute "
    "linear_model metrics model_selection naive_bayes neighbors pipeline preprocessing svm tree"
)
_PRELOADS = dict.fromkeys(["matplotlib", "mpl_toolkits", "pylab"], [CANVAS]) | {
    "scipy": ["scipy.optimize"],
    "pandas": _WITH_PANDAS,
    "sklearn": [*_WITH_PANDAS, *(f"sklearn.{name}" for name in _SKLEARN.split())],
    "seaborn": [*_WITH_PANDAS, "seaborn"],
    "statsmodels": [*_WITH_PANDAS, "statsmodels.api"],
    "sympy": ["sympy"],
    "torch": [CANVAS, "torch", "torch._dynamo"],  # which its optimisers import on their first use
}


class LaunchError(RuntimeError):
    """No worker could be had, or the system took it away. That is never the submission's fault."""


class Process(Protocol):
    pid: int
    # Wall time allowed per second of the limit, where CPU time and sleep don't end a call first.
    patience: float

    def write(self, data: bytes | memoryview) -> int:
        """How much of the data it took within a tick."""

    def read(self, timeout: float) -> bytes | None:
        """Some bytes; None if none came in time; empty if the process hung up."""

    def overfills_disk(self) -> bool: ...

    def kill(self) -> int | None:
        """End it and clear up. The exit code, or minus the signal; None if another killed it."""

    def release(self) -> None:
        """It did no harm and is no longer needed."""


class Launcher(Protocol):
    shelf: Shelf  # what each worker's folder has links to

    def start(self, packages: Collection[str], memory_mb: int) -> Process:
        """A worker that is likely to import these packages."""

    def close(self) -> None: ...

    def __hash__(self) -> int: ...


def preloads(packages: Collection[str]) -> frozenset[str]:
    """The modules to import ahead, for code that uses these packages."""
    return frozenset(module for package in packages for module in _PRELOADS.get(package, ()))


def python_command(module: str) -> list[str]:
    """Run a module's `main` with this copy of the package, and no other folder, on the path."""
    home = str(Path(autograder.__file__).parent.parent)
    # Imports make no garbage, and looking for some is a tenth of their time.
    code = "import gc, sys; gc.set_threshold(50_000); "
    code += f"sys.path.insert(0, {home!a}); import autograder; del sys.path[0]"
    return [sys.executable, "-P", "-c", f"{code}; from {module} import main; main()"]


def scrubbed_environment() -> dict[str, str]:
    """What Python needs to start. The rest may hold the instructor's secrets."""
    needed = (
        "HOME USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT WINDIR PATH LD_LIBRARY_PATH "
        "PYTHONPATH PYTHONHOME PYTHONUSERBASE MPLCONFIGDIR XDG_CACHE_HOME OPENBLAS_CORETYPE"
    )
    return {name: os.environ[name] for name in needed.split() if name in os.environ} | {
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        # A thread that started before the confinement would stay outside it.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "VECLIB_MAXIMUM_THREADS": "1",
        "JOBLIB_MULTIPROCESSING": "0",  # so that scikit-learn's `n_jobs` asks for no process
        "MALLOC_ARENA_MAX": "1",  # each arena would take 64 MB of the memory limit
    }
