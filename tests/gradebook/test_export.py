import pytest

from autograder.data.errors import UserError
from tests.gradebook.term import (
    CANVAS_ROSTER,
    PARTLY,
    POOR,
    RIGHT,
    WORKSHEET,
    brightspace,
    canvas,
    moodle,
    table,
)
from tests.gradebook.test_sheets import respelled

CLASS = {canvas("quillada", 40117): PARTLY, canvas("okaforbo", 40160): POOR}


def export(term, lms, sheet, *options):
    """The file that is written, and what the command says."""
    said = term.command("export", lms, "--into", term.sheet(sheet), *options).output
    return (term.out / f"{lms}.csv").read_text(encoding="utf-8-sig"), said


def test_canvas_changes_only_the_cells_that_have_a_result(term):
    term.grade(CLASS | {canvas("outsider", 5): RIGHT}, roster=CANVAS_ROSTER)
    filled, said = export(term, "canvas", CANVAS_ROSTER)
    assert filled == CANVAS_ROSTER.replace("101,,4.50", "101,14,4.50").replace("11.00", "6")
    assert "11.00 -> 6" in said and "5 (outsider), sums: no one row" in said
    filled, _ = export(term, "canvas", CANVAS_ROSTER, "--missing-as-zero")
    assert "zpark,ML 101,0,3.00" in filled


def test_export_follows_the_remembered_policy_and_the_latest_adjustments(term):
    term.grade(CLASS)
    term.policy("percent_per_day = 10\ndue.sums = 2026-02-03T12:00:00Z")
    term.adjust(
        "40117,sums,2026-02-04 11:00,,log", "40160,sums,,x,ill", columns="submitted,excused"
    )
    export(term, "canvas", CANVAS_ROSTER)
    rows = table(term.out / "canvas.csv", "ID")
    assert [rows[id_]["Sums (88231)"] for id_ in ["40117", "40160"]] == ["12", "EX"]


def test_another_column_is_scaled_and_keeps_the_lms_own_excusal(term):
    term.grade(CLASS)
    sheet = respelled(CANVAS_ROSTER, ";").replace(".", ",")
    filled, _ = export(term, "canvas", sheet, "--assignment", "sums", "--column", "quiz")
    assert "aquill;ML 101;;3,5;90,00" in filled and "bokafor;ML 101;11,00;EX;" in filled


def test_a_moodle_worksheet_goes_by_participant_and_stays_within_its_maximum(term):
    term.grade({moodle("Alex Kim", 11): RIGHT, moodle("Alex Kim", 12): POOR})
    term.grade({moodle("Ada Quill", 21): RIGHT}, "more_sums")
    term.adjust("11,sums,2,bonus", columns="points")
    export(term, "moodle", WORKSHEET)
    rows = list(table(term.out / "moodle.csv", "Identifier").values())
    assert [row["Grade"] for row in rows] == ["20", "6", "5.00"]
    assert rows[0]["Feedback comments"] == "Good,\nreally"


def test_a_moodle_gradebook_takes_several_assignments(term):
    term.grade({moodle("Ada Quill", 11): PARTLY})
    term.grade({moodle("Ada Quill", 21): POOR}, "more_sums")
    header = (
        "First name,Last name,Email address,Assignment: SUMS (Real),Assignment: More sums (Real)"
    )
    sheet = f"{header}\nAda,Quill,a@example.edu,-,-\nBo,Okafor,b@example.edu,-,4\n"
    assert export(term, "moodle", sheet, "--out-of", 100)[0] == sheet.replace("-,-", "70,30")


def test_blackboard_gets_quoted_values_under_its_own_header(term):
    term.grade({"Sums_aquill_attempt_2026-02-03-21-14-09_work.py": PARTLY})
    header = "Last Name\tFirst Name\tUsername\tSheet 0 [Total Pts: 25 Score] |1672001"
    filled, _ = export(term, "blackboard", f"{header}\nQuill\tAda\taquill\t\n")
    assert filled.splitlines() == [
        '"Last Name","First Name","Username","Sheet 0 [Total Pts: 25 Score] |1672001"',
        '"Quill","Ada","aquill","17.5"',
    ]


def test_brightspace_joins_by_name_only_where_that_is_certain(term):
    when = "Feb 3, 2026 914 PM"
    term.grade({brightspace("Ada Quill", 1, when): PARTLY, brightspace("Alex Kim", 2, when): RIGHT})
    sheet = (
        "OrgDefinedId,Last Name,First Name,"
        "Sums Points Grade <Numeric MaxPoints:1 Weight:10>,End-of-Line Indicator\n"
        "#2,Quill,Ada,,#\n#1,Kim,Alex,,#\n#3,Kim,Alex,,#\n"
    )
    filled, said = export(term, "brightspace", sheet)
    assert filled == sheet.replace("Ada,,", "Ada,0.7,")
    assert "2 (Alex Kim), sums: no one row" in said


def test_otter(term):
    term.grade(CLASS, roster=CANVAS_ROSTER)
    term.command("export", "otter")
    assert (term.out / "final_grades.csv").read_text().splitlines() == [
        "file,add,double,total_points_earned,percent_correct,grading_status",
        "points-per-question,7,3,10,1,--",
        "okaforbo_40160_9940160_work.py,0,3,3,0.3,Completed",
        "quillada_40117_9940117_work.py,7,0,7,0.7,Completed",
    ]


@pytest.mark.parametrize(
    ("lms", "sheet", "message"),
    [
        ("canvas", CANVAS_ROSTER.replace("Sums", "HW 1"), "--assignment NAME --column TITLE"),
        ("canvas", CANVAS_ROSTER.replace("Quiz", "SUMS"), "could each be sums"),
        ("canvas", CANVAS_ROSTER.replace("20.00", "0.00"), "can't be scaled"),
        ("blackboard", CANVAS_ROSTER, "not a Blackboard grade sheet"),
        ("moodle", WORKSHEET, "which assignment"),
    ],
)
def test_an_unclear_sheet_is_refused(term, lms, sheet, message):
    term.grade(CLASS)
    term.grade(CLASS, "more_sums")
    with pytest.raises(UserError, match=message):
        export(term, lms, sheet)
    assert not (term.out / f"{lms}.csv").exists()
