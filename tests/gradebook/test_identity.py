import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.gradebook.identity import safe_name
from tests.gradebook.term import (
    CANVAS_ROSTER,
    PARTLY,
    POOR,
    RIGHT,
    WORKSHEET,
    brightspace,
    canvas,
    moodle,
)

WHEN = "Feb 3, 2026 914 PM"
NAMESAKES = "id,name,email\n1,Alex Kim,ak1@example.edu\n2,Alex Kim,ak2@example.edu\n"


def test_a_later_roster_rekeys_without_regrading_and_is_remembered(term):
    term.grade({"aquill": RIGHT, "Bo Okafor": PARTLY})
    outcome = term.grade(roster=CANVAS_ROSTER)
    assert (outcome.graded, outcome.changes) == (0, [])
    assert term.column() == {"40117": "10", "40152": "0", "40160": "7"}
    assert term.column("status")["40152"] == "missing"
    term.grade({"412233": POOR, "zoe_park": RIGHT}, "more_sums")
    assert term.column("total", "gradebook") == {"40117": "13", "40152": "10", "40160": "7"}


def test_an_adjustment_outlasts_the_id_that_it_was_made_under(term):
    term.adjust("5531,sums,9,oral exam", columns="override")
    term.grade({moodle("Ada Quill", 5531): POOR})
    assert term.grade(roster=CANVAS_ROSTER).changes == []
    assert term.column()["40117"] == "9"


@pytest.mark.parametrize(
    "file",
    [
        canvas("quillada", 555),
        moodle("Ada Quill", 7),
        brightspace("Ada Quill", 70311, WHEN),
        brightspace("aquill Addie Quill", 70311, WHEN),
        "Sums_aquill_attempt_2026-02-03-21-14-09_work.py",
    ],
)
def test_each_download_joins_a_plain_roster(term, file):
    term.grade({file: PARTLY}, roster="id,name,username\n1,Ada Quill,aquill\n7,Bo Okafor,bo\n")
    assert term.column() == {"1": "7", "7": "0"}


@pytest.mark.parametrize("roster", [CANVAS_ROSTER, "id,name\n40117,Ada Quill\n40160,Bo Okafor\n"])
def test_a_namesake_from_outside_is_not_taken_for_the_student(term, roster):
    term.grade({canvas("quillada", 50000): RIGHT, canvas("okaforbo", 40160): POOR}, roster=roster)
    assert (term.column("status")["40117"], term.column()["50000"]) == ("missing", "10")
    assert "Matches nobody" in term.column("notes")["50000"]


def test_a_mistyped_gradescope_id_credits_nobody_else(term):
    record = "submission_{0}:\n  :submitters:\n  - :name: {1}\n    :sid: {0}\n    :email: {2}\n"
    metadata = record.format(1, "Al Kim", "al@home.example") + record.format(2, "Di", "di@example")
    work = {"submission_1": RIGHT, "submission_2": POOR, "submission_metadata.yml": metadata}
    term.grade(work, roster=NAMESAKES)
    assert term.column() == {"1": "10", "2": "0", "2 (2)": "3"}


def test_an_ambiguous_name_waits_for_the_instructor(term):
    term.grade({moodle("Alex Kim", 11): RIGHT}, roster=NAMESAKES)
    assert term.column() == {"1": "0", "2": "0", "11": "10"}
    assert "could be 1 (Alex Kim) or 2 (Alex Kim)" in term.column("notes")["11"]
    term.adjust("2,sums,11,asked them", columns="submission")
    term.grade()
    assert term.column() == {"1": "0", "2": "10"}


def test_two_namesakes_never_share_one_place_on_the_roster(term):
    work = {moodle("Alex Kim", 1): RIGHT, moodle("Alex Kim", 2): POOR}
    term.grade(work, roster="id,name\nak,Alex Kim\n")
    assert term.column() == {"1": "10", "2": "3", "ak": "0"}


def test_the_worksheet_tells_namesakes_apart_and_gives_times(term):
    term.policy('timezone = "America/New_York"\npercent_per_day = 10\ndue.sums = 2026-02-03')
    term.grade({moodle("Alex Kim", 11): RIGHT, moodle("Alex Kim", 12): PARTLY}, roster=WORKSHEET)
    expected = {"ak1@example.edu": "10", "ak2@example.edu": "6", "aquill@example.edu": "0"}
    assert term.column() == expected
    term.grade(roster=NAMESAKES)
    assert term.column() == {"1": "10", "2": "6"}


def test_a_moodle_team_is_shared_through_the_worksheet(term):
    worksheet = "Identifier,Email address,Group,Grade\n" + "".join(
        f"Participant {n},{n}@example.edu,Team {team},\n" for n, team in enumerate("AAB")
    )
    term.grade({moodle("Team A", 2): PARTLY}, roster=worksheet)
    assert list(term.column().values()) == ["7", "7", "0"]


def test_moodle_students_keep_one_row_with_no_roster(term):
    term.grade({moodle("Ada Quill", 1): RIGHT, moodle("Bo Okafor", 2): POOR})
    term.grade({moodle("Ada Quill", 2): PARTLY, moodle("Cy Park", 1): RIGHT}, "more_sums")
    assert term.column("name", "gradebook") == {
        "1": "Ada Quill",
        "1 (2)": "Cy Park",
        "2": "Bo Okafor",
    }
    assert term.column("total", "gradebook") == {"1": "17", "1 (2)": "10", "2": "3"}


def test_moodle_namesakes_stay_apart_with_no_roster(term):
    term.grade({moodle("Alex Kim", 1): RIGHT})
    term.grade({moodle("Alex Kim", 5): PARTLY, moodle("Alex Kim", 6): POOR}, "more_sums")
    assert term.column("total", "gradebook") == {"1": "10", "5": "7", "6": "3"}


def test_a_file_saved_under_a_canvas_id_is_that_students(term):
    term.grade({canvas("quillada", 40117): POOR})
    term.grade({"40117": RIGHT})
    assert term.column() == {"40117": "10"}


def test_ids_that_differ_slightly_are_different_students(term):
    book = term.grade({"Bo": RIGHT, "bo": POOR, "7": PARTLY, "007": RIGHT}).book
    assert term.column() == {"Bo": "10", "bo": "3", "7": "7", "007": "10"}
    assert len({student.page.casefold() for student in book.students}) == 4


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.text(min_size=1) | st.sampled_from(["..", "a/b", "a_b", "nul"]), unique=True))
def test_file_names_are_safe_and_distinct(ids):
    names = {safe_name(id_) for id_ in ids}
    assert len(names) == len(ids)
    for name in names:
        assert not set(name) & set('/\\:*?"<>|\0\n') and name[0] != "." and name != "nul"
        assert len(name.encode()) < 200
