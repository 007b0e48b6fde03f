"""threads, references, waste and diff on built dumps, against naive algorithms."""
import collections
import random
import struct

from support import sketch, tools
from support.records import BYTE, FRAME, INT, OBJECT, TRACE, UTF8
from support.sketch import BOOLEAN, JAVA_FRAME, THREAD, Sketch
from support.tools import tables

KINDS = ["Soft", "Weak", "Final", "Phantom"]
START_THREAD, JNI_MONITOR = 0x0a, 0x8e


class Case(tools.TestCase):
    def save(self, heap, name="dump.hprof"):
        path = self.scratch / name
        path.write_bytes(heap if isinstance(heap, bytes) else heap.whole())
        return path

    def sizes(self, path):
        return {int(row["id"], 16): int(row["shallow"]) for row in tools.rows("objects", path)}


def declare_references(heap, **fields):
    heap.declare("java/lang/ref/Reference", referent=OBJECT, next=OBJECT, **fields)
    for kind in KINDS:
        heap.declare(f"java/lang/ref/{kind}Reference", "java/lang/ref/Reference")


class References(Case):
    def test_random_graphs(self):
        for seed in range(25):
            chance, heap = random.Random(seed), Sketch()
            declare_references(heap)
            heap.declare("Pair", referent=OBJECT, next=OBJECT)
            ids = [heap.fresh() for _ in range(60)]
            graph = {id: (chance.choice(KINDS + [None]), chance.choice(ids + [0] * 5),
                          chance.choice(ids + [0] * 40)) for id in ids}
            for id, (kind, referent, next) in graph.items():
                heap.new(f"java/lang/ref/{kind}Reference" if kind else "Pair", id,
                         referent=referent, next=next)
            roots = [heap.hold(id) for id in ids[:4]]
            path = self.save(heap)
            size = self.sizes(path)

            def reached(kinds):
                seen, left = set(), list(roots)
                while left:
                    if (id := left.pop()) and id not in seen:
                        seen.add(id)
                        kind, referent, next = graph[id]
                        left += [next, referent if kind in kinds + [None] else 0]
                return seen

            for rank, row in enumerate(tables("references", path)["references"]):
                own = [node for node in graph.values() if node[0] == KINDS[rank]]
                alone = reached(KINDS) - reached(KINDS[:rank] + KINDS[rank + 1:])
                kept = reached(KINDS[:rank + 1]) - reached(KINDS[:rank])
                self.assertEqual(row, {
                    "kind": KINDS[rank].lower(), "count": len(own),
                    "cleared": sum(not node[1] for node in own), "held_objects": len(alone),
                    "held": sum(map(size.get, alone)), "kept": sum(map(size.get, kept)),
                    "queued": None, "processed": None, "nanoseconds": None}, f"seed {seed}")

    def test_recorded_figures(self):
        rows = tables("references", self.save(sketch.runtime()))["references"]
        self.assertEqual([(row["processed"], row["nanoseconds"]) for row in rows],
                         [(None, None), (3, 70), (None, None), (None, None)])

    def test_androids_finalizers_wait_as_zombies(self):
        heap, finalizer = Sketch(4, "1.0.3"), "java/lang/ref/FinalizerReference"
        declare_references(heap, queueNext=OBJECT)
        heap.declare(finalizer, "java/lang/ref/Reference", zombie=OBJECT)
        heap.declare("Bitmap")
        live = heap.hold(heap.new(finalizer, referent=heap.hold(heap.new("Bitmap"))))
        heap.hold(heap.new(finalizer, zombie=heap.new("Bitmap"), queueNext=live))
        heap.hold(heap.new(finalizer, referent=heap.new("Bitmap")))
        (row,) = tables("references", self.save(heap))["finalizers"]
        self.assertEqual((row["class"], row["count"], row["queued"]), ("Bitmap", 2, 1))


