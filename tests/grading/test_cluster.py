"""A real Dask scheduler and two workers, on loopback."""

import contextlib
import json
import shutil
import subprocess
import sys
import time

import pytest

from autograder.course import find_course
from autograder.data.errors import UserError
from autograder.demo import MISBEHAVIOUR, Inventor
from autograder.grading.cluster import require_privacy
from autograder.grading.pool import grade_all
from tests.answers import every_kind
from tests.answers.homework import write_course
from tests.returning.loopback import TOKEN, LoopbackCanvas
from tests.support import ROOT, autograder, grade, read_rows, scores

ASSIGNMENT = find_course(ROOT).assignment("perceptron")
inventor = Inventor(ASSIGNMENT, seed=5)
CLASS = [inventor.with_body(MISBEHAVIOUR["pries"]), *(inventor.ordinary() for _ in range(23))]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address and the workers, which run where there is no course."""
    folder = tmp_path_factory.mktemp("cluster")
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            options = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "address.json"]
            options += ["--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *options]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        for _ in range(600):
            with contextlib.suppress(OSError, ValueError):
                address = json.loads((folder / "address.json").read_text())["address"]
                break
            time.sleep(0.1)
        with pytest.importorskip("distributed").Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


@pytest.mark.slow
def test_secret_and_large_data_travel_to_the_workers(cluster, tmp_path):
    work = 'size = len(open("large.bin", "rb").read())'
    hidden = """
    SIZE = int(open("size.txt").read())

    @test("size", points=2)
    def is_the_size(size):
        "Is the size."
        assert size == SIZE
    """
    data = {"assignments__hw__files__large_bin": bytes(20_000_000)}
    course = tmp_path / "course"
    assignment = write_course(course, work, "", hidden, solutions__hw__size_txt="20000000", **data)
    shutil.rmtree(course)
    everyone = [("right", {"hw.py": work.encode()}), ("wrong", {"hw.py": b"size = 3"})]
    results = grade_all(assignment, everyone, scheduler=cluster[0])
    assert {key: scores(result)["size"] for key, result in results} == {"right": 2, "wrong": 0}


def test_the_gradebook_equals_the_local_one(cluster, tmp_path):
    (tmp_path / "class").mkdir()
    for number, source in enumerate(CLASS):
        (tmp_path / "class" / f"s{number}.py").write_text(source)
    for out, options in (("local", []), ("remote", ["--scheduler", cluster[0]])):
        done = autograder("grade", "perceptron", "class", "--out", out, *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    for name in ("perceptron.csv", "gradebook.csv"):
        assert (tmp_path / "remote" / name).read_bytes() == (tmp_path / "local" / name).read_bytes()
    assert "Blocked by the sandbox" in (tmp_path / "remote" / "perceptron.csv").read_text()


@pytest.mark.slow
def test_every_kind_of_answer_gets_the_same_grade_and_diagnosis(cluster, tmp_path):
    every_kind.write_homework(tmp_path)
    every_kind.write_students(tmp_path / "class", 18)
    for out, options in (("local", []), ("remote", ["--scheduler", cluster[0]])):
        done = autograder("grade", "hw", "class", "--out", out, *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    right, *wrong = read_rows(tmp_path / "remote" / "hw.csv").values()
    for name, row in zip(every_kind.SLIPS, wrong):
        assert [each for each in every_kind.SLIPS if row[each] != right[each]] == [name]
    for local in [*tmp_path.glob("local/*.csv"), *tmp_path.glob("local/feedback/hw/*.html")]:
        remote = tmp_path / "remote" / local.relative_to(tmp_path / "local")
        assert remote.read_bytes() == local.read_bytes()


@pytest.mark.slow
def test_pull_grades_on_it(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with contextlib.closing(LoopbackCanvas({n: f"Invented, No{n}" for n in (1, 2, 3)})) as canvas:
        for user, source in zip(canvas.students, CLASS):
            canvas.hand_in(user, {"perceptron.py": source})
        for out, options in (("local", []), ("remote", ["--scheduler", cluster[0]])):
            options += ["--url", canvas.url(), "--out", out]
            done = autograder("pull", "perceptron", *options, cwd=tmp_path)
            assert done.returncode == 0, done.stderr
    local, remote = ((tmp_path / out / "perceptron.csv").read_text() for out in ("local", "remote"))
    assert remote == local and "Blocked by the sandbox" in remote


@pytest.mark.slow
def test_a_worker_may_die_midway(cluster):
    address, workers = cluster
    work = enumerate({"perceptron.py": source.encode()} for source in CLASS)
    results = {}
    for key, result in grade_all(ASSIGNMENT, work, scheduler=address):
        results[key] = scores(result)
        if len(results) == 6:
            workers[0].kill()
    assert results == {key: scores(grade(source)) for key, source in enumerate(CLASS)}


@pytest.mark.parametrize(
    ("address", "is_private"),
    [
        ("tcp://127.0.0.1:8786", True),
        ("localhost:8786", True),
        ("tcp://[::1]:8786", True),
        ("tls://cluster.example:8786", True),
        ("cluster.example:8786", False),
        ("tcp://127.0.0.1.example:8786", False),
    ],
)
def test_beyond_loopback_it_needs_tls(address, is_private):
    """Only the address is examined; nothing connects."""
    with contextlib.nullcontext() if is_private else pytest.raises(UserError, match="tls://"):
        require_privacy(address)
