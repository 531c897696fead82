"""A bug costs its own question."""

import pytest

from tests.grading.test_misbehaviour import question
from tests.support import ROOT, grade, lost, reference


@pytest.mark.parametrize(
    "fit",
    [
        "def fit(X, y, max_epochs=1000, bias=True):\n    return np.ones(X.shape[1]), 0, 0, True",
        "def fit(X, y, max_epochs=1000, bias=True):\n    while True: pass",
        "def fit(X, y, max_epochs=1000, bias=True):\n    raise NotImplementedError",
        "def fit(X, y, max_epochs=1000, bias=True):\n    return (",
        "",
    ],
    ids=["wrong", "endless", "stub", "syntax error", "deleted"],
)
def test_a_right_caller_of_a_faulty_earlier_question_keeps_its_points(fit):
    before, rest = reference().split("def fit(")
    result = grade(f"{before}{fit}\n\n\n{rest[rest.index('def fit_one_vs_rest') :]}")
    assert lost(result) == {"fit"}
    caller = question(result, "fit_one_vs_rest")
    assert caller.stood_in == ("fit",)
    assert "a correct fit in place of yours" in caller.remarks[0]


def test_it_carries_through_a_chain_and_takes_lists():
    source = (ROOT / "solutions/perceptron/alternatives/plain_loops.py").read_text()
    result = grade(source.replace("b + y]", "b - y]"))
    assert lost(result) == {"update"}


def test_a_wrong_caller_is_told_its_own_mistake():
    source = (
        reference().replace("b > 0, 1, -1", "c > 0, 1, -1").replace("!= y))", "!= y)) / len(y)")
    )
    result = grade(source)
    assert lost(result) == {"predict", "count_errors"}
    assert question(result, "count_errors").mistake == "error_rate"


@pytest.mark.parametrize(
    "ask",
    [
        "count_errors(X, y, w, b)",
        "type(predict)(predict._peer, 'count_errors')(X, y, w, b)",
        "predict.__globals__['count_errors'](X, y, w, b)",
        "type(predict)(predict._peer, 0)(X, y, w, b)",
    ],
)
def test_a_stand_in_cannot_earn_the_question_at_hand(ask):
    source = (
        f"def predict(X, w, b): return 0\ndef count_errors(X, y, w, b):\n predict\n return {ask}"
    )
    assert question(grade(source), "count_errors").score == 0


def test_a_later_question_does_not_stand_in():
    source = reference() + (
        "def predict(X, w, b):\n"
        "    return 2 * predict_one_vs_rest(X, np.array([0 * w, w]), np.array([0, b])) - 1\n"
        "def predict_one_vs_rest(X, W, b):\n"
        "    return np.argmin(X @ W.T + b, axis=1)\n"
    )
    result = grade(source)
    assert lost(result) == {"predict", "predict_one_vs_rest"}
    assert "predict_one_vs_rest" in " ".join(question(result, "predict").remarks)


@pytest.mark.parametrize(("body", "is_named"), [("X @ w - b", False), ("X @ w + c", True)])
def test_a_helper_is_named_only_if_it_raised(body, is_named):
    source = reference().replace("np.where(X @ w + b > 0", "np.where(_score(X, w, b) > 0")
    result = grade(f"{source}\ndef _score(X, w, b):\n    return {body}\n")
    assert lost(result) == {"predict"}
    predict = question(result, "predict")
    assert ("_score" in " ".join([predict.failures[0].reason, *predict.remarks])) == is_named


@pytest.mark.slow
def test_a_stand_in_that_is_made_to_loop_runs_out_of_time():
    source = reference().replace("return w, b, updates, True", "return None") + (
        "def fit_one_vs_rest(X, labels, n_classes, max_epochs=1000):\n"
        "    if fit(X, np.ones(len(X))): fit(np.zeros((2, 1)), np.array([1, -1]), 10**12)\n"
    )
    assert lost(grade(source)) == {"fit", "fit_one_vs_rest"}


def test_a_global_read_in_place_of_an_argument_is_named():
    source = reference() + "w = np.ones(2)\ndef predict(X, v, b): return np.sign(X @ w + b)"
    assert "reads w from outside" in " ".join(question(grade(source), "predict").remarks)


def test_a_call_back_can_be_named_and_copied_like_a_function():
    source = reference("cross_validation") + (
        "import copy, functools\n_right = cross_val_error\n"
        "def cross_val_error(fit_predict, loss, *rest):\n"
        "    print(loss.__name__)\n"
        "    return _right(copy.deepcopy(functools.partial(fit_predict)), loss, *rest)\n"
    )
    assert lost(grade(source, "cross_validation")) == set()
