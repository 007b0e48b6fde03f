"""Sizes in heaps whose every address is chosen here, and in the dumps of other producers."""
import os
import unittest
from pathlib import Path

from jvm import sizes
from support import sketch, tools
from support.records import BYTE, INT, LONG, OBJECT

CROWD = 24  # classes, so that the layout is not in doubt


class Packed(sketch.Sketch):
    """Lays objects end to end. Classes lie apart from them."""

    def __init__(self, id_size=8, version="1.0.2", base=sketch.BASE):
        super().__init__(id_size, version, base)
        self.top = 0x7000_0008

    def take(self, size):
        self.top += size
        return self.top - size

    def put(self, cls, size, count=1, hole=0, **values):
        for _ in range(count):
            self.new(cls, self.take(size + hole), **values)

    def crowd(self, size, hole=0):
        """Instances of two references and an int, with a hole behind every other one."""
        for number in range(CROWD):
            name = f"Crowd{number}"
            if name not in self.ids:
                self.declare(name, a=OBJECT, b=OBJECT, c=INT)
            for _ in range(10):
                self.put(name, size, hole=hole)
                self.put(name, size)


class Case(tools.TestCase):
    def write(self, heap):
        self.dump = self.scratch / f"{self.id()}.hprof"
        self.dump.write_bytes(heap if isinstance(heap, bytes) else heap.whole())
        sizes.assert_ledger_adds_up(self.dump)

    def size(self, name, *options):
        row, = tools.rows("histogram", self.dump, "--class", name, *options)
        return int(row["shallow"]) // int(row["count"]), row["size_source"]

    def facts(self, *options):
        return {row["key"]: row["value"] for row in tools.rows("summary", self.dump, *options)}

    def parts(self, name):
        return [(int(row["offset"]), int(row["size"]), row["kind"])
                for row in tools.rows("layout", self.dump, "--class", name)]


