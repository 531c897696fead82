"""What passes for the student passes for the grader, whatever they do to a running notebook."""

import json
import random
import re
from decimal import Decimal

import nbformat
import pytest

from autograder.lms import read_files
from tests.student.desk import fill_in, unzip
from tests.student.screen import CLASSIC, LAB, LAB_THAT_SAVES, VS_CODE, open_notebook
from tests.support import grade, lost, reference

pytestmark = pytest.mark.slow

PASSED = "All test cases passed"
# None calls another, so follow-through adds nothing. Each has a right body and a wrong one.
ANSWERS = {
    "predict(X, w, b)": ("np.where(X @ w + b > 0, 1, -1)", "np.where(X @ w + b >= 0, 1, -1)"),
    "predict_one_vs_rest(X, W, b)": ("np.argmax(X @ W.T + b, 1)", "np.argmin(X @ W.T + b, 1)"),
}
RIGHT, WRONG = (f"def predict(X, w, b):\n    return {body}" for body in ANSWERS["predict(X, w, b)"])


@pytest.fixture
def path(tmp_path):
    return unzip(tmp_path) / "perceptron.ipynb"


def zip_beside(path, name="submission"):
    return read_files(path.with_name(f"perceptron-{name}.zip"))


def public_scores(files):
    """What the real grader gives each question for its public checks."""
    earned = {
        question.name: sum(c.points for c in question.checks if c.public and not c.failure)
        for question in grade(files).questions
    }
    return {name: earned.get(name, 0) for name in (each.partition("(")[0] for each in ANSWERS)}


def sources(notebook):
    return ["".join(cell["source"]).rstrip() for cell in notebook["cells"]]


class Student:
    """Does things at random, and holds every check and hand-in to the real grader."""

    def __init__(self, screen, seed):
        self.screen, self.rng = screen, random.Random(seed)
        self.imports = screen.cell("import numpy")
        self.cells = {head: [screen.cell(f"def {head}")] for head in ANSWERS}
        self.checked, self.zipped = {}, {}  # scores at the last check, and in the last zip
        self.unseen = set()  # ids of cells with a change that the kernel cannot know of
        self.hand_ins = 0

    def act(self):
        head = self.rng.choice(list(ANSWERS))
        actions = {self.edit: 5, self.draft: 2, self.delete: 2, self.toggle_import: 1}
        actions |= {self.check: 6, self.save: 2, self.save_as: 1, self.hand_in: 3}
        self.rng.choices(list(actions), actions.values())[0](head)

    def write(self, cell, source):
        cell.source = source
        self.unseen.add(cell.id)
        if self.rng.random() < 0.7:
            self.screen.run(cell)
            if self.screen.editor == LAB and cell.id.startswith("cell"):
                self.unseen.remove(cell.id)

    def attempt(self, head):
        right, wrong = (f"def {head}:\n    return {body}" for body in ANSWERS[head])
        return self.rng.choice([right, right, right, wrong, f"def {head}\n    return 1", "pass"])

    def edit(self, head):
        self.write(self.rng.choice(self.cells[head]), self.attempt(head))

    def draft(self, head):
        self.cells[head].append(self.screen.add("", self.rng.choice(self.screen.notebook.cells)))
        self.write(self.cells[head][-1], self.attempt(head))

    def delete(self, head):
        if len(cells := self.cells[head]) > 1:
            self.screen.delete(cell := cells.pop(self.rng.randrange(len(cells))))
            if self.screen.editor != LAB:
                self.unseen.add(cell.id)

    def toggle_import(self, _):
        self.write(self.imports, self.rng.choice(["import numpy as np", "import math"]))

    def save(self, _, name=None):
        self.screen.save(name)
        self.unseen.clear()

    def save_as(self, _):
        self.save(_, f"mine {self.rng.randrange(3)}.ipynb")
        if self.screen.editor == VS_CODE:  # it opens the copy with a new kernel
            self.screen.restart()

    def restart(self):
        self.save(None)
        self.screen.restart()

    def run_and_obey(self, run):
        """Returns what it shows, after saving if it asks for that."""
        if "Save it now" in (shown := run()):
            self.save(None)
            return run()
        return shown

    def check(self, head):
        name = head.partition("(")[0]
        shown = self.run_and_obey(lambda: self.screen.check(name))
        self.checked[name] = Decimal(re.findall(r"([\d.]+)/1 points", shown)[0])
        if self.screen.editor == LAB_THAT_SAVES or not self.unseen:
            on_screen = {"screen.ipynb": nbformat.writes(self.screen.notebook).encode()}
            assert self.checked[name] == public_scores(on_screen)[name]

    def hand_in(self, _):
        shown = self.run_and_obey(self.screen.hand_in)
        if "no question has been answered" in shown:
            return
        self.hand_ins += 1
        files = zip_beside(self.screen.path)
        packed, graded = json.loads(files[self.screen.path.name]), public_scores(files)
        nbformat.validate(packed)
        if self.screen.editor == LAB_THAT_SAVES or not self.unseen:
            assert sources(packed) == sources(self.screen.notebook)
        for name, score in graded.items():
            assert Decimal(re.findall(rf"(?m)^{name} +([\d.]+)/", shown)[0]) == score
            told = rf"(\w+): {name} is not as you last checked it: it earned (\S+) .* ([\d.]+)/"
            said = [(word, Decimal(a), Decimal(b)) for word, a, b in re.findall(told, shown)]
            if (then := self.checked.get(name, score)) != score:
                assert said == [("WARNING" if score < then else "Note", then, score)]
            else:
                assert said in ([], [("Note", score, score)])
            if self.zipped.get(name, 0) > score:
                kept = re.findall(rf"better at .*\b{name} \(.*\n.*perceptron-(earlier-\d+)", shown)
                assert self.zipped in [public_scores(zip_beside(self.screen.path, k)) for k in kept]
        self.zipped = graded


