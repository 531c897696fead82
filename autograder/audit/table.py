"""Audit reports as text: each flaw, then a table with a row for each assignment."""

import textwrap
from collections.abc import Iterator, Sequence

from autograder.audit.findings import Report

_ONE_SEED = ("skeleton", "judges", "repeats")
_TESTS = ("reference", "alternatives", "mistakes", "mutants", "constants", *_ONE_SEED)
_SEEDS_SHOWN = 5


def describe(reports: Sequence[Report]) -> str:
    details = [line for report in reports for line in _details(report)]
    rows = [["assignment", *_TESTS, "seeds", "flaws"]]
    for report in reports:
        cells = [_cell(*report.tally(test)) for test in _TESTS]
        rows.append([report.assignment, *cells, str(report.seeds), str(len(report.flaws))])
    widths = [max(map(len, column)) for column in zip(*rows)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(details + table)


def _details(report: Report) -> Iterator[str]:
    for flaw in report.flaws:
        seeds = ", ".join(map(str, flaw.seeds[:_SEEDS_SHOWN]))
        if len(flaw.seeds) > _SEEDS_SHOWN:
            seeds += f" and {len(flaw.seeds) - _SEEDS_SHOWN} more"
        is_general = len(flaw.seeds) == report.seeds or flaw.test in _ONE_SEED
        when = "" if is_general else f" (only under seed {seeds})"
        yield f"FLAW {report.assignment}, {flaw.test}{when}: {flaw.subject}"
        yield textwrap.indent(flaw.problem, " " * 5) + "\n"
    for note in report.notes:
        yield f"Note {report.assignment}: {note}\n"


def _cell(subjects: int, flawed: int, excused: int) -> str:
    if not subjects:
        return "-"
    return f"{subjects - flawed}/{subjects}" + (f" ({excused} equivalent)" if excused else "")
