"""What a page says, and what it must never say."""

import re

import pytest

from tests.reports.classroom import ANSWER, INPUT, SOURCE


def test_nothing_hidden_reaches_a_student(graded):
    handed_out = [path for path in (graded.out / "feedback").rglob("*") if path.is_file()]
    assert {path.suffix for path in handed_out} == {".html"}
    for path in handed_out:
        content = f"{path.name} {path.read_text(encoding='utf-8')}"
        assert [marker for marker in (INPUT, ANSWER, SOURCE) if marker in content] == [], path


@pytest.mark.parametrize("student", ["echo", "raises", "renames", "imports"])
def test_staff_see_the_hidden_case_that_was_echoed(graded, student):
    text = graded.text(student, "staff")
    assert f"double({INPUT})" in text and ANSWER in text
    assert text.count(INPUT) > 1


def test_a_public_failure_shows_the_call_and_both_answers(graded):
    assert "double(3) Got9Expected6" in graded.text("triple0")


def test_a_hidden_exception_shows_its_built_in_type_and_line(graded):
    text = graded.text("raises")
    assert "It raised KeyError." in text and "Doubles a large number. hidden" in text
    assert "work.py, line 2" in text and "raise type(" in text


def test_what_checks_share_is_said_once(graded):
    assert graded.text("square1").count("You square it.") == 1
    assert graded.text("negative").count("Mind the sign.") == 1
    assert graded.text("raises").count("raise type(") == 1
    assert graded.text("unparsed").count("return (a / 2") == 1
    unfinished = graded.text("unfinished")
    assert unfinished.count("Not attempted") == 1 and "Doubles three" not in unfinished


@pytest.mark.parametrize(
    "student, said",
    [
        ("right", ["10 / 10", "Every check passed"]),
        ("absent", ["0 / 10", "No submission was found"]),
        ("skeleton", ["0 / 10", "not attempted"]),
        ("refused", ["0 / 10", "Nothing could be graded", "work.zip"]),
        ("faulty", ["No score yet", "not your fault"]),
    ],
)
def test_each_status_is_explained(graded, student, said):
    assert [words for words in said if words not in graded.text(student)] == []


@pytest.mark.parametrize("student", ["right", "absent", "faulty", "skeleton", "refused"])
def test_staff_pages_speak_to_staff(graded, student):
    unquoted = re.sub("“.*?”", "", graded.text(student, "staff"))
    assert re.findall(r"(?i)\byour?\b|well done", unquoted) == []


def test_only_staff_get_the_listing_and_the_links(graded):
    for private in ("return a * 3 + 1", "1,2 1,2", "again 0"):
        assert private in graded.text("long", "staff") and private not in graded.text("long")


def test_other_students_and_tracebacks_are_for_staff_alone(graded):
    for student, private in (("Alex Kim", "ak2"), ("faulty", "KeyError")):
        assert private in graded.text(student, "staff")
        assert private not in graded.text(student)


def test_adjustments_are_shown_without_their_reasons(classroom):
    classroom.policy("percent_per_day = 10\n[policy.due]\ntwice = 2026-02-03T12:00:00Z\n")
    classroom.adjust(
        "right,twice,,,,2026-02-05 11:00,1 day,PRIVATE",
        "square1,twice,yes,,,,,PRIVATE",
        "faulty,twice,,8.5,,,,PRIVATE",
        "triple0,twice,,,1.5,,,PRIVATE",
        columns="excused,override,points,submitted,extension",
    )
    classroom.update()
    for student, said in {
        "right": ["9 / 10", "Late penalty−1", "1 day late", "with your extension"],
        "square1": ["You are excused"],
        "faulty": ["8.5 / 10", "set the score to8.5"],
        "triple0": ["3.5 / 10", "From the checks2", "your instructor+1.5"],
    }.items():
        text = classroom.text(student)
        assert [words for words in said if words not in text] == [], text
        assert "PRIVATE" not in text and "PRIVATE" in classroom.text(student, "staff")
