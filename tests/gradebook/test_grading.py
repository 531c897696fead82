import csv

import pytest

from autograder.data.errors import UserError
from tests.gradebook.term import (
    CANVAS_ROSTER,
    CHECKS,
    OTHER,
    PARTLY,
    POOR,
    RIGHT,
    brightspace,
    canvas,
    table,
    write,
    write_course,
)


def test_the_csv_has_one_header_and_exact_points(term):
    term.grade({"00412233": RIGHT, "bo": PARTLY, "cy": POOR})
    content = (term.out / "sums.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbfstudent,name,add,double,total,max,status,")
    rows = [row[:7] for row in csv.reader(content.decode().splitlines()[1:])]
    assert rows == [
        ["00412233", "", "7", "3", "10", "10", "graded"],
        ["bo", "", "7", "0", "7", "10", "graded"],
        ["cy", "", "0", "3", "3", "10", "graded"],
    ]


def test_names_stay_text(term):
    roster = 'id,name\n1,"Quill, Jr."\n2,Zoë\n3,=HYPERLINK(1)\n4,@me\n'
    term.grade({"1": RIGHT}, roster=roster)
    names = list(term.column("name", "gradebook").values())
    assert names == ["Quill, Jr.", "Zoë", "'=HYPERLINK(1)", "'@me"]


def test_the_summary_lists_trouble_and_obeys_no_escapes(term):
    roster = term.sheet("id,name\nada,[bold]Ada\x1b[2J\nbo,Bo\n")
    download = term.download({"bo": OTHER, "eve": RIGHT, "notes.txt": "hello"})
    run = term.command("grade", "sums", download, "--roster", roster, "--course", term.course)
    assert run.exit_code == 0
    assert (term.out / "feedback/sums/bo.html").exists() and (term.out / "report.html").exists()
    assert r"ada ([bold]Ada\x1b[2J): Missing." in run.output
    for expected in ["bo (Bo): Wrong assignment", "eve: Matches nobody", "notes.txt does not"]:
        assert expected in run.output


def test_a_long_summary_points_to_the_report(term):
    download = term.download({"ada": RIGHT} | {f"{n}.csv": "1" for n in range(20)})
    output = term.command("grade", "sums", download, "--course", term.course).output
    assert f"and 5 more: see {term.out / 'report.html'}" in output


def test_a_late_submission_keeps_the_rest_and_is_regraded_with_them(term):
    main = term.download({"ada": RIGHT, "bo": PARTLY})
    term.grade(main)
    term.grade({"cy": POOR})
    assert term.grade(main).graded == 0
    assert term.column() == {"ada": "10", "bo": "7", "cy": "3"}

    write(term.course, {"assignments/sums/public.py": CHECKS.replace("2.7", "4.7")})
    before = {path: path.read_bytes() for path in term.out.rglob("*") if path.is_file()}
    preview = term.grade(main, preview=True)
    assert {path: path.read_bytes() for path in term.out.rglob("*") if path.is_file()} == before
    moved = {change.entry.student.id: str(change) for change in preview.changes}
    assert moved == {
        "ada": "10 -> 12 (the checks changed: double 3 -> 5)",
        "cy": "3 -> 5 (the checks changed: double 3 -> 5)",
    }
    assert list(map(str, term.grade().changes)) == list(moved.values())
    assert term.column() == {"ada": "12", "bo": "7", "cy": "5"}

    story = term.command("explain", "cy", "sums").output
    for part in ["sums: 5 of 12", "-7 Adds.", "raw score 3\n", "raw score 5 (the checks changed"]:
        assert part in story


def test_a_grader_fault_has_no_score_until_it_is_retried(term):
    term.grade({"40117": RIGHT, "40160": POOR}, roster=CANVAS_ROSTER)
    switch = term.course / "assignments/sums/broken"
    switch.touch()
    run = term.command("grade", "sums", "--again", "--jobs", 1, "--course", term.course)
    assert run.exit_code == 1
    assert "3 -> grader fault" in run.output and "Had 3 before" in run.output
    row = table(term.out / "sums.csv")["40160"]
    assert (row["add"], row["total"], row["status"]) == ("", "", "grader fault")
    assert term.column("total", "gradebook")["40160"] == ""
    term.command("export", "canvas", "--into", term.sheet(CANVAS_ROSTER), "--missing-as-zero")
    assert table(term.out / "canvas.csv", "ID")["40160"]["Sums (88231)"] == "11.00"

    switch.unlink()
    assert term.grade().graded == 1
    assert term.column()["40160"] == "3"


def test_an_older_download_does_not_replace_a_newer_attempt(term):
    old = term.download({canvas("quillada", 40117): POOR})
    term.grade(old)
    term.grade({canvas("quillada", 40117): RIGHT})
    assert "--replace" in term.grade(old).notices[0]
    assert term.column() == {"40117": "10"}
    term.grade(old, replace=True)
    assert term.column() == {"40117": "3"}


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        (canvas("quillada", 70311, late=True), canvas("quillada", 70311)),
        (canvas("quillada", 70311, upload=100), canvas("quillada", 70311)),
        (canvas("quillada", 70311, upload=100), canvas("quillada", 70311, late=True)),
        [brightspace("Ada Quill", 70311, f"Feb 3, 2026 {time}") for time in ["105 PM", "1230 PM"]],
    ],
)
def test_an_older_attempt_that_was_never_seen_is_passed_over(term, newer, older):
    term.grade({newer: PARTLY})
    term.grade({older: RIGHT})
    assert term.column() == {"70311": "7"}
    assert "which is older" in term.column("notes")["70311"]


