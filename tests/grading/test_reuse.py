"""Shared workers, batches and remembered answers save time, and change nobody's result."""

import tracemalloc

import pytest

from autograder.authoring.modules import AuthorModules
from autograder.authoring.state import State
from autograder.course.planning import make_plan
from autograder.data.memory import Memory
from autograder.data.messages import Call, Open
from autograder.data.program import Statement
from autograder.worker.client import Ended, Worker
from autograder.worker.peer import Remote
from tests.answers.homework import grader, question, write_course
from tests.support import grade, lost, marker, reference

REFERENCE = """
def slow(n):
    return sum(i * i for i in range(200_000)) * 0 + n

def doubled(n):
    return 2 * slow(n)

def series(draw, n):
    return [draw() for _ in range(n)]

def first_of(draw):
    return draw()

def total(function, xs):
    return sum(function(x) for x in xs)
"""
PUBLIC = """
import itertools
import numpy as np

@check("slow", points=1)
def is_itself():
    "Gives n."
    return [dict(n=n) for n in range(3)]

@check("doubled", points=1)
def is_double():
    "Gives 2n."
    return [dict(n=n) for n in (5, 7)]

def all_differ(got, n):
    if len(set(as_list(got))) != n:
        raise Wrong("some are equal")

@check("series", points=1, judge=all_differ)
def draws_anew():
    "Draws n times."
    counter = itertools.count()
    return dict(draw=lambda: next(counter), n=4)

@check("first_of", points=1)
def takes_the_first():
    "Draws once."
    items = [3, 2, 1]
    return [dict(draw=lambda: items.pop()), dict(draw=lambda: np.random.rand())]

def asks_about_each(got, expected, calls, xs):
    if got != expected or sorted(call["x"] for call in calls["function"]) != xs:
        raise Wrong("it must ask about each once")

asked = []

def noting(x):
    asked.append(x)
    return x

def count_calls(total, function):
    asked.clear()
    total(function, [1, 2])
    return len(asked)

@check("total", points=1, run=count_calls)
def asks_twice():
    "Asks about both."
    return dict(function=noting)

@check("total", points=1, judge=asks_about_each)
def adds_up():
    "Adds up."
    return dict(function=lambda x: x * x, xs=[1, 2, 3])
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    with grader(write_course(tmp_path_factory.mktemp("course"), REFERENCE, PUBLIC)) as mark:
        yield mark


def test_a_callback_with_state_answers_each_call_anew_for_every_student(mark):
    for _ in range(2):
        assert lost(mark(REFERENCE)) == set()
        assert lost(mark(REFERENCE.replace("[draw() for _ in range(n)]", "[draw()] * n"))) == {
            "series"
        }


def test_what_one_student_draws_from_a_callback_is_still_there_for_the_next(mark):
    greedy = REFERENCE.replace("return draw()\n", "return [draw(), draw(), draw()][-1]\n")
    losses = [lost(mark(each)) for each in (REFERENCE, greedy, REFERENCE)]
    assert losses == [set(), {"first_of"}, set()]


def test_an_equal_answer_after_other_calls_is_judged_by_its_own_calls(mark):
    for _ in range(2):
        assert lost(mark(REFERENCE)) == set()
        assert lost(mark(REFERENCE.replace("function(x) for", "x * x for"))) == {"total"}
        assert lost(mark(REFERENCE.replace("for x in xs", "for x in xs[::-1]"))) == set()


def test_a_remembered_stand_in_answers_only_the_same_arguments(mark):
    broken = REFERENCE.replace("0 + n", "0 + n + 1")
    for _ in range(2):
        result = mark(broken)
        assert lost(result) == {"slow"} and question(result, "doubled").stood_in == ("slow",)
        assert lost(mark(broken.replace("slow(n)\n\n", "slow(n + 1)\n\n"))) == {"slow", "doubled"}


@pytest.mark.parametrize("fails_on", [1, 6, 11])
@pytest.mark.parametrize("how", ["1 / 0", "return -1"])
def test_a_failure_inside_a_batch_spoils_no_other_question(fails_on, how):
    wrapper = f"""
