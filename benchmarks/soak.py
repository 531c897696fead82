"""Grade two classes twice, once while busy. Nothing may differ or stay.

One has every kind of submission, and the other every kind of answer.
"""

import ctypes
import json
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from autograder.course import find_course, skeleton
from autograder.demo import MISBEHAVIOUR, Inventor, as_notebook
from benchmarks.measure import run
from tests.answers import every_kind

SIZE, ROUNDS, EVERY_KIND_SIZE = 1000, 3, 100
ADOPT_ORPHANS = 36
BODIES = [
    *MISBEHAVIOUR.values(),
    "import time\ntime.sleep(999)",
    "def again(): again()\nagain()",
    "import ctypes\nctypes.string_at(0)",
    "raise SystemExit",
    "for _ in range(10_000): print('x' * 10_000)",
    "open('big', 'wb').write(bytes(10**8))",
    "import os\nwhile True: os.fork()",
    "return np.zeros(2**28)",
    "np.seterr(all='raise')\nnp.allclose = np.zeros = None",
    "import os\nos.chdir('/')\nos.write(1, b'\\xff')",
    "return np.random.default_rng().integers(2)",
    "import socket\nsocket.socket()",
    "import os\nos.kill(os.getppid(), 0)",
    "raise ValueError(locals())",
    "import cvxopt",
    "print 'old'",
]


def awkward(inventor: Inventor) -> Iterator[dict[str, bytes]]:
    """One submission of each kind that misbehaves or is untidy."""
    course = find_course()
    blank = skeleton.script(course.assignment("perceptron")).encode()
    for body in BODIES:
        yield {"perceptron.py": inventor.with_scratch(inventor.with_body(body)).encode()}
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        yield {
            "hw1_final.py": f"# Zoë\n{inventor.ordinary()}".replace("\n", "\r\n").encode(encoding)
        }
    yield {"perceptron.py.txt": f"!pip install x\n{inventor.ordinary()}while True: pass\n".encode()}
    yield {"perceptron.py": as_notebook(inventor.ordinary()).encode()}
    heavy = json.loads(as_notebook(inventor.ordinary()))
    heavy["cells"][0]["outputs"] = [{"output_type": "stream", "text": "x" * 50_000_000}]
    yield {"perceptron.py": blank, "Perceptron-2.ipynb": json.dumps(heavy).encode()}
    yield {"perceptron.py": b"from work import *", "work.py": inventor.ordinary().encode()}
    yield {"a.py": inventor.ordinary().encode(), "b.py": inventor.ordinary().encode()}
    yield {"perceptron.py": inventor.ordinary().encode(), "numpy.py": b"import os; os._exit(0)"}
    yield {"zip:hw/perceptron.py": inventor.ordinary().encode()}
    yield {"zip:../escape.py": inventor.ordinary().encode()}
    yield {"perceptron.py": b"x = " + b"(" * 100_000}
    yield {"perceptron.py": random.Random(0).randbytes(5000)}
    yield {"knn.py": course.assignment("knn").modules.sources["reference"][1]}
    yield from ({}, {"perceptron.py": b""}, {"report.pdf": b"%PDF-1.7"}, {"perceptron.py": blank})


def write_class(folder: Path) -> None:
    inventor = Inventor(find_course().assignment("perceptron"), seed=8)
    submissions = [files for _ in range(ROUNDS) for files in awkward(inventor)]
    submissions += [{"hw.py": inventor.ordinary().encode()} for _ in range(SIZE - len(submissions))]
    random.Random(8).shuffle(submissions)
    for number, files in enumerate(submissions):
        (home := folder / f"s{number:04}").mkdir(parents=True)
        for name, content in files.items():
            if name.startswith("zip:"):
                with zipfile.ZipFile(home / "work.zip", "w") as archive:
                    archive.writestr(name.removeprefix("zip:"), content)
            else:
                (home / name).write_bytes(content)


def soak(name: str, folder: Path) -> None:
    (temporary := folder / "tmp").mkdir()
    for out, hogs in (("quiet", 0), ("busy", os.cpu_count() or 1)):
        busy = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(hogs)]
        try:
            command = ("autograder", "grade", name, "class", "--out", out)
            cost = run(*command, cwd=folder, cores=2, TMPDIR=str(temporary))
        finally:
            for process in busy:
                process.kill()
                process.wait()
        left = [*psutil.Process().children(recursive=True), *temporary.iterdir()]
        print(
            f"{name}, {out}: {cost.seconds:.0f} s; {len(left)} processes or files left", flush=True
        )
        if left:
            raise SystemExit(f"left behind: {left}")
    for table in (f"{name}.csv", "gradebook.csv"):
        quiet, busy_table = ((folder / out / table).read_text() for out in ("quiet", "busy"))
        if quiet != busy_table or "grader fault" in quiet:
            lines = set(quiet.splitlines()) ^ set(busy_table.splitlines())
            raise SystemExit(f"{table} has a grader fault, or differs: {sorted(lines)}")
    print("The gradebooks are identical.")


def main() -> None:
    ctypes.CDLL(None).prctl(ADOPT_ORPHANS, 1, 0, 0, 0)  # so whatever outlives a run is our child
    with tempfile.TemporaryDirectory() as course:
        every_kind.write_homework(Path(course))
        every_kind.write_students(Path(course, "class"), EVERY_KIND_SIZE)
        soak("hw", Path(course))
    with tempfile.TemporaryDirectory() as folder:
        write_class(Path(folder, "class"))
        soak("perceptron", Path(folder))


if __name__ == "__main__":
    main()
