"""The system's own Firefox, driven over WebDriver BiDi. Playwright needs a build of its own."""

import itertools
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import websocket

from lab import HEIGHT, HOST, SCRIPT, TIMEOUT, WIDTH

PREFERENCES = {
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    # Every other host goes to a proxy that takes no calls, with no way round it.
    "network.proxy.type": 1,
    "network.proxy.socks": HOST,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "dom.events.testing.asyncClipboard": True,  # Reading it needs no click on "Paste".
}


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


def waited(find, what):
    """The first truthy result of ``find``."""
    deadline = time.monotonic() + TIMEOUT
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {TIMEOUT} s for {what}")
        time.sleep(0.1)
    return found


class Tab:
    """One tab. ``faults`` collects its errors and its requests to other hosts."""

    def __init__(self, connection):
        self._connection, self._ids, self.faults = connection, itertools.count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
        self._context = self.send("browsingContext.create", type="tab")["context"]
        size = {"width": WIDTH, "height": HEIGHT}
        self.send("browsingContext.setViewport", context=self._context, viewport=size)

    def send(self, method, **params):
        number = next(self._ids)
        self._connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv())).get("id") != number:
            event = message["params"]
            if event.get("level") == "error":
                self.faults.append(f"console: {event['text']}")
            url = event.get("request", {}).get("url", "")
            if urlsplit(url).hostname not in (None, HOST):
                self.faults.append(f"request left {HOST}: {url}")
        assert message["type"] == "success", message
        return message["result"]

    def evaluate(self, expression):
        """The value of a JavaScript expression, awaited, through JSON."""
        result = self.send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify((await ({expression})) ?? null))()",
            target={"context": self._context},
            awaitPromise=True,
        )
        assert result["type"] == "success", result["exceptionDetails"]["text"]
        return json.loads(result["result"]["value"])

    def until(self, expression):
        return waited(lambda: self.evaluate(expression), expression)

    def call(self, name, *arguments):
        """An action of lab.js."""
        return self.evaluate(f"driver.call(...{json.dumps([TIMEOUT, name, *arguments])})")

    def open_notebook(self, url):
        script = f"() => {{{SCRIPT.read_text(encoding='utf-8')}}}"
        self.send("script.addPreloadScript", functionDeclaration=script)
        self.send("browsingContext.navigate", context=self._context, url=url, wait="complete")
        self.call("attach")
        self.until("!document.querySelector('#jupyterlab-splash')")

    def drag(self, selector, *places, text=""):
        """Press at the first fraction of an element's width, and let go at the last."""
        box = self.until(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            f".find((node) => node.checkVisibility() && node.textContent.includes({text!r}))"
            "?.getBoundingClientRect()"
        )
        y = round(box["y"] + box["height"] / 2)
        first, *rest = (
            {"type": "pointerMove", "x": round(box["x"] + place * box["width"]), "y": y}
            for place in places
        )
        down, up = ({"type": name, "button": 0} for name in ("pointerDown", "pointerUp"))
        self._perform("pointer", [first, down, *rest, up])

    def click(self, text):
        self.drag(".mlw button", 0.5, text=text)

    def press(self, key):
        self._perform("key", [{"type": name, "value": key} for name in ("keyDown", "keyUp")])

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self._context, actions=[source])


@contextmanager
def firefox(profile, downloads):
    """A tab of a headless Firefox that can reach this machine only."""
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        preferences = PREFERENCES | {
            "network.proxy.socks_port": deaf.getsockname()[1],
            "browser.download.dir": str(downloads),
        }
        lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
        process = subprocess.Popen(
            [find_firefox(), *flags],
            env=os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"},
        )
        try:
            address = profile / "WebDriverBiDiServer.json"
            waited(lambda: address.exists() and address.read_text().endswith("}"), "Firefox")
            url = f"ws://{HOST}:{json.loads(address.read_text())['ws_port']}/session"
            options = {"suppress_origin": True, "http_no_proxy": [HOST]}
            with closing(websocket.create_connection(url, 2 * TIMEOUT, **options)) as connection:
                yield Tab(connection)
        finally:
            process.kill()
            process.wait()
