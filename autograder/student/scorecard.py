"""One submission's marks, worked out only for the questions that are asked about."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from msgspec.structs import replace

from autograder.authoring.checks import Check
from autograder.authoring.sealing import NOT_CONFIRMED
from autograder.data.errors import UserError
from autograder.data.program import Program, Source
from autograder.data.results import QuestionResult, format_points
from autograder.data.text import printable
from autograder.marking.marker import Marker
from autograder.marking.wording import out_of
from autograder.student.cells import defined_names


class Scorecard:
    def __init__(self, marker: Marker, program: Program, hidden: Mapping[str, Decimal]) -> None:
        """`hidden` holds each question's points in checks that this marker does not have."""
        if program.status not in ("graded", "not attempted"):
            raise UserError(printable(f"there is nothing to check. {program.message}"))
        self.program = program
        self.hidden = hidden
        self.questions = {question.name: question for question in marker.plan.questions}
        self._marker, self._runs = marker, marker.runs_of(program)
        self._results: dict[str, QuestionResult] = {}

    def result(self, question: str) -> QuestionResult:
        if question not in self._results:
            asked = self.questions[question]
            self._results[question] = self._marker.mark_question(self._runs, asked)
        return self._results[question]

    def up_to(self, question: str) -> "Scorecard":
        """One that leaves the later variables out, since one of them may train for minutes."""
        listed, variables = list(self.questions), self._marker.plan.brief.variables
        later = variables.keys() & listed[listed.index(question) + 1 :]
        answers = {name: each for name, each in self.program.answers.items() if name not in later}
        return Scorecard(self._marker, replace(self.program, answers=answers), self.hidden)

    def source(self, question: str) -> Source | None:
        """The cell or script that holds the answer that was marked."""
        place = self._runs.best(self.questions[question]).code.reading.place
        where = place and (place.file, place.cell)
        return next((s for s in self.program.sources if (s.file, s.cell) == where), None)

    def drafts(self, questions: Iterable[str]) -> list[str]:
        """A note for each function that several cells define. A variable may be set in steps."""
        notes = []
        for name in questions:
            is_function = name in self._marker.plan.brief.functions
            if is_function and (marked := self.source(name)) and marked.cell:
                cells = [each for each in self.program.sources if each.file == marked.file]
                numbers = [each.cell for each in cells if name in defined_names(each.text)]
                if others := ", ".join(str(each) for each in numbers if each != marked.cell):
                    notes.append(
                        f"Note: this marks the {name} in cell {marked.cell} from the top, and not "
                        f"the one in cell {others}. If one is an old draft, delete it."
                    )
        return notes

    def faulty_callees(self, question: str) -> list[str]:
        """The earlier questions that the grader would replace with right ones, for this one."""
        if not self.result(question).failures:
            return []
        return self._runs.failing_callees(self.questions[question], only_earlier=True)

    def summary(self, results: Sequence[QuestionResult]) -> str:
        """Notes, a row for each question, and the total."""
        width = max((len(result.name) for result in results), default=0)
        lines = [f"Note: {note}" for note in self.program.notes]
        lines += self.drafts(result.name for result in results)
        for result in results:
            verdict = NOT_CONFIRMED if NOT_CONFIRMED in result.remarks else "ok"
            verdict = result.failures[0].reason if result.failures else verdict
            lines.append(f"{result.name:<{width}}  {out_of([result]):>11}  {verdict}")
        return printable("\n".join([*lines, self.total(results)]))

    def total(self, results: Sequence[QuestionResult]) -> str:
        line = f"{self.program.file or 'Score'}: {out_of(results)} points."
        if unconfirmed := [each.name for each in results if NOT_CONFIRMED in each.remarks]:
            names = " and ".join(filter(None, [", ".join(unconfirmed[:-1]), unconfirmed[-1]]))
            line += f" That takes the value of {names} to be right."
        if hidden := sum((self.hidden.get(each.name, Decimal(0)) for each in results), Decimal(0)):
            line += f" Hidden checks, which were not run, are worth {format_points(hidden)} more."
        return line


def points_by_question(checks: Iterable[Check]) -> defaultdict[str, Decimal]:
    points = defaultdict[str, Decimal](Decimal)
    for check in checks:
        points[check.question] += check.points
    return points
