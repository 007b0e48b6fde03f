"""The CPython extension, against what the interpreter says of itself."""
import json
import os
import sys
import textwrap
import unittest

from examples import extension, raw
from support import tools, visualvm
from support.tools import BUILD, FIXTURES, rows, run

supported = unittest.skipUnless(extension.IS_SUPPORTED, extension.REQUIREMENT)


def python(*arguments, **options):
    """Development mode poisons freed memory and checks the use of the C API."""
    environment = dict(os.environ, PYTHONPATH=str(BUILD / "python"))
    return run(sys.executable, "-B", "-X", "dev", *arguments, env=environment, **options)


def histogram(path):
    totals = {}
    for row in rows("histogram", path):  # several types may share a name
        count, size = totals.get(row["class"], [0, 0])
        totals[row["class"]] = [count + int(row["count"]), size + int(row["shallow"])]
    return totals


@supported
class Service(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path = cls.scratch / "service.hprof"
        cls.truth = json.loads(python(FIXTURES / "service.py", cls.path).stdout)
        cls.histogram = histogram(cls.path)

    def test_the_histogram_equals_getsizeof_by_type(self):
        self.assertGreater(len(self.truth["totals"]), 12)
        for name, total in self.truth["totals"].items():
            self.assertEqual(self.histogram[f"_{name}_" if "[]" in name else name], total, name)
        self.assertEqual(self.histogram["__main__.Broken"][0], 1)
        self.assertEqual(self.histogram["_java.lang.Object_"][0], 1)

    def test_no_helper_adds_bytes(self):
        dump = raw.Dump(self.path)
        sizes = [int.from_bytes(packed[:8], "big")
                 for instances in dump.instances.values() for packed in instances]
        self.assertEqual(sum(size for _, size in self.histogram.values()), sum(sizes))

    def test_the_owner_retains_what_it_alone_holds(self):
        objects = {int(row["id"], 16): row for row in rows("objects", self.path)}
        owner = self.truth["planted"][0]
        self.assertEqual(int(objects[owner]["retained"]), self.truth["planted_bytes"])
        owned = {owner}
        for id, row in objects.items():  # largest first, so each follows its dominator
            if int(row["dominator"], 16) in owned:
                owned.add(id)
        self.assertEqual(owned, set(self.truth["planted"]))

    def test_all_is_reachable_and_garbage_is_left_out(self):
        reachable = sum(int(row["shallow"]) for row in rows("objects", self.path))
        self.assertEqual(reachable, sum(size for _, size in self.histogram.values()))
        self.assertNotIn("__main__.Garbage", self.histogram)

    def test_a_thread_owns_its_locals(self):
        held, = rows("objects", "--class", "HeldByFrame", self.path)
        thread, = rows("objects", "--class", "threading.Thread", self.path)
        self.assertEqual(held["dominator"], thread["id"])

    def test_leaks_names_the_module_attribute(self):
        suspect = rows("leaks", self.path)[0]
        self.assertEqual(int(suspect["id"], 16), self.truth["leak"])
        self.assertRegex(suspect["path"], "__main__.*sessions_by_number")

    def test_attributes_have_their_names(self):
        fields = {row["field"]: row["value"]
                  for row in rows("show", self.path, hex(self.truth["session"]))}
        self.assertIn("usér-7", fields["user"])
        self.assertIn("basket", fields)

    def test_visualvm_opens_it(self):
        heap = visualvm.read(self.path, largest=5)
        found = {each.name: [each.count, each.bytes] for each in heap.classes}
        self.assertEqual(found["__main__.Session"], self.truth["totals"]["__main__.Session"])
        self.assertIn("wait_for_dump", [frame.method for frame in heap.frames])
        self.assertIn(self.truth["leak"], [each.id for each in heap.largest])


@supported
class Scripts(tools.TestCase):
    def script(self, text):
        """Runs `text` in an empty folder, and returns the folder."""
        folder = self.scratch / self.id()
        folder.mkdir()
        prologue = "import gc, os, sys, hprofdump, unittest\nt = unittest.TestCase()\n"
        self.assertEqual(python("-c", prologue + textwrap.dedent(text), cwd=folder).stderr, "")
        return folder

    def test_all_that_gc_can_show_is_there_with_its_size(self):
        folder = self.script("""
            gc.collect()
            found, pending = {}, gc.get_objects()
            while pending:
                each = pending.pop()
                if id(each) not in found and each is not pending and each is not found:
                    found[id(each)] = each
                    pending += gc.get_referents(each)
            sizes = [(type(each), sys.getsizeof(each), id) for id, each in found.items()]
            hprofdump.dump("a.hprof")
            with open("sizes", "w") as file:
                for kind, size, id in sizes:
                    if found[id] is not globals():
                        print(hex(id), size, f"{kind.__module__}.{kind.__qualname__}", file=file)
            """)
        dumped = {row["id"]: [row["shallow"], row["class"]]
                  for row in rows("objects", folder / "a.hprof")}
        expected = [line.split() for line in (folder / "sizes").read_text().splitlines()]
        self.assertGreater(len({name for *_, name in expected}), 50)
        self.assertEqual([(dumped.get(id), rest) for id, *rest in expected
                          if dumped.get(id) != rest][:10], [])

    def test_dumping_changes_no_object(self):
        self.script("""
            class Plain:
                pass
            def generate():
                yield
            plain = Plain()
            plain.name = "é" * len(sys.argv) * 99
            watched = [plain, plain.name, generate, generate(), Plain, Exception()]
            def state():
                return [(sys.getsizeof(each), sys.getrefcount(each), len(gc.get_referents(each)),
                         dict in map(type, gc.get_referents(each))) for each in watched]
            before, collections = state(), []
            gc.collect()
            gc.callbacks.append(lambda *_: collections.append(1))
            hprofdump.dump("a.hprof")
            t.assertEqual((collections, state(), gc.isenabled()), ([], before, True))
            """)

    def test_a_sizeof_may_change_the_heap(self):
        folder = self.script("""
            class Vandal:
                def __sizeof__(self):
                    victims.clear()
                    self.__class__ = type("New", (), {})
                    gc.collect()
                    return 1
            victims = [[Vandal(), str(i) * 9] for i in range(20)]
            hprofdump.dump("a.hprof")
            """)
        self.assertIn("builtins.list", histogram(folder / "a.hprof"))

    def test_a_deep_chain_needs_no_stack(self):
        folder = self.script("""
            chain = None
            for _ in range(300000):
                chain = (chain,)
            hprofdump.dump("a.hprof")
            """)
        self.assertGreater(histogram(folder / "a.hprof")["builtins.tuple"][0], 300000)

    def test_files_are_private_whole_and_not_replaced_unasked(self):
        self.script("""
            import errno, pathlib, resource
            path = pathlib.Path("dümp 1.hprof")
            hprofdump.dump(path)
            state = lambda: (path.stat().st_ino, os.listdir())
            first = state()
            t.assertEqual(path.stat().st_mode & 0o777, 0o600)
            t.assertRaises(FileExistsError, hprofdump.dump, path)
            t.assertRaises(FileNotFoundError, hprofdump.dump, "missing/a.hprof")
            t.assertRaises(IsADirectoryError, hprofdump.dump, ".")
            t.assertRaises(TypeError, hprofdump.dump, None)

            class Impatient:
                def __sizeof__(self):
                    raise KeyboardInterrupt
            impatient = Impatient()
            t.assertRaises(KeyboardInterrupt, hprofdump.dump, path, replace=True)
            del Impatient.__sizeof__

            class Rival:
                def __sizeof__(self):
                    return late.write_text("mine")
            late, rival = pathlib.Path("late.hprof"), Rival()
            t.assertRaises(FileExistsError, hprofdump.dump, late)
            t.assertEqual(late.read_text(), "mine")
            del Rival.__sizeof__
            late.unlink()

            resource.setrlimit(resource.RLIMIT_FSIZE, (100000, -1))
            with t.assertRaises(OSError) as caught:
                hprofdump.dump(path, replace=True)
            t.assertEqual((caught.exception.errno, state()), (errno.EFBIG, first))
            resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
            hprofdump.dump(path, replace=True)
            t.assertNotEqual(state(), first)
            hprofdump.dump(os.devnull)
            """)
