"""Times `return` on an invented class, and `pull` and `push` against the tests' Canvas.

Run: python -m benchmarks.returning
"""

import os
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.gradebook import report, run
from benchmarks.students import write_class
from tests.returning.loopback import TOKEN, LoopbackCanvas

STUDENTS = 300


def measure(folder: Path, canvas: LoopbackCanvas, notebooks: bool) -> None:
    work = write_class(folder / "class", "perceptron", STUDENTS, 1, notebooks)
    for user, file in zip(canvas.students, sorted(work.iterdir())):
        canvas.hand_in(user, {f"work{file.suffix}": file.read_text("utf-8")})
    run(folder, "pull", "perceptron", "--no-diagnose", "--url", canvas.url())
    print(f"{STUDENTS} {'notebooks' if notebooks else 'scripts'}")
    report("return", folder, "return", "perceptron")
    report("pull, with nothing new", folder, "pull", "perceptron", "--no-diagnose")
    canvas.log.clear()
    clock, cpu = run(folder, "push", "perceptron", "--yes")
    print(f"push: {clock:.2f} s ({cpu:.2f} s of CPU), {len(canvas.log):,} requests")
    report("push, with nothing new", folder, "push", "perceptron")


def main() -> None:
    os.environ |= {"CANVAS_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
    students = {1000 + number: f"Invented, No{number}" for number in range(STUDENTS)}
    for notebooks in (False, True):
        with tempfile.TemporaryDirectory() as scratch, closing(LoopbackCanvas(students)) as canvas:
            canvas.page_size = 100
            measure(Path(scratch), canvas, notebooks)


if __name__ == "__main__":
    main()
