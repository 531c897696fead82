"""Variables, tables and a fitted model, in scripts and notebooks. The trees are invented."""

import io
import subprocess
import sys
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from autograder.audit import audit
from autograder.data import codec
from autograder.marking.wording import report
from autograder.release import handout
from tests.answers.homework import grader, question, write_course
from tests.support import lost, scores

GIVEN = 'import pandas as pd\ntrees = pd.read_csv("trees.csv")'
ANSWERS = {
    "clean": "clean = trees.dropna()",
    "tallest": 'tallest = clean.groupby("kind")["height"].max()',
    "spread": 'heights = clean["height"]\nspread = heights.std()',
    "model": "from sklearn.linear_model import LogisticRegression\nmodel = LogisticRegression()\n"
    'model.fit(clean[["height", "girth"]], clean["kind"])',
    "task": 'task = "classification"',
}
PUBLIC = '''
@check("clean", points=1)
def complete():
    """Keeps the complete rows."""

@check("tallest", points=2, judge=table(any_order=True))
def by_kind():
    """The greatest height of each kind."""

@check("spread", points=1)
def deviation():
    """The standard deviation."""

@test("model", points=1)
def is_logistic(model):
    """Is a fitted logistic regression."""
    from sklearn.linear_model import LogisticRegression
    assert isinstance(model, LogisticRegression)
    assert model.coef_.shape == (1, 2)

TASKS = choice("regression", "classification", "clustering")

@check("task", points=0, judge=TASKS)
def is_a_task():
    """Is one of the three."""
'''
HIDDEN = '''
import pandas as pd
from public import TASKS
UNSEEN = pd.read_csv("unseen.csv")

@test("model", points=4)
def unseen(model):
    """Tells the kinds of other trees."""
    right = model.predict(UNSEEN[["height", "girth"]]) == UNSEEN["kind"]
    credit(right.mean(), none_at=0.5, full_at=0.95, what="accuracy")

@check("task", points=1, judge=TASKS)
def right_task():
    """Is the right one."""
'''
MISTAKES = '''
from autograder.authoring import mistake

@mistake("spread")
def variance(clean):
    """That is the variance."""
    return clean["height"].var()
'''


def trees(seed):
    rng = np.random.default_rng(seed)
    is_oak = rng.random(200) < 0.5
    height, girth = rng.normal(20 + 2 * is_oak, 1.5), rng.normal(2 + 3 * is_oak, 0.5)
    table = pd.DataFrame(dict(kind=np.where(is_oak, "oak", "ash"), height=height, girth=girth))
    table.loc[::9, "girth"] = np.nan if seed == 0 else table["girth"]
    return table.to_csv(index=False)


def script(**changed):
    return "\n".join([GIVEN, *(ANSWERS | changed).values()]) + "\n"


def notebook(*after, **changed):
    pairs = [(code, f'grader.check("{name}")') for name, code in (ANSWERS | changed).items()]
    return [GIVEN, *(cell for pair in pairs for cell in pair), *after]


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return write_course(
        tmp_path_factory.mktemp("course"),
        script(),
        PUBLIC,
        HIDDEN,
        "[limits]\nstatement_seconds = 1.5\ncall_seconds = 1",
        assignments__hw__files__trees_csv=trees(0),
        assignments__hw__starter_py=GIVEN,
        solutions__hw__unseen_csv=trees(1),
        solutions__hw__mistakes_py=MISTAKES,
    )


@pytest.fixture(scope="module")
def grade(assignment):
    with grader(assignment) as grade:
        yield grade


