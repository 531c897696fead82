"""The plugin, and what it takes from outside Otter's documented interface."""

import json
from decimal import Decimal

import pytest
from otter.run import AutograderConfig
from otter.test_files import GradingResults

from autograder.data.results import CheckResult, Failure, QuestionResult, Result
from autograder.hosts.formats import for_otter
from autograder.hosts.otter_plugin import Plugin
from autograder.release import autograder_zip
from autograder.student.archive import zipped
from tests.hosts import host
from tests.student.desk import lay_out


def test_otter_reads_our_results_and_hides_what_is_hidden(tmp_path):
    checks = (
        CheckResult("a", "Passes.", Decimal("0.25"), True),
        CheckResult("b", "Fails.", Decimal(1), True, Failure("value", "Plain to see.")),
        CheckResult("c", "Passes unseen.", Decimal(2), False),
        CheckResult("d", "Fails unseen.", Decimal(4), False, Failure("value", "For later.")),
    )
    graded = for_otter(Result("graded", file="<b>.py", questions=(QuestionResult("fit", checks),)))
    results = GradingResults.from_ottr_json(json.dumps(graded))
    results.set_output(graded["output"])
    config = json.loads(autograder_zip.build(host.tiny(tmp_path))["otter_config.json"])
    output = results.to_gradescope_dict(AutograderConfig(config))

    fit = output["tests"][-1]
    assert (fit["name"], fit["score"], fit["max_score"]) == ("fit", 2.25, 7.25)
    assert fit["visibility"] == "after_published"
    assert "For later." in fit["output"]
    assert "Graded &lt;b&gt;.py.\nPublic checks: 0.25/1.25 points." in host.visible(output)
    assert "Plain to see." in host.visible(output)
    assert "unseen" not in host.visible(output)


def test_it_grades_with_the_zips_own_checks_and_leaves_otter_nothing(tmp_path):
    archive = host.release(host.tiny(tmp_path), tmp_path)
    work = {
        "tiny.py": "def double(x): return 2 * (x % 9)",
        "lib/a.py": "",
        "__init__.py": "",
        "tests/a": "",
    }
    submission = host.upload(tmp_path / "box", archive, work) / "submission"
    plugin, results = Plugin(str(submission / "tiny.py"), {}, {}), GradingResults([])
    plugin.before_grading(AutograderConfig({}))
    plugin.after_grading(results)
    assert (results.total, results.possible) == (1, 4.5)
    assert "777001" not in results.summary()
    assert [b"double" in path.read_bytes() for path in submission.iterdir()] == [False]


def test_otter_run_gives_our_scores(tmp_path):
    archive = host.release(host.tiny(tmp_path), tmp_path)
    lay_out(tmp_path, {"tiny.py": host.RIGHT.replace("2 * x", "2 * (x % 9)")})
    results, done = host.run_otter(tmp_path, archive, "tiny.py")
    assert done.returncode == 0, done.stderr
    assert host.scores(results) == {"double": 1, "quadruple": 1}


@pytest.mark.slow
def test_a_fault_of_the_grader_gives_no_score(tmp_path):
    files = autograder_zip.build(host.tiny(tmp_path)) | {"solutions/tiny/hidden.py": b"1 / 0"}
    lay_out(tmp_path, {"broken.zip": zipped(files), "tiny.py": host.RIGHT})
    results, done = host.run_otter(tmp_path, "broken.zip", "tiny.py")
    assert results is None
    assert done.returncode
    assert "hidden.py, line 1: ZeroDivisionError" in done.stderr
