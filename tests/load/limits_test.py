"""Inputs that are made to be costly, under caps on memory and processor time."""
import gzip
import resource
import struct
from pathlib import Path

from support.answers import BytesCase
from support.records import LONG, OBJECT, SEGMENT, TRACE
from support.sketch import BASE, Sketch, tiny


def cap():
    """Far above what a linear algorithm needs here, and far below a quadratic one."""
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


CAPPED = {"preexec_fn": cap}


def hierarchy(depth):
    heap, above = Sketch(), BASE
    for level in range(1, depth):
        heap.declare(f"C{level}", above, **{f"f{level}": OBJECT})
        above = f"C{level}"
    heap.hold(heap.new(above))
    return heap


class LimitsTest(BytesCase):
    def test_superclass_depth(self):
        self.assertEqual(self.counts(hierarchy(1024), "--retained", **CAPPED), {"C1023": 1})
        self.assertIn("limit of 1024", self.refusal(hierarchy(1025), **CAPPED))

    def test_superclass_cycles(self):
        for length in 1, 2, 50:
            heap = Sketch()
            heap.classes += [heap.cls(0x8000 + 8 * i, f"C{i}", 0x8000 + 8 * ((i + 1) % length))
                             for i in range(length)]
            self.assertRegex(self.refusal(heap, **CAPPED), r"offset \d+ form a cycle")

    def test_file_size(self):
        try:
            path = self.save_sparse(tiny().whole(), 1 << 42)
        except OSError:
            self.skipTest("this file system has no files of 4 TiB")
        self.assertIn("limit of 4 TiB", self.refusal(path, **CAPPED))

    def test_gzip_expansion(self):
        bomb = gzip.compress(tiny().whole()) + 1000 * gzip.compress(bytes(16 << 20))
        self.assertIn("limit of 2 GiB plus 256 times", self.refusal(bomb, **CAPPED))
        layers = gzip.compress(gzip.compress(gzip.compress(tiny().whole())))
        self.assertIn("more than twice", self.refusal(layers, **CAPPED))

    def test_array_classes(self):
        heap = Sketch(4)
        heap.objects += [b"\x22" + struct.pack(">IIII", 8 * i, 0, 0, 8 * i + 1)
                         for i in range(1, 2**18 + 2)]
        self.assertRegex(self.refusal(heap, **CAPPED), "limit of|out of memory")
        self.assertIn("262144 array classes", self.refusal(heap))

    def test_counts_that_the_file_cannot_back(self):
        heap, most = tiny(8), 2**32 - 1
        start = heap.file(heap.segment(*heap.all()))
        for record in [b"\x21" + heap.id(8) + bytes(4) + heap.id(0x1040) + struct.pack(">I", most),
                       b"\x22" + heap.id(8) + struct.pack(">II", 0, most) + heap.id(0x1040),
                       b"\x23" + heap.id(8) + struct.pack(">IIB", 0, most, LONG),
                       heap.cls(8, None)[:-2] + b"\xff\xff"]:
            for length in len(record), most:
                data = start + struct.pack(">BII", SEGMENT, 0, length) + record
                self.assertEqual(self.counts(data, "--retained", status=3, **CAPPED)["Node"], 2)
        trace = heap.record(TRACE, struct.pack(">III", 1, 1, most))
        self.assertTrue(self.ask("verify", heap.file(trace, heap.heap(*heap.all())), **CAPPED))

    def test_many_broken_segments_are_counted_past_a_thousand(self):
        heap = tiny()
        data = heap.file(*100000 * [heap.segment(b"\x77")], heap.heap(*heap.all()))
        self.assertEqual(len(self.findings(data, "99000 more defects", status=3, **CAPPED)), 1)

    def test_garbage_that_keeps_looking_like_records(self):
        start = tiny().whole()
        for pattern in [struct.pack(">BII", SEGMENT, 0, 0), struct.pack(">BII", SEGMENT, 0, 2**31),
                        struct.pack(">BIIB", SEGMENT, 0, 1, 0x20), b"\x20", b"\x01", b"\x1c",
                        struct.pack(">BIIB", 1, 0, 1 << 20, 0), b"\xff",
                        b"\x0c\0\0\0\0\0\0\0\x05\x05"]:
            with self.subTest(pattern):
                data = start + pattern * ((4 << 20) // len(pattern)) + b"\x99"
                self.ask("histogram", data, status=3, **CAPPED)

    def test_gzip_headers_without_members(self):
        data = gzip.compress(tiny().whole()) + b"\x1f\x8b\x08\x08" * (1 << 20)
        self.assertEqual(self.counts(data, status=3, **CAPPED)["Node"], 2)

    def test_an_endless_stream_that_is_no_dump(self):
        with open("/dev/zero") as zeros:
            self.assertIn("not an HPROF dump", self.refusal(Path("/dev/stdin"), stdin=zeros))
