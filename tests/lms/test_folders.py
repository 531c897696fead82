"""Plain folders, what may wrap a class, and wrong paths."""

import pytest

from autograder.data.errors import UserError
from autograder.lms import read_class, read_files
from tests.lms.downloads import canvas, enrol, otter_export, tarred, within, write, zipped

CODE = b"def predict(w, x): ...\n"
CLASS = {"ada.py": CODE, "bo/hw1.py": CODE}
CANVAS = canvas(enrol({"Ada Quill": {"hw1.py": CODE}, "Bo Okafor": {"hw1.py": CODE}}))


def listing(download):
    return {each.student: list(each.read()) for each in download.submissions}


def test_who_is_a_student(download):
    names = ["ada.py", "ada.ipynb", "ada.csv", "b.o.py.txt", "cy.pdf", "di.txt", "ed.v2/a.py"]
    paperwork = {"README.pdf": b"%PDF", "marks.csv": b"1", "todo.txt": b"mark these"}
    junk = {".DS_Store": b"", "__MACOSX/._ada.py": b"", "Thumbs.db": b""}
    found = download(dict.fromkeys(names, CODE) | paperwork | junk)
    assert listing(found) == {
        "ada": ["ada.csv", "ada.ipynb", "ada.py"],
        "b.o": ["b.o.py.txt"],
        "cy": ["cy.pdf"],
        "di": ["di.txt"],
        "ed.v2": ["a.py"],
    }
    assert [stray.split()[0] for stray in found.strays] == list(paperwork)


def test_an_empty_folder_and_an_empty_file_get_rows(tmp_path):
    write(tmp_path, {"ada.py": b""})
    (tmp_path / "bo").mkdir()
    assert listing(read_class(tmp_path)) == {"ada": ["ada.py"], "bo": []}


def test_ids_that_look_alike_are_kept_apart_and_pointed_out(tmp_path):
    files = dict.fromkeys(["Ada.py", "ada.py", "bo (1).py", "bo.py", "cy.py"], CODE)
    found = read_class(write(tmp_path / "all.zip", files)).submissions
    assert [bool(each.attention) for each in found] == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("name", "files", "students"),
    [
        ("all.zip", within("week 1", CLASS) | {"__MACOSX/x": b""}, ["ada", "bo"]),
        ("all.zip", {"week 1/ada/a.py": CODE, "week 1/ada/b.py": CODE}, ["ada"]),
        ("all.zip", {"ada/hw1.py": CODE}, ["ada"]),
        ("all.zip", {"inner.zip": zipped(CANVAS)}, ["40100", "40101"]),
        ("all", {"lms.zip": zipped(CANVAS), "roster.csv": b""}, ["40100", "40101"]),
        ("all", {"lms.zip": zipped(CANVAS)} | within("lms", CANVAS), ["40100", "40101"]),
        ("all", {"lms.zip": zipped(CANVAS), "solution.py": CODE}, ["40100", "40101"]),
        ("all", {"submissions.zip": zipped(CLASS)}, ["ada", "bo"]),
        ("all", {"ada/submission_metadata.yml": b"[", "bo.py": CODE}, ["ada", "bo"]),
        ("all", {"ada/hw1.py": CODE, "ada/helper.py": CODE}, ["ada"]),
        ("all", {"ada.zip": zipped({"hw1.py": CODE, "helper.py": CODE})}, ["ada"]),
        ("all", {"ada.zip": b"damaged"}, ["ada"]),
    ],
)
def test_what_wraps_a_class(tmp_path, name, files, students):
    found = read_class(write(tmp_path / name, files))
    assert [each.student for each in found.submissions] == students


def test_one_late_student(tmp_path):
    (export,) = otter_export({"hw1.ipynb": b"{}"}).values()
    write(tmp_path, {"ada.py": CODE, "bo.zip": export} | CANVAS)
    assert listing(read_class(tmp_path / "ada.py")) == {"ada": ["ada.py"]}
    assert listing(read_class(tmp_path / "bo.zip")) == {"bo": ["hw1.ipynb"]}
    assert listing(read_class(tmp_path / max(CANVAS))) == {"40100": ["hw1.py"]}


def test_a_class_in_a_tar(tmp_path):
    write(tmp_path, {"all.tar.gz": tarred(within(".", CLASS))})
    assert listing(read_class(tmp_path / "all.tar.gz")) == {"ada": ["ada.py"], "bo": ["hw1.py"]}


def test_the_output_folder_is_not_a_student(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, CLASS | {"grades/report.html": b""}))
    here = tmp_path.relative_to(tmp_path)
    assert list(listing(read_class(here, ignore=[here / "grades"]))) == ["ada", "bo"]


def test_files_are_read_only_when_asked_for(tmp_path):
    ada, _ = read_class(write(tmp_path, CLASS)).submissions
    (tmp_path / "ada.py").write_bytes(b"later")
    assert ada.read() == {"ada.py": b"later"}


@pytest.mark.parametrize("spelling", ["Zoe\u0308".encode(), "Zoë".encode(), "Zoë".encode("cp437")])
def test_accents_in_a_zip_that_does_not_declare_its_encoding(tmp_path, spelling):
    placeholder = "Z" * len(spelling)
    archive = zipped({f"{placeholder}.py": CODE}).replace(placeholder.encode(), spelling)
    write(tmp_path, {"all.zip": archive})
    assert listing(read_class(tmp_path / "all.zip")) == {"Zoë": ["Zoë.py"]}


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [
        ({}, "nowhere", "does not exist"),
        ({".DS_Store": b""}, ".", "it is empty"),
        ({"all.zip": zipped({})}, "all.zip", "it is empty"),
        ({"all.zip": zipped(CLASS)[:-30]}, "all.zip", "damaged"),
        ({"submissions.zip": b"<html>"}, ".", "damaged"),
        ({"roster.csv": b"a,b"}, "roster.csv", "roster.csv does not look like"),
    ],
)
def test_a_wrong_path_is_told_in_one_line(tmp_path, files, path, message):
    with pytest.raises(UserError, match=rf"\A.*{message}.*\Z"):
        read_class(write(tmp_path, files) / path)


def test_one_students_file_folder_or_zip(tmp_path):
    files = {"hw1.py": CODE, "lib/helper.py": b"1"}
    assert read_files(write(tmp_path / "ada", files)) == files
    assert read_files(write(tmp_path / "ada.zip", files)) == files
    assert read_files(tmp_path / "ada/hw1.py") == {"hw1.py": CODE}
    with pytest.raises(UserError, match="does not exist"):
        read_files(tmp_path / "bo.py")
