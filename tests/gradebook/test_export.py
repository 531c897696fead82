import pytest

from autograder.data.errors import UserError
from tests.gradebook.term import (
    CANVAS_ROSTER,
    CHECKS,
    PARTLY,
    POOR,
    RIGHT,
    WORKSHEET,
    brightspace,
    canvas,
    moodle,
    table,
    write,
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
    export(term, "moodle", WORKSHEET, "--out-of", 20)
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


def test_a_score_from_before_a_check_changed_is_held_back(term):
    term.grade(CLASS)
    write(term.course, {"assignments/sums/public.py": CHECKS.replace("2.7", "4.7")})
    filled, said = export(term, "canvas", CANVAS_ROSTER)
    assert filled == CANVAS_ROSTER and said.count("awaits regrading") == 2
    assert "0 raw scores" in term.command("export", "otter").output


def test_a_score_above_the_maximum_is_announced(term):
    term.adjust("40117,sums,4,bonus", columns="points")
    term.grade(CLASS)
    _, said = export(term, "canvas", CANVAS_ROSTER, "--out-of", 20)
    assert "sums: 22 is above the maximum" in said


@pytest.mark.parametrize("maximum", ["15", "20", "100"])
def test_one_students_points_are_not_scaled_past_any_larger_column(term, maximum):
    term.adjust("40117.0,sums,4,essay", columns="points")
    term.grade(CLASS)
    filled, said = export(term, "canvas", CANVAS_ROSTER.replace("20.00", maximum))
    assert "aquill,ML 101,,4.50" in filled and "sums: 1 grade" in said and "1 held back" in said


def test_a_column_with_no_maximum_is_not_filled_beside_grades_on_a_larger_scale(term):
    term.grade({moodle("Ada Quill", 11): PARTLY})
    sheet = "First name,Last name,ID number,Assignment: sums (Real)\nAda,Quill,71,-\nLu,Orr,72,85\n"
    with pytest.raises(UserError, match="row 3: .* a grade of 85.* --out-of"):
        export(term, "moodle", sheet, "--unscaled")
    assert export(term, "moodle", sheet, "--out-of", 100)[0] == sheet.replace("-", "70")


@pytest.mark.parametrize(
    ("lms", "column", "other"),
    [
        ("moodle", "Assignment: sums (Real)", "-"),
        ("moodle", "Assignment: sums (Real)", "4"),  # which may be out of 5, or of 100
        ("canvas", "Sums (1)", ""),
        ("blackboard", "Sums |1", ""),
        ("brightspace", "Sums Points Grade", ""),
    ],
)
def test_a_column_with_no_maximum_is_refused_until_its_scale_is_given(term, lms, column, other):
    term.grade({"aquill": PARTLY})
    sheet = f"Name,ID,Username,{column}\nAda Quill,1,aquill,\nLu Orr,2,lorr,{other}\n"
    with pytest.raises(UserError, match="does not say what .* is out of.* --out-of N.* --unscaled"):
        export(term, lms, sheet)
    assert not (term.out / f"{lms}.csv").exists()
    for options, grade in ((["--out-of", 100], "70"), (["--unscaled"], "7")):
        export(term, lms, sheet, *options)
        assert table(term.out / f"{lms}.csv", "Username")["aquill"][column] == grade


@pytest.mark.parametrize(
    ("maximum", "grade"), [("15.00", "10.5"), ('"1,000.00"', "700"), ('"1.005,00"', '"703,5"')]
)
def test_the_number_format_comes_from_number_cells(term, maximum, grade):
    term.grade(CLASS)
    sheet = f'Student,ID,Notes,Sums (1)\nPoints Possible,,,{maximum}\nAda Quill,40117,"3,4",'
    assert export(term, "canvas", sheet)[0] == f"{sheet}{grade}\n"
    assert (term.out / "canvas.csv").read_bytes().startswith(b"Student")


def test_a_scale_for_one_column_does_not_override_anothers_maximum(term):
    term.grade({"aquill": PARTLY})
    term.grade({"aquill": PARTLY}, "more_sums")
    sheet = (
        "Student,ID,SIS Login ID,Sums (1),More sums (2)\n"
        "Points Possible,,,20,\nAda Quill,1,aquill,,\n"
    )
    with pytest.raises(UserError, match="'Sums' is out of 20.* --assignment"):
        export(term, "canvas", sheet, "--out-of", 100)
    filled, _ = export(term, "canvas", sheet, "--assignment", "more_sums", "--out-of", 100)
    assert filled.endswith("aquill,,70\n")


def test_a_moodle_column_needs_no_space(term):
    term.grade({moodle("Ada Quill", 11): PARTLY})
    sheet = "First name,Last name,ID number,Assignment:sums (Real)\nAda,Quill,71,"
    assert export(term, "moodle", sheet + "-", "--unscaled")[0] == sheet + "7\n"


WORKSHEETS = {
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade)": (
        "Participant ",
        "Draft (not submitted) - Extension granted until: Thursday, 5 February 2026, 11:59 PM",
        "Friday, 6 February 2026, 9:14 PM",
    ),
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)": (
        "Teilnehmer/in",
        "Entwurf (nicht abgegeben) - Abgabe möglich bis: Donnerstag, 5. Februar 2026, 23:59",
        "Freitag, 6. Februar 2026, 21:14",
    ),
    "Identifiant,Nom complet,Courriel,Statut,Groupe,Note,Note maximale,Modifiable,Remise,Notée": (
        "Participant",
        "Brouillon (non remis) - Prolongation accordée jusqu'au : jeudi 5 février 2026, 23:59",
        "vendredi 6 février 2026, 21:14",
    ),
    "識別子,フルネーム,メールアドレス,ステータス,グループ,評定,最大評点,変更可,提出,評定日時": (
        "参加者",
        "下書き (未提出) - 次の日時まで延長が許可されました: 2026年 02月 5日(木曜日) 23:59",
        "2026年 02月 6日(金曜日) 21:14",
    ),
}


