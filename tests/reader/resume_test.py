"""Reading resumes inside a segment after a run of zeros."""
import itertools
import random

from support.answers import BytesCase
from support.records import LONG, OBJECT
from support.sketch import Sketch
from support.tools import dump


class Zeros(BytesCase):
    def check(self, id_size, seed):
        heap, noise = Sketch(id_size), random.Random(seed)
        heap.declare("Node", next=OBJECT, value=LONG)
        ids = [heap.hold(noise.choice([
            lambda: heap.new("Node", value=noise.getrandbits(63)), lambda: heap.array(0, 0),
            lambda: heap.primitives(noise.randbytes(noise.randrange(200)))])()) for _ in range(900)]
        data = heap.whole()
        starts = list(itertools.accumulate(map(len, heap.objects),
                                           initial=data.index(heap.objects[0])))
        first = noise.randrange(starts[10], starts[500])
        last = first + 4096
        path = self.save(data[:first] + bytes(4096) + data[last:])
        untouched = {id for id, start, end in zip(ids, starts, starts[1:])
                     if end <= first or start >= last}

        found = self.objects(path, status=3).keys() - set(heap.ids.values())
        self.assertEqual(untouched - found, set())
        self.assertLessEqual(len(found - untouched), 1)  # the one in which the zeros begin
        self.assertEqual(len(self.findings(path, "zeros have replaced", status=3)), 1)
        repaired = self.scratch / "repaired.hprof"
        dump("rewrite", path, "-o", repaired, "--force", status=3)
        self.assertEqual(untouched - self.objects(repaired, status=3).keys(), set())

    def test_only_the_objects_under_the_zeros_are_lost(self):
        for id_size, seed in itertools.product((4, 8), range(12)):
            with self.subTest(id_size=id_size, seed=seed):
                self.check(id_size, seed)
