"""Times the real commands on a large invented class: a regrade with nothing new, and an export.

Run: python benchmarks/gradebook.py
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from autograder.course import find_course
from autograder.gradebook.records import Grading
from autograder.gradebook.store import open_store

REGRADED, EXPORTED, ASSIGNMENTS, RUNS = 1000, 1100, 10, 3


def run(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds on the clock and of CPU, from the start of Python."""
    start, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "autograder", *arguments]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def report(title: str, folder: Path, *arguments: str) -> None:
    clock, cpu = min(run(folder, *arguments) for _ in range(RUNS))
    print(f"{title}: {clock:.2f} s ({cpu:.2f} s of CPU), best of {RUNS}")


def invent_class(folder: Path, size: int) -> None:
    """A Canvas sheet, and a download in which every file differs.

    One submission is really graded. The others are filed with its result, to save minutes.
    """
    source = (find_course().root / "solutions/perceptron/reference.py").read_bytes()
    titles = ["perceptron", *(f"copy_{n}" for n in range(1, ASSIGNMENTS))]
    lines = [
        f"Student,ID,SIS User ID,SIS Login ID,Section,{','.join(f'{t} (1)' for t in titles)}",
        f"    Points Possible,,,,{',100.00' * ASSIGNMENTS}",
        *(f'"Invented, No{n}",{n + 1000},{n:08},s{n},A{"," * ASSIGNMENTS}' for n in range(size)),
    ]
    (folder / "class").mkdir(parents=True)
    (folder / "roster.csv").write_text("\n".join(lines))
    (folder / "1000.py").write_bytes(source)
    run(folder, "grade", "perceptron", "1000.py", "--roster", "roster.csv")
    with open_store(folder / "grades") as store, store.transaction():
        result, outline = store.result(1), store.setup.outlines["perceptron"]
        for n in range(size):
            own = source + f"# {n}\n".encode()
            (folder / f"class/inventedno{n}_{n + 1000}_{n + 5000}_work.py").write_bytes(own)
            store.add_result(Grading.of(result, outline, store.add_files({"work.py": own})), result)
    run(folder, "grade", "perceptron", "class")


def copy_assignment(folder: Path) -> None:
    with open_store(folder / "grades") as store, store.transaction():
        attempts, gradings, result = store.attempts(), store.gradings(), store.result(1)
        for name in (f"copy_{n}" for n in range(1, ASSIGNMENTS)):
            outline = store.setup.outlines["perceptron"]
            store.setup.outlines[name] = replace(outline, name=name, title=name)
            for attempt in attempts:
                store.add_attempt(replace(attempt, assignment=name))
            for grading in gradings.values():
                store.add_result(replace(grading, assignment=name), result)
        store.save_setup()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        invent_class(folder := Path(scratch, "regrade"), REGRADED)
        report(f"Regrade {REGRADED:,} unchanged", folder, "grade", "perceptron", "class")
        invent_class(folder := Path(scratch, "export"), EXPORTED)
        copy_assignment(folder)
        title = f"Export {EXPORTED:,} students by {ASSIGNMENTS} assignments"
        report(title, folder, "export", "canvas", "--into", "roster.csv")


if __name__ == "__main__":
    main()