calls, _count_errors = [], count_errors
def count_errors(*arguments):
    calls.append(1)
    if len(calls) == {fails_on}:
        {how}
    return _count_errors(*arguments)
"""
    assert lost(grade(reference() + wrapper)) == {"count_errors"}


def test_a_wrong_plot_and_six_right_answers_take_one_worker(monkeypatch):
    launcher, started = marker("perceptron").launcher, []
    unlabelled = reference().replace('ax.set_ylabel("$x_2$")', "")
    grade(unlabelled)  # which starts the reader, and runs the known mistakes
    start = launcher.start
    monkeypatch.setattr(launcher, "start", lambda *terms: started.append(terms) or start(*terms))
    assert lost(grade(unlabelled)) == {"plot_boundary"}
    assert len(started) == 1


def callback(source):
    text = f"import collections, functools, itertools, random\nimport numpy as np\n{source}"
    other = b"seen = []"
    return AuthorModules({"m": ("m.py", text.encode()), "other": ("o.py", other)}).module("m").f


@pytest.mark.parametrize(
    "source",
    [
        "seen = []\ndef f(): return [seen.append(y) or len(seen) for y in (1, 2)]",
        "def f(seen={}): return seen.setdefault(len(seen), len(seen))",
        "n = 0\ndef f():\n global n\n n += 1\n return n",
        "def f():\n f.calls = getattr(f, 'calls', 0) + 1\n return f.calls",
        "class Count: n = 0\ndef f():\n Count.n += 1\n return Count.n",
        "class F:\n n = 0\n def __call__(s):\n  s.n += 1\n  return s.n\nf = F()",
        "def make(n):\n def f():\n  nonlocal n\n  n += 1\n  return n\n return f\nf = make(0)",
        "f = functools.partial(lambda items: items.pop(), [1, 2])",
        "f = [1, 2].pop",
        "seen = [1, 2]\n@functools.wraps(abs)\ndef f(): return seen.pop()",
        "import other\ndef f(): return other.seen.append(1) or len(other.seen)",
        "f = eval('lambda: seen.pop()', {'seen': [1, 2]})",
        "c = collections.Counter(a=1)\ndef f(): return c.update('a') or c['a']",
        "a = np.zeros(1)\ndef f():\n a[0] += 1\n return a[0]",
        "c = itertools.count()\ndef f(): return next(c)",
        "c = {'k': (n for n in range(9))}\ndef f(): return next(c['k'])",
        "rng = np.random.default_rng()\ndef f(): return rng.normal()",
        "f = np.random.RandomState().rand",
        "f = random.Random().random",
        "def f(c=itertools.count()): return next(c)",
        "f = functools.partial(next, iter([1, 2]))",
        "c = [iter([1, 2])]\ndef f(): return next(c[0])",
        "from unittest.mock import Mock\nf = Mock(side_effect=[1, 2])",
        "from unittest.mock import NonCallableMock\nm = NonCallableMock()\n"
        "def f(): return m.log() and m.log.call_count",
        "seen = [1, 2]\nf = functools.partial(np.vectorize(lambda _: seen.pop(), 'i'), 0)",
        "rows = [[0] for _ in range(2000)]\ndef f(): return rows[7].append(0) or len(rows[7])",
    ],
)
def test_what_a_callback_keeps_is_noticed_and_put_back(source):
    f = callback(source)
    state = State(f, {})
    first = f()
    assert state.may_have_changed() and f() != first
    for _ in range(2):
        state.restore()
        assert f() == first


def test_a_callback_that_only_reads_a_table_is_seen_to_keep_nothing():
    f = callback("K = {'a': [1, 2]}\ndef g(k): return np.sum(K[k])\ndef f(): return g('a')")
    state = State(f)
    assert f() == 3 and not state.may_have_changed()


def test_a_memory_stays_within_its_room():
    memory = Memory(10_000)
    memory.keep("huge", "value", 9000, 1)
    assert memory.recall("huge", bool) is None
    for number in range(100):
        memory.keep(number, "value", 3000, 1)
        known = [each for each in range(100) if memory.recall(each, bool)]
        assert number in known and len(known) <= 3


def marks_of(folder, reference, public, submissions, settings=""):
    """What each submission loses, when one marker takes them in turn."""
    with grader(write_course(folder, reference, public, settings=settings)) as mark:
        return [lost(mark(each)) for each in submissions]


TOTAL = "def total(function, xs):\n    return sum(function(x) for x in xs)\n"
BURN = """
import time

