"""Drives a shell in a real terminal, on a tmux server of its own."""
import contextlib
import os
import shutil
import tempfile
import time
import unittest

from support.tools import BUILD, run

PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *words, **options):
        return run("tmux", "-u", "-S", self.socket, "-f", os.devnull, *words, **options).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, text):
        self.tmux("send-keys", "-l", "--", text)
        self.press("Enter")

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def variable(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def wait_until(self, condition):
        """Returns the first screen that meets the condition and is the same a moment later."""
        deadline, previous = time.monotonic() + PATIENCE_SECONDS, None
        while (screen := self.screen()) != previous or not condition(screen):
            assert time.monotonic() < deadline, f"the screen stays at:\n{screen}"
            previous = screen
            time.sleep(0.02)
        return screen

    def wait_for(self, *texts):
        return self.wait_until(lambda screen: all(text in screen for text in texts))


@contextlib.contextmanager
def terminal(folder, columns=80, rows=24):
    """Yields a Terminal whose shell is in `folder`. Skips the test where tmux is missing."""
    if not shutil.which("tmux"):
        raise unittest.SkipTest("tmux is missing")
    environment = dict(os.environ, PATH=f"{BUILD}:{os.environ['PATH']}", LC_ALL="C.UTF-8",
                       PS1="ready> ", SHELL="/bin/sh")
    for name in "TMUX", "NO_COLOR", "ENV", "LINES", "COLUMNS":
        environment.pop(name, None)
    with tempfile.TemporaryDirectory(prefix="hprof-tmux-") as home:
        opened = Terminal(f"{home}/socket")
        opened.tmux("new-session", "-d", "-x", columns, "-y", rows, "-c", folder, "sh", "-i",
                    env=environment)
        try:
            opened.wait_for("ready>")
            yield opened
        finally:
            opened.tmux("kill-server", status=None)
