"""Drives headless Chromium over its DevTools pipe, on local files only."""
import base64
import contextlib
import fcntl
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

FLAGS = ["--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--no-first-run",
         "--disable-dev-shm-usage", "--disable-background-networking", "--disable-component-update",
         "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars"]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39,
             "ArrowDown": 40}


class Page:
    def __init__(self, commands, replies):
        self.commands, self.replies, self.pending = commands, replies, b""
        self.events, self.serial, self.session = [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.pending:
            more = self.replies.read(1 << 20)
            assert more, "Chromium has ended"
            self.pending += more
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.serial += 1
        message = {"id": self.serial, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.serial:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def load(self, path, scheme="light", width=1280, height=900):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=Path(path).as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def click(self, selector, times=1):
        x, y = self.evaluate(f"""{{
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "center", behavior: "instant"}});
            const box = element.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2]
        }}""")
        for count in range(1, times + 1):
            for kind in "mousePressed", "mouseReleased":
                self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left",
                          clickCount=count)

    def press(self, key):
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key, text="\r" * (key == "Enter"),
                      windowsVirtualKeyCode=KEY_CODES[key])

    def type(self, text):
        self.call("Input.insertText", text=text)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def complaints(self):
        """All that reached the console or opened a dialog since the page was loaded."""
        return self.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
                         "Page.javascriptDialogOpening")

    def requests(self):
        return [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]


@contextlib.contextmanager
def page():
    """Yields the one Page of a new browser. Skips the test where Chromium is missing."""
    if not shutil.which("chromium"):
        raise unittest.SkipTest("chromium is missing")
    (their_input, commands), (replies, their_output) = os.pipe(), os.pipe()

    def move_pipes_to_3_and_4():
        copies = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 5) for fd in (their_input, their_output)]
        for number, fd in enumerate(copies, 3):
            os.dup2(fd, number)

    with (tempfile.TemporaryDirectory(prefix="hprof-browser-", ignore_cleanup_errors=True) as home,
          subprocess.Popen(["chromium", *FLAGS, f"--user-data-dir={home}"], close_fds=False,
                           env=dict(os.environ, HOME=home), preexec_fn=move_pipes_to_3_and_4,
                           stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
          open(replies, "rb", buffering=0) as reader,
          open(commands, "wb", buffering=0) as writer):  # closing this one ends the browser
        os.close(their_input)
        os.close(their_output)
        yield Page(writer, reader)
