"""Which writers of a name give a reader its value, and which are scratch or overwritten."""

import ast
import builtins
from collections.abc import Iterable, Iterator

from autograder.reading.bindings import CODE, IMPORTS, Binding, root
from autograder.reading.module import Module
from autograder.reading.redefinitions import namesakes
from autograder.reading.steps import Step


def for_function(module: Module, chain: str, reader: Step | None, called: bool) -> Iterator[Step]:
    """What a function needs when the grader calls it, latest first."""
    name = root(chain)
    writers = list(module.writers(name))
    binders = [s for s in writers if not s.binds_only(name, {"placeholder"})]
    is_called = called and chain == name
    is_code = any(module.defines(step, name) for step in binders)
    is_code |= is_called and hasattr(builtins, name)
    original = next((step for step in reversed(binders) if not _is_incidental(step, name)), None)
    strangers = namesakes(binders[::-1], reader, module.steps) if is_called else set()

    def is_scratch(step: Step) -> bool:
        if original and reader and _is_experiment(module, name, original, reader, step):
            return True
        if module.defines(step, name):
            return step in strangers or (isinstance(step.node, ast.For) and step is not original)
        if step.bindings(name):
            # `sum = 0` and `mse = mse(y, p)` hide code that worked until then.
            if is_code and (is_called or not reader or step.index > reader.index):
                return True
            if original and _is_incidental(step, name):
                return True
        return bool(original) and step is not original and _is_trial(module, step, name, reader)

    return _until_replaced(module, chain, (step for step in writers if not is_scratch(step)))


def for_statement(module: Module, chain: str, position: int) -> Iterator[Step]:
    """What the step at `position` needs as it runs, latest first."""
    name = root(chain)
    if next(module.writers(name, position), None) or hasattr(builtins, name):
        return _until_replaced(module, chain, _until_reader(module, name, position))
    # The cells were run out of order.
    return iter([step for step in module.binders.get(name, ()) if step.index > position][:1])


def _until_reader(module: Module, name: str, position: int) -> Iterator[Step]:
    """A writer that reads the name will itself ask for those before it."""
    for step in module.writers(name, position):
        yield step
        reads = [*step.facts.now.reads, *module.graph.read_by(step)]
        if name in map(root, reads) and not module.is_imported(name):
            return


def _until_replaced(module: Module, chain: str, writers: Iterable[Step]) -> Iterator[Step]:
    name = root(chain)
    bound = replaced = False
    for step in writers:
        bindings, now = step.bindings(name), step.facts.now
        if replaced and not (bindings and _is_cheap(module, step)):
            continue  # a cheap earlier value is kept, in case its replacement fails here
        if bound and bindings and _is_other_submodule(bindings[0], chain):
            continue
        yield step
        bound |= bool(bindings)
        if name in step.facts.sure and not step.is_import:
            if name in now.reads or not now.reads or step.is_definition:
                return
            replaced = True


def _is_incidental(step: Step, name: str) -> bool:
    """A loop's variable, or a value that is set for a demonstration."""
    return step.binds_only(name, {"loop"}) or (step.is_demo and not step.binds_only(name, CODE))


def _is_experiment(module: Module, name: str, original: Step, reader: Step, step: Step) -> bool:
    """Whether the step, below the reader, replaces the value that the reader was written for."""
    now = step.facts.now
    if not original.index < reader.index < step.index:
        return False
    if name in now.binds and name in now.reads:  # `history = np.array(history)`, once it is full
        return name in reader.facts.later.commands
    if step.source == reader.source:
        return False
    if module.defines(step, name):  # `from math import sqrt`, for a later cell's own use
        return step.is_import and step.binds_only(name, {"import"}) and module.history.guess()
    # A cell that changes a constant, or an entry that it had, and runs the reader asks "what if?".
    is_what_if = (name in now.binds or bool(step.facts.strings & original.facts.strings)) and any(
        runner.source == step.source and runner.index > step.index
        for function in reader.facts.now.binds
        for runner in module.graph.runners(function)
    )
    return is_what_if and module.history.guess()


def _is_trial(module: Module, step: Step, name: str, reader: Step | None) -> bool:
    """Whether the step writes the name in trying functions out, rather than in setting up."""
    now, graph = step.facts.now, module.graph
    functions: Iterable[str] = reader.facts.now.binds if reader else ()
    if name in now.binds and name not in now.reads:
        functions = [*functions, *module.questions]
    elif name not in now.written() and not (reader and name in reader.facts.later.written()):
        return False  # a `main()` that fills a table and then uses it
    return any(step in graph.runners(function) for function in functions)


def _is_cheap(module: Module, step: Step) -> bool:
    names = set(map(root, step.facts.now.reads)) & module.binders.keys()
    plain = step.is_import or isinstance(step.node, ast.Assign | ast.AnnAssign | ast.FunctionDef)
    return plain and all(module.latest(name).kind in IMPORTS for name in names)


def _is_other_submodule(binding: Binding, chain: str) -> bool:
    """`import scipy.stats` is nothing to `scipy.optimize.minimize`."""
    wanted, imported = chain.split(".")[1:2], binding.origin.split(".")[1:2]
    return binding.kind == "submodule" and wanted not in ([], imported)
