"""`python hand_in.py`, and the other things that students upload."""

import pytest

from autograder.lms import read_files
from autograder.student.archive import zipped
from tests.student.desk import fill_in, handout_files, lay_out, run, slow, unzip
from tests.support import grade, lost, reference

RIGHT = reference()


def test_the_zip_holds_the_work_and_what_it_needs_and_nothing_else(tmp_path):
    work = RIGHT + (
        "from mine.signs import sign\n"
        "def predict(X, w, b):\n    return sign(X @ w + b - np.loadtxt('zero.txt'))\n"
    )
    folder = unzip(tmp_path, perceptron=work, scratch="print(1)", random="print(2)")
    extras = {
        "mine/signs.py": "def sign(s):\n    return 2 * (s > 0) - 1\n",
        "zero.txt": "0",
        "env/pyvenv.cfg": "",
        "env/lib/final.py": RIGHT,
    }
    code, output = run(tmp_path, lay_out(folder, extras) / "hand_in.py")

    handed_in = read_files(folder / "perceptron-submission.zip")
    assert code == 0
    assert "WARNING" not in output
    assert list(handed_in) == ["mine/signs.py", "perceptron.py", "zero.txt"]
    assert not lost(grade(handed_in))


def test_it_warns_of_unanswered_questions_and_forbidden_calls_and_still_writes(tmp_path):
    work = (
        "import numpy as np\n"
        "def predict(X, w, b):\n    return np.polyval(w, 1)\n"
        "def update(w, b, x, y):\n    return (w\n"
    )
    folder = unzip(tmp_path, perceptron=work)
    code, output = run(folder, "hand_in.py")
    assert code == 0
    assert "WARNING: not answered: count_errors, fit," in output
    assert "WARNING: a call that is not allowed: predict\n" in output
    assert "WARNING: a syntax error: update\n" in output
    assert (folder / "perceptron-submission.zip").is_file()


def test_a_better_zip_is_kept_and_a_damaged_one_is_not(tmp_path):
    work = "import numpy as np\ndef predict(X, w, b):\n    return np.where(X @ w + b %s 0, 1, -1)\n"
    good = zipped({"perceptron.py": (work % ">").encode()})
    folder = unzip(tmp_path, perceptron=work % "<")
    lay_out(folder, {"perceptron-submission.zip": good, "perceptron-earlier-1.zip": good[:50]})
    _, output = run(folder, "hand_in.py")
    assert output.count("an earlier zip does better at predict (1/1, and now 0/1)") == 1
    assert (folder / "perceptron-earlier-2.zip").read_bytes() == good


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "no question has been answered"), (["a.py"], "no script")]
)
def test_nothing_is_written_where_there_is_no_work(arguments, message, tmp_path):
    folder = unzip(tmp_path)
    code, output = run(folder, "hand_in.py", *arguments)
    assert code == 1
    assert message in output
    assert output.count("\n") == 1
    assert not list(folder.glob("*.zip"))


@pytest.mark.parametrize("work", ["perceptron.py", "perceptron.ipynb"])
def test_the_whole_folder_zipped_is_graded_rightly(work, tmp_path):
    folder = unzip(tmp_path)
    if work.endswith(".py"):
        (folder / work).write_text(RIGHT, encoding="utf-8")
    else:
        fill_in(folder / work, RIGHT)
    files = {f"perceptron/{name}": (folder / name).read_bytes() for name in handout_files()}
    (tmp_path / "all.zip").write_bytes(zipped(files))

    result = grade(read_files(tmp_path / "all.zip"))
    assert result.file.endswith(work)
    assert not lost(result)
    assert not result.attention
    assert not result.notes


@slow
def test_otters_own_export_is_graded(tmp_path):
    folder = unzip(tmp_path)
    fill_in(folder / "perceptron.ipynb", RIGHT)
    run(folder, "-c", "import otter; otter.Notebook().export(pdf=False)")
    (export,) = folder.glob("*.zip")
    assert not lost(grade(read_files(export)))
