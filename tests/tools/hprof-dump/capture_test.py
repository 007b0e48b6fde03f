"""hprof-dump capture, held against what each JVM says of itself."""
import collections
import os
import re
from pathlib import Path

from support import isolation, jvm, records, tools, visualvm
from support.tools import dump, rows

TRACKING = "-XX:NativeMemoryTracking=summary"
VARYING = "java.lang.Class", "jdk.internal.vm.StackChunk"
# With the quick compiler alone and room to spare, a waiting JVM's figures stand still.
QUIET = ["-XX:TieredStopAtLevel=1", "-Xms256m", "-Xmx256m", "-Xmn128m"]


def plain(name):
    return re.sub(r"[/+](0x[0-9a-f]+|\d+)$", "", name).replace("/", ".")


def jvm_sizes(histogram):
    """By name, the instance size of each class of fixed size whose name is its own."""
    found = re.findall(r"^\s*\d+:\s+(\d+)\s+(\d+)\s+([^\s\[]+)", histogram, re.MULTILINE)
    names = collections.Counter(plain(name) for _, _, name in found)
    return {plain(name): int(size) / int(count) for count, size, name in found
            if names[plain(name)] == 1 and name not in VARYING}


def jvm_native(process):
    unit = 1024 if "jdk8" in str(process.home) or "java-8" in str(process.home) else 1
    reply = process.jcmd("VM.native_memory", "summary", *(["scale=1"] if unit == 1 else []))
    found = re.findall(r"^(?:- +|(?=Total:))(.*?):? \(?reserved=(\d+)\w*, committed=(\d+)", reply,
                       re.MULTILINE)
    return {name: (int(reserved) * unit, int(committed) * unit)
            for name, reserved, committed in found}


def jvm_counters(process):
    found = re.findall(r"^(\S+)=(-?\d+)$", process.jcmd("PerfCounter.print"), re.MULTILINE)
    return {name: int(value) for name, value in found}


def counters(path):
    return {row["name"]: int(row["value"]) for row in rows("counters", path)}