def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
"""


@pytest.mark.slow
def test_a_remembered_callback_takes_the_time_that_it_first_took(tmp_path):
    public = f"""{BURN}
@check("total", points=1)
def adds_up():
    "Adds up."
    return dict(function=lambda x: burn(0.06) or x, xs=[1])
"""
    wasteful = TOTAL.replace("function(x) for", "max(function(x) for _ in range(12)) for")
    limits = "[limits]\ncall_seconds = 0.4"
    losses = marks_of(tmp_path, TOTAL, public, [wasteful, wasteful, TOTAL], limits)
    assert losses == [{"total"}, {"total"}, set()]


@pytest.mark.slow
def test_a_remembered_verdict_takes_the_time_that_it_first_took(tmp_path):
    public = f"""{BURN}
def slowly(got):
    burn(0.2 if got else 0)

@check("total", points=1, judge=slowly)
def adds_up():
    "Adds up."
    return [dict(function=lambda x: x, xs=[0] * n) for n in range(4)]
"""
    slow = TOTAL.replace("return", "return 1 +")
    limits = "[limits]\ncall_seconds = 0.5\nquestion_seconds = 0.5"
    losses = marks_of(tmp_path, TOTAL, public, [slow, slow, TOTAL], limits)
    assert losses == [{"total"}, {"total"}, set()]


def test_a_judge_that_changes_its_calls_changes_nobody_elses(tmp_path):
    public = """
def asks_about_each(got, calls, xs):
    if [call.pop("x", None) for call in calls["function"]] != xs:
        raise Wrong("it must ask about each")

@check("total", points=1, judge=asks_about_each)
def adds_up():
    "Adds up."
    return dict(function=lambda x: x, xs=[1, 2])
"""
    as_float = TOTAL.replace("return", "return 0.0 +")
    assert marks_of(tmp_path, TOTAL, public, [TOTAL, as_float]) == [set(), set()]


def test_a_stand_in_call_with_a_function_in_it_is_not_remembered(tmp_path):
    reference = """
def fit(slope):
    sum(range(1_000_000))
    return lambda x: slope * x

def apply(model, x):
    sum(range(1_000_000))
    return model(x)

def forecast(slope):
    return apply(fit(slope), 10)
"""
    public = """
@test("fit", points=1)
def fits(fit):
    "Fits."
    assert fit(2)(3) == 6

@check("apply", points=1)
def applies():
    "Applies."
    return dict(model=lambda x: -x, x=1)

@check("forecast", points=1)
def forecasts():
    "Forecasts."
    return dict(slope=2)
"""
    broken = reference.replace("slope * x", "slope + x").replace("model(x)", "model(x) + 1")
    also_wrong = broken.replace("(fit(slope)", "(fit(slope + 1)")
    first_two = {"fit", "apply"}
    losses = marks_of(tmp_path, reference, public, [broken, also_wrong, broken])
    assert losses == [first_two, first_two | {"forecast"}, first_two]


@pytest.mark.slow
def test_a_judge_that_an_answer_makes_endless_is_stopped(tmp_path):
    public = """
def counts_up(got):
    for _ in range(got):
        pass

@check("total", points=1, judge=counts_up)
def adds_up():
    "Adds up."
    return dict(function=lambda x: x, xs=[1, 2])
