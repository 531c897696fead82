"""One class and one set of cases, graded on one core by numgrade, pytest and Otter.

python -m benchmarks.peers [ASSIGNMENT ...]
"""

import csv
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import cloudpickle

from autograder.authoring.modules import PREFIX
from autograder.course import find_course
from autograder.course.planning import make_plan
from benchmarks.measure import run
from benchmarks.students import write_class

CLASS, FOR_PYTEST, FOR_OTTER, SEED = 300, 15, 5, 11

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


def write_ordinary_tests(folder: Path, name: str) -> int:
    """The peers get the cases and answers ready-made. Returns the number of checks."""
    checks = {}
    (folder / "tests").mkdir()
    for question in make_plan(find_course().assignment(name)).questions:
        text = OTTER_FILE.format(question=question.name)
        for check, cases in question.by_check():
            checks[check.name] = check, question.is_costly, list(map(_ready_made, cases))
            text += OTTER_CASE.format(name=check.name)
        (folder / "tests" / f"{question.name}.py").write_text(text)
    for module in [each for key, each in sys.modules.items() if key.startswith(PREFIX)]:
        cloudpickle.register_pickle_by_value(module)
    (folder / "cases.pickle").write_bytes(cloudpickle.dumps(checks))
    shutil.copy(Path(__file__).with_name("ordinary.py"), folder)
    (folder / "test_work.py").write_text(PYTEST)
    run("otter", "generate", cwd=folder)
    return len(checks)


def _ready_made(case) -> tuple:
    leading, _ = case.split({name: name for name in case.arguments})
    in_order = {name: case.arguments[name] for name in leading} | case.arguments
    return in_order, leading, set(case.others) - set(case.arguments), case.expected


def peers(folder: Path, name: str) -> tuple[float, float]:
    """Seconds a student for pytest and Otter. They get scripts, which cost them the least."""
    count, times = write_ordinary_tests(folder, name), ([], [])
    scripts = sorted(write_class(folder / "scripts", name, FOR_PYTEST, SEED, False).iterdir())
    for number, file in enumerate(scripts):
        command = "pytest", "-q", "--junitxml=pytest.xml", "-p", "no:cacheprovider", "test_work.py"
        plain = dict(SUBMISSION=str(file), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        times[0].append(run(*command, cwd=folder, **plain).seconds)
        # A peer that did not run the checks would look quick.
        passed = count - (folder / "pytest.xml").read_text().count("<failure")
        if passed < count / 3:
            raise SystemExit(f"pytest passes only {passed} checks of {file.name}")
        if number < FOR_OTTER:
            command = "otter", "run", "-a", "autograder.zip", file
            times[1].append(run(*command, cwd=folder, PYTHONPATH=str(folder)).seconds)
            results = json.loads((folder / "results.json").read_text())["tests"]
            if sum(test.get("score", 0) for test in results) != passed:
                raise SystemExit(f"pytest and Otter disagree about {file.name}")
    return statistics.mean(times[0]), statistics.mean(times[1])


def require_graded(grades: Path) -> None:
    """We too would look quick if we did not run the checks."""
    with grades.open(encoding="utf-8-sig") as file:
        shares = [float(row["raw score"] or 0) / float(row["max"]) for row in csv.DictReader(file)]
    if len(shares) != CLASS or statistics.mean(shares) < 1 / 3:
        raise SystemExit(f"numgrade did not grade the whole class of {grades.stem}")


def main(names: list[str]) -> None:
    print(f"Milliseconds a student, of {CLASS}, on one core; diagnosis on two")
    print(f"{'':<18}{'numgrade':>9}{'pytest':>16}{'otter run':>16}{'diagnosis':>11}")
    for name in names:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            others = peers(folder, name)
            command = "autograder", "grade", name, write_class(folder / "class", name, CLASS, SEED)
            ours = run(*command, "--no-diagnose", cwd=folder).seconds / CLASS
            require_graded(folder / "grades" / f"{name}.csv")
            diagnosis = run(*command, cwd=folder, cores=2).seconds / CLASS
        ratios = "".join(f"{each * 1000:9.0f} {each / ours:5.1f}x" for each in others)
        print(f"{name:<18}{ours * 1000:9.0f}{ratios}{diagnosis * 1000:11.0f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or find_course().names)
