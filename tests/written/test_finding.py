"""Answers are found wherever students really put them, and are blank only beyond doubt."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from autograder.course import find_course
from autograder.data.written import UNSHOWN
from autograder.reading.written import find_answers
from autograder.release import skeletons
from autograder.reports.markup import from_markdown, to_html
from tests.gradebook.term import RIGHT, write
from tests.written.essays import SETTINGS, Essays, answer, cell, notebook

SAID = "Because $\\alpha < 1$."
PROMPT, PLOT = "**Question 2.** Explain, in two sentences, what you see.", "Plot it."


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    assignment = find_course(Essays(tmp_path_factory.mktemp("own")).set_up().course).assignment(
        "sums"
    )
    return assignment.brief.form, skeletons.build(assignment)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    term = Essays(tmp_path_factory.mktemp("imported")).set_up()
    more = 'code = true\n[written.double]\npoints = 1\n[aliases]\nwhy = "cell-9f"\n'
    term.edit(settings=SETTINGS + more)
    starter = notebook(
        cell("def add(a, b):\n    ...", "code"),
        *(cell(PROMPT), answer("")),
        *(cell(PLOT), answer("figure = ...", "how", "code")),
        cell("That is all."),
    )
    write(term.course, {"assignments/sums/starter.ipynb": starter})
    return find_course(term.course).assignment("sums").brief.form


def found(form, text, name="sums.ipynb", **others):
    files = {path: data.encode() for path, data in ({name: text} | others).items()}
    return {
        question: "\n".join(block.content for block in each.blocks) or each.state
        for question, each in find_answers(files, form, name).items()
    }


def edited(skeleton, change):
    cells = json.loads(skeleton)["cells"]
    change(cells, next(i for i, each in enumerate(cells) if "numgrade" in each["metadata"]))
    return notebook(*cells)


CHANGES = {
    "in place": lambda cells, i: cells[i].update(source=SAID),
    "under the placeholder": lambda cells, i: cells[i]["source"].append(f"\n\n{SAID}"),
    "moved": lambda cells, i: cells.insert(1, cells.pop(i) | {"source": SAID}),
    "copied": lambda cells, i: cells.append(cells[i] | {"source": SAID}),
    "copied twice": lambda cells, i: cells.extend([cells[i] | {"source": SAID}] * 2),
    "retyped": lambda cells, i: cells.__setitem__(i, cell(SAID)),
    "in a new cell": lambda cells, i: cells.insert(i + 1, cell(SAID)),
    "in a code cell": lambda cells, i: cells.insert(i + 1, cell(SAID, "code")),
    "in Otter's unseen end": lambda cells, i: cells[i + 1]["source"].append(f"\n{SAID}"),
    "after Otter's unseen end": lambda cells, i: cells.insert(i + 2, cell(SAID, "code")),
    "in the prompt": lambda cells, i: cells[i - 1]["source"].append(f"\n\n{SAID}"),
    "with no metadata": lambda cells, i: [
        cells[i].update(source=SAID),
        *(each.update(metadata={}) for each in cells),
    ],
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_notebooks_answer_is_found(generated, change):
    form, files = generated
    assert found(form, edited(files["sums.ipynb"], CHANGES[change])) == {
        "why": SAID,
        "how": "blank",
    }


@pytest.mark.parametrize("name", ["sums.py", "sums.ipynb"])
def test_the_skeleton_is_blank_unless_the_answer_could_be_elsewhere(generated, name):
    form, files = generated
    assert set(found(form, files[name], name).values()) == {"blank"}
    assert set(found(form, files[name], name, **{"essay.pdf": "%PDF"}).values()) == {"lost"}
    assert set(found(form, RIGHT, "sums.py").values()) == {"lost"}


def test_a_copy_of_one_answers_cell_can_answer_another_question(generated):
    def reuse(cells, place):
        cells[place]["source"] = SAID
        cells[place + 3] = cells[place] | {"source": "Thus."}

    form, files = generated
    assert found(form, edited(files["sums.ipynb"], reuse)) == {"why": SAID, "how": "Thus."}


def test_prose_outside_every_place_is_shown_to_a_marker(generated):
    form, files = generated
    at_the_end = edited(files["sums.ipynb"], lambda cells, _: cells.append(cell(SAID)))
    assert found(form, at_the_end)["why"] == "lost"
    assert found(form, f"{files['sums.py']}# {SAID}\n", "sums.py")["how"] == "lost"


@pytest.mark.parametrize(
    ("after", "typed"),
    [("b + a$?\n", f"# {SAID}"), ("END ANSWER\n", f'"""\n{SAID}\n"""'), ("END ANSWER\n", "x = 1")],
)
def test_what_is_typed_beside_a_scripts_place_is_shown_to_a_marker(generated, after, typed):
    form, files = generated
    text = files["sums.py"].replace(after, f"{after}{typed}\n", 1)
    assert found(form, text, "sums.py")["why"] == "lost"


@pytest.mark.parametrize(
    ("stray", "states"),
    [
        (cell("import os", "code"), ["blank", "blank"]),
        (cell("plt.plot(x)", "code"), ["blank", "lost"]),
        (cell("table", "code", outputs=[{"data": {"text/plain": "1"}}]), ["blank", "lost"]),
        (cell(f"# {SAID}", "code"), ["lost", "lost"]),
    ],
)
def test_a_code_cell_outside_every_place_may_be_an_answer(imported, stray, states):
    answers = found(imported, notebook(stray, answer(""), answer("", "how", "code")))
    assert [answers["why"], answers["how"]] == states


@pytest.mark.parametrize("typed", [f'r"""\n{SAID}\n"""', f"# {SAID}", SAID, f"'''{SAID}'''"])
def test_a_scripts_answer_is_found(generated, typed):
    form, files = generated
    text = files["sums.py"].replace('r"""\n*Write your answer here.*\n"""', typed, 1)
    assert found(form, text.replace("\n", "\r\n"), "sums.py") == {"why": SAID, "how": "blank"}


def test_answers_may_be_in_the_notebook_and_the_code_in_the_script(generated):
    form, files = generated
    prose = {"sums.ipynb": edited(files["sums.ipynb"], CHANGES["in place"])}
    assert found(form, files["sums.py"], "sums.py", **prose)["why"] == SAID


def test_otters_handout(imported):
    def handout(why, how):
        return notebook(
            cell("import otter\ngrader = otter.Notebook()", "code"),
            cell(RIGHT, "code"),
            *(cell(f"<!-- BEGIN QUESTION -->\n\n{PROMPT}"), cell(why)),
            cell(f"<!-- END QUESTION -->\n\n<!-- BEGIN QUESTION -->\n\n{PLOT}"),
            cell(how, "code"),
            cell("<!-- END QUESTION -->\n\nThat is all."),
            cell("## Submission\n\nMake sure you have run all cells."),
        )

    answers = found(imported, handout(SAID, "figure = 1"))
    assert answers == {"why": SAID, "how": "figure = 1", "double": RIGHT}
    blank = found(
        imported, handout("_Type your answer here, replacing this text._", "figure = ...")
    )
    assert (blank["why"], blank["how"]) == ("blank", "blank")


def test_nbgraders_handout(imported):
    def handout(why, *after_task):
        solution = {"grade_id": "cell-9f", "grade": True, "solution": True}
        task = cell(PLOT, metadata={"nbgrader": {"grade_id": "how", "task": True}})
        return notebook(cell(why, metadata={"nbgrader": solution}), task, *after_task)

    assert found(imported, handout(SAID, cell("plot()", "code")))["how"] == "plot()"
    assert found(imported, handout(SAID))["why"] == SAID
    answers = found(imported, handout("YOUR ANSWER HERE"))
    assert (answers["why"], answers["how"]) == ("blank", "lost")


def test_an_automatic_questions_code_is_its_written_answer(imported):
    assert found(imported, RIGHT, "sums.py")["double"] == "def double(a):\n    return 2 * a\n"


def test_what_a_cell_showed_is_part_of_the_answer_but_an_address_is_not(imported):
    def run(address, picture="AAAA"):
        outputs = [
            {"output_type": "stream", "name": "stderr", "text": f"warning in /tmp/{address}"},
            {"output_type": "execute_result", "data": {"text/plain": [f"<Line at {address}>"]}},
            {"output_type": "display_data", "data": {"image/png": picture, "text/plain": "x"}},
            {"output_type": "display_data", "data": {"text/html": "<table></table>"}},
        ]
        text = notebook(answer("plot()", "how", "code", outputs=outputs))
        return find_answers({"a.ipynb": text.encode()}, imported)["how"]

    assert [block.kind for block in run("0x7f001122").blocks] == ["code", "text", "image", "html"]
    assert run("0x7f001122").digest == run("0x7f998877").digest != run("0x7f001122", "BBBB").digest


@pytest.mark.parametrize(
    ("bundle", "is_told"),
    [
        ({"application/vnd.plotly.v1+json": {}}, True),
        ({"text/html": "<div></div><script>draw()</script>"}, True),
        ({"image/png": "A" * 7_000_000}, True),
        ({"application/vnd.plotly.v1+json": {}, "image/png": "AAAA"}, False),
        ({"text/html": "<table></table><script>suggest()</script>"}, False),
    ],
)
def test_the_marker_is_told_of_a_figure_that_is_not_shown(imported, bundle, is_told):
    text = notebook(answer("plot()", "how", "code", outputs=[{"data": bundle}]))
    how = find_answers({"a.ipynb": text.encode()}, imported)["how"]
    assert (UNSHOWN in how.blocks) == is_told
    others = tuple(block for block in how.blocks if block != UNSHOWN)
    assert how.digest == replace(how, blocks=others).digest  # so its mark stands


def test_pictures_come_from_attachments_and_files(imported):
    attached = {"a b.png": {"image/png": "AAAA"}}
    text = notebook(answer("![](attachment:a%20b.png) ![](b.png)", attachments=attached))
    why = find_answers({"a.ipynb": text.encode(), "b.png": b"123"}, imported)["why"]
    assert why.files == ("a.ipynb", "b.png")
    assert to_html(why.blocks).count('src="data:image/png') == 2


def test_text_that_only_looks_like_a_tag_is_shown():
    shown = from_markdown("If a<b and c>d, a List<int> is <b>so</b><font color=red>!</font>")
    assert shown == "<p>If a&lt;b and c&gt;d, a List&lt;int&gt; is <b>so</b>!</p>\n"


JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["data", "image/png", "text/html", "nbgrader"]), inner)
    ),
    max_leaves=5,
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(["source", "outputs", "attachments", "metadata"]), JUNK))
def test_a_malformed_cell_spares_the_others(imported, junk):
    text = notebook(
        answer("![](attachment:data)", "how", "code") | junk, cell(PROMPT), answer(SAID)
    )
    answers = find_answers({"a.ipynb": text.encode()}, imported)
    assert answers["why"].blocks[-1].content == SAID
    to_html(answers["how"].blocks)
