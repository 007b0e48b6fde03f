"""leaks, tree, path, show and retained on heaps of awkward shapes."""
import json
import struct

from support import sketch, tools
from support.records import BYTE, INT, OBJECT
from support.sketch import BOOLEAN, CHAR, Sketch
from support.tools import rows, stat

LINKS = 100_000
MIB = 1 << 20


class Shapes(tools.TestCase):
    def save(self, heap):
        path = self.scratch / f"{self.id()}.hprof"
        path.write_bytes(heap.whole())
        return path

    def chain(self, *classes):
        """Returns the dump and the id at the far end."""
        heap = Sketch()
        for name in classes:
            heap.declare(name, next=OBJECT)
        last = link = heap.new(classes[0])
        for number in range(1, LINKS):
            link = heap.new(classes[number % len(classes)], next=link)
        heap.declare("App", statics=[("LOG", OBJECT, link)])
        return self.save(heap), hex(last)

    def check_chain(self, path, last):
        whole = rows("path", path, last)
        self.assertEqual([int(row["depth"]) for row in whole], list(range(LINKS + 1)))
        short = json.loads(stat("path", path, last, "--format", "json").stdout)["path"]
        self.assertLessEqual(len(short), 1000)
        self.assertEqual((short[1]["via"], short[-1]["id"], short[-1]["depth"]),
                         ("LOG", last, LINKS))
        self.assertLess(len(stat("path", path, last).stdout.splitlines()), 45)
        tree = rows("tree", path)
        self.assertLess(len(tree), 15)
        self.assertEqual(sum(int(row["count"]) for row in tree if "Link" in row["class"]), LINKS)
        merged = rows("path", path, "--class", "*Link")
        self.assertLess(len(merged), 15)
        self.assertEqual(int(merged[0]["count"]), LINKS)
        self.assertEqual([row["path"] for row in rows("leaks", path)], ["App.LOG"])

    def test_a_long_chain_is_collapsed(self):
        self.check_chain(*self.chain("Link"))

    def test_so_is_one_whose_links_alternate(self):
        self.check_chain(*self.chain("OddLink", "EvenLink"))

    def test_a_light_chain_leads_to_the_weight_at_its_end(self):
        heap = Sketch()
        heap.declare("Link", next=OBJECT)
        link = payload = heap.primitives(bytes(8 * MIB))
        for _ in range(LINKS // 4):
            link = heap.new("Link", next=link)
        heap.declare("App", statics=[("LOG", OBJECT, link)])
        [suspect] = rows("leaks", self.save(heap))
        self.assertEqual(suspect["id"], hex(payload))
        self.assertEqual(suspect["path"], "App.LOG -> next -> (24997 more) -> next -> next")

    def test_a_large_heap_with_many_owners_has_no_suspects(self):
        heap = Sketch()
        for number in range(30):
            buffers = heap.array(*[heap.primitives(bytes(MIB // 4)) for _ in range(6)])
            heap.declare(f"Part{number}", statics=[("BUFFERS", OBJECT, buffers)])
        self.assertEqual(rows("leaks", self.save(heap)), [])

    def test_native_references_to_one_class_are_a_group(self):
        heap = Sketch()
        heap.declare("Callback", state=OBJECT)
        for _ in range(100):
            heap.hold(heap.new("Callback", state=heap.array(
                *[heap.primitives(bytes(10000)) for _ in range(3)])))
        [suspect] = rows("leaks", self.save(heap))
        self.assertEqual([suspect[key] for key in ("kind", "class", "count", "path")],
                         ["group", "Callback", "100", "unknown root Callback -> state"])

    def test_a_group_of_threads_shows_a_typical_one(self):
        heap = Sketch()
        heap.thread("main", 1, heap.primitives(bytes(MIB)))
        for serial in range(2, 60):
            heap.thread("worker", serial, heap.array(heap.primitives(bytes(MIB // 8))))
        [suspect] = rows("leaks", self.save(heap))
        self.assertEqual(suspect["kind"], "group")
        self.assertRegex(suspect["path"], '^thread "worker" -> local java.lang.Object')

    def test_the_jdk_may_keep_a_cache_that_a_program_may_not(self):
        for owner, suspects in ("sun/util/Bundles", 0), ("shop/Bundles", 1):
            heap = Sketch()
            for number, name in enumerate([owner, *"ABCDEFGHIJ"]):
                buffers = heap.array(*[heap.primitives(bytes(MIB // 2))
                                       for _ in range(3 if number else 10)])
                heap.declare(name, statics=[("CACHE", OBJECT, buffers)])
            self.assertEqual(len(rows("leaks", self.save(heap))), suspects)

    def test_a_static_is_preferred_to_a_frame_that_is_nearer(self):
        heap = Sketch()
        heap.declare("Map", table=OBJECT)
        table = heap.array(*[heap.primitives(bytes(10000)) for _ in range(100)])
        heap.declare("App", statics=[("CACHE", OBJECT, heap.new("Map", table=table))])
        heap.thread("main", 1, table)
        self.assertEqual([row["path"] for row in rows("leaks", self.save(heap))],
                         ["App.CACHE -> table"])

    def test_folded_stacks_add_up_to_the_reachable_heap(self):
        path = self.save(sketch.jvm())
        for limit in 0, 4:
            lines = stat("tree", path, "--folded", "--limit", limit).stdout.splitlines()
            self.assertTrue(all(line.startswith("<root>") for line in lines))
            self.assertEqual(sum(int(line.rsplit(" ", 1)[1]) for line in lines),
                             int(rows("tree", path)[0]["retained"]))

    def test_strings_of_old_jdks_android_and_big_endian_machines(self):
        old, art, big = Sketch(), Sketch(4, "1.0.3", "java.lang.Object"), Sketch()
        old.declare("java/lang/String", value=OBJECT, offset=INT, count=INT)
        art.declare("java.lang.String", count=INT, value=OBJECT)
        big.declare("jdk/internal/misc/UnsafeConstants", statics=[("BIG_ENDIAN", BOOLEAN, 1)])
        big.declare("java/lang/String", value=OBJECT, coder=BYTE)
        wide = "żółw".encode("utf-16-be")
        shared = old.primitives(wide, CHAR)
        for heap, name, text, values in [
            (old, "java/lang/String", "ół", dict(value=shared, offset=1, count=2)),
            (old, "java/lang/String", "", dict(value=shared, offset=9, count=9)),
            (art, "java.lang.String", "żółw", dict(value=art.primitives(wide, CHAR), count=9)),
            (art, "java.lang.String", "ascii", dict(value=art.primitives(b"ascii"), count=10)),
            (big, "java/lang/String", "żółw", dict(value=big.primitives(wide), coder=1)),
        ]:
            id = hex(heap.new(name, **values))
            first = rows("show", self.save(heap), id)[0]
            self.assertEqual((first["field"], first["value"]), ("<value>", text))

    def test_broken_collections_are_no_error(self):
        heap = Sketch()
        heap.declare("java/util/HashMap", table=OBJECT, size=INT)
        heap.declare("java/util/TreeMap", root=OBJECT, size=INT)
        heap.declare("java/util/ArrayList", other=INT)
        heap.declare("java/util/HashSet", map=OBJECT)
        heap.declare("java/lang/String", value=OBJECT)
        heap.declare("Node", key=OBJECT, value=OBJECT, next=OBJECT, left=OBJECT)
        knot, own_set = heap.fresh(), heap.fresh()
        heap.new("Node", knot, key=knot, next=knot, left=knot)
        for id in [heap.new("java/util/HashMap", size=3), heap.new("java/util/ArrayList"),
                   heap.new("java/util/HashMap", table=heap.primitives(struct.pack(">Q", knot))),
                   heap.new("java/util/HashMap", table=heap.array(knot, 0x9999990)),
                   heap.new("java/util/TreeMap", root=knot), heap.new("java/lang/String"),
                   heap.new("java/util/HashSet", own_set, map=own_set)]:
            self.assertLess(len(rows("show", self.save(heap), hex(id))), 1000)

    def test_an_unreachable_object_is_said_to_be(self):
        heap = sketch.tiny()
        id, path = hex(heap.new("Node")), self.save(heap)
        for command in "path", "tree", "show":
            self.assertIn("unreachable", stat(command, path, id).stdout)

    def test_wrong_usage_and_unknown_ids(self):
        path = self.save(sketch.tiny())
        for words in (["path"], ["path", "0x1100", "--class", "Node"], ["retained"],
                      ["show", "xyz"], ["tree", "--folded", "--format", "csv"]):
            stat(words[0], path, *words[1:], status=2)
        for command in "path", "tree", "show":
            self.assertIn("no object has the id 0x8", stat(command, path, "8", status=1).stderr)
