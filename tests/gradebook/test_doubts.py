"""A score that could still be another is listed, and is not exported."""

import pytest

from autograder.data.errors import UserError
from tests.gradebook.term import (
    CANVAS_ROSTER,
    CHECKS,
    OTHER,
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

LATE = 'timezone = "America/New_York"\npercent_per_day = 10\ndue.sums = 2026-02-03'
KIMS = {moodle("Alex Kim", 11): RIGHT, moodle("Alex Kim", 12): PARTLY}


def export(term, lms, sheet, *options):
    """The first two students' grades, and what the command says."""
    said = term.command("export", lms, "--into", term.sheet(sheet), *options).output
    key, title = ("ID", "Sums (88231)") if lms == "canvas" else ("Identifier", "Grade")
    rows = table(term.out / f"{lms}.csv", key)
    return [row[title] for id_, row in rows.items() if id_][:2], said


def test_late_work_waits_for_its_time_if_lateness_costs(term):
    term.grade({canvas("quillada", 40117, late=True): RIGHT, canvas("okaforbo", 40160): PARTLY})
    assert export(term, "canvas", CANVAS_ROSTER)[0] == ["20", "14"]
    term.policy(LATE)
    grades, said = export(term, "canvas", CANVAS_ROSTER)
    assert grades == ["", "14"] and "late with no time" in said and "--despite-doubts" in said
    grades, said = export(term, "canvas", CANVAS_ROSTER, "--despite-doubts")
    assert grades == ["20", "14"] and "late with no time" in said
    term.adjust("40117,sums,2026-02-04 09:00,shown in Canvas", columns="submitted")
    assert export(term, "canvas", CANVAS_ROSTER)[0] == ["18", "14"]


def test_a_draft_waits_for_the_instructors_word(term):
    worksheet = WORKSHEET.replace("Submitted", "Draft (not submitted)", 1)
    term.grade(KIMS, roster=worksheet)
    grades, said = export(term, "moodle", worksheet)
    assert grades == ["", "14"] and "a draft" in said
    term.adjust("11,sums,2026-02-03 21:14Z,forgot to press Submit", columns="submitted")
    assert export(term, "moodle", worksheet)[0] == ["20", "14"]


def test_a_resubmission_waits_for_a_new_worksheet(term):
    term.policy(LATE)
    term.grade(KIMS, roster=WORKSHEET)
    term.grade({moodle("Alex Kim", 11): PARTLY})
    assert export(term, "moodle", WORKSHEET)[0] == ["", "12"]


@pytest.mark.parametrize(
    ("given", "old", "new", "grades"),
    [
        (WORKSHEET, "", "", ["20", "12"]),
        (WORKSHEET, "Tuesday, 3", "Thursday, 5", ["", "12"]),
        (WORKSHEET, "Tuesday, 3 February 2026, 9:14 PM", "2026-02-05 21:14-05:00", ["", "12"]),
        (WORKSHEET, "ak1@example.edu,Submitted", "ak1@example.edu,Draft", ["", "12"]),
        (
            WORKSHEET,
            "ak2@example.edu,Submitted",
            'ak2@example.edu,"Extension granted until: Thursday, 5 February 2026, 11:59 PM"',
            ["20", ""],
        ),
        (None, "", "", ["20", ""]),
    ],
    ids=["the same", "resubmitted", "with a zone", "reopened", "extended", "late, and never given"],
)
def test_the_worksheet_that_is_filled_in_may_know_better(term, given, old, new, grades):
    term.policy(LATE)
    term.grade(KIMS, roster=given)
    assert export(term, "moodle", WORKSHEET.replace(old, new))[0] == grades


def test_a_later_time_is_not_given_to_work_that_may_have_been_replaced(term):
    term.policy(LATE)
    term.grade(KIMS, roster=WORKSHEET)
    later = WORKSHEET.replace("Tuesday, 3", "Thursday, 5")
    entry = term.grade(roster=later).book.entries["sums"]["ak1@example.edu"]
    assert entry.score == 10 and "shows a later upload" in entry.doubts[0]
    term.grade(KIMS)  # it is the same work after all
    assert export(term, "moodle", later)[0] == ["16", "12"]


def teams(*groups, first=1):
    people = zip(["Ada Quill", "Lu Orr", "Kim Vos", "Bo Okafor"], groups)
    return "Identifier,Full name,ID number,Status,Group,Grade,Maximum grade\n" + "".join(
        f"Participant {number},{name},{name[0]},Submitted,{group},,10\n"
        for number, (name, group) in enumerate(people, first)
    )


def test_work_stays_with_its_team_when_the_groups_change(term):
    download = term.download({moodle("Owls", 2): RIGHT, moodle("Jays", 1): POOR})
    term.grade(download, roster=teams("Owls", "Owls", "Jays"))
    regrouped = teams("Jays", "Owls", "Owls", "Owls")
    term.grade(download, roster=regrouped)
    assert term.column() == {"A": "10", "L": "10", "K": "3", "B": "10"}
    grades, said = export(term, "moodle", regrouped)
    assert grades == ["", "10"] and said.count("no longer lists them") == 2
    term.grade(download, replace=True)
    assert term.column() == {"A": "3", "L": "10", "K": "10", "B": "10"}
    assert export(term, "moodle", regrouped)[0] == ["3", "10"]


def test_another_worksheet_with_the_same_teams_is_refused(term):
    term.grade({moodle("Owls", 7): RIGHT}, roster=teams("Owls", "Owls"))
    other = teams("Owls", "Owls", first=21)
    with pytest.raises(UserError, match="another assignment's worksheet"):
        term.grade(roster=other)
    entry = term.grade(roster=other, replace=True).book.entries["sums"]["A"]
    assert [attempt.author.id for attempt in entry.attempts] == ["21"]


def test_no_zero_goes_to_one_whom_the_worksheet_shows_handing_in(term):
    term.grade({moodle("Alex Kim", 11): RIGHT}, roster=WORKSHEET)
    grades, said = export(term, "moodle", WORKSHEET, "--missing-as-zero")
    assert grades == ["20", ""] and "Download the work again" in said


def test_an_export_repeats_what_is_unusual_about_an_attempt(term):
    term.grade({canvas("teamowls", 40117): RIGHT, canvas("okaforbo", 40160): PARTLY})
    term.grade({canvas("okaforbo", 40160, upload=100): OTHER}, roster=CANVAS_ROSTER)
    grades, said = export(term, "canvas", CANVAS_ROSTER)
    assert grades == ["20", "14"] and "a group's work" in said and "Passed over" in said


def test_two_assignments_never_share_a_column(term):
    write(term.course, {"assignments/more_sums/settings.toml": 'title = "Sums"\nnumber = 1\n'})
    term.grade({canvas("quillada", 40117): RIGHT})
    term.grade({canvas("quillada", 40117): PARTLY}, "more_sums")
    with pytest.raises(UserError, match="could be sums or more_sums"):
        export(term, "canvas", CANVAS_ROSTER)


def test_a_match_by_name_is_listed_once_a_namesake_is_in_the_class(term):
    roster = "Student ID,Name\n71,Wei Zhang\n"
    term.grade({brightspace("Wei Zhang", 5, "Feb 3, 2026 914 PM"): RIGHT}, roster=roster)
    book = term.grade(roster=roster + "72,Wei Zhang").book
    assert term.column() == {"71": "10", "72": "0"}
    assert "could also be 72" in book.entries["sums"]["71"].doubts[0]
    assert term.column("sums", "gradebook") == {"71": "", "72": ""}
    term.adjust("71,sums,5,asked them both", columns="submission")
    assert term.grade().book.entries["sums"]["71"].caveats == ()
    assert term.column("sums", "gradebook") == {"71": "10", "72": "0"}


def test_a_submissions_number_is_not_taken_for_a_students(term):
    roster = "Student ID,Name\n12,Ada Quill\n13,Robert Okafor"
    term.grade({moodle("Bob O", 12): PARTLY}, roster="Student ID,Name\n1,Bob O")
    term.grade({moodle("Bob O", 12): PARTLY, moodle("Ada Quill", 31): RIGHT})
    term.adjust("13,sums,12,his nickname", columns="submission")
    term.grade(roster=roster)
    assert term.column() == {"12": "10", "13": "7"}


def test_another_class_that_is_numbered_alike_is_refused(term):
    term.grade({"Ada Quill": RIGHT}, roster="ID,Name\n1,Ada Quill\n2,Bo Okafor")
    with pytest.raises(UserError, match="every known id to someone else"):
        term.grade(roster="ID,Name\n1,Kim Vos\n2,Lu Orr")
    assert term.column("name") == {"1": "Ada Quill", "2": "Bo Okafor"}


def test_a_team_that_the_worksheet_lacks_is_not_the_participant_with_its_number(term):
    term.grade({moodle("Owls", 7): POOR}, roster=teams("Owls", "Owls"))
    term.grade({moodle("Hawks", 2): RIGHT})
    assert term.column() == {"2": "10", "A": "3", "L": "3"}


def test_the_gradebook_has_no_number_for_a_score_that_may_yet_change(term):
    def row(student):
        cells = table(term.out / "gradebook.csv")[student]
        return [cells[title] for title in ("sums", "total", "percent")], cells["notes"]

    term.policy(LATE)
    term.grade({canvas("quillada", 40117, late=True): RIGHT, canvas("okaforbo", 40160): PARTLY})
    assert row("40117")[0] == ["", "", ""] and "10 is not final. Marked late" in row("40117")[1]
    assert row("40160") == (["7", "7", "70"], "")
    term.adjust("40117,sums,2026-02-04 09:00,shown in Canvas", columns="submitted")
    term.grade()
    assert row("40117") == (["9", "9", "90"], "")
    write(term.course, {"assignments/sums/public.py": CHECKS.replace("2.7", "4.7")})
    term.grade({canvas("okaforbo", 40160): RIGHT}, "more_sums")
    assert row("40160") == (["", "", ""], "sums: 7 is not final. Awaits regrading.")


@pytest.mark.parametrize("stamp", ["0001-01-01-00-00-00", "9999-12-31-23-59-59"])
def test_a_time_that_cannot_be_right_is_no_time(term, stamp):
    term.policy(LATE.replace("America/New_York", "Asia/Tokyo" if stamp < "1" else "US/Hawaii"))
    book = term.grade({f"Sums_aquill_attempt_{stamp}_work.py": RIGHT}).book
    assert "can't be right" in book.entries["sums"]["aquill"].attention[0]
    assert "sums: 10 of 10" in term.command("explain", "aquill").output
    term.adjust(f"aquill,sums,{stamp[:10]},a slip", columns="submitted")
    with pytest.raises(UserError, match="row 2: submitted .* is not in the years"):
        term.grade()
