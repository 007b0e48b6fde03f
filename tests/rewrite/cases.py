"""What the tests of rewriting share."""
import itertools

from support import tools
from support.records import INT, OBJECT
from support.tools import dump, rows

NUMBERS = itertools.count()


class RewriteCase(tools.TestCase):
    def new_path(self, content=None, suffix=".hprof"):
        path = self.scratch / f"{next(NUMBERS)}{suffix}"
        if content is not None:
            path.write_bytes(content)
        return path

    def rewrite(self, source, *options, status=0):
        """Also insists that a second rewriting changes nothing."""
        once, twice = self.new_path(), self.new_path()
        dump("rewrite", source, "-o", once, *options, status=status)
        dump("rewrite", once, "-o", twice, *options, status=status)
        self.assertTrue(once.read_bytes() == twice.read_bytes(), "rewriting twice made a change")
        return once

    def assert_same_answers(self, first, second, status=0, commands=("histogram", "objects")):
        for command in commands:
            before, after = (rows(command, path, status=status) for path in (first, second))
            self.assertTrue(before)
            self.assertEqual(len(before), len(after))
            self.assertEqual([pair for pair in zip(before, after) if pair[0] != pair[1]][:3], [])


def java_classes(b):
    return [b.cls(0x10, "java/lang/Object"), b.cls(0x20, "java/lang/Class", 0x10),
            b.cls(0x30, "[B", 0x10), b.cls(0x40, "Node", 0x10, [("next", OBJECT), ("pin", INT)])]


def node(b, id, next=0):
    return b.instance(id, 0x40, b.id(next) + b.value(INT, 7))
