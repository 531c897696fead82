"""`return`: each LMS's own rule for file names is applied to our zip. Everyone is invented."""

import ast
import io
import re
import tarfile
import zipfile
from collections import defaultdict

import nbformat
import pytest

from autograder.data.errors import UserError
from autograder.reports.page_forms import best_form
from tests.gradebook.term import (
    CANVAS_ROSTER,
    PARTLY,
    POOR,
    RIGHT,
    WORKSHEET,
    brightspace,
    moodle,
    table,
    write,
)

TEAMS = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum grade
Participant 1,Ada Quill,aq@example.edu,Submitted,Kestrels,,10
Participant 2,Zoë Park,zp@example.edu,Submitted,Kestrels,,10
Participant 3,Bo Okafor,bo@example.edu,Submitted,Owls,,10
Participant 4,Alex Kim,ak@example.edu,No submission,Wrens,,10
"""


def returned(term, *options):
    output = term.command("return", "sums", *options).output
    with zipfile.ZipFile(term.out / "sums-return.zip") as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name).decode() for name in archive.namelist()}, output


def gist(page):
    """Whose it is, and the score."""
    if found := re.search(r'"muted">(.*?)</p>.*?<b>([\d.]+)</b>', page, re.DOTALL):
        return found[1].replace("&#39;", "'"), found[2]
    return re.search(r"=\n#\n# (.*)\n#\n# Score: ([\d.]+) /", page).groups()


def through_canvas(files, current, groups=()):
    """`current` has the ids of the files in each user's present submission."""
    received = defaultdict(list)
    for path, content in files.items():
        pieces = [piece for piece in path.rpartition("/")[2].split("_") if piece != "LATE"]
        numbers = [piece for piece in pieces if piece.isdigit()]
        user, file = pieces[1:3] if pieces[0] == "anon" else numbers[:2]
        assert int(file) in current[user] and not pieces[-1].startswith("link")
        for member in next((group for group in groups if user in group), [user]):
            received[member].append(gist(content))
    return received


def through_moodle(files, participants):
    """`participants` are by their number, or in a team assignment by the team's."""
    received = defaultdict(list)
    for path, content in files.items():
        folder, name = path.split("/")
        _, number, *plugin = folder.split("_", 4)
        assert plugin == ["assignsubmission", "file"] and name[0] not in ".~"
        for user in participants[number]:
            received[user].append(gist(content))
    return received


def through_brightspace(files):
    return {re.fullmatch(r"(\d+)-48220 - .+/[^/]+", path)[1]: gist(files[path]) for path in files}


def test_canvas(term):
    roster = CANVAS_ROSTER + '"Quill, Ada",40118,004,aquill2,ML 101,,,\n'
    term.grade({"okaforbo_40160_9001_work.py": PARTLY}, roster=roster)
    work = {
        "quillada_40117_9002_work.py": RIGHT,
        "quillada_40118_9003_work.py": POOR,
        "parkzoë_LATE_40152_9004_work.py": PARTLY,
        "okaforbo_40160_9005_my_2_link.py": "",  # the earlier attempt counts, but is out of reach
        "stranger_40200_9006_work.py": RIGHT,
    }
    term.grade(work)
    files, output = returned(term)
    current = {"40117": [9002], "40118": [9003], "40152": [9004], "40160": [9005]}
    assert through_canvas(files, current) == {
        "40117": [("40117 (Quill, Ada)", "10")],
        "40118": [("40118 (Quill, Ada)", "3")],
        "40152": [("40152 (Park, Zoë)", "7")],
        "40160": [("40160 (Okafor, Bo)", "7")],
    }
    assert "Held back (1):\n  40200 (stranger): Matches nobody" in output
    assert list(returned(term, "--only", "zpark")[0]) == ["parkzoë_40152_9004_feedback.py"]


