"""A notebook on a student's screen, with a live kernel. It sends what the real editors send."""

import itertools
import os
from contextlib import closing

import nbformat
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from tests.student.desk import PYTHON

LAB, VS_CODE, CLASSIC = "JupyterLab", "VS Code", "classic Notebook"
LAB_THAT_SAVES = "JupyterLab with ipylab"


def open_notebook(path, editor=LAB):
    return closing(Screen(path, editor))


class Screen:
    def __init__(self, path, editor):
        self.path, self.editor = path, editor
        self.notebook = nbformat.read(path, 4)
        self.session_name = path  # what Jupyter tells a new kernel
        self._numbers, self._deleted = itertools.count(), []
        self._start()

    def cell(self, text):
        """The first code cell that holds the text."""
        return next(c for c in self.notebook.cells if c.cell_type == "code" and text in c.source)

    def add(self, source, below):
        cell = nbformat.v4.new_code_cell(source, id=f"new-{next(self._numbers)}")
        self.notebook.cells.insert(self.notebook.cells.index(below) + 1, cell)
        return cell

    def delete(self, cell):
        self.notebook.cells.remove(cell)
        self._deleted.append(cell.id)

    def save(self, name=None):
        self.path = self.path.with_name(name or self.path.name)
        nbformat.write(self.notebook, self.path)

    def run(self, cell, source=None):
        """Run it, with this source if one is given. Returns what it shows."""
        cell.source = cell.source if source is None else source
        metadata = {"cellId": cell.id, "deletedCells": self._deleted}
        if self.editor == VS_CODE:
            metadata = {"cellId": f"vscode-notebook-cell:work#{cell.id}"}
        self._deleted, cell.outputs, cell.execution_count = [], [], None
        self._execute(cell, {} if self.editor == CLASSIC else metadata)
        return "".join(
            each.get("text") or each.get("data", {}).get("text/plain") or each.get("ename", "")
            for each in cell.outputs
        )

    def check(self, question):
        return self.run(self.cell(f'grader.check("{question}")'))

    def hand_in(self):
        return self.run(self.cell("hand_in()"))

    def restart(self):
        self.close()
        self._start()

    def close(self):
        self._client.stop_channels()
        self._kernel.shutdown_kernel()

    def _start(self):
        """A new kernel, in which the cell that makes `grader` has been run."""
        environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
        environment["IPYTHONDIR"] = str(self.path.parent / ".ipython")
        if self.editor != VS_CODE:
            environment["JPY_SESSION_NAME"] = str(self.session_name)
        self._kernel = KernelManager()
        argv = [PYTHON, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        self._kernel._kernel_spec = KernelSpec(argv=argv)
        self._kernel.start_kernel(cwd=self.path.parent, env=environment)
        self._client = self._kernel.client()
        self._client.start_channels()
        self._client.wait_for_ready(timeout=120)
        if self.editor == VS_CODE:
            self._client.execute_interactive(
                f"__vsc_ipynb_file__ = {str(self.path)!r}", silent=True
            )
        if self.editor == LAB:  # no save will come, so don't wait long
            hurry = "__import__('autograder.student.editor').student.editor._SAVE_SECONDS = 0"
            self._client.execute_interactive(hurry, silent=True)
        self.run(self.cell("otter.Notebook()"))

    def _execute(self, cell, metadata):
        content = {"code": cell.source, "silent": False, "stop_on_error": False}
        request = self._client.session.msg("execute_request", content, metadata=metadata)
        self._client.shell_channel.send(request)
        while True:
            message = self._client.get_iopub_msg(timeout=120)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            if kind in ("stream", "display_data", "execute_result", "error"):
                cell.outputs.append(nbformat.v4.output_from_msg(message))
            elif kind == "comm_msg" and "docmanager:save" in str(content):
                if self.editor == LAB_THAT_SAVES:
                    self.save()
            elif kind == "execute_input":
                count = content["execution_count"]
            elif content.get("execution_state") == "idle":
                cell.execution_count = count  # as in JupyterLab, only once it has finished
                return
