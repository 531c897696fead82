"""What an assignment allows a submission to do."""

from typing import Annotated

from msgspec import Meta, Struct

MIN_MEMORY_MB = 128
Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    call_seconds: Seconds = 2.0  # of CPU time
    question_seconds: Seconds = 6.0  # for all the calls of one question
    follow_through_seconds: Seconds = 50.0  # once a submission has used this, no second run starts
    memory_mb: Annotated[int, Meta(ge=MIN_MEMORY_MB)] = 384  # beyond what the loaded libraries take


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    forbidden: tuple[str, ...] = ()  # dotted names, such as "numpy.polyfit"
    allowed: tuple[str, ...] = ()  # packages besides those that are always allowed


ALWAYS_ALLOWED = ("numpy", "scipy", "matplotlib", "mpl_toolkits", "pylab")
