"""Sizes are kept in 32 bits where the heap allows it, and are exact on both sides of that limit."""
import struct

from support.answers import BytesCase
from support.records import LONG, OBJECT
from support.sketch import Sketch

ARRAY_WITHOUT_DATA = 0xc3
ARRAYS = 8


def two_tables(heap_bytes):
    """Two static arrays share some long[] of about so many bytes in all, under one wrapper each."""
    heap = Sketch()
    arrays = []
    for _ in range(ARRAYS):
        id = heap.fresh()
        arrays.append(heap.add(id, bytes([ARRAY_WITHOUT_DATA]) + heap.id(id)
                               + struct.pack(">IIB", 0, heap_bytes // ARRAYS // 8, LONG)))
    heap.declare("Box", value=OBJECT)
    boxes = [heap.new("Box", value=array) for array in arrays]
    heap.declare("App", statics=[(name, OBJECT, heap.array(*boxes)) for name in ("ONE", "TWO")])
    return heap


class WidthsTest(BytesCase):
    def test_sizes_add_up(self):
        for heap_bytes in 2**32 - 2**16, 2**32, 5 * 2**32:
            with self.subTest(heap_bytes):
                heap = two_tables(heap_bytes)
                dump = self.save(heap)
                shallow = {row["class"]: int(row["shallow"]) for row in self.ask("histogram", dump)}
                held = shallow["long[]"] + shallow["Box"] + shallow["java.lang.Object[]"]
                self.assertGreater(held, heap_bytes)
                app = self.objects(dump)[heap.ids["App"]]
                self.assertEqual(int(app["retained"]) - int(app["shallow"]), held)
                self.assertEqual([int(row["frees_all"]) for row in self.ask("leaks", dump)], [held])
                self.assertEqual(sum(int(row["bytes"]) for row in self.ask("owners", dump)
                                     if row["owner"].startswith("App.")), held)
