"""Each system's download, with its quirks. All students are invented."""

from datetime import UTC, datetime

import pytest

from autograder.data.errors import UserError
from autograder.lms import Refused
from tests.lms.downloads import LAYOUTS, blackboard_attempt, enrol, otter_export, within, zipped

CODE = b"def predict(w, x): ...\n"
WORK = {
    "Ada Quill": {"perceptron.py": CODE, "helper.py": b"RATE = 1\n"},
    "Zoë O'Neil-Park": {"my_model_2_3 - final (1).ipynb": b"{}"},
    "Bo Okafor": {"src/perceptron.py": CODE + b"# Bo\n", "src/data/x.csv": b"1,2\n"},
}


def files_of(download):
    return {each.student: each.read() for each in download.submissions}


@pytest.mark.parametrize("system", LAYOUTS)
def test_every_student_gets_their_own_files_back(download, system):
    students = enrol(WORK)
    found = download(LAYOUTS[system](students))
    assert (found.system, found.strays) == (system, [])
    assert files_of(found) == {s.id_in(system): s.files for s in students}
    assert not any(each.attention for each in found.submissions)


@pytest.mark.parametrize("system", LAYOUTS)
def test_a_class_of_one_with_an_otter_export(download, system):
    (ada,) = enrol({"Ada Quill": otter_export({"hw1.ipynb": b"{}"})})
    found = download(LAYOUTS[system]([ada]))
    assert files_of(found) == {ada.id_in(system): {"hw1.ipynb": b"{}"}}


@pytest.mark.parametrize("system", LAYOUTS)
def test_strays_are_listed_and_do_not_defeat_recognition(download, system):
    found = download(LAYOUTS[system](enrol(WORK)) | {"roster.csv": b"a,b", "todo.txt": b"mark"})
    assert (found.system, len(found.submissions)) == (system, 3)
    assert [stray.split()[0] for stray in found.strays] == ["roster.csv", "todo.txt"]


@pytest.mark.parametrize("system", ["canvas", "moodle", "blackboard", "brightspace", "gradescope"])
def test_code_that_names_no_student_is_a_stray(download, system):
    found = download(LAYOUTS[system](enrol(WORK)) | {"emailed.py": CODE})
    assert (found.system, len(found.submissions)) == (system, 3)
    assert [stray.split()[0] for stray in found.strays] == ["emailed.py"]


@pytest.mark.parametrize("system", [name for name in LAYOUTS if name != "folder"])
def test_two_students_with_one_name_stay_two(download, system):
    twins = enrol({"Li Wei": {"a.py": b"1"}}) + enrol({"": {}, "Li Wei": {"a.py": b"2"}})[1:]
    assert list(files_of(download(LAYOUTS[system](twins))).values()) == [s.files for s in twins]


def test_canvas_names(download):
    names = [
        "oneilparkzoë_LATE_40152_9912377_helper-2.py",
        "oneilparkzoë_LATE_40152_9912378_hw1-0f8fad5b-d9cb-469f-a165-70867728950e.py",
        "quillada_40117_9912034_part-1.py",
        "quillada_40117_9912035_part-2.py",
        "reyesmina_40171_text.html",
        "teamkestrel_40180_9912600_a_1_2_b.py",
        "LATE_anon_Zp04m_9912590_hw1.py",
        "anon_LATE_40190_9912700_hw1.py",
    ]
    found = download(dict.fromkeys(names, CODE)).submissions
    assert [(s.student, s.name, s.late, list(s.read()), bool(s.attention)) for s in found] == [
        ("40117", "quillada", False, ["part-1.py", "part-2.py"], False),
        ("40152", "oneilparkzoë", True, ["helper.py", "hw1.py"], False),
        ("40171", "reyesmina", False, ["text.html"], False),
        ("40180", "teamkestrel", False, ["a_1_2_b.py"], True),
        ("40190", "anon", True, ["hw1.py"], False),
        ("anon_Zp04m", "", True, ["hw1.py"], True),
    ]
    assert {s.submitted_at for s in found} == {None}


