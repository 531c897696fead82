"""Whole terms, played at random against a simple model. All students are invented.

The model knows who truly wrote what. NUMGRADE_TERMS=20 plays that many terms of each LMS.
"""

import csv
import itertools
import os
import random
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from autograder.data.errors import UserError
from autograder.reports.export import ExportOptions
from autograder.workflow.term import export_grades, forget_assignment
from tests.gradebook.term import CHECKS, OTHER, write
from tests.lms.downloads import blackboard_attempt

TERMS = int(os.environ.get("NUMGRADE_TERMS", 1))
STEPS = 25
SYSTEMS = ["canvas", "moodle", "blackboard", "brightspace", "gradescope", "git", "folder"]
ASSIGNMENTS = ["sums", "more_sums"]
NAMES = ["Wei Zhang", "Wei Zhang", "Ada Quill", "Alf Quill", "Zoë Park", "Bo Okafor", "Kim Vos"]
# Each fails a public check, so that the page shows the code, and with it the author's mark.
ADDS = "def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return 0  # by_{}_\n"
DOUBLES = "def add(a, b):\n    return 0  # by_{}_\n\n\ndef double(a):\n    return 2 * a\n"


@dataclass(frozen=True)
class Pupil:
    """Their ids of each kind are someone else's ids of another kind."""

    number: int
    name: str

    sid = property(lambda self: str(1000 + self.number))
    user = property(lambda self: str(1001 + self.number))
    login = property(lambda self: f"u{self.number}")
    handle = property(lambda self: f"u{self.number + 1}")
    email = property(lambda self: f"{self.login}@example.edu")

    def participant(self, assignment):
        return 1002 + self.number + 100 * ASSIGNMENTS.index(assignment)


@dataclass(frozen=True)
class Upload:
    team: tuple[Pupil, ...]
    file: str
    text: str
    serial: int

    when = property(lambda self: datetime(2026, 2, 3) + timedelta(minutes=self.serial))


