"""The oracle: which answers are right under real Python or IPython. It knows nothing of the grader.

A server imports the slow libraries once, and forks for each run.
"""

import contextlib
import copy
import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import types
from pathlib import Path
from typing import NamedTuple

import numpy as np

LIBRARIES = ["IPython.core.interactiveshell", "matplotlib.pyplot", "pandas", "tqdm.auto"]

# Arguments, and the right answer. The scores include 0 and ±0.25, so that any threshold shows.
W, X = np.array([1.0, -1.0]), np.array([[1.0, 1.0], [1.25, 1.0], [1.0, 1.25], [3.0, 0.0]])
PROBES = {
    "predict": [((X, W, 0.0), [-1, 1, -1, 1]), ((X, W, -4.0), [-1, -1, -1, -1])],
    "update": [
        ((W, 0.0, X[0], 1), [2, 0, 1]),
        ((W, 0.0, X[1], 1), [1, -1, 0]),
        ((W, 0.0, X[1], -1), [-0.25, -2, -1]),
    ],
    "predict_one_vs_rest": [((X, np.eye(2), np.zeros(2)), [0, 0, 1, 0])],
}


class Verdict(NamedTuple):
    right: set  # the questions that are right at some moment that counts
    finished: bool  # whether the script, or the notebook's last cell, ran to its end


class RealPython(contextlib.AbstractContextManager):
    def __init__(self):
        self.server = subprocess.Popen(
            [sys.executable, "-B", "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | dict(MPLBACKEND="agg", OPENBLAS_NUM_THREADS="1"),
        )

    def __exit__(self, *exception):
        self.server.communicate()

    def judge(self, files, name):
        """Runs the file `name`, with the other files beside it."""
        if name.endswith(".py"):
            return self.run(files, name, None)
        cells = [cell for cell in json.loads(files[name])["cells"] if cell["cell_type"] == "code"]
        verdict = self.run(files, name, [cell["source"] for cell in cells])
        # A cell that the student never ran was no part of what they saw working.
        ran = [cell["source"] for cell in cells if cell["execution_count"]]
        if 0 < len(ran) < len(cells):
            verdict.right.update(self.run(files, name, ran).right)
        return verdict

    def run(self, files, name, cells):
        with tempfile.TemporaryDirectory() as home:
            for path, content in files.items():
                file = Path(home, "work", path)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            print(json.dumps([home, name, cells]), file=self.server.stdin, flush=True)
            status = self.server.stdout.readline().strip()
            assert status == "0", f"the oracle failed, with status {status!r}"
            right, finished = json.loads(Path(home, "verdict.json").read_text())
        return Verdict(set(right), finished)


def is_right(question, namespace):
    try:
        return all(
            np.hstack(namespace[question](*copy.deepcopy(arguments))).tolist() == expected
            for arguments, expected in PROBES[question]
        )
    except Exception:
        return False


def right_in(namespace):
    return [question for question in PROBES if is_right(question, namespace)]


def run_script(name):
    """As `python -i FILE` leaves things: at the end, or wherever the script stopped."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = os.path.abspath(name)
    sys.argv = [name]
    sys.path.insert(0, os.getcwd())
    try:
        exec(compile(Path(name).read_bytes(), name, "exec"), vars(main))
    except (Exception, SystemExit):
        return right_in(vars(main)), False
    return right_in(vars(main)), True


def run_notebook(cells):
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Shell(InteractiveShell):
        def enable_gui(self, gui=None):
            """%matplotlib asks for an event loop, and there is no screen."""

        def showtraceback(self, *args, **kwargs):
            """Nobody reads it, and it is slow to format."""

    shell = Shell.instance(config=Config(HistoryManager=Config(enabled=False)))
    sys.path.insert(0, "")
    right_when_checked = []

    class Notebook:
        """In place of Otter's, which would ask the grader."""

        def check(self, question):
            if is_right(question, shell.user_ns):
                right_when_checked.append(question)

    sys.modules["otter"] = types.SimpleNamespace(Notebook=Notebook)
    for cell in cells:
        importlib.invalidate_caches()  # cells follow each other faster than a folder's clock ticks
        finished = shell.run_cell(cell).success
    return right_when_checked + right_in(shell.user_ns), finished


def run_in_child(home, name, cells):
    signal.alarm(60)
    os.chdir(Path(home, "work"))
    os.environ.update(HOME=home, IPYTHONDIR=home)
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(silence, stream)
    verdict = run_script(name) if cells is None else run_notebook(cells)
    Path(home, "verdict.json").write_text(json.dumps(verdict))


def serve():
    for library in LIBRARIES:
        importlib.import_module(library)
    for request in sys.stdin:
        if child := os.fork():
            print(os.waitpid(child, 0)[1], flush=True)
            continue
        try:
            run_in_child(*json.loads(request))
            os._exit(0)
        finally:
            os._exit(1)


if __name__ == "__main__":
    serve()
