"""Workers as ordinary subprocesses."""

import contextlib
import os
import subprocess
import sys
import time

import psutil
import pytest

from autograder.course import find_course
from autograder.grading.staff import staff_marker
from autograder.worker.spawn import Spawner
from tests.support import ROOT, grade, marker, reference, scores


def test_spawned_workers_give_the_scores_that_forked_ones_give():
    """Grading on macOS takes this path, follow-through included."""
    work = reference().replace("b > 0, 1, -1", "b >= 0, 1, -1").partition("def update")[0]
    spawned = staff_marker(
        find_course(ROOT).assignment("perceptron"), marker().plan, Spawner(reuse=False)
    )
    with contextlib.closing(spawned):
        result = spawned.mark({"perceptron.py": work.encode()})
    assert result.questions[1].stood_in == ("predict",)
    assert scores(result) == scores(grade(work))


def test_a_worker_is_reused_unless_it_has_died():
    with contextlib.closing(Spawner(reuse=True)) as spawner:
        first = spawner.start((), 128)
        first.release()
        assert spawner.start(["numpy"], 128) is first
        first.release()
        psutil.Process(first.pid).kill()
        psutil.Process(first.pid).wait(30)
        second = spawner.start((), 128)
        assert second.pid != first.pid
        second.release()
    assert not psutil.pid_exists(second.pid)


def test_a_worker_that_cannot_start_is_not_the_students_fault():
    spawner = Spawner(reuse=False, wrapper=lambda _: [sys.executable, "-c", "exit(3)"])
    with pytest.raises(RuntimeError, match="did not start"):
        spawner.start((), 128)


def test_an_endless_loop_does_not_outlive_its_judge(tmp_path):
    judge = """
import os, time
from autograder.data.messages import Open, pack
from autograder.data.program import MAIN, Statement
from autograder.worker.spawn import Spawner
spawner = Spawner(reuse=True)
worker = spawner.start((), 128)
worker.write(pack(Open({MAIN: [Statement.of_module("while True: pass", "loop")]})))
time.sleep(0.2)
print(worker.pid, flush=True)
os._exit(0)
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    pid = int(subprocess.check_output([sys.executable, "-c", judge], env=environment))
    with contextlib.suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 30
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
