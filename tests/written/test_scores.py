"""Marks in the gradebook, given through the sheet."""

import os
import subprocess
import sys
import zipfile
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.data.errors import UserError
from autograder.gradebook.marks import Mark, MarkBook, RubricItem
from autograder.gradebook.store import open_store
from tests.gradebook.term import RIGHT, canvas, table, write
from tests.written.essays import GUIDE, SETTINGS, answer, cell, notebook, script

CANVAS = "Student,ID,SIS User ID,sums (1)\n    Points Possible,,,25\nAnn,1,ann,\nDan,2,dan,\n"


def export(term, *options, sheet=CANVAS):
    output = term.command("export", "canvas", "--into", term.sheet(sheet), *options).output
    rows = table(term.out / "canvas.csv", "SIS User ID")
    return rows["ann"]["sums (1)"], rows["dan"]["sums (1)"], output


def test_a_total_waits_for_every_mark_and_a_blank_needs_none(term):
    assert term.column() == {"ann": "", "ben": "", "cat": "", "dan": "10", "eve": "", "fay": "0"}
    assert set(term.column("max").values()) == {"15"}
    assert table(term.out / "gradebook.csv")["ann"]["total"] == ""
    ann, dan, said = export(term)
    assert (ann, dan) == ("", "16.67") and "ann, sums: awaits marking" in said

    term.give(ann="3,5", eve=4)
    assert term.column() == {
        "ann": "",
        "ben": "10.5",
        "cat": "",
        "dan": "10",
        "eve": "4",
        "fay": "0",
    }
    term.give("how", ann=1)
    assert (term.column()["ann"], term.column("raw score")["ann"]) == ("14.5", "10")
    assert export(term)[0] == "24.17"


def test_added_points_are_not_scaled_past_a_larger_column_unasked(term):
    term.edit(settings='title = "Sheet 0"')
    term.adjust("ann,sums,4,essay", columns="points")
    term.grade()
    sheet = CANVAS.replace("25", "15")
    ann, dan, said = export(term, sheet=sheet)
    assert (ann, dan) == ("", "15") and "declare those as written questions" in said
    assert export(term, "--out-of", 15, sheet=sheet)[0] == "21"


def test_points_for_most_of_the_class_hold_back_any_larger_column(term):
    term.edit(settings='title = "Sheet 0"')
    term.adjust("ann,sums,5,essay", "ben,sums,2,essay", "cat,sums,4,essay", columns="points")
    term.grade()
    for column in ("15", "20", "100"):
        assert export(term, sheet=CANVAS.replace("25", column))[:2] == ("", "")
    assert export(term, sheet=CANVAS.replace("25", "10"))[:2] == ("15", "10")


def test_marks_outlast_a_regrade_and_a_resubmission_that_keeps_the_answer(term):
    term.give(ben=3, cat=2)
    term.grade(again=True)
    assert (term.column()["ben"], term.column()["cat"]) == ("10", "12")
    stale = term.write_sheet()
    term.grade({"ben": script("Order does not matter, as in $1 + 2$."), "cat": script("I see.")})
    assert (term.column()["ben"], term.column()["cat"]) == ("13", "")
    assert "cat has handed in another answer" in term.read_sheet(stale)
    assert term.column()["cat"] == ""


def test_an_old_sheet_does_not_mark_a_new_answer_in_another_alphabet(term):
    term.grade({"cat": script("Порядок важен.")})
    stale = term.write_sheet()
    stale["cat", "why"]["points"] = 0
    term.grade({"cat": script("Порядок не важен.")})
    assert "cat has handed in another answer" in term.read_sheet(stale)
    assert "Marks saved: 1." in term.give(cat=4)


def test_late_work_with_no_time_is_listed_before_it_is_marked(term):
    term.policy('timezone = "UTC"\npercent_per_day = 10\n[policy.due]\nsums = 2026-02-03')
    term.grade({canvas("gil", 7, late=True): script("Better late.")})
    assert "Marked late with no time" in term.column("notes")["7"]
    assert term.column()["7"] == ""


def test_answers_handed_in_later_by_themselves_count(term):
    term.grade({"dan/essay.ipynb": notebook(answer("An afterthought."))})
    term.give(dan=2)
    assert term.column()["dan"] == "12"
    assert "The answer to why is from" in term.column("notes")["dan"]


def test_a_document_handed_in_later_goes_to_a_marker(term):
    term.grade({"dan/essay.pdf": "%PDF"})
    assert term.column()["dan"] == ""
    assert "not found" in term.write_sheet()["dan", "why"]["answer"]


