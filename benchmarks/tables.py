"""The notebook homework `examples/wine` beside `otter run`, and a large table across the wall."""

import json
import random
import resource
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import nbformat
import psutil

from autograder.course import find_course
from autograder.grading.staff import open_marker
from benchmarks.measure import run

CLASS, SAMPLE, ROWS = 300, 4, 100_000
EXAMPLE = Path(__file__).parent.parent / "examples/wine"

# What a student may write in place of the reference's words.
SLIPS = [
    ("wines.dropna()", "wines.fillna(0)"),
    ("clean.groupby", "wines.groupby"),
    (">= 13.05", "> 13.05"),
    ("spread > 1", "spread < 1"),
    ("table.std()", "table.std(ddof=0)"),
    ("StandardScaler(), ", ""),
]
LOOKS = [
    "clean.describe()",
    "print(clean.shape)",
    'import matplotlib.pyplot as plt\nplt.scatter(clean["alcohol"], clean["hue"])\nplt.show()',
    'clean["proline"].hist()',
]
# The same checks as an Otter user would write them, with their points.
OTTER_TESTS = {
    "clean": {"pd.testing.assert_frame_equal(clean, RIGHT)": 1},
    "profile": {"pd.testing.assert_frame_equal(profile, PROFILE)": 2},
    "strong_share": {'assert np.isclose(strong_share, (RIGHT["alcohol"] >= 13.05).mean())': 1},
    "wide": {'assert set(wide) == {"magnesium", "flavanoids", "colour", "proline"}': 1},
    "standardise": {
        "assert np.allclose(standardise(NEW[:3]), scaled(NEW[:3]))": 1,
        "assert np.allclose(standardise(NEW), scaled(NEW))": 2,
    },
    "needs_scaling": {'assert needs_scaling == "nearest neighbours"': 1},
    "model": {
        'assert set(model.predict(RIGHT.drop(columns="cultivar"))) <= {"A", "B", "C"}': 1,
        'assert np.mean(model.predict(NEW) == UNSEEN["cultivar"]) >= 0.9': 5,
    },
}
OTTER_FILE = """
from otter.test_files import test_case
import numpy as np, pandas as pd
OK_FORMAT = False
name = {name!r}
RIGHT, UNSEEN = pd.read_csv("wines.csv").dropna(), pd.read_csv("unseen.csv")
PROFILE = RIGHT.groupby("cultivar")[["alcohol", "proline"]].mean()
NEW = UNSEEN.drop(columns="cultivar")
scaled = lambda table: (table - table.mean()) / table.std()
"""
OTTER_CASE = "@test_case(points={points})\ndef test_{number}({name}):\n    {line}\n"

LARGE = f"""
import numpy as np, pandas as pd
rng = np.random.default_rng(0)
large = pd.DataFrame(dict(
    name=[f"row {{i}}" for i in range({ROWS})],
    kind=pd.Categorical(rng.choice(["a", "b", "c"], {ROWS})),
    day=pd.date_range("2020-01-01", periods={ROWS}, freq="min"),
    count=rng.integers(0, 100, {ROWS}),
    size=np.where(rng.random({ROWS}) < 0.1, np.nan, rng.normal(size={ROWS})),
))
"""
LARGE_CHECK = """
from autograder.authoring import check, table
@check("large", points=1, judge=table({options}))
def is_right():
    "Is right."
"""


def write_notebooks(folder: Path) -> Path:
    """Each looks at its data twice. Every other one makes a mistake."""
    folder.mkdir()
    chance = random.Random(1)
    for number in range(CLASS):
        notebook = nbformat.read(EXAMPLE / "solutions/wine/reference.ipynb", 4)
        for cell in notebook.cells if number % 2 else ():
            cell.source = cell.source.replace(*SLIPS[number // 2 % len(SLIPS)])
        for look in [*chance.sample(LOOKS, 2), f"student = {number}"]:
            notebook.cells.insert(chance.randint(2, 7), nbformat.v4.new_code_cell(look))
        nbformat.write(notebook, folder / f"s{number:04}.ipynb")
    return folder


def write_otter_tests(folder: Path) -> None:
    (folder / "tests").mkdir(parents=True)
    for name, lines in OTTER_TESTS.items():
        cases = [
            OTTER_CASE.format(points=points, number=number, name=name, line=line)
            for number, (line, points) in enumerate(lines.items())
        ]
        (folder / "tests" / f"{name}.py").write_text(OTTER_FILE.format(name=name) + "".join(cases))
    for data in EXAMPLE.rglob("*.csv"):
        shutil.copy(data, folder)
    run("otter", "generate", "wines.csv", "unseen.csv", cwd=folder)


def beside_otter(folder: Path) -> None:
    course, otter = folder / "course", folder / "otter"
    run("autograder", "init", course, "--empty", cwd=folder)
    shutil.copytree(EXAMPLE, course, dirs_exist_ok=True)
    submissions = write_notebooks(folder / "class")
    write_otter_tests(otter)
    command = "autograder", "grade", "wine", submissions
    ours = _cost(lambda: run(*command, "--no-diagnose", cwd=course))
    diagnosis = run(*command, cwd=course, cores=2).seconds / CLASS
    theirs = []
    for number, file in enumerate(sorted(submissions.iterdir())[:SAMPLE]):
        words = "otter", "run", "-a", "autograder.zip", file
        theirs.append(_cost(lambda words=words: run(*words, cwd=otter)))
        # A peer that did not run the checks would look quick.
        tests = json.loads((otter / "results.json").read_text())["tests"]
        score = sum(test.get("score", 0) for test in tests)
        if not (0 < score < 15 if number % 2 else score == 15):
            raise SystemExit(f"Otter gives {file.name} {score} of 15")
    print(f"Per student, on one core ({CLASS} students; {SAMPLE} of them for Otter)")
    for clock, mine, other in zip(("wall", "CPU"), ours, map(statistics.mean, zip(*theirs))):
        mine /= CLASS
        print(f"  {clock:<5}numgrade {mine * 1000:.0f} ms, otter run {other * 1000:.0f} ms", end="")
        print(f": {other / mine:.0f}x")
    print(f"  diagnosis, on two cores: {diagnosis * 1000:.0f} ms")


def _cost(action: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU in the processes that it starts and waits for."""
    start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    action()
    return time.perf_counter() - start, sum(
        resource.getrusage(resource.RUSAGE_CHILDREN)[:2]
    ) - before


def large_table(course: Path) -> None:
    run("autograder", "init", course, "--empty", cwd=course.parent)
    print(f"A submission that makes a table of {ROWS:,} rows, read, run and judged (best of 3)")
    for number, (side, options) in enumerate(
        (side, options) for side in ("hidden", "public") for options in ("", "any_order=True")
    ):
        public, secret = (course / top / f"t{number}" for top in ("assignments", "solutions"))
        public.mkdir(parents=True), secret.mkdir()
        (public / "settings.toml").write_text('title = "Large"')
        (secret / "reference.py").write_text(LARGE)
        checks = (secret if side == "hidden" else public) / f"{side}.py"
        checks.write_text(LARGE_CHECK.format(options=options))
        with open_marker(find_course(course).assignment(public.name)) as marker:
            times = []
            for _ in range(3):
                start = _cpu_so_far()
                (question,) = marker.mark({"work.py": LARGE.encode()}).questions
                times.append(_cpu_so_far() - start)
                assert question.score == 1
        print(f"  {side:<7}table({options}): {min(times):.2f} s of CPU")


def _cpu_so_far() -> float:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(member.cpu_times()[:4]) for member in family)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        large_table(Path(name, "large"))
        beside_otter(Path(name))
