"""Every handout says that fractions beside integers must be kept, so a public check must see it."""

import copy
import itertools

import numpy as np
import pytest

from autograder.course import find_course
from autograder.marking.plan import judge
from autograder.marking.spies import Spies
from tests import support

# Arrays whose values meet in one computation.
MEETING = {
    "perceptron": {
        "predict": ["X w"],
        "count_errors": ["X w"],
        "predict_one_vs_rest": ["X W b"],
    },
    "knn": {
        "distances": ["A B"],
        "nearest": ["X_train X_query"],
        "predict": ["X_train X_query"],
        "choose_k": ["X_train X_val"],
    },
    "least_squares": {
        "mse": ["y y_pred"],
        "gradient": ["x y"],
        "fit_line": ["x y"],
        "fit_polynomial": ["x y"],
        "predict_polynomial": ["x w"],
        "errors_by_degree": ["x_train y_train x_val y_val"],
    },
    "svm": {
        "geometric_margin": ["X w"],
        "objective": ["X w"],
        "rbf_kernel": ["A B"],
        "kernel_scores": ["K_query alpha"],
    },
    "vc_shattering": {"in_version_space": ["X lo", "X hi"]},
}


def fails_when_cast(function, case, name, like):
    spies = Spies(case)
    arguments = copy.deepcopy(spies.arguments)
    arguments[name] = arguments[name].astype(arguments[like].dtype)
    with np.errstate(all="ignore"):
        return judge(case, function(**arguments), spies.calls).kind


@pytest.mark.slow
@pytest.mark.parametrize("assignment", MEETING)
def test_casting_one_array_to_anothers_type_fails_a_public_check(assignment):
    reference = find_course(support.ROOT).assignment(assignment).modules.module("reference")
    unnoticed = []
    for question in support.marker(assignment).plan.questions:
        function = getattr(reference, question.name)
        cases = [case for case in question.cases if case.public and not case.check.run]
        for names in MEETING[assignment].get(question.name, []):
            for name, like in itertools.permutations(names.split(), 2):
                if not any(fails_when_cast(function, case, name, like) for case in cases):
                    unnoticed.append((question.name, name, like))
    assert unnoticed == []


@pytest.mark.slow
def test_losses_kept_in_an_array_like_integer_labels_fail_a_public_check():
    source = """
import numpy as np

def leave_one_out_error(fit_predict, loss, X, y):
    losses = np.zeros_like(y)
    for i in range(len(y)):
        rest = np.arange(len(y)) != i
        losses[i] = loss(y[[i]], fit_predict(X[rest], y[rest], X[[i]]))
    return losses.mean()
"""
    questions = support.grade(source, "cross_validation").questions
    (checks,) = (each.checks for each in questions if each.name == "leave_one_out_error")
    failed = [check.name for check in checks if check.public and check.failure]
    assert failed == ["leave_one_out_mixed_types"]
