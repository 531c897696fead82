"""Syntax errors and notebook syntax cost only the statement that they are in."""

import textwrap

import pytest

from tests.reading.samples import CELLS, CLEAN, FUNCTIONS, QUESTIONS, notebook, read, script
from tests.support import grade, lost

HEAD = "def update(w, b, x, y):\n"
BROKEN = {  # with the line of the error
    "no colon": ("def update(w, b, x, y)\n    return w, b\n", 1),
    "open bracket": (HEAD + "    w = (w + y * x\n    return w, b\n", 2),
    "extra bracket": (HEAD + "    return w), b\n", 2),
    "open quote": (HEAD + "    print('w)\n    return w, b\n", 2),
    "open docstring": (HEAD + '    """Learn.\n    return w, b\n', 2),
    "mixed tabs": (HEAD + "    w = w + x\n\treturn w, b\n", 3),
    "python 2": (HEAD + "    print 'w'\n    return w, b\n", 2),
    "half dedent": (HEAD + "    w = w + x\n  return w, b\n", 3),
    "dedented return": (HEAD + "    w = w + x\nreturn w, b\n", 3),
    "dedented line": (HEAD + "    w = w + x\nb = b + y\n    return w, b\n", 4),
    "no body": (HEAD + "    # to do\n", None),
    "stray break": (HEAD + "    break\n", 2),
    "decorated": ("@staticmethod\n" + HEAD + "    return w b\n", 3),
    "nested too deep": (HEAD + "    return " + "(" * 500 + ")" * 500 + "\n", 2),
    "too long a sum": (HEAD + "    return w" + " + w" * 20_000 + "\n", 1),
}


@pytest.mark.parametrize(("code", "line"), BROKEN.values(), ids=BROKEN)
def test_an_error_costs_its_own_function(code, line):
    text = script(update=code)
    assert lost(grade(text)) == {"update"}
    update = read({"hw.ipynb": notebook(["", text])}).answers["update"]
    assert (update.state, update.place.cell) == ("broken", 2)
    if line:
        assert update.place.line == text[: text.index(code)].count("\n") + line


@pytest.mark.parametrize(
    "junk",
    [
        "x = [1,",
        '"""',
        "'''",
        "  x = 1",
        "else:",
        ")",
        "My answer is 7.",
        "<<<<<<< HEAD",
    ],
)
def test_junk_between_functions_costs_nothing(junk):
    program = read(f"\n{junk}\n\n".join(["import numpy as np", CELLS[1], "Z = 1", CELLS[2]]))
    survivors = {name for statement in program.statements for name in statement.binds}
    assert {"np", "count_errors"} <= survivors
    assert "syntax error" in program.notes[0].text


def test_a_function_indented_by_mistake_spares_the_one_above():
    assert lost(grade(script(update=textwrap.indent(FUNCTIONS["update"], " ")))) == set()


def test_a_broken_redefinition_leaves_the_working_one():
    assert lost(grade({"hw.ipynb": notebook([*CELLS, BROKEN["open bracket"][0]])})) == set()


def test_a_broken_helper_is_named():
    program = read("def g(:\n    return 1\ndef f(): return g()", ["f"])
    assert program.broken["g"].place.line == 1


def test_thousands_of_errors_are_summed_up():
    program = read("x = (1,\n" * 3000 + CLEAN)
    assert [program.answers[name].state for name in QUESTIONS] == ["written"] * len(QUESTIONS)
    assert len(program.notes) == 11
    assert program.notes[-1].text == "Skipped 2990 more statements with syntax errors."


MAGICAL = [
    "%matplotlib inline\n!pip install seaborn \\\n  cvxopt\n%time import numpy as np\nnp.dot?",
    "%%time\n" + CELLS[1],
    "\n%%capture out\n" + CELLS[2].replace("    return", "    !echo it's\n    return"),
    "files = !ls\npip install numpy\n" + CELLS[3].replace("<= 0:", "<= (1\n        % 1):"),
    *CELLS[4:],
]


def test_notebook_syntax_in_a_script():
    result = grade("\n".join(MAGICAL))
    assert (lost(result), result.notes) == (set(), ())


def test_notebook_syntax_in_cells():
    shell = "%%bash\ndef predict(X, w, b): return 0"
    cells = [*MAGICAL[:-1], textwrap.indent(MAGICAL[-1], "  "), shell]
    assert lost(grade({"hw.ipynb": notebook(cells)})) == set()


def test_magics_keep_line_numbers():
    assert read("!a \\\n b\n%time x = 1\ndef f(): return x", ["f"]).answers["f"].place.line == 4


def test_timed_cells_in_exported_scripts():
    jupyter = f"get_ipython().run_cell_magic('time', '', {FUNCTIONS['fit']!r})\n"
    colab = "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
    colab += textwrap.indent(FUNCTIONS["update"], "# ", lambda line: True)
    assert lost(grade(script(fit=jupyter, update=colab))) == set()


@pytest.mark.parametrize("use", ["from mine import predict", "%run mine.py"])
def test_a_module_written_by_a_cell(use):
    cells = [f"%%writefile mine.py\n{CELLS[0]}{CELLS[1]}", use, CELLS[0], *CELLS[2:]]
    assert lost(grade({"hw.ipynb": notebook(cells)})) == set()
