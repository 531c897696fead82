"""Students' Markdown, HTML, code and pictures as HTML that can neither run nor load anything.

A picture, SVG included, is only ever an `img` with a `data:` address, where browsers run no script.
"""

import base64
import functools
import re
from collections.abc import Iterable
from typing import Any

import nh3
import pygments
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.data.written import Block
from autograder.reports.maths import formula

_TAGS = """b blockquote br caption code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li mark
    ol p pre s small span strong sub sup table tbody td tfoot th thead tr u ul"""
_MATHML = """math menclose mfrac mi mmultiscripts mn mo mover mroot mrow mspace msqrt mstyle msub
    msubsup msup mtable mtd mtext mtr munder munderover"""
_MATHML_ATTRIBUTES = {
    "accent",
    "display",
    "displaystyle",
    "linethickness",
    "mathvariant",
    "stretchy",
}
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=]*")
_SVG = re.compile(r"(?is)<svg\b(?:(?!<svg\b).)*?</svg>")
_TEX_BRACKETS = re.compile(r"(?s)(`[^`]*`)|(?<!\\)\\\((.{1,500}?)\\\)|(?<!\\)\\\[(.{1,2000}?)\\\]")
# A comment, a tag with a value, or a bare one that we know. Not what lies in `a<b and c>d`.
_MEANT_AS_HTML = re.compile(
    rf"(?i)<!--|<[^=>]+=\s*[\"'#\w]|</?({'|'.join(_TAGS.split())}|a|font|center)\s*/?>"
)
_LONGEST_FORMULA, _MOST_TAGS = 2000, 20_000


def to_html(blocks: Iterable[Block]) -> Markup:
    return Markup("\n").join(map(_block, blocks))


@functools.lru_cache(maxsize=16)  # an answer is on both the student's page and the staff's
def from_markdown(text: str) -> Markup:
    text = _TEX_BRACKETS.sub(lambda m: m[1] or (f"${m[2]}$" if m[2] else f"$${m[3]}$$"), text)
    return _cleaned(_parser().render(_SVG.sub(_as_picture, text)))


@functools.lru_cache(maxsize=1024)
def from_line(text: str) -> Markup:
    """A rubric item or a comment, in which `<` is only a sign."""
    return _cleaned(_parser(html=False).renderInline(text))


def _block(block: Block) -> Markup:
    kind, content = block.kind, block.content
    if kind == "markdown":
        return from_markdown(content)
    if kind == "code":
        coloured = pygments.highlight(content, PythonLexer(), HtmlFormatter(nowrap=True))
        return Markup('<pre class="code">{}</pre>').format(Markup(coloured))
    if kind == "image":
        inner = _cleaned(Markup('<img alt="A figure" src="{}">').format(content))
    elif kind == "html":
        inner = _cleaned(_SVG.sub(_as_picture, content))
    else:
        inner = Markup("<pre>{}</pre>").format(content)
    return Markup('<div class="output">{}</div>').format(inner)


def _cleaned(html: str) -> Markup:
    if html.count("<") > _MOST_TAGS:  # parsing deep nesting takes quadratic time
        return Markup("<pre>{}</pre>").format(html)
    return Markup(_cleaner().clean(html))


@functools.cache
def _cleaner() -> nh3.Cleaner:
    attributes = {"img": {"src", "alt"}, "ol": {"start"}, "*": set()}
    attributes |= dict.fromkeys(("td", "th"), {"colspan", "rowspan"})
    attributes |= dict.fromkeys(_MATHML.split(), _MATHML_ATTRIBUTES)
    return nh3.Cleaner(
        tags={*_TAGS.split(), *_MATHML.split()},
        attributes=attributes,
        url_schemes={"data"},
        attribute_filter=lambda _, name, value: (
            value if name != "src" or _PICTURE.fullmatch(value) else None
        ),
    )


@functools.cache
def _parser(html: bool = True) -> MarkdownIt:
    parser = MarkdownIt(options_update={"html": html, "breaks": not html})
    parser.enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # the cleaner decides
    parser.use(dollarmath_plugin, renderer=_formula, double_inline=True, allow_labels=False)
    parser.use(amsmath_plugin, renderer=lambda tex: _formula(tex, {"display_mode": True}))
    parser.add_render_rule("link_close", _link_end)
    parser.add_render_rule("image", _image)
    parser.add_render_rule("html_inline", _tag)
    return parser


def _tag(_: Any, tokens: list[Any], place: int, *__: Any) -> str:
    """What only looks like a tag is the student's text, which the cleaner would drop."""
    text: str = tokens[place].content
    return text if _MEANT_AS_HTML.match(text) else str(escape(text))


def _link_end(_: Any, tokens: list[Any], place: int, *__: Any) -> str:
    """A link is not one to follow, so its address is spelt out."""
    opening = next(tokens[i] for i in range(place, -1, -1) if tokens[i].type == "link_open")
    return "</a>" if opening.markup == "autolink" else f"</a> ({escape(opening.attrs['href'])})"


def _image(_: Any, tokens: list[Any], place: int, *__: Any) -> str:
    address, text = tokens[place].attrs["src"], tokens[place].content
    if _PICTURE.fullmatch(address):
        return f'<img alt="{escape(text)}" src="{address}">'
    return f"<em>[a picture that was not handed in: {escape(address[:200])}]</em>"


def _formula(tex: str, options: dict[str, Any]) -> str:
    try:
        if len(tex) <= _LONGEST_FORMULA:
            return formula(tex, options)
    except Exception:  # the converter has no one error for all that it can't read
        pass
    return f"<code>{escape(tex)}</code>"


def _as_picture(svg: re.Match[str]) -> str:
    text = svg[0] if "xmlns=" in svg[0] else f'<svg xmlns="http://www.w3.org/2000/svg"{svg[0][4:]}'
    encoded = base64.b64encode(text.encode()).decode()
    return f'<img alt="A drawing" src="data:image/svg+xml;base64,{encoded}">'
