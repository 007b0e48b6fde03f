"""Divides the tests between `make check` and `make check-long`, as tests/long.txt declares.

As a program, it runs one goal's tests of one unittest module.

usage: suite.py quick|long|all FILE
"""
import fnmatch
import importlib
import os
import sys
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
EVERY_TEST = ["*"]


def long_tests():
    """Returns the patterns of the long tests for each file, in the order of the list."""
    found = {}
    for line in (TESTS / "long.txt").read_text().splitlines():
        if words := line.partition("#")[0].split():
            found.setdefault(TESTS / words[0], []).extend(words[1:] or EVERY_TEST)
    return found


def short_name(test):
    return ".".join(unittest.TestCase.id(test).split(".")[-2:])


def load(path):
    module = importlib.import_module(".".join(path.relative_to(TESTS).with_suffix("").parts))
    return [test for group in unittest.defaultTestLoader.loadTestsFromModule(module)
            for test in group]


def is_long(test, patterns):
    return any(fnmatch.fnmatchcase(short_name(test), pattern) for pattern in patterns)


def processor_seconds():
    return sum(os.times()[:4])


class TimedResult(unittest.TextTestResult):
    """Charges each test with the time since the previous one, which includes its class's setup."""
    previous = 0

    def stopTest(self, test):
        super().stopTest(test)
        now = processor_seconds()
        self.stream.writeln(f"  cpu {now - self.previous:5.1f} s {short_name(test)}")
        self.previous = now


def main(goal, name):
    path = Path(name).resolve()
    patterns = long_tests().get(path, [])
    tests = [test for test in load(path)
             if goal == "all" or is_long(test, patterns) == (goal == "long")]
    runner = unittest.TextTestRunner(verbosity=2,
                                     resultclass=TimedResult if os.environ.get("TIMES") else None)
    return 0 if runner.run(unittest.TestSuite(tests)).wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