def test_a_mark_on_one_blank_does_not_stop_the_search_in_the_others(term):
    solution = {"grade_id": "cell-9f", "grade": True, "solution": True}
    theirs = cell("def double(a):\n    return 2 * a", "code", metadata={"nbgrader": solution})
    term.grade({"fay/sums.ipynb": notebook(answer(""), theirs)})
    term.give(dan=1)
    assert term.column("why")["fay"] == "0"
    term.edit(settings=SETTINGS + '[aliases]\nwhy = "cell-9f"')
    term.grade()
    assert (term.column("why")["fay"], term.column("why")["dan"]) == ("", "1")


def test_a_sheet_can_tell_identical_answers_apart_and_credit_a_blank(term):
    term.give(ann=4, ben=1, dan=2)
    assert [term.column("why")[each] for each in ("ann", "ben", "dan")] == ["4", "1", "2"]
    term.give("how", dan=1)
    assert [term.column("how")[each] for each in ("cat", "dan")] == ["0", "1"]


def test_a_sheet_read_back_unchanged_changes_nothing_and_its_text_stays_text(term):
    rows = term.write_sheet()
    assert rows["cat", "why"]["answer"] == "'=It just is."
    rows["cat", "why"] |= {"points": 1, "comment": "-1 for <b>tone</b>,\nand $x^2$"}
    assert "Marks saved: 1." in term.read_sheet(rows)
    assert "Marks saved: 0." in term.read_sheet(term.write_sheet())
    page = (term.out / "feedback/sums/cat.html").read_text("utf-8")
    assert "=It just is." in page and "-1 for &lt;b&gt;tone" in page and "<msup>" in page
    assert "Ada" not in page and "Marked by Ada" in (term.out / "staff/sums/cat.html").read_text(
        "utf-8"
    )
    assert "why, by hand: 1/4, marked by Ada" in term.command("explain", "cat").output


def test_an_old_sheet_never_overwrites_another_markers_work(term):
    mine, theirs = term.write_sheet(), term.write_sheet()
    mine["cat", "why"]["points"], theirs["cat", "why"]["points"] = 1, 3
    term.read_sheet(theirs, "Bo")
    term.command("mark", "sums", "--write-sheet", term.root / "another.csv")
    assert "Bo marked it after the sheet was written" in term.read_sheet(mine)
    old = term.write_sheet()
    term.give(cat=2)
    term.write_sheet()
    assert "Ada marked it after" in term.read_sheet(old, "Bo")
    assert term.column("why")["cat"] == "2"


def test_an_old_copy_with_the_same_name_undoes_nothing(term):
    blank = term.write_sheet()
    term.give(cat=2)
    old = term.write_sheet()
    term.give(cat=3)
    assert "older mark" in term.read_sheet(old)
    blank["eve", "why"]["points"] = 1
    assert "Marks saved: 1." in term.read_sheet(blank, "Bo")
    term.write_sheet()
    blank["eve", "why"]["points"] = 4
    assert "Bo marked it after" in term.read_sheet(blank)
    assert [term.column("why")[each] for each in ("cat", "eve")] == ["3", "1"]
    assert "Marks saved: 2." in term.give(cat=2, eve=4)  # a new sheet may do both


def test_a_marker_can_correct_their_sheet_but_an_earlier_copy_cannot(term):
    rows = term.write_sheet()
    for points in (1, 2):
        rows["cat", "why"]["points"] = points
        assert "Marks saved: 1." in term.read_sheet(rows)
    rows["cat", "why"]["points"] = 1
    assert "older mark" in term.read_sheet(rows)
    term.marks.write_text("student,question,points\ncat,why,0")
    os.utime(term.marks, (1e9, 1e9))
    said = term.command("mark", "sums", "--read-sheet", term.marks, "--as", "Ada").output
    assert "after this file was saved" in said and term.column("why")["cat"] == "2"


def test_an_untouched_row_does_not_undo_an_edit_of_the_rubric(term):
    with open_store(term.out) as store:
        store.add_marks(Mark("sums", "why", each.digest, (1,)) for each in store.answers("sums"))
    rows = term.write_sheet()
    term.edit(guide=GUIDE.replace("+3", "+2"))
    assert "the rubric has changed" in term.read_sheet(rows)
    assert term.column("why")["cat"] == "2"


