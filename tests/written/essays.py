"""The small course of the gradebook's tests, with written questions, and a server for it."""

import csv
import json
import signal
from contextlib import contextmanager

from tests.gradebook.term import RIGHT, Term, write, write_course

SETTINGS = 'title = "Sheet 0"\n[written.why]\npoints = 4\n[written.how]\npoints = 1\n'
HANDOUT = "# Sums\n\n## Questions\n\n### why\n\nWhy is $a + b = b + a$?\n\n### how\n\nHow?\n"
GUIDE = (
    "Order *does not* matter.\n\n## Rubric\n\n- +3 Says why\n- +1 Gives an\n  example\n- -1 Vague\n"
)
COLUMNS = ["student", "question", "answer", "points", "comment"]


def script(why="", how="", code=RIGHT):
    places = {"why": why, "how": how}
    return code + "".join(
        f'\n# BEGIN ANSWER {name}\nr"""\n{text}\n"""\n# END ANSWER\n'
        for name, text in places.items()
    )


def cell(text, kind="markdown", **more):
    return {"cell_type": kind, "source": text, "metadata": {}} | more


def answer(text, name="why", kind="markdown", **more):
    return cell(text, kind, metadata={"numgrade": {"written": name}}, **more)


def notebook(*cells):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


class Essays(Term):
    def __init__(self, root):
        super().__init__(root)
        self.marks = root / "marks.csv"

    def set_up(self):
        write_course(self.course)
        self.edit(settings=SETTINGS, guide=GUIDE)
        write(self.course, {"assignments/sums/handout.md": HANDOUT})
        return self

    def edit(self, **texts):
        paths = {
            "settings": "assignments/sums/settings.toml",
            "guide": "solutions/sums/written/why.md",
        }
        write(self.course, {paths[name]: text for name, text in texts.items()})

    def write_sheet(self):
        self.command("mark", "sums", "--write-sheet", self.marks)
        with self.marks.open(encoding="utf-8-sig", newline="") as file:
            return {(row["student"], row["question"]): row for row in csv.DictReader(file)}

    def read_sheet(self, rows, marker="Ada"):
        with self.marks.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS)
            writer.writeheader()
            writer.writerows(rows.values())
        return self.command("mark", "sums", "--read-sheet", self.marks, "--as", marker).output

    def give(self, question="why", **points):
        rows = self.write_sheet()
        for student, value in points.items():
            rows[student, question]["points"] = value
        return self.read_sheet(rows)

    @contextmanager
    def serving(self, *more):
        """The server's process, and the links of Ada and Bo."""
        process = self.start("mark", "sums", "--as", "Ada", "--invite", "Bo", *more)
        try:
            lines = [process.stdout.readline() for _ in range(2)]
            assert all("://" in line for line in lines), "".join(lines) + process.stdout.read()
            yield process, *(line.split()[-1] for line in lines)
        finally:
            process.send_signal(signal.SIGTERM)
            process.communicate(timeout=30)
