import pytest

from autograder.data.errors import UserError
from tests.gradebook.term import (
    CHECKS,
    NAMES,
    PARTLY,
    POOR,
    RIGHT,
    brightspace,
    canvas,
    table,
    write,
)

ZONE = 'timezone = "America/New_York"\n'
LATE = f"{ZONE}percent_per_day = 10\ndue.sums = 2026-02-03T23:59:00\n"


@pytest.mark.parametrize(
    ("policy", "submitted", "total"),
    [
        (LATE, "2026-02-04 03:00 UTC", "10"),
        (LATE, "2026-02-03 23:59:59", "10"),
        (LATE, "2026-02-04 00:00", "9"),
        (LATE, "2026-02-04 23:59", "9"),
        (LATE, "2026-02-05 00:00", "8"),
        (LATE, "2026-03-05 00:00", "0"),
        (LATE + "grace_minutes = 15", "2026-02-04 00:14", "10"),
        (LATE + "grace_minutes = 15", "2026-02-04 00:15", "9"),
        (LATE.replace("02-03", "03-07") + "grace_minutes = 180", "2026-03-08 03:30", "10"),
        (LATE.replace("02-03", "10-31"), "2026-11-01 23:30", "8"),  # 24.5 hours have passed
        ("percent_per_day = 2.5\ndue.sums = 2026-02-03T23:59:00-05:00", "2026-02-04 01:00", "9.75"),
        (
            'percent_per_day = 10\ndue.sums = "2026-02-03 17:00 Asia/Tokyo"',
            "2026-02-03 09:00Z",
            "9",
        ),
    ],
)
def test_lateness(term, policy, submitted, total):
    term.policy(policy)
    term.adjust(f"ada,sums,{submitted},from the LMS", columns="submitted")
    term.grade({"ada": RIGHT})
    assert term.column() == {"ada": total}


def test_a_late_flag_invents_no_time(term):
    term.policy(LATE)
    term.grade({canvas("quillada", 40117, late=True): RIGHT})
    row = table(term.out / "sums.csv")["40117"]
    assert (row["total"], row["days late"], row["submitted at"]) == ("10", "unknown", "")
    assert "not penalised" in row["notes"]


def test_a_deadline_with_no_times_is_pointed_out(term):
    term.policy(LATE)
    run = term.command("grade", "sums", term.download({"ada": RIGHT}), "--course", term.course)
    assert "Taken as on time, for want of a time: 1 submission." in run.output


def test_late_days_are_spent_in_order_of_deadline_and_not_on_nothing(term):
    dates = "due.sums = 2026-02-03\ndue.more_sums = 2026-02-01\ndue.last_sums = 2026-01-01"
    term.policy(f"{ZONE}percent_per_day = 10\nlate_days = 4\n{dates}")
    term.adjust("70311,last_sums,0,copied", columns="override")
    for name in NAMES:
        term.grade({brightspace("Ada Quill", 70311, "Feb 4, 2026 105 PM"): RIGHT}, name)
    assert [term.column("late days used", name)["70311"] for name in NAMES] == ["1", "3", "0"]


def test_adjustments_keep_raw_penalty_and_final_apart(term):
    term.policy(LATE)
    when = "Feb 5, 2026 914 PM"
    term.grade(
        {brightspace(f"Kim {name}", 100 + n, when): PARTLY for n, name in enumerate("ABCDE")}
    )
    term.adjust(
        "100,sums,1 day,,,,ill",
        "101,Sums,2026-02-05,,,,travel",
        "Kim C,sums,,yes,,,bereaved",
        "103,sums,,,0.1,,style",
        "103,sums,,,0.2,,plot",
        "104,sums,,,,8.5,oral exam",
        "999,sums,,,1,,typo",
        columns="extension,excused,points,override",
    )
    outcome = term.grade()
    titles = ["raw score", "manual points", "late penalty", "total", "status"]
    assert [[row[title] for title in titles] for row in table(term.out / "sums.csv").values()] == [
        ["7", "0", "1", "6", "graded"],
        ["7", "0", "0", "7", "graded"],
        ["7", "0", "0", "", "excused"],
        ["7", "0.3", "2", "5.3", "graded"],
        ["7", "0", "0", "8.5", "graded"],
    ]
    assert str(outcome.changes[0]) == "5 -> 6 (late penalty 2 -> 1; extension of 1 day: ill)"
    assert outcome.book.notices == [
        "Adjustments, row 8, is not applied: '999' is no known student."
    ]


def test_a_misspelt_column_is_not_ignored(term):
    term.adjust("ada,sums,1,5,why", columns="points,overide")
    with pytest.raises(UserError, match="'overide' be titled 'override'"):
        term.grade({"ada": RIGHT})


