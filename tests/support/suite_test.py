"""Keeps tests/long.txt true, so that a renamed test does not change goals unnoticed."""
import os
import unittest

from support import suite


class LongList(unittest.TestCase):
    @unittest.skipIf(os.environ.get("HPROF_MATRIX_ROWS"), "HPROF_MATRIX_ROWS hides some tests")
    def test_each_pattern_matches_a_test(self):
        for path, patterns in suite.long_tests().items():
            self.assertTrue(path.exists(), f"tests/long.txt names {path}, which is missing")
            if path.suffix == ".c":
                self.assertEqual(patterns, suite.EVERY_TEST, "a C test is long as a whole")
                continue
            tests = suite.load(path)
            for pattern in patterns:
                self.assertTrue(any(suite.is_long(test, [pattern]) for test in tests),
                                f"{pattern} in tests/long.txt matches no test of {path}")
