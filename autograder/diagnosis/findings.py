"""What diagnosis found. Stored as is, so a new field needs a default."""

import functools
import hashlib
import itertools
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from autograder.data.results import Evidence, Place, QuestionResult, Result

Experiment = Literal[
    "state", "integers", "tie", "trait", "relation", "carried", "repair", "values", "example"
]  # fmt: skip


class Finding(Struct, frozen=True, omit_defaults=True):
    """What one experiment showed. All but the edits is safe to show the student."""

    experiment: Experiment
    text: str
    places: tuple[Place, ...] = ()
    example: Evidence | None = None  # a new input, and none of the graded ones
    edits: tuple[str, ...] = ()  # for staff: each makes every check pass

    @property
    def passages(self) -> list[Place]:
        """Its places as a page shows them: in order, and as one where they follow each other."""
        joined: list[Place] = []
        for place in sorted(self.places, key=lambda each: (each.file, each.cell or 0, each.line)):
            last = joined[-1] if joined else None
            if last and (last.file, last.cell, last.lines.stop) == (
                place.file,
                place.cell,
                place.line,
            ):
                excerpt = tuple(sorted(dict(last.excerpt + place.excerpt).items()))
                joined[-1] = replace(last, last_line=place.lines[-1], excerpt=excerpt)
            else:
                joined.append(place)
        return joined


class Diagnosis(Struct, frozen=True, omit_defaults=True):
    """Of one submission."""

    findings: dict[str, tuple[Finding, ...]] = {}  # by question
    refuted: tuple[str, ...] = ()  # questions whose hints an experiment has shown not to apply
    faults: tuple[str, ...] = ()  # for staff: why an experiment could not be made

    def for_student(self) -> "Diagnosis":
        findings = {
            question: tuple(replace(each, edits=()) for each in found)
            for question, found in self.findings.items()
        }
        return Diagnosis(findings, self.refuted)

    def without_refuted_hints(self, result: Result) -> Result:
        questions = (_unhinted(q) if q.name in self.refuted else q for q in result.questions)
        return replace(result, questions=tuple(questions))

    def as_text(self) -> dict[str, list[str]]:
        """By question, a paragraph for each finding."""
        return {name: list(map(_as_text, found)) for name, found in self.findings.items()}


def in_words(places: Sequence[Place]) -> str:
    """Such as "lines 3 and 5 to 7 of cell 2"."""
    words = []
    for cell, group in itertools.groupby(places, key=lambda place: place.cell):
        *others, last = (
            f"{each.line} to {each.last_line}" if each.last_line else str(each.line)
            for each in group
        )
        numbers = f"{', '.join(others)} and {last}" if others else last
        lines = f"line {numbers}" if numbers.isdigit() else f"lines {numbers}"
        words.append(lines if cell is None else f"{lines} of cell {cell}")
    return " and ".join(words)


def _unhinted(question: QuestionResult) -> QuestionResult:
    checks = tuple(
        replace(check, failure=replace(check.failure, hint="")) if check.failure else check
        for check in question.checks
    )
    return replace(question, checks=checks, mistake="", hint="")


def _as_text(finding: Finding) -> str:
    from autograder.marking.wording import evidence_lines, place_line

    lines = [f"Found: {finding.text}", *map(place_line, finding.places)]
    lines += evidence_lines(finding.example) if finding.example else []
    lines += [
        f"  an edit that passes:\n{textwrap.indent(edit, ' ' * 12)}" for edit in finding.edits
    ]
    return "\n".join(lines)


@functools.cache
def method_digest() -> str:
    """Changes with this package. A stored diagnosis stands while it and the result do."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
