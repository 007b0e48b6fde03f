"""Small heaps described by class and field names, and the samples of the sweeps and fuzzers."""
import struct

from support.records import (BYTE, FRAME, HEAP_DUMP, INT, LONG, OBJECT, OBJECT_ARRAY,
                             PRIMITIVE_ARRAY, SEGMENT, TRACE, UTF8, Builder)

BOOLEAN, CHAR, DOUBLE = 4, 5, 7
JNI_LOCAL, JAVA_FRAME, STICKY, THREAD, UNKNOWN = 2, 3, 5, 8, 0xff
BASE = "java/lang/Object"


class Sketch(Builder):
    """Collects sub-records in `classes`, `objects` and `roots`. Ids count up from 0x1000."""

    def __init__(self, id_size=8, version="1.0.2", base=BASE):
        super().__init__(id_size, version)
        self.classes, self.objects, self.roots, self.leading = [], [], [], []
        self.ids, self.fields, self.last_id, self.base = {}, {None: []}, 0x1000 - 0x40, base
        self.declare(base, None)

    def fresh(self):
        self.last_id += 0x40
        return self.last_id

    def declare(self, name, super=BASE, /, *, statics=(), loader=0, id=None, dumped=0, **fields):
        """`fields` gives each name its type, and `dumped` is the size. A boot class is a root."""
        super = self.base if super == BASE else super
        id = self.ids[name] = id or self.fresh()
        self.fields[name] = [*fields.items(), *self.fields[super]]
        record = self.cls(id, name, self.ids.get(super, 0), fields.items(), statics, dumped)
        at = 5 + 2 * self.id_size
        self.classes.append(record[:at] + self.id(loader) + record[at + self.id_size:])
        if not loader:
            self.hold(id, STICKY)
        return id

    def add(self, id, record):
        self.objects.append(record)
        return id

    def new(self, cls, /, id=None, **values):
        id = id or self.fresh()
        data = b"".join(self.value(kind, values.get(field, 0)) for field, kind in self.fields[cls])
        return self.add(id, self.instance(id, self.ids[cls], data))

    def array(self, *elements, cls="[Ljava/lang/Object;", id=None):
        cls, id = self.ids.get(cls) or self.declare(cls), id or self.fresh()
        return self.add(id, bytes([OBJECT_ARRAY]) + self.id(id)
                        + struct.pack(">II", 0, len(elements)) + self.id(cls, *elements))

    def primitives(self, data, kind=BYTE, id=None):
        id = id or self.fresh()
        return self.add(id, bytes([PRIMITIVE_ARRAY]) + self.id(id)
                        + struct.pack(">IIB", 0, len(data) >> (kind & 3), kind) + data)

    def text(self, text):
        if "java/lang/String" not in self.ids:
            self.declare("java/lang/String", value=OBJECT, coder=BYTE)
        coder = 0 if text.isascii() else 1
        return self.new("java/lang/String", coder=coder,
                        value=self.primitives(text.encode("utf-16-le" if coder else "ascii")))

    def hold(self, id, kind=UNKNOWN, *words):
        self.roots.append(self.root(kind, id, *words))
        return id

    def thread(self, name, serial, *locals):
        """A thread with one frame."""
        if "java/lang/Thread" not in self.ids:
            self.declare("java/lang/Thread", name=OBJECT, daemon=BOOLEAN, threadStatus=INT)
        self.leading += [
            self.record(FRAME, self.id(serial), self.string("run"), self.string("()V"),
                        self.id(0), struct.pack(">Ii", 1, 7)),
            self.record(TRACE, struct.pack(">III", serial, serial, 1), self.id(serial))]
        id = self.hold(self.new("java/lang/Thread", name=self.text(name)), THREAD, serial, serial)
        for local in locals:
            self.hold(local, JAVA_FRAME, serial, 0)
        return id

    def segment(self, *subrecords):
        return self.record(SEGMENT, *subrecords)

    def file(self, *records):
        return super().file(*self.leading, *records)

    def all(self):
        return [*self.classes, *self.objects, *self.roots]

    def whole(self):
        return self.file(self.heap(*self.all()))


def tiny(id_size=4):
    """One of each kind of record, in few bytes."""
    heap = Sketch(id_size)
    heap.declare("Node", next=OBJECT)
    first = heap.new("Node", next=heap.new("Node", next=heap.primitives(b"payload")))
    heap.thread("main", 1, heap.array(first, 0))
    return heap


def add_references(heap):
    base = "java/lang/ref/Reference"
    heap.declare(base, referent=OBJECT, queue=OBJECT, next=OBJECT, discovered=OBJECT)
    for kind in "Soft", "Weak", "Final", "Phantom":
        heap.declare(f"java/lang/ref/{kind}Reference", base)
        heap.hold(heap.new(f"java/lang/ref/{kind}Reference", referent=heap.text("twice")))
    heap.declare("java/lang/ref/Finalizer", "java/lang/ref/FinalReference", prev=OBJECT)
    heap.hold(heap.new("java/lang/ref/Finalizer", referent=heap.new(BASE)))


def add_buffers(heap):
    heap.declare("java/nio/Buffer", address=LONG, capacity=INT)
    heap.declare("java/nio/MappedByteBuffer", "java/nio/Buffer", fd=OBJECT)
    heap.declare("java/nio/DirectByteBuffer", "java/nio/MappedByteBuffer", att=OBJECT,
                 cleaner=OBJECT)
    heap.declare("jdk/internal/ref/Cleaner", "java/lang/ref/PhantomReference", thunk=OBJECT)
    heap.declare("java/nio/DirectByteBuffer$Deallocator", address=LONG, size=LONG, capacity=INT)
    thunk = heap.new("java/nio/DirectByteBuffer$Deallocator", address=8192, size=64, capacity=64)
    for cleaner in 0, heap.new("jdk/internal/ref/Cleaner", thunk=thunk):
        heap.hold(heap.new("java/nio/DirectByteBuffer", address=8192, capacity=64, cleaner=cleaner))