@pytest.mark.parametrize(
    "names",
    [
        ["ada_2026_01_hw1", "bo_2026_01_hw1"],
        ["ada_2026_11_hw1", "bo_2025_12_hw1"],
        ["ada_11_12_2026", "bo_12_12_2026"],
        ["ada_20261112_211409_hw", "bo_20261113_101500_hw"],
        ["ada_229_1_hw", "bo_229_2_hw"],
        ["hw_101_2_ada", "hw_101_2_bo"],
        ["ps_1_40117_ada", "ps_1_40118_bo"],
        ["ada", "bo", "cy_40117_9912034_hw1"],
        ["ada", "bo", "Cy_5531_assignsubmission_file_hw1"],
        ["hw1_ada_final_2026-02-03-21-14-09_a", "hw1_bo_final_2026-02-03-21-14-09_a"],
        ["submission_1", "submission_2"],
    ],
)
def test_a_resemblance_is_not_an_lms(download, names):
    found = download({f"{name}.py": CODE for name in names})
    assert (found.system, set(files_of(found))) == ("folder", set(names))


def test_moodle_names(download):
    names = [
        "Ada Quill_5531_assignsubmission_file_/hw1.py",
        "Ada Quill_5531_assignsubmission_onlinetext/onlinetext.html",
        ". Sari_5532_assignsubmission_file_my_hw.py",
        "Participant_5533_assignsubmission_file/hw1.py",
        "Team Kestrel-Bo Okafor_5534_assignsubmission_file_hw1.py",
        "Team Kestrel_88_assignsubmission_file/hw1.py",
        "Default group_assignsubmission_file/hw1.py",
    ]
    found = download(dict.fromkeys(names, CODE)).submissions
    assert [(s.student, s.name, bool(s.group), list(s.read())) for s in found] == [
        ("5531", "Ada Quill", False, ["hw1.py", "onlinetext.html"]),
        ("5532", ". Sari", False, ["my_hw.py"]),
        ("5533", "", False, ["hw1.py"]),
        ("5534", "Bo Okafor", False, ["hw1.py"]),
        ("88", "Team Kestrel", True, ["hw1.py"]),
        ("Default group", "Default group", True, ["hw1.py"]),
    ]
    assert [s.student for s in found if s.attention] == ["5533", "88", "Default group"]


def test_blackboard_takes_the_receipts_names(download):
    first = blackboard_attempt("Ada", "a_q", {"a.py": b"old"}, "2026-02-01-09-00-00", title="hw_1")
    second = blackboard_attempt("Ada", "a_q", {"a.py": b"new", "é.txt": b"x"}, title="hw_1")
    second = {
        path.replace("_é", "_%E9"): data.replace("_é".encode(), b"_%E9")
        for path, data in second.items()
    }
    no_receipt = {"hw_1_b_o_attempt_2026-02-02-10-00-00_b.py": CODE}
    found = download(first | second | no_receipt)
    assert files_of(found) == {"a_q": {"a.py": b"new", "é.txt": b"x"}, "b_o": {"b.py": CODE}}


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("Tuesday, February 3, 2026 9:14:09 PM EST", "2026-02-03T21:14:09-05:00"),
        ("Tuesday, 3 February 2026 21:14:09 o'clock GMT", "2026-02-03T21:14:09+00:00"),
        ("Wednesday, February 4, 2026 6:14:09 AM JST", "2026-02-04T06:14:09+09:00"),
        ("martes 3 de febrero de 2026 9:14:09 p. m. CET", "2026-02-03T21:14:09+01:00"),
        ("Tuesday, February 3, 2026 9:14:09 PM CST", "2026-02-03T21:14:09"),
        ("", "2026-02-03T21:14:09"),
    ],
)
def test_blackboard_times(download, date, expected):
    (ada,) = download(blackboard_attempt("Ada Quill", "aq", {"a.py": CODE}, date=date)).submissions
    assert (ada.name, ada.submitted_at.isoformat()) == ("Ada Quill", expected)