class Addresses(Case):
    def lone(self, distance, hole=0):
        heap = Packed()
        heap.declare("Lone", value=LONG)
        heap.crowd(24, hole)
        heap.put("Lone", distance)
        heap.crowd(24, hole)
        self.write(heap)
        return self.size("Lone")

    def test_a_hole_behind_a_lone_instance_is_not_its_size(self):
        for distance in 40, 64, 200, 4096:
            self.assertEqual(self.lone(distance), (24, "modelled"), distance)

    def test_padding_is_believed_in_a_packed_heap(self):
        self.assertEqual(self.lone(280), (280, "measured"))
        self.assertEqual(sum(size for _, size, kind in self.parts("Lone") if kind == "contended"),
                         256)

    def test_the_same_distance_is_a_hole_among_holes(self):
        self.assertEqual(self.lone(280, hole=48), (24, "modelled"))

    def test_less_than_an_object_is_no_hole(self):
        self.assertEqual(self.lone(32, hole=48), (32, "measured"))
        self.assertIn((24, 8, "unexplained"), self.parts("Lone"))

    def test_a_distance_with_no_room_for_the_fields_is_ignored(self):
        self.assertEqual(self.lone(8), (24, "modelled"))

    def test_equal_holes_from_a_loop_prove_nothing(self):
        for hole in 24, 632:
            heap = Packed()
            heap.declare("Base", kind=BYTE)
            heap.declare("Looped", "Base", value=OBJECT)
            heap.crowd(24, hole=16)
            heap.put("Looped", 24, count=100, hole=hole)
            self.write(heap)
            self.assertEqual(self.size("Looped"), (24, "modelled"))

    def test_a_class_without_instances_gets_what_its_relatives_show(self):
        heap = Packed()
        heap.declare("Base", hot=LONG)
        for name in "First", "Second", "Unused":
            heap.declare(name, "Base", more=INT)
        heap.put("First", 288, count=3)
        heap.put("Second", 288, count=3)
        heap.crowd(24)
        self.write(heap)
        self.assertEqual(sum(size for _, size, _ in self.parts("Unused")), 288)

    def test_the_layout_is_found_without_unsafe(self):
        for size, header, reference in (24, 12, 4), (40, 16, 8), (32, 12, 8):
            heap = Packed()
            heap.crowd(size)
            for length in range(30):
                base = 24 if header == 16 else 16
                heap.primitives(bytes(length), id=heap.take(base + -(-length // 8) * 8))
            self.write(heap)
            facts = self.facts()
            self.assertEqual((int(facts["header"]), int(facts["reference"])), (header, reference))

    def test_ids_that_are_no_addresses_leave_the_model(self):
        heap = Packed()
        heap.crowd(1)
        self.write(heap)
        self.assertEqual(self.size("Crowd3"), (24, "modelled"))

    def test_a_class_that_is_not_dumped_has_its_records_to_go_by(self):
        for distance, expected in (24, (24, "measured")), (400, (24, "modelled")):
            heap = Packed()
            heap.declare("Lambda", a=OBJECT, b=OBJECT)
            heap.classes.pop()
            heap.put("Lambda", distance, count=2)
            heap.crowd(24)
            self.write(heap)
            self.assertEqual(self.size("Lambda"), expected)

    def test_the_unused_word_at_the_end_of_a_region_is_no_part_of_a_class_object(self):
        def bytes_of_classes(next_id, distance):
            heap = Packed()
            heap.declare("java/lang/Class")
            heap.declare("Last", id=next_id - distance)
            heap.top = next_id
            heap.crowd(24)
            self.write(heap)
            row, = tools.rows("histogram", self.dump, "--class", "java.lang.Class")
            return int(row["shallow"]), int(row["count"])

        modelled, count = bytes_of_classes(0x7000_0000, 4096)
        self.assertEqual(bytes_of_classes(0x7000_0000, modelled // count + 8)[0], modelled)
        self.assertEqual(bytes_of_classes(0x7000_1000, modelled // count + 8)[0], modelled + 8)

    def test_a_stack_chunk_has_its_frames_and_their_bitmap(self):
        heap, name = Packed(), "jdk/internal/vm/StackChunk"
        heap.ids[name], heap.fields[name] = 0x100, [("size", INT)]
        heap.classes.append(heap.cls(0x100, name, heap.ids[sketch.BASE], heap.fields[name]))
        heap.hold(heap.new(name, heap.take(16 + 800 + 32 + 64), size=100))
        heap.hold(heap.new(name, heap.take(16 + 80 + 8), size=10))
        heap.crowd(24)
        self.write(heap)
        rows = tools.rows("objects", self.dump, "--class", "StackChunk")
        self.assertEqual([row["retained"] for row in rows], ["848", "104"])


class Overrides(Case):
    def setUp(self):
        heap = Packed()
        heap.declare("Padded", value=LONG)
        heap.put("Padded", 280, count=10)
        heap.crowd(24)
        heap.primitives(bytes(5), id=heap.take(24))
        self.write(heap)

    def test_each_holds_against_the_addresses(self):
        for name, size, *options in [("Crowd1", 32, "--header-size", 16),
                                     ("Crowd1", 32, "--reference-size", 8),
                                     ("Crowd1", 64, "--alignment", 64),
                                     ("Padded", 320, "--alignment", 64),
                                     ("byte[]", 40, "--array-base", 32)]:
            self.assertEqual(self.size(name, *options), (size, "modelled"), options)
            sizes.assert_ledger_adds_up(self.dump, *options)
        self.assertEqual(self.size("Padded", "--contended-padding", 64)[1], "measured")
        self.assertEqual(self.facts("--field-rules", "jdk8")["field_rules"], "jdk8")

    def test_one_that_agrees_changes_nothing(self):
        self.assertEqual(tools.rows("histogram", self.dump, "--header-size", 12),
                         tools.rows("histogram", self.dump))

    def test_a_forecast_is_the_histogram_of_that_layout(self):
        forecast = {row["class"]: row["forecast"]
                    for row in tools.rows("layout", self.dump, "--if-alignment", 32)}
        self.assertEqual(forecast, {row["class"]: row["shallow"] for row
                                    in tools.rows("histogram", self.dump, "--alignment", 32)})

    def test_nonsense_is_refused(self):
        for option in "--if-alignment=24", "--if-reference-size=6", "--reference-size=3":
            done = tools.stat("layout", self.dump, option, status=2)
            self.assertIn(option.split("=")[0], done.stderr)


class Producers(Case):
    def test_android_is_believed(self):
        heap = Packed(4, "1.0.3", "java.lang.Object")
        heap.classes.clear()
        heap.declare("java.lang.Object", None, id=heap.ids["java.lang.Object"], dumped=8,
                     **{"shadow$_klass_": OBJECT, "shadow$_monitor_": INT})
        heap.declare("View", dumped=13, parent=OBJECT, shown=BYTE)
        heap.put("View", 64, count=3)
        heap.primitives(bytes(4), id=heap.take(64))
        self.write(heap)
        self.assertEqual(self.size("View"), (13, "recorded"))
        self.assertEqual(self.size("byte[]"), (16, "modelled"))
        self.assertEqual(self.parts("View"),
                         [(0, 8, "header"), (8, 4, "reference"), (12, 1, "primitive")])
        done = tools.stat("layout", self.dump, "--if-compact-headers", status=1)
        self.assertIn("HotSpot", done.stderr)

    def test_graalvm_is_believed_and_its_classes_count_once(self):
        heap = Packed(base="java.lang.Object")
        address = heap.take(96)
        heap.declare("java.lang.Class", id=address + 1, dumped=96)
        heap.new("java.lang.Class", address)
        for number in range(CROWD):
            heap.declare(f"Kind{number}", dumped=40, a=OBJECT)
            heap.put(f"Kind{number}", 40)
            heap.array(*[0] * number, cls="[Ljava.lang.Object;",
                       id=heap.take(-(-(12 + 4 * number) // 8) * 8))
        self.write(heap)
        self.assertEqual(self.size("Kind1"), (40, "recorded"))
        self.assertEqual(sizes.ours(self.dump)["java.lang.Class"], (1, 96))
        self.assertEqual([self.facts()[key] for key in ("reference", "array_base")], ["4", "12"])

    def test_nonsense_in_metadata_still_adds_up(self):
        for old, new in [("offsets=8", "offsets=4294967295"), ("offsets=8", "offsets=x"),
                         ("header=8", "header=99999999999"), ("alignment=8", "alignment=7"),
                         ("bases=16", "bases=1"), ("mirror=32", "mirror=1"),
                         ("size=8", "size=4294967295"), ("rules=jdk15", "rules=")]:
            with self.subTest(new):
                self.write(sketch.runtime(sketch.METADATA.replace(old, new)))
                self.assertEqual(self.size("Dict"), (96, "recorded"))
                self.assertEqual(sum(size for _, size, _ in self.parts("Dict")), 16)


@unittest.skipUnless(os.environ.get("HPROF_CORPUS"), "HPROF_CORPUS names no folder of dumps")
class Corpus(Case):
    def test_layouts_are_those_of_the_vms_that_wrote_them(self):
        for name, header, reference, source in [
                ("sun_jdk5_13_x32", 8, 4, "measured"),
                ("sun_jdk6_30_x64_compressedOops", 12, 4, "measured"),
                ("sun_jdk6_30_x64_nocompressedOops", 16, 8, "measured"),
                ("sun_jdk6_31_hprofagent_compressedOops", 12, 4, "modelled"),
                ("oracle_jdk8_05_x64", 12, 4, "measured"),
                ("openjdk_jdk11_04_x64", 12, 4, "measured"),
                ("leak_service_binder", 8, 4, "recorded")]:
            with self.subTest(name):
                self.dump = tools.ROOT / Path(os.environ["HPROF_CORPUS"], f"{name}.hprof.gz")
                facts = self.facts()
                self.assertEqual((int(facts["header"]), int(facts["reference"])),
                                 (header, reference))
                self.assertEqual(self.size("java.lang.String")[1], source)
                sizes.assert_ledger_adds_up(self.dump)
                sizes.assert_parts_cover(self.dump)
