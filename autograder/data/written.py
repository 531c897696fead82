"""Written questions as a student is given them, and the answers that are found to them."""

import hashlib
import re
from typing import Literal

from msgspec import Struct

PLACEHOLDER = "*Write your answer here.*"
CODE_PLACEHOLDER = "# Write your answer here."
BEGIN, END = "# BEGIN ANSWER", "# END ANSWER"  # around an answer in a script
BLANK = "blank"  # the digest of every blank answer

# Lost: it may be somewhere in the work, so the marker is shown all of that.
AnswerState = Literal["found", "blank", "lost"]
_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{6,}")


class FormCell(Struct, frozen=True):
    """A cell of the skeleton."""

    text: str
    question: str = ""  # the written one whose prompt or answer it is
    is_answer: bool = False


class FormQuestion(Struct, frozen=True):
    prompt: str  # Markdown
    is_code: bool = False
    alias: str = ""
    names: tuple[str, ...] = ()  # if it has no place of its own: the answer is their definitions


class Form(Struct, frozen=True):
    """All that is needed to tell a student's written answers from what they were given."""

    questions: dict[str, FormQuestion] = {}
    cells: tuple[FormCell, ...] = ()
    automatic: tuple[str, ...] = ()  # the names that answer the other questions

    @property
    def places(self) -> dict[str, FormQuestion]:
        """The questions that have a place of their own in the skeleton."""
        return {name: each for name, each in self.questions.items() if not each.names}


class Block(Struct, frozen=True, array_like=True):
    """Something typed, or something that a cell showed."""

    kind: Literal["markdown", "code", "text", "html", "image"]
    content: str  # an image's is a `data:` address


UNSHOWN = Block(
    "text", "[An interactive or very large figure is not shown. Open the student's file to see it.]"
)


class WrittenAnswer(Struct, frozen=True):
    state: AnswerState
    blocks: tuple[Block, ...] = ()
    files: tuple[str, ...] = ()  # the one that holds it, then the pictures that it shows

    @property
    def digest(self) -> str:
        """Equal for answers that differ only in their spacing, or in where an object lay."""
        if not self.blocks:
            return BLANK
        essence = [_essence(block) for block in self.blocks if block != UNSHOWN]
        return hashlib.sha256(repr(essence).encode()).hexdigest()[:24]


def _essence(block: Block) -> object:
    text = _ADDRESS.sub("", block.content) if block.kind == "text" else block.content
    if block.kind == "code":
        return [line.rstrip() for line in text.split("\n") if line.strip()]
    return " ".join(text.split())
