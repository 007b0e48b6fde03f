"""hprof-dump print, held against the tests' own reading of the same bytes."""
import csv
import io
import json

from support import records, tools
from support.records import INT, LONG, OBJECT
from support.tools import dump


def sample(id_size):
    b = records.Builder(id_size)
    return b.file(b.heap(
        b.cls(0x10, "java/lang/Object", size=16),
        b.cls(0x20, "shop/Base", 0x10, [("count", INT)], [("LIMIT", LONG, 2**64 - 7)], size=16),
        b.cls(0x30, "shop/\x1b[31mCart", 0x20, [("items", OBJECT)], size=24),
        b.root(8, 0x100, 4, 9),
        b.instance(0x100, 0x30, b.id(0x200) + b.value(INT, 42)),
        b.byte_array(0x200, bytes(range(250, 256)) + bytes(4))))


class Print(tools.TestCase):
    def setUp(self):
        self.path = self.scratch / "sample.hprof"
        self.path.write_bytes(sample(8))

    def listed(self, *options, status=0):
        output = dump("print", self.path, "--format", "csv", *options, status=status).stdout
        return list(csv.DictReader(io.StringIO(output)))

    def kinds(self, *options):
        return [row["kind"] for row in self.listed(*options)]

    def test_every_record_with_its_offset_and_length(self):
        for id_size in 4, 8:
            self.path.write_bytes(sample(id_size))
            raw = records.Dump(self.path)
            self.assertEqual([(int(row["offset"]), int(row["length"])) for row in self.listed()],
                             sorted((each.offset, len(each.bytes))
                                    for each in raw.records + raw.subrecords))

    def test_filters(self):
        self.assertEqual(self.kinds("--kind", "Instance, prim-array"),
                         ["INSTANCE_DUMP", "PRIM_ARRAY_DUMP"])
        self.assertEqual(self.kinds("--id", "100"), ["ROOT", "INSTANCE_DUMP"])
        self.assertEqual(self.kinds("--limit", "2"), ["UTF8", "UTF8"])
        inside = records.Dump(self.path).subrecords[-2].offset + 3
        self.assertEqual(self.kinds("--from", hex(inside), "--to", inside),
                         ["HEAP_DUMP_SEGMENT", "INSTANCE_DUMP"])
        self.assertIn("LOAD_CLASS", dump("print", self.path, "--kind", "klass", status=2).stderr)
        self.assertIn("--from", dump("print", self.path, "--from", "start", status=2).stderr)

    def test_values(self):
        details = [row["detail"] for row in self.listed("--values")]
        for expected in ("long LIMIT = -7", "int count", "object items = 0x200", "int count = 42",
                         "[0] -6 -5 -4 -3 -2 -1 0 0", "[8] 0 0", "thread thread=4 trace=9"):
            self.assertIn(expected, details)
        count = next(row for row in self.listed("--values") if row["detail"] == "int count = 42")
        self.assertEqual(records.Dump(self.path).number(int(count["offset"]), 4), 42)

    def test_names_stay_text(self):
        self.assertNotIn("\x1b", dump("print", self.path).stdout)
        listing = json.loads(dump("print", self.path, "--format", "json").stdout)
        self.assertIn("shop/\x1b[31mCart", [row["detail"] for row in listing["records"]])

    def test_up_to_the_damage(self):
        array = records.Dump(self.path).subrecords[-1]
        self.path.write_bytes(sample(8)[:array.offset + 20])
        listed = self.listed(status=3)
        self.assertIn("INSTANCE_DUMP", [row["kind"] for row in listed])
        self.assertEqual((listed[-1]["kind"], int(listed[-1]["offset"])), ("DEFECT", array.offset))
        self.listed("--limit", "1", status=3)