def add_collections(heap):
    heap.declare("java/lang/Long", value=LONG)
    heap.declare("java/util/ArrayList", elementData=OBJECT, size=INT)
    heap.declare("java/util/HashMap", table=OBJECT, size=INT)
    heap.declare("java/util/HashMap$Node", key=OBJECT, value=OBJECT, next=OBJECT)
    heap.declare("java/util/HashSet", map=OBJECT)
    node = 0
    for number in range(3):
        items = heap.array(heap.new("java/lang/Long", value=1000), 0, 0, 0)
        node = heap.new("java/util/HashMap$Node", key=heap.text(f"ключ {number}"), next=node,
                        value=heap.new("java/util/ArrayList", elementData=items, size=1))
    table = heap.array(0, node, cls="[Ljava/util/HashMap$Node;")
    return heap.new("java/util/HashSet", map=heap.new("java/util/HashMap", table=table, size=3))


def jvm(id_size=8):
    """Something for every query: the classes of the JDK that they know by name."""
    heap = tiny(id_size)
    heap.declare("java/lang/Class", name=OBJECT)
    heap.declare("jdk/internal/misc/Unsafe", statics=[
        ("ARRAY_OBJECT_INDEX_SCALE", INT, 4), ("ARRAY_BYTE_BASE_OFFSET", INT, 16)])
    heap.declare("java/lang/ClassLoader", classes=OBJECT, name=OBJECT)
    heap.declare("jdk/internal/vm/StackChunk", size=INT, sp=INT)
    heap.hold(heap.new("jdk/internal/vm/StackChunk", size=4))
    heap.declare("[B")
    heap.declare("[C")
    add_references(heap)
    add_buffers(heap)
    loader = heap.new("java/lang/ClassLoader", name=heap.text("app"))
    heap.declare("Cache", loader=loader, statics=[("ALL", OBJECT, add_collections(heap))],
                 weight=DOUBLE, letter=CHAR)
    heap.thread("worker", 2, heap.new("Cache"), heap.primitives(bytes(16), CHAR))
    return heap


def android():
    heap = Sketch(4, "1.0.3", "java.lang.Object")
    heap.declare("java.lang.Class")
    heap.declare("java.lang.String", dumped=16, count=INT, value=OBJECT)
    heap.declare("android.app.Activity", dumped=24, mTitle=OBJECT, mDestroyed=BOOLEAN)
    for number, name in (b"Z", "zygote"), (b"A", "app"):
        heap.objects.append(b"\xfe\0\0\0" + number + heap.string(name))
        title = heap.new("java.lang.String", count=2, value=heap.primitives(b"\0h\0i", CHAR))
        heap.hold(heap.new("android.app.Activity", mTitle=title), 0x8d)
    heap.objects.append(b"\xc3" + heap.id(heap.fresh()) + struct.pack(">IIB", 0, 9, INT))
    heap.hold(title, 0x8e, 1, 0)
    return heap


METADATA = """producer\tname=Toy
layout\theader=8\treference=4\talignment=8\tpadding=128\trules=jdk15\tbases={}
class\tid=0x1040\textras=sieat\toffsets=8\tmirror=32
class\tid=0x1080\thelper=1
class\tid=0x1000\tsource=measured\tsize=8
native\tcategory=Code\\tcache\treserved=9\tcommitted=4\tpeak=5
counter\tname=gc\tvalue=-3\tunit=ns\tgroup=cpu
references\tkind=weak\tprocessed=3\tnanoseconds=70
process\tresident=99\tlimit=100\tcommand=toy\ttracking=on""".format(",".join(["16"] * 9))


def runtime(metadata=METADATA):
    """As our writer leaves one: an object with every tail."""
    heap = Sketch()
    tails = dict.fromkeys(["<items>", "<entries>", "<attributes>", "<text>"], OBJECT)
    heap.declare("Dict", dumped=16, **{"<size>": LONG}, **tails, next=OBJECT)
    heap.declare("[Llibhprof/Tail;")
    for id, other in (0x2000, 0x3000), (0x3000, 0x2000):
        heap.new("Dict", id, **{"<size>": 96, "<items>": id + 8, "<entries>": id + 16,
                                "<attributes>": id + 24, "<text>": id + 32})
        for tail in 8, 16, 24:
            heap.array(other, id, cls="[Llibhprof/Tail;", id=id + tail)
        heap.primitives(b"name", id=id + 32)
    heap.hold(0x2000)
    data = heap.whole()
    notes = [heap.record(UTF8, heap.id(1000 + number), b"libhprof:1:", line.encode())
             for number, line in enumerate(metadata.split("\n")) if line]
    return data[:31] + b"".join(notes) + data[31:]


def samples():
    """By name. Each holds an object with the id 0x1100, or a class with it."""
    small, old = tiny(8), tiny()
    old.version = "1.0.1"
    return {
        "tiny": small.whole(),
        "segments": small.file(*map(small.segment, small.all()[:-1]), small.heap(small.all()[-1])),
        "two-dumps": old.file(*2 * [old.record(HEAP_DUMP, *old.all())]),
        "jvm": jvm().whole(),
        "jvm32": jvm(4).whole(),
        "android": android().whole(),
        "runtime": runtime(),
    }


def write_indexable(path):
    """A dump that a hole makes long enough to get an index."""
    padding = 32 << 20
    with open(path, "wb") as out:
        out.write(jvm().whole() + struct.pack(">BII", 0x06, 0, padding))
        out.truncate(out.tell() + padding)
