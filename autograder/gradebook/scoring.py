"""The arithmetic from raw scores to a course total, in decimal throughout."""

import math
from datetime import UTC, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

from msgspec.structs import replace

from autograder.gradebook.book import ZERO, Entry, Lateness, Total
from autograder.gradebook.policy import Policy

_DAY = timedelta(days=1)
_EPSILON = Decimal("1e-18")
_NO_TIME = (
    "Marked late with no time, so not penalised. Give one under `submitted` in the "
    "adjustments sheet."
)


def apply_policy(entries: list[Entry], policy: Policy) -> list[Entry]:
    """One student's entries, each with its lateness, penalty and final score."""
    never = datetime.max.replace(tzinfo=UTC)
    budget, scored = policy.late_days, {}
    for entry in sorted(entries, key=lambda entry: policy.due.get(entry.assignment, never)):
        entry = scored[entry.assignment] = _score(entry, policy, budget)
        budget -= entry.lateness.forgiven
    return [scored[entry.assignment] for entry in entries]


def course_total(entries: list[Entry], policy: Policy) -> Total:
    weights = {e.assignment: policy.weights.get(e.assignment, e.maximum) for e in entries}
    counted = [e for e in entries if e.status != "excused" and weights[e.assignment] and e.maximum]
    late_days = sum(entry.lateness.forgiven for entry in entries)
    shares = {
        entry.assignment: earned / entry.maximum
        for entry in counted
        if (earned := entry.final_score) is not None
    }
    if len(shares) < len(counted) or not counted:
        return Total(None, sum((weights[e.assignment] for e in counted), ZERO), None, (), late_days)

    ranked = sorted(shares, key=lambda name: (shares[name], -weights[name]))
    drops = min(policy.drop_lowest, len(ranked) - 1)
    score = sum((shares[name] * weights[name] for name in ranked[drops:]), ZERO)
    maximum = sum((weights[name] for name in ranked[drops:]), ZERO)
    percent = rounded(100 * score / maximum, 2)
    return Total(rounded(score, 4), maximum, percent, tuple(ranked[:drops]), late_days)


def rounded(number: Decimal, places: int) -> Decimal:
    """Halves go up, as in a spreadsheet, even one that a division has left slightly short."""
    return (number + _EPSILON).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def _score(entry: Entry, policy: Policy, budget: int) -> Entry:
    lateness = _lateness(entry, policy)
    manual = sum((row.points or ZERO for row in entry.adjustments), ZERO)
    entry = replace(entry, lateness=lateness, manual=manual)
    # A student's own row outranks one for the whole class.
    for row in sorted(entry.adjustments, key=lambda row: not row.student):
        if row.excused:
            return _decided(entry, status="excused", attention=())
        if row.override is not None:
            attention = entry.attention if entry.student.doubt else ()
            if row.override > entry.maximum:
                attention += (f"The override on row {row.row} is above the maximum.",)
            return _decided(entry, score=row.override, overridden=True, attention=attention)
    if entry.raw is None and entry.status != "missing":
        return entry

    earned = max((entry.raw or ZERO) + entry.by_hand + manual, ZERO)
    if lateness.unmeasured and policy.percent_per_day and (earned or entry.unmarked):
        doubts = (*entry.doubts, _NO_TIME) if lateness.costs else entry.doubts
        entry = replace(entry, attention=(*entry.attention, _NO_TIME), doubts=doubts)
    if entry.unmarked:  # its late days are spent now, so that marking it moves no later score
        return replace(entry, lateness=replace(lateness, forgiven=min(budget, lateness.days)))

    # Late days are not wasted on work that has nothing to lose.
    forgiven = min(budget, lateness.days) if earned else 0
    penalty = min(entry.maximum * policy.percent_per_day * (lateness.days - forgiven) / 100, earned)
    lateness = replace(lateness, forgiven=forgiven)
    return replace(entry, lateness=lateness, penalty=penalty, score=earned - penalty)


def _decided(entry: Entry, **changes: object) -> Entry:
    """The instructor's word leaves nothing in doubt."""
    return replace(entry, caveats=(), doubts=(), unclaimed="", **changes)


def _lateness(entry: Entry, policy: Policy) -> Lateness:
    due, zone = policy.due.get(entry.assignment), policy.zone(entry.assignment)
    author = entry.attempt.author if entry.attempt else None
    submitted = author and author.submitted_at
    given = [row.submitted for row in entry.adjustments if row.submitted]
    submitted = given[-1] if given else submitted
    deadlines = [row.extension for row in entry.adjustments if isinstance(row.extension, datetime)]
    if due and author and author.extension:
        deadlines.append(author.extension.replace(tzinfo=author.extension.tzinfo or zone))
    days = sum(row.extension for row in entry.adjustments if isinstance(row.extension, Decimal))
    usual, due = due, max(filter(None, [due, *deadlines]), default=None)
    # Days are added on the calendar, so that a deadline keeps its time of day.
    due = due and due.astimezone(zone or due.tzinfo) + float(days) * _DAY
    extended, costs = due != usual, policy.penalises(entry.assignment)
    if not submitted:
        is_late = bool(entry.attempt and entry.attempt.late)
        return Lateness(due, extended=extended, unmeasured=is_late, costs=costs)
    if zone := due.tzinfo if due else zone:
        submitted = (
            submitted.astimezone(zone) if submitted.tzinfo else submitted.replace(tzinfo=zone)
        )
    if not due:
        return Lateness(None, submitted)
    # In UTC this is elapsed time, even if the clocks change. A deadline lasts its whole minute.
    over = submitted.astimezone(UTC).replace(second=0, microsecond=0) - due.astimezone(UTC)
    over -= timedelta(minutes=policy.grace_minutes)
    return Lateness(due, submitted, max(math.ceil(over / _DAY), 0), extended=extended, costs=costs)
