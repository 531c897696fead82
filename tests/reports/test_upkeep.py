"""Pages follow the book, and only those that changed are written."""

import shutil

import pytest

from autograder.reports import pages
from autograder.reports.files import write_atomically


def rewritten(classroom):
    before = {path: path.stat().st_ino for path in classroom.pages()}
    classroom.update()
    changed = (path for path in classroom.pages() if before.get(path) != path.stat().st_ino)
    return {path.relative_to(classroom.out).as_posix() for path in changed}


def test_only_changed_pages_are_written_whichever_assignment_is_graded(classroom):
    assert rewritten(classroom) == {"report.html"}
    classroom.adjust("echo,twice,4,regrade request", columns="override")
    assert rewritten(classroom) == {
        "report.html",
        "feedback/twice/echo.html",
        "staff/twice/echo.html",
        "staff/again/echo.html",  # it links to the other, with its score
    }
    relinked = classroom.pages()
    shutil.rmtree(classroom.out / "staff")
    classroom.update()
    assert classroom.pages() == relinked


def test_an_export_leaves_pages_that_agree_with_it(classroom):
    for rows, score in ((["right,again,4,copied"], "4 / 10"), ([], "10 / 10")):
        classroom.adjust(*rows, columns="override")
        assert classroom.command("export", "otter", "--assignment", "again").exit_code == 0
        assert score in classroom.text("right", name="again")


def test_a_new_title_reaches_every_page(classroom):
    (classroom.course / "course.toml").write_text('title = "Arithmetic"')
    classroom.update()
    assert all(b"Arithmetic" in content for content in classroom.pages().values())


def test_lost_and_truncated_files_come_back(classroom):
    classroom.update()
    whole = classroom.pages()
    shutil.rmtree(classroom.out / "staff/again")
    classroom.path("echo").write_text("<!doct")
    classroom.update()
    assert classroom.pages() == whole
    (classroom.out / ".pages/twice").write_text("")
    classroom.update()
    assert classroom.pages() == whole


def test_a_rekeyed_student_leaves_no_page_behind(classroom):
    (own := classroom.path("notes")).write_text("the instructor's own file")
    assert classroom.path("Alex Kim").exists()
    classroom.adjust("ak1,twice,Alex Kim,asked them", columns="submission")
    classroom.update()
    assert not classroom.path("Alex Kim").exists()
    assert not classroom.path("Alex Kim", "staff").exists()
    assert "10 / 10" in classroom.text("ak1")
    assert own.exists()


@pytest.mark.parametrize("writes", range(7))
def test_a_stopped_run_is_healed_even_if_its_change_is_undone(classroom, monkeypatch, writes):
    def score(points):
        classroom.adjust(f"echo,twice,{points},why", columns="override")
        classroom.update()

    def write_a_few(path, content):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        write_atomically(path, content)

    score(4)
    whole, allowed = classroom.pages(), iter(range(writes))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pages, "write_atomically", write_a_few)
        score(5)
    score(4)
    assert classroom.pages() == whole
