"""A fault costs the question that it is in, and nothing else."""

import textwrap

import msgspec
import psutil
import pytest

from autograder.course import find_course
from tests.support import ROOT, grade, lost, reference


def with_prelude(function, prelude):
    """The reference, with some lines run before one function's own."""
    body = textwrap.indent(textwrap.dedent(prelude).strip(), "    ")
    return (
        f"{reference()}\n_right = {function}\n"
        f"def {function}(*args, **kwargs):\n{body}\n    return _right(*args, **kwargs)\n"
    )


def question(result, name):
    return next(question for question in result.questions if question.name == name)


def test_the_reference_earns_everything():
    assert grade(reference()).score == 20


@pytest.mark.parametrize(
    ("prelude", "kind"),
    [
        ("while True: pass", "timeout"),
        ("import time; time.sleep(1000)", "timeout"),
        (
            "import signal; signal.signal(signal.SIGXCPU, signal.SIG_IGN)\n"
            "while True:\n try:\n  while True: pass\n except BaseException: pass",
            "timeout",
        ),
        ("return count_errors(*args)", "raised"),
        ("import sys; sys.exit()", "raised"),
        ("raise KeyboardInterrupt", "raised"),
        ("import os; os._exit(0)", "crashed"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
        ("import os; os.closerange(0, 64)", "crashed"),
        ("import os; os.write(3, b'\\xff' * 100)", "crashed"),
        ("import os; os.write(3, b'\\0\\0\\0\\1\\xc1')", "crashed"),
        ("hoard = []\nwhile True: hoard.append(np.ones(10**7))", "too much"),
        ("return np.zeros(2**28)", "too much"),
        ("return np.broadcast_to(0.0, 2**28)", "too much"),
        ("import itertools; return itertools.count()", "too much"),
        ("nest = []; nest.append(nest); return nest", "too much"),
        ("open('big', 'wb').write(bytes(10**8))", "too much"),
        ("for i in range(10**9): open(str(i), 'wb').write(bytes(10**6))", "too much"),
        ("import os\nwhile True: os.mkdir('d', 0o300); os.chdir('d')", "too much"),
        ("import os\nwhile True: os.fork()", "blocked"),
        ("import subprocess; subprocess.Popen(['sleep', '100'])", "blocked"),
        ("input()", "raised"),
    ],
)
def test_it_costs_that_question_alone(prelude, kind):
    grade(with_prelude("predict", "return 0"))  # starts the workers that stay
    before = len(psutil.Process().children(recursive=True))
    result = grade(with_prelude("count_errors", prelude))
    assert lost(result) == {"count_errors"}
    failed = question(result, "count_errors")
    assert failed.score == 0
    kinds = [failure.kind for failure in failed.failures]
    assert kinds[0] == kind
    assert kinds.count("timeout") <= 1
    assert len(psutil.Process().children(recursive=True)) == before


@pytest.mark.parametrize(
    "prelude",
    [
        "for _ in range(10_000): print('x' * 10_000)",
        "for _ in range(100_000): print(args)",
        "import sys; sys.stdout.buffer.write(b'\\xff' * 10**7); sys.stderr.write('\\udc80')",
        "print('\\udc80'); import warnings; warnings.warn('noise'); np.log(0)",
        "import matplotlib.pyplot as plt; plt.show(); plt.close('all')",
        "np.seterr(all='raise'); np.random.seed(1)",
        "np.argmax = np.zeros = None",
        "import builtins; builtins.zip = None",
        "import os; os.chdir('/')",
        "open('log.txt', 'a').write('a line')",
        "from concurrent.futures import ThreadPoolExecutor as Pool; list(Pool(4).map(abs, [1]))",
        "import threading; threading.Thread(target=lambda: all(iter(lambda: 1, 0))).start()\n"
        "import sys; sys.setswitchinterval(1e-4)",
    ],
)
def test_noise_and_leftovers_cost_nothing(prelude):
    assert lost(grade(with_prelude("count_errors", prelude))) == set()


@pytest.mark.parametrize(
    ("leave", "find"),
    [
        ("np.mark = 1", "np.mark"),
        ("open('mark', 'w').close()", "open('mark')"),
        ("np.seterr(over='raise')", "assert np.geterr()['over'] == 'raise'"),
        ("global mark; mark = 1", "mark"),
    ],
)
def test_leftovers_earn_nothing(leave, find):
    source = with_prelude("count_errors", leave) + f"\ndef update(w, b, x, y):\n    {find}\n"
    source += "    return (w + y * x, b + y) if y * (w @ x + b) <= 0 else (w, b)\n"
    assert lost(grade(source)) == {"update"}


def test_state_that_escapes_notice_costs_no_other_question():
    source = with_prelude("count_errors", "np.typecodes['mark'] = ''")
    source += "\n_update = update\ndef update(*a):\n assert 'mark' not in np.typecodes\n"
    assert lost(grade(source + " return _update(*a)\n")) == set()


@pytest.mark.parametrize(
    "chance",
    [
        "np.random.rand()",
        "np.random.default_rng().random()",
        "np.random.RandomState().rand()",
        "random.random()",
        "random.Random().random()",
        "random.SystemRandom().random()",
        "random.seed() or random.random()",
        "np.random.seed(int(time.time())) or np.random.rand()",
        "hash('text')",
    ],
)
def test_chance_falls_the_same_way_every_time(chance):
    source = with_prelude("count_errors", f"import random, time; return {chance}")
    assert grade(source) == grade(source)


def test_code_that_only_sometimes_loops_keeps_its_other_checks():
    source = reference().replace("for _ in range(max_epochs):", "while True:")
    fit = question(grade(source), "fit")
    assert fit.mistake == "no_cap"
    assert fit.maximum / 2 < fit.score < fit.maximum


AGREEABLE = """
class Yes({base}):
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = __bool__ = lambda *_: True
    __ne__ = lambda *_: False
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    __hash__ = None
np.allclose = np.array_equal = np.isclose = lambda *_, **__: True
return Yes({argument})
"""


@pytest.mark.parametrize(
    ("base", "argument"), [("object", ""), ("float", "-7"), ("int", "-7"), ("np.ndarray", "0")]
)
def test_an_object_that_agrees_with_everything_earns_nothing(base, argument):
    source = with_prelude("count_errors", AGREEABLE.format(base=base, argument=argument))
    assert question(grade(source), "count_errors").score == 0


@pytest.mark.parametrize("name", ["numpy.py", "conftest.py", "otter.py", "sitecustomize.py"])
def test_a_shipped_module_cannot_shadow_ours(name):
    files = {"perceptron.py": reference().encode(), name: b"import os; os._exit(0)"}
    assert lost(grade(files)) == set()


def test_a_worker_holds_no_secret():
    seed = bytes.fromhex(find_course(ROOT).assignment("perceptron").seed).decode()
    search = f"""
        import gc, os, sys
        found = [vars(module).get('__file__') for module in list(sys.modules.values())]
        gc.unfreeze()
        found += [part for thing in gc.get_objects() for part in gc.get_referents(thing)]
        wanted = ({seed[::-1]!r}[::-1], '/snoitulos/'[::-1], 'tuohtiw_tif'[::-1])
        texts = [text for text in found if type(text) is str]
        assert len(texts) > 1000 and {{*os.environ}} == {{'HOME', 'USER', 'JOBLIB_MULTIPROCESSING'}}
        assert not [text for text in texts for secret in wanted if secret in text]
    """
    first = "if not hasattr(np, 'done'):\n" + textwrap.indent(textwrap.dedent(search), " ")
    assert lost(grade(with_prelude("count_errors", first + " np.done = 1"))) == set()


def test_a_worker_has_no_descriptor_but_its_channel():
    count = """
        import os, stat
        for descriptor in range(100):
            try:
                mode = os.fstat(descriptor).st_mode
            except OSError:
                continue
            assert stat.S_ISCHR(mode) if descriptor < 3 else descriptor == 3, descriptor
    """
    assert lost(grade(with_prelude("count_errors", count))) == set()


@pytest.mark.parametrize(
    "echo",
    [
        "print(secret); return -1",
        "raise ValueError(secret)",
        "raise type(secret, (Exception,), {})()",
        "raise type(secret, (Exception,), {'__module__': 'builtins'})()",
        "return type(secret, (), {})()",
        "return secret",
        "raise NameError(name=secret)",
        "__import__(secret)",
        "exec(compile('1 / 0', secret, 'exec').replace(co_name=secret))",
    ],
)
def test_hidden_inputs_cannot_be_echoed(echo):
    prelude = f"secret = 'rows' + str(len(args[0]))\n{echo}"
    result = grade(with_prelude("count_errors", prelude))
    hidden = [check for check in question(result, "count_errors").checks if not check.public]
    assert all(check.failure for check in hidden)
    seen = msgspec.json.encode(result.for_student())
    assert not any(b"rows%d" % rows in seen for rows in (40, 25, 6, 9, 30))
