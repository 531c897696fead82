"""Diagnosis comes after the grades, moves none, and is made once."""

import re

import pytest

from autograder.data.program import Source
from autograder.diagnosis.findings import Finding
from autograder.gradebook.store import Store
from autograder.workflow.diagnose import diagnose_class
from autograder.workflow.grade import GradeRequest, grade_class
from tests.gradebook.term import Term, write
from tests.reports.classroom import FILES, RIGHT

WORK = {"right": RIGHT, "ada": RIGHT.replace("2 * a", "3 * a")}
WORK["bo"] = RIGHT.replace("2 * a", "2 + a")


@pytest.fixture
def term(tmp_path):
    term = Term(tmp_path)
    write(term.course, {"course.toml": 'title = "Sums"\n', "solutions/seed.txt": "seed"})
    write(term.course, {path.format("twice"): text for path, text in FILES.items()})
    return term


def page(term, audience, student):
    return (term.out / audience / "twice" / f"{student}.html").read_text(encoding="utf-8")


def test_an_interrupted_diagnosis_is_taken_up_and_no_sheet_changes(term, monkeypatch):
    options = dict(submissions=term.download(WORK), course=term.course, jobs=1)
    request = GradeRequest(assignment="twice", out=term.out, **options)
    book = grade_class(request).book
    sheets = {path: path.read_bytes() for path in term.out.glob("*.csv")}
    save = Store.save_diagnosis

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "save_diagnosis", save_and_stop)
        diagnose_class(request, book)
    assert [diagnose_class(request, grade_class(request).book) for _ in range(2)] == [1, 0]
    assert sheets == {path: path.read_bytes() for path in term.out.glob("*.csv")}
    for student in ("ada", "bo"):
        assert "A small change to line 2" in page(term, "feedback", student)
        assert "return 2 * a" not in page(term, "feedback", student)
        assert "+    return 2 * a" in page(term, "staff", student)


@pytest.mark.slow
def test_every_line_that_is_named_is_marked_on_both_pages(term):
    work = {"ada": RIGHT.replace("2 * a", "(2\n        + a)")}
    term.command("grade", "twice", term.download(work), "--course", term.course, "--jobs", 1)
    own, staff = (page(term, audience, "ada") for audience in ("feedback", "staff"))
    assert "A small change to lines 2 to 3" in own and '<span data-line="3" class="here">' in own
    anchor = re.search(r'href="#([^"]+)">[^<]*lines 2 to 3', staff)[1]
    assert re.search(
        f'id="{anchor}"[^>]*>    return \\(2\n</span><span class="here"> +\\+ a', staff
    )


def test_lines_that_follow_each_other_are_shown_as_one_passage():
    source = Source("hw.py", "\n".join("abcdefghij"))
    passages = Finding("values", "", tuple(map(source.place, (5, 3, 4, 9)))).passages
    assert list(map(str, passages)) == ["hw.py, lines 3 to 5", "hw.py, line 9"]
    assert "".join(line for _, line in passages[0].excerpt) == "abcdef"


@pytest.mark.slow
def test_the_commands_diagnose_unless_told_not_to(term):
    grade = "grade", "twice", term.download(WORK), "--course", term.course, "--jobs", 2
    term.command(*grade, "--no-diagnose")
    assert "A small change" not in page(term, "feedback", "ada")
    assert "Diagnosing 2 submissions" in term.command(*grade).output
    assert "A small change" in page(term, "feedback", "ada")