class Capture(tools.TestCase):
    def capture(self, pid, *options):
        path = self.scratch / f"{self.id()}{len(os.listdir(self.scratch))}.hprof"
        before = set(self.scratch.iterdir())
        done = dump("capture", pid, "-o", path, *options)
        self.assertRegex(done.stderr, r"(?s)will now pause.*paused for at most \d+\.\d+ s")
        self.assertEqual(set(self.scratch.iterdir()) - before, {path})
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        return path

    def check_sizes(self, path, histogram):
        raw, truth = records.Dump(path), jvm_sizes(histogram)
        used = {cls for cls, _ in raw.instances()}
        ours = {plain(raw.classes[id].name): raw.classes[id].size for id in used}
        common = ours.keys() & truth.keys()
        self.assertGreater(len(common), 0.9 * len(truth))
        self.assertEqual({name: ours[name] for name in common},
                         {name: truth[name] for name in common})
        sources = {plain(row["class"]): row["size_source"] for row in rows("histogram", path)}
        self.assertEqual({name for name in common
                          if name.startswith("Zoo$") and sources[name] != "recorded"}, set())
        for cls, packed in raw.instances():
            self.assertEqual(len(packed), raw.packed_length(cls))

    def check_native(self, path, truth):
        ours = {row["category"]: row for row in rows("native", path)}
        self.assertEqual(int(ours["Java Heap"]["committed"]), truth["Java Heap"][1])
        self.assertGreater(len(truth), 8)
        for name, figures in truth.items():
            for column, figure in zip(("reserved", "committed"), figures):
                if name != "Arena Chunk":  # a pool that a timer empties
                    self.assertAlmostEqual(int(ours[name][column]), figure, msg=name,
                                           delta=figure / 50 + (1 << 20))
        self.assertEqual(int(ours["Direct buffers"]["committed"]), 100 * 4096)

    def check_counters(self, path, before, after):
        ours = counters(path)
        collections_ = [name for name in before if re.fullmatch(r"sun.gc.collector.\d.\w+", name)]
        self.assertTrue(collections_)
        self.assertEqual({name: ours[name] for name in collections_},
                         {name: before[name] for name in collections_})
        self.assertNotEqual([before[name] for name in collections_],
                            [after[name] for name in collections_])
        for name in filter(lambda name: "cpu_time" in name, before):
            self.assertTrue(before[name] <= ours[name] <= after[name], name)

    def check_version(self, version, *flags):
        with jvm.running(version, "Zoo.java", [TRACKING, *QUIET, *flags]) as process:
            self.capture(process.pid)  # wakes the listener, which jcmd would do otherwise
            native, before = jvm_native(process), jvm_counters(process)
            path = self.capture(process.pid)
            self.check_counters(path, before, jvm_counters(process))
            self.check_native(path, native)
            self.check_sizes(path, process.jcmd("GC.class_histogram"))
            self.assertFalse(Path(f"/tmp/.attach_pid{process.pid}").exists())
        return path

    def test_jdk_8(self):
        self.check_version(8)

    def test_jdk_11(self):
        self.check_version(11)

    def test_jdk_17_and_visualvm_opens_it(self):
        classes = visualvm.classes(self.check_version(17))
        self.assertEqual(classes["Zoo$PaddedField"][:2], (100, 280))

    def test_jdk_21(self):
        path = self.check_version(21)
        units = {row["name"]: row["unit"] for row in rows("counters", path)}
        self.assertEqual(units["sun.gc.collector.0.time"], "nanoseconds")

    def test_jdk_25(self):
        path = self.check_version(25, "-XX:+UseG1GC", "-XX:+UseCompactObjectHeaders")
        self.assertGreater(counters(path)["sun.threads.total_gc_cpu_time"], 0)
        self.assertIn("sun.threads.cpu_time.gc_conc_mark", counters(path))

    def test_holes_in_the_heap_and_a_cpu_total_that_is_not_counted(self):
        with jvm.running(25, "Zoo.java", ["-XX:+UseZGC", "-Xmx256m"]) as process:
            path = self.capture(process.pid)
            self.check_sizes(path, process.jcmd("GC.class_histogram"))
            self.assertEqual(jvm_counters(process)["sun.threads.total_gc_cpu_time"], 0)
        self.assertNotIn("sun.threads.total_gc_cpu_time", counters(path))
        self.assertIn("sun.threads.cpu_time.vm", counters(path))
        self.assertIn("-XX:NativeMemoryTracking=summary", tools.stat("native", path).stdout)

    def test_all_keeps_garbage_and_does_not_collect(self):
        with jvm.running(17, "Secrets.java", QUIET) as process:
            everything = self.capture(process.pid, "--all")
            live = self.capture(process.pid, "--gzip", "1")
        self.assertEqual({value for name, value in counters(live).items()
                          if name.endswith(".invocations")}, {0})
        self.assertEqual(live.read_bytes()[:2], b"\x1f\x8b")
        self.assertGreater(len(records.Dump(everything).instances()),
                           len(records.Dump(live).instances()))

    def test_to_standard_output_from_a_jvm_without_counters(self):
        with jvm.running(17, "Secrets.java", ["-XX:-UsePerfData", *QUIET]) as process:
            done = dump("capture", process.pid, "-o", "-", encoding=None)
        self.assertIn(b"no GC counters", done.stderr)
        path = self.scratch / "piped.hprof"
        path.write_bytes(done.stdout)
        self.assertEqual(rows("histogram", path, "--class", "Secrets$Account")[0]["count"], "1")
        self.assertEqual(rows("counters", path), [])

    def test_own_pid_and_mount_namespaces(self):
        prefix = isolation.container()
        with jvm.running(17, "Zoo.java", QUIET, prefix=prefix) as wrapper:
            pid = isolation.only_child(wrapper.pid)
            inner_tmp = Path(f"/proc/{pid}/root/tmp")
            before = set(os.listdir(inner_tmp))
            path = self.capture(pid)
            self.assertEqual(set(os.listdir(inner_tmp)) - before, {".java_pid1"})
            histogram = tools.run(wrapper.home / "bin/jcmd", pid, "GC.class_histogram").stdout
            self.check_sizes(path, histogram)
        self.assertTrue(counters(path))

    def test_another_user(self):
        prefix = isolation.other_user()
        for version in 17, 8:
            with jvm.running(version, "Secrets.java", QUIET, prefix=prefix) as process:
                path = self.capture(process.pid)
            self.assertEqual(path.stat().st_uid, 0)
            self.assertTrue(counters(path))
            os.unlink(f"/tmp/.java_pid{process.pid}")
