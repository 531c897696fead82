import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.data.errors import UserError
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
    write,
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


def test_a_newcomer_inherits_nothing_from_a_namesake(term):
    roster = "ID number,Name\n1001,Wei Zhang\n1002,Ada Quill\n"
    term.adjust("Wei Zhang,sums,1,bonus", columns="points")
    term.grade({moodle("Wei Zhang", 1): PARTLY, moodle("Ada Quill", 2): RIGHT}, roster=roster)
    outcome = term.grade(roster=roster.replace("1001", "2077"))
    assert term.column() == {"1001": "7", "1002": "10", "2077": "0"}
    assert "No longer on the roster: 1001 (Wei Zhang)." in outcome.notices
    assert "could be 1001 or 2077" in outcome.book.notices[0]
    assert "def double" not in (term.out / "feedback/sums/2077.html").read_text("utf-8")
    assert "matched by the name Wei Zhang" in term.command("explain", "1001").output

    sheet = term.sheet("Student,ID,Section,Sums (1)\nWei Zhang,5,A,\n")
    assert "0 grades" in term.command("export", "canvas", "--into", sheet, "--unscaled").output


def test_work_stays_with_its_owner_when_a_namesake_joins(term):
    first = NAMESAKES.rpartition("2,Alex")[0]
    term.grade({brightspace("Alex Kim", 70, WHEN): PARTLY}, roster=first)
    work = {brightspace("Alex Kim", 70, WHEN): RIGHT, brightspace("Alex Kim", 71, WHEN): POOR}
    term.grade(work, "more_sums", roster=NAMESAKES)
    assert term.column("total", "gradebook") == {"1": "17", "2": "3"}


def test_a_doubt_is_not_settled_by_one_namesake_leaving(term):
    term.grade({moodle("Alex Kim", 11): RIGHT}, roster=NAMESAKES)
    term.grade(roster=NAMESAKES.rpartition("2,Alex")[0])
    assert term.column() == {"1": "0", "11": "10"}


def test_work_and_adjustments_follow_a_shared_id(term):
    term.adjust("7,sums,1,bonus", columns="points")
    term.grade({moodle("Ada Quill", 5): PARTLY}, roster="id,name,email\n7,Ada Quill,a@example.edu")
    term.grade(roster="SID,name,email\n0042,Ada Jones,a@example.edu\n0043,Ada Quill,b@example.edu")
    assert term.column() == {"0042": "8", "0043": "0"}


def test_the_instructor_can_move_work(term):
    term.grade({moodle("Ada Quill", 5): RIGHT}, roster="id,name\n1,Ada Quill\n2,Addie Quill")
    term.adjust("1,sums,not 5,asked", columns="submission")
    with pytest.raises(UserError, match="says whose it is"):
        term.grade()
    term.adjust("1,sums,not 5,asked", "2,sums,5,asked", columns="submission")
    term.grade()
    assert term.column() == {"1": "0", "2": "10"}


@pytest.mark.parametrize(
    ("roster", "message"),
    [("id,name\n8,Some One\n", "matches none of"), (WORKSHEET, "another assignment's worksheet")],
)
def test_a_roster_that_matches_nobody_is_refused_and_the_last_one_kept(term, roster, message):
    term.grade({moodle("Bo Okafor", 11): RIGHT}, roster=CANVAS_ROSTER)
    with pytest.raises(UserError, match=message):
        term.grade(roster=roster)
    term.grade()
    assert term.column() == {"40117": "0", "40152": "0", "40160": "10"}


def test_ids_of_different_kinds_are_not_compared(term):
    roster = "SID,name,username\n40117,Bo Okafor,wolf\n2,Ada Quill,aq\n"
    term.grade({canvas("quillada", 40117): RIGHT}, roster=roster)
    term.grade(write(term.root / "hw-submissions", {"hw-wolf/work.py": POOR}), "more_sums")
    assert term.column() == {"2": "10", "40117": "0"}
    assert term.column(name="more_sums") == {"2": "0", "40117": "0", "wolf": "3"}


def test_a_teams_number_is_no_participants(term):
    rows = [("Ada Quill", "Red Pandas"), ("Kim Vos", "Blue_Jays"), ("Lu Orr", "Red Pandas")]
    worksheet = "Identifier,Full name,Email address,Group,Grade\n" + "".join(
        f"Participant {n},{name},{n}@example.edu,{team},\n"
        for n, (name, team) in enumerate(rows, 1)
    )
    term.grade({moodle("Blue Jays", 1): POOR, moodle("Red Pandas", 2): RIGHT})
    sheet = term.sheet(worksheet, "worksheet.csv")
    export = "export", "moodle", "--into", sheet, "--assignment", "sums", "--unscaled"
    assert "0 grades" in term.command(*export).output
    term.grade(roster=worksheet)
    assert list(term.column().values()) == ["10", "3", "10"]
    assert "3 grades" in term.command(*export).output


def test_two_students_with_one_email_stay_two(term):
    worksheet = "Identifier,Full name,Email address,Grade\n"
    worksheet += "Participant 1,Ada Quill,q@example.edu,\nParticipant 2,Alf Quill,q@example.edu,\n"
    term.grade({moodle("Ada Quill", 1): RIGHT, moodle("Alf Quill", 2): POOR}, roster=worksheet)
    assert term.column() == {"Ada Quill": "10", "Alf Quill": "3"}


def test_classrooms_roster_leads_from_handles_to_the_lms(term):
    roster = "identifier,github_username,github_id,name\n"
    roster += "ada@example.edu,wolf,51,\nlu@example.edu,,,\n"
    term.grade(write(term.root / "hw-submissions", {"hw-wolf/work.py": PARTLY}), roster=roster)
    assert term.column() == {"ada@example.edu": "7", "lu@example.edu": "0"}
    sheet = term.sheet("Student,ID,SIS Login ID,Sums (1)\nAda Quill,11,ada@example.edu,\n")
    term.command("export", "canvas", "--into", sheet, "--unscaled")
    assert (term.out / "canvas.csv").read_text().endswith("ada@example.edu,7\n")


def test_classrooms_grades_file_joins_a_roster_whose_logins_are_addresses(term):
    sheet = "github_username,roster_identifier,student_repository_name\nwolf,a@example.edu,hw-wolf"
    clones = write(term.root / "hw-submissions", {"hw-wolf/work.py": PARTLY, "grades.csv": sheet})
    term.grade(clones, roster="Student,ID,SIS Login ID\nAda Quill,11,a@example.edu\nLu Oak,13,wolf")
    assert term.column() == {"11": "7", "13": "0"}


def test_two_rosters_are_joined_by_the_id_of_work(term):
    term.grade({canvas("quillada", 40117): RIGHT}, roster="id,name\n1,Ada Quill\n")
    term.grade({"Ada Quill": POOR}, "more_sums")
    term.grade(roster=CANVAS_ROSTER)
    assert term.column("total", "gradebook") == {"40117": "13", "40152": "0", "40160": "0"}


def test_a_match_by_name_falls_to_a_worksheet_that_gives_another_id(term):
    roster = "id,name,email\n1,Alex Kim,other@example.edu\n"
    term.grade({moodle("Alex Kim", 11): RIGHT}, roster=roster)
    term.grade(roster=WORKSHEET)
    assert term.column() == {"1": "0", "11": "10"}
