"""Every assignment's handout, used as its README says."""

from xml.etree import ElementTree

import nbformat

from autograder.lms import read_files
from tests.student.desk import (
    COURSE,
    each_assignment,
    execute,
    fill_in,
    run_pytest,
    shown,
    unzip,
)
from tests.support import grade, lost, reference


@each_assignment
def test_the_skeleton_fails_every_public_check_as_not_attempted(name, tmp_path):
    code, output = run_pytest(unzip(tmp_path, name), "--junit-xml", tmp_path / "report.xml")
    cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    messages = [case.findtext("failure") for case in cases]
    assert messages == ["Not attempted."] * len(COURSE.assignment(name).public_checks)
    assert code == 1
    assert "Hidden checks, which were not run, are worth" in output


@each_assignment
def test_the_reference_passes_every_public_check(name, tmp_path):
    code, output = run_pytest(unzip(tmp_path, name, **{name: reference(name)}))
    assert code == 0, output
    assert f"{len(COURSE.assignment(name).public_checks)} passed" in output


@each_assignment
def test_the_filled_in_notebook_runs_and_its_zip_earns_full_marks(name, tmp_path):
    folder = unzip(tmp_path, name)
    cells = execute(folder, notebook := fill_in(folder / f"{name}.ipynb", reference(name)))

    checks = [shown(cell) for cell in cells if cell.source.startswith("grader.check")]
    assert len(checks) == len(COURSE.questions[name])
    assert all("All test cases passed" in check for check in checks), checks
    assert shown(cells[-2], "image/png").strip(), "the experiment drew nothing"

    handed_in = read_files(folder / f"{name}-submission.zip")
    packed = nbformat.reads(handed_in[f"{name}.ipynb"], 4).cells
    assert [cell.source for cell in packed] == [cell.source for cell in notebook.cells]
    assert len(handed_in) == 1
    assert not lost(grade(handed_in, name))
