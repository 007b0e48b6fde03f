"""threads, references, waste and diff on real JVMs, against what fixtures/Planted.java plants."""
import re

from support import jvm, tools
from support.tools import tables


def named(rows, **cells):
    (row,) = [row for row in rows if cells.items() <= row.items()]
    return row


def array_size(length, width):
    return (16 + length * width + 7) // 8 * 8


class Planted:
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.before, cls.after = cls.scratch / "before.hprof", cls.scratch / "after.hprof"
        flags = ["-Xmx64m", "-XX:+UseSerialGC", "-XX:+HeapDumpOnOutOfMemoryError",
                 f"-XX:HeapDumpPath={cls.before}"]
        with jvm.running(cls.version, "Planted.java", flags) as running:
            running.jcmd("GC.heap_dump", cls.after)
            cls.printed = running.jcmd("Thread.print")
        cls.threads = tables("threads", cls.after)
        cls.waste = tables("waste", cls.after)["waste"]

    def of_thread(self, table, name):
        id = named(self.threads["threads"], name=name)["id"]
        return [row for row in self.threads[table] if row["thread"] == id]

    def test_threads_are_as_the_jvm_prints_them(self):
        for name in "main", "sleeper", "blocked", "Finalizer":
            (block,) = [text for text in self.printed.split("\n\n") if text.startswith(f'"{name}"')]
            thread = named(self.threads["threads"], name=name)
            self.assertEqual(thread["state"], re.search(r"State: (\w+)", block)[1])
            self.assertEqual(thread["daemon"], " daemon " in block)
            self.assertEqual(thread["priority"], int(re.search(r" prio=(\d+)", block)[1]))
            # The JVM hides the frames of generated code on some JDKs.
            printed = re.findall(r"\tat ([\w.$]+)\(.*?(\w+\.java):(\d+)\)", block)
            ours = [(f"{frame['class']}.{frame['method']}", frame["file"], str(frame["line"]))
                    for frame in self.of_thread("frames", name) if frame["line"]]
            self.assertTrue(printed)
            self.assertEqual(ours, printed)

    def test_a_subclass_does_not_hide_the_threads_fields(self):
        worker = named(self.threads["threads"], name="wörker 一")
        self.assertEqual((worker["priority"], worker["state"]), (3, "WAITING"))
        self.assertNotIn("never started", [row["name"] for row in self.threads["threads"]])

    def test_frames_and_thread_locals_hold_what_was_planted(self):
        self.assertAlmostEqual(named(self.threads["threads"], name="wörker 一")["retained"],
                               700_000, delta=3000)
        frame = named(self.of_thread("frames", "wörker 一"), method="hold")
        held = named(self.of_thread("stack_objects", "wörker 一"), depth=frame["depth"])
        self.assertEqual((held["class"], held["retained"]), ("long[]", array_size(50_000, 8)))
        buffer, user = self.of_thread("thread_locals", "wörker 一")
        self.assertEqual((buffer["key_name"], buffer["retained"], buffer["inheritable"]),
                         ("Planted.BUFFER", array_size(300_000, 1), False))
        self.assertEqual((user["key_name"], user["value"], user["inheritable"]),
                         ("Planted.USER", '"alice"', True))

    def test_live_virtual_threads_are_listed(self):
        virtual = [(row["name"], row["state"]) for row in self.threads["threads"] if row["virtual"]]
        self.assertEqual(virtual, [("virtual parked", "WAITING")] * (self.version >= 21))
        if self.version >= 25:
            self.assertIn(array_size(25_000, 4), [
                row["retained"] for row in self.of_thread("stack_objects", "virtual parked")])

    def test_the_thread_that_ran_out_of_memory_is_marked(self):
        threads = tables("threads", self.before)["threads"]
        self.assertEqual(named(threads, out_of_memory=True)["name"], "glutton")
        self.assertFalse([row for row in self.threads["threads"] if row["out_of_memory"]])
        self.assertRegex(tools.stat("threads", self.before, "--limit", "1").stdout,
                         r"glutton 0x\w+ ran out of memory(?s:.*)at Planted.overreach")
        first_row = tools.stat("threads", self.before).stdout.splitlines()[1]
        self.assertRegex(first_row, r"out of memory +glutton$")

    def test_the_overview_is_one_screen(self):
        self.assertRegex(tools.stat(self.before).stdout,
                         "Out of memory +in thread glutton, at Planted.overreach")
        text = tools.stat(self.after).stdout
        self.assertRegex(text, r"(?s)objects.*byte\[\].*Suspects.*Next")
        self.assertNotIn("Out of memory", text)
        self.assertLessEqual(text.count("\n"), 26)
        self.assertLessEqual({"summary", "histogram", "leaks"}, set(tables(self.after)))

    def test_references(self):
        answer = tables("references", self.after)
        soft, weak, final, _ = answer["references"]
        self.assertAlmostEqual(soft["held"], 10 * array_size(200_000, 1) + 50_000, delta=50_000)
        self.assertGreaterEqual(min(weak["cleared"], weak["queued"]), 700)
        self.assertLess(weak["queued"], 1000)
        self.assertIsNone(weak["processed"])
        # One of the 51 is being finalized, and five more are still in use.
        each = 16 + array_size(10_000, 1)
        slow = named(answer["finalizers"], **{"class": "Planted$Slow"})
        self.assertEqual((slow["count"], slow["shallow"], slow["retained"]), (50, 800, 50 * each))
        self.assertIn(slow["queued"], range(1, 51))
        self.assertAlmostEqual(final["held"], 50 * each + 2500, delta=2500)

    def test_waste_of_each_field(self):
        size = {row["class"]: int(row["shallow"]) // int(row["count"])
                for row in tools.rows("histogram", self.after)}
        string, hash_map = size["java.lang.String"], size["java.util.HashMap"]
        text = array_size(len("Kingdom of Duplicates"), 2 if self.version == 8 else 1)
        expected = {
            ("duplicate-string", "country"): (1000, string + text),  # the literal stays
            ("duplicate-string", "alias"): (999, string),
            ("duplicate-array", "rates"): (999, array_size(4, 4)),
            ("zero-array", "unused"): (1000, array_size(30, 8)),
            ("empty-collection", "cleared"): (1000, hash_map + array_size(16, 4)),
            ("empty-collection", "tags"): (1000, hash_map + size["java.util.HashSet"]),
            ("oversized-collection", "roomy"): (1000, array_size(100, 4) - array_size(2, 4)),
            ("oversized-collection", "ring"): (1000, array_size(128, 4) - array_size(4, 4)),
            ("oversized-collection", "sparse"): (1000, array_size(64, 4) - array_size(2, 4)),
            ("boxed-number", "balance"): (1000, size["java.lang.Double"] - 8),
        }
        found = {(row["kind"], row["where"].split(".")[1]):
                 (row["count"], row["bytes"] / row["count"])
                 for row in self.waste if row["where"].startswith("Planted$Account.")}
        self.assertEqual(found, expected)

    def test_waste_inside_collections_goes_to_their_field(self):
        regions = named(self.waste, kind="duplicate-string", where="Planted.REGIONS")
        self.assertEqual(regions["count"], 990)
        self.assertRegex(regions["example"], '"région 一[0-9]"')
        self.assertEqual(named(self.waste, kind="boxed-number", where="Planted.REGIONS")["count"],
                         1000 - 128)
        self.assertEqual(named(self.waste, kind="boxed-number", where="Planted.TIMES")["count"],
                         1000)

    def test_padding(self):
        boxes = named(self.waste, kind="padding", where="java.lang.Long")
        self.assertEqual(boxes["bytes"], 4 * boxes["count"])  # between the header and the value
        self.assertNotIn("Planted$Account", [row["where"] for row in self.waste])

    def test_waste_is_the_same_on_any_number_of_threads_and_in_little_memory(self):
        for options in ["--threads", "1"], ["--threads", "5", "--memory", "1"]:
            self.assertEqual(tables("waste", self.after, "--index-dir", self.scratch,
                                    *options)["waste"], self.waste)

    def test_diff(self):
        rows = tables("diff", self.before, self.after, "--retained")["diff"]
        account = named(rows, **{"class": "Planted$Account"})
        self.assertEqual((account["count_delta"], account["shallow_delta"]), (1000, 64_000))
        self.assertGreater(account["retained_delta"], 1_000_000)
        self.assertIn(named(rows, **{"class": "Planted$$Lambda"})["count_delta"], range(1000, 1010))

    def test_a_cut_dump_keeps_its_stacks(self):
        cut = self.scratch / "cut.hprof"
        cut.write_bytes(self.before.read_bytes()[:-100_000])
        self.assertIn("ran out of memory", tools.stat("threads", cut, status=3).stdout)

    def test_a_redacted_dump_gives_no_figure_from_blanked_values(self):
        redacted = self.scratch / "redacted.hprof"
        tools.dump("rewrite", self.after, "-o", redacted, "--redact")
        self.assertEqual({row["kind"] for row in tools.rows("waste", redacted)}, {"padding"})
        self.assertEqual({(row["name"], row["state"], row["priority"])
                          for row in tools.rows("threads", redacted)}, {("", "", "")})


class Jdk8(Planted, tools.TestCase):
    version = 8


class Jdk11(Planted, tools.TestCase):
    version = 11


class Jdk17(Planted, tools.TestCase):
    version = 17


class Jdk21(Planted, tools.TestCase):
    version = 21


class Jdk25(Planted, tools.TestCase):
    version = 25
