"""Which attempt counts, and which one a time belongs to."""

import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.gradebook.term import OTHER, PARTLY, POOR, RIGHT, WORKSHEET, canvas, moodle

LATE = 'timezone = "America/New_York"\npercent_per_day = 10\ndue.sums = 2026-02-03'
ADD, DOUBLE = RIGHT.split("\n\n\n")
NEEDS_HELPER = RIGHT.replace("return 2 * a", "from helper import twice\n    return twice(a)")
HELPER = "def twice(a):\n    return 2 * a\n"
ALL_WRONG = PARTLY.replace("a + b", "0")


def uploads(*attempts):
    """One student's Blackboard download. The first is on time, and each next a day later."""
    return {
        f"Sums_ada_attempt_2026-02-{day:02}-21-14-09_{name}": text
        for day, files in enumerate(attempts, 3)
        for name, text in files.items()
    }


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        ({"hw.py": RIGHT}, {"hw.py": OTHER}, "10"),
        ({"hw.py": PARTLY}, {"helper.py": HELPER}, "7"),
        ({"hw.py": RIGHT}, {"report.pdf": "%PDF"}, "10"),
        ({"hw.py": RIGHT}, {"experiment.py": "from sums import add, double\n"}, "10"),
        ({"hw.py": RIGHT}, {"hw.py": POOR}, "2"),
        ({"hw.py": RIGHT}, {"hw_v2.py": POOR}, "2"),
        ({"hw.py": RIGHT}, {"hw.py": ALL_WRONG}, "0"),
        ({"hw.py": NEEDS_HELPER}, {"helper.py": HELPER}, "9"),
        ({"hw.py": NEEDS_HELPER, "helper.py": OTHER}, {"helper.py": HELPER}, "9"),
        ({"hw.py": POOR, "helper.py": HELPER}, {"hw.py": NEEDS_HELPER}, "9"),
        ({"one.py": ADD}, {"two.py": DOUBLE}, "9"),
    ],
)
@pytest.mark.slow
def test_the_latest_work_counts_and_one_more_file_adds_to_it(term, first, second, total):
    term.policy(LATE)
    download = term.download(uploads(first, second))
    term.grade(download)
    assert term.column() == {"ada": total}
    again = term.grade(download)
    assert (again.graded, again.notices) == (0, [])
    assert len(again.book.entries["sums"]["ada"].attempts) == 2


def test_strays_from_the_whole_class_are_no_wrong_download(term):
    work = uploads({"work.py": RIGHT}, {"work.py": OTHER})
    term.grade(work | {name.replace("ada", "bo"): text for name, text in work.items()})
    assert term.column() == {"ada": "10", "bo": "10"}


@pytest.mark.parametrize("run_between", [True, False])
def test_a_given_time_belongs_to_one_attempt(term, run_between):
    term.policy(LATE)
    term.grade({canvas("parkzoe", 7, late=True): PARTLY})
    term.adjust("7,sums,2026-02-04 09:00,shown in Canvas", columns="submitted")
    if run_between:
        term.grade()
        assert term.column() == {"7": "6"}
    term.grade({canvas("parkzoe", 7, late=True, upload=100): RIGHT})
    assert term.column("submitted at") == {"7": ""}
    assert "the one on row 2 of the adjustments sheet is an earlier" in term.column("notes")["7"]

    rows = "7,sums,2026-02-04 09:00,first", "7,sums,2026-02-06 09:00,second"
    term.adjust(*rows, columns="submitted")
    term.grade()
    assert term.column() == {"7": "7"}


def test_a_time_given_with_an_emailed_file_is_that_files(term):
    term.policy(LATE)
    term.grade({"ada": POOR})
    term.adjust("ada,sums,2026-02-04 09:00,by email", columns="submitted")
    term.grade({"ada": RIGHT})
    assert term.column() == {"ada": "9"}


def test_a_worksheets_time_belongs_to_one_attempt(term):
    term.policy(LATE)
    term.grade({moodle("Alex Kim", 11): PARTLY}, roster=WORKSHEET)
    for worksheet in (None, WORKSHEET):
        term.grade({moodle("Alex Kim", 11): RIGHT}, roster=worksheet)
        assert "the worksheet is older" in term.column("notes")["ak1@example.edu"]
    term.grade(roster=WORKSHEET.replace("Tuesday, 3", "Thursday, 5"))
    assert term.column()["ak1@example.edu"] == "8"


