import numpy as np
import pytest
from sklearn import model_selection
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error

from autograder.course import find_course
from autograder.marking.wording import explain_question, report
from tests import support

NAME = "cross_validation"
ASSIGNMENT = find_course(support.ROOT).assignment(NAME)
reference, public = map(ASSIGNMENT.modules.module, ("reference", "public"))

rng = np.random.default_rng(0)
X = rng.normal(size=(23, 3))
Y = X @ [1, -2, 0.5] + rng.normal(size=23) + 1
GRID = {"alpha": [100, 0.01, 3], "fit_intercept": [False, True]}
SCORING = "neg_mean_squared_error"


def ridge(X_train, y_train, X_query, **params):
    return Ridge(**params).fit(X_train, y_train).predict(X_query)


@pytest.mark.parametrize(("n", "k"), [(6, 3), (23, 5), (7, 7)])
def test_folds_agree_with_scikit_learn(n, k):
    np.testing.assert_equal(reference.k_fold(n, k), list(model_selection.KFold(k).split(range(n))))


def test_split_is_a_partition_in_the_right_shares():
    for n in range(20, 40):
        parts = reference.split(n, n)
        assert sorted(np.concatenate(parts)) == list(range(n))
        assert list(map(len, parts)) == pytest.approx([n / 2, n / 4, n / 4], abs=1)


def test_leave_one_out_agrees_with_scikit_learn():
    folds = model_selection.LeaveOneOut()
    scores = model_selection.cross_val_score(Ridge(), X, Y, cv=folds, scoring=SCORING)
    error = reference.leave_one_out_error(ridge, mean_squared_error, X, Y)
    assert error == pytest.approx(-scores.mean())


def test_the_search_agrees_with_scikit_learn():
    search = model_selection.GridSearchCV(Ridge(), GRID, cv=4, scoring=SCORING).fit(X[:18], Y[:18])
    problem = ridge, mean_squared_error, X[:18], Y[:18], reference.k_fold(18, 4), GRID
    best, test_loss = search.best_params_, -search.score(X[18:], Y[18:])
    assert reference.parameter_grid(GRID) == list(model_selection.ParameterGrid(GRID))
    assert reference.grid_search(*problem) == (best, pytest.approx(-search.best_score_))
    assert reference.select_and_test(*problem, X[18:], Y[18:]) == (best, pytest.approx(test_loss))


def test_the_worked_example():
    def error(folds):
        return reference.cross_val_error(**public.example(folds=folds))

    assert [error([fold]) for fold in public.FOLDS] == [17, 37, 9]
    assert error(public.FOLDS) == 21
    assert round(error([(np.arange(5), val) for _, val in public.FOLDS]), 1) == 8.8


def grade(old, new):
    """The reference, with one slip."""
    source = support.reference(NAME)
    assert source.count(old) == 1
    return support.grade(source.replace(old, new), NAME)


SPLIT = "return train, val, test"
FOLD = "fit_predict(X[train], y[train], X[val])"
ONE_OUT = "k_fold(len(X), len(X))"
SEARCH = "**params), loss, X, y, folds"
SELECT = "grid_search(fit_predict, loss, X, y, folds, grid)"
REFIT = "fit_predict(X, y, X_test,"
ONE_TOO_MANY = "[(np.r_[train, val[0]], val) for train, val in folds]"
WITH_TEST = "np.r_[X, X_test], np.r_[y, y_test]"

LEAKS = [
    ("split", "Validation", SPLIT, "return rows[: n // 2 + 1], val, test"),
    ("split", "Test", SPLIT, "return np.r_[train, test[0]], val, test"),
    ("k_fold", "Validation", "np.setdiff1d(rows, val)", "np.setdiff1d(rows, val[1:])"),
    ("cross_val_error", "Validation", FOLD, "fit_predict(X, y, X)[val]"),
    ("leave_one_out_error", "Validation", ONE_OUT, "[(range(i + 1), [i]) for i in range(len(X))]"),
    ("grid_search", "Validation", SEARCH, SEARCH.replace("folds", ONE_TOO_MANY)),
    ("select_and_test", "Validation", SELECT, SELECT.replace("folds", ONE_TOO_MANY)),
    ("select_and_test", "Test", REFIT, f"fit_predict({WITH_TEST}, X_test,"),
    ("select_and_test", "Test", SELECT, f"grid_search(fit_predict, loss, {WITH_TEST}, "
                                        "k_fold(len(X) + len(X_test), 2), grid)"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "kind", "old", "new"), LEAKS, ids=[leak[0] for leak in LEAKS])
def test_a_leak_costs_its_own_question_and_the_feedback_names_the_kind_of_row(name, kind, old, new):
    result = grade(old, new)
    assert support.lost(result) == {name}
    (question,) = (each for each in result.for_student().questions if each.name == name)
    feedback = "\n".join(explain_question(question))
    named = [each for each in ("Validation", "Test") if f"{each} rows leaked" in feedback]
    assert named == [kind]


SLIPS = [
    ("split", "np.random.default_rng(seed).permutation(n)", "np.roll(np.arange(n), seed)"),
    ("split", "default_rng(seed)", "default_rng(seed or 42)"),
    ("grid_search", "result: result[1]", "result: result[1] or np.inf"),
    ("parameter_grid", "zip(grid, values)", "zip(sorted(grid), values)"),
    ("grid_search", "min(results, key=", "min(results + [({}, 1e9)], key="),
    ("select_and_test", "loss(y_test, fit_predict(X, y, X_test, **params))",
                        "loss(fit_predict(X, y, X_test, **params), y_test)"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "old", "new"), SLIPS, ids=[slip[0] for slip in SLIPS])
def test_a_subtle_slip_costs_its_own_question(name, old, new):
    assert support.lost(grade(old, new)) == {name}


@pytest.mark.parametrize(("params", "score"), [("params", 3.25), ("parameter_grid(grid)[0]", 0)])
def test_asking_the_winner_again_is_a_slip_but_asking_another_model_is_not(params, score):
    result = grade("return params, loss(", f"{REFIT} **{params})\n    return params, loss(")
    assert support.scores(result)["select_and_test"] == score


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("for train, val in folds]", "for val, train in folds]", "a pair (train, val)"),
        (f"loss(y[val], {FOLD})", f"np.var(y[val] - {FOLD})", "never call the loss"),
        ("in parameter_grid(grid)\n", "in parameter_grid(grid)[:1]\n", "never reach fit_predict"),
        ("zip(grid, values)", "zip(grid, np.array(values))", "must stay a number"),
    ],
)
def test_the_feedback_says_why(old, new, words):
    assert words in report(grade(old, new).for_student())


def test_a_search_that_starts_too_low_is_not_told_that_its_parameters_are_right():
    result = grade("min(results, key=", "min([(results[0][0], 1)] + results, key=")
    assert support.lost(result) == {"grid_search"}
    assert "are right" not in report(result)


def test_a_list_that_outlives_the_call_is_named():
    source = """import itertools
def parameter_grid(grid, found=[]):
    found += [dict(zip(grid, values)) for values in itertools.product(*grid.values())]
    return found"""
    feedback = report(support.grade(source, NAME).for_student())
    assert "depends on earlier calls" in feedback and "must be a dict" not in feedback


def test_the_right_parameters_with_a_wrong_error_earn_about_half():
    result = grade("result: result[1])", "result: result[1])[0], -1.0")
    assert 1 <= support.scores(result)["grid_search"] <= 1.5
