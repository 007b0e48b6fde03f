"""The sizes in Android's dumps, before and after hprof-conv."""
import gzip
import os
import struct
import unittest
from pathlib import Path

from support import records
from support.answers import BytesCase
from support.records import BYTE, INT, OBJECT
from support.sketch import CHAR, Sketch
from support.tools import dump

STRING, STRING_FIELDS = "java.lang.String", 16
HEAP_INFO, UNREACHABLE, JNI_MONITOR = 0xfe, 0x90, 0x8e


def art(lengths):
    """Returns a heap, and each string's size as ART's String::SizeOf() computes it."""
    heap, sizes = Sketch(4, "1.0.3", "unused"), {}
    heap.classes, heap.roots, heap.base = [], [], "java.lang.Object"
    heap.declare(heap.base, None, dumped=8, **{"shadow$_klass_": OBJECT, "shadow$_monitor_": INT})
    heap.declare("java.lang.Class")
    heap.declare(STRING, dumped=STRING_FIELDS, count=INT, hash=INT, value=OBJECT)
    for length in lengths:
        for kind, width in (BYTE, 1), (CHAR, 2):
            id = heap.fresh()
            characters = id + (STRING_FIELDS if length else 8)
            heap.hold(heap.new(STRING, id, count=length, value=characters), 0x89)
            heap.primitives(b"\0a"[-width:] * length, kind, characters)
            sizes[id] = (STRING_FIELDS + length * width + 7) // 8 * 8
    return heap, sizes


class Converter(records.Dump):
    """Does to a dump what hprof-conv does."""

    def __init__(self, data):
        self.data, self.id_size, self.names, self.strings = data, 4, {}, {}
        self.classes = {}

    def take_class(self, start):
        at = start + 39
        for has_value in True, False:
            count, at = self.number(at, 2), at + 2
            for _ in range(count):
                at += 5 + has_value * self.width(self.data[at + 4])
        return at

    def subrecords_in(self, at, end):
        while at < end:
            tag = self.data[at]
            if tag == HEAP_INFO:
                at += 9
            elif 0x89 <= tag <= UNREACHABLE:
                yield b"\xff" + self.data[at + 1:at + 5]
                at += 13 if tag == JNI_MONITOR else 5
            else:
                yield self.data[at:(at := self.subrecord_end(at))]

    def converted(self):
        pieces, at = [self.data[:31].replace(b"1.0.3", b"1.0.2")], 31
        while at < len(self.data):
            end = at + 9 + self.number(at + 5, 4)
            body = self.data[at + 9:end]
            if self.data[at] in (records.SEGMENT, records.HEAP_DUMP):
                body = b"".join(self.subrecords_in(at + 9, end))
            pieces.append(self.data[at:at + 5] + struct.pack(">I", len(body)) + body)
            at = end
        return b"".join(pieces)


class Android(BytesCase):
    def test_a_string_and_its_characters_add_up_to_the_one_object(self):
        heap, sizes = art(range(18))
        array = heap.hold(heap.primitives(bytes(5)))
        rewritten = dump("rewrite", self.save(heap), "-o", "-", encoding=None).stdout
        for data in heap.whole(), Converter(heap.whole()).converted(), rewritten:
            objects = self.objects(data)
            self.assertEqual({id: int(objects[id]["retained"]) for id in sizes}, sizes)
            self.assertEqual(objects[array]["shallow"], "24")
            self.assertEqual(sum(int(row["shallow"]) for row in self.ask("histogram", data)
                                 if row["class"] != "java.lang.Class"), sum(sizes.values()) + 24)

    def test_the_characters_have_no_header_in_the_layout(self):
        heap, _ = art([3])
        parts = {row["part"]: int(row["bytes"]) for row in self.ask("layout", heap)}
        self.assertEqual((parts["array-data"], parts["alignment"]), (3 + 6, 5 + 2))

    def test_a_converted_dalvik_dump_is_known_by_its_runtime(self):
        for loader, producer in (0, "Android"), (0x9000, "HotSpot"):
            heap = Sketch(4)
            heap.declare("dalvik.system.VMRuntime", loader=loader)
            self.assertEqual(self.summary(heap)["producer"], producer)

    @unittest.skipUnless("HPROF_CORPUS" in os.environ, "HPROF_CORPUS names no folder of dumps")
    def test_converting_the_public_dump_keeps_its_sizes(self):
        path = Path(os.environ["HPROF_CORPUS"]) / "leak_service_binder.hprof.gz"
        converted = Converter(gzip.decompress(path.read_bytes())).converted()
        self.assertEqual(self.ask("histogram", converted), self.ask("histogram", path))
