"""A skeleton keeps all that says how a question is called, and nothing else."""

import re

import pytest

from autograder.course import find_course, skeleton
from autograder.course.scaffold import init_course, new_assignment
from autograder.data.errors import UserError
from autograder.data.settings import Brief
from autograder.reading import read_program

REFERENCE = """\
import abc
from functools import cache, reduce

RATE = 0.1
SECRET = 42

class _Fitted(abc.ABC):
    def fit(self, X): return SECRET
    def predict(self, X, y): return SECRET
    def _inner(self): return SECRET

class Model(_Fitted):
    @cache
    def predict(self, X): return reduce(SECRET)
    @property
    def size(self): return SECRET
    @staticmethod
    def link(z, rate=RATE): return SECRET

class Ridge(Model):
    def fit(self, X): return SECRET
"""


def skeleton_of(reference, folder):
    init_course(folder, empty=True)
    new_assignment(folder, "models")
    (folder / "solutions/models/reference.py").write_text(reference)
    check = '@check("{0}", points=1)\ndef of_{0}():\n    "Works."\n'
    checks = map(check.format, re.findall(r"(?m)^(?:def|class) ([a-zA-Z]\w*)", reference))
    imports = "from autograder.authoring import check\n"
    (folder / "assignments/models/public.py").write_text(imports + "".join(checks))
    (folder / "solutions/models/hidden.py").unlink()
    return skeleton.script(find_course(folder).assignment("models"))


def test_bases_decorators_and_defaults_are_kept(tmp_path):
    script = skeleton_of(REFERENCE, tmp_path)
    for text in ["Model(abc.ABC):", "Ridge(Model):", "@property", "@staticmethod", "RATE = 0.1"]:
        assert text in script
    for text in ["SECRET", "cache", "reduce", "_Fitted", "_inner", "(self, X, y)"]:
        assert text not in script
    assert (
        read_program({"m.py": script.encode()}, Brief("m", {"Model": (), "Ridge": ()})).status
        == "not attempted"
    )

    exec(script, names := {"__name__": "builtins"})
    with pytest.raises(NotImplementedError):
        names["Ridge"]().predict(0)


def test_a_signature_may_not_need_what_students_lack(tmp_path):
    with pytest.raises(UserError, match="reference.py, line 1: a signature names _best"):
        skeleton_of("def _best(): pass\ndef fit(rule=_best): pass\n", tmp_path)
