"""hprof-dump rewrite: what it changes, what it must not, and who can read the result."""
import gzip
import itertools
import os
import re
import struct
import subprocess

from support import isolation, jvm, records, tools, visualvm
from support.records import INT, LONG, OBJECT
from support.tools import BUILD, dump, rows, run, stat

NUMBERS = itertools.count()


class RewriteCase(tools.TestCase):
    def new_path(self, content=None, suffix=".hprof"):
        path = self.scratch / f"{next(NUMBERS)}{suffix}"
        if content is not None:
            path.write_bytes(content)
        return path

    def rewrite(self, source, *options, status=0):
        """Also insists that a second rewriting changes nothing."""
        once, twice = self.new_path(), self.new_path()
        dump("rewrite", source, "-o", once, *options, status=status)
        dump("rewrite", once, "-o", twice, *options, status=status)
        self.assertTrue(once.read_bytes() == twice.read_bytes(), "rewriting twice made a change")
        return once

    def assert_same_answers(self, first, second, status=0, commands=("histogram", "objects")):
        for command in commands:
            before, after = (rows(command, path, status=status) for path in (first, second))
            self.assertTrue(before)
            self.assertEqual(len(before), len(after))
            self.assertEqual([pair for pair in zip(before, after) if pair[0] != pair[1]][:3], [])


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

    def test_gzip_and_standard_output(self):
        plain = dump("rewrite", self.zoo, "-o", "-", encoding=None).stdout
        packed = [self.new_path(suffix=".gz") for _ in range(2)]
        for threads, path in enumerate(packed, 1):
            dump("rewrite", self.zoo, "-o", path, "--threads", threads)
        self.assertTrue(packed[0].read_bytes() == packed[1].read_bytes())
        self.assertTrue(gzip.decompress(packed[0].read_bytes()) == plain)
        piped = dump("rewrite", "-", "-o", "-", input=packed[0].read_bytes(), encoding=None).stdout
        self.assertTrue(piped == plain)

    def test_a_closed_pipe_is_no_cause_for_words(self):
        with subprocess.Popen([BUILD / "hprof-dump", "rewrite", self.zoo, "-o", "-"],
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")

    def test_in_place_only_by_force(self):
        path = self.new_path(self.zoo.read_bytes())
        self.assertIn("--force", dump("rewrite", path, "-o", path, status=1).stderr)
        self.assertTrue(path.read_bytes() == self.zoo.read_bytes())
        dump("rewrite", path, "-o", path, "--force")
        self.assertTrue(path.read_bytes() == self.rewrite(self.zoo).read_bytes())

    def test_a_full_disk(self):
        folder = self.new_path(suffix="")
        folder.mkdir()
        for name in "out.hprof", "out.hprof.gz":
            done = run(*isolation.small_disk(folder, "64k"), BUILD / "hprof-dump", "rewrite",
                       self.zoo, "-o", folder / name, status=1)
            self.assertIn("No space left", done.stderr)
            self.assertEqual(done.stdout, "")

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


def java_classes(b):
    return [b.cls(0x10, "java/lang/Object"), b.cls(0x20, "java/lang/Class", 0x10),
            b.cls(0x30, "[B", 0x10), b.cls(0x40, "Node", 0x10, [("next", OBJECT), ("pin", INT)])]


def node(b, id, next=0):
    return b.instance(id, 0x40, b.id(next) + b.value(INT, 7))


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


class Faults(RewriteCase):
    def test_each_call_that_can_fail(self):
        program = BUILD / "asan/hprof-dump"
        if not program.exists():
            self.skipTest("`make asan` builds the fault injector")
        b = records.Builder()
        content = b.file(b.heap(*java_classes(b), node(b, 0x100), b.root(0xff, 0x100),
                                b.byte_array(0x200, bytes(3 << 20))))
        for source, name, options in [(self.new_path(content), "out.hprof", ["--redact"]),
                                      (self.new_path(gzip.compress(content)), "out.gz", [])]:
            folder = self.new_path(suffix="")
            folder.mkdir()
            self.sweep([program, "rewrite", source, "--threads", 2, "--force", *options, "-o"],
                       folder / name)

    def sweep(self, command, out):
        run(*command, out, env={**os.environ, "HPROF_FAULT_SHORT_WRITES": "1"})
        right, failures = out.read_bytes(), 0
        for nth in itertools.count(1):
            out.write_bytes(b"older")
            done = run(*command, out, env={**os.environ, "HPROF_FAULT_AT": str(nth)}, status=None)
            self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
            self.assertEqual(os.listdir(out.parent), [out.name])
            self.assertIn(done.returncode, (0, 1), done.stderr)
            self.assertTrue(out.read_bytes() == (b"older" if done.returncode else right), nth)
            self.assertTrue(not done.returncode or "hprof-dump: " in done.stderr, nth)
            failures += done.returncode
            if nth > int(re.search(r"fault sites passed: (\d+)", done.stderr)[1]):
                break
        self.assertGreater(failures, 10)
