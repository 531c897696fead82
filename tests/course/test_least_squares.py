"""The least_squares reference against NumPy, and its checks against fresh solutions."""

import runpy

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics import mean_squared_error

from tests.support import ROOT, grade, lost, reference

ls = runpy.run_path(str(ROOT / "solutions/least_squares/reference.py"))


@pytest.mark.parametrize("degree", [0, 1, 4])
def test_polynomials_agree_with_numpy(degree):
    x, y, x_val, y_val = np.random.default_rng(degree).uniform(-1, 1, (4, 20))
    w = np.polyfit(x, y, degree)
    np.testing.assert_allclose(ls["polynomial_features"](x, degree), np.vander(x, degree + 1))
    np.testing.assert_allclose(ls["fit_polynomial"](x, y, degree), w)
    np.testing.assert_allclose(ls["predict_polynomial"](x_val, w), np.polyval(w, x_val))
    errors = [[mean_squared_error(b, np.polyval(w, a))] for a, b in ((x, y), (x_val, y_val))]
    np.testing.assert_allclose(ls["errors_by_degree"](x, y, x_val, y_val, [degree]), errors)


def test_lines_agree_with_numpy_and_finite_differences():
    x, y = np.random.default_rng(0).normal(2, 1, (2, 20))
    slopes = approx_fprime([3, -2], lambda w: mean_squared_error(y, np.polyval(w, x)))
    np.testing.assert_allclose(ls["gradient"](x, y, 3, -2), slopes, rtol=1e-5)
    np.testing.assert_allclose(ls["fit_line"](x, y), np.polyfit(x, y, 1))


def test_worked_example():
    x, y = np.arange(4), np.array([1, 1, 2, 6])
    assert ls["mse"](y, 2 * x + 1) == 3.5
    assert ls["gradient"](x, y, 2, 1) == (5.5, 3)
    assert ls["fit_line"](x, y) == pytest.approx((1.6, 0.1))
    assert ls["fit_polynomial"](x, y, 2) == pytest.approx([1, -1.4, 1.1])
    assert ls["errors_by_degree"](x, y, x, y, [1, 2, 3])[0] == pytest.approx([1.05, 0.05, 0])


SIGNATURES = {
    "mse": "y, p",
    "gradient": "x, y, w1, w0",
    "fit_line": "x, y",
    "polynomial_features": "x, P",
    "fit_polynomial": "x, y, P",
    "predict_polynomial": "x, w",
    "errors_by_degree": "x, y, u, v, degrees",
}
D = "D = polynomial_features(x, P); "
DESCENT = """
    w = np.zeros(2)
    for _ in range({steps}):
        w -= 0.02 * np.array(gradient(x, y, *w))
    return w"""


def graded(question, body):
    source = f"{reference('least_squares')}\ndef {question}({SIGNATURES[question]}): {body}\n"
    return grade(source, "least_squares")


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("mse", "return np.var(y - p) + np.mean(y - p, keepdims=True) ** 2"),
        ("fit_line", "w1 = np.cov(x, y)[0, 1] / x.var(ddof=1); return w1, np.mean(y - w1 * x)"),
        ("fit_line", "return fit_polynomial(x, y, 1)"),
        ("polynomial_features", "return np.array([x**p for p in range(P, -1, -1)]).T"),
        ("fit_polynomial", D + "return np.linalg.solve(D.T @ D, D.T @ y)"),
        ("fit_polynomial", D + "return np.linalg.pinv(D.T @ D) @ D.T @ y"),
        ("fit_polynomial", D + "M = np.matrix(D); return (M.T * M).I * M.T * y[:, None]"),
        ("fit_polynomial", D + "return np.linalg.solve(D.T @ D + 1e-10 * np.eye(P + 1), y @ D)"),
    ],
)
def test_right_solutions_lose_nothing(question, body):
    assert lost(graded(question, body)) == set()


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("mse", "return np.var(y - p)"),
        ("mse", "return np.sum((y - p) ** 2) / max(len(y) - 1, 1)"),
        ("mse", "return np.mean((y[:, None] - p) ** 2)"),
        ("mse", "y -= p; return np.mean(y**2)"),
        ("gradient", "r = w1 * x + w0 - y; return 2 * r.mean() * x.mean(), 2 * r.mean()"),
        ("gradient", "r = (w1 * x + w0 - y).astype(y.dtype); return 2 * np.mean([r * x, r], 1)"),
        ("fit_line", "w1 = np.ptp(y) / np.ptp(x); return w1, y.mean() - w1 * x.mean()"),
        ("fit_line", DESCENT.format(steps=200)),
        ("polynomial_features", "return x[:, None] ** np.arange(P + 1)"),
        ("polynomial_features", "return x[:, None] ** np.arange(max(P, 1), -1, -1)"),
        ("polynomial_features", "return (x[:, None] ** np.arange(P, -1, -1)).astype(int)"),
        ("polynomial_features", "return np.vander(x, P + 1)"),
        ("fit_polynomial", D + "return np.linalg.solve(D.T @ D + 1e-3 * np.eye(P + 1), y @ D)"),
        ("fit_polynomial", D + "return np.linalg.solve(D[: P + 1], y[: P + 1])"),
        ("fit_polynomial", D + "return np.linalg.lstsq(D, y, rcond=None)"),
        ("fit_polynomial", "return np.linalg.pinv(polynomial_features(np.sort(x), P)) @ y"),
        ("predict_polynomial", "return polynomial_features(np.sort(x), len(w) - 1) @ w"),
        (
            "predict_polynomial",
            "return polynomial_features(x, len(w) - 1) @ w if len(w) > 1 else w[0]",
        ),
        ("predict_polynomial", "return sum(c * x ** list(w[::-1]).index(c) for c in w)"),
        (
            "errors_by_degree",
            "f = predict_polynomial; W = [fit_polynomial(x, y, P) for P in degrees]; "
            "return [(mse(y, f(x, w)), mse(v, f(u, w))) for w in W]",
        ),
    ],
)
def test_wrong_solutions_lose_points_in_their_own_question(question, body):
    assert lost(graded(question, body)) == {question}