class Threads(Case):
    def test_a_thread_that_is_rooted_twice_is_one(self):
        heap = Sketch()
        local = heap.primitives(bytes(40))
        id = heap.thread("twice", 5, local, local)
        heap.roots.insert(0, heap.root(THREAD, id, 4, 99))
        heap.hold(id, THREAD, 5, 5)
        answer = tables("threads", self.save(heap))
        self.assertEqual([(row["name"], row["frames"]) for row in answer["threads"]],
                         [("twice", 1)])
        self.assertEqual([(row["id"], row["depth"]) for row in answer["stack_objects"]],
                         [(hex(local), 0)])

    def test_a_runtime_names_threads_that_have_no_object(self):
        heap = Sketch()
        for serial, name in (1, "first"), (2, "second"):
            heap.leading += [
                heap.record(FRAME, heap.id(serial), heap.string("loop"), heap.id(0, 0),
                            struct.pack(">Ii", 0, -1)),
                heap.record(TRACE, struct.pack(">III", serial, serial, 2), heap.id(serial, 77)),
                heap.record(START_THREAD, struct.pack(">I", serial), heap.id(0),
                            struct.pack(">I", serial), heap.string(name), heap.id(0, 0))]
            heap.hold(0, THREAD, serial, serial)
        heap.hold(heap.primitives(b"x"), JAVA_FRAME, 2, 1)
        heap.hold(heap.primitives(b"y"), JAVA_FRAME, 3, 0)  # of no thread
        path = self.save(heap)
        answer = tables("threads", path)
        self.assertEqual([(row["name"], row["id"], row["retained"], row["state"], row["daemon"])
                          for row in answer["threads"]],
                         [(name, None, None, None, None) for name in ("first", "second")])
        self.assertEqual([(row["serial"], row["depth"]) for row in answer["stack_objects"]],
                         [(2, 1)])
        self.assertIn("  at loop(Unknown Source)\n  at ?(", tools.stat("threads", path).stdout)

    def test_android_has_neither_stacks_nor_states(self):
        heap = Sketch(4, "1.0.3")
        heap.declare("java/lang/Thread", name=OBJECT, daemon=BOOLEAN, threadStatus=INT)
        heap.hold(heap.new("java/lang/Thread", name=heap.text("ui")), THREAD, 1, 0xffffffff)
        heap.hold(heap.primitives(b"x"), JAVA_FRAME, 1, 3)
        heap.hold(heap.primitives(b"y"), JNI_MONITOR, 1, 0)
        answer = tables("threads", self.save(heap))
        self.assertEqual([(row["name"], row["state"], row["frames"]) for row in answer["threads"]],
                         [("ui", None, None)])
        self.assertEqual([row["depth"] for row in answer["stack_objects"]], [None, None])

    def test_a_stale_thread_local_still_holds_its_value(self):
        heap = Sketch()
        declare_references(heap)
        heap.declare("java/lang/Thread", threadLocals=OBJECT)
        heap.declare("Map", table=OBJECT)
        heap.declare("Entry", "java/lang/ref/WeakReference", value=OBJECT)
        table = heap.array(0, heap.new("Entry", value=heap.text("left")))
        heap.hold(heap.new("java/lang/Thread", threadLocals=heap.new("Map", table=table)),
                  THREAD, 1, 0)
        (local,) = tables("threads", self.save(heap))["thread_locals"]
        self.assertEqual((local["key"], local["value"]), (None, '"left"'))

    def test_picking_threads(self):
        heap = Sketch()
        ids = [heap.thread(name, serial + 1)
               for serial, name in enumerate(["pool[1]", "pool[2]", "\x1b[2Jmain"])]
        path = self.save(heap)
        for words, expected in (([hex(ids[2])], ids[2:]), (["--name", "POOL*"], ids[:2]),
                                (["--name", "pool[2]"], ids[1:2])):
            self.assertEqual([int(row["id"], 16) for row in tools.rows("threads", path, *words)],
                             expected)
        self.assertIn("no thread matches", tools.stat("threads", path, "0x8", status=1).stderr)
        self.assertNotIn("\x1b", tools.stat("threads", path).stdout)