@pytest.mark.parametrize("header", WORKSHEETS, ids=["en", "de", "fr", "ja"])
def test_a_worksheet_in_any_language_gives_groups_extensions_and_drafts(term, header):
    label, status, time = WORKSHEETS[header]
    row = '{}{},{},{}@example.edu,"{}",Owls,{},"15,00",Y,"{}",-\n'
    people = [(1, "Ada Quill", "a", status), (2, "Lu Orr", "l", "OK")]
    rows = (row.format(label, *person, "", time) for person in people)
    worksheet = f"{header}\n{''.join(rows)}"
    term.policy('timezone = "Europe/Berlin"\npercent_per_day = 10\ndue.sums = 2026-02-03')
    term.grade({moodle("Owls", 2): RIGHT}, roster=worksheet)
    term.grade(roster="ID,Name\n71,Ada Quill\n72,Lu Orr")
    assert term.column() == {"71": "9", "72": "7"}
    filled, said = export(term, "moodle", worksheet, "--despite-doubts")
    assert 'Owls,"13,5"' in filled and 'Owls,"10,5"' in filled
    assert said.count("a draft") == 1


def test_no_zero_goes_to_one_who_may_have_handed_in(term):
    roster = "Student,ID,SIS Login ID,Sums (1)\nAlex Kim,1,a,\nAlex Kim,2,b,\nBo Okafor,3,c,\n"
    term.grade({"Alex Kim": RIGHT}, roster=roster)
    filled, said = export(term, "canvas", roster, "--missing-as-zero", "--unscaled")
    assert [row[-1] for row in filled.splitlines()[1:]] == [",", ",", "0"]
    assert said.count("the work listed under Alex Kim") == 2
    assert term.column("sums", "gradebook") == {"1": "", "2": "", "3": "0", "Alex Kim": "10"}


@pytest.mark.parametrize("team", ["teamowls", "kestrels"])
def test_no_zero_goes_to_a_groups_unnamed_partners(term, team):
    def grades():
        export(term, "canvas", CANVAS_ROSTER, "--missing-as-zero", "--despite-doubts")
        rows = table(term.out / "canvas.csv", "ID")
        return [rows[id_]["Sums (88231)"] for id_ in ("40117", "40160", "40152")]

    term.grade({canvas(team, 40117): RIGHT}, roster=CANVAS_ROSTER)
    assert grades() == ["20", "11.00", "18.50"]
    assert term.column("sums", "gradebook") == {"40117": "10", "40152": "", "40160": ""}
    term.adjust("40160,sums,40117,her partner", columns="submission")
    assert grades() == ["20", "20", "0"]


def test_no_zero_goes_to_anyone_while_a_strangers_work_could_be_theirs(term):
    term.grade({"40117": RIGHT, "final version": POOR}, roster=CANVAS_ROSTER)
    filled, said = export(term, "canvas", CANVAS_ROSTER, "--missing-as-zero")
    assert "11.00" in filled and said.count("the work listed under final version") == 2
    assert "0" not in term.column("sums", "gradebook").values()
    term.adjust("final version,sums,yes,not in this class", columns="excused")
    assert "bokafor,ML 101,0," in export(term, "canvas", CANVAS_ROSTER, "--missing-as-zero")[0]
    term.grade()
    assert "0" in term.column("sums", "gradebook").values()
