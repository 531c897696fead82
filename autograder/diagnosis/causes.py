"""What brings a failure about: earlier calls, integers, a tie, or some trait of the input."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.answers import Case
from autograder.answers.call import Arguments
from autograder.diagnosis.findings import Finding
from autograder.diagnosis.inputs import like, number_kind
from autograder.diagnosis.patient import Patient, is_wrong

_MOST_RETRIED = 8  # failing cases
_HAIR = 1e-4
_NUDGES = 3  # of each case, since one may happen to fall on the student's side of a tie
_VARIANTS = 6  # of each case that is varied to test a trait
_LEAST_ON_EACH_SIDE = 3
_LEAST_SHARE = 0.8  # of the inputs with a trait must fail: wrong code can be right by luck
_CHANCE = 1e-3


def earlier_calls(patient: Patient) -> Finding | None:
    """Whether each wrong answer is right when it is the first that the code gives."""
    graded = patient.run.outcomes
    wrong = [case for case in graded if is_wrong(graded[case])][:_MOST_RETRIED]
    if not wrong or any(not (graded[c].answered or graded[c].kind == "raised") for c in wrong):
        return None
    for afresh, case in itertools.product((False, True), wrong):
        if is_wrong(patient.bench.outcome(patient.code, case, afresh=afresh)):
            return None
    statements = itertools.chain(*patient.code.opening.modules.values())
    suspects = "a default argument, or a variable outside the function, that keeps its value"
    if any(b"random" in each.code for each in statements):
        suspects = f"random numbers that decide the answer, or for {suspects}"
    return Finding(
        "state",
        "The result depends on earlier calls: an input that fails here gets the right answer when "
        f"it is the first call. Look for {suspects}.",
    )


def integers(patient: Patient) -> Finding | None:
    """Whether floats in place of the same integers mend every wrong answer."""
    names = patient.inputs.fractional
    for chosen in [*([name] for name in names), names]:

        def as_floats(arguments: Arguments, chosen: list[str] = chosen) -> Arguments:
            whole = {n: v for n, v in arguments.items() if n in chosen and number_kind(v) == "i"}
            return {n: like(value, np.asarray(value, float)) for n, value in whole.items()}

        if _is_mended_by(patient, as_floats):
            held = {name for case in patient.wrong for name in as_floats(case.arguments)}
            which = " or ".join(f"`{name}`" for name in chosen if name in held)
            return Finding(
                "integers",
                f"It fails when {which} holds integers, and gives the right answer for the same "
                "numbers as floats. Look for a value that takes its type from there: an integer "
                "array drops fractions, can't hold infinity, and can overflow.",
            )
    return None


def ties(patient: Patient) -> Finding | None:
    """Whether every wrong answer is right once the numbers have moved by a hair."""
    rng = np.random.default_rng(0)

    def nudged(arguments: Arguments) -> Arguments:
        return {
            name: like(value, np.asarray(value + _HAIR * rng.uniform(-1, 1, np.shape(value))))
            for name, value in arguments.items()
            if name in patient.inputs.fractional and number_kind(value)
        }

    if not all(_is_mended_by(patient, nudged) for _ in range(_NUDGES)):
        return None
    return Finding(
        "tie",
        "It fails where values are exactly equal: a tie, an exact 0, or a point right on a "
        "boundary. With their numbers moved by a hair, the same inputs get the right answer.",
    )


def _is_mended_by(patient: Patient, change: Callable[[Arguments], Arguments]) -> bool:
    changes = [(case, change(case.arguments)) for case in patient.wrong]
    if not (changes and all(changed for _, changed in changes)):
        return False
    for case, changed in changes[:_MOST_RETRIED]:
        variant = patient.inputs.variant(case, case.arguments | changed)
        if not variant or is_wrong(patient.bench.outcome(patient.code, variant)):
            return False
    return True


def trait(patient: Patient) -> Finding | None:
    """One that parts the failing inputs from the passing ones, even among variants of both."""
    verdicts = {case: is_wrong(outcome) for case, outcome in patient.outcomes.items()}
    if len(set(verdicts.values())) < 2 or not (suspects := _separating(verdicts)):
        return None
    # Traits come together in a check's inputs. Smaller inputs part them.
    passing = [case for case in verdicts if not verdicts[case]]
    for case in [*patient.wrong[:2], *patient.wrong[-2:], *passing[:2], *passing[-2:]]:
        smaller = list(patient.inputs.smaller(case))
        for arguments in smaller[:: len(smaller) // _VARIANTS + 1]:
            if variant := patient.inputs.variant(case, arguments):
                outcome = patient.bench.outcome(patient.code, variant)
                if outcome.kind != "not run":
                    verdicts[variant] = is_wrong(outcome)
    verdicts = {case: verdicts[case] for case in {c.encoded: c for c in verdicts}.values()}
    for words, having in _separating(verdicts).items():
        failed, others = sum(verdicts.values()), len(verdicts) - having
        by_chance = math.comb(having, failed) / math.comb(len(verdicts), failed)
        if words in suspects and min(failed, others) >= _LEAST_ON_EACH_SIDE and by_chance < _CHANCE:
            share = "all" if failed == having else f"{failed} of the"
            text = f"It failed on {share} {having} inputs tried in which {words}"
            return Finding("trait", f"{text}, and on none of the other {others}.")
    return None


def _separating(verdicts: dict[Case, bool]) -> dict[str, int]:
    """The traits of every failing input and few others, each with how many have it. Best first."""
    traits = {case: list(_traits(case.arguments)) for case in verdicts}
    counts = Counter(itertools.chain(*traits.values()))
    failing = [traits[case] for case in verdicts if verdicts[case]]
    shared = [words for words in failing[0] if all(words in each for each in failing)]
    telling = [words for words in shared if len(failing) >= _LEAST_SHARE * counts[words]]
    return {words: counts[words] for words in sorted(telling, key=counts.__getitem__)}


def _traits(arguments: Arguments) -> Iterator[str]:
    """All that hold, the plainest first."""
    numeric = {f"`{n}`": np.asarray(v) for n, v in arguments.items() if number_kind(v)}
    arrays = {name: value for name, value in numeric.items() if value.ndim}
    counts = {n: int(v) for n, v in numeric.items() if not v.ndim and v.dtype.kind != "f"}
    found: dict[str, Any] = {
        f"`{n}` is {v}": True for n, v in arguments.items() if isinstance(v, bool)
    }
    for name, array in arrays.items():
        row = "row" if array.ndim > 1 else "item"
        found[f"{name} is empty"] = not array.size
        found[f"{name} has one {row}"] = len(array) == 1
        found[f"{name} has more than one {row}"] = len(array) > 1
        if array.ndim == 2:
            rows, columns = array.shape
            found[f"{name} has one column"] = columns == 1
            found[f"{name} has more than one column"] = columns > 1
            found[f"{name} has more than two columns"] = columns > 2
            found[f"{name} does not have exactly two columns"] = columns != 2
            found[f"{name} is {'' if rows == columns else 'not '}square"] = True
    for (a, first), (b, second) in itertools.combinations(arrays.items(), 2):
        found[f"{a} and {b} are {'' if len(first) == len(second) else 'not '}equally long"] = True
    for name, count in counts.items():
        found[f"{name} is {count}"] = count in (0, 1)
        found[f"{name} is more than 1"] = count > 1
        for other, array in arrays.items():
            found[f"{name} is the length of {other}"] = count == len(array)
            if array.dtype.kind != "f" and array.ndim == 1:
                found[f"some value below {name} is absent from {other}"] = len(set(array)) < count
        for other, total in counts.items():
            found[f"{name} does not divide {other}"] = count > 0 and total % count
        found[f"{name} is {'odd' if count % 2 else 'even'}"] = True
    for name, value in numeric.items():
        found[f"{name} is not 0"] = not value.ndim and value != 0
        found[f"{name} is not 1"] = not value.ndim and value != 1
        found[f"{name} {'holds a negative number' if value.ndim else 'is negative'}"] = (
            value < 0
        ).any()
    for name, array in arrays.items():
        distinct = len(np.unique(array, axis=0))
        found[f"{name} holds no positive number"] = not (array > 0).any()
        found[f"{name} holds a 0"] = (array == 0).any()
        found[f"all of {name} is the same"] = distinct == 1
        found[f"{name} holds the same {'row' if array.ndim > 1 else 'value'} twice"] = (
            distinct < len(array)
        )
        found[f"{name} is not in ascending order"] = array.ndim == 1 and (np.diff(array) < 0).any()
    return (words for words, holds in found.items() if holds)
