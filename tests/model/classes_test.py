"""Classes, names, ids and roots, with the oddities that real dumps have."""
import random
import struct

from support.answers import BytesCase
from support.records import BYTE, INT, OBJECT, UTF8
from support.sketch import BASE, JAVA_FRAME, STICKY, THREAD, Sketch, tiny
from support.tools import stat


class ClassesTest(BytesCase):
    def test_a_dump_without_instances(self):
        heap = Sketch()
        self.assertEqual(self.counts(heap.file(heap.heap(*heap.classes))), {})
        self.assertEqual(self.objects(heap.file(heap.heap(*heap.classes))), {})
        self.assertEqual(self.ask("histogram", heap.file(heap.heap())), [])

    def test_a_class_that_is_listed_twice_is_one_class(self):
        heap = Sketch()
        heap.hold(heap.array(cls="[[I"))
        heap.name_class(heap.ids["[[I"], "[[I")
        self.assertEqual(self.counts(heap), {"int[][]": 1})
        self.assertEqual(self.summary(heap)["classes"], "2")

    def test_serials_may_be_huge(self):
        heap = tiny()
        heap.names = [each[:9] + b"\xff\xff\xff" + each[12:] for each in heap.names]
        self.assertEqual(self.counts(heap)["Node"], 2)

    def test_a_name_leads_to_the_class_that_is_dumped(self):
        heap = Sketch()
        for id in 0x10, 0x9000:
            heap.name_class(id, "java/lang/Class")
        heap.declare("java/lang/Class")
        heap.hold(heap.new("java/lang/Class"))
        self.assertEqual([(row["class"], row["count"]) for row in self.ask("histogram", heap)],
                         [("java.lang.Class", "3")])

    def test_two_classes_with_one_name_stay_apart(self):
        heap = Sketch()
        heap.declare("Twin", value=INT)
        heap.new("Twin")
        heap.declare("Twin", next=OBJECT)
        child = heap.new("Twin")
        owner = heap.hold(heap.new("Twin", next=child))
        twins = self.ask("histogram", heap, "--class", "Twin")
        self.assertEqual(sorted(row["count"] for row in twins), ["1", "2"])
        self.assertEqual(self.dominators(heap)[child], owner)

    def test_of_two_records_with_one_id_the_first_counts(self):
        heap = Sketch()
        cls = heap.declare("Node", next=OBJECT)
        heap.classes.append(heap.cls(cls, None, fields=[("other", INT)]))
        child = heap.new("Node")
        owner = heap.hold(heap.new("Node", next=child))
        heap.new("Node", owner)
        self.assertEqual(self.dominators(heap)[child], owner)
        data = heap.whole()
        self.assertEqual(self.findings(data, "was taken at offset"),
                         [(data.index(heap.classes[-1]), "warning"),
                          (data.index(heap.objects[-1]), "warning")])

    def test_instances_of_a_class_that_is_not_described(self):
        heap = Sketch()
        heap.name_class(0x8000, "Loading")
        heap.objects += [heap.instance(0x9000, 0x8000, bytes(4)), heap.instance(0x9040, 0x8040)]
        self.assertEqual(self.counts(heap), {"Loading": 1, "unknown-class-0x8040": 1})
        self.assertIn("Loading has instances but no CLASS_DUMP",
                      stat("histogram", self.save(heap)).stderr)

    def test_a_class_whose_name_is_lost_shows_its_fields(self):
        heap = Sketch()
        heap.declare("Session", id=0x8000, user=OBJECT, cart=OBJECT)
        heap.declare("[LSession;", id=0x8040)
        heap.array(heap.new("Session"), cls="[LSession;")
        heap.names.clear()
        self.assertEqual(self.counts(heap),
                         {"unknown-class-0x8000{user,cart}": 1, "unknown-class-0x8040[]": 1})

    def test_every_spelling_of_a_name(self):
        arrays = {"[Ljava.lang.Object;": "java.lang.Object[]", "[[La/B$C;": "a.B$C[][]",
                  "[[J": "long[][]", "a.D[]": "a.D[]", "[La/E": "[La.E", "[": "["}
        others = {"Ljdk/internal/vm/FillerArray;": "jdk.internal.vm.FillerArray", "L": "L",
                  "T$$Lambda$1+0x0000a": "T$$Lambda$1+0x0000a", "T$$Lambda$2": "T$$Lambda$2"}
        heap = Sketch()
        for name in arrays:
            heap.array(cls=name)
        for name in others:
            heap.declare(name)
            heap.new(name)
        self.assertEqual(set(self.counts(heap)), {*arrays.values(), *others.values()})

    def test_modified_and_standard_utf8(self):
        heap = Sketch()
        names = {"one": b"a\xed\xa0\xbd\xed\xb8\x80", "two": "b😀".encode(), "six": b"c\xc0\x80\xff"}
        for name in names:
            heap.declare(name)
            heap.new(name)
        data = heap.whole()
        for name, text in names.items():
            id = heap.string(name)
            data = data.replace(heap.record(UTF8, id, name.encode()), heap.record(UTF8, id, text))
        self.assertEqual(set(self.counts(data)), {"a😀", "b😀", "c␀\ufffd"})

    def test_a_string_literal_is_no_metadata(self):
        heap = tiny()
        heap.string("libhprof:1:producer\tname=Impostor")
        heap.string("libhprof:1:damage\tmessage=none")
        self.assertEqual(self.summary(heap)["producer"], "HotSpot")

    def test_metadata_of_a_later_version_is_ignored_aloud(self):
        heap = tiny()
        heap.strings = {"libhprof:2:producer\tname=Later": 99, **heap.strings}
        self.assertEqual(self.findings(heap, "unknown version"), [(31, "warning")])

    def test_values_follow_the_descriptors_own_class_first(self):
        heap = Sketch()
        heap.declare("Base", inherited=OBJECT, flag=BYTE)
        heap.declare("Derived", "Base", number=INT, own=OBJECT)
        children = [heap.new(BASE), heap.new(BASE)]
        owner = heap.hold(heap.new("Derived", number=7, own=children[0], inherited=children[1]))
        self.assertEqual([self.dominators(heap)[child] for child in children], [owner, owner])

    def test_synthetic_statics_are_edges(self):
        heap = Sketch()
        held = [heap.array(), heap.array(), heap.primitives(b"", INT)]
        names = ["<resolved_references>", "<resolved_references>", "<init_lock>"]
        cls = heap.declare("Host", statics=[(name, OBJECT, id) for name, id in zip(names, held)])
        self.assertEqual({self.dominators(heap)[id] for id in held}, {cls})

    def test_an_instance_that_is_shorter_than_its_class(self):
        heap = Sketch()
        cls = heap.declare("Pair", left=OBJECT, right=OBJECT)
        child = heap.new(BASE)
        heap.objects.append(heap.instance(heap.hold(0x9000), cls, heap.id(child) + bytes(3)))
        self.assertEqual(self.dominators(heap, status=3)[child], 0x9000)

    def test_shallow_sizes_are_modelled_and_aligned(self):
        heap = Sketch()
        for name, kind in ("Int", INT), ("Byte", BYTE):
            heap.declare(name, dumped=1 << (kind & 3), value=kind)
            heap.new(name)
        heap.array(*10 * [0])
        for width, array in (4, "56"), (8, "96"):
            sizes = {row["class"]: row["shallow"] for row in self.ask(
                "histogram", heap, "--header-size", 12, "--reference-size", width)}
            self.assertEqual([sizes[name] for name in ("Int", "Byte", "java.lang.Object[]")],
                             ["16", "16", array])

    def test_the_width_of_references_is_read_from_unsafe(self):
        for width in 4, 8:
            heap = Sketch()
            heap.declare("sun/misc/Unsafe", statics=[("ARRAY_OBJECT_INDEX_SCALE", INT, width),
                                                     ("ARRAY_BYTE_BASE_OFFSET", INT, 16)])
            heap.array(*100 * [0], id=0x9008)
            row, = self.ask("histogram", heap, "--class", "Object[]")
            self.assertEqual(int(row["shallow"]), 16 + 100 * width)