@dataclass
class Model:
    term: object
    system: str
    chance: random.Random
    pupils: list = field(default_factory=list)  # who is in the class now
    everyone: list = field(default_factory=list)
    uploads: dict = field(default_factory=lambda: {name: [] for name in ASSIGNMENTS})
    received: dict = field(default_factory=dict)  # by assignment and pupil: their last real work
    teams: dict = field(default_factory=dict)  # by assignment and pupil
    worth: dict = field(default_factory=lambda: dict.fromkeys(ASSIGNMENTS, 7))  # of `add`
    graded_at: dict = field(default_factory=dict)  # the worth at which each was last graded
    serials: itertools.count = field(default_factory=lambda: itertools.count(1))
    exported: int = 0

    # What happens

    def join(self):
        self.everyone.append(Pupil(len(self.everyone), self.chance.choice(NAMES)))
        self.pupils.append(self.everyone[-1])

    def change_the_class(self):
        if len(self.pupils) > 3 and self.chance.random() < 0.7:
            gone = self.pupils.pop(self.chance.randrange(1, len(self.pupils)))
            if self.chance.random() < 0.5:
                self.everyone.append(Pupil(len(self.everyone), gone.name))
                self.pupils.append(self.everyone[-1])
        else:
            self.join()
        name = self.chance.choice(list(self.graded_at))
        self.grade(None, name, self.roster())

    def hand_in(self):
        name = self.chance.choice(ASSIGNMENTS)
        for pupil in self.chance.sample(self.pupils, self.chance.randint(1, len(self.pupils))):
            team = self.team(name, pupil)
            text = self.chance.choice([ADDS, DOUBLES]).format(team[0].number)
            if self.system in ("moodle", "git", "folder"):  # or a repeat looks like an old download
                text += f"# {next(self.serials)}\n"
            self.uploads[name].append(Upload(team, "work.py", text, next(self.serials)))
        self.download(name)

    def hand_in_a_stray(self):
        name = self.chance.choice(list(self.graded_at))
        team = self.chance.choice(self.uploads[name]).team
        file = self.chance.choice(["work.py", "experiment.py", "report.pdf"])
        self.uploads[name].append(Upload(team, file, OTHER, next(self.serials)))
        self.download(name)

    def download(self, name):
        uploads = [u for u in self.uploads[name] if u.team[0] in self.pupils]
        if self.system not in ("blackboard", "brightspace"):
            uploads = list({upload.team: upload for upload in uploads}.values())
        if not any(upload.text != OTHER for upload in uploads):
            return
        has_teams = any(len(upload.team) > 1 for upload in self.uploads[name])
        with_worksheet = has_teams or self.chance.random() < 0.5
        sheet = self.worksheet(name) if self.system == "moodle" and with_worksheet else None
        self.grade(getattr(self, self.system)(name, uploads), name, sheet)
        for upload in (upload for upload in uploads if upload.text != OTHER):
            self.received |= {(name, p): upload for p in upload.team if p in self.pupils}

    def change_a_check(self):
        name = self.chance.choice(ASSIGNMENTS)
        self.worth[name] = worth = self.chance.choice([7, 17])
        checks = CHECKS.replace("points=7", f"points={worth}")
        write(self.term.course, {f"assignments/{name}/public.py": checks})

    def regrade(self):
        self.grade(None, self.chance.choice(list(self.graded_at)), None)

    def slip(self):
        before = self.outputs()
        with pytest.raises(UserError, match="is not for|matches none"):
            if self.chance.random() < 0.5:
                self.term.grade({pupil.sid: OTHER for pupil in self.pupils}, "last_sums")
            else:
                other_class = "Student ID,Name\n77,Some One\n78,Else Where\n"
                self.term.grade(None, next(iter(self.graded_at)), other_class)
        assert self.outputs() == before

    def forget_and_restore(self):
        name = self.chance.choice(list(self.graded_at))
        forget_assignment(self.term.out, None, name)
        assert name not in (self.term.out / "gradebook.csv").read_text("utf-8-sig").split(",")
        self.grade(None, name, None)

    def export(self):
        name = self.chance.choice(list(self.graded_at))
        lms, sheet, column = self.grade_sheet(name)
        options = ExportOptions(assignment=name)
        path, export, _ = export_grades(self.term.out, None, lms, self.term.sheet(sheet), options)
        _, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
        for pupil, row in zip(self.pupils, rows[-len(self.pupils) :], strict=True):
            upload, is_current = self.received.get((name, pupil)), self.is_current(name)
            if row[column] and (upload or Decimal(row[column])):
                assert upload and is_current, f"{pupil} has a grade that is not theirs, or is old"
                earned = self.worth[name] if "a + b" in upload.text else 3
                assert Decimal(row[column]) == 100 * earned // (self.worth[name] + 3), pupil
                self.exported += 1
            elif upload:
                has_namesake = sum(other.name == pupil.name for other in self.everyone) > 1
                assert not is_current or (has_namesake and self.system in ("moodle", "brightspace"))
                assert any(pupil.name in line for line in export.skipped), pupil

    def check_the_pages(self):
        by_id = {p.user if self.system == "canvas" else p.sid: p for p in self.everyone}
        for name in self.graded_at:
            for page in (self.term.out / "feedback" / name).glob("*.html"):
                text = page.read_text(encoding="utf-8")
                if pupil := by_id.get(page.stem):
                    own = {str(u.team[0].number) for u in self.uploads[name] if pupil in u.team}
                    assert set(re.findall(r"by_(\d+)_", text)) <= own, page

    # What the model needs

    def grade(self, work, name, sheet):
        self.term.grade(work, name, sheet)
        self.graded_at[name] = self.worth[name]

    def is_current(self, name):
        return self.graded_at[name] == self.worth[name]

    def outputs(self):
        return {
            p: p.read_bytes() for p in self.term.out.rglob("*.*") if p.suffix in (".csv", ".html")
        }

    def team(self, name, pupil):
        """The second assignment is done in pairs, where the download can say who is in one."""
        if (name, pupil) not in self.teams:
            free = [p for p in self.pupils if (name, p) not in self.teams and p != pupil]
            in_pairs = name == "more_sums" and self.system in ("moodle", "gradescope", "git")
            team = (pupil, *free[:in_pairs])
            self.teams |= {(name, member): team for member in team}
        return self.teams[name, pupil]

    def roster(self):
        rows = [f"{p.sid},{p.name},{p.login},{p.email}" for p in self.pupils]
        self.chance.shuffle(rows)
        if self.system == "canvas":
            rows = [f"{row},{int(row[:4]) + 1}" for row in rows]
            return "\n".join(["SID,Name,Username,Email,Canvas ID", *rows])
        return "\n".join(["Student ID,Name,Username,Email", *rows])

    def group(self, name, pupil):
        team = self.teams.get((name, pupil), ()) if name == "more_sums" else ()
        return f"Owls {chr(65 + team[0].number)}" if team else ""

    def worksheet(self, name):
        rows = (
            f"Participant {p.participant(name)},{p.name},{p.email},x,{self.group(name, p)},,100\n"
            for p in self.pupils
        )
        return "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade\n" + "".join(
            rows
        )

    def grade_sheet(self, name):
        """The LMS, its sheet, and the place of the grade in a row."""
        if self.system == "moodle":
            return "moodle", self.worksheet(name), 5
        if self.system == "blackboard":
            rows = "".join(f"{p.name},{p.login},\n" for p in self.pupils)
            return "blackboard", f"Name,Username,{name} [Total Pts: 100] |1\n{rows}", 2
        if self.system == "brightspace":
            rows = "".join(f"#{p.sid},{p.name},\n" for p in self.pupils)
            return (
                "brightspace",
                f"OrgDefinedId,Name,{name} Points Grade <MaxPoints:100>\n{rows}",
                2,
            )
        rows = "".join(f"{p.name},{p.user},{p.sid},{p.login},\n" for p in self.pupils)
        header = f"Student,ID,SIS User ID,SIS Login ID,{name} (1)\nPoints Possible,,,,100\n"
        return "canvas", header + rows, 4

    # Each system's download

    def canvas(self, name, uploads):
        def prefix(pupil):
            return f"{''.join(reversed(pupil.name.lower().split()))}_{pupil.user}"

        return {f"{prefix(u.team[0])}_{90000 + u.serial}_{u.file}": u.text for u in uploads}

    def moodle(self, name, uploads):
        def prefix(pupil):
            group = self.group(name, pupil)  # whose number is the next participant's
            return f"{group or pupil.name}_{pupil.participant(name) + bool(group)}"

        return {f"{prefix(u.team[0])}_assignsubmission_file/{u.file}": u.text for u in uploads}

    def blackboard(self, name, uploads):
        files = {}
        for u in uploads:
            stamp, (pupil,) = f"{u.when:%Y-%m-%d-%H-%M-%S}", u.team
            attempt = blackboard_attempt(pupil.name, pupil.login, {u.file: b""}, stamp, date="")
            files |= {path: data.decode() or u.text for path, data in attempt.items()}
        return files

    def brightspace(self, name, uploads):
        return {
            f"{u.team[0].user}-7 - {u.team[0].name} - {u.when:%b %d, %Y %H%M}/{u.file}": u.text
            for u in uploads
        }

    def gradescope(self, name, uploads):
        metadata = "".join(
            f"submission_{u.serial}:\n  :created_at: {u.when} Z\n  :submitters:\n"
            + "".join(f"  - :name: {p.name}\n    :sid: '{p.sid}'\n" for p in u.team)
            for u in uploads
        )
        files = {f"submission_{u.serial}/{u.file}": u.text for u in uploads}
        return files | {"submission_metadata.yml": metadata}

    def git(self, name, uploads):
        sheet = "github_username,roster_identifier,student_repository_name\n" + "".join(
            f"{p.handle},{p.email},hw-{u.team[0].handle}\n" for u in uploads for p in u.team
        )
        files = {f"hw-submissions/hw-{u.team[0].handle}/{u.file}": u.text for u in uploads}
        return files | {"hw-submissions/grades.csv": sheet}

    def folder(self, name, uploads):
        return {f"{u.team[0].login}/{u.file}": u.text for u in uploads}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(TERMS))
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_exported_grade_is_the_students_own_and_current(fresh, system, seed):
    model = Model(fresh, system, random.Random(f"{system} {seed}"))
    model.everyone.append(Pupil(0, "Lu Orr"))  # who stays, and has no namesake
    model.pupils.append(model.everyone[0])
    for _ in range(4):
        model.join()
    model.uploads["sums"].append(Upload((model.pupils[0],), "work.py", ADDS.format(0), 0))
    model.grade(getattr(model, system)("sums", model.uploads["sums"]), "sums", model.roster())
    model.download("sums")
    model.export()

    events = [model.hand_in, model.export] * 3 + [model.change_the_class] * 2
    events += [model.hand_in_a_stray, model.change_a_check, model.regrade, model.slip]
    for event in model.chance.choices([*events, model.forget_and_restore], k=STEPS):
        event()
        model.check_the_pages()
    assert model.exported
