"""Records whose framing is odd or broken, each as some producer leaves it."""
import gzip
import random
import struct

from support.answers import BytesCase
from support.records import END, HEAP_DUMP, LONG, OBJECT, SEGMENT, TRACE, UTF8
from support.sketch import Sketch, tiny
from support.tools import stat

TINY = {"Node": 2, "byte[]": 2, "java.lang.Object[]": 1, "java.lang.String": 1,
        "java.lang.Thread": 1}


def header(tag, length):
    return struct.pack(">BII", tag, 0, length % 2**32)


def nodes(count):
    """A heap, and its segments: the classes and roots, then one for each ten objects."""
    heap = Sketch()
    heap.declare("Node", next=OBJECT)
    for _ in range(count):
        heap.hold(heap.new("Node"))
    return heap, [heap.segment(*heap.classes, *heap.roots),
                  *(heap.segment(*heap.objects[at:at + 10]) for at in range(0, count, 10))]


class SoundTest(BytesCase):
    def test_every_version_and_id_size_with_either_container(self):
        for version in "1.0", "1.0.1", "1.0.2", "1.0.3":
            for heap in tiny(4), tiny(8):
                heap.version = version
                self.assertEqual(self.counts(heap), TINY)
                self.assertEqual(self.counts(heap.file(heap.record(HEAP_DUMP, *heap.all()))), TINY)

    def test_a_segment_for_each_subrecord(self):
        heap = tiny()
        self.assertEqual(self.counts(heap.file(*map(heap.segment, heap.all()), heap.heap())), TINY)

    def test_unknown_tags_are_skipped_by_length(self):
        heap = tiny()
        for count in 1, 2, 9:
            data = heap.file(*count * [heap.record(0x7f, b"x")], heap.heap(*heap.all()))
            self.assertEqual(self.counts(data), TINY)
            self.assertEqual(len(self.findings(data, "unknown tag 0x7f")), count)

    def test_records_that_say_nothing_of_the_heap(self):
        heap = tiny()
        trace = heap.record(TRACE, struct.pack(">III", 9, 0, 0))
        others = [trace, trace, heap.record(UTF8, heap.id(0)), heap.record(0x03, b"\0\0\0\x63"),
                  heap.record(0x06, bytes(34)), heap.record(0x07, bytes(24)),
                  heap.record(0x0b, bytes(4)), heap.record(0x0d, bytes(8))]
        self.assertEqual(self.counts(heap.file(*others, heap.heap(*heap.all()), *others)), TINY)

    def test_a_segment_that_ends_inside_a_class(self):
        heap = tiny()
        classes = b"".join(heap.classes)
        data = heap.file(header(SEGMENT, len(classes) - 5), classes,
                         heap.heap(*heap.objects, *heap.roots))
        self.assertEqual(self.counts(data), TINY)
        self.assertEqual(self.findings(data, f"declares {len(classes) - 5} bytes but holds "
                                       f"{len(classes)}"), [(len(heap.file()), "warning")])

    def test_a_length_that_wrapped_at_4_gib(self):
        heap = tiny(8)
        arrays = [piece for id in (0x10000000, 0xa0000000) for piece in (
            b"\x23" + heap.id(id) + struct.pack(">IIB", 0, 2**28, LONG), 2**31)]
        rest = b"".join(heap.all())
        path = self.save_sparse(heap.file(header(HEAP_DUMP, 2 * 18 + len(rest))), *arrays, rest)
        self.assertEqual(self.counts(path), {**TINY, "long[]": 2})
        self.assertIn("wrapped at 4 GiB", stat("histogram", path).stderr)
        self.assertEqual(self.objects(path)[0x1100]["class"], "Node")

    def test_arrays_of_more_than_2_gib(self):
        heap = Sketch()
        cls = heap.declare("[Ljava/lang/Object;")
        start = heap.file(heap.segment(*heap.all()))
        for name, width, record in [
                ("long[]", 8, b"\x23" + heap.id(0x8000) + struct.pack(">IIB", 0, 2**28, LONG)),
                ("java.lang.Object[]", 4,
                 b"\x22" + heap.id(0x8000) + struct.pack(">II", 0, 2**28) + heap.id(cls))]:
            path = self.save_sparse(start, header(SEGMENT, len(record) + 2**31), record, 2**31,
                                    heap.record(END))
            row = self.ask("histogram", path, "--reference-size", 4, "--array-base", 16)[0]
            self.assertEqual((row["class"], int(row["shallow"])), (name, 16 + width * 2**28))

    def test_several_dumps_are_never_merged(self):
        heap, _ = nodes(3)
        few = [*heap.classes, heap.objects[0]]
        for frame in heap.heap, lambda *records: heap.record(HEAP_DUMP, *records):
            data = heap.file(frame(*few), frame(*heap.all()))
            self.assertEqual(self.counts(data), {"Node": 3})
            self.assertEqual(self.counts(data, "--dump", 1), {"Node": 1})
            self.assertIn("--dump picks another", stat("histogram", self.save(data)).stderr)
            self.assertIn("the file holds 2", self.refusal(data, "--dump", 3))
            self.assertEqual(self.counts(data[:-30], "--dump", 1), {"Node": 1})

    def test_gzip_members_of_any_size_with_or_without_a_comment(self):
        data = tiny().whole()
        commented = b"\x1f\x8b\x08\x10" + bytes(6) + b"HPROF BLOCKSIZE=1048576\0"
        for step in 9, 100, len(data):
            members = [gzip.compress(data[at:at + step]) for at in range(0, len(data), step)]
            self.assertEqual(self.counts(b"".join(members)), TINY)
            self.assertEqual(self.counts(b"".join(commented + each[10:] for each in members)), TINY)
        self.assertEqual(self.counts(gzip.compress(gzip.compress(data)) + bytes(512)), TINY)


