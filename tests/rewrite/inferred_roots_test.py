"""A repaired dump that was cut before its roots, as other tools see it."""
from support import records, sketch, visualvm
from support.answers import BytesCase
from support.records import OBJECT
from support.tools import dump


class InferredRoots(BytesCase):
    def setUp(self):
        heap = sketch.jvm()
        heap.declare("Link", next=OBJECT)
        self.tail = heap.new("Link", next=heap.primitives(bytes(5000)))
        self.head = heap.new("Link", next=self.tail)
        self.whole = heap.whole()
        self.cut = self.save(self.whole[:self.whole.rindex(b"".join(heap.roots))], "cut")

    def repair(self, path, status=3):
        done = dump("rewrite", path, "-o", "-", encoding=None, status=status)
        return self.save(done.stdout, f"{path.name}.repaired")

    def roots_in(self, path):
        return [int.from_bytes(each.bytes[1:9], "big") for each in records.Dump(path).subrecords
                if each.tag in records.ROOTS]

    def test_they_are_written_and_still_count_as_inferred(self):
        repaired = self.repair(self.cut)
        self.assertIn(self.head, self.roots_in(repaired))
        self.assertNotIn(self.tail, self.roots_in(repaired))
        summary = self.summary(repaired, status=3)
        self.assertEqual((summary["roots"], summary["roots_inferred"]), ("0", "true"))
        self.assertEqual(self.objects(repaired, status=3), self.objects(self.cut, status=3))
        self.assertTrue(self.repair(repaired).read_bytes() == repaired.read_bytes())

    def test_a_dump_that_has_its_roots_gets_none(self):
        source = self.save(self.whole, "whole")
        self.assertEqual(sorted(self.roots_in(self.repair(source, 0))),
                         sorted(self.roots_in(source)))

    def test_visualvm_finds_the_largest_structure(self):
        largest = visualvm.read(self.repair(self.cut), 1).largest[0]
        self.assertEqual(largest.id, self.head)
        self.assertGreater(largest.retained, 5000)
