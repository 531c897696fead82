"""Turn an exception in submitted code into a plain report."""

import errno
import re
import traceback
from collections.abc import Iterable
from types import FrameType, ModuleType
from typing import NoReturn

from msgspec.structs import replace

from autograder.data.codec import TooLarge
from autograder.data.messages import MAX_NAME, Fault, clip
from autograder.data.program import FILENAME_PREFIX

_MAX_CLASSES = 30
_REFUSED_KEYWORD = re.compile(
    r"(\w+)\(\) (?:takes no keyword|got an unexpected keyword argument '(\w+)')"
)


class Forbidden(BaseException):
    """Submitted code called something that the course does not allow."""

    def __init__(self, name: str) -> None:
        self.name = name


class Interrupted(BaseException):
    """A top-level statement has used up its time."""


def refuse(*_args: object, **_kwargs: object) -> NoReturn:
    """As the sandbox does."""
    raise PermissionError(errno.EPERM, "Operation not permitted")


def describe(error: BaseException) -> Fault:
    builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    fault = locate(
        Fault(builtin.__name__, classes=classes_of(error)), traceback.walk_tb(error.__traceback__)
    )
    is_torchs = type(error) is RuntimeError and "DefaultCPUAllocator" in str(error.args[:1])
    if isinstance(error, MemoryError) or is_torchs:
        traceback.clear_frames(error.__traceback__)
        return replace(fault, cause="memory")
    if isinstance(error, TooLarge):
        return replace(fault, cause="size")
    if isinstance(error, Interrupted):
        return replace(fault, cause="timeout")
    if isinstance(error, Forbidden):
        return replace(fault, cause="forbidden", name=error.name)
    if isinstance(error, PermissionError):
        fault = replace(fault, cause="blocked")
    elif isinstance(error, OSError) and error.errno in (errno.EFBIG, errno.ENOMEM):
        fault = replace(fault, cause="disk" if error.errno == errno.EFBIG else "memory")
    elif isinstance(error, (NameError, ModuleNotFoundError)):
        fault = replace(fault, name=clip(str(error.name or ""), MAX_NAME))
    elif isinstance(error, (AttributeError, ImportError)):
        fault = replace(fault, name=clip(_absent_attribute(error), MAX_NAME))
    elif isinstance(error, TypeError):
        fault = replace(fault, name=clip(_refused_keyword(error), MAX_NAME))
    return replace(fault, message=clip(traceback.format_exception_only(error)[-1].strip()))


def classes_of(value: object) -> tuple[str, ...]:
    names = [f"{kind.__module__}.{kind.__name__}" for kind in type(value).__mro__]
    return tuple(clip(name, MAX_NAME) for name in names[:_MAX_CLASSES])


def _absent_attribute(error: AttributeError | ImportError) -> str:
    """Its dotted name, such as `math.fma` or `builtins.float.from_number`."""
    if isinstance(error, ImportError):
        quoted = re.match(r"cannot import name '(\w+)'", str(error.msg))
        return f"{error.name}.{quoted[1]}" if quoted else ""
    if isinstance(error.obj, ModuleType):
        return f"{vars(error.obj).get('__name__')}.{error.name}"
    kind = error.obj if isinstance(error.obj, type) else type(error.obj)
    return f"{kind.__module__}.{kind.__name__}.{error.name}"


def _refused_keyword(error: TypeError) -> str:
    """Such as `correlation:method`. A function that takes no keywords names none: `replace:`."""
    text = error.args[0] if error.args and isinstance(error.args[0], str) else ""
    found = _REFUSED_KEYWORD.search(text[: 2 * MAX_NAME])
    return f"{found[1]}:{found[2] or ''}" if found else ""


def locate(fault: Fault, frames: Iterable[tuple[FrameType, int]]) -> Fault:
    """Place the fault at the last of these frames that runs submitted code."""
    for frame, line in reversed(list(frames)):
        if (source := source_of(frame)) >= 0:
            function = clip(frame.f_code.co_name, MAX_NAME)
            return replace(fault, source=source, line=line or 0, function=function)
    return fault


def source_of(frame: FrameType) -> int:
    """The index of the submitted source that the frame runs, or -1."""
    prefix, _, source = frame.f_code.co_filename.rpartition(FILENAME_PREFIX)
    return int(source) if not prefix and source.isdecimal() else -1
