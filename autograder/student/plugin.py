"""Plain `pytest` in a handout's folder. Its conftest.py imports the hook below."""

from pathlib import Path

import pytest

from autograder.data.errors import UserError
from autograder.student import layout


def pytest_configure(config: pytest.Config) -> None:
    if config.option.help:
        return
    try:
        _add_checks(config, layout.FOLDER)
    except (UserError, OSError) as error:
        raise pytest.UsageError(str(error)) from None


def _add_checks(config: pytest.Config, folder: Path) -> None:
    layout.require_packages()
    from autograder.worker.spawn import Spawner

    files = layout.own_files(folder)
    spawner = Spawner(reuse=True)
    config.add_cleanup(spawner.close)
    # Workers import their libraries while this process imports its own.
    code = b"".join(data for name, data in files.items() if name.endswith(layout.CODE))
    spawner.prepare(["scipy"] if b"from scipy" in code or b"import scipy" in code else [])
    spawner.prepare(["matplotlib"] if b"ax." in code else [])

    from autograder.student.items import Checks
    from autograder.student.practice import Practice

    chosen = _take_named_file(config, folder, files)
    _, card = Practice.in_folder(folder, spawner).select(files, chosen)
    config.pluginmanager.register(Checks(card, {folder / layout.PUBLIC: True}))


def _take_named_file(config: pytest.Config, folder: Path, files: dict[str, bytes]) -> str | None:
    """`pytest perceptron.py` means to check that file, and never to import it."""
    work = {folder / name: name for name in files if not Path(name).name.startswith("test_")}
    for position, argument in enumerate(config.args):
        if name := work.get(Path(argument).resolve()):
            config.args[position] = str(folder / layout.PUBLIC)
            return name
    return None
