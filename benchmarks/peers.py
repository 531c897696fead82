"""One class and one set of cases, graded on one core by numgrade, pytest, Otter and a bare loop."""

import json
import pickle
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from autograder.course import find_course
from autograder.course.planning import make_plan
from benchmarks.measure import grade, run, write_class

CLASS, SAMPLE = 300, 10

PYTEST = """
import runpy, os, ordinary, pytest
namespace = runpy.run_path(os.environ["SUBMISSION"])

@pytest.mark.parametrize("name", ordinary.checks)
def test(name):
    ordinary.run_check(name, namespace)
"""
OTTER_FILE = "from otter.test_files import test_case\nOK_FORMAT = False\nname = {question!r}\n"
OTTER_CASE = """
@test_case(points=1)
def test_{name}(env):
    import ordinary
    ordinary.run_check({name!r}, env)
"""
FLOOR = """
import contextlib, ordinary, pathlib, runpy, sys
for file in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    namespace = runpy.run_path(str(file))
    for name in ordinary.checks:
        with contextlib.suppress(Exception):
            ordinary.run_check(name, namespace)
"""


def write_ordinary_tests(folder: Path) -> int:
    """The peers get the cases and answers ready-made. Returns the number of checks."""
    assignment = find_course().assignment("perceptron")
    checks = {}
    (folder / "tests").mkdir()
    for question in make_plan(assignment).questions:
        text = OTTER_FILE.format(question=question.name)
        for check, cases in question.by_check():
            ordered = [
                ({n: c.arguments[n] for n in c.passed if n in c.arguments}, c.expected)
                for c in cases
            ]
            module = "public" if cases[0].public else "hidden"
            checks[check.name] = module, question.name, bool(question.packages), ordered
            text += OTTER_CASE.format(name=check.name)
        (folder / "tests" / f"{question.name}.py").write_text(text)
    (folder / "cases.pickle").write_bytes(pickle.dumps((assignment.modules.sources, checks)))
    shutil.copy(Path(__file__).with_name("ordinary.py"), folder)
    (folder / "test_perceptron.py").write_text(PYTEST)
    (folder / "floor.py").write_text(FLOOR)
    return len(checks)


def main(seed: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        submissions = write_class(folder / "class", "perceptron", CLASS, seed)
        count = write_ordinary_tests(folder)
        run("otter", "generate", cwd=folder)
        times: dict[str, list[float]] = {"pytest": [], "otter run": []}
        for file in sorted(submissions.iterdir())[:SAMPLE]:
            options = (
                "-q",
                "--junitxml=pytest.xml",
                "-p",
                "no:cacheprovider",
                "test_perceptron.py",
            )
            plain = dict(SUBMISSION=str(file), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
            times["pytest"].append(run("pytest", *options, cwd=folder, **plain).seconds)
            otter = ("otter", "run", "-a", "autograder.zip", file)
            times["otter run"].append(run(*otter, cwd=folder, PYTHONPATH=name).seconds)
            # A peer that did not run the checks would look quick.
            failed = (folder / "pytest.xml").read_text().count("<failure")
            results = json.loads((folder / "results.json").read_text())["tests"]
            if sum(test.get("score", 0) for test in results) != count - failed or failed == count:
                raise SystemExit(f"pytest and Otter disagree about {file.name}")
        ours = grade("perceptron", submissions).seconds / CLASS
        floor = run("python", "floor.py", submissions, cwd=folder).seconds / CLASS
    print(f"Per student, on one core ({CLASS} students; {SAMPLE} of them for pytest and Otter)")
    rows = {"numgrade": ours, "no isolation": floor} | {
        k: statistics.mean(v) for k, v in times.items()
    }
    for label, seconds in rows.items():
        print(f"  {label:<14}{seconds * 1000:8.1f} ms{seconds / ours:8.1f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
