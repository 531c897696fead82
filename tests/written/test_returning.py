import zipfile


def test_work_is_returned_only_once_it_is_fully_marked(term):
    term.give(ann="3", ben="3", cat="2")
    output = term.command("return", "sums").output
    assert "ann: awaits marking" in output
    with zipfile.ZipFile(term.out / "sums-return.zip") as archive:
        assert archive.namelist() == [f"{name}/feedback.html" for name in ("ben", "cat", "dan")]
        assert b"It just is." in archive.read("cat/feedback.html")
