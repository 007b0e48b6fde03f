"""Sizes in heaps whose every address is chosen here, and in the dumps of other producers."""
import os
import random
import unittest
from pathlib import Path

from jvm import sizes
from support import sketch, tools
from support.records import BYTE, INT, LONG, OBJECT

PLAIN_CLASSES = 24  # So many classes leave no doubt about the layout.
CELLS = ["java/util/concurrent/atomic/Striped64$Cell",
         "java/util/concurrent/ConcurrentHashMap$CounterCell"]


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

    def put_plain(self, size, hole=0):
        """Instances of two references and an int, with a hole behind every other one."""
        for number in range(PLAIN_CLASSES):
            name = f"Plain{number}"
            if name not in self.ids:
                self.declare(name, a=OBJECT, b=OBJECT, c=INT)
            for _ in range(10):
                self.put(name, size, hole=hole)
                self.put(name, size)


class Contended(Packed):
    """The padded classes of JDK 17 and three of a program's, with their true sizes in `sizes`."""

    PROGRAM = ["app/Counter", "app/Queue", "app/Slot"]

    def __init__(self, width=128):
        super().__init__()
        self.declare("java/lang/Class", classData=OBJECT)
        self.declare("java/lang/Thread", name=OBJECT, threadLocalRandomSeed=LONG,
                     threadLocalRandomProbe=INT, threadLocalRandomSecondarySeed=INT)
        loader = self.new(sketch.BASE, self.take(16))
        self.declare("app/Worker", "java/lang/Thread", loader=loader, extra=BYTE)
        for name in CELLS + self.PROGRAM:
            self.declare(name, loader=0 if name in CELLS else loader, value=LONG)
        # Thread comes from the class-data archive, so it keeps the default width.
        self.sizes = {"java/lang/Thread": 288, "app/Worker": 168 + width,
                      **dict.fromkeys(CELLS + self.PROGRAM, 24 + 2 * width)}

    def put_padded(self, name, count=1, hole=0):
        self.put(name, self.sizes[name], count, hole)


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
        heap.put_plain(24, hole)
        heap.put("Lone", distance)
        heap.put_plain(24, hole)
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
            heap.put_plain(24, hole=16)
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
        heap.put_plain(24)
        self.write(heap)
        self.assertEqual(sum(size for _, size, _ in self.parts("Unused")), 288)

    def test_the_layout_is_found_without_unsafe(self):
        for size, header, reference in (24, 12, 4), (40, 16, 8), (32, 12, 8):
            heap = Packed()
            heap.put_plain(size)
            for length in range(30):
                base = 24 if header == 16 else 16
                heap.primitives(bytes(length), id=heap.take(base + -(-length // 8) * 8))
            self.write(heap)
            facts = self.facts()
            self.assertEqual((int(facts["header"]), int(facts["reference"])), (header, reference))

    def test_ids_that_are_no_addresses_leave_the_model(self):
        heap = Packed()
        heap.put_plain(1)
        self.write(heap)
        self.assertEqual(self.size("Plain3"), (24, "modelled"))

    def test_a_class_that_is_not_dumped_has_its_records_to_go_by(self):
        for distance, expected in (24, (24, "measured")), (400, (24, "modelled")):
            heap = Packed()
            heap.declare("Lambda", a=OBJECT, b=OBJECT)
            heap.classes.pop()
            heap.put("Lambda", distance, count=2)
            heap.put_plain(24)
            self.write(heap)
            self.assertEqual(self.size("Lambda"), expected)

    def test_the_unused_word_at_the_end_of_a_region_is_no_part_of_a_class_object(self):
        def bytes_of_classes(next_id, distance):
            heap = Packed()
            heap.declare("java/lang/Class")
            heap.declare("Last", id=next_id - distance)
            heap.top = next_id
            heap.put_plain(24)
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
        heap.put_plain(24)
        self.write(heap)
        rows = tools.rows("objects", self.dump, "--class", "StackChunk")
        self.assertEqual([row["retained"] for row in rows], ["848", "104"])


class PaddingWidth(Case):
    def assert_sizes(self, heap, width, names):
        self.write(heap)
        self.assertEqual(int(self.facts()["padding"]), width)
        found = sizes.ours(self.dump)
        for name in names:
            count, size = found[name.replace("/", ".")]
            self.assertEqual(size, count * heap.sizes[name], name)

    def check_holes(self, holes, plain_hole):
        """`holes` gives some classes a number of instances and the hole behind each of them."""
        heap = Contended()
        heap.put_padded("java/lang/Thread", 9)
        for name, (count, hole) in holes.items():
            heap.put_padded(name, count, hole)
        for name in heap.PROGRAM:
            heap.put_padded(name, 100)
        heap.put_plain(24, plain_hole)
        self.assert_sizes(heap, 128, [*heap.PROGRAM, *holes])

    def test_a_hole_behind_one_padded_object_does_not_set_the_width(self):
        for hole in 16, 112, 256, 768:
            for plain_hole in 0, 48:
                with self.subTest(hole=hole, plain_hole=plain_hole):
                    self.check_holes({CELLS[0]: (1, hole)}, plain_hole)

    def test_equal_holes_behind_two_padded_objects_do_not_set_the_width(self):
        for hole in 80, 256:
            with self.subTest(hole):
                self.check_holes(dict.fromkeys(CELLS, (1, hole)), 48)

    def test_holes_from_a_loop_that_agree_with_another_hole_do_not_set_the_width(self):
        """Shenandoah leaves these holes in Zoo.java, and both would fit a width of 184."""
        self.check_holes({"app/Worker": (100, 56), CELLS[1]: (1, 112)}, 48)

    def test_holes_behind_two_plain_objects_do_not_set_the_width(self):
        heap = Contended()
        for name in heap.PROGRAM:
            heap.put_padded(name, 100)
        heap.put_plain(24, hole=48)
        heap.top += 1 << 20  # The next region is packed, except for the holes below.
        for name in "First", "Second":
            heap.declare(name, value=LONG)
            heap.put(name, 24, count=3, hole=320)
        for _ in range(3):
            heap.put_plain(24)
        self.assert_sizes(heap, 128, heap.PROGRAM)

    def test_the_programs_classes_set_a_wide_width_if_holes_follow_the_jdks(self):
        heap = Contended(256)
        heap.put_padded("java/lang/Thread", 9)
        heap.put_padded("app/Worker", 100, hole=64)
        heap.put_padded(CELLS[0], hole=284552)
        for name in heap.PROGRAM:
            heap.put_padded(name, 100)
        heap.put_plain(24, hole=48)
        self.assert_sizes(heap, 256, ["app/Worker", *heap.PROGRAM])

    def test_one_padded_object_sets_the_width_if_nothing_contradicts_it(self):
        for width in 24, 64, 256:
            with self.subTest(width):
                heap = Contended(width)
                heap.put_padded(CELLS[0])
                heap.put_plain(24)
                self.assert_sizes(heap, width, CELLS[:1])

    def test_random_holes_change_neither_the_width_nor_a_class_with_many_instances(self):
        for seed in range(int(os.environ.get("HPROF_HOLE_SEEDS", 60))):
            choose = random.Random(seed)
            width = choose.choice([128, 128, 128, 64, 184, 256])
            heap = Contended(width)

            def hole(probability):
                size = choose.choice([56, 112, 128, 256, 8 * choose.randrange(2, 64)])
                return size if choose.random() < probability else 0

            # Only a class of the JDK can propose a narrow or odd width, so one gets no hole then.
            objects = [(CELLS[0], hole(0.8 if width in (128, 256) else 0)), (CELLS[1], hole(0.8))]
            objects += [("app/Worker", hole(0.5))] * 50
            objects += [(name, hole(0.2))
                        for name in ["java/lang/Thread", *heap.PROGRAM] for _ in range(50)]
            choose.shuffle(objects)
            for name, size in objects:
                heap.put_padded(name, hole=size)
            heap.put_plain(24)
            for number in range(10 * PLAIN_CLASSES):
                heap.put(f"Plain{number % PLAIN_CLASSES}", 24, hole=hole(0.3))
            with self.subTest(seed=seed, width=width):
                self.assert_sizes(heap, width, ["java/lang/Thread", *heap.PROGRAM])


class Comparison(Case):
    """The comparison with a JVM's histogram must not pass by leaving classes out."""

    def check(self, dumped_names, listed_names, size=24):
        heap = Packed()
        for name in dumped_names:
            heap.declare(name, value=LONG)
            heap.put(name, 24)
        self.write(heap)
        sizes.assert_exact(self.dump, "".join(f"1: 1 {size} {name}\n" for name in listed_names))

    def test_lambdas_and_hidden_classes_are_matched_by_name(self):
        dumped = ["A$$Lambda$1", "A$$Lambda$2", "A$$Lambda$3+0x0800c0", "A$$Lambda+0x0800d0"]
        listed = ["A$$Lambda$1/8063", "A$$Lambda$2/0x7fae", "A$$Lambda$3/0x0800c0",
                  "A$$Lambda/0x0800d0"]
        self.check(dumped, listed)
        with self.assertRaisesRegex(AssertionError, "4 of 4 classes differ"):
            self.check(dumped, listed, size=32)

    def test_classes_that_either_side_lacks_fail_it(self):
        names = [f"Kind{number}" for number in range(100)]
        for dumped, listed in (names, names[3:]), (names[3:], names):
            with self.assertRaisesRegex(AssertionError, "3 of 100 classes could not be compared"):
                self.check(dumped, listed)


class Overrides(Case):
    def setUp(self):
        heap = Packed()
        heap.declare("Padded", value=LONG)
        heap.put("Padded", 280, count=10)
        heap.put_plain(24)
        heap.primitives(bytes(5), id=heap.take(24))
        self.write(heap)

    def test_each_holds_against_the_addresses(self):
        for name, size, *options in [("Plain1", 32, "--header-size", 16),
                                     ("Plain1", 32, "--reference-size", 8),
                                     ("Plain1", 64, "--alignment", 64),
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
        for number in range(PLAIN_CLASSES):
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
