"""Invented submissions, built from the perceptron's reference solution."""

import ast
import json

from autograder.data.settings import Brief
from autograder.reading import read_program
from tests.support import ROOT, reference

CLEAN = reference()
SKELETON = (ROOT / "student_template/perceptron.py").read_text(encoding="utf-8")
FUNCTIONS = {
    node.name: ast.get_source_segment(CLEAN, node) + "\n"
    for node in ast.parse(CLEAN).body
    if isinstance(node, ast.FunctionDef)
}
QUESTIONS = list(FUNCTIONS)
CELLS = ["import numpy as np\n", *FUNCTIONS.values()]
ENDLESS = "while True:\n    pass\n"


def script(**functions):
    """The clean file, with some functions replaced by other code."""
    return "\n\n".join([CELLS[0], *(FUNCTIONS | functions).values()])


def notebook(cells, outputs=(), **fields):
    code = [
        {"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": list(outputs)}
        for cell in cells
    ]
    return json.dumps({"cells": code, **fields}, ensure_ascii=False).encode()


def predict_with(threshold, before="", after=""):
    """A file whose `predict` is right only if the expression `threshold` comes to zero."""
    predict = f"def predict(X, w, b):\n    return np.where(X @ w + b > {threshold}, 1, -1)\n"
    return script(predict=f"{before}\n{predict}") + f"\n{after}\n"


def read(submission, questions=QUESTIONS, **options):
    files = {"hw.py": submission.encode()} if isinstance(submission, str) else submission
    return read_program(files, Brief("hw", dict.fromkeys(questions, ()), **options))
