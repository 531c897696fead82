"""examples/wine, from the audit to each place where it is graded."""

import shutil
from decimal import Decimal

import nbformat
import pytest

from autograder.audit import audit
from autograder.course import find_course
from autograder.reading.sources import write_notebook
from autograder.release import autograder_zip, handout
from tests.answers.homework import grader, question
from tests.hosts import host
from tests.student import desk
from tests.support import ROOT, lost

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "examples/wine"
CELLS = [c.source for c in nbformat.read(EXAMPLE / "solutions/wine/reference.ipynb", 4).cells]
MODEL = "make_pipeline(StandardScaler(), KNeighborsClassifier())"
UNSCALED = ("StandardScaler(), ", "")
SEARCH = "__import__('sklearn.model_selection').model_selection.GridSearchCV"


def cells(old="", new=""):
    assert any(old in cell for cell in CELLS)
    return [cell.replace(old, new) for cell in CELLS]


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("wine") / "course")
    desk.lay_out(folder, {"course.toml": "", "solutions/seed.txt": "some secret words"})
    return find_course(folder).assignment("wine")


@pytest.fixture(scope="module")
def grade(wine):
    with grader(wine) as grade:
        yield grade


def test_it_passes_the_full_audit_and_fits_gradescope(wine):
    assert not audit(wine, seeds=1).flaws
    assert autograder_zip.why_unfit(wine) == ""


@pytest.mark.parametrize(
    "change",
    [
        ('"wines.csv"', '"/content/drive/MyDrive/hw/wines.csv"'),
        ('"wines.csv"', r'r"C:\Users\me\wines.csv"'),
        ('"wines.csv"', '__import__("pathlib").Path("data") / "wines.csv"'),
        ("wines.dropna()", "wines.convert_dtypes().dropna().reset_index(drop=True)"),
        ("wines.dropna()", "wines.dropna()\nclean.to_csv('wines.csv')"),
        (MODEL, f"{SEARCH}({MODEL}, {{'standardscaler__with_mean': [True, False]}}, n_jobs=-1)"),
        (MODEL, f"{SEARCH}({MODEL}, {{'standardscaler__with_mean': [True, False]}}, n_jobs=2)"),
        (MODEL, "__import__('sklearn.ensemble').ensemble.HistGradientBoostingClassifier()"),
    ],
)
def test_right_work_earns_everything(grade, change):
    assert lost(grade(cells(*change))) == set()


@pytest.mark.parametrize(
    "change, name, words",
    [
        ((">= 13.05", "> 13.05"), "strong_share", "exactly 13.05%"),
        (("13.05).mean()", "13.05).mean() * 100"), "strong_share", "not a percentage"),
        (("dropna()", "dropna(inplace=True)"), "clean", "returns None"),
        (('"cultivar")[[', '"cultivar", as_index=False)[['), "profile", "as its row labels"),
        (("table.std()", "table.std(ddof=0)"), "standardise", "divide by n"),
    ],
)
def test_one_mistake_costs_one_question_and_is_explained(grade, change, name, words):
    result = grade(cells(*change))
    assert lost(result) == {name}
    assert words in repr(question(result.for_student(), name))


def test_partial_credit_from_follow_through_gives_its_own_reason(grade):
    work = [cell.replace("dropna()", "dropna(axis=1)") for cell in cells(*UNSCALED)]
    (failure,) = question(grade(work), "model").failures
    assert (failure.earned, failure.reason) == (
        Decimal("3.05"),
        "The answer earns part of the points.",
    )


def test_a_student_does_it_in_the_handout(wine, tmp_path):
    files = handout.build(wine)
    assert "unseen.csv" not in files
    folder = desk.lay_out(tmp_path / "wine", files)
    notebook, answers = nbformat.read(folder / "wine.ipynb", 4), iter(CELLS[1:])
    for cell in notebook.cells:
        if cell.cell_type == "code" and "= ..." in cell.source:
            cell.source = next(answers)
    nbformat.write(notebook, folder / "wine.ipynb")
    code, output = desk.run_pytest(folder)
    assert code == 0, output
    ran = [cell for cell in desk.execute(folder, notebook) if "grader.check(" in cell.source]
    assert ["All test cases passed" in desk.shown(cell) for cell in ran] == [True] * 7
    assert (folder / "wine-submission.zip").exists()


def test_partial_credit_is_the_same_under_otter_and_gradescope(wine, grade, tmp_path):
    work = write_notebook(cells(*UNSCALED))
    earned = {each.name: float(each.score) for each in grade(work).questions}
    assert question(grade(work), "model").score == Decimal("4.05")
    archive = host.release(wine, tmp_path)
    container = host.upload(tmp_path / "autograder", archive, {"wine.ipynb": work})
    results, _ = host.run_gradescope(container)
    assert host.scores(results) == pytest.approx(earned)
    assert not any(secret in host.visible(results) for secret in ("accuracy", "3.05", "4.05"))
    results, done = host.run_otter(tmp_path, archive, container / "submission/wine.ipynb")
    assert host.scores(results) == pytest.approx(earned), done.stderr
