"""A handout's text: its author's Markdown, the tail generated below it, and both as a web page.

The page needs no network, since browsers set its MathML themselves.
"""

import base64
import html
import mimetypes
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from msgspec.structs import asdict

from autograder.course import Assignment, skeleton
from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.release import template
from autograder.student.scorecard import points_by_question

MARKER = "<!-- Everything below is written by `autograder generate`. -->"
_VARIABLES = """

Your file is run from the top, and a variable is read as it stands at its check, so you may use its
name again afterwards. If an earlier answer is wrong, a right step from it still earns its points
when you are graded.
One statement may take {0.statement_seconds:g} s, and all of them {0.file_seconds:g} s."""
_IMAGE = re.compile(r"(!\[(?:[^\[\]]|\[[^\]]*\])*\]\()([^):\s]+)")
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
    return f"{written or f'# {assignment.settings.title}'}\n\n{MARKER}\n\n{tail(assignment)}"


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


def tail(assignment: Assignment) -> str:
    public = points_by_question(assignment.public_checks)
    hidden = points_by_question(assignment.hidden_checks)
    rows = [_row(f"`{name}`", public[name], hidden[name]) for name in assignment.outline.points]
    rows.append(_row("**All**", sum(public.values(), Decimal(0)), sum(hidden.values(), Decimal(0))))
    rules, forbidden = assignment.rules, ""
    if rules.forbidden:
        forbidden = "\nThese would do the work for you, so a question that calls one earns nothing:"
        forbidden += "\n" + ", ".join(f"`{name}`" for name in rules.forbidden) + "."
    libraries = dict.fromkeys(["NumPy", "SciPy", "Matplotlib", "pandas", *rules.allowed])
    limits = assignment.settings.limits
    ways = "hand_in_notebook.md" if skeleton.is_notebook(assignment) else "hand_in_either.md"
    return template(
        "tail.md",
        name=assignment.name,
        ways=template(ways, name=assignment.name, first=next(iter(assignment.brief.questions))),
        variables=_VARIABLES.format(limits) if assignment.brief.variables else "",
        rows="\n".join(rows),
        libraries=", ".join(libraries),
        forbidden=forbidden,
        **{key: f"{value:g}" for key, value in asdict(limits).items()},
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