@pytest.mark.parametrize(
    ("date", "hour", "minute"),
    [
        ("Feb 3, 2026 105 PM", 13, 5),
        ("Feb 3, 2026 125 PM", 13, 25),
        ("Feb 3, 2026 1205 AM", 0, 5),
        ("Feb 3, 2026 1205 PM", 12, 5),
        ("Feb 3, 2026 9:14 PM", 21, 14),
        ("Feb. 3, 2026 9_14\u202fp.m.", 21, 14),
        ("3 February 2026 2114", 21, 14),
    ],
)
def test_brightspace_times(download, date, hour, minute):
    name = f"70311-48220 - aquill Ada - Quill - {date} - hw - 1.py"
    (ada,) = download({name: CODE}).submissions
    assert (ada.student, ada.username, ada.name) == ("70311", "aquill", "Ada - Quill")
    assert (ada.submitted_at, ada.read()) == (
        datetime(2026, 2, 3, hour, minute),
        {"hw - 1.py": CODE},
    )


def attempts(download, *dated_files):
    files = {f"7-4 - Ada Quill - {date}/{name}": date.encode() for date, name in dated_files}
    return download(files).submissions


def test_every_attempt_is_listed_from_first_to_last(download):
    early, late = "Feb 3, 2026 914 PM", "Feb 3, 2026 1035 PM"
    found = attempts(download, (late, "report.pdf"), (early, "a.py"), (early, "helper.py"))
    assert [list(each.read()) for each in found] == [["a.py", "helper.py"], ["report.pdf"]]
    assert [each.entries for each in found] == [(f"7-4 - Ada Quill - {d}",) for d in (early, late)]


def test_a_brightspace_name_may_start_with_the_institutions_code(download):
    (ada,) = download(
        {"123-54 - N0111222 - Ada Quill- 13 March 2026 1420 - p.py": CODE}
    ).submissions
    assert (ada.student, ada.name, ada.ids["brightspace"]) == ("N0111222", "Ada Quill", "123")
    assert ada.submitted_at == datetime(2026, 3, 13, 14, 20)


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["lab_1_40117_9912034_p", "lab_2_LATE_40160_9912035_p"], ["40117", "40160"]),
        (["lab_1_40117_9912034_p", "kestrels_40160_9912035_2026_p"], ["40117", "40160"]),
        (["ada_11_9001_20260203_p", "bo_12_9002_p"], ["11", "12"]),
    ],
)
def test_the_number_of_a_canvas_group_is_no_id(download, names, students):
    assert list(files_of(download({f"{name}.py": CODE for name in names}))) == students


@pytest.mark.parametrize("system", LAYOUTS)
@pytest.mark.parametrize("zips", [False, True])
def test_a_download_sorted_into_sections(download, system, zips):
    ada, *others = students = enrol(WORK)
    sections = {"Section 1": LAYOUTS[system]([ada]), "Section 2": LAYOUTS[system](others)}
    files = {}
    for name, own in sections.items():
        files |= {f"{name}.zip": zipped(own)} if zips else within(name, own)
    found = download(files)
    assert (found.system, found.strays) == (system, [])
    assert files_of(found) == {s.id_in(system): s.files for s in students}


def test_sections_of_an_lms_may_have_any_names(download):
    ada, *others = enrol(WORK)
    files = within("Mon", LAYOUTS["moodle"]([ada])) | within("Tue", LAYOUTS["moodle"](others))
    assert list(files_of(download(files))) == ["5500", "5501", "5502"]


