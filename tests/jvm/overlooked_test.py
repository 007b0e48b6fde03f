"""Inferred edges, idle loaders, trees of many classes and garbage, all in one JVM's dump."""
import collections

from support import jvm, tools
from support.tools import rows, run, stat, tables

ITEM = "Overlooked$Item"


class Overlooked17(tools.TestCase):
    version = 17

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.dump = cls.scratch / "overlooked.hprof"
        jvm.compile_workload(cls.version, "Overlooked.java", cls.scratch)
        run(jvm.jdk(cls.version) / "bin/java", jvm.QUICK_START, "-XX:+UseSerialGC", "-Xms200m",
            "-Xmn100m", "-cp", cls.scratch, "Overlooked", cls.dump)

    def entries(self):
        return rows("objects", self.dump, "--class", "java.lang.ClassValue$Entry")

    def test_a_value_hangs_from_its_class_value(self):
        entry = self.entries()[0]
        self.assertGreater(int(entry["retained"]), 4_000_000)
        steps = [row["via"] for row in rows("path", self.dump, entry["id"])]
        self.assertEqual(steps[-2:], ["PER_CLASS", "<inferred ClassValue entry>"])
        self.assertIn("<inferred ClassValue entry>", stat("show", self.dump, entry["id"]).stdout)
        suspects = rows("leaks", self.dump)
        self.assertEqual(sum("PER_CLASS" in row["path"] for row in suspects), 1)

    def test_the_edges_of_mat_have_none_inferred(self):
        garbage = rows("histogram", self.dump, "--unreachable", "--edges=mat", "--class=byte[]")
        self.assertGreater(int(garbage[0]["shallow"]), 4_000_000)

    def test_what_is_known_about_a_class_hangs_from_that_class(self):
        classes = {row["id"]: row["as_class"]
                   for row in rows("objects", self.dump, "--class", "java.lang.Class")}
        owners = [classes.get(row["dominator"]) for row in self.entries()]
        self.assertEqual(owners.count("Overlooked$Idle"), 4)
        soft = rows("objects", self.dump, "--class", "java.lang.ref.SoftReference")
        self.assertIn("Overlooked$Reflected", [classes.get(row["dominator"]) for row in soft])
        self.assertEqual(
            rows("histogram", self.dump, "--unreachable", "--class", "*$ReflectionData"), [])

    def test_loaders_are_judged_by_the_graph(self):
        states = collections.defaultdict(list)
        for row in rows("loaders", self.dump, "--class", "Overlooked$PluginLoader"):
            states[row["repeated_class"].removeprefix("Overlooked$")].append(row["state"])
        self.assertEqual(states, {"Idle": ["dead"] * 4, "Busy": ["dead", "live"],
                                  "Pair": ["unknown"] * 2, "Stuck": ["unknown"] * 2,
                                  "Shared": ["unknown"] * 3, "GeneratedQuery": ["unknown"] * 5})

    def test_the_tree_keeps_its_largest_rows_and_counts_them_exactly(self):
        found = rows("tree", self.dump, "--limit", "60")
        self.assertEqual([row["count"] for row in found if row["class"] == ITEM], ["50000"] * 2)
        self.assertEqual(sum(int(row["shallow"]) + int(row["omitted"]) for row in found),
                         int(found[0]["retained"]))
        self.assertIn("are left out", stat("tree", self.dump).stdout)
        folded = stat("tree", self.dump, "--folded")
        self.assertEqual(folded.stdout.count(f";{ITEM} "), 2)
        self.assertIn("are left out", folded.stderr)

    def test_merged_paths_keep_their_largest_rows(self):
        found = rows("path", self.dump, "--class", "Overlooked$*", "--limit", "60")
        self.assertEqual([row["count"] for row in found if row["class"] == ITEM].count("50000"), 1)
        self.assertEqual([row["count"] for row in found if row["via"] in ("before", "after")],
                         ["50000"] * 2)

    def test_the_garbage_is_listed(self):
        garbage = rows("histogram", self.dump, "--unreachable")
        doubles, = [row for row in garbage if row["class"] == "double[]"]
        self.assertEqual(doubles["count"], "10")
        summary = {row["key"]: row["value"] for row in rows("summary", self.dump)}
        self.assertEqual(sum(int(row["shallow"]) for row in garbage),
                         int(summary["unreachable_bytes"]))
        largest = tables("objects", self.dump, "--unreachable", "--class", "double[]", "-n", "3")
        self.assertEqual([(row["shallow"], row["retained"]) for row in largest["objects"]],
                         [(16 + 8 * length, None) for length in (125_009, 125_008, 125_007)])
        stat("histogram", self.dump, "--unreachable", "--retained", status=2)


class Overlooked8(Overlooked17):
    version = 8


class Overlooked25(Overlooked17):
    version = 25