class Waste(Case):
    def found(self, path, *words):
        return {(row["kind"], row["where"]): (int(row["count"]), int(row["bytes"]))
                for row in tools.rows("waste", path, *words) if row["kind"] != "padding"}

    def test_random_strings_and_arrays(self):
        for seed in range(25):
            chance, heap = random.Random(seed), Sketch()
            heap.declare("java/lang/String", value=OBJECT, coder=BYTE)
            heap.declare("Owner", a=OBJECT, b=OBJECT)
            made, shared = [], {}
            for _ in range(150):
                data = bytes(chance.choices([0, 0, 1], k=chance.choice([0, 4, 4, 8])))
                kind = chance.choice([BYTE, INT, "latin1", "utf16"])
                id = array = heap.primitives(data, INT if kind == INT else BYTE)
                if kind not in (BYTE, INT):
                    if chance.random() < 0.3:
                        array = shared.setdefault((kind, data), array)
                    id = heap.new("java/lang/String", value=array, coder=int(kind == "utf16"))
                field = chance.choice("ab")
                owner = heap.new("Owner", **{field: heap.array(id) if seed % 2 else id})
                if chance.random() < 0.9:
                    heap.hold(owner)
                    made.append((id, array, kind, data, f"Owner.{field}"))
            path = self.save(heap)
            size, seen, expected = self.sizes(path), set(), collections.defaultdict(list)
            for id, array, kind, data, where in made:
                if id != array and (kind, data) in seen:
                    own = 0 if array in seen else size[array]
                    expected["duplicate-string", where] += [size[id] + own]
                elif id == array and data and not any(data):
                    expected["zero-array", where] += [size[id]]
                elif (kind, data) in seen:
                    expected["duplicate-array", where] += [size[id]]
                seen |= {(kind, data), array}
            self.assertEqual(self.found(path), {key: (len(sizes), sum(sizes))
                                                for key, sizes in expected.items()}, f"seed {seed}")

    def test_owners(self):
        heap = Sketch()
        heap.declare("java/util/Box", item=OBJECT)
        heap.declare("Crate", "java/util/Box", label=OBJECT)
        zeros = [heap.primitives(bytes(8)) for _ in range(5)]
        chain = zeros[0]
        for _ in range(100_000):
            chain = heap.new("java/util/Box", item=chain)
        crate = heap.new("Crate", item=zeros[1], label=zeros[2])
        heap.declare("App", statics=[("CHAIN", OBJECT, chain), ("CRATE", OBJECT, crate),
                                     ("$staticOverhead", OBJECT, heap.primitives(bytes(8)))])
        heap.thread("main", 1, chain, zeros[3])
        heap.hold(zeros[4])
        path = self.save(heap)
        self.assertEqual({where for _, where in self.found(path)}, {
            "App.CHAIN", "App.CRATE", "Crate.label", "byte[] (local variable)", "byte[] (root)"})
        self.assertEqual([where for _, where in self.found(path, "--class", "Crate")],
                         ["Crate.label"])
        self.assertFalse(self.found(path, "--kind", "boxed-number"))

    def test_a_runtimes_objects_with_equal_text(self):
        heap = Sketch()
        heap.declare("Str", dumped=16, **{"<text>": OBJECT})
        for text in b"same", b"other", b"same", b"same":
            id = heap.fresh()
            heap.hold(heap.new("Str", id, **{"<text>": id + 8}))
            heap.primitives(text, id=id + 8)
        data = heap.whole()
        lines = [b"producer\tname=Toy", b"class\tid=%#x\textras=t" % heap.ids["Str"]]
        notes = [heap.record(UTF8, heap.id(1000 + number), b"libhprof:1:", line)
                 for number, line in enumerate(lines)]
        self.assertEqual(self.found(self.save(data[:31] + b"".join(notes) + data[31:])),
                         {("duplicate-string", "Str (root)"): (2, 32)})

    def test_a_kind_can_be_picked(self):
        path = self.save(sketch.jvm())
        rows = tools.rows("waste", path)
        self.assertLessEqual({"duplicate-string", "zero-array", "boxed-number", "padding"},
                             {row["kind"] for row in rows})
        for kind in {row["kind"] for row in rows}:
            self.assertEqual(tools.rows("waste", path, "--kind", kind),
                             [row for row in rows if row["kind"] == kind])


