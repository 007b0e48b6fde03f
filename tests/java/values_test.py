"""Strings, collections and threads as each JDK dumps them."""
import struct

from support.answers import BytesCase
from support.records import BYTE, FRAME, INT, OBJECT, TRACE
from support.sketch import BOOLEAN, CHAR, THREAD, Sketch
from support.tools import stat

STRING = "java/lang/String"


class ValuesTest(BytesCase):
    def shown(self, heap, id):
        heap.hold(id)
        return stat("show", self.save(heap), hex(id)).stdout

    def shown_in_a_field(self, heap, string):
        heap.declare("Holder", text=OBJECT)
        return self.shown(heap, heap.new("Holder", text=string))

    def test_jdk6_strings_are_slices(self):
        heap = Sketch()
        heap.declare(STRING, value=OBJECT, offset=INT, count=INT)
        characters = heap.primitives("<€uro>".encode("utf-16-be"), CHAR)
        self.assertIn('"€uro"', self.shown_in_a_field(
            heap, heap.new(STRING, value=characters, offset=1, count=4)))

    def test_compact_strings_are_in_the_byte_order_of_the_processor(self):
        for encoding, cls, static in [
                ("utf-16-be", "jdk/internal/misc/UnsafeConstants", ("BIG_ENDIAN", BOOLEAN, 1)),
                ("utf-16-le", "jdk/internal/misc/UnsafeConstants", ("BIG_ENDIAN", BOOLEAN, 0)),
                ("utf-16-be", "java/lang/StringUTF16", ("HI_BYTE_SHIFT", INT, 8)),
                ("utf-16-le", "Other", ("NONE", INT, 0))]:
            heap = Sketch()
            heap.declare(cls, statics=[static])
            heap.declare(STRING, value=OBJECT, coder=BYTE)
            string = heap.new(STRING, value=heap.primitives("€uro".encode(encoding)), coder=1)
            self.assertIn('"€uro"', self.shown_in_a_field(heap, string))

    def test_art_strings_have_no_coder(self):
        for data, kind in (b"plain", BYTE), ("plain".encode("utf-16-be"), CHAR):
            heap = Sketch(4, "1.0.3")
            heap.declare(STRING, dumped=16, count=INT, value=OBJECT)
            string = heap.new(STRING, count=5, value=heap.primitives(data, kind))
            self.assertIn('"plain"', self.shown_in_a_field(heap, string))

    def test_collections_and_strings_whose_arrays_are_null(self):
        heap = Sketch()
        heap.declare("java/util/Hashtable", table=OBJECT, count=INT)
        heap.declare("java/util/Properties", "java/util/Hashtable", map=OBJECT)
        heap.declare("Custom", "java/util/Properties")
        heap.declare(STRING, value=OBJECT, coder=BYTE)
        properties = heap.new("Custom", count=3)
        heap.declare("java/lang/System", statics=[("props", OBJECT, properties)])
        self.assertRegex(self.shown(heap, properties), r"table +\S+ +null")
        self.assertRegex(self.shown(heap, heap.new(STRING)), r"value +\S+ +null")
        for command in "summary", "waste", "leaks":
            stat(command, self.save(heap))

    def test_android_has_properties_but_no_version_of_the_jdk(self):
        heap = Sketch()
        heap.declare("java/util/Hashtable", table=OBJECT, size=INT)
        heap.declare("Entry", key=OBJECT, value=OBJECT, next=OBJECT)
        entry = heap.new("Entry", key=heap.text("java.version"), value=heap.text("0"))
        table = heap.new("java/util/Hashtable", table=heap.array(entry), size=1)
        heap.declare("java/lang/System", statics=[("systemProperties", OBJECT, table)])
        self.assertEqual(self.ask("properties", heap), [{"name": "java.version", "value": "0"}])
        self.assertNotIn("java_version", self.summary(heap))

    def test_a_thread_with_two_roots_is_one_thread(self):
        heap = Sketch()
        heap.hold(heap.thread("mounted", 1), THREAD, 2, 0xffffffff)
        self.assertEqual([row["name"] for row in self.ask("threads", heap)], ["mounted"])

    def test_a_frame_may_have_the_id_0_and_name_either_serial_of_its_class(self):
        heap = Sketch()
        heap.name_class(heap.declare("Twice"), "Twice")
        thread = heap.thread("main", 1)
        heap.leading = [
            *(heap.record(FRAME, heap.id(number), heap.string(method), heap.id(0, 0),
                          struct.pack(">Ii", 2 + number, 7))
              for number, method in enumerate(["first", "second"])),
            heap.record(TRACE, struct.pack(">III", 1, 1, 2), heap.id(0, 1))]
        self.assertRegex(stat("threads", self.save(heap)).stdout,
                         rf"(?s){thread:#x}.*Twice\.first.*Twice\.second")

    def test_a_buffer_whose_window_is_outside_its_array_shows_no_bytes(self):
        heap = Sketch()
        cls = "java/nio/HeapByteBuffer"
        heap.declare(cls, hb=OBJECT, offset=INT, position=INT, limit=INT, capacity=INT)
        buffer = heap.new(cls, hb=heap.primitives(b"abc"), offset=2**31 - 1, limit=3, capacity=3)
        self.assertRegex(self.shown_in_a_field(heap, buffer), r"\[pos=0 lim=3 cap=3\]\n")

    def test_saving_replaces_no_file_unasked_and_leaves_none_after_a_failure(self):
        heap = Sketch()
        text, array = heap.text("whole"), heap.array(0)
        path, out = self.save(heap), self.scratch / "saved"
        self.assertIn("array of primitives",
                      stat("show", path, hex(array), "-o", out, status=1).stderr)
        self.assertFalse(out.exists())
        out.write_text("mine")
        stat("show", path, hex(text), "-o", out, status=1)
        self.assertEqual(out.read_text(), "mine")
        stat("show", path, hex(text), "-o", out, "--force")
        self.assertEqual(out.read_text(), "whole")
        self.assertIn("the dump itself",
                      stat("show", path, hex(text), "-o", path, "--force", status=1).stderr)
        self.assertEqual(stat("show", path, hex(text), "-o", "-").stdout, "whole")
