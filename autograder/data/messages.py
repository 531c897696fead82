"""What a judge and a worker say to each other. Values inside are in the codec's form."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from autograder.data.program import Statement
from autograder.data.settings import Rules

# The judge keeps what a worker reports, so each part is bounded.
MAX_TEXT, MAX_NAME, MAX_NAMES = 2000, 200, 1000
Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Few = Meta(max_length=MAX_NAMES)


def clip(text: str, length: int = MAX_TEXT) -> str:
    """As much of the text as a message can carry."""
    return text[:length].encode(errors="replace").decode()


class Fault(Struct, frozen=True):
    """An exception as a worker reports it. Student code can forge any of this."""

    builtin: Name  # the nearest built-in type
    message: Text = ""
    cause: Literal["", "forbidden", "blocked", "memory", "disk", "size"] = ""
    name: Name = ""  # the undefined name, absent module or forbidden call
    source: int = -1  # these three say where, in the submitted code
    line: int = 0
    function: Name = ""


class Read(Struct, tag=True):
    """Load a submission without running it. The answer's value is an encoded `Program`."""

    files: dict[str, bytes]
    questions: list[str]
    provided: dict[str, bytes]
    others: dict[str, list[str]]


class Open(Struct, tag=True):
    """Run the statements that one question needs."""

    modules: dict[str, list[Statement]]
    data: dict[str, bytes] = {}
    rules: Rules | None = None  # None for the staff's own code
    questions: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()  # questions that the judge's side will answer


class Opened(Struct, tag=True):
    functions: Annotated[list[Name], Few]  # those that the statements defined
    arrays: Annotated[list[Name], Few]  # top-level variables that hold one
    lost: Annotated[dict[Name, Fault], Few]  # names whose statement failed


class Call(Struct, tag=True):
    target: str | int  # a function's name, or a handle
    arguments: bytes = b""  # (args, kwargs)
    attribute: str = ""  # if given, read this attribute of the target instead of calling it
    watch: bool = False  # report whether the arguments were changed
    draws: bool = False  # put axes first, and answer with what was drawn on them


class Returned(Struct, tag=True):
    value: bytes
    changed: int | None = None  # the position of the first argument that was changed
    printed: Text = ""


class Raised(Struct, tag=True):
    fault: Fault
    printed: Text = ""


Message = Read | Open | Opened | Call | Returned | Raised

HEADER = 4
_encode = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(Message).decode
unpack_from_worker = msgspec.msgpack.Decoder(Opened | Call | Returned | Raised).decode


def pack(message: Message) -> bytes:
    body = _encode(message)
    return len(body).to_bytes(HEADER, "big") + body
