"""A handout's text: its author's Markdown, the tail generated below it, and both as a web page.

The page needs no network, since browsers set its MathML themselves.
"""

import base64
import html
import mimetypes
import re
from decimal import Decimal

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from msgspec.structs import asdict

from autograder.course import Assignment, skeleton
from autograder.course.written import GENERATED, authors_part
from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.release import template
from autograder.reports.maths import formula
from autograder.student.scorecard import points_by_question

_BY_HAND = """

A person marks {}, for {} more, which makes {} in all."""
_VARIABLES = """

Your file is run from the top, and a variable is read as it stands at its check, so you may use its
name again afterwards. If an earlier answer is wrong, a right step from it still earns its points
when you are graded.
One statement may take {0.statement_seconds:g} s, and all of them {0.file_seconds:g} s."""
_IMAGE = re.compile(r"(!\[(?:[^\[\]]|\[[^\]]*\])*\]\()([^):\s]+)")


def source(assignment: Assignment, name: str) -> str:
    """A text file of the assignment; empty if there is none."""
    path = assignment.root / "assignments" / assignment.name / name
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeDecodeError:
        raise UserError(f"{path}: save this file as UTF-8") from None


def handout(assignment: Assignment) -> str:
    """handout.md with a fresh tail."""
    written = authors_part(source(assignment, "handout.md"))
    return f"{written or f'# {assignment.settings.title}'}\n\n{GENERATED}\n\n{tail(assignment)}"


def standalone(assignment: Assignment) -> str:
    """The same with its pictures inside, so that it can be read anywhere."""

    def embed(image: re.Match[str]) -> str:
        folder = assignment.root / "assignments" / assignment.name
        path = (folder / image[2]).resolve()
        if not path.is_file() or path.is_relative_to(assignment.root / "solutions"):
            raise UserError(f"{folder / 'handout.md'} shows {image[2]}, which is not in its folder")
        data = base64.b64encode(path.read_bytes()).decode()
        return f"{image[1]}data:{mimetypes.guess_type(path)[0]};base64,{data}"

    return _IMAGE.sub(embed, handout(assignment).replace(f"{GENERATED}\n\n", ""))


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
    analysis = source(assignment, "analysis/text.md") + "\n" if assignment.has_analysis else ""
    first = next(iter(assignment.brief.questions), "")
    ways = ways if first else "hand_in_written.md"
    return analysis + template(
        "tail.md",
        by_hand=_by_hand(assignment),
        name=assignment.name,
        ways=template(ways, name=assignment.name, first=first),
        variables=_VARIABLES.format(limits) if assignment.brief.variables else "",
        rows="\n".join(rows),
        libraries=", ".join(libraries),
        forbidden=forbidden,
        **{key: f"{value:g}" for key, value in asdict(limits).items()},
    )


def _by_hand(assignment: Assignment) -> str:
    outline = assignment.outline
    if not outline.written:
        return ""
    each = ", ".join(f"`{name}` ({format_points(n)})" for name, n in outline.written.items())
    more = sum(outline.written.values(), Decimal(0))
    return _BY_HAND.format(each, format_points(more), format_points(outline.maximum + more))


def _row(label: str, public: Decimal, hidden: Decimal) -> str:
    return f"| {' | '.join([label, *map(format_points, (public, hidden, public + hidden))])} |"


def parser() -> MarkdownIt:
    markdown = MarkdownIt().enable("table")
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]  # an embedded SVG too
    return markdown.use(dollarmath_plugin, renderer=formula, double_inline=True)


def render(title: str, markdown: str) -> str:
    return template("handout.html", title=html.escape(title), body=parser().render(markdown))
