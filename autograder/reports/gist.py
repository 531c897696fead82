"""The little of a result that the class's statistics need."""

from msgspec import Struct

from autograder.data.results import QuestionResult, Result

_MYSTERIOUS = ("type", "shape", "value", "raised")  # the other kinds explain themselves


class Slip(Struct, array_like=True, gc=False):
    """A question that lost points."""

    question: str
    attempted: bool
    failed: tuple[str, ...]  # the names of checks
    causes: tuple[str, ...] = ()  # what the student was told is the matter
    mistake: str = ""
    unexplained: str = ""  # the digest of outputs that no hint accounts for


Gist = tuple[Slip, ...]


def gist_of(result: Result | None) -> Gist:
    questions = result.questions if result else ()
    return tuple(_slip(question) for question in questions if question.failures)


def is_unexplained(kind: str, hint: str) -> bool:
    return kind in _MYSTERIOUS and not hint


def _slip(question: QuestionResult) -> Slip:
    name, failures = question.name, question.failures
    if all(failure.kind == "not attempted" for failure in failures):
        return Slip(name, False, ())
    failed = tuple(check.name for check in question.checks if check.failure)
    if question.mistake:
        return Slip(name, True, failed, (question.hint,), question.mistake)
    mysteries = [failure for failure in failures if is_unexplained(failure.kind, failure.hint)]
    told = (f.hint or f.reason for f in failures if f not in mysteries and f.kind != "not run")
    outputs = question.outputs if mysteries else ""
    return Slip(name, True, failed, tuple(dict.fromkeys(told)), unexplained=outputs)
