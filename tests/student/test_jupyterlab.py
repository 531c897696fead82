"""The notebook in real JupyterLab, which the handout's requirements install."""

import json
import os
import subprocess
import time

import pytest

from autograder.lms import read_files
from tests.reports.conftest import browser  # noqa: F401 (a fixture)
from tests.student.desk import PYTHON, run, unzip
from tests.support import grade, lost

pytestmark = pytest.mark.slow

RIGHT = "def predict(X, w, b):\n    return np.where(X @ w + b > 0, 1, -1)"
PANEL = "jupyterapp.shell.currentWidget"


class Lab:
    def __init__(self, tab):
        self.tab = tab

    def wait(self):
        idle = f"window.jupyterapp && {PANEL}?.sessionContext?.session?.kernel?.status == 'idle'"
        self.tab.wait_for_function(idle, timeout=120_000)

    def do(self, command):
        self.tab.evaluate("command => jupyterapp.commands.execute(command).then(() => 0)", command)

    def cells(self):
        return self.tab.evaluate(f"{PANEL}.model.toJSON().cells")

    def select(self, text, new_source=None):
        """The first code cell that holds the text."""
        code = [cell["source"] if cell["cell_type"] == "code" else "" for cell in self.cells()]
        index = next(index for index, source in enumerate(code) if text in source)
        self.tab.evaluate(f"{PANEL}.content.activeCellIndex = {index}")
        if new_source:
            edit = f"text => {PANEL}.content.activeCell.model.sharedModel.setSource(text)"
            self.tab.evaluate(edit, new_source)
        return index

    def run(self, text, new_source=None):
        index = self.select(text, new_source)
        self.do("notebook:run-cell")
        return str(self.cells()[index]["outputs"])


@pytest.fixture
def folder(tmp_path):
    return unzip(tmp_path)


@pytest.fixture
def lab(folder, tmp_path, browser):  # noqa: F811
    if run(folder, "-c", "import jupyterlab")[0]:
        pytest.skip("needs JupyterLab, as in an environment made from the handout's requirements")
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = (
        "--no-browser --allow-root --ip=127.0.0.1 --expose-app-in-browser --LabApp.news_url=None "
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate "
        "--LabApp.extension_manager=readonly"
    )
    environment = os.environ | dict.fromkeys(homes, str(tmp_path / "jupyter"))
    command = [PYTHON, "-m", "jupyterlab", *options.split()]
    with (
        subprocess.Popen(command, cwd=folder, env=environment) as server,
        browser.new_page() as tab,
    ):
        try:
            while not (found := list(tmp_path.glob("jupyter/jpserver-*-open.html"))):
                assert server.poll() is None
                time.sleep(0.1)
            info = json.loads(next(found[0].parent.glob("jpserver-*.json")).read_text())
            tab.goto(f"{info['url']}lab/tree/perceptron.ipynb?token={info['token']}")
            yield Lab(tab)
        finally:
            server.terminate()


def test_edits_a_cut_and_paste_save_as_and_a_restart(lab, folder):
    lab.wait()
    lab.run("otter.Notebook()")
    for old, new, verdict in [
        ("def predict(", RIGHT, "All test cases passed"),
        ("def predict(", "pass  # later", "Not attempted"),
        ("# later", RIGHT, "All test cases passed"),
    ]:
        lab.run(old, new)
        assert verdict in lab.run('check("predict")')
    lab.select("import numpy")
    lab.do("notebook:cut-cell")
    assert "It uses the name np" in lab.run('check("predict")')
    lab.do("notebook:paste-cell-above")
    lab.do("notebook:cut-cell")
    lab.do("notebook:paste-cell-above")
    assert "All test cases passed" in lab.run('check("predict")')

    while lab.tab.evaluate(f"{PANEL}.model.dirty"):  # or Save As would ask about it
        lab.do("docmanager:save")
    lab.tab.evaluate("() => { jupyterapp.commands.execute('docmanager:save-as') }")
    lab.tab.locator(".jp-Dialog input").fill("mine.ipynb")
    lab.tab.locator(".jp-Dialog .jp-mod-accept").click()
    lab.tab.wait_for_function(f"{PANEL}?.context?.path == 'mine.ipynb'")
    lab.wait()
    lab.tab.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    lab.wait()
    assert "It holds mine.ipynb" in lab.run("hand_in()")

    lab.select("import numpy", "import math")  # neither run nor saved
    assert "WARNING: predict is not as you last checked it" in lab.run("hand_in()")
    assert "predict" in lost(grade(read_files(folder / "perceptron-submission.zip")))
    assert "predict" not in lost(grade(read_files(folder / "perceptron-earlier-1.zip")))
