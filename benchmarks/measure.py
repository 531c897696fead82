"""Invent a class, and time whole commands as a user would run them."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from autograder.course import find_course
from autograder.demo import HARMLESS_SCRATCH, Inventor, as_notebook

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def write_class(folder: Path, name: str, size: int, seed: int, notebooks: bool = False) -> Path:
    """Its scratch code is harmless, since pytest and Otter would run it."""
    inventor = Inventor(find_course().assignment(name), seed, HARMLESS_SCRATCH)
    folder.mkdir()
    for number in range(size):
        source = inventor.ordinary()
        file = folder / f"s{number:04}{'.ipynb' if notebooks else '.py'}"
        file.write_text(as_notebook(source) if notebooks else source, encoding="utf-8")
    return folder


def run(*command: object, cwd: Path, cores: int = 1, memory: bool = False, **env: str) -> Cost:
    """Wall time on this many cores. Memory is the peak PSS of all the command's processes."""
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            [BIN / str(command[0]), *map(str, command[1:])],
            cwd=cwd,
            env=os.environ | env,
            stdout=log,
            stderr=subprocess.STDOUT,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        while memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                leader = psutil.Process(process.pid)
                family = [leader, *leader.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.2)
        code = process.wait()
        seconds = time.perf_counter() - start
        if code not in (0, 1):  # 1 is a failed check
            log.seek(0)
            raise SystemExit(log.read().decode())
    return Cost(seconds, peak / 1e6)


def grade(name: str, submissions: Path, cores: int = 1, memory: bool = False) -> Cost:
    """Into a new folder, so that nothing is remembered. Diagnosis has a benchmark of its own."""
    with tempfile.TemporaryDirectory() as out:
        return run(
            "autograder",
            "grade",
            name,
            submissions,
            "--no-diagnose",
            cwd=Path(out),
            cores=cores,
            memory=memory,
        )
