"""Known mistakes under experiment: put to fresh cases, and carried into later questions."""

import dataclasses
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from autograder.authoring.checks import Mistake
from autograder.course import Assignment
from autograder.data.program import Statement
from autograder.diagnosis.findings import Finding
from autograder.diagnosis.patient import Patient
from autograder.grading.staff import staff_code
from autograder.marking import hints
from autograder.marking.code import Code
from autograder.marking.marker import Marker
from autograder.marking.plan import Outcomes

_CALL_SECONDS = 0.5
_LEAST_WRONG = 2  # answers that must equal the mistake's


class Mistakes:
    """One question's. Each is run once, for all students."""

    def __init__(self, assignment: Assignment, question: str, marker: Marker) -> None:
        self._assignment, self._question, self._marker = assignment, question, marker
        self._outcomes: dict[str, Outcomes] = {}

    def is_refuted(self, patient: Patient, name: str) -> bool:
        """Whether fresh cases tell the student's code from the mistake that it was taken for."""
        mistake = next(each for each in self._assignment.mistakes if each.name == name)
        is_plain = self._question not in patient.brief.variables | patient.brief.partners
        if mistake.loops or not (is_plain and patient.inputs.fresh):
            return False
        theirs = self._run(patient, mistake)
        # Rounding may decide a case or two, as it does whether a root is NaN.
        both = {c: theirs[c] for c in patient.wrong if c in theirs and theirs[c].kind}
        return _known(mistake, both).can_match and not _matches(patient, mistake, both)

    def carried(self, patient: Patient) -> Finding | None:
        """An earlier question's mistake, made again in this one's own code."""
        if sum(patient.outcomes[case].answered for case in patient.wrong) < _LEAST_WRONG:
            return None
        found = [m for m in self._earlier if _matches(patient, m, self._run(patient, m))]
        if len({mistake.text for mistake in found}) != 1 or self._is_crude(found[0]):
            return None
        return Finding(
            "carried",
            f"On every input tried, it answers as if it were built on a `{found[0].question}` "
            f"with this known mistake: “{found[0].text}”",
        )

    def _is_crude(self, mistake: Mistake) -> bool:
        """Whether its answers only repeat one item. Many other bugs have the same effect."""
        question = next(q for q in self._marker.plan.questions if q.name == mistake.question)
        known = next(k for k in self._marker.mistakes(question, False) if k.name == mistake.name)
        answers = [wrong[1] for wrong in known.trace if wrong]
        listed = [each.tolist() if isinstance(each, np.ndarray) else each for each in answers]
        return all(isinstance(each, list) and len(set(map(repr, each))) == 1 for each in listed)

    @cached_property
    def _earlier(self) -> list[Mistake]:
        brief = self._assignment.brief
        if self._question in brief.variables:
            return []
        reference = self._marker.reader.read(self._assignment.as_handed_in)
        used = set(reference.answers[self._question].reaches) - {self._question}
        used &= set(brief.functions)
        return [
            each for each in self._assignment.mistakes if each.question in used and not each.loops
        ]

    def _run(self, patient: Patient, mistake: Mistake) -> Outcomes:
        """Empty if it did not come to an end."""
        if mistake.name not in self._outcomes:
            cases = [*patient.question.cases, *patient.inputs.fresh]
            code = self._code(mistake).for_question(patient.question, self._question)
            # The staff's code never shares a process with a student's. Nor do they pay for it.
            with patient.bench.aside() as bench:
                outcomes = bench.put(code, cases, call_seconds=_CALL_SECONDS)
            self._outcomes[mistake.name] = outcomes if len(outcomes) == len(cases) else {}
        return self._outcomes[mistake.name]

    def _code(self, mistake: Mistake) -> Code:
        """A second copy of the reference, with the mistake in it. Mistakes may call the first."""
        right, wrong = (staff_code(self._assignment, name) for name in ("reference", "mistakes"))
        swap = f"from mistakes import {mistake.name} as {mistake.question}"
        copy = [*right.opening.modules["reference"], Statement.of_module(swap, "mistake")]
        modules = {"with_mistake": copy} | right.opening.modules | wrong.opening.modules
        reading = replace(wrong.reading, packages=right.reading.packages + wrong.reading.packages)
        return dataclasses.replace(
            wrong, opening=replace(wrong.opening, modules=modules), reading=reading
        )


def _known(mistake: Mistake, theirs: Outcomes) -> hints.KnownMistake:
    return hints.KnownMistake(mistake.name, mistake.text, mistake.tolerance, hints.trace(theirs))


def _matches(patient: Patient, mistake: Mistake, theirs: Outcomes) -> bool:
    if not theirs.keys() <= patient.outcomes.keys():
        return False
    return _known(mistake, theirs).matches(hints.trace({c: patient.outcomes[c] for c in theirs}))
