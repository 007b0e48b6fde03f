"""Runs the built tools, for the end-to-end tests."""
import contextlib
import csv
import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
FIXTURES = ROOT / "fixtures"


def run(*command, status=0, **options):
    """Runs a command and insists on its exit status (any, for None). Output is text by default."""
    options.setdefault("encoding", "utf-8")
    options.setdefault("timeout", 600)
    done = subprocess.run([str(word) for word in command], capture_output=True, **options)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{done.args} exited {done.returncode}, not {status}:\n"
                             f"{done.stdout[-2000:]}\n{done.stderr[-4000:]}")
    return done


def stat(*arguments, **options):
    return run(BUILD / "hprof-stat", *arguments, **options)


def dump(*arguments, **options):
    return run(BUILD / "hprof-dump", *arguments, **options)


def rows(*arguments, **options):
    """The whole main table of an hprof-stat command, as dictionaries of text."""
    output = stat("--format", "csv", "--limit", "0", *arguments, **options).stdout
    return list(csv.DictReader(io.StringIO(output)))


def tables(*arguments, **options):
    """All tables of an hprof-stat command, by name."""
    return json.loads(stat("--format", "json", *arguments, **options).stdout)


class TestCase(unittest.TestCase):
    """Gives each class of tests an empty folder, `scratch`."""

    # Python has these two only from 3.11.
    def enterContext(self, manager):
        self.addCleanup((stack := contextlib.ExitStack()).close)
        return stack.enter_context(manager)

    @classmethod
    def enterClassContext(cls, manager):
        cls.addClassCleanup((stack := contextlib.ExitStack()).close)
        return stack.enter_context(manager)

    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="hprof-test-")))
