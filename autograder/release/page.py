"""A handout as one web page that needs no network: browsers set its MathML themselves."""

import html
import re
from typing import Any

from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

# The converter lacks \dots, takes a whole number as an argument where TeX takes one digit,
# and sets the index of an accented letter beneath it.
_SPELLINGS = {
    r"\\dots(?![a-z])": r"\\ldots",
    r"(\\[dt]?frac|\\binom) *(\d) *(\d)": r"\1{\2}{\3}",
    r"([_^]|\\sqrt *)(\d)": r"\1{\2}",
    r"(\\(hat|bar|tilde|vec)( +\w|\{\w\}))(?=[_^])": r"\1{}",
}
_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 17px/1.55 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 1rem }}
h2 {{ margin-top: 2.2rem; border-bottom: 1px solid #ddd }}
h3 {{ margin-bottom: 0 }}
img {{ max-width: 100% }}
code {{ font-size: .88em; background: #f3f4f6; padding: .1em .25em; border-radius: 4px }}
pre, table, .math.block {{ display: block; overflow-x: auto; overflow-y: hidden }}
pre {{ background: #f3f4f6; padding: .7em }}
table {{ border-collapse: collapse; margin: 1em 0 }}
th, td {{ padding: .25em .7em; border-bottom: 1px solid #ddd; text-align: left }}
math {{ font-size: 1.08em }}
.math.block {{ padding: .3em 0 }}
</style>
{body}</html>
"""


def parser() -> MarkdownIt:
    markdown = MarkdownIt().enable("table")
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]  # an embedded SVG too
    return markdown.use(dollarmath_plugin, renderer=_formula, double_inline=True)


def render(title: str, markdown: str) -> str:
    return _PAGE.format(title=html.escape(title), body=parser().render(markdown))


def _formula(tex: str, options: dict[str, Any]) -> str:
    for pattern, replacement in _SPELLINGS.items():
        tex = re.sub(pattern, replacement, tex)
    try:
        return tex2mathml(tex, as_block=options["display_mode"])
    except MathError:
        return f"<code>{html.escape(tex)}</code>"
