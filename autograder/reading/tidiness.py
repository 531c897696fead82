"""Whether code looks unable to change anything outside its own module."""

import dis
import re
from collections.abc import Iterable
from types import CodeType

_CALM_PACKAGES = {
    *("numpy", "scipy", "matplotlib", "math", "cmath", "itertools", "functools", "operator"),
    *("collections", "copy", "typing", "fractions", "random", "statistics", "__future__"),
}
_STATEFUL = re.compile(
    r"set(attr|err|bufsize|_printoptions|_bit_generator)|delattr|getattr|exec|eval|vars|globals"
    r"|open|save|tofile|dump|memmap|rc|style|__(?!init__|name__|doc__|module__|qualname__)"
)
_ATTRIBUTE_CHANGES = {dis.opmap["STORE_ATTR"], dis.opmap["DELETE_ATTR"]}


def is_tidy(codes: Iterable[CodeType], packages: Iterable[str]) -> bool:
    return _CALM_PACKAGES.issuperset(packages) and all(map(_is_tidy, codes))


def _is_tidy(code: CodeType) -> bool:
    return (
        not any(map(_STATEFUL.match, code.co_names))
        and _ATTRIBUTE_CHANGES.isdisjoint(code.co_code[::2])
        and all(_is_tidy(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    )
