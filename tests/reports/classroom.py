"""A small course with markers in all that is hidden, and an invented class that echoes them."""

import html
import re

from autograder.workflow.diagnose import diagnose_class
from autograder.workflow.grade import GradeRequest, grade_class
from tests.gradebook.term import Term, write

INPUT, ANSWER, SOURCE = "86753091", "173506182", "SECRET_SOURCE"  # the answer is twice the input
MARKUP = "<img src=x onerror=alert(1)>"
ENDS_SCRIPT = "</script><!--<script>"
RIGHT = "def double(a):\n    return 2 * a\n\n\ndef half(a):\n    return a / 2\n"
FILES = {
    "assignments/{}/settings.toml": 'title = "Twice and half"\n',
    "assignments/{}/public.py": '''from autograder.authoring import Wrong, check


def equal(got, expected):
    if got == -13:
        raise KeyError(expected)
    if got != expected:
        raise Wrong(f"{got} is not {expected}", "Mind the `sign`." if got == -expected else "")


@check("double", points=2, judge=equal)
def three():
    """Doubles three."""
    return dict(a=3)


@check("double", points=2, judge=equal)
def five():
    """Doubles five."""
    return dict(a=5)


@check("half", points=2)
def four():
    """Halves four."""
    return dict(a=4)
''',
    "solutions/{}/reference.py": f"{RIGHT}# {SOURCE}\n",
    "solutions/{}/hidden.py": f'''from public import equal

from autograder.authoring import check


@check("double", points=3, judge=equal)
def large():
    """Doubles a large number."""
    return dict(a={INPUT})  # {SOURCE}


@check("half", points=1, judge=lambda got: equal(got, 1))
def unfair():
    """Halves two."""
    return dict(a=2)
''',
    "solutions/{}/mistakes.py": f'''from autograder.authoring import mistake


@mistake("double")
def squares(a):
    """You square it."""
    return a * a  # {SOURCE}
''',
}
PICTURES = """from autograder.authoring import picture


@picture("half")
def on_a_line(ax, got, expected):
    ax.plot([got, expected], "o")
"""


def doubling(body):
    """Most of the class also gets the hidden check of `half` wrong."""
    return f"def double(a):\n    {body}\n\n\ndef half(a):\n    return 2\n"


WORK = {
    "right": RIGHT,
    "square1": doubling("return a * a"),
    "square2": doubling("return a ** 2"),
    "negative": doubling("return -2 * a"),
    **{f"triple{n}": doubling("return 3 * a") for n in range(6)},
    "echo": doubling("print(a, 2 * a); return [a, 2 * a]"),
    "raises": doubling("raise type(f'E{a}', (KeyError,), {})(a, 2 * a)"),
    "renames": doubling("exec(compile(f'def f{a}(): g{a}\\nf{a}()', f'{a}.py', 'exec'))"),
    "imports": doubling("__import__(f'module{a}')"),
    "faulty": doubling("return -13 if a > 100 else 2 * a"),
    "faulty2": doubling("return -13"),
    "flat": RIGHT.replace("    ", ""),
    "forgot": RIGHT.replace("2 * a", "math.prod([2, a])").replace("a / 2", "math.ldexp(a, -1)"),
    "types1": doubling("return len(a)"),
    "types2": doubling("return a + ''"),
    "long/main.py": "from aid import tripled\n"
    + doubling("a += 0\n    " * 40 + "return tripled(a)"),
    "long/aid.py": "def tripled(a):\n    return a * 3 + 1\n",
    "long/rows.csv": "1,2\n" * 900,
    "drawn": RIGHT.replace("a / 2", "a / 4"),
    f"markup/{MARKUP}.py": doubling(f"raise ValueError({MARKUP!r})"),
    "unfinished": "def half(a):\n    return a / 2\n",
    "unparsed": RIGHT.replace("a / 2", "(a / 2"),
    "skeleton": "def double(a):\n    pass\n\n\ndef half(a):\n    pass\n",
    "refused/work.zip": "PK\x03\x04 cut short",
    "Alex Kim": RIGHT,
}
NAMES = {"right": "Zoë Park", "markup": MARKUP + ENDS_SCRIPT, "ak1": "Alex Kim", "ak2": "Alex Kim"}
NAMES |= {"flat": "Łukasz Yıldız", "forgot": "Søren O’Brien", "long": "Đào Müller-Weiß"}
NAMES["a#b%20?"] = "Odd Id"
IDS = sorted({name.split("/")[0] for name in WORK} - {"Alex Kim"} | {"absent", *NAMES})
ROSTER = "student,name\n" + "".join(f"{id_},{NAMES.get(id_, '')}\n" for id_ in IDS)


class Classroom(Term):
    @classmethod
    def invent(cls, root):
        room = cls(root)
        write(room.course, {"course.toml": 'title = "Sums"\n', "solutions/seed.txt": "seed"})
        for name in ("twice", "again"):
            write(room.course, {path.format(name): text for path, text in FILES.items()})
        write(room.course, {"solutions/twice/pictures.py": PICTURES})
        room.update("again", room.download({"right": RIGHT}), room.sheet(ROSTER))
        room.update("twice", room.download(WORK))
        return room

    def update(self, name="again", submissions=None, roster=None):
        """By default it runs nothing, since `again` has no grader fault to try again."""
        options = dict(submissions=submissions, roster=roster, course=self.course, jobs=1)
        summary = grade_class(request := GradeRequest(assignment=name, out=self.out, **options))
        diagnose_class(request, summary.book)
        return summary

    def path(self, student, audience="feedback", name="twice"):
        return self.out / audience / name / f"{student}.html"

    def text(self, *page, **options):
        source = self.path(*page, **options).read_text(encoding="utf-8").partition("<body>")[2]
        return " ".join(html.unescape(re.sub("<[^>]*>", "", source)).split())

    def pages(self):
        return {path: path.read_bytes() for path in self.out.rglob("*.html")}
