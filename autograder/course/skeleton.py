"""Build a student's skeleton from what may be shown. Nothing is ever cut out of a solution."""

import ast
import textwrap

from autograder.course.assignment import Assignment


def imports(assignment: Assignment) -> str:
    """NumPy and the assignment's own helper modules. The reference's imports could be hints."""
    helpers = [path.removesuffix(".py") for path in assignment.provided if path.endswith(".py")]
    lines = [f"import {helper}" for helper in helpers if helper.isidentifier()]
    return "\n".join(["import numpy as np", *lines])


def stubs(assignment: Assignment) -> dict[str, str]:
    """Each question's signature and docstring, with a body that reads as "not attempted"."""
    tree = ast.parse(assignment.folder.sources["reference"][1])
    return {
        node.name: _stub(node)
        for node in tree.body
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name in assignment.references
    }


def script(assignment: Assignment) -> str:
    heading = f'"""{assignment.settings.title}. Replace each `raise NotImplementedError`."""'
    return (
        "\n\n\n".join([f"{heading}\n\n{imports(assignment)}", *stubs(assignment).values()]) + "\n"
    )


def _stub(node: ast.FunctionDef | ast.ClassDef) -> str:
    text = ast.get_docstring(node)
    body = [f'"""{text}{chr(10) * (chr(10) in text)}"""'.replace("\\", "\\\\")] if text else []
    if isinstance(node, ast.FunctionDef):
        # Students get no annotations: they would only be more to read and to import.
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        head = f"def {node.name}({ast.unparse(node.args)}):"
        body.append("raise NotImplementedError")
    else:
        head = f"class {node.name}:"
        body += [
            f"\n{_stub(method)}"
            for method in node.body
            if isinstance(method, ast.FunctionDef)
            and (method.name.startswith("__") or not method.name.startswith("_"))
        ]
    return "\n".join([head, textwrap.indent("\n".join(body), "    ")])
