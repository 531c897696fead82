"""Time whole commands as a user would run them."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    megabytes: float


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
            time.sleep(0.5)
        code = process.wait()
        seconds = time.perf_counter() - start
        if code not in (0, 1):  # 1 is a failed check
            log.seek(0)
            raise SystemExit(log.read().decode())
    return Cost(seconds, peak / 1e6)


def grade(name: str, submissions: Path, cores: int = 1, memory: bool = False) -> Cost:
    """Into a new folder, so that nothing is remembered. Diagnosis is timed apart."""
    with tempfile.TemporaryDirectory() as out:
        command = "autograder", "grade", name, submissions, "--no-diagnose"
        return run(*command, cwd=Path(out), cores=cores, memory=memory)
