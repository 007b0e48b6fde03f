"""What `show` reads out of real JVMs, against what Java prints of the same objects."""
from support import jvm, tools
from support.tools import rows, run, stat

# Their iterators run backwards, or start at random.
UNORDERED = "Hashtable", "Properties", "WeakHashMap", "Set12", "SetN", "MapN"


class Values17(tools.TestCase):
    version, flags = 17, ()

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path = cls.scratch / "values.hprof"
        main = jvm.compile_workload(cls.version, "Values.java", cls.scratch)
        printed = run(jvm.jdk(cls.version) / "bin/java", *cls.flags, "-XX:TieredStopAtLevel=1",
                      "-cp", cls.scratch, main, cls.path).stdout
        cls.truth = {name: rest for name, *rest in (line.split("\t")
                                                    for line in printed.splitlines())}
        classes = rows("objects", cls.path, "--class", "java.lang.Class")
        cls.statics = cls.show(next(row["id"] for row in classes if row["as_class"] == main))
        cls.samples = {name[2:-2]: row
                       for name, row in cls.show(cls.statics["SAMPLES"]["id"]).items()
                       if name.startswith("[")}

    @classmethod
    def show(cls, id):
        return {row["field"]: row for row in rows("show", cls.path, id)}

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

    def test_collections_give_their_entries_and_sizes(self):
        for name, expected in self.truth.items():
            if name.startswith("scalar"):
                continue
            with self.subTest(name):
                sample = self.samples[name]
                found = [f"{field}={row['value']}" if name.startswith("map") else row["value"]
                         for field, row in self.show(sample["id"]).items() if field.startswith("[")]
                order = sorted if name.endswith(UNORDERED) else list
                self.assertEqual(order(found), order(expected))
                self.assertRegex(sample["label"], rf"^size {len(expected)}\b")


class Values8(Values17):
    version = 8


class Values11(Values17):
    version, flags = 11, ["-XX:-CompactStrings"]


class Values25(Values17):
    version = 25