"""
    limits = "[limits]\ncall_seconds = 0.2\nquestion_seconds = 0.2"
    with grader(write_course(tmp_path, TOTAL, public, settings=limits)) as mark:
        result = mark(TOTAL.replace("return", "return 10**15 +"))
        assert "ran out of time on its answer" in result.questions[0].checks[0].failure.reason
        assert lost(mark(TOTAL)) == set()


def test_an_iterators_next_starts_afresh_for_each_student(tmp_path):
    reference = "def first_of(draw):\n    return draw()\n"
    public = """
@check("first_of", points=1)
def takes_the_first():
    "Draws once."
    return dict(draw=iter([1, 2, 3]).__next__)
"""
    assert marks_of(tmp_path, reference, public, [reference, reference]) == [set(), set()]


def test_chance_that_a_library_draws_for_a_callback_is_the_same_for_everyone(tmp_path):
    public = """
import random as chance

@check("total", points=1)
def adds_up():
    "Adds up."
    return dict(function=lambda x: chance.gauss(), xs=[1, 2, 3])
"""
    other_calls = TOTAL.replace("function(x) for", "function(x if x == 1 else -x) for")
    assert marks_of(tmp_path, TOTAL, public, [TOTAL, other_calls]) == [set(), set()]


def test_a_pasted_case_draws_what_the_grader_drew(tmp_path):
    public = """
@check("total", points=1)
def adds_up():
    "Adds up."
    return dict(function=lambda x: int(np.random.randint(1000)), xs=[1, 2, 3])
"""
    wrong = TOTAL.replace("return", "return 1 +")
    with grader(write_course(tmp_path, TOTAL, public)) as mark:
        evidence = question(mark(wrong), "total").checks[0].failure.evidence
    lines, _, last = evidence.call.rpartition("\n")
    exec(f"{wrong}\n{lines}", names := {})
    assert str(eval(last, names)) == evidence.got


def test_a_public_check_never_starts_with_what_a_hidden_one_left(tmp_path):
    public = """
seen = []

def noting(x):
    seen.append(x)
    return len(seen)

@check("total", points=1)
def adds_up():
    "Adds up."
    return dict(function=noting, xs=[1])

@check("first_of", points=1)
def takes_the_first():
    "Draws once."
    return dict(draw=lambda: list(seen))
"""
    hidden = """
from public import noting

@check("total", points=1)
def adds_secrets():
    "Adds up."
    return dict(function=noting, xs=[4242])
"""
    reference = f"{TOTAL}\ndef first_of(draw):\n    return draw()\n"
    plan = make_plan(write_course(tmp_path, reference, public, hidden))
    assert [case.expected for each in plan.questions for case in each.cases] == [1, 1, []]


def test_a_large_table_is_copied_once_for_all_of_a_checks_cases(tmp_path):
    public = """
TABLE = np.ones(1_000_000)

@check("total", points=1, cases=20)
def adds_up(rng):
    "Adds up."
    return dict(function=lambda x: TABLE[x], xs=[1, 2])
"""
    assignment = write_course(tmp_path, TOTAL, public)
    tracemalloc.start()
    try:
        make_plan(assignment)
        assert tracemalloc.get_traced_memory()[1] < 5 * 8_000_000
    finally:
        tracemalloc.stop()


def test_any_callable_can_be_a_callback(tmp_path):
    public = """
def asks_once(got, expected, calls):
    compare(got, expected)
    if len(calls["function"]) != 1:
        raise Wrong("it must ask once")

@check("total", points=1, judge=asks_once)
def adds_up():
    "Adds up."
    functions = np.exp, max, np.poly1d([1, 2]), eval("lambda x: 2 * x", {})
    return [dict(function=each, xs=[np.array([1.0, 2.0])]) for each in functions]
"""
    wrong = TOTAL.replace("return", "return 1 +")
    with grader(write_course(tmp_path, TOTAL, public)) as mark:
        assert lost(mark(TOTAL)) == set()
        assert question(mark(wrong), "total").checks[0].failure.kind == "value"


def test_what_scripts_keep_serves_one_students_checks_and_not_the_next(tmp_path):
    public = """