@pytest.mark.filterwarnings("error::nbformat.warnings.MissingIDFieldWarning")
@pytest.mark.parametrize(("seed", "editor"), [*enumerate([LAB, LAB_THAT_SAVES, VS_CODE, CLASSIC])])
def test_the_last_check_the_hand_in_and_the_grade_agree_or_hand_in_says_how(seed, editor, path):
    with open_notebook(path, editor) as screen:
        student = Student(screen, seed)
        for step in range(70):
            student.restart() if step == 35 else student.act()
    assert student.hand_ins >= 3


@pytest.mark.parametrize("editor", [LAB, VS_CODE])
def test_a_check_judges_the_cell_as_it_is_now_and_old_typos_are_not_handed_in(editor, path):
    with open_notebook(path, editor) as screen:
        cell = screen.cell("def predict(")
        for source, verdict in [
            (RIGHT, PASSED),
            ("pass", "Not attempted"),
            (RIGHT, PASSED),
            ("def predict(X, w, b)\n    return 1", "syntax error"),
            (RIGHT, PASSED),
        ]:
            screen.run(cell, source)
            assert verdict in screen.check("predict")
        assert "with cell 11 as you ran it" in screen.hand_in()
    assert sources(json.loads(zip_beside(path)[path.name])) == sources(screen.notebook)
    assert not grade(zip_beside(path)).notes


def test_after_save_as_and_a_restart_it_packs_the_open_notebook_or_asks(path):
    with open_notebook(path) as screen:
        screen.run(screen.cell("def predict("), WRONG)
        screen.save()
        screen.cell("def predict(").source = RIGHT
        screen.save("mine.ipynb")
        assert "It holds mine.ipynb" in screen.hand_in()

        screen.restart()  # an older Jupyter goes on giving the first name
        assert "could be perceptron.ipynb or mine.ipynb" in screen.hand_in()
        assert "predict" not in lost(grade(zip_beside(path)))
        screen.save()
        assert "It holds mine.ipynb" in screen.hand_in()

        screen.session_name = screen.path
        screen.restart()
        assert "It holds mine.ipynb" in screen.hand_in()


def test_saving_settles_which_copy_is_open_even_with_the_outputs_cleared(path):
    with open_notebook(path, LAB_THAT_SAVES) as screen:
        screen.check("predict")
        screen.cell("otter.Notebook()").outputs = []
        screen.cell("def predict(").source = RIGHT
        screen.save("mine.ipynb")
        assert "Save it now" in screen.check("predict")
        screen.save()
        assert PASSED in screen.check("predict")


