"""hprof-stat native and counters, against the JVM's buffer pools and against known metadata."""
import json

from support import jvm, records, sketch, tools
from support.records import OBJECT
from support.tools import dump, rows, stat


class Buffers(tools.TestCase):
    def check(self, version):
        path, report = self.scratch / f"{version}.hprof", self.scratch / f"{version}.pools"
        jvm.snap(version, "Buffers.java", path, arguments=[report])
        lines = [line.split() for line in report.read_text().splitlines()]
        pools = {words[0]: words[1:] for words in lines if len(words) == 3}
        ours = {row["category"]: row for row in rows("native", path)}
        for name, pool in ("Direct buffers", "direct"), ("Mapped buffers", "mapped"):
            self.assertEqual([ours[name]["buffers"], ours[name]["committed"]], pools[pool])
            self.assertEqual([ours[name]["reserved"], ours[name]["peak"]], ["", ""])
        self.assertNotIn("Total", ours)
        owners = json.loads(stat("native", path, "--format", "json").stdout)["owners"]
        self.assertEqual([(row["category"], row["class"], row["buffers"], row["bytes"])
                          for row in owners if row["class"].startswith("Buffers$")],
                         [("Direct buffers", "Buffers$Pool", 10, 5_500_000),
                          ("Mapped buffers", "Buffers$Index", 1, 3 << 20),
                          ("Mapped buffers", "Buffers$Pool", 1, 1 << 20)])
        return path

    def test_jdk_8(self):
        self.check(8)

    def test_jdk_17_and_its_redacted_copy(self):
        path, redacted = self.check(17), self.scratch / "redacted.hprof"
        self.assertIn("hprof-dump capture", stat("native", path).stdout)
        self.assertEqual(rows("counters", path), [])
        dump("rewrite", path, "--redact", "-o", redacted)
        self.assertEqual({row["committed"] for row in rows("native", redacted)}, {""})

    def test_jdk_25(self):
        self.check(25)


class Sketched(tools.TestCase):
    def setUp(self):
        self.heap = heap = sketch.Sketch()
        heap.declare("java/nio/DirectByteBuffer", address=records.LONG, capacity=records.INT,
                     att=OBJECT, cleaner=OBJECT, fd=OBJECT)
        heap.declare("sun/misc/Cleaner", prev=OBJECT)

    def buffer(self, address, capacity, **fields):
        return self.heap.new("java/nio/DirectByteBuffer", address=address, capacity=capacity,
                             **fields)

    def answer(self):
        path = self.scratch / "sketch.hprof"
        path.write_bytes(self.heap.whole())
        answer = json.loads(stat("native", path, "--format", "json").stdout)
        return ([(row["category"], row["buffers"], row["committed"]) for row in answer["native"]],
                [(row["class"], row["owners"], row["buffers"], row["bytes"])
                 for row in answer["owners"]])

    def test_wrapped_bytes_count_once(self):
        self.buffer(1000, 100, cleaner=self.heap.new("sun/misc/Cleaner"))
        for address, capacity in (1000, 100), (1050, 70), (2000, 10), (2000, 30), (2030, 5):
            self.buffer(address, capacity)
        self.assertEqual(self.answer(), (
            [("Direct buffers", 1, 100), ("Mapped buffers", 0, 0), ("Wrapped buffers", 3, 55)],
            [("(unreachable)", None, 1, 100), ("(unreachable)", None, 3, 55)]))

    def test_the_owner_of_a_long_list(self):
        heap = self.heap
        heap.declare("java/util/LinkedList$Node", item=OBJECT, next=OBJECT)
        heap.declare("Queue", head=OBJECT)
        for first, count in (1, 20_000), (30_000, 3):
            node = 0
            for number in range(first, first + count):
                item = self.buffer(number << 8, 10, cleaner=heap.new("sun/misc/Cleaner"))
                node = heap.new("java/util/LinkedList$Node", item=item, next=node)
            heap.hold(heap.new("Queue", head=node))
        self.assertEqual(self.answer()[1], [("Queue", 2, 20_003, 200_030)])


class Recorded(tools.TestCase):
    def file(self, *metadata):
        b = records.Builder()
        for text in "producer\tname=test", *metadata:
            b.string("libhprof:1:" + text)
        path = self.scratch / "recorded.hprof"
        path.write_bytes(b.file(b.heap(b.cls(0x10, "java/lang/Object", size=16))))
        return path

    def native(self, *metadata):
        return [(row["category"], row["reserved"], row["committed"], row["peak"])
                for row in rows("native", self.file(*metadata))]

    def counters(self, **values):
        path = self.file(*(f"counter\tname=sun.threads.{name.replace('__', '.')}\tvalue={value}"
                           for name, value in values.items()))
        return [int(row["value"]) for row in rows("counters", path)]

    def test_a_total_and_what_nothing_accounts_for(self):
        categories = ["native\tcategory=Java Heap\treserved=900\tcommitted=500\tpeak=600",
                      "native\tcategory=Other\treserved=100\tcommitted=100"]
        self.assertEqual(self.native(*categories, "process\tresident=750\tlimit=800"),
                         [("Java Heap", "900", "500", "600"), ("Other", "100", "100", ""),
                          ("Total", "1000", "600", ""), ("Unaccounted", "", "150", ""),
                          ("Resident", "", "750", ""), ("Limit", "800", "", "")])
        self.assertNotIn("Unaccounted", dict(row[:2] for row in
                                             self.native(*categories, "process\tresident=599")))
        self.assertEqual(self.native("process\tresident=750\ttracking=off"),
                         [("Resident", "", "750", "")])

    def test_the_gc_cpu_total_counts_only_beside_its_parts(self):
        self.assertEqual(self.counters(total_gc_cpu_time=0, cpu_time__vm=5), [5])
        self.assertEqual(self.counters(total_gc_cpu_time=0, cpu_time__gc_service=0), [0, 0])
        self.assertEqual(self.counters(other=-2**63), [-2**63])
