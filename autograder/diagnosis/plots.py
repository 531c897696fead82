"""Which statements draw the part of a plot that is wrong."""

import ast
import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from autograder.answers import Case
from autograder.data.drawing import Drawing
from autograder.diagnosis.bench import OutOfTime
from autograder.diagnosis.editable import with_edited
from autograder.diagnosis.flow import Flow, works_out
from autograder.diagnosis.patient import Patient
from autograder.marking.plan import judge

_PARTS = ("points", "curves")
_MOST_CALLS = 12  # that are left out in turn


def faulty_calls(patient: Patient, case: Case) -> list[ast.stmt]:
    """Those that draw the points, or the curves, if a right solution's would mend this case."""
    mine = patient.tracer.trace(patient.bench, case).outcome.value
    if not isinstance(mine, Drawing):
        return []
    right = patient.right.answers(case)
    parts = [part for part in _PARTS if any(_mends(case, mine, each, part) for each in right)]
    found = []
    with contextlib.suppress(OutOfTime):
        for call, rest in _without_each_call(patient, case) if parts else ():
            if any(len(getattr(rest, part)) < len(getattr(mine, part)) for part in parts):
                found.append(call)
    return found


def work_behind(flow: Flow, calls: list[ast.stmt]) -> set[ast.stmt]:
    """All that works out what they draw. Even a right solution's value may be wrong to draw."""
    axes = set(map(_receiver, calls))
    nodes = (node for statement in flow.statements for node in ast.walk(statement))
    not_data = {node for node in nodes if isinstance(node, ast.Name) and node.id in axes}
    sources = flow.sources(calls, right=not_data)
    return {each for each in sources if _receiver(each) not in axes and works_out(each, right=())}


def _mends(case: Case, mine: Drawing, right: Drawing, part: str) -> bool:
    # With their labels, right marks would also mend a legend, which other statements make.
    marks: Any = [dataclasses.replace(each, label="") for each in getattr(right, part)]
    try:
        return not judge(case, dataclasses.replace(mine, **{part: marks}), {}).kind
    except Exception:  # no author has tried their judge on such a mixture
        return False


def _without_each_call(patient: Patient, case: Case) -> Iterator[tuple[ast.stmt, Drawing]]:
    calls = [
        (editable, site)
        for editable in patient.tracer.editables
        for site in editable.sites
        if _receiver(site.node)
    ]
    for editable, site in calls[:_MOST_CALLS]:
        code = with_edited(patient.code, [editable.compiled(site.edit("", ast.Pass()))])
        if isinstance(rest := patient.bench.outcome(code, case).value, Drawing):
            yield site.node, rest


def _receiver(statement: ast.AST) -> str:
    """`ax` for `ax.plot(x)`. Empty if it is no call of a method, and so draws nothing."""
    match statement:
        case (
            ast.Expr(ast.Call(ast.Attribute(owner)))
            | ast.Assign(value=ast.Call(ast.Attribute(owner)))
        ):
            return ast.unparse(owner)
    return ""