def test_a_canvas_team_sees_nothing_of_one_member(term):
    work = {"lab_1_40117_9002_work.py": PARTLY, "kestrels_40152_9003_work.py": RIGHT}
    term.grade(work, roster=CANVAS_ROSTER)
    term.adjust("40160,sums,40117,,partner", "40117,sums,,-2,did less", columns="submission,points")
    files, _ = returned(term)
    team = [("Your team's work, before any late penalty or adjustment", "7")]
    current, groups = {"40117": [9002], "40152": [9003]}, [["40117", "40160"]]
    assert through_canvas(files, current, groups) == {
        "40117": team,
        "40160": team,
        "40152": [("Your team's work", "10")],
    }


@pytest.mark.parametrize("roster", [None, CANVAS_ROSTER])
def test_an_upload_that_may_be_a_team_s_shows_nothing_of_its_one_named_member(term, roster):
    term.grade({"quillandco_40117_9002_work.py": PARTLY}, roster=roster)
    term.adjust("40117,sums,-2,did less", columns="points")
    files, output = returned(term)
    label = "40117 (quillandco), before any late penalty or adjustment"
    assert through_canvas(files, {"40117": [9002]}) == {"40117": [(label, "7")]}
    assert "Adjusted" not in "".join(files.values()) and "may be a team's" in output


def test_canvas_anonymous_typed_and_foreign_work(term):
    work = {
        "anon_x7Kq2_9001_work.py": RIGHT,
        "kim_11_text.html": "x",
        "park_12_9002_work.docx": "x",
    }
    term.grade(work)
    files, output = returned(term)
    assert list(through_canvas(files, {"x7Kq2": [9001]})) == ["x7Kq2"]
    assert "Cannot be reached this way (2)" in output and "feedback/sums/12.html" in output


def test_a_page_never_answers_another_student_s_upload(term):
    term.grade({"quillada_40117_9002_work.py": RIGHT}, roster=CANVAS_ROSTER)
    assert returned(term)[0]
    term.adjust("40160,sums,40117,his", "40117,sums,not 40117,his", columns="submission")
    assert "their work was handed in by 40117" in term.command("return", "sums").output
    assert not (term.out / "sums-return.zip").exists()


def test_moodle(term):
    term.grade({moodle("Alex Kim", 11): RIGHT, moodle("Alex Kim", 12): POOR}, roster=WORKSHEET)
    term.grade({"Alex Kim_12_assignsubmission_file_work.py": PARTLY})
    participants = {"11": ["ak1"], "12": ["ak2"], "13": ["ada"]}
    expected = {
        "ak1": [("ak1@example.edu (Alex Kim)", "10")],
        "ak2": [("ak2@example.edu (Alex Kim)", "7")],
    }
    files, output = returned(term)
    assert through_moodle(files, participants) == expected and "grades first" in output
    expected["ada"] = [("aquill@example.edu (Ada Quill)", "0")]
    assert through_moodle(returned(term, "--missing-as-zero")[0], participants) == expected


def test_namesakes_whose_names_are_single_characters(term):
    term.grade(
        {moodle("明 李", 11): RIGHT, moodle("明 李", 12): POOR},
        roster=WORKSHEET.replace("Alex Kim", "明 李"),
    )
    assert through_moodle(returned(term)[0], {"11": ["ak1"], "12": ["ak2"]}) == {
        "ak1": [("ak1@example.edu (明 李)", "10")],
        "ak2": [("ak2@example.edu (明 李)", "3")],
    }


def test_none_of_many_namesakes_gets_a_zero_for_work_that_may_be_theirs(term):
    rows = [f"{number},Wei Li" for number in range(1, 8)]
    work = {
        brightspace(name, user, "Feb 3, 2026 914 PM"): RIGHT
        for user, name in [(701, "Wei Li"), (702, "Ada Quill")]
    }
    term.grade(work, roster="\n".join(["id,name", "9,Ada Quill", *rows]))
    assert returned(term, "--missing-as-zero")[1].count("May be the author") == 7


