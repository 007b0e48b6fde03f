"""The findings, on problems and on their healthy lookalikes that Findings.java plants."""
from support import jvm, sketch, tools
from support.records import LONG, OBJECT
from support.tools import dump, rows, stat, tables

MIB = 1 << 20


class Sick:
    """The tests that every JDK runs."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path = cls.scratch / "sick.hprof"
        jvm.snap(cls.version, "Findings.java", cls.path, arguments=["sick"])
        cls.findings = tables("leaks", cls.path)["findings"]

    def of_kind(self, kind):
        return [row for row in self.findings if row["kind"] == kind]

    def figures(self, kind):
        return [(row["count"], row["bytes"], row["owner"]) for row in self.of_kind(kind)]

    def test_only_open_resources_count(self):
        (count, size, owner), = self.figures("deflaters")
        self.assertEqual((count, size), (300, None))
        self.assertIn(owner, ("Findings.SESSIONS", "Findings$Session.deflater"))
        # The JVM has a few of its own, and each jar of the class path has a descriptor.
        for kind, least, most, owner in [("inflaters", 700, 710, "Findings.INFLATERS"),
                                         ("zip-files", 210, 215, "Findings.ARCHIVES"),
                                         ("file-descriptors", 500, 735, "Findings.FILES")]:
            with self.subTest(kind):
                row, = self.of_kind(kind)
                self.assertTrue(least <= row["count"] <= most, row)
                self.assertEqual((row["bytes"], row["owner"]), (None, owner))

    def test_a_buffer_counts_once_however_many_slices_it_has(self):
        (count, size, owner), = self.figures("direct-buffers")
        self.assertLess(count, 5)
        self.assertTrue(64 * MIB <= size < 65 * MIB, size)
        self.assertIn(owner, ("Findings.chunk", "Findings$Chunk.memory"))
        self.assertEqual(self.figures("mapped-buffers"), [(1, 48 * MIB, "Findings.MAPPINGS")])
        self.assertEqual(self.figures("wrapped-buffers"), [])
        owners = {row["owner"]: row["bytes"] for row in tables("native", self.path)["owners"]}
        self.assertEqual((owners[owner], owners["Findings.MAPPINGS"]), (64 * MIB, 48 * MIB))

    def test_the_segments_of_open_arenas(self):
        expected = [(2, 50 * MIB, "Findings.SEGMENTS")] if self.version >= 21 else []
        self.assertEqual(self.figures("memory-segments"), expected)
        self.assertEqual([int(row["committed"]) for row in rows("native", self.path)
                          if row["category"] == "Memory segments"], [row[1] for row in expected])

    def test_threads_with_one_stack_or_name(self):
        by_stack, by_name = self.of_kind("threads")
        self.assertEqual((by_stack["count"], by_name["count"]), (600, 500))
        self.assertRegex(by_stack["description"], r'^600 .*"evictor-\*".* Findings\.evict')
        self.assertRegex(by_name["description"], r'^500 .*"client-\*"')
        virtual = self.of_kind("virtual-threads")
        self.assertEqual([row["count"] for row in virtual], [1200] if self.version >= 21 else [])
        if self.version > 21:
            self.assertIn("Findings.fetch", virtual[0]["description"])

    def test_threads_by_stack(self):
        stacks = rows("threads", self.path, "--by", "stack")
        threads = rows("threads", self.path)
        platform = [row for row in stacks if row["virtual"] == "false"]
        self.assertEqual([(row["count"], row["name"]) for row in platform[:7]],
                         [("600", "evictor-*"), ("200", "worker-*"), *5 * [("100", "client-*")]])
        self.assertRegex(platform[0]["frame"], r"^Findings\.evict\(Findings\.java:\d+\)$")
        self.assertEqual(sum(int(row["count"]) for row in stacks), len(threads))
        evictors = sum(int(row["retained"]) for row in threads if "evictor" in row["name"])
        self.assertEqual(int(platform[0]["retained"]), evictors)
        self.assertEqual(self.of_kind("threads")[0]["bytes"], evictors)
        chosen = rows("threads", self.path, "--by", "stack", "--name", "evictor-1?")
        self.assertEqual([row["count"] for row in chosen], ["10"])

    def test_text_shows_each_stack_once(self):
        text = stat("threads", self.path).stdout
        self.assertEqual(text.count("at Findings.evict("), 1)
        self.assertIn("the largest of 600 threads", text)
        self.assertEqual(stat("threads", self.path, "--limit", "0").stdout.count(".evict("), 600)

    def test_the_finalizer_backlog(self):
        row, = self.of_kind("finalizers")
        backlog = tables("references", self.path, "--limit", "0")["finalizers"]
        self.assertTrue(1500 <= row["count"] <= sum(each["count"] for each in backlog), row)
        self.assertIn("Findings$Slow", row["description"])

    def test_the_first_screen_has_a_line_for_each(self):
        self.assertEqual(tables(self.path)["findings"], self.findings)
        lines = [line for line in stat(self.path).stdout.splitlines() if line.startswith("- ")]
        self.assertEqual(len(lines), len(self.findings))
        for line, row in zip(lines, self.findings):
            self.assertTrue(line.startswith(f"- {row['count']:,} "), line)
            self.assertTrue(line.endswith(row["owner"] or "."), line)


class Sick8(Sick, tools.TestCase):
    version = 8


class Sick17(Sick, tools.TestCase):
    version = 17

    def test_a_redacted_dump_cannot_tell_what_is_open(self):
        redacted = self.scratch / "redacted.hprof"
        dump("rewrite", self.path, "--redact", "-o", redacted)
        self.assertEqual({row["kind"] for row in tables("leaks", redacted)["findings"]},
                         {"threads", "finalizers"})

    def test_a_cut_dump_lacks_an_unknown_amount(self):
        cut = self.scratch / "cut.hprof"
        cut.write_bytes(self.path.read_bytes()[:-1_000_000])
        first = tables("leaks", cut, status=3)["findings"][0]
        self.assertEqual((first["kind"], first["count"], first["bytes"]), ("damage", None, None))
        self.assertIn("unknown amount", first["description"])
        self.assertIn("unknown amount", stat("verify", cut, status=3).stdout)


class Sick21(Sick, tools.TestCase):
    version = 21


class Sick25(Sick, tools.TestCase):
    version = 25


class Healthy(tools.TestCase):
    def check(self, version):
        everything, live = (self.scratch / f"{name}{version}.hprof" for name in ("all", "live"))
        flags = ["-XX:+UseSerialGC", "-Xms600m", "-Xmn400m"]
        with jvm.running(version, "Findings.java", flags, ["healthy"]) as process:
            process.jcmd("GC.heap_dump", "-all", everything)
            process.snap(live)
        self.assertEqual(tables("leaks", live)["findings"], [])
        self.assertNotIn("need attention", stat(live).stdout)
        garbage, = tables("leaks", everything)["findings"]
        self.assertEqual((garbage["kind"], garbage["owner"]), ("garbage", None))
        self.assertGreater(garbage["bytes"], 100_000_000)
        self.assertIn("double[]", garbage["description"])
        self.assertEqual(rows("leaks", everything), [])
        self.assertIn("unreachable", stat("leaks", everything).stdout)

    def test_jdk_8(self):
        self.check(8)

    def test_jdk_25(self):
        self.check(25)


class Sketched(tools.TestCase):
    def findings(self, heap):
        path = self.scratch / "sketch.hprof"
        path.write_bytes(heap.whole())
        return [(row["kind"], row["count"]) for row in tables("leaks", path)["findings"]]

    def test_the_threshold_of_threads(self):
        heap = sketch.Sketch()
        for serial in range(1, 500):
            heap.thread(f"worker-{serial}", serial)
        self.assertEqual(self.findings(heap), [])
        heap.thread("worker-500", 500)
        self.assertEqual(self.findings(heap), [("threads", 500)])

    def test_an_arena_whose_list_is_a_cycle(self):
        heap, arena = sketch.Sketch(), "jdk/internal/foreign/MemorySessionImpl$ResourceList"
        heap.declare(arena, fst=OBJECT)
        heap.declare(arena + "$ResourceCleanup", next=OBJECT)
        heap.declare("Free", arena + "$ResourceCleanup",
                     **{"val$buf": LONG, "val$alignedSize": LONG})
        entry = heap.fresh()
        heap.new("Free", entry, next=entry, **{"val$buf": 4096, "val$alignedSize": 64 * MIB})
        heap.hold(heap.new(arena, fst=entry))
        self.assertEqual(self.findings(heap), [("memory-segments", 1)])
