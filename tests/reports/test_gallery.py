import pytest

from autograder.authoring import picture
from autograder.course import find_course
from autograder.course.planning import make_plan
from autograder.grading.gallery import Gallery


@pytest.fixture
def half(graded):
    question = make_plan(find_course(graded.course).assignment("twice")).questions[1]
    return question.cases[0]


def test_equal_answers_are_drawn_once(half):
    drawn = []
    gallery = Gallery([picture("half")(lambda ax, got: drawn.append(ax.plot([0, got])))])
    first, other, again = (gallery.draw(half, got) for got in (1, 5, 1))
    assert first == again != other and len(drawn) == 2


def test_a_picture_owes_nothing_to_the_one_before(half):
    def paint(ax, got):
        if got < 0:
            ax.figure.suptitle("left over")
            ax.set_yscale("log")
            raise ValueError
        ax.plot([0, got])

    alone, after = (Gallery([picture("half")(paint)]) for _ in range(2))
    expected = alone.draw(half, 1)
    assert after.draw(half, -1) == b""
    assert after.draw(half, 1) == expected and expected.startswith(b"\x89PNG")
