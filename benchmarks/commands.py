"""Time every command from start to end, and see how grading grows."""

import statistics
import tempfile
from pathlib import Path

from autograder.course import find_course
from autograder.demo import MISBEHAVIOUR, Inventor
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
    print("perceptron: students, cores, time, peak memory")
    for size, cores in ((30, 2), (300, 2), (3000, 2)):
        submissions = write_class(folder / f"{size}-{cores}", "perceptron", size, SEED)
        seconds = grade("perceptron", submissions, cores).seconds
        # Watching memory takes time, so it gets a run of its own.
        watched = size > 30 and cores == 2 and grade("perceptron", submissions, cores, memory=True)
        print(
            f"  {size:5}{cores:3}{seconds:8.1f} s"
            + (f"{watched.megabytes:6.0f} MB" if watched else "")
        )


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
    for part in (small_commands, endless_loops, growth):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