def test_moodle_teams_whose_numbers_are_also_participants(term):
    term.grade({moodle("Kestrels", 3): RIGHT, moodle("Owls", 4): POOR}, roster=TEAMS)
    files, output = returned(term, "--missing-as-zero")
    assert through_moodle(files, {"3": ["ada", "zoë"], "4": ["bo"]}) == {
        "ada": [("Your team's work", "10")],
        "zoë": [("Your team's work", "10")],
        "bo": [("bo@example.edu (Bo Okafor)", "3")],
    }
    assert "(Alex Kim): Moodle has no file of theirs" in output


def test_brightspace(term):
    work = {
        brightspace("Alex Kim", 701, "Feb 3, 2026 914 PM"): POOR,
        brightspace("Alex Kim", 701, "Feb 3, 2026 1035 PM"): RIGHT,
        brightspace("Alex Kim", 702, "Feb 3, 2026 914 PM"): POOR,
        "703-48220 - Zoë Park - Feb 3, 2026 914 PM - work.py": PARTLY,
        brightspace("Group 4", 704, "Feb 3, 2026 914 PM"): PARTLY,
    }
    term.grade(work)
    assert through_brightspace(returned(term)[0]) == {
        "701": ("701 (Alex Kim)", "10"),
        "702": ("702 (Alex Kim)", "3"),
        "703": ("703 (Zoë Park)", "7"),
        "704": ("Your team's work", "7"),
    }


@pytest.mark.parametrize(
    ("work", "paths"),
    [
        ({"ada.quill/work.py": RIGHT, "zoë.py": POOR}, ["ada.quill/feedback.html", "zoë.html"]),
        (
            {"Section 1/ada/work.py": RIGHT, "Section 2/ada/work.py": POOR},
            ["Section 1/ada/feedback.html", "Section 2/ada/feedback.html"],
        ),
        (
            {
                "hw-ada/work.py": RIGHT,
                "hw-ada/.git/a.txt": "",
                "hw-bo/work.py": POOR,
                "hw-bo/.git/a.txt": "",
            },
            ["hw-ada/feedback.html", "hw-bo/feedback.html"],
        ),
    ],
)
def test_folders_and_clones(term, work, paths):
    term.grade(work)
    files, _ = returned(term)
    assert {path: gist(page)[1] for path, page in files.items()} == dict(zip(paths, ["10", "3"]))
    assert set(files.values()) == {p.read_text() for p in (term.out / "feedback/sums").iterdir()}


def test_pages_that_are_unzipped_among_the_work_are_not_taken_for_new_work(term):
    term.policy('percent_per_day = 10\ndue = { sums = "2026-02-03 23:59 UTC" }')
    folder = term.download({"ada/work.py": RIGHT, "bo.py": RIGHT, "cy.py": RIGHT, "cy.html": "<p>"})
    term.adjust(
        *(f"{who},sums,2026-02-04 10:00,seen" for who in ("ada", "bo")), columns="submitted"
    )
    term.grade(folder)
    files, _ = returned(term)
    assert list(files) == ["ada/feedback.html", "bo.html", "cy/feedback.html"]
    write(folder, files)
    term.grade(folder)
    assert term.column() == {"ada": "9", "bo": "9", "cy": "10"} and returned(term)[0] == files
    term.grade(write(folder, {"bo.py": POOR}))
    assert list(returned(term, "--despite-doubts")[0]) == list(files)


def test_a_score_that_may_change_is_held_back(term):
    term.policy('percent_per_day = 10\ndue = { sums = "2026-02-03 23:59 UTC" }')
    term.grade({"quillada_40117_9002_work.py": RIGHT, "park_LATE_40152_9004_work.py": RIGHT})
    files, output = returned(term)
    assert len(files) == 1 and "40152 (park): Marked late with no time" in output
    assert len(returned(term, "--despite-doubts")[0]) == 2
    with (term.course / "assignments/sums/public.py").open("a") as checks:
        checks.write("\nCHANGED = 1\n")
    assert term.command("return", "sums").output.count("awaits regrading") == 2


