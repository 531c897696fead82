"""Our own processes get killed: no student pays for it, and nothing is left behind."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from autograder.course import find_course
from autograder.grading.staff import open_marker
from tests.grading.test_misbehaviour import with_prelude
from tests.support import ROOT, lost, reference

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

# It says when it is running, by a file in its folder.
PAUSE = "import os, time\nif not os.path.exists('here'): open('here', 'w'); time.sleep(0.5)"
BURROW = """
import os
open('here', 'w')
for _ in range(900): os.mkdir('d', 0o300); os.chdir('d')
while True: pass
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def running_worker(owner):
    for process in owner.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if os.path.exists(f"{process.cwd()}/here"):
                return process
    return None


def test_a_killed_worker_or_server_costs_the_student_nothing():
    def kill(choose):
        choose(wait_for(lambda: running_worker(psutil.Process()))).kill()

    files = {"perceptron.py": with_prelude("update", PAUSE).encode()}
    with open_marker(find_course(ROOT).assignment("perceptron")) as marker:
        for choose in (lambda worker: worker, psutil.Process.parent):
            killer = threading.Thread(target=kill, args=[choose])
            killer.start()
            assert lost(marker.mark(files)) == set()
            killer.join()


@pytest.mark.parametrize(
    ("jobs", "how", "status"),
    [(1, signal.SIGKILL, -9), pytest.param(2, signal.SIGINT, 130, marks=pytest.mark.slow)],
)
def test_an_interrupted_batch_leaves_nothing(tmp_path, jobs, how, status):
    for name in ("class", "temporary"):
        (tmp_path / name).mkdir()
    (tmp_path / "class/a.py").write_text(with_prelude("count_errors", BURROW))
    (tmp_path / "class/b.py").write_text(reference())
    batch = psutil.Popen(
        [sys.executable, "-m", "autograder", "grade", "perceptron", "class", f"--jobs={jobs}"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    wait_for(lambda: list(tmp_path.glob("temporary/*/*/here")))
    started = batch.children(recursive=True)
    os.killpg(batch.pid, how)
    assert b"Traceback" not in batch.communicate()[1]
    assert batch.returncode == status
    wait_for(lambda: not any(map(is_alive, started)))
    assert list((tmp_path / "temporary").iterdir()) == []


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
