"""What the notebook's last check of each question saw. It is a file, to outlast a restart."""

import hashlib
from collections.abc import Iterator
from decimal import Decimal

import msgspec

from autograder.data.results import format_points
from autograder.marking.wording import out_of
from autograder.student import layout
from autograder.student.scorecard import Scorecard

_PATH = layout.FOLDER / ".last-checks.json"


class _Seen(msgspec.Struct):
    score: Decimal
    failed: list[str]  # names of checks
    code: str  # a digest of the cell that was marked

    @classmethod
    def on(cls, card: Scorecard, question: str) -> "_Seen":
        result, source = card.result(question), card.source(question)
        code = hashlib.sha256(source.text.strip().encode()).hexdigest() if source else ""
        return cls(result.score, [check.name for check in result.checks if check.failure], code)


def remember(card: Scorecard, question: str) -> None:
    _PATH.write_bytes(msgspec.json.encode(_read() | {question: _Seen.on(card, question)}))


def differences(card: Scorecard) -> Iterator[str]:
    """A message for each question that is not as it was last checked."""
    seen = _read()
    for name in filter(seen.__contains__, card.questions):
        then, now, result = seen[name], _Seen.on(card, name), card.result(name)
        if then == now:
            continue
        fact = (
            f"{name} is not as you last checked it: it earned {format_points(then.score)} then, "
            f"and earns {out_of([result])} in this zip."
        )
        broken = (each.failure for each in result.checks if each.name not in then.failed)
        if failure := next(filter(None, broken), None):
            where = f" ({failure.place})" if failure.place else ""
            yield (
                f"WARNING: {fact}\n  {failure.reason}{where}\n"
                f'  Run grader.check("{name}") to see more. Mend it, and hand in again.'
            )
        else:
            yield f"Note: {fact}"


def _read() -> dict[str, _Seen]:
    try:
        return msgspec.json.decode(_PATH.read_bytes(), type=dict[str, _Seen])
    except (OSError, msgspec.DecodeError):
        return {}
