"""`autograder similar` on a small term of invented students."""

import csv
import shutil

import pytest

from autograder.demo import as_notebook
from tests.gradebook.term import POOR, RIGHT, Term, moodle, write, write_course

# Long, and like nothing that another student wrote.
ODD = RIGHT + "".join(
    f"\n\ndef step{n}(base):\n    # step {n} of <b>my</b> own plan for this sum\n"
    f"    return [base * {n} - k for k in range({n}) if k % 3]\n"
    for n in range(1, 13)
)
DISGUISED = as_notebook(ODD.replace("k", "item").replace("step", "phase"))
CLASS = {"=ada": ODD, "bo/work.ipynb": DISGUISED, "cy": RIGHT, "di": RIGHT, "ed": POOR}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    term = Term(tmp_path_factory.mktemp("graded"))
    write_course(term.course)
    term.grade(CLASS)
    return term


@pytest.fixture
def term(graded, tmp_path):
    shutil.copytree(graded.root, tmp_path / "term", ignore=shutil.ignore_patterns("download*"))
    return Term(tmp_path / "term")


def pairs(term, name="sums"):
    with (term.out / f"{name}-similar.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["student", "other", "evidence"]
    return {(student, other): evidence for student, other, evidence in rows}


def text(term, name):
    return (term.out / name).read_text(encoding="utf-8")


def test_staff_are_told_and_nothing_else_changes(term):
    kept = [*term.out.glob("feedback/*/*"), term.out / "sums.csv", term.out / "gradebook.csv"]
    before = [path.read_bytes() for path in kept]
    assert "autograder similar sums" in text(term, "report.html")
    assert "=ada and bo (strong)" in term.command("similar", "sums").output
    assert list(pairs(term)) == [("'=ada", "bo")]
    assert "1 statement of step1, shared with nobody else" in pairs(term)["'=ada", "bo"]
    assert "Both also chose <code>base</code>" in text(term, "sums-similar.html")
    assert "&lt;b&gt;my" in text(term, "sums-similar.html")
    assert 'href="sums-similar.html#pair-1">=ada and bo<' in text(term, "report.html")
    assert [path.read_bytes() for path in kept] == before


def test_the_report_keeps_a_pair_until_its_work_is_replaced(term):
    term.command("similar", "sums")
    term.grade({"flo": RIGHT + "# late"})
    assert "=ada and bo" in text(term, "report.html")
    assert "1 new submission" in text(term, "report.html")
    term.grade({"bo": RIGHT})
    assert "=ada and bo" not in text(term, "report.html")
    term.command("forget", "sums")
    assert not list(term.out.glob("sums-similar*"))


def test_an_edited_adjustment_is_not_published(term):
    term.adjust("cy,sums,-2,slip", columns="points")
    before = text(term, "feedback/sums/cy.html")
    assert "after `autograder grade sums`" in term.command("similar", "sums").output
    assert text(term, "feedback/sums/cy.html") == before


def test_an_earlier_term_may_be_a_download_or_a_results_folder(term, graded):
    term.grade({"bo": RIGHT})
    download = write(term.root / "last year", {"old/work.py": ODD, "older/work.py": RIGHT})
    term.command("similar", "sums", "--earlier", download)
    assert list(pairs(term)) == [("'=ada", f"old in {download}")]
    term.command("similar", "sums", "--earlier", graded.out)
    assert ("'=ada", f"bo in {graded.out}") in pairs(term)


def test_this_term_is_no_earlier_one(term):
    refused = term.start("similar", "sums", "--earlier", term.out)
    assert "is this term's results folder" in refused.communicate()[0]


def test_work_for_another_assignment_is_not_compared(term):
    other = ODD.replace(RIGHT, "").replace("k % 3", "k > 2").replace("- k", "+ k")
    beside = {
        f"{name}/{file}": text
        for name in "xy"
        for file, text in [("a.py", RIGHT), ("last_sums.py", other)]
    }
    term.grade({"v": other, "w": other} | beside)
    term.command("similar", "sums")
    assert list(pairs(term)) == [("'=ada", "bo")]


def test_a_team_is_one_submission(term):
    worksheet = "Identifier,Email address,Group,Grade\n" + "".join(
        f"Participant {n},{n}@example.edu,Team {team},\n" for n, team in enumerate("AABC")
    )
    work = {moodle("Team A", 7): ODD, moodle("Team B", 8): ODD, moodle("Team C", 9): RIGHT}
    term.grade(work, "more_sums", roster=worksheet)
    term.command("similar", "more_sums")
    assert set(pairs(term, "more_sums")) == {(f"{n}@example.edu", "2@example.edu") for n in "01"}


def test_folders_hold_plain_scripts_and_nothing_lands_outside(term):
    escaping = as_notebook(f"{RIGHT}\n\n\n%%writefile ../../../up.py\nx = 1")
    term.grade({"flo/work.ipynb": escaping.replace("\\n%%", "%%")})
    folder = term.root / "moss"
    assert "6 submissions" in term.command("similar", "sums", "--write-folders", folder).output
    assert "def phase1" in (folder / "submissions/bo/work.py").read_text()
    assert len(list(folder.glob("submissions/flo/*.py"))) == 2
    assert "NotImplementedError" in (folder / "given/sums.py").read_text()
    assert not list(term.root.rglob("up.py"))
    again = term.start("similar", "sums", "--write-folders", folder)
    assert "is in use" in again.communicate()[0]