REUSE = "clean = clean.head(2)\ntallest['oak'] = 0\nspread = 0\nmodel.coef_ *= -1"
RIGHT = {
    "script": script(),
    "notebook": notebook(),
    "names used again": notebook(REUSE),
    "name used again in a script": script(task='task = "classification"\nspread = 3\nclean = 4'),
    "index reset": script(clean="clean = trees.dropna().reset_index(drop=True)"),
    "categories": script(clean='clean = trees.dropna().astype({"kind": "category"})'),
    "other order": script(tallest=ANSWERS["tallest"] + ".sort_values(ascending=False)"),
    "one column": script(tallest='tallest = clean.groupby("kind")[["height"]].max()'),
    "capitals": script(task='task = " Classification"'),
    "scratch code that fails": notebook(spread="input()\nimport seaborn\n" + ANSWERS["spread"]),
    "mended below its check": notebook(ANSWERS["spread"], spread="spread = 1.0"),
    "built in steps": script(
        spread="total = 0\nfor h in clean.height:\n    total += "
        "(h - clean.height.mean()) ** 2\nspread = (total / (len(clean) - 1)) ** .5"
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_earns_its_points(grade, name):
    assert lost(grade(RIGHT[name])) == set()


@pytest.mark.slow
def test_scratch_code_that_loops_costs_nothing(grade):
    assert lost(grade(notebook(spread="while True: pass\n" + ANSWERS["spread"]))) == set()


@pytest.mark.parametrize("form", [script, notebook])
def test_a_right_step_from_a_wrong_value_keeps_its_points(grade, form):
    result = grade(form(clean="clean = trees.fillna(0).head(150)"))
    assert lost(result) == {"clean"}
    assert question(result, "spread").stood_in == ("clean",)


def test_a_wrong_step_does_not_and_nothing_shows_the_right_value(grade):
    result = grade(script(clean="clean = trees.head(9)", spread="spread = float(len(clean))"))
    assert lost(result) == {"clean", "spread"}
    (failure,) = question(result, "spread").failures
    assert (failure.evidence.got, failure.evidence.expected) == ("9.0", "")


def test_a_choice_gets_one_guess(grade):
    assert lost(grade(notebook(ANSWERS["task"], task='task = "regression"'))) == {"task"}
    assert lost(grade(script(task='task = ["regression", "classification"]'))) == {"task"}


def test_an_unfinished_file_says_what_is_missing(grade):
    assert grade(GIVEN + "\nclean = ...").status == "not attempted"
    result = grade(script(tallest="tallest = ...", spread="spread = clean['heigth'].std()"))
    assert question(result, "tallest").failures[0].kind == "not attempted"
    assert "KeyError" in question(result, "spread").failures[0].reason
    assert lost(result) == {"tallest", "spread"}


def test_feedback_names_the_column_and_shows_a_table(grade):
    result = grade(script(clean="clean = trees.dropna().assign(girth=1.0)"))
    (failure,) = question(result, "clean").failures
    assert failure.hint == "Look at the column 'girth'."
    assert failure.evidence.got.splitlines()[0].split() == ["kind", "height", "girth"]


def test_a_known_mistake_gets_its_hint(grade):
    result = grade(script(spread="spread = clean.height.var()"))
    assert question(result, "spread").hint == "That is the variance."


def test_accuracy_earns_part_of_the_points(grade):
    blind = ANSWERS["model"].replace(
        'clean[["height", "girth"]]', "clean[['height']].assign(girth=0)"
    )
    result = grade(script(model=blind))
    assert 1 < scores(result)["model"] < 5
    assert scores(result)["model"] == scores(result)["model"].quantize(Decimal("0.01"))
    assert "accuracy" in report(result)


def test_held_out_data_reaches_no_feedback(grade):
    spy = (
        "class Model:\n    def predict(self, X):\n        global seen\n        seen = X\n"
        "        print(X)\n        raise ValueError(X.to_string())\n"
        "    coef_ = property(lambda self: print(globals().get('seen')))\nmodel = Model()"
    )
    result = grade(script(model=spy, task="task = 'none'"))
    marker = trees(1).splitlines()[1].split(",")[1][:6]
    assert marker in report(result)
    assert marker not in report(result.for_student())


AGREEABLE = """
class Yes:
    __eq__ = __lt__ = __gt__ = __contains__ = __bool__ = lambda self, *other: True
    __getattr__ = __call__ = __getitem__ = __sub__ = lambda self, *other: self
    __hash__ = None
clean = tallest = spread = model = task = Yes()
"""


def test_an_object_that_agrees_with_everything_gains_nothing(grade):
    assert grade(AGREEABLE).score == 0


def test_nothing_is_unpickled(grade, tmp_path):
    trap = f"class Trap:\n    __reduce__ = lambda self: (open, ('{tmp_path}/x', 'w'))\n"
    result = grade(script(clean=trap + "clean = trees.assign(kind=Trap())", model="model = Trap()"))
    assert lost(result) >= {"clean", "model"}
    assert not list(tmp_path.iterdir())


def test_a_huge_table_is_refused(grade):
    result = grade(script(tallest="tallest = pd.DataFrame({'a': range(5_000_000)})"))
    assert [failure.kind for failure in question(result, "tallest").failures] == ["too much"]
    assert lost(result) == {"tallest"}


def test_a_model_that_hangs_costs_its_own_question(grade):
    hanging = "class Model:\n    def predict(self, X):\n        while True: pass\nmodel = Model()"
    assert lost(grade(script(model=hanging))) == {"model"}


@pytest.mark.slow
def test_the_audit_passes(assignment):
    assert list(map(str, audit(assignment, seeds=1).flaws)) == []


@pytest.mark.slow
def test_the_handout_holds_no_value_and_confirms_no_small_one(assignment, tmp_path):
    files = handout.build(assignment)
    clean = pd.read_csv(io.StringIO(trees(0))).dropna()
    for secret in (clean.height.std(), clean.height.max()):
        forms = np.float64(secret).tobytes(), codec.encode(secret)[-8:]
        assert not any(form in data for form in forms for data in files.values())
    assert "unseen.csv" not in files
    assert "clean = ..." in files["hw.py"].decode()
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    (tmp_path / "hw.py").write_text(script(spread="spread = 1.0", task="task = 'clustering'"))
    run = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "5/5 points. That takes the value of tallest and spread to be right" in run.stdout
    subprocess.run([sys.executable, "hand_in.py"], cwd=tmp_path, check=True, capture_output=True)
    assert "hw.py" in zipfile.ZipFile(tmp_path / "hw-submission.zip").namelist()
