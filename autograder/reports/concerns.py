"""What staff should look at, as the report, the staff pages and the terminal all say it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from autograder.gradebook.book import Entry

_FAULT, _DOUBT, _UNGRADED, SLIP, _OTHER = _HEADINGS = (
    "The grader failed",
    "Whose work is this?",
    "Nothing was graded",
    "One slip cost most of their points",
    "Graded, but worth a look",
)
# A traceback's last frame, and the type of its exception.
_RAISED = re.compile(r'(?s).*\n  File "([^\n]*)", line (\d+), in (\S+)\n(?: [^\n]*\n)*([\w.]+)')


@dataclass(frozen=True)
class Concern:
    text: str
    traceback: str = field(default="", compare=False)  # its message may differ between students


# By heading: each concern once, with everyone of whom it holds. A traceback is the first one's.
Attention = dict[str, list[tuple[Concern, list[Entry]]]]


def attention_of(entries: Iterable[Entry], slips: Mapping[str, str]) -> Attention:
    """The most urgent come first. `slips` are by student."""
    found: dict[str, dict[Concern, list[Entry]]] = {each: defaultdict(list) for each in _HEADINGS}
    for entry in entries:
        heading = {"grader fault": _FAULT, "graded": _OTHER}.get(entry.status, _UNGRADED)
        for concern in concerns_of(entry) if entry.attention else ():
            found[_DOUBT if concern.text == entry.student.doubt else heading][concern].append(entry)
        if entry.student.id in slips and entry.status == "graded" and not entry.overridden:
            found[SLIP][Concern(slips[entry.student.id])].append(entry)
    return {
        heading: sorted(groups.items(), key=lambda group: _rank(group[1]))
        for heading, groups in found.items()
        if groups
    }


def _rank(entries: list[Entry]) -> tuple[bool, int]:
    return entries[0].status != "missing", -len(entries)


def concerns_of(entry: Entry) -> list[Concern]:
    concerns = list(map(Concern, dict.fromkeys(entry.attention)))
    grading = entry.grading
    if not grading or grading.status == "graded" or not grading.attention:
        return concerns
    # Its first remark is its status and the student's message. A fault's second is the traceback.
    first, *rest = grading.attention
    if grading.status != "grader fault":
        status, _, message = first.partition(". ")
        quoted = Concern(f"{status}. They are told: “{message}”" if message else first)
        return [quoted if each.text == first else each for each in concerns]
    if not (rest and (raised := _RAISED.match(rest[0]))):
        return concerns
    path, line, function, exception = raised.groups()
    where = f"`{function}` ({PureWindowsPath(path).name}, line {line})"  # it takes either slash
    fault = Concern(f"Grader fault: {exception} in {where}.", rest[0])
    return [fault if each.text == rest[0] else each for each in concerns if each.text != first]
