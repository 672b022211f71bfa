"""A real Jupyter server and a real browser, for tests, benchmarks and screenshots.

with open_lab() as lab:
    output = lab.run("import mlwidgets as mlw; mlw.explore()")
    lab.settle()
    lab.shot(output, "explorer.png")
"""

import ast
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

HOST = "127.0.0.1"
TIMEOUT = 90  # seconds
WIDTH, HEIGHT = 1150, 1400
SCRIPT = Path(__file__).with_suffix(".js")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}",
]
# JupyterLab may start the kernel's debugger after a reload, which would write to stderr.
QUIET_DEBUGGER = {"PYDEVD_DISABLE_FILE_VALIDATION": "1"}
NO_OFFERS = {"MLWIDGETS_AUTOSAVE": "0"}  # One explorer's tuning must not show in the next.
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
    "extensionmanager-extension/plugin": {"enabled": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
    "cell-toolbar-extension/plugin": {"showToolbar": False},
}
# Voilà's own page, less its links to an icon font on another host.
VOILA_PAGE = """{% extends "voila/templates/lab/index.html.j2" %}{% block notebook_css %}
{% for line in super().splitlines() if "fontawesome-free@" not in line %}{{ line | safe }}
{% endfor %}{% endblock %}"""
NOT_FOUND = "model not found"
HAS_WIDGETS = "bool(__import__('comm').get_comm_manager().comms)"
CLEAR = """
import ipywidgets
for value in list(globals().values()):
    if isinstance(value, ipywidgets.Widget):
        value.close()
ipywidgets.Widget.close_all()
if "mlwidgets" in get_ipython().extension_manager.loaded:
    get_ipython().extension_manager.unload_extension("mlwidgets")
get_ipython().run_line_magic("reset", "-f")
"""


class KernelError(Exception):
    """Code raised in the kernel."""


def sync_playwright():
    """Imported late: tests that need only a kernel also run where Playwright is not installed."""
    from playwright.sync_api import sync_playwright

    return sync_playwright()


def find_chromium():
    """The executable named by MLWIDGETS_CHROMIUM, on PATH or installed by Playwright, or None."""
    names = [os.environ.get("MLWIDGETS_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    if found := next(filter(None, map(shutil.which, filter(None, names))), None):
        return found
    with sync_playwright() as playwright:
        return shutil.which(playwright.chromium.executable_path)


@contextmanager
def chromium():
    """A headless browser that can reach this machine only."""
    path = find_chromium()
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield browser


def watched_page(browser, **options):
    """A new page, and the list that collects its errors and its requests to other hosts."""
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, **options)
    page.set_default_timeout(TIMEOUT * 1000)
    faults = []

    def requested(request):
        if urlsplit(request.url).hostname not in (None, HOST):
            faults.append(f"request left {HOST}: {request.url}")

    def logged(message):
        if message.type == "error":
            faults.append(f"console: {message.text} {message.location['url']}")

    page.on("request", requested)
    page.on("websocket", requested)
    page.on("console", logged)
    page.on("pageerror", lambda error: faults.append(f"page: {error.stack or error}"))
    return page, faults


class Server:
    """``app`` (lab, notebook, classic or voila) run by ``python``, in a private folder ``root``."""

    def __init__(self, app="lab", python=sys.executable):
        self.app, self.python = app, str(python)
        self.token = secrets.token_hex(16)

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="mlwidgets-", ignore_cleanup_errors=True)
        home = Path(self._folder.name)
        self.root, self.log = home / "root", home / "server.log"
        self.root.mkdir()
        for plugin, values in SETTINGS.items():
            path = home / "JUPYTERLAB_SETTINGS_DIR/@jupyterlab" / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))
        template = home / "JUPYTER_DATA_DIR/voila/templates/offline"
        template.mkdir(parents=True)
        (template / "conf.json").write_text('{"base_template": "lab"}')
        (template / "index.html.j2").write_text(VOILA_PAGE)
        private = [f"JUPYTER_{name}_DIR" for name in ("CONFIG", "DATA", "RUNTIME")]
        private += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"]
        private += ["MLWIDGETS_STATE_DIR"]
        with socket.create_server((HOST, 0)) as free:
            self.port = free.getsockname()[1]
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                [self.python, "-m", *self._arguments(), f"--port={self.port}", "--no-browser"],
                cwd=self.root,
                env=os.environ
                | QUIET_DEBUGGER
                | NO_OFFERS
                | {name: str(home / name) for name in private},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self._wait()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self._process.terminate()
        try:
            self._process.wait(20)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._folder.cleanup()

    def _arguments(self):
        if self.app == "voila":
            # Notebook's extension for JupyterLab cannot start in Voilà, and logs an error.
            deny = "--VoilaConfiguration.extension_denylist=@jupyter-notebook/lab-extension"
            return [
                "voila",
                f"--Voila.ip={HOST}",
                f"--token={self.token}",
                "--template=offline",
                deny,
            ]
        if self.app == "classic":
            options = ["port_retries=0", f"token={self.token}", "enable_mathjax=False"]
            options = [f"--NotebookApp.{option}" for option in options]
            return ["notebook", f"--ip={HOST}", "--allow-root", *options]
        module, app = {"lab": ("jupyterlab", "Lab"), "notebook": ("notebook", "JupyterNotebook")}[
            self.app
        ]
        return [
            module,
            f"--ip={HOST}",
            "--allow-root",
            "--ServerApp.port_retries=0",
            f"--ServerApp.extra_static_paths={self.root}",
            f"--IdentityProvider.token={self.token}",
            f"--{app}App.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]

    def _wait(self):
        deadline = time.monotonic() + TIMEOUT
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, self.port)) == 0:
                    return
            time.sleep(0.1)
        raise RuntimeError(f"{self.app} did not start:\n{self.log.read_text()}")

    def notebook(self, *sources):
        """Write a new notebook with these code cells, and return the address that opens it."""
        import nbformat.v4 as nb

        name = f"notebook{len(list(self.root.glob('*.ipynb')))}.ipynb"
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nb.new_code_cell(source) for source in sources or [""]]
        document = nb.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        (self.root / name).write_text(nb.writes(document), encoding="utf-8")
        route = {"lab": "lab/tree", "voila": "voila/render"}.get(self.app, "notebooks")
        return f"http://{HOST}:{self.port}/{route}/{name}?token={self.token}"


