"""The knn reference against scikit-learn, and its checks against solutions they have not seen."""

import runpy

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from tests.support import ROOT, grade, lost, reference

knn = runpy.run_path(str(ROOT / "solutions/knn/reference.py"))


@pytest.mark.parametrize("d", [1, 2, 7])
def test_agrees_with_scikit_learn(d):
    rng = np.random.default_rng(d)
    X, queries = rng.normal(size=(2, 30, d))
    y, truth = rng.integers(0, 4, (2, 30))
    np.testing.assert_allclose(knn["distances"](queries[:9], X), cdist(queries[:9], X))
    accuracy = {}
    for k in (4, 30, 1, 7, 2):
        oracle = KNeighborsClassifier(k).fit(X, y)
        rows = knn["nearest"](X, queries, k)
        np.testing.assert_array_equal(rows, oracle.kneighbors(queries)[1])
        np.testing.assert_allclose(
            knn["vote_counts"](y[rows], 4), k * oracle.predict_proba(queries)
        )
        np.testing.assert_array_equal(knn["predict"](X, y, queries, k), oracle.predict(queries))
        accuracy[k] = oracle.score(queries, truth)
    assert knn["choose_k"](X, y, queries, truth, [*accuracy]) == max(
        sorted(accuracy, reverse=True), key=accuracy.get
    )


def test_worked_example():
    X = np.array([[4, 1], [1, 2], [6, 4], [2, 3], [0, 0], [4, 3], [7, 1]])
    y, query = np.array([1, 0, 2, 1, 0, 2, 2]), np.array([[5.25, 1]])
    table = knn["distances"](query, X).round(2)
    assert table.tolist() == [[1.25, 4.37, 3.09, 3.82, 5.34, 2.36, 1.75]]
    assert knn["nearest"](X, query, 7).tolist() == [[0, 6, 5, 2, 3, 1, 4]]
    assert [knn["predict"](X, y, query, k)[0] for k in (1, 2, 3)] == [1, 1, 2]


SIGNATURES = {
    "distances": "A, B",
    "nearest": "X, Q, k",
    "vote_counts": "L, K",
    "predict": "X, y, Q, k",
    "choose_k": "X, y, V, t, ks",
}
ERRORS = "E = [np.mean(predict(X, y, V, k) != t) for k in ks]; "
LABELS = "L = y[nearest(X, Q, k)].tolist(); "


def graded(question, body):
    return grade(f"{reference('knn')}\ndef {question}({SIGNATURES[question]}): {body}\n", "knn")


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("distances", "return np.sqrt(abs((A*A).sum(1)[:, None] - 2 * A @ B.T + (B*B).sum(1)))"),
        ("distances", "return np.hypot.reduce(abs(A[:, None] - B), axis=2)"),
        ("nearest", "return np.argsort(-distances(Q, X))[:, ::-1][:, :k]"),
        ("nearest", "return np.argpartition(distances(X, Q), range(k), axis=0)[:k].T"),
        ("vote_counts", "return [np.histogram(row, np.arange(K + 1))[0] for row in L]"),
        ("predict", LABELS + "return [max(sorted(row), key=row.count) for row in L]"),
        ("predict", LABELS + "import statistics as s; return [min(s.multimode(r)) for r in L]"),
        ("choose_k", ERRORS + "return np.array(ks)[np.lexsort([np.negative(ks), E])[:1]]"),
    ],
)
def test_right_solutions_lose_nothing(question, body):
    assert lost(graded(question, body)) == set()


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("distances", "return np.linalg.norm(A[:, None] - B, axis=2).squeeze()"),
        ("distances", "return np.linalg.norm(A[:, None] - B, axis=2).round(4)"),
        ("distances", "return np.sqrt(((A[:, None] - B) ** 2).sum(2) + 1e-8)"),
        ("distances", "return np.sqrt(((A[:, None] - B) ** 2).mean(2))"),
        ("distances", "return np.array([np.linalg.norm(a - B, axis=1) for a in A])"),
        ("distances", "from scipy.spatial.distance import cdist; return cdist(A, B)"),
        ("nearest", "return np.sort(np.argsort(distances(Q, X))[:, :k])"),
        (
            "predict",
            "return [np.bincount(y[d <= np.sort(d)[k - 1]]).argmax() for d in distances(Q, X)]",
        ),
        ("nearest", "return np.argsort(distances(Q, X)).argsort()[:, :k]"),
        ("nearest", "return np.argsort(distances(Q, X))[:, : min(k, len(X) - 1)]"),
        ("nearest", "return np.argsort(distances(Q, X).round(2))[:, :k]"),
        ("nearest", "D = distances(Q, X); D[D == 0] = np.inf; return D.argsort()[:, :k]"),
        ("vote_counts", "return (L[:, :, None] == np.arange(K)).sum(0)"),
        ("vote_counts", "return np.eye(K, dtype='i1')[L].sum(1, dtype='i1')"),
        ("vote_counts", "L.sort(); return np.eye(K)[L].sum(1)"),
        ("predict", LABELS + "return [max(set(row), key=row.count) for row in L]"),
        ("predict", LABELS + "return np.median(L, axis=1).astype(int)"),
        ("predict", LABELS + "return vote_counts(np.array(L), 10).argmax(1)"),
        ("predict", "return vote_counts(y[nearest(X, Q, k - 1 + k % 2)], 99).argmax(1)"),
        (
            "predict",
            "s = X.std(0); return np.eye(99)[y[nearest(X / s, Q / s, k)]].sum(1).argmax(1)",
        ),
        ("choose_k", ERRORS + "return sorted(ks)[::-1][np.argmin(E[::-1])]"),
        ("choose_k", ERRORS + "return max([k for k, e in zip(ks, E) if e == min(E) < 1] or [0])"),
        (
            "choose_k",
            "X, y = np.r_[X, V], np.r_[y, t]; " + ERRORS + "return -min(zip(E, -np.r_[ks]))[1]",
        ),
        ("choose_k", ERRORS + "return next(k for k, a, b in zip(ks, E, [*E[1:], 2]) if b > a)"),
        ("choose_k", "ks.sort(reverse=True); " + ERRORS + "return ks[np.argmin(E)]"),
        (
            "choose_k",
            "return min(sorted(ks)[::-1], key=lambda k: abs(predict(X, y, V, k) - t).sum())",
        ),
    ],
)
def test_wrong_solutions_lose_points_in_their_own_question(question, body):
    assert lost(graded(question, body)) == {question}


