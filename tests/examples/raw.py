"""Takes a dump apart from its bytes alone, without libhprof's reader."""
import collections
import io
import struct

Class = collections.namedtuple("Class", "instance_size super_id fields")
FORMATS = {4: "?", 5: "H", 6: "f", 7: "d", 8: "b", 9: "h", 10: "i", 11: "q"}
ROOT_WORDS = {0x01: "oo", 0x03: "oII", 0x05: "o", 0x06: "oI", 0x08: "oII", 0xff: "o"}


class Dump:
    def __init__(self, path):
        self.file = io.BytesIO(path.read_bytes())
        assert self.file.read(19) == b"JAVA PROFILE 1.0.2\0"
        self.id_size = int.from_bytes(self.file.read(12)[:4], "big")
        self.id_format = {4: "I", 8: "Q"}[self.id_size]
        self.strings, self.names, self.classes, self.arrays = {}, {}, {}, {}
        self.instances = collections.defaultdict(list)  # class id: packed values
        while self.record() != 0x2c:
            pass
        assert not self.file.read()
        self.ids = {name: id for id, name in self.names.items()}

    def take(self, words):
        """As struct.unpack, with `o` for an id."""
        layout = struct.Struct(">" + words.replace("o", self.id_format))
        return layout.unpack(self.file.read(layout.size))

    def record(self):
        tag, _, length = self.take("BII")
        end = self.file.tell() + length
        if tag == 0x01:
            id, = self.take("o")
            self.strings[id] = self.file.read(length - self.id_size).decode()
        elif tag == 0x02:
            _, id, _, name = self.take("IoIo")
            self.names[id] = self.strings[name]
        elif tag == 0x1c:
            while self.file.tell() < end:
                self.subrecord(*self.take("B"))
            assert self.file.tell() == end
        self.file.seek(end)
        return tag

    def subrecord(self, tag):
        if tag == 0x20:
            id, _, super_id, *_, size, constants, statics = self.take("oIooooooIHH")
            assert not constants
            for _ in range(statics):
                self.take(FORMATS.get(self.take("oB")[1], "o"))
            fields = [self.take("oB") for _ in range(*self.take("H"))]
            self.classes[id] = Class(size, super_id, [(self.strings[name], FORMATS.get(type, "o"))
                                                      for name, type in fields])
        elif tag == 0x21:
            _, _, class_id, length = self.take("oIoI")
            self.instances[class_id].append(self.file.read(length))
        elif tag in (0x22, 0x23):
            id, _, count, type = self.take("oIIo" if tag == 0x22 else "oIIB")
            self.arrays[id] = self.take(f"{count}{'o' if tag == 0x22 else FORMATS[type]}")
        else:
            self.take(ROOT_WORDS[tag])

    def objects(self, name):
        """Each instance's fields by name. Fails unless its bytes are their packed values."""
        fields, id = [], self.ids[name]
        while id:
            fields += self.classes[id].fields
            id = self.classes[id].super_id
        words = ">" + "".join(word for _, word in fields).replace("o", self.id_format)
        return [dict(zip((name for name, _ in fields), struct.unpack(words, packed)))
                for packed in self.instances[self.ids[name]]]