def test_going_back_to_earlier_work_in_canvas_is_a_new_attempt(term):
    for upload, (text, total) in enumerate([(RIGHT, "10"), (POOR, "3"), (RIGHT, "10")], 1):
        term.grade({canvas("quillada", 40117, upload=upload): text})
        assert term.column() == {"40117": total}


def test_classrooms_sheet_dates_the_clones_even_when_it_is_the_roster(term):
    term.policy("percent_per_day = 10\n[policy.due]\nsums = 2026-02-03T23:59:00Z")
    sheet = "github_username,student_repository_name,submission_timestamp\n"
    sheet += "ada,hw-ada,2026-02-04 02:14:09 UTC\n"
    clones = write(term.root / "hw-submissions", {"hw-ada/work.py": RIGHT, "grades.csv": sheet})
    term.command(
        "grade", "sums", clones, "--roster", clones / "grades.csv", "--course", term.course
    )
    assert term.column() == {"ada": "9"}


def test_a_file_edited_and_restored_counts_as_it_now_is(term):
    folder = term.download({"ada": RIGHT})
    for text, total in [(RIGHT, "10"), (POOR, "3"), (RIGHT, "10")]:
        term.grade(write(folder, {"ada/work.py": text}))
        assert term.column() == {"ada": total}


def test_grading_the_wrong_download_does_no_harm(term):
    term.grade({"ada": PARTLY})
    term.grade({"ada": OTHER})
    assert term.column() == {"ada": "7"}
    assert "for another assignment" in term.column("notes")["ada"]


def test_a_refusal_is_that_students_alone(term):
    folder = term.download({"ada": RIGHT})
    (folder / "bo.py").symlink_to(folder / "ada/work.py")
    term.grade(folder)
    assert term.column("status") == {"ada": "graded", "bo": "refused"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"work": {"ada": RIGHT}, "name": "sum"}, "Did you mean sums"),
        ({"work": {"ada": RIGHT}, "roster": "a,b\n1,2\n"}, "no header row"),
        ({"work": {"notes.txt": "hello"}}, "No submissions"),
        ({}, "Name the folder or zip"),
        ({"work": {"ada": OTHER, "bo": OTHER}}, "is not for sums"),
        ({"work": {"ada": RIGHT, "bo": RIGHT}, "roster": "id,name\n1,Some One"}, "matches none"),
    ],
)
def test_a_mistaken_first_run_leaves_nothing_behind(fresh, options, message):
    with pytest.raises(UserError, match=message):
        fresh.grade(**options)
    assert not fresh.out.exists()


def test_a_download_for_another_assignment_leaves_no_trace(term):
    term.grade({"40117": RIGHT})
    before = {path: path.read_bytes() for path in term.out.rglob("*") if path.is_file()}
    slip = {"40117": OTHER + "# 1", "40160": OTHER + "# 2"}
    with pytest.raises(UserError, match="2 of 2 students is not for more_sums"):
        term.grade(slip, "more_sums", roster=CANVAS_ROSTER)
    with pytest.raises(UserError, match="1 of 1 student is not for more_sums"):
        term.grade({"40117": OTHER}, "more_sums")
    assert {path: path.read_bytes() for path in term.out.rglob("*") if path.is_file()} == before
    term.grade({"40117": OTHER, "40160": OTHER}, "more_sums", replace=True)
    assert set(term.column("status", "more_sums").values()) == {"wrong assignment"}


def test_forget_takes_an_assignment_out_and_grading_brings_it_back(term):
    term.adjust("ada,more_sums,1,bonus", columns="points")
    term.grade({"ada": RIGHT})
    term.grade({"ada": POOR, "bo": POOR}, "more_sums")
    term.command("forget", "more_sums")
    assert term.column("percent", "gradebook") == {"ada": "100"}
    assert not list(term.out.rglob("more_sums*"))
    with pytest.raises(UserError, match="not among those graded: sums"):
        term.command("forget", "summs")
    term.command("forget", "sums")
    assert term.column("percent", "gradebook") == {}
    assert term.grade(name="more_sums").graded == 0
    assert term.column("total", "gradebook") == {"ada": "4", "bo": "3"}


def test_grading_beside_another_course_keeps_the_terms_own(term, monkeypatch):
    term.policy('questions.sums.double = "drop"')
    term.grade({"ada": RIGHT})
    write_course(other := term.root / "other")
    monkeypatch.chdir(other)
    assert "not the course.toml here" in term.command("grade", "sums").output
    assert term.column() == {"ada": "7"}
    assert "instead of" in term.command("grade", "sums", "--course", ".").output
    assert term.column() == {"ada": "10"}
