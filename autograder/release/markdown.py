"""A handout's text: its author's Markdown, the tail generated below it, and both as a web page.

The page needs no network, since browsers set its MathML themselves.
"""

import base64
import html
import mimetypes
import re
from decimal import Decimal
from typing import Any

from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from msgspec.structs import asdict

from autograder.course import Assignment
from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.release import template
from autograder.student.scorecard import points_by_question

MARKER = "<!-- Everything below is written by `autograder generate`. -->"
_IMAGE = re.compile(r"(!\[(?:[^\[\]]|\[[^\]]*\])*\]\()([^):\s]+)")

# The converter lacks \dots, takes a whole number as an argument where TeX takes one digit,
# and sets the index of an accented letter beneath it.
_SPELLINGS = {
    r"\\dots(?![a-z])": r"\\ldots",
    r"(\\[dt]?frac|\\binom) *(\d) *(\d)": r"\1{\2}{\3}",
    r"([_^]|\\sqrt *)(\d)": r"\1{\2}",
    r"(\\(hat|bar|tilde|vec)( +\w|\{\w\}))(?=[_^])": r"\1{}",
}


def source(assignment: Assignment, name: str) -> str:
    """A text file of the assignment; empty if there is none."""
    path = assignment.root / "assignments" / assignment.name / name
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeDecodeError:
        raise UserError(f"{path}: save this file as UTF-8") from None


def handout(assignment: Assignment) -> str:
    """handout.md with a fresh tail."""
    written = source(assignment, "handout.md").partition(MARKER)[0].strip()
    return f"{written or f'# {assignment.settings.title}'}\n\n{MARKER}\n\n{_tail(assignment)}"


def standalone(assignment: Assignment) -> str:
    """The same with its pictures inside, so that it can be read anywhere."""

    def embed(image: re.Match[str]) -> str:
        folder = assignment.root / "assignments" / assignment.name
        path = (folder / image[2]).resolve()
        if not path.is_file() or path.is_relative_to(assignment.root / "solutions"):
            raise UserError(f"{folder / 'handout.md'} shows {image[2]}, which is not in its folder")
        data = base64.b64encode(path.read_bytes()).decode()
        return f"{image[1]}data:{mimetypes.guess_type(path)[0]};base64,{data}"

    return _IMAGE.sub(embed, handout(assignment).replace(f"{MARKER}\n\n", ""))


def _tail(assignment: Assignment) -> str:
    public = points_by_question(assignment.public_checks)
    hidden = points_by_question(assignment.hidden_checks)
    rows = [_row(f"`{name}`", public[name], hidden[name]) for name in assignment.outline.points]
    rows.append(_row("**All**", sum(public.values(), Decimal(0)), sum(hidden.values(), Decimal(0))))
    rules, forbidden = assignment.rules, ""
    if rules.forbidden:
        forbidden = "\nThese would do the work for you, so a question that calls one earns nothing:"
        forbidden += "\n" + ", ".join(f"`{name}`" for name in rules.forbidden) + "."
    libraries = dict.fromkeys(["NumPy", "SciPy", "Matplotlib", "pandas", *rules.allowed])
    return template(
        "tail.md",
        name=assignment.name,
        first=next(iter(assignment.references)),
        rows="\n".join(rows),
        libraries=", ".join(libraries),
        forbidden=forbidden,
        **{key: f"{value:g}" for key, value in asdict(assignment.settings.limits).items()},
    )


def _row(label: str, public: Decimal, hidden: Decimal) -> str:
    return f"| {' | '.join([label, *map(format_points, (public, hidden, public + hidden))])} |"


def parser() -> MarkdownIt:
    markdown = MarkdownIt().enable("table")
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]  # an embedded SVG too
    return markdown.use(dollarmath_plugin, renderer=_formula, double_inline=True)


def render(title: str, markdown: str) -> str:
    return template("handout.html", title=html.escape(title), body=parser().render(markdown))


def _formula(tex: str, options: dict[str, Any]) -> str:
    for pattern, replacement in _SPELLINGS.items():
        tex = re.sub(pattern, replacement, tex)
    try:
        return tex2mathml(tex, as_block=options["display_mode"])
    except MathError:
        return f"<code>{html.escape(tex)}</code>"