class Lab:
    """A new notebook open in JupyterLab or Notebook. ``options`` go to ``new_page``."""

    OUTPUTS = ".jp-Notebook .jp-Cell", ".jp-Cell-outputArea"

    def __init__(self, browser, server, **options):
        self.server = server
        self.page, self._faults = watched_page(browser, **options)

    def __enter__(self):
        self.page.add_init_script(path=SCRIPT)
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(self.server.notebook())
        self._attach()
        self.width(WIDTH)
        return self

    def __exit__(self, *error):
        self.page.context.close()

    def _call(self, name, *arguments):
        return self.page.evaluate("(call) => driver.call(...call)", [TIMEOUT, name, *arguments])

    def _attach(self):
        self._call("attach")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    @staticmethod
    def _checked(reply):
        if reply["status"] != "ok":
            trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(reply.get("traceback", [])))
            raise KernelError(f"{reply.get('ename')}: {reply.get('evalue')}\n{trace}")
        return reply

    def run(self, code):
        """Run ``code`` in a new cell, and return its output area."""
        index, reply = self._call("run", code)
        self._checked(reply)
        output = self.page.locator(self.OUTPUTS[0]).nth(index).locator(self.OUTPUTS[1])
        output.evaluate("(node) => node.scrollIntoView({block: 'start'})")
        return output

    def exec(self, code):
        """Run statements in the kernel, with no cell."""
        self._checked(self._call("execute", code, {}))

    def eval(self, expression):
        """The value of ``expression`` in the kernel, through JSON. Arrays come back as lists."""
        wrapped = f"__import__('json').dumps(({expression}), default=lambda v: v.tolist())"
        reply = self._checked(self._call("execute", "", {"value": wrapped}))
        value = self._checked(reply["user_expressions"]["value"])
        return json.loads(ast.literal_eval(value["data"]["text/plain"]))

    def until(self, expression, timeout=30):
        """Wait for ``expression`` to be truthy in the kernel, and return it."""
        deadline = time.monotonic() + timeout
        while not (value := self.eval(expression)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{expression} is still {value!r} after {timeout} s")
            self.page.wait_for_timeout(50)
        return value

    def settle(self):
        """Wait until the kernel is idle and silent, and no widget is loading or busy."""
        self._call("settle")

    def _points(self, locator, *fractions):
        locator.scroll_into_view_if_needed()
        box = locator.bounding_box()
        return [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in fractions]

    def drag(self, locator, start, end, steps=8):
        """Drag between two points, given as fractions of the box from its top left corner."""
        first, last = self._points(locator, start, end)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        self.page.mouse.move(*last, steps=steps)
        self.page.mouse.up()

    def click_at(self, locator, x, y):
        """Click at fractions of the box from its top left corner."""
        self.page.mouse.click(*self._points(locator, (x, y))[0])

    def theme(self, name):
        """Switch to the "light" or "dark" theme."""
        self._call("theme", f"JupyterLab {name.title()}")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def width(self, pixels):
        """Resize the window so that a cell's output is about this wide."""
        margin = self.page.viewport_size["width"] - self._call("width")
        self.page.set_viewport_size({"width": round(pixels + margin), "height": HEIGHT})
        self.settle()

    def shot(self, locator, path):
        """Save a picture of an element once the page has settled."""
        self.settle()
        locator.screenshot(path=path)

    def reload(self, trusted=True):
        """Save the notebook and load the page again. The kernel lives on."""
        self._call("save")
        if not trusted:  # any change on disk voids the signature
            path = self.server.root / self._call("path")
            path.write_text(path.read_text("utf-8").replace("import ", "import  ", 1), "utf-8")
        earlier = len(self._faults)
        self._load_again()
        # JupyterLab polls 2 s for a model, and gives up on any that arrives in its last pause.
        if self.page.get_by_text(NOT_FOUND).count() and self.eval(HAS_WIDGETS):
            self._faults[earlier:] = [f for f in self._faults[earlier:] if NOT_FOUND not in f]
            self._load_again()

    def _load_again(self):
        self.page.reload()
        self._attach()
        self.settle()

    def reopen(self):
        """Save the notebook, close its tab and open it again. The kernel lives on."""
        self._call("reopen")
        self.settle()

    def restart(self):
        """Start a new kernel."""
        self._call("restart")

    def faults(self):
        """Take the page's errors, outside requests and the kernel's stderr since the last call."""
        self.exec("")
        taken, self._faults[:] = self._faults[:], []
        return taken

    def reset(self):
        """Back to an empty notebook and namespace, in the light theme at the usual width."""
        self.page.mouse.up()
        self.page.mouse.move(0, 0)
        self._call("clear")
        self.exec(CLEAR)
        self.theme("light")
        self.width(WIDTH)
        self.faults()


@contextmanager
def open_lab(app="lab", python=sys.executable, **options):
    """A server, a browser and a notebook in one step."""
    with (
        chromium() as browser,
        Server(app, python) as server,
        Lab(browser, server, **options) as lab,
    ):
        yield lab


if __name__ == "__main__":
    sys.exit(0 if find_chromium() else "Chromium was not found.")
