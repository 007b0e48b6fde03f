"""Duplicates are counted by their contents, whatever their hashes."""
import struct

from support.answers import BytesCase
from support.sketch import Sketch


class Duplicates(BytesCase):
    def copies(self, heap, kind):
        return sum(int(row["count"]) for row in self.ask("waste", heap) if row["kind"] == kind)

    def test_arrays_whose_hashes_collide(self):
        """Among so many contents, about seven pairs have the same hash of 32 bits."""
        distinct, heap = 250_000, Sketch(4)
        heap.hold(heap.array(*(heap.primitives(struct.pack(">QQ", 1, number % distinct))
                               for number in range(2 * distinct))))
        self.assertEqual(self.copies(heap, "duplicate-array"), distinct)

    def test_the_same_bytes_in_another_encoding_are_another_string(self):
        heap = Sketch()
        for text in 3 * ["ab"] + 4 * [b"ab".decode("utf-16-le")] + ["ключ", "key"]:
            heap.hold(heap.text(text))
        self.assertEqual(self.copies(heap, "duplicate-string"), 2 + 3)
