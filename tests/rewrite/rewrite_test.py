"""What rewriting changes, what it must not change, and which tools can read the result."""
import re
import struct

from rewrite.cases import RewriteCase, java_classes, node
from support import jvm, records, sketch, visualvm
from support.records import LONG, OBJECT
from support.tools import dump, rows, stat


class RealDumps(RewriteCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.zoo = cls.scratch / "zoo.hprof"
        jvm.snap(17, "Zoo.java", cls.zoo, ["-Xmx256m"])

    def test_real_sizes_reach_other_tools(self):
        path = self.rewrite(self.zoo)
        self.assert_same_answers(self.zoo, path)
        self.assertEqual(records.Dump(path).instances(), records.Dump(self.zoo).instances())
        theirs = visualvm.classes(path)
        for name, size in ("PaddedField", 280), ("PaddedClass", 280), ("Empty", 16):
            self.assertEqual(theirs["Zoo$" + name][:2], (100, size))

    def test_an_assumed_layout_stays_assumed(self):
        def facts(path):
            return re.findall(r"(?m)^(?:Layout)? +(?:header|padding|field_rules) +(.*)",
                              stat("summary", path).stdout)
        b = records.Builder()
        sparse = self.new_path(b.file(b.heap(*java_classes(b), node(b, 0x100))))
        self.assertIn("assumed", " ".join(facts(sparse)))
        for source in sparse, self.zoo:
            self.assertEqual([each.split() for each in facts(self.rewrite(source, "--redact"))],
                             [each.split() for each in facts(source)])

    def test_classic_sizes_are_hotspots_and_lose_nothing(self):
        path = self.rewrite(self.zoo, "--sizes", "classic")
        self.assertEqual(records.Dump(path).classes, records.Dump(self.zoo).classes)
        self.assert_same_answers(self.zoo, path)
        self.assertTrue(self.rewrite(path).read_bytes() == self.rewrite(self.zoo).read_bytes())

    def test_a_repaired_dump_opens_elsewhere_and_still_warns(self):
        whole = self.zoo.read_bytes()
        raw = records.Dump(self.zoo)
        segments = [each.offset + 9 for each in raw.records if each.tag == records.SEGMENT]
        name = next(each.offset for each in raw.records if each.bytes.endswith(b"Zoo$Mixed"))
        garbled = [whole[:at] + b"\x77" * 64 + whole[at + 64:] for at in (name, *segments[:2])]
        for content in whole[:-300_001], *garbled:
            broken = self.new_path(content)
            repaired = self.rewrite(broken, status=3)
            self.assert_same_answers(broken, repaired, status=3)
            self.assertRegex(stat("histogram", repaired, status=3).stderr, "truncated|lost")
            strings = rows("histogram", repaired, "--class", "java.lang.String", status=3)[0]
            self.assertEqual(visualvm.classes(repaired)["java.lang.String"].count,
                             int(strings["count"]))

    def test_stack_chunks_keep_their_own_sizes(self):
        source = self.new_path()
        jvm.snap(21, "Zoo.java", source, ["-Xmx256m"])
        self.assertTrue(rows("histogram", source, "--class", "jdk.internal.vm.StackChunk"))
        self.assert_same_answers(source, self.rewrite(source, "--redact"))

    def test_redaction(self):
        pin = 0x5ec2e7015ec2e701
        secrets = [b"literal-hunter2", b"built-at-run-time", b"argument-hunter3",
                   struct.pack(">Q", pin), struct.pack(">Q", pin + 1)]
        stock, captured, direct = self.new_path(), self.new_path(), self.new_path()
        with jvm.running(17, "Secrets.java", ["-XX:NativeMemoryTracking=summary"],
                         ["argument-hunter3"]) as process:
            process.snap(stock)
            dump("capture", process.pid, "-o", captured)
            dump("capture", process.pid, "-o", direct, "--redact")
        self.assertEqual([each for each in secrets if each in direct.read_bytes()], [])
        for source in stock, captured:
            redacted = self.rewrite(source, "--redact")
            self.assertEqual([each for each in secrets if each in source.read_bytes()], secrets)
            self.assertEqual([each for each in secrets if each in redacted.read_bytes()], [])
            self.assert_same_answers(source, redacted)
        self.assert_same_answers(captured, redacted, commands=["counters"])
        self.assertEqual(visualvm.classes(redacted)["Secrets$Account"].count, 1)
        self.assertIn("ARRAY_OBJECT_INDEX_SCALE = 4",
                      dump("print", redacted, "--kind", "class", "--values").stdout)


class Dialects(RewriteCase):
    def tags(self, path):
        return [each.tag for each in records.Dump(path).subrecords]

    def test_classes_come_first_and_threads_before_their_roots(self):
        b = records.Builder(4, "1.0.1")
        source = self.new_path(b.file(
            b.record(records.HEAP_DUMP, b.root(4, 0x200, 9), b.root(3, 0x200, 1, 0),
                     b.root(8, 0x100, 1, 0), node(b, 0x100), node(b, 0x200), *java_classes(b)),
            b.record(0x7f, b"unknown to all")))
        path = self.rewrite(source)
        self.assertEqual(self.tags(path),
                         [records.CLASS] * 4 + [8] + [records.INSTANCE] * 2 + [3, 4])
        self.assertNotIn(b"unknown to all", path.read_bytes())
        self.assert_same_answers(source, path)

    def test_one_of_several_dumps(self):
        b = records.Builder()
        source = self.new_path(b.file(*(
            b.heap(*java_classes(b), *(node(b, 0x100 * i) for i in range(1, count + 1)))
            for count in (2, 3))))
        self.assertEqual(len(records.Dump(self.rewrite(source)).instances()), 3)
        first = self.new_path()
        dump("rewrite", source, "--dump", 1, "-o", first)
        self.assertEqual(len(records.Dump(first).instances()), 2)

    def test_android(self):
        b = records.Builder(4, "1.0.3")
        source = self.new_path(b.file(b.heap(
            b.root(0x89, 0x100), b.root(0x8e, 0x200, 1, 0), b.root(0x90, 0x300),
            b"\xfe\0\0\0A" + b.string("app"), node(b, 0x100, 0x400), node(b, 0x200), node(b, 0x300),
            b"\xc3" + b.id(0x400) + struct.pack(">IIB", 0, 100, records.BYTE), *java_classes(b))))
        path = self.rewrite(source)
        self.assertEqual(self.tags(path)[4:],
                         [0xff, 7, *[records.INSTANCE] * 3, records.PRIMITIVE_ARRAY])
        self.assert_same_answers(source, path)
        listing = dump("print", self.rewrite(source, "--android", "--redact")).stdout
        self.assertRegex(listing, r"(?s)1\.0\.3.*interned-string.*name=app.*INSTANCE_DUMP.*NODATA")

    def test_absent_values_cannot_fill_the_disk(self):
        b = records.Builder(4, "1.0.3")
        source = self.new_path(b.file(b.heap(*java_classes(b), *(
            b"\xc3" + b.id(0x100 * i) + struct.pack(">IIB", 0, 2**28, LONG)
            for i in range(1, 999)))))
        self.assertIn("past the limit", dump("rewrite", source, "-o", "/dev/null", status=1).stderr)

    def test_missing_classes_and_instances_of_the_wrong_length(self):
        b = records.Builder()
        b.name_class(0x50, "Lambda")
        source = self.new_path(b.file(b.heap(
            *java_classes(b), b.cls(0x60, None, 0x10), b.instance(0x100, 0x50, bytes(8)),
            b.instance(0x200, 0x70), b.instance(0x300, 0x40, bytes(3)),
            b.instance(0x400, 0x40, bytes(30)), b.root(0xff, 0x100),
            bytes([records.PRIMITIVE_ARRAY]) + b.id(0x500) + struct.pack(">IIBQ", 0, 1, LONG, 5))))
        status = stat("histogram", source, status=None).returncode
        path = self.rewrite(source, status=status)
        raw = records.Dump(path)
        self.assertEqual([(cls, len(packed)) for cls, packed in raw.instances()],
                         [(cls, raw.packed_length(cls)) for cls in (0x50, 0x70, 0x40, 0x40)])
        theirs = visualvm.classes(path)
        self.assertEqual([theirs[name].count for name in ("Lambda", "Node", "long[]")], [1, 2, 1])

    def test_the_tails_of_a_lost_class_do_not_become_objects(self):
        class_dump = struct.pack(">BQ", 0x20, 0x1040)
        source = self.new_path(sketch.runtime().replace(class_dump, class_dump[:-1] + b"\xf8", 1))
        status = stat("histogram", source, status=None).returncode
        before, after = ({row["class"]: row["count"]
                          for row in rows("histogram", path, status=status)}
                         for path in (source, self.rewrite(source, status=status)))
        self.assertEqual(after, before)

    def test_wherever_zeros_fall_no_size_becomes_recorded(self):
        data = sketch.jvm().whole()
        for offset in range(305, len(data) - 200, 198):
            source = self.new_path(data[:offset] + bytes(200) + data[offset + 200:])
            status = stat("histogram", source, status=None).returncode
            if status != 1:
                with self.subTest(offset):
                    after = rows("histogram", self.rewrite(source, status=status), status=status)
                    self.assertNotIn("recorded", {row["size_source"] for row in after})

    def test_a_literal_does_not_become_metadata(self):
        b = records.Builder()
        b.string("libhprof:1:damage\tmessage=planted")
        b.string("libhprof:1:counter\tname=planted\tvalue=1")
        path = self.rewrite(self.new_path(b.file(b.heap(*java_classes(b)))))
        self.assertEqual(rows("counters", path), [])

    def test_own_sizes_and_tails_travel(self):
        b = records.Builder()
        for text in ("producer\tname=tiny",
                     "layout\theader=16\treference=8\talignment=8\tpadding=128\trules=jdk15"
                     "\tbases=24,24,24,24,24,24,24,24,24",
                     "class\tid=0x40\textras=st\toffsets=16"):
            b.string("libhprof:1:" + text)
        owners = [b.instance(0x1000 * i, 0x40, b.value(LONG, 1000 + i) + b.id(0x1000 * i + 8, 7))
                  + b.byte_array(0x1000 * i + 8, b"secret" * 5000) for i in range(1, 100)]
        source = self.new_path(b.file(b.heap(
            *java_classes(b)[:3], *(b.root(0xff, 0x1000 * i) for i in range(1, 100)),
            b.cls(0x40, "str", 0x10, [("<size>", LONG), ("<text>", OBJECT), ("hash", LONG)],
                  size=24),
            *owners)))
        path = self.rewrite(source, "--redact")
        self.assert_same_answers(source, path)
        self.assertEqual(rows("histogram", path, "--class", "str")[0]["shallow"],
                         str(sum(range(1001, 1100))))
        self.assertNotIn(b"secret", path.read_bytes())
        self.assertIn(b"offsets=16", path.read_bytes())
        segments = [each for each in records.Dump(path).records if each.tag == records.SEGMENT]
        self.assertEqual({each.bytes[9] for each in segments[1:]}, {records.INSTANCE})
