"""Turn the outcomes of a question's cases into what the student is told."""

from collections.abc import Callable, Collection, Iterator

from autograder.data.program import Slice
from autograder.data.results import CheckResult, Failure
from autograder.marking import evidence
from autograder.marking.outcome import Outcome, Outcomes
from autograder.marking.plan import Case, Question
from autograder.marking.subject import Subject


def summarise(
    question: Question,
    outcomes: Outcomes,
    needs: Slice,
    draw: Callable[[Question, Case, object], bytes],
) -> Iterator[CheckResult]:
    """Each check fails on its smallest failing case. One picture is enough for a question."""
    is_drawn = False
    for check, cases in question.by_check():
        failure = None
        if failed := [case for case in cases if outcomes[case].kind]:
            case = min(failed, key=lambda c: (outcomes[c].kind == "not run", len(c.encoded)))
            outcome, picture = outcomes[case], b""
            is_whole = not isinstance(outcome.value, evidence.Abridged)
            if case.public and outcome.kind == "value" and is_whole and not is_drawn:
                picture = draw(question, case, outcome.value)
                is_drawn = bool(picture)
            failure = _describe(question, case, outcome, needs, picture)
        yield CheckResult(check.name, check.text, check.points, cases[0].public, failure)


def _describe(
    question: Question, case: Case, outcome: Outcome, needs: Slice, picture: bytes
) -> Failure:
    assert outcome.kind
    if needs.state != "written" or outcome.kind == "not run":
        return Failure(outcome.kind, outcome.reason, place=outcome.place)
    proof = evidence.gather(question, case, outcome, picture)
    return Failure(outcome.kind, outcome.reason, outcome.hint, outcome.place or needs.place, proof)


def name_suspects(subject: Subject, failing: Collection[str]) -> list[str]:
    """The student's other code in which the fault may lie. `failing`: questions that it calls."""
    remarks = [
        f"It calls your {name}, which fails checks of its own. Mend that first." for name in failing
    ]
    reaches = set(subject.slice.reaches)
    if helpers := sorted(reaches & set(subject.functions) - set(subject.opening.questions)):
        remarks.append(f"The fault may be in your own {' or '.join(helpers[:5])}, which it uses.")
    if variables := sorted(reaches & set(subject.arrays)):
        remarks.append(
            f"It reads {' and '.join(variables[:5])} from outside the function. "
            "Did you mean one of its arguments?"
        )
    return remarks


def explain_unwritten(question: Question, needs: Slice) -> Outcome | None:
    if needs.state == "broken":
        return Outcome("syntax", f"It has a syntax error: {needs.problem}", place=needs.place)
    if needs.state == "missing":
        reason = f"Not attempted: nothing named {question.name} is defined. Check the spelling."
        return Outcome("not attempted", reason)
    return Outcome("not attempted", "Not attempted.") if needs.state == "stub" else None
