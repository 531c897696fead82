"""How long a student waits for `pytest`: python benchmarks/student.py [ASSIGNMENT ...]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.course import find_course
from autograder.release import handout

RUNS = 5
PYTHON = os.environ.get("STUDENT_PYTHON", sys.executable)


def median_seconds(folder: Path, expected_code: int) -> float:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    times = []
    for _ in range(1 + RUNS):
        start = time.perf_counter()
        done = subprocess.run(
            [PYTHON, "-m", "pytest"], cwd=folder, env=environment, capture_output=True
        )
        times.append(time.perf_counter() - start)
        assert done.returncode == expected_code, done.stdout.decode()
    return statistics.median(times[1:])  # the first run compiles the package


def main() -> None:
    course = find_course()
    print(f"{'Seconds':<18}{'skeleton':>10}{'finished':>10}")
    for name in sys.argv[1:] or course.names:
        assignment = course.assignment(name)
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for path, data in handout.build(assignment).items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)
            skeleton = median_seconds(folder, expected_code=1)
            (folder / f"{name}.py").write_bytes(assignment.modules.sources["reference"][1])
            print(f"{name:<18}{skeleton:>10.2f}{median_seconds(folder, expected_code=0):>10.2f}")


if __name__ == "__main__":
    main()
