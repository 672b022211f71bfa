"""Run notebooks one after another in a real kernel, which pays for its imports once."""

import os
from contextlib import contextmanager

from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from lab import CLEAR

NO_ERROR_SHOWN = """
from ipywidgets.widgets.widget import _instances
for widget in list(_instances.values()):
    if scheduler := getattr(widget, "_scheduler", None):
        assert not scheduler.status.error, scheduler.status.error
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