def test_weights_drops_and_excusals(term):
    term.policy("drop_lowest = 1\nweights = {sums = 1, more_sums = 2, last_sums = 4}")
    term.adjust("bo,more_sums,x,ill", "cy,all,x,left the course", columns="excused")
    for name, work in zip(NAMES, [RIGHT, POOR, PARTLY]):
        term.grade({"ada": work, "bo": work, "cy": work}, name)
    rows = table(term.out / "gradebook.csv").values()
    assert [[row[title] for title in ["total", "max", "percent", "dropped"]] for row in rows] == [
        ["3.8", "5", "76", "more_sums"],
        ["1", "1", "100", "last_sums"],
        ["", "0", "", ""],
    ]


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("[policy.due]\nsums = 2026-02-03T23:59:00", "line 4: sums has no time zone"),
        ('timezone = "Mars/Base"', "line 3: timezone names no time zone"),
        ("late_days = 1\npenalty = 10", "line 4: penalty is not a policy setting"),
        ('percent_per_day = "10%"', "line 3: percent_per_day must be a number"),
        ("percent_per_day = nan", "line 3: percent_per_day must be a number"),
        ("drop_lowest = 1.5", "line 3: drop_lowest must be a whole number"),
        ("due = 2026-02-03", "line 3: due must be a table"),
        ('questions.sums.ad = "drop"', "line 3: ad is not a question of sums"),
        ('[policy.questions]\nsums.add = "skip"', 'line 4: add must be "drop", "free"'),
        ('questions.sums = {add = "drop", double = 0}', "line 3: no question of sums counts"),
        ("[policy.weights]\nsum = 1", "line 4: sum is not an assignment"),
        ("[policy.weights]\nmore_sums = 1", "line 3: sums has no weight"),
    ],
)
def test_a_bad_policy_is_refused_before_anyone_is_graded(fresh, policy, message):
    fresh.policy(policy)
    with pytest.raises(UserError, match=f"course.toml, {message}"):
        fresh.grade({"ada": RIGHT})
    assert not fresh.out.exists()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["ada,sums,,5,"], "row 2: it gives no reason"),
        (["ada,sum,,5,why"], "row 2: 'sum' is not an assignment"),
        (["ada,sums,,,why"], "row 2: it changes nothing"),
        (["", "ada,sums,,five,why"], "row 3: override 'five' is not a number"),
        (["ada,sums,2026-02-03,,why"], "row 2: extension '2026-02-03' has no time zone"),
        (["ada,sums,,5,why", "ada,all,,6,why"], "Rows 2 and 3 .* both set the score"),
    ],
)
def test_a_bad_adjustment_is_named(term, rows, message):
    term.adjust(*rows, columns="extension,override")
    with pytest.raises(UserError, match=message):
        term.grade({"ada": RIGHT})


@pytest.mark.parametrize(
    ("line", "totals", "maximum"),
    [
        ('double = "drop"', ["7", "7", "0", "0"], "7"),
        ('double = "free"', ["10", "10", "3", "0"], "10"),
        ("add = 3.5", ["6.5", "3.5", "3", "0"], "6.5"),
        ('double = "extra credit"', ["10", "7", "3", "0"], "7"),
        ("double = { extra_credit = 1 }", ["8", "7", "1", "0"], "7"),
    ],
)
def test_one_line_changes_how_a_question_counts(term, line, totals, maximum):
    term.grade({"a": RIGHT, "b": PARTLY, "c": POOR}, roster="id\na\nb\nc\nd")
    term.policy(f"[policy.questions]\nsums.{line}")
    outcome = term.grade()
    assert list(term.column().values()) == totals
    assert (outcome.graded, set(term.column("max").values())) == (0, {maximum})
    assert all(f"{line.split()[0]} is " in change.why for change in outcome.changes)
    page = (term.out / "feedback/sums/a.html").read_text("utf-8")
    assert f"<b>{totals[0]}</b> / {maximum}</p>" in page


def test_one_row_adjusts_the_whole_class(term):
    term.policy(LATE)
    when = "Feb 4, 2026 914 PM"
    work = {brightspace("Kim A", 1, when): PARTLY, brightspace("Kim B", 2, when): PARTLY}
    term.adjust("all,sums,1,2,,outage", "2,sums,,,5,oral exam", columns="extension,points,override")
    term.grade(work, roster="id,name\na,Kim A\nb,Kim B\nc,Kim C")
    assert term.column() == {"a": "9", "b": "5", "c": "0"}


def test_an_extension_that_ends_before_the_deadline_is_refused(term):
    term.policy(LATE)
    term.adjust("ada,sums,2025-02-05,a slip in the year", columns="extension")
    with pytest.raises(UserError, match="row 2: the extension ends before the deadline"):
        term.grade({"ada": RIGHT})


def test_a_question_without_points_can_only_be_dropped(term):
    write(term.course, {"assignments/sums/public.py": CHECKS.replace("points=7", "points=0")})
    term.policy("questions.sums.add = 4")
    with pytest.raises(UserError, match="line 3: add has no points"):
        term.grade({"ada": RIGHT})
    term.policy('questions.sums.add = "drop"')
    term.grade({"ada": RIGHT})
    assert term.column() == {"ada": "3"}
