"""Writes a download of each system from `{student's name: {path: bytes}}`. All are invented."""

import io
import tarfile
import zipfile
from dataclasses import dataclass


@dataclass(frozen=True)
class Student:
    number: int
    name: str
    files: dict[str, bytes]

    @property
    def login(self):
        return f"{''.join(filter(str.isalpha, self.name.lower()))}{self.number}"

    def id_in(self, system):
        """The `student` that this system's download gives them."""
        numbers = {"canvas": 40100, "moodle": 5500, "brightspace": 70300}
        if system in numbers:
            return str(numbers[system] + self.number)
        if system == "gradescope":
            return f"{412200 + self.number:08}"
        return self.name if system == "folder" else self.login

    def uploads(self):
        """The files as a system without folders receives them."""
        if any("/" in path for path in self.files):
            return {"work.zip": zipped(self.files)}
        return self.files


def enrol(work):
    return [Student(number, name, files) for number, (name, files) in enumerate(work.items())]


def folder(students):
    return {f"{s.name}/{path}": data for s in students for path, data in s.files.items()}


def canvas(students):
    download = {}
    for s in students:
        sortable = "".join(filter(str.isalpha, "".join(reversed(s.name.lower().split()))))
        for name, data in s.uploads().items():
            download[f"{sortable}_{s.id_in('canvas')}_{9912000 + len(download)}_{name}"] = data
    return download


def moodle(students):
    return {
        f"{s.name.replace('_', ' ')}_{s.id_in('moodle')}_assignsubmission_file/{path}": data
        for s in students
        for path, data in s.files.items()
    }


def blackboard_attempt(
    name,
    login,
    files,
    stamp="2026-02-03-21-14-09",
    date="Tuesday, February 3, 2026 9:14:09 PM EST",
    title="Homework 1",
):
    prefix = f"{title}_{login}_attempt_{stamp}"
    pairs = "".join(f"\tOriginal filename: {f}\n\tFilename: {prefix}_{f}\n\n" for f in files)
    receipt = (
        f"Name: {name} ({login})\nAssignment: {title}\nDate Submitted: {date}\n"
        f"Current Grade: Needs Grading\n\nComments:\nNone.\n\nFiles:\n{pairs}"
    )
    return {f"{prefix}.txt": receipt.encode()} | {f"{prefix}_{f}": files[f] for f in files}


def blackboard(students):
    attempts = (blackboard_attempt(s.name, s.login, s.uploads()) for s in students)
    return {path: data for attempt in attempts for path, data in attempt.items()}


def brightspace(students):
    return {"index.html": b"<html></html>"} | {
        f"{s.id_in('brightspace')}-48220 - {s.name} - Feb 3, 2026 914 PM/{path}": data
        for s in students
        for path, data in s.files.items()
    }


def gradescope(students):
    download, metadata = {}, ["---\n"]
    for s in students:
        key = f"submission_{310045000 + s.number}"
        download |= {f"{key}/{path}": data for path, data in s.files.items()}
        metadata.append(
            f'{key}:\n  :submitters:\n  - :name: "{s.name}"\n'
            f"    :sid: '{s.id_in('gradescope')}'\n    :email: {s.login}@example.edu\n"
            "  :created_at: 2026-02-04 02:14:09.938335000 Z\n  :score: 8.0\n"
            "  :results:\n    score: 8.0\n    tests: []\n  :history: []\n"
        )
    download["submission_metadata.yml"] = "".join(metadata).encode()
    return within("assignment_7001234_export", download)


def git(students):
    return {
        f"hw1-submissions/hw1-{s.login}/{path}": data
        for s in students
        for path, data in ({".git/HEAD": b"ref: refs/heads/main\n"} | s.files).items()
    }


LAYOUTS = {
    layout.__name__: layout
    for layout in (folder, canvas, moodle, blackboard, brightspace, gradescope, git)
}


def write_download(system, work, path):
    """Writes `path`, zipped if it ends in .zip. Returns each student's id there, by name."""
    students = enrol(work)
    write(path, LAYOUTS[system](students))
    return {student.name: student.id_in(system) for student in students}


def write(path, files):
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
        return path
    path.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


def within(parent, files):
    return {f"{parent}/{path}": data for path, data in files.items()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """Keys are paths or `ZipInfo`s."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def tarred(files, mode="w:gz", **options):
    """Keys are paths or `TarInfo`s."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode, **options) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name) if isinstance(name, str) else name
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return stream.getvalue()


def otter_export(files):
    """The files as `grader.export()` hands them in."""
    name = "hw1_2026_02_03T21_14_09_123456.zip"
    extras = {"__zip_filename__": name.encode(), ".OTTER_LOG": b"\x80\x04", "hw1.otter": b"{}"}
    return {name: zipped(files | extras)}