class GraphTest(BytesCase):
    def test_ids_that_name_nothing_are_counted(self):
        heap = Sketch()
        heap.name_class(0x8000, "OnlyLoaded")
        heap.hold(0x8000, STICKY)
        heap.hold(0x7000)
        heap.hold(0, THREAD, 1, 1)
        heap.hold(heap.array(0x6000, 0, 0x6008))
        heap.declare("Host", statics=[("LOST", OBJECT, 0x5000)])
        summary = self.summary(heap)
        self.assertEqual((summary["dangling_roots"], summary["dangling_references"]), ("2", "3"))

    def test_a_root_of_an_unknown_thread_is_kept(self):
        heap = Sketch()
        heap.thread("main", 1)
        held = heap.hold(heap.new(BASE), 4, 2)
        self.assertEqual(self.dominators(heap)[held], 0)

    def test_only_sticky_classes_are_roots(self):
        heap = tiny()
        unrooted = heap.declare("Lambda")
        heap.roots.pop()
        self.assertNotIn(unrooted, self.dominators(heap))

    def test_a_thread_that_is_written_twice_holds_the_locals_of_both(self):
        heap = Sketch()
        first, second = heap.new(BASE), heap.new(BASE)
        thread = heap.thread("mounted", 1, first)
        heap.hold(thread, THREAD, 2, 0xffffffff)
        heap.hold(second, JAVA_FRAME, 2, 0)
        dominators = self.dominators(heap)
        self.assertEqual([dominators[first], dominators[second]], [thread, thread])

    def test_fillers_are_unreachable_bytes(self):
        heap = Sketch()
        heap.primitives(bytes(4000), INT, 0x9000)
        self.assertEqual(self.summary(heap, "--array-base", 16)["unreachable_bytes"], "4016")

    def test_any_ids_in_any_order(self):
        chance = random.Random(2)
        for ids in ([0x50000001 + i for i in range(200)], [(1 << 44) + 24 * i for i in range(200)],
                    [2**64 - 2 - i for i in range(200)],
                    [chance.getrandbits(64) for _ in range(200)], list(range(1, 201))):
            chance.shuffle(ids)
            heap = Sketch()
            heap.declare("Node", next=OBJECT)
            for id, following in zip(ids, [*ids[1:], 0]):
                heap.new("Node", id, next=following)
            heap.hold(ids[0])
            chance.shuffle(heap.objects)
            self.assertEqual(self.dominators(heap, "--class", "Node"), dict(zip(ids, [0, *ids])))

    def test_a_constant_pool_is_passed_over(self):
        heap = Sketch()
        cls = heap.declare("Old", next=OBJECT)
        at, pool = 9 + 7 * heap.id_size, struct.pack(">HHBI", 1, 3, INT, 42)
        heap.classes[-1] = heap.classes[-1][:at] + pool + heap.classes[-1][at + 2:]
        child = heap.new(BASE)
        owner = heap.hold(heap.new("Old", next=child))
        dominators = self.dominators(heap)
        self.assertEqual((dominators[child], dominators[cls]), (owner, 0))
