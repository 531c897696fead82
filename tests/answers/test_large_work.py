"""Large data, long references, and what is not worth running."""

import os
import sys
import textwrap

import numpy as np
import pytest

from autograder.data.settings import Brief
from autograder.grading.staff import open_marker
from autograder.reading import read_program
from autograder.release import handout
from autograder.student.scorecard import Scorecard
from autograder.worker.shelf import to_shelve
from tests.answers.homework import grader, write_course
from tests.student import desk
from tests.support import lost

LARGE = bytes(range(256)) * 80_000  # more than a worker may write
PICTURES = {f"assignments__hw__files__pictures__{number}_txt": "x" for number in range(1100)}
WORK = """
import os
size = len(open("data/large.bin", "rb").read())
count = len(os.listdir("pictures"))
"""
CHECKS = """
@check("size", points=1)
def is_the_size():
    "Is the size."

@check("count", points=1)
def is_the_count():
    "Is the count."
"""
SPOILS = """
import os, time
open("data/large.bin", "wb").close()
open("pictures/0.txt", "a").write("more")
open("pictures/new.txt", "w").close()
os.remove("pictures/1.txt")
open("data/own.txt", "w").close()
start = time.time()
while time.time() < start + 0.2: pass
"""


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    files = PICTURES | {"assignments__hw__files__data__large_bin": LARGE}
    return write_course(tmp_path_factory.mktemp("large"), WORK, CHECKS, **files)


@pytest.mark.slow
def test_large_data_can_be_read_and_not_changed(large):
    with grader(large) as grade:
        assert lost(grade(SPOILS + WORK)) == set()
        assert lost(grade("import os\nos.remove('data/large.bin')" + WORK)) == {"size"}
        assert lost(grade(WORK)) == set()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")
def test_large_data_is_as_safe_without_landlock(large, monkeypatch):
    monkeypatch.setattr("autograder.sandbox.landlock.why_unavailable", lambda: "switched off")
    # The canary would ask for this checkout's own solutions to be closed too.
    monkeypatch.setattr("autograder.sandbox.canary.Sandbox._run_canary", lambda *_: None)
    with grader(large) as grade:
        assert lost(grade(SPOILS + WORK + "size *= os.path.exists('data/own.txt')")) == set()
        assert lost(grade(WORK + "size *= os.geteuid() != 0")) == set()


@pytest.mark.slow
def test_the_handout_holds_large_data_once_and_its_check_leaves_it_whole(large, tmp_path):
    files = handout.build(large)
    assert len(files["checks/answers.bin"]) < 100_000
    desk.lay_out(tmp_path, files | {"hw.py": SPOILS + WORK})
    code, output = desk.run_pytest(tmp_path)
    assert code == 0, output
    assert (tmp_path / "data/large.bin").read_bytes() == LARGE


def test_small_files_and_code_are_never_shelved():
    many = {f"lib/{number}.txt": b"" for number in range(201)} | {"lib/a.py": LARGE}
    assert to_shelve(many) == ("lib/200.txt",)
    assert to_shelve({"a.csv": b"1", "b.csv": LARGE}) == ("b.csv",)


@pytest.mark.parametrize(
    "source, names",
    [
        ("import math; math.pi\nK = [2]; x = 1 / 0\ndef f(): return K, math.e\nf()", {"f"}),
        ("def g(): return x\nx = 1 / int()\ndef f(): return g()\nclass C: pass", {"C"}),
        ("K = [2]\nK.append(3)\ndef f(): return K", set()),
        ("K = 2\nK += 1\ndef f(): return K", set()),
        ("K = 2\ndef g():\n    global K\n    K = 3\ndef f(): return K", set()),
        ("def f(): return 1\nf = staticmethod(f)", set()),
    ],
)
def test_a_function_that_needs_no_training_is_loaded_without_it(tmp_path, source, names):
    definitions = write_course(tmp_path, source).reference.definitions
    assert definitions.names - {"g"} == names
    namespace = {}
    exec(definitions.script, namespace)
    assert [namespace[name]() for name in names if name == "f"] in ([], [([2], np.e)])


def lines_run(source):
    source = "import matplotlib.pyplot as plt\n" + textwrap.dedent(source)
    brief = Brief("hw", {"x": None}, variables={"x": ("x",)})
    program = read_program({"hw.py": source.encode()}, brief)
    (indices,) = program.answers["x"].readings[0].modules.values()
    return [source.split("\n")[program.statements[i].line - 1] for i in indices[:-1]]


@pytest.mark.parametrize(
    "shown",
    [
        "x.describe()",
        "print(x.shape, len(x))",
        "fig, ax = plt.subplots()\nx.plot.bar(ax=ax)\nax.set_title('x')\nplt.show()",
        "for name in x:\n    x[name].hist()",
    ],
)
def test_what_only_shows_something_is_not_run(shown):
    assert lines_run(f"x = load()\n{shown}") == ["x = load()"]


@pytest.mark.parametrize(
    "needed",
    [
        "print(x.pop())",
        "x.dropna(inplace=True)",
        "x.sample(3).plot()",
        "plt.plot(train(x))",
        "counts = plt.hist(x)\nx = counts[0]",
        "x = plt.gca()\nplt.xlabel('x')",
        "x = x.plot()\nplt.xlabel('x')",
        "class Model:\n    def plot(self): pass\nx.plot()",
        "def display(x): pass\ndisplay(x)",
        "for i in x:\n    plt.plot(i)\nx = i",
    ],
)
def test_what_may_change_an_answer_is_run(needed):
    tops = [line for line in needed.split("\n") if not line.startswith(" ")]
    assert lines_run(f"x = load()\n{needed}")[-len(tops) :] == tops


def test_checking_an_early_variable_runs_no_later_training(tmp_path):
    work = "size = 20.5\ngrader.check('size')\ncount = train()"
    with open_marker(write_course(tmp_path, "size = 20.5\ncount = 1.5", CHECKS)) as marker:
        card = Scorecard(marker, marker.reader.read({"hw.py": work.encode()}), {}).up_to("size")
        run = marker.runs_of(card.program).best(card.questions["size"])
    assert not run.fails
    assert not run.code.opened.had_failure
