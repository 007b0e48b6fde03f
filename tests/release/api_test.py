"""Requires a direct test for every public function."""
import re
import unittest

from release.symbols_test import declared_functions
from support.tools import ROOT

COMMENT_OR_STRING = r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"'


def names_in_code(text):
    """A test may pass a function to a macro that calls it, so any use in code counts."""
    return set(re.findall(r"\bhprof_\w+", re.sub(COMMENT_OR_STRING, " ", text, flags=re.DOTALL)))


class PublicFunctions(unittest.TestCase):
    def test_each_is_called_by_a_c_test(self):
        declared = declared_functions()
        self.assertIn("hprof_heap_open", declared)
        for path in (ROOT / "tests").rglob("*_test.c"):
            declared -= names_in_code(path.read_text("utf-8"))
        self.assertEqual(sorted(declared), [], "no *_test.c calls these functions")

    def test_a_comment_or_a_string_is_no_call(self):
        self.assertEqual(names_in_code('/* hprof_a() */ puts("hprof_b()"); hprof_c();'),
                         {"hprof_c"})
