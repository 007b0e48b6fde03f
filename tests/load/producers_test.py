"""The dialect of each producer: built from its description, or taken from a JVM that runs here."""
import os
import unittest
from pathlib import Path

from support import jvm
from support.answers import BytesCase
from support.records import HEAP_DUMP, INT, LONG, OBJECT
from support.sketch import BASE, THREAD, Sketch, android
from support.tools import run, stat


class BuiltTest(BytesCase):
    def test_the_agent_writes_classes_last(self):
        heap = Sketch(4, "1.0.1", "java.lang.Object")
        heap.declare("app.Node", next=OBJECT)
        heap.hold(heap.array(heap.new("app.Node", 0x50000002), cls="app.Node[]", id=0x50000001))
        data = heap.file(heap.record(0x0e, bytes(6)),
                         heap.record(HEAP_DUMP, *heap.roots, *heap.objects, *heap.classes))
        self.assertEqual(self.summary(data)["producer"], "hprof agent")
        self.assertEqual(self.counts(data), {"app.Node": 1, "app.Node[]": 1})
        self.assertEqual(self.dominators(data)[0x50000002], 0x50000001)
        self.assertEqual(self.findings(data, "nulls at the end"), [(None, "warning")])
        self.assertEqual(self.findings(heap.whole(), "nulls at the end"), [])

    def test_android_heaps(self):
        heap = android()
        late = heap.instance(0x9000, heap.ids["android.app.Activity"], bytes(5))
        data = heap.file(heap.segment(*heap.roots, *heap.objects), heap.heap(*heap.classes, late))
        summary = self.summary(data)
        self.assertEqual(summary["producer"], "Android")
        self.assertEqual([summary[f"{name}_heap_objects"] for name in ("zygote", "app", "default")],
                         ["3", "4", "5"])
        self.assertEqual(sum(int(summary[key]) for key in summary if key.endswith("heap_bytes")),
                         int(summary["bytes"]))
        row, = self.ask("histogram", data, "--class", "Activity")
        self.assertEqual((row["shallow"], row["size_source"]), ("72", "recorded"))
        self.assertEqual(self.counts(data)["int[]"], 1)

    def test_android_roots(self):
        heap = Sketch(4, "1.0.3")
        held = [heap.hold(heap.new(BASE), kind) for kind in range(0x89, 0x8e)]
        held.append(heap.hold(heap.new(BASE), 0x8e, 1, 0))
        heap.hold(heap.new(BASE), 0x90)  # marks it as unreachable
        self.assertEqual(self.dominators(heap, "--class", "Object"), dict.fromkeys(held, 0))

    def test_android_ids_beside_those_of_objects(self):
        heap = Sketch(4, "1.0.3")
        heap.declare("java.lang.String", dumped=16, value=OBJECT)
        heap.declare("Host", id=0x8000,
                     statics=[("$classOverhead", OBJECT, heap.primitives(bytes(8), id=0x8001))])
        heap.hold(heap.new("java.lang.String", 0x9000, value=heap.primitives(b"hi", id=0x9004)))
        self.assertEqual(self.dominators(heap, "--class", "byte[]"),
                         {0x8001: 0x8000, 0x9004: 0x9000})

    def test_graalvm_counts_a_class_once(self):
        heap = Sketch(base="unused")
        heap.classes, heap.roots = [], []
        names = ["java.lang.Object", "java.lang.Class", "app.Node"]
        for number, name in enumerate(names):
            heap.declare(name, names[0] if number else None, id=0x2001 + 0x80 * number,
                         dumped=[16, 128, 24][number])
        for name in names:
            heap.hold(heap.new("java.lang.Class", heap.ids[name] - 1))
        heap.hold(heap.new("app.Node", 0x9000))
        self.assertEqual(self.summary(heap)["producer"], "GraalVM")
        self.assertEqual([(row["class"], row["count"], row["shallow"])
                          for row in self.ask("histogram", heap)],
                         [("java.lang.Class", "3", "384"), ("app.Node", "1", "24")])

    def test_valhalla_flat_values_have_no_header(self):
        heap = Sketch()
        heap.declare("jdk/internal/misc/Unsafe", statics=[
            ("ARRAY_OBJECT_INDEX_SCALE", INT, 4), ("ARRAY_BYTE_BASE_OFFSET", LONG, 16)])
        heap.declare("Point", x=INT, y=INT)
        flat = [heap.new("Point", id) for id in (1, 2, 3, 4, 5, 6, 7, 9)]
        boxed = heap.hold(heap.new("Point"))
        holder = heap.hold(heap.array(*flat, cls="[LPoint;"))
        objects = self.objects(heap, "--class", "Point")
        self.assertEqual({(objects[id]["shallow"], objects[id]["dominator"]) for id in flat},
                         {("8", hex(holder))})
        self.assertEqual(objects[boxed]["shallow"], "24")
        self.assertEqual(self.ask("histogram", heap, "--class", "Point")[0]["shallow"], "88")
        self.assertEqual(self.findings(heap, "8 instances are flat"), [(None, "note")])

    def test_the_serviceability_agent_gets_roots_for_classes_and_large_locals(self):
        heap = Sketch()
        heap.declare("java/lang/Class")
        heap.thread("main", 1)
        static, garbage = heap.new(BASE), heap.array(heap.new(BASE))
        cls = heap.declare("Host", statics=[("KEPT", OBJECT, static)])
        local = heap.array(heap.primitives(bytes(2 << 20), id=0x100000))
        filler = heap.primitives(bytes(2 << 20), INT, 0x400000)
        threads = [root for root in heap.roots if root[0] == THREAD]
        data = heap.file(heap.record(HEAP_DUMP, *heap.classes, *heap.objects, *threads))
        dominators = self.dominators(data)
        self.assertEqual([dominators.get(id) for id in (static, local, garbage, filler)],
                         [cls, 0, None, None])
        self.assertNotIn(local, self.dominators(data, "--edges", "mat"))
        self.assertIn("inferred", stat("objects", self.save(data)).stderr)

    def test_virtual_threads_without_roots_bring_a_warning(self):
        for count, rooted in (1, 0), (1, 1), (300, 0), (300, 300), (300, 2):
            heap = Sketch()
            heap.thread("main", 1)
            heap.declare("java/lang/VirtualThread", "java/lang/Thread")
            heap.declare("jdk/internal/vm/StackChunk", size=INT)
            heap.new("jdk/internal/vm/StackChunk")
            threads = [heap.new("java/lang/VirtualThread") for _ in range(count)]
            for serial, thread in enumerate(threads[:rooted], 2):
                heap.hold(thread, THREAD, serial, 0)
            self.assertEqual(len(self.findings(heap, "reachability is incomplete")), not rooted)


