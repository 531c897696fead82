"""Times `return` on an invented class, as each kind of file that Canvas can need.

Run: python -m benchmarks.returning
"""

import tempfile
from pathlib import Path

from benchmarks.gradebook import report, run
from benchmarks.measure import write_class

STUDENTS = 300
NAMES = {
    "Moodle": "Invented {0}_{0}_assignsubmission_file_work{1}",
    "Canvas": "invented_{0}_9{0}_work{1}",
}


def main() -> None:
    for lms, notebooks in [("Moodle", False), ("Canvas", False), ("Canvas", True)]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            work = write_class(folder / "class", "perceptron", STUDENTS, 1, notebooks)
            for number, file in enumerate(sorted(work.iterdir()), 1000):
                file.rename(work / NAMES[lms].format(number, file.suffix))
            run(folder, "grade", "perceptron", "class")
            kind = "notebooks" if notebooks else "scripts"
            report(f"Return {STUDENTS} {kind} to {lms}", folder, "return", "perceptron")


if __name__ == "__main__":
    main()
