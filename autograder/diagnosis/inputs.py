"""Inputs that nobody is graded on: a question's checks drawn again, and variants of those."""

import contextlib
import dataclasses
import inspect
import itertools
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from autograder.answers import Case, make_case
from autograder.answers.call import Arguments
from autograder.authoring.checks import parameters
from autograder.authoring.values import is_table
from autograder.course import Assignment
from autograder.course.planning import draw_cases
from autograder.course.reference_run import ReferenceRun
from autograder.data import codec
from autograder.data.errors import UserError
from autograder.marking.plan import Question, judge
from autograder.marking.spies import Spies
from autograder.worker.process import LaunchError

_SEED = "diagnosis"  # the same in every course, so that no input drawn from it tells of theirs
_DRAWS = 2
_MOST_FRESH = 40
_MOST_FRESH_IF_COSTLY = 3
_PLAIN_NUMBER = 20  # a multiple of a quarter up to this could be in anybody's input
_FEW_ATOMS = 8
_FEW_LABELS = 4
_LONGEST_STEPS = 12  # from an axis up to this long, single items are taken out

Axis = tuple[str, int]  # an argument, and one of its dimensions


class Inputs:
    """One question's. They serve every student."""

    def __init__(self, assignment: Assignment, question: Question, reference: ReferenceRun) -> None:
        self.question, self._assignment, self._reference = question, assignment, reference
        self._graded = {case.encoded for case in question.cases}

    @cached_property
    def fresh(self) -> list[Case]:
        """What the checks draw under other seeds. A fixed input is not among them."""
        drawn: dict[object, Case] = {}
        is_costly = self.question.is_costly
        for number in range(1 if is_costly else _DRAWS):
            for check, cases in self.question.by_check():
                if not check.is_test and parameters(check.function):
                    # A check may break under a seed that its author never tried.
                    with contextlib.suppress(UserError), self._assignment.blaming_author(check):
                        again = draw_cases(
                            self._assignment, check, f"{_SEED}/{number}", cases[0].public
                        )
                        drawn |= {(check.name, case.encoded): case for case in again}
        new = [case for case in drawn.values() if case.encoded not in self._graded]
        new = new[:: len(new) // _MOST_FRESH_IF_COSTLY + 1] if is_costly else new[:_MOST_FRESH]
        return list(filter(None, map(self._answered, new)))

    def variant(self, case: Case, arguments: Arguments) -> Case | None:
        """The case with these arguments, unless the reference or the judge can't take them."""
        return self._answered(make_case(self._assignment.brief, case.check, False, arguments))

    def expected(self, case: Case) -> Any:
        """Also where the case holds only a seal."""
        return self._reference.answer(case, {})[0] if case.is_sealed else case.expected

    def _answered(self, case: Case) -> Case | None:
        if not case.kind.has_expected:
            return case
        spies = Spies(case)
        try:
            answer, case = self._reference.answer(case, spies.arguments)
            case = dataclasses.replace(case, expected=answer)
            is_sound = not judge(case, answer, spies.calls).kind
        except LaunchError:
            raise
        except Exception:
            return None
        return case if is_sound and all(atom == atom for atom in atoms(answer)) else None

    # What a student may see

    def may_show(self, case: Case) -> bool:
        """Whether it holds nothing of a hidden case: no part that is fixed, and no hidden code."""
        public = self._assignment.modules.sources.get("public", ("",))[0]
        scripts = list(filter(None, [case.check.run, *case.callbacks.values()]))
        if case.encoded in self._graded or any(_file_of(each) != public for each in scripts):
            return False
        # It may have been drawn from secret data, and a closure is shown with the values it holds.
        has_closure = any("<locals>" in getattr(each, "__qualname__", "") for each in scripts)
        is_hidden = case.check not in self._assignment.public_checks
        if is_hidden and (self._has_secret_data or has_closure):
            return False
        values = [value for value in case.arguments.values() if not callable(value)]
        large = [value for value in values if len(list(atoms(value))) > _FEW_ATOMS]
        secret_atoms, secret_values = self._secrets
        is_apart = secret_values.isdisjoint(map(_likeness, large))
        return is_apart and secret_atoms.isdisjoint(atoms(values))

    @cached_property
    def _has_secret_data(self) -> bool:
        files = [path for path in self._assignment.files if path.startswith("solutions/")]
        return not all(path.endswith((".py", ".ipynb", ".toml")) for path in files)

    @cached_property
    def _secrets(self) -> tuple[set[Any], set[bytes]]:
        """The telling numbers and strings, and the whole arguments, that only hidden cases have."""
        public, hidden = (
            [
                value
                for case in self.question.cases
                for value in case.arguments.values()
                if case.public == side and not callable(value)
            ]
            for side in (True, False)
        )
        telling = {atom for atom in set(atoms(hidden)) - set(atoms(public)) if not _is_plain(atom)}
        known = set(map(codec.encode, public))
        return telling, {_likeness(value) for value in hidden if codec.encode(value) not in known}

    # Smaller inputs

    def smaller(self, case: Case) -> Iterator[Arguments]:
        """Its arguments with items taken out or a count lowered, the largest step first."""
        steps = itertools.chain(self._shortened(case.arguments), _lowered(case.arguments))
        return filter(self._is_like_the_checks, steps)

    def _shortened(self, arguments: Arguments) -> Iterator[Arguments]:
        sizes = _sizes(arguments)
        for group in sorted(self._axis_groups, key=lambda group: -sizes.get(group[0], 0)):
            items = list(range(size := sizes.get(group[0], 0)))
            halves = [items[: size // 2], items[size // 2 :], items[::2]] if size > 2 else []
            width = -(-size // _LONGEST_STEPS) or 1
            rests = [items[:i] + items[i + width :] for i in reversed(items[::width])]
            for kept in filter(None, halves + rests):
                shorter = dict(arguments)
                for name, axis in group:
                    value = shorter[name]
                    is_array = isinstance(value, np.ndarray)
                    shorter[name] = value.take(kept, axis) if is_array else [value[i] for i in kept]
                yield shorter

    @cached_property
    def _known(self) -> list[Arguments]:
        return [case.arguments for case in [*self.question.cases, *self.fresh]]

    @cached_property
    def _axis_groups(self) -> list[list[Axis]]:
        """Axes that are equally long in every case, such as the rows of X and of y."""
        sizes, groups = list(map(_sizes, self._known)), defaultdict(list)
        for axis in dict.fromkeys(itertools.chain(*sizes)):
            groups[tuple(each.get(axis) for each in sizes)].append(axis)
        return list(groups.values())

    def _is_like_the_checks(self, arguments: Arguments) -> bool:
        """No check states what input is allowed. So keep what holds in all, such as k <= n."""
        mine = _measures(arguments)
        gaps = self._least_gaps.items()
        return all(mine[a] - mine[b] >= gap for (a, b), gap in gaps if a in mine and b in mine)

    @cached_property
    def _least_gaps(self) -> dict[tuple[object, object], int]:
        """For measures of which one is never below the other: 1 if it is always above, or 0."""
        least: dict[tuple[object, object], int] = {}
        for measures in map(_measures, self._known):
            for a, b in itertools.permutations(measures, 2):
                least[a, b] = min(least.get((a, b), 1), measures[a] - measures[b])
        return {pair: gap for pair, gap in least.items() if gap >= 0}

    @cached_property
    def fractional(self) -> list[str]:
        """The arguments that may hold floats, as some case shows."""
        found = (
            n for each in self._known for n, value in each.items() if number_kind(value) == "f"
        )
        return list(dict.fromkeys(found))


def number_kind(value: Any) -> str:
    """For a number, or an array or flat list of them, "f" or "i". Otherwise empty."""
    is_flat = isinstance(value, list) and value and all(type(v) in (int, float) for v in value)
    if is_flat or isinstance(value, np.ndarray | np.number | int | float):
        return {"f": "f", "i": "i", "u": "i"}.get(np.asarray(value).dtype.kind, "")
    return ""


def like(original: Any, array: np.ndarray) -> Any:
    """The array, as a list or a plain number if the original was one."""
    return array if isinstance(original, np.ndarray) else array.tolist()


def atoms(value: Any) -> Iterator[Any]:
    """Every number and string in it."""
    if is_table(value) or isinstance(value, np.ndarray):
        yield from atoms(np.ravel(value).tolist())
    elif isinstance(value, dict):
        yield from atoms(list(value.items()))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from atoms(item)
    elif isinstance(value, int | float | str | bytes | np.number):
        yield value


def _likeness(value: Any) -> bytes:
    """Equal for a value and the same one shuffled or mirrored, as a check may vary a fixed one."""
    if isinstance(value, list | tuple):
        is_matrix = all(isinstance(row, list | tuple | np.ndarray) for row in value)
    else:
        is_matrix = (is_table(value) or isinstance(value, np.ndarray)) and value.ndim > 1
    if not is_matrix and len(set(atoms(value))) <= _FEW_LABELS:
        return codec.encode(value)  # unrelated vectors of labels often differ only in order
    return repr(sorted(str(atom).lstrip("-") for atom in atoms(value))).encode()


def _is_plain(atom: Any) -> bool:
    return not isinstance(atom, str | bytes) and abs(atom) <= _PLAIN_NUMBER and atom * 4 % 1 == 0


def _file_of(function: Any) -> str:
    return inspect.getfile(function) if inspect.isfunction(function) else ""


def _sizes(arguments: Arguments) -> dict[Axis, int]:
    shapes = {
        name: value.shape if isinstance(value, np.ndarray) else [len(value)]
        for name, value in arguments.items()
        if isinstance(value, np.ndarray | list)
    }
    return {(name, i): size for name, shape in shapes.items() for i, size in enumerate(shape)}


def _lowered(arguments: Arguments) -> Iterator[Arguments]:
    for name, value in arguments.items():
        if isinstance(value, int | np.integer) and value > 1:
            yield from (arguments | {name: less} for less in {int(value) // 2, int(value) - 1})


def _measures(arguments: Arguments) -> dict[Any, int]:
    """Sizes, counts, how many distinct items, and the largest index or label. And 0, 1 and 2."""
    found: dict[Any, int] = {number: number for number in range(3)} | _sizes(arguments)
    for name, value in arguments.items():
        if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype != object:
            found[name, "distinct"] = len(np.unique(value))
        if numbers := [atom for atom in atoms(value) if isinstance(atom, int | np.integer)]:
            found[name, "largest"] = int(max(numbers))
    return found
