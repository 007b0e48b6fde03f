"""Builds and takes apart HPROF bytes, sharing no code with the library."""
import collections
import gzip
import struct
from pathlib import Path

OBJECT, BYTE, INT, LONG = 2, 8, 10, 11
UTF8, LOAD_CLASS, FRAME, TRACE, HEAP_DUMP, SEGMENT, END = 0x01, 0x02, 0x04, 0x05, 0x0c, 0x1c, 0x2c
CLASS, INSTANCE, OBJECT_ARRAY, PRIMITIVE_ARRAY = 0x20, 0x21, 0x22, 0x23
# By tag: the ids and the 32-bit words of a root.
ROOTS = {0xff: (1, 0), 1: (2, 0), 2: (1, 2), 3: (1, 2), 4: (1, 1), 5: (1, 0), 6: (1, 1), 7: (1, 0),
         8: (1, 2)}


class Builder:
    """Each method gives the bytes of one record. Strings collect in `strings` as they are used."""

    def __init__(self, id_size=8, version="1.0.2"):
        self.id_size, self.version, self.strings, self.names = id_size, version, {}, []

    def id(self, *values):
        return b"".join(value.to_bytes(self.id_size, "big") for value in values)

    def value(self, kind, bits):
        return bits.to_bytes(self.id_size if kind == OBJECT else 1 << (kind & 3), "big")

    def string(self, text):
        return self.id(self.strings.setdefault(text, len(self.strings) + 1))

    def record(self, tag, *pieces):
        body = b"".join(pieces)
        return struct.pack(">BII", tag, 0, len(body)) + body

    def name_class(self, id, name):
        self.names.append(self.record(LOAD_CLASS, struct.pack(">I", len(self.names) + 1),
                                      self.id(id), bytes(4), self.string(name)))

    def cls(self, id, name, super=0, fields=(), statics=(), size=0):
        if name:
            self.name_class(id, name)
        return b"".join([
            bytes([CLASS]), self.id(id), bytes(4), self.id(super, 0, 0, 0, 0, 0),
            struct.pack(">IHH", size, 0, len(statics)),
            *(self.string(name) + bytes([kind]) + self.value(kind, bits)
              for name, kind, bits in statics),
            struct.pack(">H", len(fields)),
            *(self.string(name) + bytes([kind]) for name, kind in fields)])

    def instance(self, id, cls, data=b""):
        return (bytes([INSTANCE]) + self.id(id) + bytes(4) + self.id(cls)
                + struct.pack(">I", len(data)) + data)

    def byte_array(self, id, data):
        head = bytes([PRIMITIVE_ARRAY]) + self.id(id)
        return head + struct.pack(">IIB", 0, len(data), BYTE) + data

    def root(self, tag, id, *words):
        return bytes([tag]) + self.id(id) + struct.pack(f">{len(words)}I", *words)

    def heap(self, *subrecords):
        return self.record(SEGMENT, *subrecords) + self.record(END)

    def file(self, *records):
        return b"".join([
            f"JAVA PROFILE {self.version}\0".encode(), struct.pack(">IQ", self.id_size, 1),
            *(self.record(UTF8, self.id(id), text.encode()) for text, id in self.strings.items()),
            *self.names, *records])


Record = collections.namedtuple("Record", "offset tag bytes")
Class = collections.namedtuple("Class", "id name super size fields")


class Dump:
    """A whole, well-formed dump of version 1.0.2: anything else raises an exception."""

    def __init__(self, path):
        data = Path(path).read_bytes()
        self.data = data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        assert data.startswith(b"JAVA PROFILE 1.0.2\0")
        self.id_size = self.number(19, 4)
        self.records, self.subrecords, self.strings, self.names, self.classes = [], [], {}, {}, {}
        at = 31
        while at < len(data):
            end = at + 9 + self.number(at + 5, 4)
            assert end <= len(data)
            self.take_record(Record(at, data[at], data[at:end]))
            at = end
        assert self.records[-1].tag == END

    def number(self, at, width=None):
        return int.from_bytes(self.data[at:at + (width or self.id_size)], "big")

    def width(self, kind):
        return self.id_size if kind == OBJECT else 1 << (kind & 3)

    def take_record(self, record):
        self.records.append(record)
        at, end, size = record.offset + 9, record.offset + len(record.bytes), self.id_size
        if record.tag == UTF8:
            self.strings[self.number(at)] = self.data[at + size:end].decode(errors="replace")
        elif record.tag == LOAD_CLASS:
            self.names[self.number(at + 4)] = self.strings[self.number(at + 8 + size)]
        while record.tag == SEGMENT and at != end:
            stop = self.subrecord_end(at)
            assert stop <= end
            self.subrecords.append(Record(at, self.data[at], self.data[at:stop]))
            at = stop

    def subrecord_end(self, at):
        tag, size = self.data[at], self.id_size
        if tag == CLASS:
            return self.take_class(at)
        if tag == INSTANCE:
            return at + 9 + 2 * size + self.number(at + 5 + 2 * size, 4)
        if tag == OBJECT_ARRAY:
            return at + 9 + 2 * size + size * self.number(at + 5 + size, 4)
        if tag == PRIMITIVE_ARRAY:
            return (at + 10 + size
                    + self.width(self.data[at + 9 + size]) * self.number(at + 5 + size, 4))
        return at + 1 + ROOTS[tag][0] * size + ROOTS[tag][1] * 4

    def take_class(self, start):
        size = self.id_size
        at, fields = start + 9 + 7 * size, []
        for key_size, has_values in (2, True), (size, True), (size, False):
            count, at = self.number(at, 2), at + 2
            for _ in range(count):
                kind, at = self.data[at + key_size], at + key_size + 1
                if has_values:
                    at += self.width(kind)
                else:
                    fields.append(kind)
        id = self.number(start + 1)
        self.classes[id] = Class(id, self.names[id], self.number(start + 5 + size),
                                 self.number(start + 5 + 7 * size, 4), fields)
        return at

    def packed_length(self, id):
        cls = self.classes[id]
        inherited = self.packed_length(cls.super) if cls.super else 0
        return sum(map(self.width, cls.fields)) + inherited

    def instances(self):
        """The class id and the packed values of each."""
        return [(self.number(each.offset + 5 + self.id_size), each.bytes[9 + 2 * self.id_size:])
                for each in self.subrecords if each.tag == INSTANCE]
