import csv
import io
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.data.errors import UserError
from autograder.lms.roster import read_class_sheet, read_roster
from autograder.lms.sheets import parse_number
from autograder.lms.times import parse_spelled_time, parse_time
from tests.gradebook.term import CANVAS_ROSTER, RIGHT

NEW_YORK = ZoneInfo("America/New_York")


def respelled(text, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(csv.reader(io.StringIO(text)))
    return saved.getvalue()


@pytest.mark.parametrize(
    "text", ["id\n" + "1\n" * 200_001, "id" + ",x" * 50_000 + "\n1" * 50_000], ids=["long", "wide"]
)
def test_a_sheet_with_too_many_rows_or_cells_is_refused(tmp_path, text):
    (path := tmp_path / "roster.csv").write_text(text)
    with pytest.raises(UserError, match="too many for a class's sheet"):
        read_class_sheet(path)


def workbook(text, more=""):
    """The least that counts as an xlsx file."""
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'.format
    rows = "".join(
        f"<row>{''.join(f'<c><v>{v}</v></c>' if v[:1] == '4' else cell(v) for v in row)}</row>"
        for row in csv.reader(io.StringIO(text))
    )
    links = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'.format
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    parts = {
        "_rels/.rels": links(f"{kind}/officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": links(f"{kind}/worksheet", "worksheets/a.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets><sheet name="A" r:id="a"/></sheets>'
        "</workbook>",
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{rows}{more}</sheetData></worksheet>",
    }
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return saved.getvalue()


def ods(text, more=()):
    """As LibreOffice saves it, padded to its whole grid. `more`: rows, columns and their text."""

    def row(cells, times=1):
        cells += '<table:table-cell table:number-columns-repeated="16000"/>'
        return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'

    def cell(text, times=1):
        value = f'office:value-type="string"><text:p>{text}</text:p>' if text else ">"
        return (
            f'<table:table-cell table:number-columns-repeated="{times}" {value}</table:table-cell>'
        )

    rows = [row("".join(map(cell, cells))) for cells in csv.reader(io.StringIO(text))]
    rows += [row(cell(filling, width), height) for height, width, filling in more]
    table = f'<table:table table:name="A">{"".join(rows)}{row("", 1_048_000)}</table:table>'
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        ods("ID\n1", [(300_000, 300, "x")]),
        ods("ID\n1", [(300_000, 1, ""), (1, 300, "x")]),
        ods("ID\n1", [(100_000, 20, "x" * 30_000)]),
        workbook("ID\n1", '<row r="100000"><c r="ZZ100000"><v>1</v></c></row>'),
        workbook("ID\n1", '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    ],
    ids=["repeated", "far apart", "repeated text", "far apart in xlsx", "in the last corner"],
)
def test_a_small_workbook_that_stands_for_gigabytes_is_refused(tmp_path, content):
    with pytest.raises(UserError, match=r"needs over 300 MB of memory .* stray cell"):
        roster(tmp_path, content)


SAVINGS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "tabs in utf-16": lambda text: respelled(text, "\t").encode("utf-16"),
    "semicolons": lambda text: ("sep=;\n" + respelled(text, ";").replace(".5", ",5")).encode(),
    "upper case": lambda text: (text[: (end := text.index("\n"))].upper() + text[end:]).encode(),
    "title and gaps": lambda text: ("Spring, 2026\n\n" + text.replace("\n", "\n,,\n")).encode(),
    "xlsx": lambda text: workbook(text, '<row r="1048576"><c r="XFD1048576" s="0"/></row>'),
    "ods": ods,
}


def roster(tmp_path, content):
    (path := tmp_path / "roster.csv").write_bytes(content)
    return [(person.id, person.name) for person in read_roster(read_class_sheet(path))[0]]


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_roster_reads_the_same_however_it_is_saved(tmp_path, saving):
    expected = [("40117", "Quill, Ada"), ("40160", "Okafor, Bo"), ("40152", "Park, Zoë")]
    assert roster(tmp_path, SAVINGS[saving](CANVAS_ROSTER)) == expected


@pytest.mark.parametrize("saving", SAVINGS)
def test_adjustments_read_the_same_however_they_are_saved(term, saving):
    text = "student,assignment,points,reason,remarks\nZoë,sums,-1.5,late demo,none\n"
    name = f"adjustments.{saving}" if saving in ("xlsx", "ods") else "Adjustments.CSV"
    (term.out / name).write_bytes(SAVINGS[saving](text))
    term.grade({"Zoë": RIGHT})
    assert term.column() == {"Zoë": "8.5"}


@pytest.mark.parametrize(
    ("text", "id_"),
    [
        ('First name,Surname,"ID number",Email address\nAda,Quill,007,a@example.edu', "007"),
        ("First name,Last name,ID number,Email address\nAda,Quill,,a@example.edu", "a@example.edu"),
        ("Last Name,First Name,Username,Student ID,Last Access\nQuill,Ada,aq,007,", "aq"),
        ("OrgDefinedId,Username,Last Name,First Name\n#007,#aq,Quill,Ada", "007"),
        ("First Name,Last Name,SID,Role\nAda,Quill,007,Student\nT,A,8,TA", "007"),
        ("LastName,FirstName,ID,SIS Login ID\nQuill,Ada,40117,aq\nStudent,Test,9,x", "40117"),
        ("ID,Student\n,Points Possible\n40117.0,Ada Quill", "40117"),
        ("student,name\naq,Ada Quill\naq,Ada Quill", "aq"),
        ('Student,Student ID\nAda Quill,="007"', "007"),
        ("Name\nAda Quill", "Ada Quill"),
    ],
)
def test_each_kind_of_roster_gives_its_stable_id(tmp_path, text, id_):
    assert roster(tmp_path, text.encode()) == [(id_, "Ada Quill")]


@pytest.mark.parametrize(
    "remark",
    [",Dropped last week", "Exported on 4 February,", "Total,2", "Mean,2", ",Average", "---,"],
)
def test_a_remark_in_a_roster_is_no_missing_student(term, remark):
    outcome = term.grade({"1": RIGHT}, roster=f"id,name\n1,Ada Quill\n2,Bo Okafor\n{remark}\n")
    assert term.column("status") == {"1": "graded", "2": "missing"}
    assert remark.strip(",2") in outcome.notices[0]


def test_a_student_whose_id_was_left_blank_keeps_their_work(term):
    term.grade({"Zoë Park": RIGHT}, roster="id,name\n1,Ada Quill\n2,Bo Okafor\n,Zoë Park\n")
    assert term.column() == {"1": "0", "2": "0", "Zoë Park": "10"}
    assert term.column("notes")["Zoë Park"] == ""


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header row"),
        (b"id,name\n", "lists no students"),
        (b"id,name\n1,Ada\n1,Bo\n", "row 3: '1' is also on row 2"),
        (b"id,name,email\n1,Ada,a@x\n1,Ada,b@x\n", "row 3: '1' is also on row 2"),
        (b"name\nAda\nAda\n", "row 3: 'Ada' is also on row 2"),
        (b"id,name\n1,Quill, Ada\n", "row 2: it has more cells"),
        (b'id,name\n1,"Ada\n2,Bo\n', "row 2: a quote is misplaced"),
        (b"id,name,ID\n1,Ada,2\n", "two columns are titled"),
        (b"id,name\n4.12E+11,Ada\n", "row 2: a spreadsheet has rounded"),
        (b"PK\x03\x04 and no more", "can't be read as a spreadsheet"),
    ],
)
def test_a_bad_roster_is_explained(tmp_path, content, message):
    with pytest.raises(UserError, match=f"roster.csv.*{message}"):
        roster(tmp_path, content)