def test_two_copies_of_a_sheet_read_under_one_name_do_not_undo_each_other(term):
    term.give(cat=2)
    first, second = term.write_sheet(), term.write_sheet()
    first["cat", "why"]["points"], first["dan", "why"]["points"] = 3, 1
    second["eve", "why"]["points"] = 4
    for name, rows in {"first": first, "second": second}.items():
        term.marks = term.root / f"{name}.csv"
        said = term.read_sheet(rows)
    assert said.count("older mark") == 2
    assert [term.column("why")[each] for each in ("cat", "dan", "eve")] == ["3", "1", "4"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"points": 5}, "from 0 to 4 points"),
        ({"points": "good"}, "not a number"),
        ({"question": "what"}, "not one of the written questions"),
        ({"student": "zed"}, "no known student"),
        ({"answer": "By hand."}, "one column sorted"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_saved(term, change, cause):
    rows = term.write_sheet()
    rows["ann", "why"]["points"] = 1
    rows["cat", "why"] |= {"points": 1} | change
    with pytest.raises(UserError, match=rf"row \d+: .*{cause}"):
        term.read_sheet(rows)
    assert term.write_sheet()["ann", "why"]["points"] == ""


def test_writing_a_sheet_keeps_one_that_was_filled_in(term):
    term.marks.write_text("an evening's marks")
    term.write_sheet()
    assert (term.root / "marks.kept-1.csv").read_text() == "an evening's marks"


@pytest.mark.parametrize(
    ("ruling", "cat", "eve", "maximum"),
    [('"drop"', "10", "0", "11"), ('"free"', "14", "4", "15"), ("2", "11.5", "", "13")]
    + [('"extra credit"', "13", "", "11")],
)
def test_the_policy_rules_written_questions_too(term, ruling, cat, eve, maximum):
    term.give(cat=3)
    term.policy(f"[policy.questions]\nsums.why = {ruling}")
    term.grade()
    assert (term.column()["cat"], term.column()["eve"]) == (cat, eve)
    assert term.column("max")["cat"] == maximum


def test_a_person_can_add_to_an_automatic_question(term):
    term.edit(settings=SETTINGS + "[written.double]\npoints = 1")
    term.grade()
    assert term.column("double (by hand)")["eve"] == "0"
    term.give("double", dan=0.5)
    assert (term.column()["dan"], term.column("max")["dan"]) == ("10.5", "16")
    term.policy("[policy.questions]\nsums.double = 8")
    term.grade()
    assert (term.column()["dan"], term.column("max")["dan"]) == ("14", "20")


def test_the_rubrics_file_can_be_edited_without_a_regrade(term):
    def rubric():
        with open_store(term.out) as store:
            items = MarkBook([], store.rubric_items("sums")).rubric("why")
        return [(each.item, each.points, each.text) for each in items]

    assert rubric() == [(1, 3, "Says why"), (2, 1, "Gives an example"), (3, -1, "Vague")]
    term.edit(guide="## Rubric\n- 1 Neat\n- +2 Gives one example\n- +3 Says why\n")
    assert term.grade().graded == 0
    assert rubric() == [(1, 3, "Says why"), (2, 2, "Gives one example"), (4, 1, "Neat")]
    term.edit(guide=GUIDE + "- Nice")
    with pytest.raises(UserError, match=r"why.md, line 9: a rubric item is"):
        term.grade()


@pytest.mark.parametrize("slip", ["", GUIDE.replace("Says why", "Names the cause")])
def test_a_slip_in_the_rubrics_file_takes_no_mark_away(term, slip):
    with open_store(term.out) as store:
        marks = [Mark("sums", "why", each.digest, (1, 2)) for each in store.answers("sums")]
        store.add_marks(marks)
    for guide in (slip, GUIDE.replace("Rubric", "Rubric (4 points)").replace("+3", "+2")):
        term.edit(guide=guide)
        term.grade()
        assert term.column("why")["cat"] == ("4" if guide == slip else "3")


@settings(max_examples=50, derandomize=True, database=None)
@given(st.lists(st.tuples(st.decimals(-3, 3, places=1), st.booleans()), max_size=5))
def test_points_are_the_sum_of_the_items_that_remain_within_bounds(listed):
    items = [RubricItem("a", "q", n, points, "", gone) for n, (points, gone) in enumerate(listed)]
    book = MarkBook([Mark("a", "q", "key", tuple(range(len(items))))], items)
    kept = [points for points, gone in listed if not gone]
    assert book.points("q", "key", Decimal(4)) == (sorted([0, sum(kept), 4])[1] if kept else None)


@pytest.mark.slow
def test_an_assignment_of_written_questions_alone(term):
    write(term.course, {"assignments/essay/settings.toml": SETTINGS, "solutions/seed.txt": "x7q"})
    release = term.start("release", "essay", out=term.root / "dist")
    assert release.wait(120) == 0, release.stdout.read()
    zipfile.ZipFile(term.root / "dist/essay-handout.zip").extractall(term.root)
    work = term.root / "essay/essay.py"
    work.write_text(work.read_text().replace("*Write your answer here.*", "Because.", 1))
    said = subprocess.run([sys.executable, "hand_in.py"], cwd=work.parent, capture_output=True)
    assert b"WARNING: no written answer is in the place for: how" in said.stdout, said

    handed = {
        "ann": work.read_text(),
        "ben": script(code=""),
        "cat/essay.pdf": "%PDF",
        "dan": RIGHT,
    }
    term.grade(handed, "essay")
    assert [term.column(name="essay")[each] for each in ("ann", "ben", "cat", "dan")] == [
        "",
        "0",
        "",
        "",
    ]
    assert term.column("status", "essay")["ann"] == "graded"
