"""A student's check refuses what the grader refuses, and nothing else, wherever it runs."""

import json
import re

import pytest

from autograder.data.versions import installed, names_lacking
from tests.grading.test_misbehaviour import question, with_prelude
from tests.student.desk import lay_out, run, run_pytest, slow, unzip
from tests.student.screen import open_notebook
from tests.support import grade, lost, reference

HARMLESS = {
    "threads": "assert list(futures.ThreadPoolExecutor().map(abs, [-1])) == [1]",
    "thread pool": "with multiprocessing.pool.ThreadPool(40) as pool: pool.map(abs, [-1])",
    "dummy pool": "multiprocessing.dummy.Pool().map(abs, [-1])",
    "lock": "with multiprocessing.Lock(): multiprocessing.cpu_count()",
    "asyncio": "asyncio.run(asyncio.sleep(0))",
    "own file": "Path('a').write_text('1'); Path('a').touch(); os.listdir()",
    "copy": "shutil.copy('a', 'b'); shutil.copy2('a', 'c'); assert Path('c').read_text() == '1'",
    "folders": "os.makedirs('d/e'); shutil.copytree('d', 'f'); shutil.move('f', 'g')",
    "removal": "shutil.rmtree('g'); os.remove('b')",
    "temporary": "with tempfile.TemporaryDirectory() as t: np.save(t + '/x', 1)",
    "home": "Path.home().joinpath('h').write_text('1')",
    "nowhere": "open(os.devnull, 'w').write('1')",
    "database": "sqlite3.connect('db').executescript('create table t(x); insert into t values(1)')",
    "mapped file": "np.memmap('m', mode='w+', shape=3).flush()",
    "shelf": "import shelve; shelve.open('s').close()",
    "time zone": "import zoneinfo; zoneinfo.ZoneInfo('Europe/Paris')",
    "library": "import scipy.constants, inspect; inspect.getsource(scipy.constants)",
    "no such file": "try: open('/no/such/file')\nexcept FileNotFoundError: pass",
}
REFUSED = {
    "pool": "with multiprocessing.Pool(1) as pool: pool.map(abs, [-1])",
    "process": "multiprocessing.Process().start()",
    "spawn": "multiprocessing.get_context('spawn').Process().start()",
    "executor": "futures.ProcessPoolExecutor(1).submit(abs, -1).result()",
    "subprocess": "subprocess.run([sys.executable, '-c', ''])",
    "shell": "assert os.system('exit 0') == 0",
    "network": "socket.socket()",
    "read": "open(OUTSIDE + '/data.txt').read()",
    "load": "np.loadtxt(OUTSIDE + '/data.txt')",
    "list": "os.listdir(OUTSIDE)",
    "write": "open(OUTSIDE + '/new.txt', 'w')",
    "delete": "os.remove(OUTSIDE + '/data.txt')",
    "mode": "os.chmod('a', 0o600)",
    "truncate": "os.truncate('a', 0)",
    "link": "os.symlink('a', 'link')",
    "priority": "os.nice(1)",
    "variable": "os.environ['MY_SETTING']",
}
# It reports what worked through the exception of a public check.
TRIES = """
import asyncio, json, multiprocessing.dummy, multiprocessing.pool, os, shutil, socket, sqlite3
import subprocess, sys, tempfile, numpy as np
from concurrent import futures
from pathlib import Path
OUTSIDE = {outside!r}
worked = []

def predict(X, w, b):
    for name, code in [] if worked else {tries!r}.items():
        try:
            exec(code, globals())
            worked.append(name)
        except Exception:
            pass
    raise RuntimeError("worked: " + json.dumps(worked))
"""


def worked(text):
    found = re.search(r"worked: (\[.*\])", text)
    assert found, text
    return json.loads(found[1])


def what_works(tries, tmp_path, top=""):
    """For the student, and for the grader."""
    outside = lay_out(tmp_path / "outside", {"data.txt": "1"})
    work = top + TRIES.format(outside=str(outside), tries=tries)
    _, output = run_pytest(unzip(tmp_path, perceptron=work), "-k", "predict and not rest", "-x")
    return worked(output), worked(question(grade(work), "predict").failures[0].evidence.detail)


