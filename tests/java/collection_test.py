"""Collections whose classes or links are unusual."""
import struct

from support.answers import BytesCase
from support.records import INT, OBJECT
from support.sketch import Sketch
from support.tools import dump, stat

MAP = "java/util/HashMap"


class CollectionTest(BytesCase):
    def label(self, heap, collection):
        heap.declare("Holder", collection=OBJECT)
        holder = heap.new("Holder", collection=collection)
        heap.hold(holder)
        return stat("show", self.save(heap), hex(holder)).stdout

    def entries(self, heap, collection):
        heap.hold(collection)
        return stat("show", self.save(heap), hex(collection), "--limit", "0").stdout

    def test_a_subclass_cannot_hide_the_size_or_the_table(self):
        heap = Sketch()
        heap.declare(MAP, table=OBJECT, size=INT)
        heap.declare("Node", key=OBJECT, value=OBJECT, next=OBJECT)
        cache = heap.declare("Cache", MAP, table=OBJECT, size=INT)
        table = heap.array(0, heap.new("Node", key=heap.text("k"), value=heap.text("v")))
        own = heap.id(heap.array()) + struct.pack(">I", 99)
        inherited = heap.id(table) + struct.pack(">I", 1)
        id = heap.fresh()
        heap.add(id, heap.instance(id, cache, own + inherited))
        self.assertIn('size 1 {"k"="v"}', self.label(heap, id))

    def test_nodes_may_have_more_classes_than_the_cursor_caches(self):
        heap = Sketch()
        heap.declare(MAP, table=OBJECT, size=INT)
        for kind in range(7):
            padding = {f"padding{i}": INT for i in range(kind)}
            heap.declare(f"Node{kind}", **padding, key=OBJECT, value=OBJECT, next=OBJECT)
        node = 0
        for i in range(21):
            node = heap.new(f"Node{i % 7}", key=heap.text(f"k{i}"), value=heap.text(f"v{i}"),
                            next=node)
        shown = self.entries(heap, heap.new(MAP, table=heap.array(node), size=21))
        for i in range(21):
            self.assertRegex(shown, rf'\["k{i}"\].*"v{i}"')

    def test_a_queue_whose_links_form_a_cycle_has_no_size(self):
        heap = Sketch()
        queue = "java/util/concurrent/ConcurrentLinkedQueue"
        heap.declare(queue, head=OBJECT)
        heap.declare("Node", item=OBJECT, next=OBJECT)
        loop = heap.fresh()
        heap.new("Node", id=loop, item=heap.text("again"), next=loop)
        shown = self.label(heap, heap.new(queue, head=heap.new("Node", next=loop)))
        self.assertIn('{"again", "again", "again", ...}', shown)
        self.assertNotRegex(shown, r"size \d+ \{")

    def test_the_concurrent_map_of_jdk_6_and_7_has_segments(self):
        heap = Sketch()
        cls = "java/util/concurrent/ConcurrentHashMap"
        heap.declare(cls, segments=OBJECT)
        heap.declare("Segment", table=OBJECT, count=INT)
        heap.declare("Node", key=OBJECT, value=OBJECT, next=OBJECT)
        a, b, c = (heap.text(letter) for letter in "abc")
        chain = heap.new("Node", key=a, value=b, next=heap.new("Node", key=b, value=c))
        segments = heap.array(
            heap.new("Segment", table=heap.array(0, chain), count=2), 0,
            heap.new("Segment", table=heap.array(heap.new("Node", key=c, value=a)), count=1))
        self.assertIn('size 3 {"a"="b", "b"="c", "c"="a"}',
                      self.label(heap, heap.new(cls, segments=segments)))

    def test_android_keeps_the_null_key_outside_the_table(self):
        heap = Sketch()
        heap.declare(MAP, table=OBJECT, size=INT, entryForNullKey=OBJECT)
        heap.declare("Node", key=OBJECT, value=OBJECT, next=OBJECT)
        table = heap.array(heap.new("Node", key=heap.text("k"), value=heap.text("v")))
        id = heap.new(MAP, table=table, size=2,
                      entryForNullKey=heap.new("Node", value=heap.text("w")))
        self.assertIn('size 2 {"k"="v", null="w"}', self.label(heap, id))

    def test_the_collections_of_android(self):
        heap = Sketch()
        key, value = heap.text("k"), heap.text("v")
        heap.declare("android/util/ArrayMap", mArray=OBJECT, mSize=INT)
        heap.declare("android/util/ArraySet", mArray=OBJECT, mSize=INT)
        heap.declare("java/util/WeakHashMap", elementData=OBJECT, elementCount=INT)
        heap.declare("java/util/TreeSet", backingMap=OBJECT)
        heap.declare("Entry", referent=OBJECT, value=OBJECT, next=OBJECT)
        pairs = heap.new("android/util/ArrayMap", mArray=heap.array(key, value, 0, 0), mSize=1)
        table = heap.array(0, heap.new("Entry", referent=key, value=value))
        holder = heap.array(
            pairs, heap.new("java/util/WeakHashMap", elementData=table, elementCount=1),
            heap.new("android/util/ArraySet", mArray=heap.array(key, 0), mSize=1),
            heap.new("java/util/TreeSet", backingMap=pairs))
        self.assertEqual([row["label"] for row in self.ask("show", heap, hex(heap.hold(holder)))],
                         ['size 1 {"k"="v"}'] * 2 + ['size 1 {"k"}'] * 2)

    def test_a_trie_that_holds_itself_ends(self):
        heap = Sketch()
        cls = "scala/collection/immutable/HashMap$HashTrieMap"
        heap.declare(cls, elems=OBJECT, size0=INT)
        loop = heap.fresh()
        heap.new(cls, id=loop, elems=heap.array(*[loop] * 32), size0=5)
        self.assertEqual([row["field"] for row in self.ask("show", heap, hex(heap.hold(loop)))],
                         ["elems", "size0"])

    def test_a_redacted_list_does_not_show_its_spare_capacity(self):
        heap = Sketch()
        heap.declare("java/util/ArrayList", elementData=OBJECT, size=INT)
        item = heap.text("item")
        id = heap.hold(heap.new("java/util/ArrayList", size=4,
                                elementData=heap.array(item, 0, 0, item, 0, 0, 0)))
        redacted = self.scratch / "redacted.hprof"
        dump("rewrite", "--redact", self.save(heap), "-o", redacted)
        self.assertEqual([row["value"] for row in self.ask("show", redacted, hex(id))
                          if row["field"].startswith("[")], [hex(item), "null", "null", hex(item)])