def moodle_zip(term, day, work, entry=None):
    path = term.root / f"sums ({day}).zip"
    with zipfile.ZipFile(path, "w") as archive:
        info = zipfile.ZipInfo(entry or moodle("Alex Kim", 11), (2026, 2, day, 9, 0, 0))
        archive.writestr(info, work)
    return path


@pytest.mark.parametrize("entry", [None, "Alex Kim_11_assignsubmission_file_work.py"])
def test_an_older_moodle_zip_replaces_no_newer_work(term, entry):
    term.policy(LATE)
    newer = moodle_zip(term, 10, PARTLY, entry)
    term.grade(newer)
    term.grade(moodle_zip(term, 2, RIGHT, entry))
    assert term.column() == {"11": "7"}
    assert "in sums (2).zip, which is older" in term.column("notes")["11"]
    assert "in sums (10).zip counts" in term.column("notes")["11"]
    assert term.grade(newer).notices == []
    term.grade(roster=WORKSHEET.replace("Tuesday, 3", "Thursday, 5"))
    assert term.column()["ak1@example.edu"] == "5"


def test_going_back_to_earlier_work_in_moodle_is_a_new_attempt(term):
    for day, (work, total) in enumerate([(RIGHT, "10"), (POOR, "3"), (RIGHT, "10")], 1):
        term.grade(moodle_zip(term, day, work))
        assert term.column() == {"11": total}
    assert "--replace" in term.grade(moodle_zip(term, 2, POOR)).notices[0]
    assert term.column() == {"11": "10"}


def test_an_older_moodle_zip_and_its_worksheet_leave_newer_work_late(term):
    term.policy(LATE)
    thursday = WORKSHEET.replace("Tuesday, 3", "Thursday, 5")
    term.grade(moodle_zip(term, 6, PARTLY), roster=thursday)
    term.grade(moodle_zip(term, 4, RIGHT), roster=WORKSHEET)
    assert term.column()["ak1@example.edu"] == "5"


def test_work_that_is_handed_in_again_in_moodle_needs_its_own_time(term):
    term.policy(LATE)
    term.grade(moodle_zip(term, 4, RIGHT), roster=WORKSHEET)
    term.grade(moodle_zip(term, 6, POOR), roster=WORKSHEET.replace("Tuesday, 3", "Thursday, 5"))
    term.grade(moodle_zip(term, 7, RIGHT))
    assert term.column("raw score")["ak1@example.edu"] == "10"
    assert "the worksheet is older" in term.column("notes")["ak1@example.edu"]
    term.grade(roster=WORKSHEET.replace("Tuesday, 3", "Friday, 6"))
    assert term.column()["ak1@example.edu"] == "7"


@pytest.mark.parametrize("is_zipped", [True, False])
def test_work_is_as_new_as_the_latest_moodle_zip_that_holds_it(term, is_zipped):
    term.grade(moodle_zip(term, 1, RIGHT) if is_zipped else {moodle("Alex Kim", 11): RIGHT})
    term.grade(moodle_zip(term, 3, RIGHT))
    term.grade(moodle_zip(term, 2, POOR))
    assert term.column() == {"11": "10"}


def test_an_older_moodle_zip_given_with_replace_is_the_latest_attempt(term):
    term.policy(LATE)
    term.grade(moodle_zip(term, 6, POOR))
    term.grade(older := moodle_zip(term, 4, RIGHT), replace=True)
    assert term.grade(older).notices == []
    assert "--replace" in term.grade(moodle_zip(term, 7, POOR)).notices[0]
    term.grade(roster=WORKSHEET)
    assert term.column()["ak1@example.edu"] == "10"
    assert term.column("notes")["ak1@example.edu"] == ""


def test_an_older_moodle_zip_is_not_taken_for_the_latest_after_an_unzipped_one(term):
    term.grade(moodle_zip(term, 5, PARTLY))
    term.grade({moodle("Alex Kim", 11): POOR})
    term.grade(moodle_zip(term, 2, RIGHT))
    assert "--replace" in term.grade(moodle_zip(term, 6, RIGHT)).notices[0]


def class_zip(term, day, work, edited=None):
    """Alex's entry has its own time if it was put in by hand."""
    path = moodle_zip(term, edited or day, work)
    with zipfile.ZipFile(path, "a") as archive:
        for second, name in enumerate(["Bo Li", "Cy Ng"], 12):
            info = zipfile.ZipInfo(moodle(name, second), (2026, 2, day, 9, 0, 2 * second))
            archive.writestr(info, RIGHT)
    return path


