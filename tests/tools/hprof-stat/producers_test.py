"""histogram, objects and summary against outside truth: a JVM's own counts, and Eclipse MAT."""
import collections
import csv
import gzip
import json
import os
import re
import unittest
from pathlib import Path

from support import jvm, tools

PRIMITIVES = dict(Z="boolean", B="byte", C="char", S="short", I="int", J="long", F="float",
                  D="double")


def source_name(name):
    element = name.lstrip("[")
    depth = len(name) - len(element)
    if depth:
        element = PRIMITIVES.get(element) or element[1:-1]
    return re.sub(r"[/+]0x", "/0x", element) + "[]" * depth


def summary(*arguments):
    return {row["key"]: row["value"] for row in tools.rows("summary", *arguments)}


class RealJvm(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.plain, cls.gzipped = cls.scratch / "plain.hprof", cls.scratch / "packed.hprof"
        with jvm.running(17, "Shop.java", arguments=[2000]) as shop:
            cls.truth = {cls.plain: shop.snap(cls.plain),
                         cls.gzipped: shop.snap(cls.gzipped, "-gz=1")}

    def test_class_counts_are_the_jvms(self):
        self.assertEqual(self.gzipped.read_bytes()[:2], b"\x1f\x8b")
        for path, histogram in self.truth.items():
            theirs, ours = collections.Counter(), collections.Counter()
            for count, name in re.findall(r"^ *\d+: +(\d+) +\d+ +(\S+)", histogram, re.MULTILINE):
                theirs[source_name(name)] += int(count)
            for row in tools.rows("histogram", path):
                ours[source_name(row["class"])] += int(row["count"])
            # A dump leaves out the mirrors of archived classes that were never loaded.
            del theirs["java.lang.Class"], ours["java.lang.Class"]
            self.assertEqual(ours["Shop$Session"], 2000)
            self.assertEqual(ours, theirs)

    def test_the_commands_agree_on_totals(self):
        totals, histogram = summary(self.plain), tools.rows("histogram", self.plain)
        objects = tools.rows("objects", self.plain)
        self.assertEqual(int(totals["bytes"]), sum(int(row["shallow"]) for row in histogram))
        self.assertEqual(int(totals["objects"]), sum(int(row["count"]) for row in histogram))
        self.assertEqual(int(totals["reachable_objects"]), len(objects))
        self.assertEqual(int(totals["reachable_bytes"]),
                         sum(int(row["retained"]) for row in objects if row["dominator"] == "0x0"))
        self.assertEqual(int(totals["reachable_bytes"]) + int(totals["unreachable_bytes"]),
                         int(totals["bytes"]))

    def test_the_leak_is_the_largest_object(self):
        largest = tools.rows("objects", self.plain, "--class", "*ConcurrentHashMap")[0]
        sessions, = tools.rows("histogram", self.plain, "--retained", "--class", "Shop$Session")
        self.assertGreater(int(sessions["retained"]), int(sessions["shallow"]))
        self.assertGreater(int(largest["retained"]), int(sessions["retained"]))

    def test_summary_shows_the_layout_and_takes_overrides(self):
        facts = {row["key"]: row for row in tools.rows("summary", self.plain, "--quick")}
        self.assertEqual((facts["header"]["value"], facts["reference"]["value"]), ("12", "4"))
        self.assertTrue(facts["header"]["evidence"])
        self.assertNotIn("reachable_bytes", facts)
        self.assertEqual((facts["native_committed"]["value"], facts["counters"]["value"]), ("", ""))
        changed = summary(self.plain, "--header-size", "16", "--reference-size", "8", "--alignment",
                          "16", "--contended-padding", "64", "--array-base", "24")
        self.assertEqual([changed[key] for key in ("header", "reference", "alignment", "padding")],
                         ["16", "8", "16", "64"])
        for rules in "jdk8", "jdk15", "jdk15-append", "jdk25":
            self.assertEqual(summary(self.plain, "--field-rules", rules)["field_rules"], rules)


class Demo(tools.TestCase):
    def test_summary_has_native_memory_and_counters(self):
        path = self.scratch / "demo.hprof"
        tools.run(tools.BUILD / "demo", path)
        answer = json.loads(tools.stat("summary", path, "--format", "json").stdout)
        figures = {row["key"]: row["value"] for row in answer["summary"]}
        tracked = {row["category"]: row for row in answer["native"] if row["kind"] == "tracked"}
        self.assertEqual(list(tracked), ["Heap", "Mark stack", "Dump buffers"])
        self.assertEqual(figures["native_committed"],
                         sum(row["committed"] for row in tracked.values()))
        self.assertIn("gc.collections", [row["name"] for row in answer["counters"]])
        self.assertEqual(figures["counters"], len(answer["counters"]))
        self.assertRegex(tools.stat("summary", path).stdout, "(?s)Mark stack.*gc.collections")


@unittest.skipUnless(os.environ.get("HPROF_CORPUS"), "HPROF_CORPUS names no folder of dumps")
class Corpus(tools.TestCase):
    folder = tools.ROOT / Path(os.environ.get("HPROF_CORPUS", ""))

    def test_counts_are_those_of_its_readme(self):
        table = re.findall(r"^\| (\w+) \|[^|]*((?:\| [\d,]+ ){4})\|$",
                           (self.folder / "README.md").read_text(), re.MULTILINE)
        self.assertEqual(len(table), len(list(self.folder.glob("*.hprof.gz"))))
        for name, counts in table:
            with self.subTest(name):
                ours = summary(self.folder / f"{name}.hprof.gz", "--index-dir", self.scratch)
                keys = "classes", "instances", "object_arrays", "primitive_arrays"
                self.assertEqual([ours[key] for key in keys],
                                 re.findall(r"\d+", counts.replace(",", "")))

    def test_dominators_are_mats(self):
        answers = list(self.folder.glob("*.dominators.csv.gz"))
        self.assertTrue(answers)
        for path in answers:
            with self.subTest(path.name), gzip.open(path, "rt") as file:
                theirs = {(row["id"], row["dominator"]) for row in csv.DictReader(file)}
                rows = tools.rows("objects", str(path).replace("dominators.csv", "hprof"),
                                  "--edges", "mat", "--index-dir", self.scratch)
                self.assertEqual(len(rows), len(theirs))
                self.assertFalse({(row["id"], row["dominator"]) for row in rows} - theirs)

    def test_either_of_two_dumps_can_be_chosen(self):
        path, = self.folder.glob("*hprofagent*.hprof.gz")
        last, first = (summary(path, "--index-dir", self.scratch, *choice)
                       for choice in ([], ["--dump", "1"]))
        self.assertEqual((first["dump"], last["dump"], last["dumps"]), ("1", "2", "2"))
        self.assertNotEqual(first["instances"], last["instances"])
        tools.stat("summary", path, "--index-dir", self.scratch, "--dump", "3", status=1)
