"""A student's result as each host wants it: the public part at once, the rest once published."""

import html
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from autograder.data.results import QuestionResult, Result, format_points, total_points
from autograder.data.text import printable
from autograder.marking.wording import explain, explain_question

Json = dict[str, Any]


def for_gradescope(result: Result, early: Result) -> Json:
    """The content of results.json.

    Until publishing, a student sees only `early`, which rests on the public checks alone. Any
    follow-through, or a hint that was matched on every case, would tell how a hidden check went.
    """
    tests = [
        {"number": f"{number}.{part}"} | test
        for number, pair in enumerate(zip(result.questions, early.questions), 1)
        for part, test in enumerate(_gradescope_tests(*pair), 1)
    ]
    return {
        "score": float(sum(question.score for question in result.questions)),
        "output": _overview(result, early),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status},
        "tests": tests,
    }


def _gradescope_tests(graded: QuestionResult, early: QuestionResult) -> Iterator[Json]:
    shown, public, hidden = _part(early, True), _part(graded, True), _part(graded, False)
    if shown.checks:
        yield _gradescope_test(shown, "public") | {"visibility": "visible"}
    if hidden.checks:
        yield _gradescope_test(hidden, "hidden")
    if gain := public.score - shown.score:
        explained = replace(public, remarks=graded.remarks)
        yield _gradescope_test(explained, "public, as graded") | {
            "score": float(gain),
            "max_score": 0,
            "output": "\n".join(explain_question(explained)),
        }


def _gradescope_test(part: QuestionResult, label: str) -> Json:
    return {
        "name": f"{part.name} ({label})",
        "score": float(part.score),
        "max_score": float(part.maximum),
        "status": "failed" if part.failures else "passed",
        "output": "\n".join(explain_question(part)) if part.failures else "All checks passed.",
        "visibility": "after_published",
        "tags": [part.name],
    }


def for_otter(result: Result) -> Json:
    """What Otter reads from graders in other languages: a file per question, a case per check."""
    files = [
        {"filename": question.name, "test_case_results": list(_otter_cases(question))}
        for question in result.questions
    ]
    # Otter names no format for this text, and Gradescope's default is HTML.
    return {
        "output": html.escape(_overview(result, result), quote=False),
        "test_file_results": files,
    }


def _otter_cases(question: QuestionResult) -> Iterator[Json]:
    for public in (True, False):
        part = _part(question, public)
        for check in part.checks:
            if check.failure and check.score:  # Otter gives a case all of its points or none
                yield _otter_case(f"{check.title} (the part earned)", public, check.score, "")
            error = explain(part, check) if check.failure else ""
            yield _otter_case(check.title, public, check.lost if error else check.points, error)


def _otter_case(title: str, public: bool, points: Decimal, error: str) -> Json:
    return {
        "test_case": {
            "name": title,
            "code": "",
            "hidden": not public,
            "points": float(points),
            "success_message": None,
            "failure_message": None,
        },
        "passed": not error,
        "error": error or "Passed.",
    }


def _part(question: QuestionResult, public: bool) -> QuestionResult:
    """Its public checks or its hidden ones. Remarks wait, as they may tell how the latter went."""
    checks = tuple(check for check in question.checks if check.public == public)
    return replace(question, checks=checks, remarks=() if public else question.remarks)


def _overview(result: Result, shown: Result) -> str:
    """Gradescope hides the total until publishing, so the public score is spelt out."""
    checks = [check for question in result.questions for check in question.checks]
    earned = sum((_part(question, True).score for question in shown.questions), Decimal(0))
    public = total_points(check for check in checks if check.public)
    hidden = total_points(check for check in checks if not check.public)
    lines = [
        f"Graded {result.file}."
        if result.status == "graded"
        else f"Nothing to grade ({result.status}). {result.message}",
        f"Public checks: {format_points(earned)}/{format_points(public)} points.",
        f"Hidden checks are worth {format_points(hidden)} more, "
        "and are shown once grades are published.",
        *(f"Note: {note}" for note in result.notes),
    ]
    return printable("\n".join(lines))
