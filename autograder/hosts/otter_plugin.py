"""Otter's way into the engine. Otter's own kernel is given nothing to run or to import.

Otter imports this from the installed package, but the copy in the zip does the grading.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.run import AutograderConfig
from otter.test_files import GradingResults


class Plugin(AbstractOtterPlugin):
    def before_grading(self, config: AutograderConfig) -> None:
        submission = Path(self.submission_path)
        _remove_otters_additions(submission.parent)
        self._graded = _grade(submission.parent.parent)
        # Otter would go on to unpickle the student's log, and start its kernel in this folder.
        for path in submission.parent.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        nbformat.write(nbformat.v4.new_notebook(), submission)

    def before_execution(self, submission: nbformat.NotebookNode) -> nbformat.NotebookNode:
        return nbformat.v4.new_notebook()

    def after_grading(self, results: GradingResults) -> None:
        results.results = GradingResults.from_ottr_json(self._graded).results
        results.set_output(json.loads(self._graded)["output"])


def _remove_otters_additions(folder: Path) -> None:
    shutil.rmtree(folder / "tests")
    if not (marker := folder / "__init__.py").stat().st_size:
        marker.unlink()


def _grade(folder: Path) -> bytes:
    command = [sys.executable, "-m", "autograder.hosts", "otter", str(folder)]
    done = subprocess.run(command, cwd=folder / "source", stdout=subprocess.PIPE)
    if done.returncode:  # Otter would turn an error of its own kind into a score of 0
        raise RuntimeError("the grader failed, as it says above, so this submission has no score")
    return done.stdout