class RealTest(BytesCase):
    def test_jhsdb_jmap(self):
        path = self.scratch / "agent.hprof"
        flags = ["-Xmx32m", "-Xint", "-XX:+UseSerialGC"]
        with jvm.running(17, "Shop.java", flags, [500]) as shop:
            shop.jcmd("GC.run")
            done = run(shop.home / "bin/jhsdb", "jmap", "--binaryheap", "--dumpfile", path, "--pid",
                       shop.pid, status=None)
        if "ptrace" in done.stdout + done.stderr:
            self.skipTest("this system does not allow ptrace")
        summary = self.summary(path)
        self.assertEqual((summary["producer"], summary["roots_inferred"]),
                         ("serviceability agent", "true"))
        self.assertEqual(self.counts(path)["Shop$Session"], 500)
        self.assertEqual(len(self.objects(path, "--class", "Shop$Session")), 500)

    def test_only_jdk21_lacks_the_stacks_of_virtual_threads(self):
        for version in 21, 25:
            path = self.scratch / f"parked{version}.hprof"
            with jvm.running(version, "Parked.java", ["-Xmx32m"]) as parked:
                parked.jcmd("GC.heap_dump", path)
            held = self.objects(path, "--class", "Parked$Local")
            warned = self.findings(path, "reachability is incomplete")
            self.assertEqual((len(held), len(warned)), (0, 1) if version == 21 else (3, 0))

    @unittest.skipUnless("HPROF_CORPUS" in os.environ, "HPROF_CORPUS names no folder of dumps")
    def test_public_dumps_are_whole(self):
        paths = sorted(Path(os.environ["HPROF_CORPUS"]).glob("*.hprof.gz"))
        self.assertTrue(paths)
        for path in paths:
            self.assertEqual(self.summary(path)["damaged"], "false")
            self.assertEqual(self.findings(path, "missing"), [])
