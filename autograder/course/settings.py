"""Read `course.toml` and each assignment's `settings.toml`."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from autograder.data.errors import UserError
from autograder.data.settings import Limits, Rules

Settings = TypeVar("Settings")


class CourseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""
    rules: Rules | None = None  # in a lone course.toml, None keeps the built-in course's
    policy: dict[str, Any] = {}


class AssignmentSettings(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    number: int = 1000  # its place in the course
    limits: Limits = Limits()
    rules: Rules = Rules()  # added to the course's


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
