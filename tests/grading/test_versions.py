"""Code that is right on Colab earns its points, and what is installed never makes a wrong grade."""

import sys
import tomllib

import pytest

from autograder.course import find_course
from autograder.data.errors import UserError
from autograder.data.settings import LIBRARIES
from autograder.release import handout
from tests.grading.test_misbehaviour import question, with_prelude
from tests.support import ROOT, autograder, grade, lost, read_rows

# Newer releases of each library refuse these, or give another answer.
ON_COLAB = """
import pandas as pd, scipy.special
assert float(np.ones(1)) == int(np.ones((1, 1))) == 1
assert np.in1d([1], [1])[0] and np.trapz([1, 1]) == np.trapezoid([1, 1]) == 1
np.row_stack([[1], [2]]), np.reshape([1, 2], newshape=(2, 1)), np.cross([1, 0], [0, 1])
np.percentile([1, 2], 50, interpolation="lower")
np.zeros(2)[0] = np.ones(1)
table = pd.DataFrame({"x": [1.0, None]})
table["x"].values[0] = 2
assert table.fillna(method="ffill").applymap(int)["x"].tolist() == [2, 2]
assert pd.Series([3], index=["a"])[0] == 3
scipy.special.sph_harm(0, 0, 0, 0)
"""


def test_what_colabs_libraries_allow_costs_nothing():
    assert lost(grade(with_prelude("predict", ON_COLAB))) == set()


@pytest.mark.parametrize(
    ("top", "use"),
    [
        ("import math", "math.fmax(1, 2)"),
        ("from math import fmax", "fmax(1, 2)"),
        ("from math import *", "fmax(1, 2)"),
    ],
)
def test_a_function_newer_than_the_grader_is_named_to_both(top, use):
    result = grade(f"{top}\n" + with_prelude("count_errors", use))
    lack = f"uses math.fmax, which the grader's Python 3.{sys.version_info.minor} lacks."
    assert lost(result) == {"count_errors"}
    assert question(result, "count_errors").failures[0].reason == f"It {lack}"
    assert result.attention == (f"count_errors {lack} Grade with a newer one to run it.",)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python has them")
@pytest.mark.parametrize(
    ("use", "named"),
    [
        ("'aa'.replace('a', 'b', count=1)", "str.replace(count=...)"),
        ("import shutil; shutil.rmtree('a', onexc=print)", "shutil.rmtree(onexc=...)"),
        ("import pathlib; pathlib.Path().walk()", "pathlib.Path.walk"),
        ("{slice(1, 2): 0}", "a slice as a key"),
    ],
)
def test_a_newer_keyword_or_method_is_named(use, named):
    (attention,) = grade(with_prelude("count_errors", use)).attention
    assert attention.startswith(f"count_errors uses {named}, which the grader's Python 3.11 lacks")


def test_a_misspelt_function_is_not_blamed_on_the_version():
    assert grade("import math\n" + with_prelude("count_errors", "math.sqr(1)")).attention == ()
    assert grade(with_prelude("count_errors", "'a'.replace(old='a', new='b')")).attention == ()
    assert grade(with_prelude("count_errors", "dict(a=1)[:1]")).attention == ()


def test_students_are_asked_for_the_graders_libraries():
    def bounds(lines):
        return {line.partition(";")[0] for line in lines if line.startswith(LIBRARIES)}

    graders = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    students = (ROOT / "student_template/requirements.txt").read_text().splitlines()
    assert bounds(students) - set(LIBRARIES) == bounds(graders)


def install_extra(folder, version, code="ANSWER = 1"):
    """A package named `extra`, of the distribution `the-extra`."""
    (folder / "extra").mkdir(parents=True, exist_ok=True)
    (folder / "extra/__init__.py").write_text(code)
    (folder / "the_extra.dist-info").mkdir(exist_ok=True)
    (folder / "the_extra.dist-info/METADATA").write_text(f"Name: the-extra\nVersion: {version}\n")
    (folder / "the_extra.dist-info/top_level.txt").write_text("extra")


@pytest.mark.slow
def test_an_allowed_package_from_absent_to_upgraded(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    monkeypatch.setenv("PYTHONPATH", str(packages))
    (tmp_path / "course.toml").write_text('[rules]\nallowed = ["extra"]')
    (tmp_path / "hw").mkdir()
    work = "import extra\n" + with_prelude("count_errors", "assert extra.ANSWER == 1")
    (tmp_path / "hw/ada.py").write_text(work, encoding="utf-8")

    def run():
        done = autograder("grade", "perceptron", "hw", cwd=tmp_path)
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    assert "nothing was graded, because the course allows extra, which" in run()
    install_extra(packages, "1.0", "import its_dependency")
    assert "importing it fails in a worker (ModuleNotFoundError: No module named 'its_d" in run()
    assert not (tmp_path / "grades/perceptron.csv").exists()
    install_extra(packages, "1.0")
    assert "Ran 1 new or changed" in run()
    assert read_rows(tmp_path / "grades/perceptron.csv")["ada"]["total"] == "20"
    assert "Ran 1" not in run()
    install_extra(packages, "2.0", "ANSWER = 'another'")
    assert "the installed versions changed: count_errors" in run()


@pytest.mark.slow
def test_a_handout_asks_for_the_graders_series_of_an_allowed_package(tmp_path, monkeypatch):
    install_extra(tmp_path / "site-packages", "1.2.3")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    (tmp_path / "course.toml").write_text('[rules]\nallowed = ["extra"]')
    files = handout.build(find_course(tmp_path).assignment("perceptron"))
    assert files["requirements.txt"].endswith(b"\nthe-extra==1.2.*\n")


@pytest.mark.slow
def test_scikit_learns_parallel_code_runs_in_the_sandbox(tmp_path):
    (tmp_path / "course.toml").write_text('[rules]\nallowed = ["sklearn"]')
    top = "from sklearn.cluster import KMeans\nfrom sklearn.ensemble import RandomForestRegressor\n"
    use = "KMeans(2).fit(np.eye(3)); RandomForestRegressor(2, n_jobs=-1).fit(np.eye(2), [0, 1])"
    (tmp_path / "work.py").write_text(top + with_prelude("update", use), encoding="utf-8")
    assert "8.75/8.75" in autograder("check", "work.py", cwd=tmp_path).stdout


@pytest.mark.parametrize("name", ["sklearn.metrics", "scikit-learn"])
def test_only_whole_packages_can_be_allowed(name, tmp_path):
    (tmp_path / "course.toml").write_text(f'title = "A"\n[rules]\nallowed = ["{name}"]')
    with pytest.raises(UserError, match=f"course.toml, line .: `allowed` takes whole .*'{name}'"):
        find_course(tmp_path)
