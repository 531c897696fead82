"""What works in the student's own Python works here, on both sides of the wall."""

import threading

import pytest

from autograder.grading.staff import open_marker
from autograder.reading.sources import write_notebook
from tests.answers.homework import grader, question, write_course
from tests.support import lost

ANSWERS = {
    "imports": "from collections import Counter, UserList, defaultdict",
    "tally": "def tally(words):\n    return Counter(words)",
    "commonest": "def commonest(counts, groups):\n"
    "    return counts.most_common(1)[0][0], counts['absent'], groups['absent']",
    "count": "def count():\n    return 20_000",
    "name": "def name():\n    return 'a name'",
    "double": "def double(x):\n    return 2 * x",
    "shelf": "def shelf():\n    return UserList()",
    "row_sums": "def row_sums(table):\n    return table.sum(axis=1)",
}
PUBLIC = '''
import re, statistics
from collections import Counter, UserList, defaultdict
import pandas as pd

@test("tally", points=1)
def absent_words(tally):
    """Counts 0 of a word that is absent."""
    counts = tally(["a", "a"])
    assert (counts["a"], counts["b"]) == (2, 0)

@check("tally", points=1)
def a_novel():
    """Counts a book's worth of words."""
    return dict(words=[f"word{i}" for i in range(12_000)])

@check("commonest", points=1)
def given_counters():
    """Takes a Counter and a defaultdict."""
    return dict(counts=Counter("abb"), groups=defaultdict(list))

@test("count", points=1)
def sums(count):
    """Is summed up to."""
    assert sum(range(count())) == 199_990_000

@test("name", points=1)
def matches(name):
    """Is some words."""
    assert re.fullmatch(r"(\\w+ ?)+", name())

@test("double", points=1, beside=True)
def no_loop(double):
    """Has no loop in its text."""
    import inspect
    assert "for " not in inspect.getsource(double) and double(2) == 4

@test("shelf", points=1)
def is_one(shelf):
    """Is a UserList."""
    assert isinstance(shelf(), UserList)

@check("row_sums", points=1, loop_free=True)
def at_once():
    """Adds without a loop."""
    return dict(table=pd.DataFrame({"a": [1.0, 2, 3, 4], "b": [5.0, 6, 7, 8]}))
'''


@pytest.fixture(scope="module")
def marker(tmp_path_factory):
    folder, reference = tmp_path_factory.mktemp("course"), "\n".join(ANSWERS.values())
    settings = "[limits]\ncall_seconds = 0.7"
    assignment = write_course(
        folder, reference, PUBLIC, "", settings, assignments__hw__files__factor_txt="2"
    )
    with open_marker(assignment) as marker:
        yield marker


@pytest.fixture
def grade(marker):
    """One answer, in a notebook, beside these modules."""

    def grade(name, *cells, **modules):
        files = {f"{name}.py": text.encode() for name, text in modules.items()}
        result = marker.mark(files | {"hw.ipynb": write_notebook([ANSWERS["imports"], *cells])})
        return [] if name not in lost(result) else [f.kind for f in question(result, name).failures]

    return grade


@pytest.mark.parametrize("empty", ["Counter()", "defaultdict(int)", "defaultdict(lambda: 0)"])
def test_a_default_crosses_with_its_dict(grade, empty):
    tally = (
        f"def tally(words):\n    counts = {empty}\n    for w in words:\n        counts[w] += 1\n"
    )
    assert grade("tally", tally + "    return counts") == []
    assert grade("tally", tally + "    return dict(counts)") == ["type"]


def test_an_argument_keeps_its_default(grade):
    assert grade("commonest", ANSWERS["commonest"]) == []


def test_an_object_is_an_instance_of_each_of_its_bases(grade):
    mixed = "import contextlib\nclass Shelf(contextlib.ContextDecorator, UserList):\n    pass"
    assert grade("shelf", mixed, "def shelf():\n    return Shelf()") == []
    assert grade("shelf", "def shelf():\n    return object()") == ["value"]


def test_one_long_call_in_a_test_is_stopped(grade):
    assert grade("count", ANSWERS["count"]) == []
    assert grade("count", "def count():\n    return 10**15") == ["timeout"]
    assert grade("name", "def name():\n    return 'a' * 99 + '!'") == ["timeout"]


def test_it_is_stopped_in_a_thread_too_as_on_a_cluster(grade):
    found = []
    endless = "def count():\n    return 10**15"
    thread = threading.Thread(target=lambda: found.extend(grade("count", endless)), daemon=True)
    thread.start()
    thread.join(60)
    assert found == ["timeout"]


