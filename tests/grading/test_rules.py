"""A forbidden call costs the questions that reach it, under any alias."""

import pytest

from tests.grading.test_misbehaviour import question, with_prelude
from tests.support import grade, lost


@pytest.mark.parametrize(
    ("top", "use", "name"),
    [
        ("", "np.polyfit([0, 1], [0, 1], 1)", "numpy.polyfit"),
        ("from numpy import polyval as p", "p([1], 0)", "numpy.polyval"),
        ("from numpy import *", "vander([1, 2])", "numpy.vander"),
        ("from pylab import *", "polyval([1], 0)", "numpy.polyval"),
        ("shortcut = np.poly1d", "shortcut([1])", "numpy.poly1d"),
        ("", "getattr(np, 'poly' + 'val')([1], 0)", "numpy.polyval"),
        ("", "np.ma.vander([1, 2])", "numpy.vander"),
        ("", "np.polynomial.Polynomial([1])", "numpy.polynomial"),
        ("import numpy.polynomial.polynomial as P", "P.polyval(0, [1])", "numpy.polynomial"),
        ("from numpy import polynomial", "polynomial.Polynomial([1])", "numpy.polynomial"),
        ("import scipy", "scipy.stats.mode([1])", "scipy.stats"),
        ("import scipy.optimize", "scipy.spatial.KDTree([[1]])", "scipy.spatial"),
        ("import scipy.spatial.distance", "scipy.spatial.distance.pdist([[1]])", "scipy.spatial"),
        ("from scipy.spatial.distance import cdist", "cdist([[1]], [[1]])", "scipy.spatial"),
        ("from scipy.spatial.distance import *", "cdist([[1]], [[1]])", "scipy.spatial"),
        ("from scipy import stats as s", "s.mode([1])", "scipy.stats"),
        ("from sklearn.svm import SVC as Model", "Model()", "sklearn"),
        ("import importlib", "importlib.import_module('sklearn.svm').SVC()", "sklearn"),
        ("import sys", "sys.modules['numpy'].vander([1])", "numpy.vander"),
        ("", "eval('np.vander([1])')", "numpy.vander"),
        ("TABLE = np.vander([1, 2])", "TABLE", "numpy.vander"),
        ("", "try: np.vander([1])\nexcept BaseException: pass", "numpy.vander"),
        ("import statistics as s", "s.linear_regression([0, 1], [0, 1])", "statistics.linear"),
    ],
)
def test_a_forbidden_call_is_named(top, use, name):
    result = grade(f"import numpy as np\n{top}\n" + with_prelude("count_errors", use))
    assert lost(result) == {"count_errors"}
    failure = question(result, "count_errors").failures[0]
    assert failure.kind == "forbidden"
    assert name in failure.reason


@pytest.mark.parametrize(
    ("top", "use"),
    [
        ("from sklearn.linear_model import Perceptron\nPerceptron().fit([[0]], [1])", "pass"),
        ("class SVC: pass", "SVC()"),
        ("def polyfit(): pass", "polyfit()"),
        ("from scipy.optimize import linprog", "linprog([1], bounds=[(0, 1)])"),
        ("", "import sklearn.svm, scipy.stats\nif not args: np.vander([1])"),
        ("", "np.roots([1, -1]), np.polyder([1, 2]), np.polymul([1], [1])"),
        ("try:\n import numba\nexcept ImportError:\n numba = None", "assert numba is None"),
    ],
)
def test_what_is_allowed_costs_nothing(top, use):
    assert lost(grade(f"{top}\n" + with_prelude("count_errors", use))) == set()


@pytest.mark.parametrize("top", ["import yaml as pd", "from seaborn import histplot as pd"])
def test_other_packages_are_absent_even_if_installed(top):
    result = grade(f"{top}\n" + with_prelude("count_errors", "pd"))
    assert lost(result) == {"count_errors"}
    failure = question(result, "count_errors").failures[0]
    assert f"the module {top.split()[1]}" in failure.reason
    assert failure.place.line == 1
