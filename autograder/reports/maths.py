"""TeX as MathML, which browsers set themselves."""

import html
import re
from collections.abc import Iterator
from typing import Any

from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml

_TEX_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|[{}]")

# The converter lacks \dots, takes a whole number as an argument where TeX takes one digit,
# and sets the index of an accented letter beneath it.
_SPELLINGS = {
    r"\\dots(?![a-z])": r"\\ldots",
    r"(\\[dt]?frac|\\binom) *(\d) *(\d)": r"\1{\2}{\3}",
    r"([_^]|\\sqrt *)(\d)": r"\1{\2}",
    r"(\\(hat|bar|tilde|vec)( +\w|\{\w\}))(?=[_^])": r"\1{}",
}
# Its hat and its bar are so small that they look alike.
_ACCENTS = {
    r'accent="true"(>\s*<mi>.</mi>\s*<mo stretchy="false">)ˆ': r'accent="false"\1^',
    ">ˉ<": ">‾<",
}


def formula(tex: str, options: dict[str, Any]) -> str:
    for pattern, replacement in _SPELLINGS.items():
        tex = re.sub(pattern, replacement, tex)
    is_block = options["display_mode"]
    parts = _parts(tex) if is_block else [tex]
    try:
        mathml = "".join(tex2mathml(part, is_block) for part in parts)
    except MathError:
        return f"<code>{html.escape(tex)}</code>"
    for pattern, replacement in _ACCENTS.items():
        mathml = re.sub(pattern, replacement, mathml)
    # A browser would stretch a norm's first bar, and not the one that bears the exponent.
    return mathml if r"\left\|" in tex else mathml.replace("<mo>‖", '<mo stretchy="false">‖')


def _parts(tex: str) -> Iterator[str]:
    """A formula cut at each wide space outside any group, so that a narrow page can wrap it."""
    start = depth = 0
    for token in _TEX_TOKEN.finditer(tex):
        depth += (token[0] in ("{", r"\left", r"\begin")) - (token[0] in ("}", r"\right", r"\end"))
        if token[0] in (r"\quad", r"\qquad") and not depth and r"\\" not in tex:
            yield tex[start : token.start()]
            start = token.end()
    yield tex[start:]