@pytest.mark.parametrize("edited", [1, 5])
def test_a_correction_inside_a_moodle_zip_outlasts_the_next_download(term, edited):
    term.grade(class_zip(term, 3, POOR))
    term.grade(class_zip(term, 3, RIGHT, edited))
    assert term.column()["11"] == "10"
    assert "--replace" in term.grade(class_zip(term, 7, POOR)).notices[0]
    assert term.column()["11"] == "10"
    term.grade(class_zip(term, 8, PARTLY))
    assert term.column()["11"] == "7"


@pytest.mark.parametrize("is_graded_as_it_came", [True, False])
def test_a_correction_outlasts_being_made_again_in_a_later_moodle_zip(term, is_graded_as_it_came):
    term.grade(class_zip(term, 3, POOR))
    term.grade(class_zip(term, 3, PARTLY if is_graded_as_it_came else RIGHT, 4))
    if is_graded_as_it_came:
        term.grade(class_zip(term, 7, POOR))
    term.grade(class_zip(term, 7, RIGHT, 8))
    assert "--replace" in term.grade(class_zip(term, 9, POOR)).notices[0]
    assert term.column()["11"] == "10"


def timed_zip(term, work, times, extras=()):
    """Alex's entry is first. Each time is a day, hour and minute. `extras` are from day 8."""
    path = term.root / "sums.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for number, (name, time) in enumerate(zip(["Alex Kim", "Bo", "Cy", "Di"], times), 11):
            info = zipfile.ZipInfo(moodle(name, number), (2026, 2, *time, 0))
            archive.writestr(info, work if number == 11 else RIGHT)
            for extra in extras:
                entry = extra.format(info.filename.removesuffix("/work.py"))
                archive.writestr(zipfile.ZipInfo(entry, (2026, 2, 8, 9, 0, 0)), "")
    return path


@pytest.mark.parametrize(
    "others",
    [[(3, 9, 59)], [(3, 9, 59), (3, 10, 0), (3, 10, 0)], [(3, 9, 59), (3, 10, 1), (3, 10, 3)]],
)
def test_a_correction_does_not_change_the_date_of_a_small_or_slow_download(term, others):
    term.grade(timed_zip(term, POOR, [(3, 9, 59), *others]))
    term.grade(timed_zip(term, RIGHT, [(5, 9, 0), *others]))
    term.grade(moodle_zip(term, 7, POOR))
    assert term.column()["11"] == "10"


@pytest.mark.parametrize("extra", ["{}/", "__MACOSX/{}/._work.py"])
def test_an_old_moodle_download_that_is_zipped_again_is_still_old(term, extra):
    term.grade(moodle_zip(term, 3, POOR))
    term.grade(moodle_zip(term, 5, RIGHT))
    term.grade(timed_zip(term, POOR, [(3, 9, 0), (3, 9, 0), (8, 9, 0)], [extra]))
    assert term.column()["11"] == "10"


def test_a_moodle_zip_is_newer_than_an_attempt_that_was_stored_with_its_second(term):
    term.grade(moodle_zip(term, 3, POOR))
    with closing(sqlite3.connect(term.out / "store.sqlite")) as database:
        database.executescript("UPDATE attempts SET serial = 20260203090024")
    term.grade(moodle_zip(term, 5, RIGHT))
    assert term.column() == {"11": "10"}


def test_work_given_with_replace_outlasts_a_moodle_zip_that_repeats_what_it_replaced(term):
    term.grade(moodle_zip(term, 3, POOR))
    term.grade(moodle_zip(term, 5, RIGHT), replace=True)
    assert "--replace" in term.grade(moodle_zip(term, 7, POOR)).notices[0]
    assert term.column() == {"11": "10"}


def test_the_same_upload_in_a_later_moodle_download_is_one_attempt(term):
    term.grade(moodle_zip(term, 1, RIGHT))
    term.grade(moodle_zip(term, 2, RIGHT))
    unzipped = term.grade({moodle("Alex Kim", 11): RIGHT})
    assert len(unzipped.book.entries["sums"]["11"].attempts) == 1


def test_a_second_time_may_be_given_along_with_the_second_attempt(term):
    term.policy(LATE)
    rows = "7,sums,2026-02-04 09:00,first", "7,sums,2026-02-06 09:00,second"
    for number, work in enumerate([PARTLY, RIGHT], 1):
        term.adjust(*rows[:number], columns="submitted")
        term.grade({canvas("parkzoe", 7, late=True, upload=number): work})
    assert term.column() == {"7": "7"}