@pytest.mark.parametrize(
    "text",
    [
        "2026-02-13 21:14",
        "2026-02-14T02:14:00Z",
        "2026-02-13 21:14:00 -0500",
        "2026-02-13 21:14 UTC-5",
        "2026-02-14 03:14 Europe/Berlin",
        "Friday, 13 February 2026, 9:14 PM",
        "Feb 13, 2026 at 9:14pm EST",
        "2/13/26 21:14",
        "13/02/2026 21:14",
        "13.02.2026 21:14",
        "13.02.2026 21.14",
        "2026-02-13 9.14 pm",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text, NEW_YORK) == datetime(2026, 2, 14, 2, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("03/02/2026 21:14", "could be March 02 or February 03"),
        ("Feb 3 at 9pm", "needs a year"),
        ("2026-02-03 21:14 PST", "not the course's"),
        ("soon", "is not a time"),
    ],
)
def test_an_unclear_time_is_not_guessed(text, message):
    with pytest.raises(ValueError, match=message):
        parse_time(text, NEW_YORK)


@pytest.mark.parametrize("text", ["1,000", "NaN", "1e999999", "1.2.3"])
def test_an_unclear_number_is_not_guessed(text):
    with pytest.raises(ValueError):
        parse_number(text)


def test_no_row_of_a_roster_goes_unannounced(term):
    roster = (
        "OrgDefinedId,Username,Name,Role\n#1,#aq,Ada Quill,\n#TEST,#demo_one,Demo One,\n"
        "#TEST,#demo_two,Demo Two,\n#1,#aq,Ada Quill,\n#2,#ta,Bo Okafor,TA\n,,,Student\n"
    )
    first, rest = term.grade({"aq": RIGHT}, roster=roster).notices
    assert term.column() == {"1": "10"}
    assert "row 3: 'TEST' does not look like a student" in first
    assert rest.endswith(
        "row 4 (a test account); row 5 (repeats row 2); row 6 (staff); row 7 (no id or name)."
    )


@pytest.mark.parametrize(
    ("text", "month"),
    [
        ("martes, 3 de febrero de 2026, 21:14", 2),
        ("terça-feira, 3 fev. 2026, 21:14", 2),
        ("dinsdag, 3 februari 2026, 21:14", 2),
        ("tiistai, 3. helmikuuta 2026, 21.14", 2),
        ("вторник, 3 февраля 2026, 21:14", 2),
        ("2026年02月3日 星期二 下午 9:14", 2),
        ("subota, 3. listopada 2026., 21:14", 10),
        ("wtorek, 3 listopada 2026, 21:14", 11),
    ],
)
def test_times_in_other_languages(text, month):
    assert parse_spelled_time(text) == datetime(2026, month, 3, 21, 14)


def test_classrooms_roster_of_names_keeps_those_with_no_handle(term):
    roster = "identifier,github_username\nAda Quill,wolf\nKim Vos,kv\nLu Oak,\n"
    assert term.grade({"wolf": RIGHT}, roster=roster).notices == []
    assert term.column() == {"Ada Quill": "10", "Kim Vos": "0", "Lu Oak": "0"}


def test_a_footer_with_a_count_under_the_ids_is_no_student(term):
    term.grade({"11": RIGHT}, roster="name,id\nAda Quill,11\nTotal,1\n")
    assert term.column() == {"11": "10"}


def test_a_long_number_is_no_time():
    with pytest.raises(ValueError, match="is not a time"):
        parse_time(f"3 February 2026, 9:{'9' * 30} PM")
