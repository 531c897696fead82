"""Time every command from start to end, and see how grading grows."""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from autograder.course import find_course
from autograder.course.planning import make_plan
from autograder.demo import MISBEHAVIOUR, Inventor
from autograder.grading.staff import staff_marker
from autograder.worker.spawn import Spawner
from benchmarks.measure import grade, run
from benchmarks.students import write_class

SEED = 2


def small_commands(folder: Path) -> None:
    course = find_course()
    (folder / "right.py").write_bytes(
        course.assignment("perceptron").modules.sources["reference"][1]
    )
    print("Commands, on two cores (median of 3)")
    for number, command in enumerate(
        [
            "--help",
            "check right.py",
            "check right.py --hidden",
            "grade perceptron right.py --out out{}",
            "audit --quick",
            "release perceptron",
        ]
    ):
        words = [command.format(f"{number}-{repeat}").split() for repeat in range(3)]
        times = [run("autograder", *each, cwd=folder, cores=2).seconds for each in words]
        print(f"  {command.partition(' --out')[0]:<30}{statistics.median(times):6.2f} s")


def growth(folder: Path) -> None:
    print("perceptron on two cores, with its memory watched: students, time, peak memory")
    for size in (30, 300, 3000):
        submissions = write_class(folder / str(size), "perceptron", size, SEED)
        cost = grade("perceptron", submissions, cores=2, memory=True)
        print(f"  {size:5}{cost.seconds:8.1f} s{cost.megabytes:6.0f} MB", flush=True)


def spawned_workers(folder: Path) -> None:
    """As on macOS, but for `sandbox-exec`."""
    assignment = find_course().assignment("perceptron")
    files = list(write_class(folder / "class", "perceptron", 20, SEED).iterdir())
    marker = staff_marker(assignment, make_plan(assignment), Spawner(reuse=False))
    with contextlib.closing(marker):
        for _ in range(2):  # the first round also runs the known mistakes
            start = time.perf_counter()
            for file in files:
                marker.mark({file.name: file.read_bytes()})
    seconds = (time.perf_counter() - start) / len(files)
    print(f"With a new process for each worker: {seconds:.2f} s a student")


def endless_loops(folder: Path) -> None:
    submissions = write_class(folder / "loops", "perceptron", 100, SEED, notebooks=False)
    plain = grade("perceptron", submissions).seconds
    inventor = Inventor(find_course().assignment("perceptron"), SEED)
    for file in sorted(submissions.iterdir())[::10]:
        file.write_text(inventor.with_scratch(inventor.with_body(MISBEHAVIOUR["loops"])))
    looping = grade("perceptron", submissions).seconds
    timeouts = "each has one endless function, which a later one may call"
    print(
        f"100 students on one core: {plain:.1f} s; with 10 who loop ({timeouts}): {looping:.1f} s"
    )


def main() -> None:
    for part in (small_commands, endless_loops, spawned_workers, growth):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
