"""The marker that students use: it knows the public checks and what was recorded of them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from autograder.authoring.checks import Check
from autograder.authoring.folder import Folder
from autograder.data.errors import UserError
from autograder.data.program import Program
from autograder.data.results import Note
from autograder.marking.hints import Known
from autograder.marking.marker import Marker
from autograder.marking.plan import Plan, Question
from autograder.reading import load
from autograder.student import layout
from autograder.student.record import Record
from autograder.student.scorecard import Scorecard
from autograder.worker.process import Launcher


class Practice(Marker):
    def __init__(self, handout: Mapping[str, bytes], launcher: Launcher) -> None:
        """`handout` holds at least the record and the modules beside it, by path."""
        record = msgspec.msgpack.decode(handout[layout.RECORD], type=Record)
        modules = {
            Path(path).stem: (path, data)
            for path, data in {**record.provided, **handout}.items()
            if path.endswith(".py")
        }
        checks = {check.name: check for check in Folder(modules).collect("public", Check)}
        if any(question.cases.keys() - checks.keys() for question in record.questions):
            raise UserError(f"{layout.PUBLIC} has been changed. Take it from the handout again")
        questions = [question.restore(checks) for question in record.questions]
        plan = Plan(
            record.name, questions, record.limits, record.rules, record.provided, record.others
        )
        super().__init__(plan, launcher)
        self._recorded = {question.name: question for question in record.questions}

    @classmethod
    def in_folder(cls, folder: Path, launcher: Launcher) -> "Practice":
        paths = [folder / layout.RECORD, *(folder / layout.PUBLIC).parent.glob("*.py")]
        return cls({p.relative_to(folder).as_posix(): p.read_bytes() for p in paths}, launcher)

    def known_mistakes(self, question: Question, timed_out: bool) -> Iterator[Known]:
        mistakes = self._recorded[question.name].mistakes
        return (mistake.restore() for mistake in mistakes if mistake.loops == timed_out)

    def load(self, files: Mapping[str, bytes]) -> Program:
        """In this process, which is quicker: nobody need be guarded from their own files."""
        return load(files, self.plan.names, self.plan.provided, others=self.plan.others)

    def scorecard(self, program: Program) -> Scorecard:
        hidden = {name: question.hidden_points for name, question in self._recorded.items()}
        return Scorecard(self, program, hidden)

    def select(
        self, files: dict[str, bytes], chosen: str | None = None
    ) -> tuple[dict[str, bytes], Scorecard]:
        """The files to hand in, and their marks. The grader's loader chooses, unless told."""
        if chosen:
            if chosen not in files:
                raise UserError(f"there is no script or notebook {chosen} in the handout's folder")
            files = layout.without_rivals(files, chosen, self.plan.names)
        program = self.load(files)
        if program.status != "graded":
            return {}, self.scorecard(program)
        places = [needs.place for needs in program.slices.values()]
        places += [note.place for note in program.broken.values()]
        names = {program.file, *(place.file for place in places if place)}
        names |= {program.sources[statement.source].file for statement in program.statements}
        needed = {name: files[name] for name in sorted(names & files.keys())} | program.data
        needed = {name: data for name, data in needed.items() if name not in self.plan.provided}
        # Marking these alone shows what the grader will see.
        final = self.load(needed)
        notes = (*final.notes, *map(Note, program.attention))
        return needed, self.scorecard(msgspec.structs.replace(final, notes=notes))
