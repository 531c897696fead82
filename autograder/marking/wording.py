"""Failures as plain text: the same words in a terminal, pytest, Otter and Gradescope."""

import textwrap
from collections.abc import Mapping, Sequence
from decimal import Decimal

from autograder.data.results import (
    CheckResult,
    Evidence,
    Failure,
    Place,
    QuestionResult,
    Result,
    format_points,
)
from autograder.data.text import printable

_UNJUDGED = "This check needs a right answer first. Nothing else is held against your code here."


def explain(question: QuestionResult, check: CheckResult) -> str:
    """All that there is to say about a failed check, standing alone."""
    assert check.failure
    failure = explain_failure(check.failure, with_hint=not question.hint)
    unjudged = [_UNJUDGED] if check.failure.rule_unjudged else []
    return "\n".join([failure, *unjudged, *advice(question)])


def advice(question: QuestionResult) -> list[str]:
    """What concerns the whole question."""
    hints = [f"Hint: {question.hint}"] if question.hint else []
    return [printable(line) for line in hints + [f"Note: {remark}" for remark in question.remarks]]


def explain_failure(failure: Failure, with_hint: bool = True) -> str:
    lines = [failure.reason, *(evidence_lines(failure.evidence) if failure.evidence else [])]
    if failure.place:
        lines.append(place_line(failure.place))
    if failure.hint and with_hint:
        lines.append(f"Hint: {failure.hint}")
    return printable("\n".join(lines))


def evidence_lines(evidence: Evidence) -> list[str]:
    lines = [evidence.detail] if evidence.detail else []
    for label, text in (
        ("called", evidence.call),
        ("got", evidence.got),
        ("expected", evidence.expected),
        ("printed", evidence.printed.rstrip()),
    ):
        if text:
            lines.append(f"  {label + ':':<10}" + textwrap.indent(text, " " * 12).lstrip())
    return lines


def place_line(place: Place) -> str:
    code = dict(place.excerpt).get(place.line, "").strip()
    return f"  {'at:':<10}{place}: {code}{' ...' if place.last_line else ''}"


def report(result: Result, findings: Mapping[str, list[str]] | None = None) -> str:
    """A whole result, question by question, each with any findings of its diagnosis."""
    lines = [f"Note: {note}" for note in result.notes] + list(result.attention)
    if result.status != "graded":
        lines.append(f"Nothing to grade ({result.status}). {result.message}")
        return printable("\n".join(lines))
    for question in result.questions:
        verdict = "FAIL" if question.failures else "ok"
        lines.append(f"{verdict:<5}{question.name}  {out_of([question])}")
        parts = explain_question(question) + (findings or {}).get(question.name, [])
        lines += [textwrap.indent(part, " " * 7) for part in parts]
    return printable("\n".join([*lines, "", f"{result.file}: {out_of(result.questions)} points"]))


def explain_question(question: QuestionResult) -> list[str]:
    """Its failed checks, with those that fail alike explained once, and then the advice."""
    examples = [example for group in question.failure_groups() for example in group.examples()]
    parts = []
    for failure, checks in examples:
        text = explain_failure(failure, with_hint=not question.hint)
        if len(checks) < len(question.checks):
            titles = [
                f"{'x' if check.label == check.title else '-'} {check.label}" for check in checks
            ]
            text = "\n".join([*titles, textwrap.indent(text, "  ")])
        parts.append(text)
    return parts + advice(question)


def out_of(questions: Sequence[QuestionResult]) -> str:
    score = sum((question.score for question in questions), Decimal(0))
    maximum = sum((question.maximum for question in questions), Decimal(0))
    return f"{format_points(score)}/{format_points(maximum)}"