class Diff(Case):
    def counted(self, name, counts):
        heap = Sketch()
        for cls, count in counts:
            heap.declare(cls, next=OBJECT)
            for _ in range(count):
                heap.hold(heap.new(cls))
        return self.save(heap, name)

    def deltas(self, *arguments):
        return {row["class"]: int(row["count_delta"]) for row in tools.rows("diff", *arguments)
                if row["class"] != "java.lang.Class"}

    def test_generated_names_meet(self):
        old = self.counted("old", [
            ("a/T$$Lambda$1", 2), ("a/T$$Lambda$17+0x0000000800c01000", 1), ("Gone", 4),
            ("a/Hidden+0x00007f01", 3), ("jdk/proxy1/$Proxy4", 1), ("Same", 5), ("V1", 1)])
        new = self.counted("new", [
            ("a/T$$Lambda+0x000000000e045000", 9), ("a/Hidden+0x00007fbe", 3), ("Same", 2),
            ("Same", 3), ("jdk/proxy2/$Proxy19", 1), ("New", 1), ("V2", 1), ("A$Proxy1Impl", 1)])
        self.assertEqual(self.deltas(old, new), {"a.T$$Lambda": 6, "Gone": -4, "New": 1, "V1": -1,
                                                 "V2": 1, "A$Proxy1Impl": 1})
        self.assertEqual(self.deltas(old, new, "--class", "Gone"), {"Gone": -4})
        self.assertEqual(self.deltas(old, new, "--class", "New"), {"New": 1})
        self.assertEqual(self.deltas(new, new), {})
        self.assertIn("no class matches",
                      tools.stat("diff", old, new, "--class", "Neither", status=1).stderr)

    def test_classes_of_one_name_retain_nothing_twice(self):
        heap, chain = Sketch(), 0
        for number in range(3):
            heap.declare(f"T$$Lambda${number}", next=OBJECT)
            chain = heap.new(f"T$$Lambda${number}", next=chain)
        heap.hold(chain)
        (row,) = tools.rows("diff", self.counted("old", []), self.save(heap), "--retained",
                            "--class", "T$*")
        self.assertEqual(row["retained_delta"], row["shallow_delta"])

    def test_budgets(self):
        old, new = self.counted("old", [("Cart", 100)]), self.counted("new", [("Cart", 150)])
        growth = int(tools.rows("diff", old, new)[0]["shallow_delta"])
        for words, status in (
                (["--budget", growth], 0), (["--budget", growth - 1], 4), (["--budget", "1k"], 0),
                (["--budget", "50%", "--class", "Cart"], 0), (["--budget", "0"], 4),
                (["--budget", "49.9 %", "--class", "Cart"], 4), (["--budget", "-1%"], 2),
                (["--count-budget", 50], 0), (["--count-budget", 49], 4), (["--budget", "a"], 2)):
            tools.stat("diff", old, new, *words, status=status)
        tools.stat("diff", new, old, "--budget", "0")

    def test_native_memory_and_counters(self):
        later = sketch.METADATA.replace("committed=4", "committed=7").replace("=-3", "=10")
        later = later.replace("resident=99", "resident=90") + "\ncounter\tname=new\tvalue=1"
        answer = tables("diff", self.save(sketch.runtime(), "old"),
                        self.save(sketch.runtime(later), "new"))
        self.assertEqual([list(row.values()) for row in answer["native"]],
                         [["Resident size", -9, 99, 90], ["Code\tcache", 3, 4, 7]])
        self.assertEqual([list(row.values()) for row in answer["counters"]],
                         [["gc", 13, -3, 10, "ns"], ["new", None, None, 1, None]])
