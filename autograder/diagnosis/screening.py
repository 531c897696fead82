"""Rank edits of a slow optimiser on short runs, since only a few can be tried on whole ones."""

import ast
import contextlib
import itertools
import math
from collections.abc import Iterable

import numpy as np

from autograder.answers import Case
from autograder.diagnosis.editable import Editable, with_edited
from autograder.diagnosis.inputs import atoms
from autograder.diagnosis.patient import Patient
from autograder.diagnosis.sites import Edit

_MANY = 1000  # a whole number at least as large as this is taken to count iterations
_FEW = 150  # iterations of a short run
_MOST_SCREENED = 400
_MOST_KEPT = 12


def promising(
    patient: Patient, case: Case, editable: Editable, candidates: Iterable[Edit]
) -> list[Edit]:
    """Those that bring a short run nearer to the expected answer, the nearest first."""
    shortening = [
        site.edit("", _FEW, site.field("value"))
        for site in editable.sites
        if isinstance(site.node, ast.Constant) and type(site.node.value) is int
        if site.node.value >= _MANY
    ]
    if not shortening:
        return []
    expected = patient.inputs.expected(case)

    def miss(*edits: Edit) -> float:
        edited = editable.compiled(Edit.joined([*edits, *shortening]))
        code, seconds = with_edited(patient.code, [edited]), patient.trial_seconds
        outcome = patient.bench.put(code, [case], call_seconds=seconds)[case]
        return _distance(outcome.value, expected) if outcome.answered else math.inf

    unedited = miss()
    misses = [(miss(edit), edit) for edit in itertools.islice(candidates, _MOST_SCREENED)]
    nearer = sorted((each for each in misses if each[0] < unedited), key=lambda each: each[0])
    return [edit for _, edit in nearer[:_MOST_KEPT]]


def _distance(answer: object, expected: object) -> float:
    with contextlib.suppress(ValueError, OverflowError), np.errstate(all="ignore"):
        got, wanted = (np.array(list(atoms(each)), float) for each in (answer, expected))
        if got.shape == wanted.shape:
            return float(np.nan_to_num(np.linalg.norm(got - wanted), nan=math.inf))
    return math.inf