class DamageTest(BytesCase):
    def test_a_length_that_was_never_set(self):
        heap = Sketch()
        data = heap.file(header(SEGMENT, 0), heap.roots[0])
        self.assertEqual(self.summary(data, status=3)["roots"], "1")
        self.assertEqual(self.findings(data, "unfinished", status=3), [(len(data), "damage")])

    def test_an_open_segment_that_is_cut_inside_an_instance(self):
        heap, segments = nodes(10)
        for tag, before in (SEGMENT, segments[0]), (HEAP_DUMP, b""):
            data = heap.file(before, header(tag, 0), *([] if before else heap.classes),
                             *heap.objects)
            self.assertEqual(self.counts(data[:-1], status=3), {"Node": 9})

    def test_a_file_that_stops_between_segments(self):
        heap, segments = nodes(20)
        data = heap.file(*segments[:-1])
        self.assertEqual(self.counts(data, status=3), {"Node": 10})
        self.assertIn((len(data), "damage"), self.findings(data, "HEAP_DUMP_END", status=3))

    def test_a_file_that_ends_inside_an_array(self):
        heap = tiny(8)
        before = b"".join(heap.all())
        heap.array(1, 2)
        data = heap.file(heap.segment(before, heap.objects[-1]))[:-8]
        self.assertEqual(self.counts(data, status=3), TINY)
        offset = len(heap.file()) + 9 + len(before)
        self.assertIn(f"at offset {offset}: the file is truncated",
                      stat("histogram", self.save(data), status=3).stderr)

    def test_an_element_type_that_is_none(self):
        heap, segments = nodes(10)
        for kind in 0, 1, 2, 3, 12, 255:
            bad = heap.segment(b"\x23" + heap.id(8) + struct.pack(">IIB", 0, 1, kind) + bytes(8))
            data = heap.file(segments[0], bad, segments[1], heap.record(END))
            self.assertEqual(self.counts(data, status=3), {"Node": 10})
            self.assertEqual(self.findings(data, "invalid type", status=3),
                             [(data.index(bad) + 9, "damage")])

    def test_an_array_whose_elements_were_stripped(self):
        heap = Sketch(4, "1.0.3")
        heap.objects.append(b"\x23" + heap.id(8) + struct.pack(">IIB", 0, 8, 8))
        heap.new(heap.base, 0x7f7f7f78)
        self.assertEqual(len(self.findings(heap, "stripped", status=3)), 1)

    def test_garbage_costs_only_the_segments_that_it_touches(self):
        heap, segments = nodes(100)
        start, size = len(heap.file(*segments[:4])), len(segments[4])
        whole, chance = heap.file(*segments, heap.record(END)), random.Random(1)
        for offset, first in [(0, b""), (0, b"\x0c"), (0, b"\x1c"), (0, b"\x2c"), (0, b"\x01"),
                              (5, b""), (9, b"\x77"), (size - 20, b"")]:
            for garbage in chance.randbytes(60), bytes(60), b"\xff" * 60:
                with self.subTest(offset=offset, first=first, garbage=garbage[:4]):
                    data = bytearray(whole)
                    data[start + offset:start + offset + 60] = (first + garbage)[:60]
                    self.assertGreaterEqual(self.counts(bytes(data), status=3)["Node"], 80)

    def test_a_damaged_tag_begins_no_second_dump(self):
        heap, segments = nodes(30)
        segments[2] = bytes([HEAP_DUMP]) + segments[2][1:]
        self.assertEqual(self.counts(heap.file(*segments, heap.record(END))), {"Node": 30})

    def test_parts_behind_a_file_that_is_cut_inside_a_string(self):
        heap, segments = nodes(20)
        cut = heap.record(UTF8, heap.id(99), 40 * b"x")[:-30]
        self.assertIn("cat FILE FILE.p*", self.refusal(heap.file(cut)))
        self.assertIn("cat FILE FILE.p*", self.refusal(b"".join(segments)))
        self.assertEqual(self.counts(heap.file(cut, *segments), status=3), {"Node": 20})

    def test_a_tail_of_zeros(self):
        heap, segments = nodes(20)
        path = self.save_sparse(heap.file(*segments[:-1]), 50 << 20)
        self.assertEqual(self.counts(path, status=3), {"Node": 10})

    def test_gzip_that_is_cut_or_corrupt(self):
        heap, segments = nodes(100)
        members = [gzip.compress(each) for each in (heap.file(), *segments, heap.record(END))]
        whole = b"".join(members)
        self.assertEqual(self.counts(whole[:-2], status=3), {"Node": 100})
        self.assertEqual(self.counts(b"".join(members[:5]) + members[5][:12], status=3),
                         {"Node": 30})
        members[5] = members[5][:10] + b"\xff" + members[5][11:]
        self.assertEqual(self.counts(b"".join(members), status=3), {"Node": 90})
        self.assertEqual(len(self.findings(b"".join(members), "gzip", status=3)), 1)
