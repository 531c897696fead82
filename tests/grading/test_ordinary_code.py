"""What works on a student's laptop works in the sandbox."""

import pytest

from tests.grading.test_misbehaviour import with_prelude
from tests.support import grade, lost, reference

EVERYDAY = """
import dataclasses, datetime, decimal, fractions, functools, heapq, logging, pathlib, pickle, sys
import tempfile, time

with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():
    np.save(pathlib.Path(folder, 'w.npy'), args[0])
logging.basicConfig(filename='log.txt', level=logging.INFO)
logging.info('%s', datetime.datetime.now().astimezone())
datetime.datetime.strptime('2020', '%Y')
print('50%', end='\\r', flush=True, file=sys.stderr)
time.sleep(0.001), type('Timer', (), dict(now=time.time))().now()
Point = dataclasses.make_dataclass('Point', ['x'], frozen=True)
functools.cache(abs)(fractions.Fraction(decimal.Decimal(2).sqrt()))
pickle.loads(pickle.dumps(heapq.nsmallest(1, [2, 1])))
np.testing.assert_allclose(1, 1)
"""
TYPESET = """
import matplotlib, matplotlib.pyplot as plt
matplotlib.use('TkAgg')
plt.style.use('ggplot')
args[0].set_title(r'$\\sum x_i$ é', fontfamily='serif', fontweight='bold')
if not hasattr(np, 'drawn'):
    np.drawn = args[0].figure.canvas.draw()
"""


@pytest.mark.parametrize(
    ("function", "prelude"),
    [
        ("count_errors", EVERYDAY),
        ("count_errors", "import scipy; scipy.special.expit(0), scipy.ndimage.sum([1])"),
        ("count_errors", "from mpl_toolkits.mplot3d import Axes3D"),
        ("plot_boundary", TYPESET),
    ],
    ids=["standard library", "lazy scipy", "toolkit", "fonts"],
)
def test_it_costs_nothing(function, prelude):
    assert lost(grade(with_prelude(function, prelude))) == set()


def test_waiting_for_a_thread_is_not_counted_on_top_of_its_work():
    prelude = """
        import threading, time
        def work():
            while time.process_time() < 1.5: pass
        thread = threading.Thread(target=work)
        thread.start(), thread.join()
    """
    assert lost(grade(with_prelude("count_errors", prelude))) == set()


def test_a_data_file_that_cannot_be_laid_costs_nothing():
    source = with_prelude("count_errors", f"names = 'a.csv', 'a.csv/b.csv', '{'x' * 300}/b.csv'")
    files = {"perceptron.py": source.encode(), "a.csv": b"1", "b.csv": b"2"}
    assert lost(grade(files)) == set()


def test_top_level_code_gets_the_stand_ins_too():
    source = reference().replace("b > 0, 1, -1", "b > 0, -1, 1") + (
        "ONE = predict(np.ones((1, 1)), np.ones(1), 0)[0]\n"
        "def count_errors(X, y, w, b): return np.sum(predict(X, w, b) != ONE * y)\n"
    )
    assert lost(grade(source)) == {"predict"}