def test_a_test_can_read_the_students_source(grade):
    assert grade("double", "x = 1", "y = 2\n" + ANSWERS["double"]) == []
    assert grade("double", "def double(x):\n    return sum(x for _ in 'ab')") == ["value"]


@pytest.mark.parametrize(
    "setting",
    [
        "async def two():\n    return 2\nk = await two()",
        "import asyncio\nasync with asyncio.Lock():\n    k = await asyncio.sleep(0, 2)",
        "import inspect\ndef f():\n    pass\nk = len(inspect.getsource(f).splitlines())",
        "import inspect, shapes\nk = len(inspect.getsource(shapes.Box).splitlines())",
        "from queue import Queue\nk = Queue().size",
        "import queue as q, concurrent.futures as futures\n"
        "k = futures.ThreadPoolExecutor().submit(lambda: q.Queue().size).result()",
        "import random\nk = random.choice([2])",
        "from random import *\nk = choice([2])",
        "from queue import *\nk = Queue().size",
        "import statistics\nk = statistics.mean([1, 3])",
        "import numpy as np\nk = np.loadtxt('/content/drive/MyDrive/factor.txt')",
        "import numpy as np\nk = np.genfromtxt(r'C:\\work\\factor.txt')",
        "import os, pathlib\np = '/content/factor.txt'\n"
        "k = os.path.exists(p) + pathlib.Path(p).is_file() + os.path.exists('out/factor.txt')",
        "from itertools import *\nimport math\nk = math.sumprod(*batched([1, 1, 1, 1], 2))",
        "import random\nk = (3).is_integer() + (random.expovariate() > 0)",
        "from fractions import Fraction as F\n"
        "text = f'{F(1, 200):.2f} {F(1, 3):.1%} {F(1, 3):4} {F(5):e}'\n"
        "k = 2 * (text == '0.00 33.3%  1/3 5.000000e+00')",
        "def f(a):\n    return eval('a * b', globals={'a': 1, 'b': 2}) * eval('a')\n"
        "exec('k = f(1)')",
        "from fractions import Fraction as F\n"
        "k = 2 * (f'{F(1000, 3):,}|{F(1, 3): }|{F(2):*<#4}' == '1,000/3| 1/3|2/1*')",
        "def f(a):\n    return [{b: eval('a + b') for b in [1]} for _ in 'x'][0][1]\nk = f(1)",
        "import enum\nSuit = enum.Enum('Suit', 'A B')\n"
        "k = (1 in Suit) + (Suit.B in Suit) + (3 in Suit) + ([] in Suit)",
    ],
)
def test_what_works_on_colab(grade, setting):
    modules = {
        "shapes": "class Box:\n    side = 1",
        "queue": "import dataclasses\n@dataclasses.dataclass\nclass Queue:\n    size: int = 2",
        "random": "choice = input('A stray file')",
        "statistics": "import statistics\ndef mean(x):\n    return statistics.mean(x)",
    }
    assert grade("double", setting, "def double(x):\n    return k * x", **modules) == []


@pytest.mark.parametrize(
    ("sums", "failures"),
    [
        ("table.apply(np.sum, axis=1)", ["loop"]),
        ("table.a.map(float) + table.b", ["loop"]),
        ("pd.Series([row.sum() for _, row in table.iterrows()])", ["loop"]),
        ("table.a.apply(np.abs) + table.b.map({5: 5, 6: 6, 7: 7, 8: 8})", []),
        ("table.apply(np.abs).apply(lambda column: column * 1).sum(axis=1)", []),
    ],
)
def test_a_loop_over_a_table_is_found(grade, sums, failures):
    answer = f"import numpy as np, pandas as pd\ndef row_sums(table):\n    return {sums}"
    assert grade("row_sums", answer) == failures


def test_an_argument_that_comes_back_in_a_tuple_is_the_same_object(tmp_path):
    reference = "def grow(items):\n    items.append(0)\n    return items, len(items)\n"
    public = """
    @test("grow", points=1)
    def grows_in_place(grow):
        "Returns the list itself."
        grown, size = grow(items := [5])
        assert grown is items and size == 2
    """
    with grader(write_course(tmp_path, reference, public)) as mark:
        assert lost(mark(reference)) == set()
        assert lost(mark(reference.replace("return items", "return items[:]"))) == {"grow"}
