"""What `show` reads out of real JVMs, against what Java prints of the same objects."""
import re
import struct
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import jvm, tools
from support.tools import rows, run, stat, tables

# Their iterators run backwards, or start at random.
UNORDERED = ("Hashtable", "Properties", "WeakHashMap", "Set12", "SetN", "MapN", "LoadingCache",
             "MapMakerInternalMap")


class Samples(tools.TestCase):
    """Runs a workload that keeps objects in the map SAMPLES, and prints them."""
    maxDiff = None
    version, flags, source, jars = 17, (), "Values.java", ()

    @classmethod
    def setUpClass(cls):
        jars = [Path(f"/usr/share/java/{name}.jar") for name in cls.jars]
        if not all(jar.exists() for jar in jars):
            raise unittest.SkipTest("a library is missing: `make deps check-long` installs it")
        super().setUpClass()
        cls.path = cls.scratch / "values.hprof"
        libraries = ["-cp", ":".join(map(str, jars))] if jars else []
        main = jvm.compile_workload(cls.version, cls.source, cls.scratch, libraries)
        printed = run(jvm.jdk(cls.version) / "bin/java", *cls.flags, "-XX:TieredStopAtLevel=1",
                      "-cp", ":".join(map(str, [cls.scratch, *jars])), main, cls.path).stdout
        cls.truth = {name: rest for name, *rest in (line.split("\t")
                                                    for line in printed.splitlines())}
        cls.statics = cls.show(main)
        cls.samples = {name[2:-2]: row
                       for name, row in cls.show(cls.statics["SAMPLES"]["id"]).items()
                       if name.startswith("[")}

    @classmethod
    def show(cls, id):
        return {row["field"]: row for row in rows("show", cls.path, id, "--limit", "0")}

    def check_values(self):
        values = {name: value for name, value in self.truth.items() if name.startswith("value")}
        self.assertTrue(values)
        # CSV would guard a leading minus sign against spreadsheets.
        fields = tables("show", self.path, self.statics["SAMPLES"]["id"])["fields"]
        labels = {row["field"][2:-2]: [row["label"]] for row in fields}
        self.assertEqual({name: labels[name] for name in values}, values)
        for name in values:
            self.assertEqual(self.samples[name]["value"], self.samples[name]["id"])

    def check_collections(self):
        for name, expected in self.truth.items():
            if name.startswith(("scalar", "value")):
                continue
            with self.subTest(name):
                sample = self.samples[name]
                found = [f"{field}={row['value']}" if name.startswith("map") else row["value"]
                         for field, row in self.show(sample["id"]).items() if field.startswith("[")]
                is_scala_table = sample["type"].startswith("scala") and "Hash" in name
                order = sorted if name.endswith(UNORDERED) or is_scala_table else list
                self.assertEqual(order(found), order(expected))
                # A long list of cons cells is too costly to count for a label.
                if not name.endswith(("$colon$colon", "ListBuffer")) or len(expected) < 100:
                    self.assertRegex(sample["label"], rf"^size {len(expected)}\b")


class Values17(Samples):
    def test_statics_read_as_java_writes_them(self):
        expected = {"aByte": "-3", "aShort": "-300", "aChar": "ż", "aFloat": "0.1",
                    "aDouble": "-2.5", "whole": "1000000.0", "aLong": str(-2**63),
                    "aBoolean": "true", "nothing": "null"}
        self.assertEqual({name: self.statics[name]["value"] for name in expected}, expected)
        self.assertEqual(self.statics["aShort"]["type"], "short")
        numbers = self.show(self.statics["numbers"]["value"])
        self.assertEqual({name: row["value"] for name, row in numbers.items()},
                         {"[0]": "7", "[1]": "-8", "[2]": "9"})

    def test_strings_boxes_and_enums(self):
        self.assertEqual(list(self.samples), list(self.truth))
        scalars = {name: value for name, value in self.truth.items() if name.startswith("scalar")}
        self.assertEqual({name: [self.samples[name]["value"]] for name in scalars}, scalars)
        turtle = next(row for row in self.samples.values() if "😀" in row["value"])
        self.assertEqual(self.show(turtle["id"])["<value>"]["value"], "żółw 😀")
        self.assertIn('"żółw 😀"', stat("show", self.path, turtle["id"]).stdout)

    def test_other_values_are_labelled_as_java_prints_them(self):
        self.check_values()

    def test_collections_give_their_entries_and_sizes(self):
        self.check_collections()
        self.assertRegex(self.show("Values.timers")["workQueue"]["label"], r"^size 5\b")

    def test_bytes_are_text_or_hex_and_costly_values_have_no_label(self):
        expected = {"request": 'length 19 "GET /café HTTP/1.1"', "halfFilled": 'length 500 "abc"',
                    "binary": f"length 200000 0x{bytes(range(16)).hex()}...",
                    "buffer": 'java.nio.HeapByteBuffer[pos=0 lim=7 cap=7] "payload"',
                    "huge": "", "loop": ""}
        self.assertEqual({name: self.statics[name]["label"] for name in expected}, expected)

    def test_whole_arrays_and_strings_are_saved(self):
        for name, expected in [("binary", bytes(i % 256 for i in range(200_000))),
                               ("longText[0]", "ż\n".encode() * 600_000),
                               ("numbers", struct.pack(">3i", 7, -8, 9))]:
            out = self.scratch / name
            stat("show", self.path, f"Values.{name}", "-o", out)
            self.assertEqual(out.read_bytes(), expected)
            self.assertEqual(out.stat().st_mode & 0o777, 0o600)

    def test_system_properties_version_and_main_class(self):
        expected = {entry.get("key"): entry.text or ""
                    for entry in ElementTree.parse(f"{self.path}.xml").iter("entry")}
        found = [(row["name"], row["value"] or "")
                 for row in tables("properties", self.path)["properties"]]
        self.assertEqual(found, sorted(expected.items()))
        summary = {row["key"]: row["value"] for row in rows("summary", self.path)}
        self.assertEqual(summary["java_version"], expected["java.version"])
        self.assertEqual(summary["main_class"], "Values")


class Values8(Values17):
    version = 8


class Values11(Values17):
    version, flags = 11, ["-XX:-CompactStrings"]


class Values25(Values17):
    version = 25


class Libraries17(Samples):
    source = "Libraries.java"
    jars = "caffeine", "guava", "clojure", "scala-library", "kotlin-stdlib"

    def test_collections_and_values(self):
        self.check_collections()
        self.check_values()

    def test_a_bounded_suspect_gives_its_limit(self):
        limits = {}
        for suspect in rows("leaks", self.path):
            if field := re.match(r"Libraries\.([A-Z]+)", suspect["description"]):
                limits[field[1]] = re.findall(r"a limit of ([\d,]*\d)", suspect["description"])
        self.assertEqual(limits, {"CAFFEINE": ["901"], "GUAVA": ["902"], "ARRAY": ["903"],
                                  "LINKED": ["904"], "UNBOUNDED": []})


class Libraries8(Libraries17):
    version = 8


class Libraries25(Libraries17):
    version = 25