def test_a_lower_draft_and_a_deleted_import_are_named_and_the_good_zip_is_kept(path):
    with open_notebook(path, LAB_THAT_SAVES) as screen:
        check = screen.cell('check("predict")')
        screen.run(screen.cell("def predict("), RIGHT)
        draft = screen.add(WRONG, below=check)
        screen.save()
        assert "cell 11 from the top, and not the one in cell 13" in screen.check("predict")
        assert "is not as you last checked it" not in screen.hand_in()

        screen.delete(screen.cell("import numpy"))
        screen.delete(draft)
        shown = screen.hand_in()
        assert "WARNING: predict is not as you last checked it: it earned 1 then" in shown
        assert "It uses the name np" in shown
        assert "It uses the name np" in screen.check("predict")
        assert "It is kept as perceptron-earlier-1.zip" in screen.hand_in()
    assert "predict" not in lost(grade(zip_beside(path, "earlier-1")))


def test_checks_and_hand_in_work_from_another_working_folder(path):
    with open_notebook(path, LAB_THAT_SAVES) as screen:
        screen.run(screen.add("%cd ..", below=screen.cell("import numpy")))
        screen.run(screen.cell("def predict("), RIGHT)
        assert PASSED in screen.check("predict")
        screen.hand_in()
    assert "predict" not in lost(grade(zip_beside(path)))


def test_a_check_that_calls_back_leaves_the_students_seeds_as_they_were(tmp_path):
    path = unzip(tmp_path, "cross_validation") / "cross_validation.ipynb"
    fill_in(path, reference("cross_validation"))
    with open_notebook(path, LAB) as screen:
        setup = screen.cell("import numpy")
        screen.run(setup)
        seeds = screen.add("import random; random.seed(5); np.random.seed(5)", below=setup)
        draws = screen.add("print(random.random(), np.random.rand())", below=seeds)
        screen.run(seeds)
        expected = screen.run(draws)
        screen.run(seeds)
        assert PASSED in screen.check("cross_val_error")
        assert "0." in expected and screen.run(draws) == expected


def test_the_experiment_never_stops_run_all_and_changes_no_variable(path):
    fill_in(path, reference())
    with open_notebook(path, VS_CODE) as screen:
        fit, experiment = screen.cell("def fit("), screen.cell("%%experiment")
        for body, words in [
            ("raise NotImplementedError", "skipped until you finish fit."),
            ("while True: pass", "skipped until you finish fit."),
            ("return None + 1", "The experiment stopped at this error"),
        ]:
            screen.run(fit, f"def fit(X, y, max_epochs=9, bias=True):\n    {body}")
            assert words in screen.run(experiment)
            assert not [each for each in experiment.outputs if each.output_type == "error"]
        assert screen.run(screen.add("x1", below=experiment)) == "NameError"
        assert "fit_one_vs_rest may earn more when graded" in screen.hand_in()


def test_a_notebook_without_the_extension_as_first_released_still_checks_and_hands_in(path):
    path.write_text(path.read_text("utf-8").replace("%reload_ext autograder.student", ""), "utf-8")
    with open_notebook(path, LAB_THAT_SAVES) as screen:
        cell = screen.cell("def predict(")
        screen.run(cell, RIGHT)
        assert PASSED in screen.check("predict")
        screen.run(cell, "pass")
        assert "Not attempted" in screen.check("predict")
        screen.run(cell, RIGHT)
        screen.hand_in()
    assert "predict" not in lost(grade(zip_beside(path)))


def test_on_colab_the_notebook_on_the_page_is_checked_and_handed_in_whole(path, tmp_path):
    """A mock of `google.colab` answers its request from a file outside the handout's folder."""
    page = tmp_path / "page.json"
    colab = f"""
import json, sys, types
def request(kind, request="", timeout_sec=5):
    return {{"get_ipynb": {{"ipynb": json.load(open({str(page)!r}, encoding="utf-8"))}}}}[kind]
sys.modules["google.colab"] = types.SimpleNamespace(
    _message=types.SimpleNamespace(blocking_request=request),
    files=types.SimpleNamespace(download=lambda path: print("downloading", path)))
"""
    with open_notebook(path, CLASSIC) as screen:
        screen.run(nbformat.v4.new_code_cell(colab))
        cell = screen.cell("def predict(")
        screen.notebook.cells[0].source = "Words of my own."
        for cell.source, verdict in [(RIGHT, PASSED), ("pass", "Not attempted"), (RIGHT, PASSED)]:
            nbformat.write(screen.notebook, page)
            assert verdict in screen.check("predict")
        assert "downloading" in screen.hand_in()
    assert json.loads(zip_beside(path)[path.name]) == json.loads(page.read_bytes())
