"""What a judge and a worker say to each other. Values inside are in the codec's form."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from autograder.data.codec import WHOLE, Style
from autograder.data.program import Mode, Statement
from autograder.data.settings import Brief, Rules
from autograder.data.text import encodable

# The judge keeps what a worker reports, so each part is bounded.
MAX_TEXT, MAX_NAME, MAX_NAMES = 2000, 200, 1000
MAX_EARLY_CALLS = 50
MAX_STEPS = 20_000  # of one line; counting stops there
Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Few = Meta(max_length=MAX_NAMES)
Steps = Annotated[list[tuple[int, int, int]], Few]  # source, line, and how often it ran


def clip(text: str, length: int = MAX_TEXT) -> str:
    """As much of the text as a message can carry."""
    return encodable(text[:length])


class Fault(Struct, frozen=True):
    """An exception as a worker reports it. Student code can forge any of this."""

    builtin: Name  # the nearest built-in type
    message: Text = ""
    cause: Literal["", "forbidden", "blocked", "memory", "disk", "size", "timeout", "crash"] = ""
    name: Name = ""  # the undefined name, absent module or attribute, or forbidden call
    source: int = -1  # these three say where, in the submitted code
    line: int = 0
    function: Name = ""
    classes: Annotated[tuple[Name, ...], Few] = ()  # its own and its bases, with their modules


class Read(Struct, tag=True):
    """Read a submission without running it. The reply's value is an encoded `Program`."""

    files: dict[str, bytes]
    brief: Brief


class Open(Struct, tag=True):
    """Run top-level code. The first module is the one to run; it may import the others."""

    modules: dict[str, list[Statement]]
    data: dict[str, bytes] = {}
    rules: Rules | None = None  # None for the staff's own code
    mode: Mode = "whole"
    optional: tuple[str, ...] = ()  # as in `Reading`
    questions: tuple[str, ...] = ()
    stand_ins: dict[str, list[str] | None] = {}  # that the judge's side answers: see `StandIn`
    imitated: tuple[str, ...] = ()
    mended: tuple[str, ...] = ()  # snapshots after which the judge's side gives those names' values
    failed: dict[int, Fault] = {}  # statements, by number, that ended a worker and must not run
    announces: bool = False  # say `Running` before each statement that may take time
    counts_steps: bool = False  # some call will ask for its steps
    versions: dict[str, str] = {}  # the grader's
    named_data: dict[str, str] = {}  # as in `Program`
    sources: list[str] = []  # the text of the program's, for code that may look at its own


class Running(Struct, tag=True):
    """A top-level statement begins. This needs no reply."""

    number: int


class Opened(Struct, tag=True):
    functions: Annotated[list[Name], Few] = []  # those that the statements defined
    arrays: Annotated[list[Name], Few] = []  # top-level variables that hold one
    lost: Annotated[dict[Name, Fault], Few] = {}  # names whose statement failed
    had_failure: bool = True


# What is done with a call's target: see `worker/serve.py`.
Action = Literal[
    "call", "read", "beside", "getattr", "setattr", "getitem", "setitem", "getslice",
    "len", "iter", "next", "bool", "str", "array", "isinstance", "classes",
]  # fmt: skip


class Call(Struct, tag=True, omit_defaults=True):
    target: str | int  # a top-level name, or a handle
    arguments: bytes = b""  # (args, kwargs)
    action: Action = "call"
    snapshot: str = ""  # if given, the module's names first go back to that moment
    style: Style = WHOLE  # of the reply
    must_call: str = ""  # report whether this function of the student's was called
    through: str = ""  # a module of ours whose `call(target, args, kwargs)` makes the call
    watch: bool = False  # report whether the arguments were changed
    count: bool = False  # report the steps that Python takes
    trace: bool = False  # report its time, and which parts of the value are the arguments


class Returned(Struct, tag=True, omit_defaults=True):
    value: bytes
    changed: int | None = None  # the position of the first argument that was changed
    printed: Text = ""
    steps: Steps = []
    # From the index of a part of the value (-1 for all of it) to that of an argument.
    same: Annotated[dict[int, int], Few] = {}
    updated: Annotated[dict[int, bytes], Few] = {}  # for a test: arguments that it has changed
    has_called: bool = False
    seconds: float = 0  # of processor time


class Raised(Struct, tag=True):
    fault: Fault
    printed: Text = ""
    steps: Steps = []


class Calls(Struct, tag=True):
    """Make the first of these, and as many more as take little time and raise nothing."""

    calls: list[Call]


class Replies(Struct, tag=True):
    replies: Annotated[list[Returned | Raised], Meta(min_length=1, max_length=MAX_EARLY_CALLS)]


_FromWorker = Running | Opened | Call | Returned | Raised | Replies
Message = Read | Open | Calls | _FromWorker

HEADER = 4
_encode = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(Message).decode
unpack_from_worker = msgspec.msgpack.Decoder(_FromWorker).decode


def pack(message: Message) -> bytes:
    body = _encode(message)
    return len(body).to_bytes(HEADER, "big") + body