import numpy as np
rng, tried = np.random.default_rng(0), []

@test("total", points=1)
def adds_up(total):
    "Adds up."
    tried.append(xs := rng.integers(0, 10**6, 3).tolist())
    assert total(abs, xs) == sum(xs), xs

@test("total", points=1)
def adds_up_again(total):
    "Adds up the same again."
    assert total(abs, tried[-1]) == sum(tried[-1]), (len(tried), tried[-1])
"""
    with grader(write_course(tmp_path, TOTAL, public)) as mark:
        wrong = TOTAL.replace("sum(", "max(")
        first, right, again = map(mark, (wrong, TOTAL, wrong))
    assert lost(first) == {"total"} and lost(right) == set()
    assert again == first


def test_no_answer_is_shown_where_a_callback_objected(tmp_path):
    public = """
def only_whole(x):
    if x != int(x):
        raise Wrong("it was given a fraction")
    return x

@check("total", points=1)
def adds_up():
    "Adds up."
    return dict(function=only_whole, xs=[1, 3])
"""
    with grader(write_course(tmp_path, TOTAL, public)) as mark:
        (failure,) = question(mark(TOTAL.replace("(x)", "(x / 2)")), "total").failures
    assert failure.evidence.detail == "it was given a fraction." and failure.evidence.got == ""


def test_a_worker_that_is_left_waiting_for_a_callback_is_not_used_again():
    """As the stand-ins' is, when a student's worker dies in a function that it handed over."""

    def in_a_dead_worker(x):
        raise Ended("crash", None, 1)

    worker = Worker(marker("perceptron").launcher.start((), 256))
    worker.open(Open({"m": [Statement.of_module(TOTAL, "m.py")]}), 10)
    worker.begin_case(0, Call(""), frozenset())
    with pytest.raises(Ended):
        Remote(worker, "total")(in_a_dead_worker, [1])
    assert not worker.alive


def test_a_used_up_callback_hides_no_loop(tmp_path):
    right = "def scaled(x, factor):\n    return factor() * x\n"
    looping = "def scaled(x, factor):\n    k = factor()\n    return [k * each for each in x]\n"
    public = """
        @check("scaled", points=1, loop_free=True)
        def at_once():
            "Scales without a loop."
            factors = [2.0]
            return dict(x=np.arange(5.0), factor=lambda: factors.pop())
    """
    with grader(write_course(tmp_path, right, public)) as mark:
        assert lost(mark(right)) == set()
        assert [each.kind for each in question(mark(looping), "scaled").failures] == ["loop"]


def test_a_stand_in_that_was_slow_once_is_not_charged_as_slow_each_time(tmp_path):
    """A busy machine, or a first use of some library, does that to a quick call."""
    reference = """
def halve(n):
    import scipy.signal
    return n / 2

def many_halves(n):
    return sum(halve(n) for _ in range(2500))
"""
    public = """
@check("halve", points=1)
def halves():
    "Halves."
    return dict(n=3)

@check("many_halves", points=1)
def adds_halves():
    "Adds halves."
    return [dict(n=n) for n in (3, 5)]
"""
    broken = "def halve(n):\n    return n // 2\n" + reference.partition("n / 2\n")[2]
    assert marks_of(tmp_path, reference, public, [broken, broken]) == [{"halve"}] * 2


def test_a_stand_in_keeps_nothing_from_one_student_for_the_next(tmp_path):
    reference = """
import functools

def remember(function, shelf):
    held = vars(functools).setdefault(shelf, [])
    held.append(function)
    return lambda: len(held)

def remembered():
    return remember(lambda: 0, "mine")()
"""
    public = """
@test("remember", points=1)
def remembers(remember):
    "Remembers."
    assert remember(abs, "other")() > 0

@test("remembered", points=1)
def is_one(remembered):
    "Has one."
    assert remembered() == 1
"""
    broken = reference.replace("lambda: len(held)", "lambda: 0")
    assert marks_of(tmp_path, reference, public, [broken, broken]) == [{"remember"}] * 2
