"""Where one student lost points, in brief, so that the report need not read every result."""

import hashlib
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from autograder.data.results import Failure, QuestionResult, Result
from autograder.diagnosis.findings import Diagnosis
from autograder.gradebook.policy import Ruling
from autograder.gradebook.records import is_skipped

_NEED_A_HINT = ("type", "shape", "value", "raised")  # the other kinds explain themselves
_REPAIRED = "A small edit wins those points back. Their staff page has it."
_WIDTH = 160


class Loss(Struct, array_like=True, gc=False):
    """A question that lost points."""

    question: str
    attempted: bool
    failed: tuple[str, ...]  # the names of checks
    causes: tuple[str, ...] = ()  # what the student was told is the matter
    mistake: str = ""
    unexplained: str = ""  # equal for equal outputs and messages that no hint accounts for


def losses_of(
    result: Result, diagnosis: Diagnosis, rulings: dict[str, Ruling]
) -> tuple[list[Loss], str]:
    """The losses, and the slip that cost most of the points if there is one."""
    if not (losses := [_loss(question) for question in result.questions if question.failures]):
        return [], ""
    slip, spoilt = _costly_slip(result, diagnosis, rulings)
    for loss in losses:
        # It is listed as a slip, and not again for each question that it spoilt.
        if loss.question in spoilt and len(spoilt) > 1 and not loss.mistake:
            loss.causes, loss.unexplained = (), ""
    return losses, slip


def is_unexplained(failure: Failure) -> bool:
    return failure.kind in _NEED_A_HINT and not failure.hint


def _loss(question: QuestionResult) -> Loss:
    name, failures = question.name, question.failures
    if is_skipped(question):
        return Loss(name, False, ())
    failed = tuple(check.name for check in question.checks if check.failure)
    if question.mistake:
        return Loss(name, True, failed, (question.hint,), question.mistake)
    told = (f.hint or f.reason for f in failures if not is_unexplained(f) and f.kind != "not run")
    return Loss(name, True, failed, tuple(dict.fromkeys(told)), unexplained=_group_key(question))


def _group_key(question: QuestionResult) -> str:
    """A group is shown under its first failure, and outputs know only an exception's type."""
    unexplained = list(filter(is_unexplained, question.failures))
    if not unexplained or not question.outputs:
        return ""
    shown = [unexplained[0], *(failure for failure in unexplained if failure.kind == "raised")]
    said = [(failure.reason, _message(failure)) for failure in shown]
    return hashlib.sha256(repr((question.outputs, said)).encode()).hexdigest()[:12]


def _costly_slip(
    result: Result, diagnosis: Diagnosis, rulings: dict[str, Ruling]
) -> tuple[str, set[str]]:
    """Any one fault that cost over half the points of the questions attempted, and in which."""

    def counted(question: QuestionResult, points: Decimal) -> Decimal:
        ruling = rulings.get(question.name)
        return ruling.score(points) if ruling else points

    attempted = [question for question in result.questions if not is_skipped(question)]
    costs: dict[object, Decimal] = defaultdict(Decimal)
    sentences: dict[object, str] = {}
    spoilt = defaultdict(set)
    for question in attempted:
        found = diagnosis.findings.get(question.name, ())
        lines = {str(p) for each in found if each.experiment == "repair" for p in each.places}
        for check in question.checks:
            if check.failure:
                cost = counted(question, check.lost) - counted(question, Decimal(0))
                for slip, sentence in [*_slips(check.failure), *((p, _REPAIRED) for p in lines)]:
                    costs[slip] += cost
                    sentences.setdefault(slip, sentence)
                    spoilt[slip].add(question.name)
    worst = max(costs, key=costs.__getitem__, default=None)
    at_stake = sum(counted(question, question.maximum) for question in attempted)
    if worst is None or 2 * costs[worst] <= at_stake:
        return "", set()
    return textwrap.shorten(sentences[worst], _WIDTH), spoilt[worst]


def _slips(failure: Failure) -> Iterator[tuple[object, str]]:
    """What this failure would have in common with others of the same cause, and its sentence."""
    if failure.kind == "syntax":  # lost indentation gives every function an error of its own
        yield failure.kind, failure.reason
    elif failure.kind in ("raised", "forbidden", "blocked"):
        sentence = (_message(failure) if failure.kind == "raised" else "") or failure.reason
        yield ("message", sentence), sentence
        if failure.place:
            yield ("place", str(failure.place)), sentence


def _message(failure: Failure) -> str:
    return failure.evidence.detail if failure.evidence else ""