@pytest.mark.parametrize(
    ("question", "body", "check"),
    [
        (
            "nearest",
            "return [[r.index(d) for d in sorted(r)[:k]] for r in distances(Q, X).tolist()]",
            "equally_near",
        ),
        (
            "nearest",
            "return np.minimum(distances(Q, X), 999).argsort()[:, :k]",
            "nearest_of_integers",
        ),
        ("predict", LABELS + "return [max(row, key=row.count) for row in L]", "tied_vote"),
        ("choose_k", ERRORS + "return ks[np.argmin(E)]", "tied_errors"),
    ],
)
def test_a_slip_costs_one_check(question, body, check):
    questions = graded(question, body).questions
    assert [c.name for q in questions for c in q.checks if c.failure] == [check]


def marked(question, body):
    return next(each for each in graded(question, body).questions if each.name == question)


def test_integer_indices_get_no_remark():
    assert not marked("nearest", "return distances(Q, X).argsort()[:, :k]").remarks


MANHATTAN = "rows = abs(Q[:, None] - X).sum(2).argsort()[:, :k]; "


@pytest.mark.parametrize(
    ("question", "body", "hint"),
    [
        ("nearest", MANHATTAN + "return rows", "Manhattan"),
        ("predict", MANHATTAN + "return [np.bincount(y[r]).argmax() for r in rows]", "Manhattan"),
        ("nearest", "return distances(Q.astype(X.dtype), X).argsort()[:, :k]", "fractions"),
        (
            "predict",
            "Q = Q.astype(X.dtype); " + LABELS + "return [np.bincount(r).argmax() for r in L]",
            "fractions",
        ),
        (
            "choose_k",
            "V = V.astype(X.dtype); " + ERRORS + "return -min(zip(E, -np.r_[ks]))[1]",
            "fractions",
        ),
    ],
)
def test_a_wrong_distance_fails_in_public_and_is_named(question, body, hint):
    result = marked(question, body)
    assert {check.public for check in result.checks if check.failure} == {True, False}
    assert hint in result.hint
    assert not any("artition" in failure.hint for failure in result.failures)


@pytest.mark.parametrize(
    ("answer", "is_warned"),
    [("squares", True), ("np.sqrt(squares).astype(A.dtype)", False)],
)
def test_titles_are_not_held_against_code_that_fails_the_first_check(answer, is_warned):
    body = f"squares = ((A[:, None] - B) ** 2).sum(2); return {answer}"
    result = grade(f"import numpy as np\ndef distances(A, B): {body}", "knn")
    distances = result.questions[0]
    assert len(distances.failures) > 1
    assert any("Start with the first check" in each for each in distances.remarks) == is_warned
