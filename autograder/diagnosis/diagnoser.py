"""Make the experiments on each failing question of a submission, and collect what they show."""

import contextlib
import functools
import itertools
import traceback
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from autograder.course import Assignment
from autograder.course.reference_run import ReferenceRun
from autograder.data.results import Result
from autograder.diagnosis import causes, repair
from autograder.diagnosis.bench import Bench
from autograder.diagnosis.example import example
from autograder.diagnosis.findings import Diagnosis, Finding
from autograder.diagnosis.inputs import Inputs
from autograder.diagnosis.mistakes import Mistakes
from autograder.diagnosis.narrowing import wrong_values
from autograder.diagnosis.patient import Patient
from autograder.diagnosis.relations import relation
from autograder.diagnosis.tracing import RightSolutions
from autograder.marking.best import BestRuns
from autograder.marking.marker import Marker
from autograder.marking.plan import Question

_SUBMISSION_SECONDS = 30.0  # of processor time; once they are spent, no question is begun
_SEARCH_SECONDS = 8.0  # for one question's repair
_OTHER_SECONDS = 2.5  # for each of its other steps: the causes, the trait, the values, the example
_NOTHING_TO_RUN = ("not attempted", "syntax", "forbidden", "blocked")

Files = dict[str, bytes]


class Referral(NamedTuple):
    """A submission, with what marking found."""

    files: Files
    failing: dict[str, str]  # each question, with the known mistake that it matched, if any
    sound: tuple[str, ...]  # the questions that passed without help

    @classmethod
    def of(cls, files: Files, result: Result) -> "Referral":
        failing = {
            question.name: question.mistake
            for question in result.questions
            if question.failures and all(f.kind not in _NOTHING_TO_RUN for f in question.failures)
        }
        sound = tuple(q.name for q in result.questions if not (q.failures or q.stood_in))
        return cls(files, failing, sound)


def right_solutions(assignment: Assignment) -> list[Files]:
    alternatives = [{path.name: path.read_bytes()} for path in assignment.alternatives]
    return [assignment.as_handed_in, *alternatives]


@contextlib.contextmanager
def open_diagnoser(
    assignment: Assignment, marker: Marker, right: list[Files] | None = None
) -> Iterator[Callable[[Referral], Diagnosis]]:
    """`right` are the solutions to compare with: by default, all that the assignment has."""
    right = right_solutions(assignment) if right is None else right
    with contextlib.closing(ReferenceRun(assignment, marker.launcher)) as reference:
        yield _Diagnoser(assignment, marker, reference, right).diagnose


def diagnose_one(assignment: Assignment, marker: Marker, files: Files, result: Result) -> Diagnosis:
    with open_diagnoser(assignment, marker) as diagnose:
        return diagnose(Referral.of(files, result))


class _Diagnoser:
    def __init__(
        self, assignment: Assignment, marker: Marker, reference: ReferenceRun, right: list[Files]
    ) -> None:
        self._marker = marker
        programs = functools.cache(lambda: list(map(marker.reader.read, right)))
        questions = marker.plan.questions
        self._inputs = {each: Inputs(assignment, each, reference) for each in questions}
        self._right = {
            each: RightSolutions(each, marker.plan.brief, programs) for each in questions
        }
        self._mistakes = {each: Mistakes(assignment, each.name, marker) for each in questions}

    def diagnose(self, referral: Referral) -> Diagnosis:
        """A fault of ours, or of a check, costs only the findings that were still to come."""
        findings: dict[str, list[Finding]] = {}
        refuted: list[str] = []
        faults: list[str] = []
        runs = functools.cache(
            lambda: self._marker.runs_of(self._marker.reader.read(referral.files))
        )
        seconds = _SUBMISSION_SECONDS
        for question in self._marker.plan.questions:
            if question.name not in referral.failing or seconds <= 0:
                continue
            bench, found = Bench(self._marker, question), findings.setdefault(question.name, [])
            try:
                with contextlib.closing(bench):
                    if self._is_at_fault(runs(), question):
                        inputs, right = self._inputs[question], self._right[question]
                        patient = Patient(runs(), referral.sound, inputs, right, bench)
                        if self._examine(patient, referral.failing[question.name], found):
                            refuted.append(question.name)
            except Exception:
                faults.append(f"Diagnosis of {question.name} failed.\n{traceback.format_exc(-3)}")
            seconds -= bench.spent
        kept = {name: tuple(found) for name, found in findings.items() if found}
        return Diagnosis(kept, tuple(refuted), tuple(faults))

    def _is_at_fault(self, runs: BestRuns, question: Question) -> bool:
        """Whether it fails for a reason of its own, and not for another question's."""
        run = runs.best(question)
        is_variable = question.name in self._marker.plan.brief.variables
        stood_in: Collection[str] = () if is_variable else run.stood_in
        is_own = all(name in stood_in for name in runs.failing_callees(question, only_earlier=True))
        return run.fails and is_own and not question.is_guessable

    def _examine(self, patient: Patient, mistake: str, found: list[Finding]) -> bool:
        """Adds the findings as they come. Returns whether the question's hints are refuted."""
        bench, mistakes, is_refuted = patient.bench, self._mistakes[patient.question], False
        patient.inputs.fresh  # noqa: B018 (drawing them is for the whole class, on nobody's time)
        state = None
        with bench.allowed(_OTHER_SECONDS):
            if state := causes.earlier_calls(patient):
                found.append(state)
                is_refuted = True
            elif not mistake or (is_refuted := mistakes.is_refuted(patient, mistake)):
                experiments = mistakes.carried, causes.integers, relation, causes.ties
                found += itertools.islice(filter(None, (each(patient) for each in experiments)), 1)
        is_hinted = bool(mistake) and not is_refuted
        repairs: list[repair.Repair] = []
        with bench.allowed(_SEARCH_SECONDS):
            repairs = repair.find_repairs(patient, is_hinted)
        if repairs:
            found.append(repair.describe(repairs))
        elif not state:
            with bench.allowed(_OTHER_SECONDS):
                if values := wrong_values(patient, is_hinted):
                    found.append(values)
        # A trait can be beside the point, so it is only for those who have nothing better.
        with bench.allowed(_OTHER_SECONDS):
            if not (found or is_hinted) and (trait := causes.trait(patient)):
                found.append(trait)
        witnesses = [each.code for each in repairs[:1]] + patient.right.codes
        with bench.allowed(_OTHER_SECONDS):
            if shown := example(patient, witnesses):
                found.append(shown)
        return is_refuted
