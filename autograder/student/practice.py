"""Marking in a handout's folder, which holds the public checks and a record of their cases."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from autograder.authoring.checks import Check
from autograder.authoring.modules import AuthorModules
from autograder.data.errors import UserError
from autograder.data.program import Program
from autograder.data.results import Note
from autograder.marking.marker import Marker
from autograder.reading import read_program
from autograder.student import layout
from autograder.student.record import Record
from autograder.student.scorecard import Scorecard
from autograder.worker.process import Launcher


class Practice:
    def __init__(self, handout: Mapping[str, bytes], launcher: Launcher) -> None:
        """`handout` holds at least the record and the modules beside it, by path."""
        record = self._record = msgspec.msgpack.decode(handout[layout.RECORD], type=Record)
        self.brief = record.brief
        modules = {
            Path(path).stem: (path, data)
            for path, data in {**self.brief.provided, **handout}.items()
            if path.endswith(".py")
        }
        checks = {check.name: check for check in AuthorModules(modules).collect("public", Check)}
        if record.cases.keys() - checks.keys():
            raise UserError(f"{layout.PUBLIC} has been changed. Take it from the handout again")
        self.marker = Marker(record.plan(checks), launcher, record.known_mistakes)

    @classmethod
    def in_folder(cls, folder: Path, launcher: Launcher) -> "Practice":
        paths = [folder / layout.RECORD, *(folder / layout.PUBLIC).parent.glob("*.py")]
        return cls({p.relative_to(folder).as_posix(): p.read_bytes() for p in paths}, launcher)

    def close(self) -> None:
        self.marker.close()

    def read(self, files: Mapping[str, bytes]) -> Program:
        """In this process, which is quicker: nobody need be guarded from their own files."""
        return read_program(files, self.brief)

    def scorecard(self, program: Program) -> Scorecard:
        return Scorecard(self.marker, program, self._record.hidden_points)

    def select(
        self, files: dict[str, bytes], chosen: str | None = None
    ) -> tuple[dict[str, bytes], Scorecard]:
        """The files to hand in, and their marks. The grader's rule chooses, unless told."""
        if chosen:
            if chosen not in files:
                raise UserError(f"there is no script or notebook {chosen} in the handout's folder")
            files = layout.without_rivals(files, chosen, self.brief.questions)
        program = self.read(files)
        if program.status != "graded":
            return {}, self.scorecard(program)
        needed = {name: files[name] for name in program.used}
        final = self.read(needed)  # marking these alone shows what the grader will see
        notes = (*final.notes, *map(Note, program.attention))
        return needed, self.scorecard(msgspec.structs.replace(final, notes=notes))
