"""A small course, invented students, and a results folder to try things in."""

import csv
import subprocess
import sys
from pathlib import Path

from autograder.workflow.grade import GradeRequest, grade_class

NAMES = ("sums", "more_sums", "last_sums")
RIGHT = "def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return 2 * a\n"
PARTLY = RIGHT.replace("2 * a", "a")  # 7 of 10
POOR = RIGHT.replace("a + b", "-1")  # 3 of 10
OTHER = "def unrelated():\n    return 1\n"
CHECKS = '''from pathlib import Path

from autograder.authoring import Wrong, check


def equal(got, expected):
    if got == -1 and Path(__file__).with_name("broken").exists():
        raise KeyError("a slip in the judge")
    if got != expected:
        raise Wrong("it differs")


@check("add", points=7, judge=equal)
def small():
    """Adds."""
    return dict(a=1, b=2)
''' + "".join(
    f'\n\n@check("double", points={points})\ndef double_{n}():\n    """Doubles."""\n'
    f"    return dict(a={n + 1})\n"
    for n, points in enumerate([0.1, 0.2, 2.7])
)

CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Sums (88231),Quiz (7),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,5.00,(read only)
"Quill, Ada",40117,00412233,aquill,ML 101,,4.50,90.00
"Okafor, Bo",40160,00419876,bokafor,ML 101,11.00,EX,
"Park, Zoë",40152,00410001,zpark,ML 101,18.50,3.00,60.00
"Student, Test",40999,,3f9a0c,ML 101,,,
"""
WORKSHEET = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Alex Kim",ak1@example.edu,Submitted,,20.00,Yes,\
"Tuesday, 3 February 2026, 9:14 PM",-,"Good,
really"
"Participant 12","Alex Kim",ak2@example.edu,Submitted,,20.00,Yes,\
"Wednesday, 4 February 2026, 1:05 AM",-,
"Participant 13","Ada Quill",aquill@example.edu,No submission,5.00,20.00,Yes,-,-,
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def write_course(folder):
    write(folder, {"course.toml": 'title = "Sums"\n', "solutions/seed.txt": "seed"})
    for number, name in enumerate(NAMES):
        files = {
            f"assignments/{name}/settings.toml": f'title = "Sheet {number}"\nnumber = {number}\n',
            f"assignments/{name}/public.py": CHECKS,
            f"solutions/{name}/reference.py": RIGHT,
        }
        write(folder, files)


def table(path, key="student", separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file, delimiter=separator)}


def canvas(name, user, late=False, upload=99):
    return f"{name}{'_LATE' * late}_{user}_{upload}{user}_work.py"


def moodle(name, participant):
    return f"{name}_{participant}_assignsubmission_file/work.py"


def brightspace(name, user, when):
    return f"{user}-48220 - {name} - {when}/work.py"


class Term:
    def __init__(self, root):
        self.root, self.out, self.course = root, root / "grades", root / "course"
        self._downloads = 0

    def download(self, files):
        """A name without an extension is a student's folder."""
        self._downloads += 1
        files = {n if Path(n).suffix else f"{n}/work.py": text for n, text in files.items()}
        return write(self.root / f"download{self._downloads}", files)

    def sheet(self, text, name="sheet.csv"):
        return write(self.root, {name: text}) / name

    def policy(self, text):
        write(self.course, {"course.toml": f'title = "Sums"\n[policy]\n{text}'})

    def adjust(self, *rows, columns):
        text = "\n".join([f"student,assignment,{columns},reason", *rows])
        write(self.out, {"adjustments.csv": text})

    def grade(self, work=None, name="sums", roster=None, **options):
        return grade_class(
            GradeRequest(
                assignment=name,
                submissions=self.download(work) if isinstance(work, dict) else work,
                roster=self.sheet(roster) if roster else None,
                out=self.out,
                course=self.course,
                jobs=1,
                **options,
            )
        )

    def column(self, title="total", name="sums"):
        return {id_: row[title] for id_, row in table(self.out / f"{name}.csv").items()}

    def start(self, *arguments, before="", out=None):
        """The real command, in a process that first runs `before`."""
        code = f"{before}\nfrom autograder.cli import main\nmain()"
        options = ["--out", out or self.out, "--course", self.course]
        return subprocess.Popen(
            [sys.executable, "-c", code, *map(str, [*arguments, *options])],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def command(self, *arguments):
        from click.testing import CliRunner

        from autograder.cli import app

        options = [*map(str, arguments), "--out", str(self.out)]
        return CliRunner().invoke(app, options, catch_exceptions=False)
