"""A case, and the plainest kind of answer to one: what a call returns. The others build on it."""

import inspect
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from autograder.answers import junk
from autograder.answers.pasting import Draw, Snippet
from autograder.answers.showing import show
from autograder.authoring.checks import Check, Function
from autograder.authoring.state import State, has_drawn, seed_generators
from autograder.data import codec
from autograder.data.memory import Memory
from autograder.data.messages import Call
from autograder.worker.client import Worker

Arguments = dict[str, Any]
_MEMORY_BYTES = 2 << 20


@dataclass(frozen=True, eq=False)
class Case:
    """One set of inputs from a check, with the reference's answer."""

    check: Check
    kind: "AnswerKind"
    public: bool
    parameters: tuple[str, ...]  # those that the question takes by position
    arguments: Arguments
    state: State  # of its callbacks, before their first call
    expected: Any = None
    others: tuple[str, ...] = ()  # the other questions that its script names
    libraries: tuple[str, ...] = ()  # as in `Brief`
    seals: bool = False  # its `expected` would give the answer away, so a seal takes its place
    data_paths: frozenset[str] = frozenset()  # where its script found plain data in the reference
    draw: Draw | None = None  # only a graded case has one, since it shows the check's own code

    @property
    def is_sealed(self) -> bool:
        return self.seals and self.expected is not None

    @property
    def is_preview(self) -> bool:
        """A public test with no points. As a rule a hidden one does all that it does, and more."""
        return self.public and self.check.is_test and not self.check.points

    def follows(self, other: "Case") -> bool:
        """Whether it is meant to see what this earlier case of its question leaves behind."""
        return other.public if self.public else not other.is_preview

    @property
    def packages(self) -> tuple[str, ...]:
        """Those that a worker needs for it, even if the student's code imports none."""
        return *self.kind.packages, *self.libraries

    @cached_property
    def is_one_call(self) -> bool:
        """Its whole exchange with a worker is `call` and the reply."""
        return type(self.kind) is AnswerKind and not (self.callbacks or self.check.loop_free)

    @cached_property
    def _asking(self) -> Call:
        style = replace(self.kind.style, tables=bool(self.libraries) or self.check.is_test)
        return Call("", style=style, must_call=self.check.calls, watch=self.check.unchanged)

    def call(self, target: str) -> Call:
        return replace(self._asking, target=target, arguments=self.encoded)

    def begin(self, worker: Worker, snapshot: str) -> None:
        size = len(self.encoded) + self.kind.passed_bytes
        worker.begin_case(size, replace(self._asking, snapshot=snapshot), self.data_paths)

    def split(self, arguments: Arguments) -> tuple[list[Any], Arguments]:
        """Pass by position up to the first parameter left out, so that names may differ."""
        leading = list(itertools.takewhile(arguments.__contains__, self.passed))
        keywords = {name: value for name, value in arguments.items() if name not in leading}
        return [arguments[name] for name in leading], keywords

    @property
    def passed(self) -> tuple[str, ...]:
        """The parameters that the check supplies, rather than the kind of answer."""
        return self.parameters[len(self.kind.supplies) :]

    def written_in(self, snippet: Snippet) -> dict[str, str]:
        """What to write for each argument, once the snippet has defined it."""
        return snippet.inputs(self.arguments, len(self.encoded), self.check, self.draw)

    @cached_property
    def callbacks(self) -> dict[str, Function]:
        return {name: value for name, value in self.arguments.items() if callable(value)}

    @cached_property
    def signatures(self) -> dict[str, inspect.Signature]:
        """Those of its callbacks."""
        return {name: _signature(function) for name, function in self.callbacks.items()}

    def rewind(self) -> None:
        """So that its callbacks and its script do the same for every student."""
        if self.callbacks or self.check.run:
            self.state.restore()
            seed_generators()

    def may_have_moved(self) -> bool:
        """Since it was rewound."""
        return self.state.may_have_changed() or has_drawn()

    @cached_property
    def encoded(self) -> bytes:
        return codec.encode(self.split(self.arguments))

    @cached_property
    def memory(self) -> Memory:
        """The outcomes of answers that have been judged, and the replies of its callbacks."""
        return Memory(_MEMORY_BYTES)


def _signature(function: Function) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:  # such as `max`, or `np.exp`
        return inspect.signature(lambda *args, **kwargs: None)


class AnswerKind:
    packages: tuple[str, ...] = ()  # that a worker needs for it
    through = ""  # as in `Call`
    supplies: dict[str, str] = {}  # leading parameters, each with Python that would make its value
    is_costly = False  # so checks with the same arguments share one answer
    has_expected = True  # otherwise it is judged against its inputs alone
    names_arguments = True  # the position of an argument tells which parameter it is
    names_wrong_part = False  # it has no hidden input, so the wrong column can always be named
    needs_worker = False  # to get the reference's answer
    style = codec.WHOLE
    passed_bytes = 0  # of inputs that it makes itself

    def expect(self, find: Callable[[str], Any], case: Case, arguments: Arguments) -> Any:
        """The answer, worked out in this process. `find` gives a name's value in the reference."""
        reference = find(case.check.question)
        signature = inspect.signature(reference)
        signature.bind_partial(**arguments)  # a misspelt name says more than the one it lacks
        signature.bind(*self.supplies, **arguments)
        return reference(**arguments) if self.has_expected else None

    def fetch(self, worker: Worker, target: str, case: Case, arguments: Arguments) -> bytes:
        """The answer of a worker's function, encoded. It may raise `Threw`, `Ended` or `Wrong`."""
        encoded = worker.encode(case.split(arguments)) if case.callbacks else case.encoded
        return worker.fetch(Call(target, encoded, through=self.through)).value

    def encode(self, answer: Any) -> bytes:
        return codec.encode(answer)

    def decode(self, data: bytes) -> Any:
        """It may raise `Malformed`."""
        return codec.decode(data)

    def show_call(self, case: Case) -> str:
        """Python that repeats the case, to be pasted and run."""
        snippet = Snippet([case.check.question, *self.supplies])
        snippet.lines += map(" = ".join, self.supplies.items())
        leading, keywords = case.split(case.written_in(snippet))
        written = [*self.supplies, *leading, *map("=".join, keywords.items())]
        last = f"{case.check.question}({', '.join(written)})"
        return snippet.ending_in(snippet.seeded(last) if case.callbacks else last)

    def junk(self, case: Case) -> Iterator[tuple[str, Any]]:
        """Answers that no judge should be broken by, each with its name."""
        return junk.like(None if case.is_sealed else case.expected)

    def takes_any_value(self, case: Case) -> bool:
        """Whether all the judging is done while the answer is fetched."""
        return False

    def lazy_answers(self, cases: list[Case]) -> Iterator[tuple[str, list[Any]]]:
        """Ways to answer that take no work: each one's name, and its answers to the cases."""
        constants: list[Any] = [None, 0, 1, [], *(case.expected for case in cases)]
        for value in constants:
            yield f"always returning {show(value, 8)}", [value] * len(cases)
        for name in cases[0].passed:
            echoes = [None if name in c.callbacks else c.arguments.get(name) for c in cases]
            yield f"returning {name} as it came", echoes
        for number in (0, 1, -1):
            filled = [junk.filled(case.expected, number) for case in cases]
            yield f"the right shape, filled with {number},", filled
