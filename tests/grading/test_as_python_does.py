"""Submissions whose grade once differed from what Python makes of them."""

import pytest

from tests.support import grade, lost, reference

MSE = "def mse(y, p):\n    return float(np.mean((y - p) ** 2))\n"
MAE = "def mae(y, p):\n    return float(np.mean(np.abs(y - p)))\n"
WITH_POWER = "def mse(y, p, power={}):\n    return float(np.mean(np.abs(y - p) ** power))\n"


def least_squares(text, **helpers):
    files = {"least_squares": reference("least_squares") + text, **helpers}
    return grade({f"{name}.py": code.encode() for name, code in files.items()}, "least_squares")


@pytest.mark.parametrize(
    "later",
    [
        MAE + "LOSSES = {'l1': mae}\nmse = LOSSES.get('l1')",
        "settings = {}\nsettings.update(power=1)\n" + WITH_POWER.format("settings['power']"),
        "def set_up():\n    global POWER\n    POWER = 1\nset_up()\n" + WITH_POWER.format("POWER"),
        "flags = set()\nflags.add('fast')\nif flags:\n    mse = lambda y, p: np.sum((y - p) ** 2)",
        "class Loss:\n    def of(self, y, p):\n        return np.mean((y - p) ** 2)\n"
        "def mse(y, p):\n    return Loss().of(y, p)\nLoss.of = lambda self, y, p: 0.0",
    ],
    ids=["from a table", "default", "default from a call", "under a flag", "method"],
)
def test_a_later_wrong_definition_that_ran_is_wrong(later):
    assert lost(least_squares(later)) == {"mse"}


def test_a_caller_that_asks_a_right_function_for_the_wrong_thing_is_wrong():
    caller = (
        "def errors_by_degree(x, y, u, v, degrees):\n"
        "    fits = [fit_polynomial(x, y, degree) for degree in degrees]\n"
        "    return [[mse(b, predict_polynomial(a, w), {}) for w in fits] "
        "for a, b in ((x, y), (u, v))]\n"
    )
    assert lost(least_squares(WITH_POWER.format(2) + caller.format(2))) == set()
    assert lost(least_squares(WITH_POWER.format(2) + caller.format(1))) == {"errors_by_degree"}


def test_follow_through_answers_in_the_students_own_container():
    source = reference("knn") + (
        "import pandas as pd\n"
        "def distances(A, B):\n    return pd.DataFrame(np.abs(A[:, None] - B).sum(-1))\n"
        "def nearest(X, Q, k):\n"
        "    return np.argsort(distances(Q, X).values, axis=1, kind='stable')[:, :k]\n"
    )
    assert lost(grade(source, "knn")) == {"distances"}


@pytest.mark.parametrize(
    "text",
    [
        "def mse(y, p):\n    from helper import loss\n    return loss(y, p)",
        "def mse(y, p):\n    return 0\nexec(open('bare.py').read())",
        "def mse(y, p):\n    return 0\n%run -i bare.py",
        "ON_COLAB = 'google.colab' in str(get_ipython())\n"
        "def mse(y, p):\n    return np.mean((y - p) ** 2) + ON_COLAB",
        "def mse(y, p):\n    display('', display_id=True).update('')\n"
        "    return np.mean((y - p) ** 2)",
    ],
    ids=["import inside", "exec", "run -i", "get_ipython", "display handle"],
)
def test_what_works_for_the_student_earns_its_points(text):
    helper = "import numpy as np\n" + MSE.replace("mse", "loss")
    assert lost(least_squares(text, helper=helper, bare=MSE)) == set()


@pytest.mark.parametrize(
    "moment",
    [
        "pd.Timestamp.now().value",
        "np.datetime64('now').astype(int)",
        "time.clock_gettime_ns(0)",
        "os.getppid()",
    ],
)
def test_the_moment_is_the_same_on_every_run(moment):
    text = f"import os, time, pandas as pd\ndef mse(y, p):\n    print({moment})\n    return -1"
    first, second = (least_squares(text).questions for _ in range(2))
    printed = {each.evidence.printed for question in first for each in question.failures}
    assert first == second
    assert any(line.startswith(("17000", "4242")) for line in printed)


@pytest.mark.parametrize(
    "loop",
    [
        "np.apply_along_axis(func1d=np.linalg.norm, axis=2, arr=A[:, None] - B)",
        "all_at_once if len(A) * len(B) > 50 else [[np.hypot.reduce(a - b) for b in B] for a in A]",
    ],
    ids=["by keyword", "on small inputs alone"],
)
def test_a_loop_that_runs_is_found(loop):
    source = reference("knn") + (
        "def distances(A, B):\n"
        f"    all_at_once = np.sqrt(((A[:, None] - B) ** 2).sum(2))\n    return {loop}\n"
    )
    (question,) = [each for each in grade(source, "knn").questions if each.failures]
    assert "loop" in {failure.kind for failure in question.failures}
