"""Read `course.toml` and each assignment's `settings.toml`."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from autograder.data.errors import UserError
from autograder.data.settings import Limits, Rules

Settings = TypeVar("Settings")


class CourseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""
    rules: Rules | None = None  # in a lone course.toml, None keeps the built-in course's
    policy: dict[str, Any] = {}
    analysis: bool = False  # whether assignments include their analysis, and its questions


class Written(Struct, frozen=True, forbid_unknown_fields=True):
    """A question that a person marks. Its model answer is solutions/NAME/written/QUESTION.md."""

    points: Annotated[float, Meta(ge=0, lt=1e6)]
    is_code: bool = field(default=False, name="code")  # it is answered in a code cell
    is_analysis: bool = field(default=False, name="analysis")  # asked only if the course says so


class Container(Struct, frozen=True, forbid_unknown_fields=True):
    """What Gradescope gives an autograder, as set on its page for the assignment."""

    minutes: Annotated[float, Meta(ge=1)] = 10
    cpus: Annotated[float, Meta(gt=0)] = 0.5
    memory_mb: Annotated[int, Meta(gt=0)] = 768


class AssignmentSettings(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    number: int = 1000  # its place in the course
    limits: Limits = Limits()
    rules: Rules = Rules()  # added to the course's
    gradescope: Container = Container()
    before_each_cell: str = ""  # code to run then, such as a seed
    confirmed: tuple[str, ...] = ()  # variables whose handout checks even a value that is small
    written: dict[str, Written] = {}
    aliases: dict[str, str] = {}  # by question: its name in another tool's handout


def read_settings(path: Path, kind: type[Settings]) -> Settings:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return msgspec.convert(tomllib.loads(text), kind)
    except UnicodeDecodeError:
        raise UserError(f"{path}: save this file as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None
    except msgspec.ValidationError as error:
        message = str(error).replace("$.", "")
        named = re.search(r"unknown field `(.+?)`", message) or re.search(
            r"(\w+)[]\d[]*`$", message
        )
        found = named and re.search(rf"^[^#\n]*\b{re.escape(named[1])} *[].=]", text, re.MULTILINE)
        line = text.count("\n", 0, found.start()) + 1 if found else 1
        raise UserError(f"{path}, line {line}: {message}") from None
