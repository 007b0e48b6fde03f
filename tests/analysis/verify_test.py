"""hprof-stat verify."""
import struct

from support import sketch, visualvm
from support.answers import BytesCase
from support.records import END, OBJECT, TRACE, UTF8
from support.sketch import BASE, JAVA_FRAME
from support.tools import dump, stat


class VerifyTest(BytesCase):
    def test_a_sound_dump_has_no_findings(self):
        self.assertEqual(self.ask("verify", sketch.jvm()), [])
        self.assertIn("The dump is whole, and", stat("verify", self.save(sketch.jvm())).stdout)

    def test_damage_is_listed_once_and_in_order(self):
        heap = sketch.jvm()
        data = heap.file(heap.segment(b"\x77"), heap.heap(*heap.all()))[:-20]
        damage = [int(row["offset"]) for row in self.ask("verify", data, status=3)
                  if row["severity"] == "damage"]
        self.assertEqual(damage, [len(heap.file()) + 9, len(data) - 6])
        done = stat("verify", self.save(data), status=3)
        self.assertNotIn("truncated", done.stderr)
        self.assertNotIn("is whole.", done.stdout)

    def troubles(self):
        """For each, the words of its finding, a dump, and the record at fault."""
        heap = sketch.jvm(4)
        heap_records, late = heap.heap(*heap.all()), heap.record(UTF8, heap.id(999), b"Late")
        private = heap.record(0x7f, b"x")
        yield "MAT refuses", heap.file(private, heap_records), private
        yield "VisualVM tolerates", heap.file(heap.segment(*heap.classes), late,
                                              heap.heap(*heap.objects, *heap.roots)), late
        heap.names.append(heap.names[1][:-4] + heap.id(999))
        yield "MAT needs strings", heap.file(late, heap_records), heap.names[-1]
        heap.names.pop()
        early = heap.root(JAVA_FRAME, 0x1100, 1, 0)
        yield "MAT needs that thread", heap.file(heap.heap(early, *heap.all())), early
        undescribed = [each for each in heap.all() if heap.id(heap.ids["[C"]) not in each]
        yield "char[] has arrays but no", heap.file(heap.heap(*undescribed)), None
        heap.version = "1.0.3"
        yield "MAT does not know", heap.whole(), b"1.0.3"

    def test_trouble_for_other_tools_which_rewrite_mends(self):
        mended = self.scratch / "mended.hprof"
        for words, data, record in self.troubles():
            with self.subTest(words):
                offset = record and data.index(record)
                self.assertEqual(self.findings(data, words), [(offset, "warning")])
                dump("rewrite", self.save(data), "-o", mended, "--force")
                self.assertEqual(self.ask("verify", mended), [])

    def test_visualvm_fails_where_verify_says_so(self):
        heap = sketch.jvm(4)
        self.assertEqual(visualvm.classes(self.save(heap))["Node"].count, 2)
        dumps = {words: data for words, data, _ in self.troubles()}
        for data in (dumps["VisualVM tolerates"], dumps["char[] has arrays but no"],
                     heap.whole().removesuffix(heap.record(END))):
            self.assertTrue(self.findings(data, "VisualVM", status=None))
            with self.assertRaises((AssertionError, KeyError)):
                visualvm.classes(self.save(data))["Node"]

    def test_ids_that_name_nothing(self):
        heap = sketch.tiny(8)
        orphan = heap.cls(0x8000, "Orphan", 0x7000, [("lost", OBJECT)])
        nameless = heap.cls(0x8040, None)
        heap.classes += [orphan, nameless]
        heap.hold(0x6000)
        heap.array(0x6000)
        trace = heap.record(TRACE, struct.pack(">III", 5, 5, 1), heap.id(77))
        heap.leading.append(trace)
        heap.strings["other"] = heap.strings.pop("lost") + 100
        data = heap.whole()
        for words, record, severity in [
                ("superclass of Orphan", orphan, "warning"), ("name of a field", orphan, "warning"),
                ("no LOAD_CLASS", nameless, "warning"), ("frame 0x4d", trace, "warning"),
                ("a root names 0x6000", heap.roots[-1], "note"),
                ("nothing in the dump: 2", None, "note"),
                ("java.lang.Class has no", None, "warning")]:
            offset = record and data.index(record)
            self.assertEqual(self.findings(data, words), [(offset, severity)])

    def test_many_of_one_kind_are_counted(self):
        for count, rows, counted in (11, 11, 0), (500, 11, 1):
            heap = sketch.jvm()
            for _ in range(count):
                heap.hold(heap.new(BASE) + 8)
            self.assertEqual(len(self.findings(heap, "a root names")), rows)
            self.assertEqual(len(self.findings(heap, "489 more like this")), counted)
