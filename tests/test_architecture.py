import ast
from collections import Counter

import pytest

import autograder
from tests.support import ROOT

LAYERS = [*autograder.LAYERS, "pytest_plugin", "__main__"]
PACKAGE = ROOT / "autograder"


def imported_layers(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("autograder."))


@pytest.mark.parametrize("part", sorted({path.stem for path in PACKAGE.glob("[!_]*")}))
def test_imports_run_one_way(part):
    allowed = LAYERS[: LAYERS.index(part) + 1]
    for file in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        assert set(imported_layers(file)) <= set(allowed), file


def test_no_two_classes_share_a_name():
    nodes = (node for file in PACKAGE.rglob("*.py") for node in ast.parse(file.read_bytes()).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