def test_each_form_opens_as_its_kind_of_file(term):
    term.grade({"a": PARTLY})
    page = (term.out / "feedback/sums/a.html").read_bytes()
    page = page.replace(b"</main>", b"<p>&lt;img src=x&gt; *$1*</p><pre>a\rb\0</pre></main>")

    half = "<math><mfrac><mn>1</mn><mrow><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn>"
    page = page.replace(b"</header>", f"</header><p>{half}</mrow></mfrac></math></p>".encode())

    def form(name):
        path, content = best_form(["a.docx", name], page)
        assert path == name
        return content

    assert zipfile.ZipFile(io.BytesIO(form("a.ZIP"))).read("feedback.html") == page
    with tarfile.open(fileobj=io.BytesIO(form("a.tar.gz")), mode="r:gz") as archive:
        assert archive.extractfile("feedback.html").read() == page
    assert ast.parse(form("a.py")).body == [] and b"# `double`: 0 / 3" in form("a.py")
    assert b"\n1/(x^2+1)\n" in form("a.txt")
    nbformat.validate(notebook := nbformat.reads(form("a.ipynb").decode(), 4))
    assert "## `double`: 0 / 3" in notebook.cells[1].source
    assert r"\<img src=x\> \*<span>$</span>1\*" in notebook.cells[-1].source
    assert form("a.pdf").startswith(b"%PDF")
    assert best_form(["a.py", "a.ipynb", "a.pdf"], page)[0] == "a.ipynb"


@pytest.mark.parametrize("language", ["English", "German"])
def test_moodle_s_worksheet_carries_a_comment_but_keeps_a_person_s(term, language):
    titles = (
        "ID,Vollständiger Name,E-Mail,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Zuletzt,Text"
    )
    text = WORKSHEET if language == "English" else f"{titles}\n{WORKSHEET.split(chr(10), 1)[1]}"
    term.grade({moodle("Alex Kim", 11): RIGHT, moodle("Alex Kim", 12): PARTLY}, roster=text)
    term.command("export", "moodle", "--into", term.sheet(text), "--comments")
    rows = table(term.out / "moodle.csv", text.partition(",")[0]).values()
    kept, ours, missing = ([*row.values()][-1] for row in rows)
    assert (kept, missing) == ("Good,\nreally", "")
    assert ours.startswith("Autograder: 7 of 10. double, 0 of 3: ")


def test_blackboard_s_sheet_carries_a_comment(term):
    term.grade({"Sums_aquill_attempt_2026-02-03-21-14-09_work.py": POOR})
    assert list(returned(term)[0]) == ["aquill.html"]
    columns = "Username,Sums [Total Pts: 10 Score] |16"
    with pytest.raises(UserError, match="with its comments included"):
        term.command(
            "export", "blackboard", "--into", term.sheet(f"{columns}\naquill,"), "--comments"
        )
    text = f"{columns},Feedback to Learner,Feedback Format\naquill,,<p>Autograder: 1 of 10.</p>,"
    term.command("export", "blackboard", "--into", term.sheet(text), "--comments")
    row = table(term.out / "blackboard.csv", "Username")["aquill"]
    assert row["Feedback to Learner"].startswith("Autograder: 3 of 10. add, 0 of 7: ")
    assert row["Feedback Format"] == "HTML"


def test_what_a_person_adds_to_our_comment_stays(term):
    def export(comment):
        header = "Username,Sums [Total Pts: 10 Score] |16,Feedback to Learner"
        sheet = term.sheet(f'{header}\naquill,,"{comment}"')
        term.command("export", "blackboard", "--into", sheet, "--comments")
        return table(term.out / "blackboard.csv", "Username")["aquill"]["Feedback to Learner"]

    term.grade({"Sums_aquill_attempt_2026-02-03-21-14-09_work.py": POOR})
    first = export("")
    term.grade({"Sums_aquill_attempt_2026-02-03-22-14-09_work.py": RIGHT})
    second = export(f"<p>{first}</p><p>Come and see me.</p>")
    assert second == "<p>Autograder: 10 of 10. [numgrade]</p><p>Come and see me.</p>"
