"""A pass over one class skips the parts of the file that have none of it, and misses no object."""
import random

from support.answers import BytesCase
from support.records import INT
from support.sketch import Sketch

FILLERS = 60_000


def scattered(places, other_classes, segment_length):
    """Some byte arrays among many instances, in segments of so many sub-records."""
    heap = Sketch()
    heap.declare("Filler", number=INT)
    for number in range(FILLERS):
        if 0 <= number - FILLERS // 3 < other_classes:
            heap.declare(f"Once{number}")
            heap.new(f"Once{number}")
        if number in places:
            heap.primitives(b"needle %d" % number)
        heap.new("Filler", number=number)
    records = heap.all()
    *first, last = (records[at:at + segment_length]
                    for at in range(0, len(records), segment_length))
    return heap.file(*(heap.segment(*part) for part in first), heap.heap(*last))


class RegionsTest(BytesCase):
    def test_rare_objects_are_found_wherever_they_lie(self):
        chance = random.Random(1)
        for other_classes, segment_length in (0, 2 * FILLERS), (0, 500), (5000, 7000):
            places = {0, FILLERS - 1, *chance.sample(range(FILLERS), 8)}
            dump = self.save(scattered(places, other_classes, segment_length))
            for threads in "1", "3":
                with self.subTest(other_classes=other_classes, threads=threads):
                    hits = self.ask("find", dump, "needle", "--threads", threads)
                    self.assertCountEqual([row["value"].strip('"') for row in hits],
                                          [f"needle {number}" for number in places])
