"""A new, small input on which the code fails, for a student who passes every public check."""

import contextlib
from collections.abc import Iterator

import numpy as np

from autograder.answers import Case
from autograder.diagnosis.bench import OutOfTime
from autograder.diagnosis.findings import Finding
from autograder.diagnosis.inputs import atoms, like, number_kind
from autograder.diagnosis.patient import Patient
from autograder.marking.code import Code
from autograder.marking.marker import evidence_of
from autograder.marking.plan import Outcome

_MOST_TRIES = 120
_MOST_SHOWN = 200  # numbers and strings in the input


def example(patient: Patient, witnesses: list[Code]) -> Finding | None:
    """`witnesses` are right answers. An input that one of them fails may not be a fair one."""
    if any(case.public for case, outcome in patient.run.outcomes.items() if outcome.kind):
        return None
    inputs = patient.inputs
    fresh = (case for case in patient.failing if case in inputs.fresh and inputs.may_show(case))
    if not (first := next(fresh, None)):
        return None
    patient.bench.close()  # or its worker could spell out what it has seen, by which inputs fail
    for case in reversed(list(_shrinking(patient, first))):
        if len(list(atoms(list(case.arguments.values())))) > _MOST_SHOWN:
            break
        if inputs.may_show(case) and _is_fair(patient, case, witnesses):
            # These words reach the student, so their worker must have seen no other input.
            outcome = patient.bench.outcome(patient.code, case, afresh=True)
            if _symptom(outcome) == _symptom(patient.outcomes[first]):
                text = "It also fails on this new input, which is not among the graded ones."
                text += "" if outcome.kind == "value" else f" {outcome.reason}"
                return Finding("example", text, example=evidence_of(case, outcome, patient.code))
    return None


def _is_fair(patient: Patient, case: Case, witnesses: list[Code]) -> bool:
    with patient.bench.aside() as bench:
        return all(bench.passes(code, [case], afresh=True) for code in witnesses)


def _shrinking(patient: Patient, case: Case) -> Iterator[Case]:
    """The case, and ever smaller ones that fail in the same way."""
    symptom, tries = _symptom(patient.outcomes[case]), 0
    yield case
    if patient.question.is_costly or patient.outcomes[case].kind == "timeout":
        return

    def failing(changes: Iterator[dict[str, object]]) -> Case | None:
        nonlocal tries
        for arguments in changes:
            if (tries := tries + 1) > _MOST_TRIES:
                break
            variant = patient.inputs.variant(case, arguments)
            if variant and _symptom(patient.bench.outcome(patient.code, variant)) == symptom:
                return variant
        return None

    with contextlib.suppress(OutOfTime):
        while smaller := failing(patient.inputs.smaller(case)):
            yield (case := smaller)
        # Rounding can make ties, so it comes last: no further step can then lean on one.
        tries = 0
        if rounder := failing(_rounded(case, digits) for digits in (1, 2, 4)):
            yield rounder


def _rounded(case: Case, digits: int) -> dict[str, object]:
    return {
        name: like(value, np.asarray(np.round(value, digits)))
        if number_kind(value) == "f"
        else value
        for name, value in case.arguments.items()
    }


def _symptom(outcome: Outcome) -> tuple[object, ...]:
    return outcome.kind, outcome.reason, outcome.hint, outcome.place