def test_one_name_in_two_plain_sections_is_two_students(download):
    found = download({"sec1/ada.py": CODE, "sec1/bo.py": CODE, "sec2/ada.py": CODE})
    assert list(files_of(found)) == ["bo", "sec1/ada", "sec2/ada"]


def test_attempts_in_an_unknown_order_are_all_kept(download):
    (ada,) = attempts(download, ("3 févr. 2026 2114", "a.py"), ("3 mars 2026 2114", "a.py"))
    assert (len(ada.read()), ada.submitted_at) == (2, None)
    assert "cannot be read" in ada.attention[0]


METADATA = b"""---
submission_1:
  :submitters:
  - :name: Ada Quill
    :sid: 00412233
    :email: aquill@example.edu
  - :name: !binary |-
      Wm/Dqw==
    :sid:
    :email: zoe@example.edu
  :created_at: 2026-02-04 02:14:09.938335000 Z
  :results:
    output: 'lost
      ...

'
  :history:
  - :submitters: []
    :created_at: 2026-02-05 23:01:40.120000000 Z
...
submission_2:
  :submitters:
  - {":name": Bo, ":sid": '7', ":email": bo@example.edu}
submission_3:
  :submitters:
  - {":name": Cy, ":sid": '7', ":email": cy@example.edu}
"""


def test_gradescope_metadata(download):
    files = {f"submission_{number}/a.py": b"%d" % number for number in (1, 2, 4)}
    found = download(files | {"submission_metadata.yml": METADATA})
    ada, bo, cy, unknown, zoe = found.submissions
    assert (ada.student, ada.email) == ("00412233", "aquill@example.edu")
    assert ada.submitted_at == datetime(2026, 2, 4, 2, 14, 9, 938335, UTC)
    assert (zoe.student, zoe.name) == ("zoe@example.edu", "Zoë")
    assert ada.read() == zoe.read() == {"a.py": b"1"}
    assert (bo.student, bo.attention) == (
        "bo@example.edu",
        ("Another student also gives the id 7.",),
    )
    assert (unknown.student, bool(unknown.attention)) == ("submission_4", True)
    with pytest.raises(Refused, match="missing from the export"):
        cy.read()


def test_damaged_gradescope_metadata_is_named(download):
    with pytest.raises(UserError, match="submission_metadata.yml is damaged"):
        download({"submission_metadata.yml": b"a: [", "submission_1/a.py": CODE})


@pytest.mark.parametrize(
    ("repositories", "students"),
    [
        (["hw-1-ada-quill", "hw-1-bo"], ["ada-quill", "bo"]),
        (["ada-quill", "bo"], ["ada-quill", "bo"]),
        (["student-1", "student-2"], ["student-1", "student-2"]),
    ],
)
def test_clones_lose_the_assignments_prefix(download, repositories, students):
    files = {f"{name}/{path}": CODE for name in repositories for path in (".git/HEAD", "a.py")}
    found = download(files | {"zoe.py": CODE})
    assert (found.system, list(files_of(found))) == ("git", [*students, "zoe"])


@pytest.mark.parametrize("separator", [b",", b"; ", b"\t"])
def test_classrooms_grades_file_names_a_teams_members(download, separator):
    sheet = (
        b"Week 1\nGitHub_username,roster_identifier,student_repository_name,submission_timestamp\n"
        b"ada,00412233,hw1-kestrel,2026-02-04 02:14:09 UTC\nbo,bo@example.edu,hw1-kestrel,\n"
    ).replace(b",", separator)
    found = download(within("hw1-submissions", {"hw1-kestrel/a.py": CODE, "grades.csv": sheet}))
    ada, bo = found.submissions
    assert (ada.sid, ada.submitted_at) == ("00412233", datetime(2026, 2, 4, 2, 14, 9, tzinfo=UTC))
    assert (bo.email, bo.submitted_at, found.strays) == ("bo@example.edu", None, [])
    assert ada.read() == bo.read() == {"a.py": CODE}