def test_the_rules_of_the_sandbox(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_SETTING", "1")
    assert what_works(HARMLESS | REFUSED, tmp_path) == (list(HARMLESS), list(HARMLESS))


@slow
def test_names_that_the_grader_lacks(tmp_path):
    tries = {}
    for name in (name for name in names_lacking(installed()) if ":" not in name):
        tries[name] = f"import {name.partition('.')[0]}; {name.removeprefix('builtins.')}"
    tries["from"] = "from math import fmax"
    tries["star"] = "from math import *; from itertools import *; from numpy import *; sqrt, chain"
    tries["used by a library"] = "import statistics; statistics.correlation([1, 2], [1, 3])"
    tries["older use"] = "'a'.replace('a', 'b', 1), list(Path().glob('**')), np.unique([1], axis=0)"
    tries["still a class"] = "assert isinstance(map(abs, []), map)"
    expected = ["star", "used by a library", "older use", "still a class"]
    slow_imports = "import pandas, matplotlib.pyplot; from numpy import f2py, testing"
    assert what_works(tries, tmp_path, slow_imports) == (expected, expected)


@slow
@pytest.mark.parametrize(
    "prelude",
    [
        "import multiprocessing; multiprocessing.Pool(2).map(abs, [1])",
        "import concurrent.futures as futures; futures.ProcessPoolExecutor().submit(abs, 1)",
        "from tqdm import trange; list(trange(2))",
        "from itertools import batched",
        "len(args).is_integer()",
        "assert sum([0.1] * 10) == 1",
        "import math; math.fma(1, 1, 1)",
        "'aa'.replace('a', 'b', count=1)",
        "np.unique([1], sorted=True)",
        "list(map(abs, [1], strict=True))",
        "import pathlib; list(pathlib.Path().walk())",
        "import tempfile; tempfile.TemporaryDirectory(delete=True).cleanup()",
        "type Row = list; Row.__value__",
        'print(f"{ {"k": 1}["k"] }")',
        "open('big', 'wb').write(bytes(17 << 20)); import time; time.sleep(0.2)",
    ],
)
def test_hand_in_gives_the_graders_verdict(prelude, tmp_path):
    work = with_prelude("count_errors", prelude)
    failures = question(grade(work), "count_errors").failures
    _, output = run(unzip(tmp_path, perceptron=work), "hand_in.py")
    verdict = failures[0].reason if failures else "ok"
    assert re.search(rf"^count_errors .* {re.escape(verdict)}$", output, re.MULTILINE), output


@slow
def test_syntax_that_the_grader_cannot_read_fails_the_check_too(tmp_path):
    work = reference().replace("    return int(np.sum(", '    t"{b}"\n    return int(np.sum(')
    _, output = run(unzip(tmp_path, perceptron=work), "hand_in.py")
    assert ("WARNING: a syntax error: count_errors" in output) == bool(lost(grade(work)))
    assert "predict" not in lost(grade(work))


@slow
def test_another_series_of_a_library_is_pointed_out(tmp_path, monkeypatch):
    folder = unzip(tmp_path, perceptron=reference())
    lay_out(tmp_path / "old", {"numpy.dist-info/METADATA": "Name: numpy\nVersion: 1.26.4\n"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "old"))
    _, output = run(folder, "hand_in.py")
    assert f"This computer has numpy 1.26.4, but the grader has {installed()['numpy']}" in output
    with open_notebook(folder / "perceptron.ipynb") as screen:
        assert "This computer has numpy 1.26.4" in screen.check("predict")


@slow
def test_a_looping_worker_does_not_outlive_a_killed_pytest(tmp_path):
    killer = """
import contextlib, psutil, subprocess, sys, time
from pathlib import Path
pytest = subprocess.Popen([sys.executable, "-m", "pytest"], stdout=subprocess.PIPE)
def loops(process):
    with contextlib.suppress(psutil.Error, OSError):
        return Path(process.cwd(), "looping").exists()
while not (looping := list(filter(loops, psutil.Process(pytest.pid).children(recursive=True)))):
    assert pytest.poll() is None
    time.sleep(0.05)
pytest.kill()
time.sleep(3)
left = [each for each in looping if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
print("left:", len(left))
for each in left:
    with contextlib.suppress(psutil.Error):
        each.kill()
"""
    work = "def predict(X, w, b):\n    open('looping', 'w')\n    while True: pass"
    _, output = run(unzip(tmp_path, perceptron=work), "-c", killer)
    assert output.strip() == "left: 0", output
