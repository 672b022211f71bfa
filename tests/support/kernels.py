"""Run notebooks one after another in a real kernel, which pays for its imports once."""

import ast
import os
from contextlib import contextmanager

from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from lab import CLEAR

NO_ERROR_SHOWN = """
from mlwidgets.runtime.scheduler import _living
for scheduler in list(_living):
    assert scheduler.closed or not scheduler.status.error, scheduler.status.error
"""


@contextmanager
def open_kernel(home):
    """Yields ``run(cells, folder)``, which fails on an error, on stderr, or on a widget's error."""
    manager, client = start_new_kernel(env=os.environ | {"IPYTHONDIR": str(home)})

    def run(cells, folder):
        # The reset removes __spec__, without which multiprocessing cannot start a process.
        enter = f"{CLEAR}\n__spec__ = None\n__import__('os').chdir({str(folder)!r})"
        cells = [new_code_cell(enter), *cells, new_code_cell(NO_ERROR_SHOWN)]
        runner = NotebookClient(new_notebook(cells=cells), manager, store_widget_state=False)
        runner.kc, runner.timeout = client, 300
        outputs = [output for cell in runner.execute().cells for output in cell.get("outputs", [])]
        stderr = "".join(output.text for output in outputs if output.get("name") == "stderr")
        assert not stderr, stderr

    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


class Kernel:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder

    def run(self, code, cell=None, value="None"):
        """The reply, with the cell's ``outputs`` and the ``value`` of an expression after it."""
        content = {"code": code, "silent": False, "user_expressions": {"value": value}}
        request = self.client.session.msg(
            "execute_request", content | {"stop_on_error": False}, metadata={"cellId": cell}
        )
        self.client.shell_channel.send(request)
        outputs = []
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if message["content"].get("execution_state") == "idle":
                return self.reply_to(request) | {"outputs": outputs}
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                outputs.append(message["content"])

    def reply_to(self, request):
        """A kernel that was slow to start still owes replies to repeated greetings."""
        while True:
            reply = self.client.get_shell_msg(timeout=120)
            if reply["parent_header"]["msg_id"] == request["header"]["msg_id"]:
                return reply["content"]

    def ok(self, code, cell=None):
        reply = self.run(code, cell)
        assert reply["status"] == "ok", reply["outputs"]
        assert not [output for output in reply["outputs"] if output.get("name") == "stderr"]
        return reply

    def value(self, expression):
        found = self.run("pass", value=expression)["user_expressions"]["value"]
        assert found["status"] == "ok", found["evalue"]
        return ast.literal_eval(found["data"]["text/plain"])

    def completed(self, text, after=""):
        """The line as each offer would leave it."""
        reply = self.client.complete(text + after, len(text), reply=True, timeout=120)["content"]
        return [text[: reply["cursor_start"]] + match + after for match in reply["matches"]]


@contextmanager
def talking_kernel(folder):
    """A kernel that is sent cells one by one, with their ids."""
    manager, client = start_new_kernel(cwd=folder, env=os.environ | {"IPYTHONDIR": str(folder)})
    try:
        yield Kernel(client, folder)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
