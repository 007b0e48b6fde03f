"""The demo runtime's dump, from this machine and from a 32-bit big-endian one."""
import struct

from examples import raw
from support import tools, visualvm
from support.tools import BUILD, rows, run

REQUESTS = 4 * 10 * 500
SESSIONS = REQUESTS - 4  # each thread stands still in its last request
COUNTS = {"shop.PaddedCounter": 4000, "shop.Session": SESSIONS, "shop.CacheEntry": SESSIONS,
          "shop.Item": 3 * SESSIONS, "shop.SessionCache": 1, "shop.Server": 1, "shop.Request": 4,
          "runtime.Thread": 4, "runtime.Weak": 256}


class Demo(tools.TestCase):
    launcher, folder, id_size = [], BUILD, struct.calcsize("P")

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path = cls.scratch / "demo.hprof"
        run(*cls.launcher, cls.folder / "demo", cls.path)
        lines = run(*cls.launcher, cls.folder / "demo_sizes").stdout.splitlines()
        cls.sizeof = {name: int(size) for name, size in map(str.split, lines)}
        cls.raw = raw.Dump(cls.path)

    def test_the_bytes_hold_sizeof_and_the_packed_length(self):
        self.assertEqual(self.raw.id_size, self.id_size)
        written = {self.raw.names[id] for id in self.raw.instances}
        self.assertEqual(written, {*self.sizeof, "runtime.List", "runtime.Text"})
        for name, size in self.sizeof.items():
            self.assertEqual(self.raw.classes[self.raw.ids[name]].instance_size, size, name)
            self.assertEqual(len(self.raw.objects(name)), COUNTS[name], name)
        self.assertEqual(self.sizeof["shop.PaddedCounter"], 128)
        self.assertEqual(set(map(len, self.raw.instances[self.raw.ids["shop.PaddedCounter"]])), {8})

    def test_values_and_tails_are_big_endian(self):
        for item in self.raw.objects("shop.Item"):
            self.assertEqual((item["quantity"], item["price"]), (1, 0.99 + item["product"] % 100))
        views = sum(counter["views"] for counter in self.raw.objects("shop.PaddedCounter"))
        self.assertEqual(views, 3 * SESSIONS)
        texts = {bytes(self.raw.arrays[text["<text>"]])
                 for text in self.raw.objects("runtime.Text")}
        self.assertLessEqual({b"worker-3", b"customer-49"}, texts)

    def test_the_histogram_equals_sizeof(self):
        found = {row["class"]: (int(row["count"]), int(row["shallow"]), row["size_source"])
                 for row in rows("histogram", self.path)}
        for name, size in self.sizeof.items():
            self.assertEqual(found[name], (COUNTS[name], COUNTS[name] * size, "recorded"), name)
        for name in "runtime.List", "runtime.Text":
            sizes = [each["<size>"] for each in self.raw.objects(name)]
            self.assertEqual(found[name], (len(sizes), sum(sizes), "recorded"), name)

    def test_the_cache_retains_most_of_the_heap(self):
        total = sum(int(row["shallow"]) for row in rows("histogram", self.path))
        cache, = rows("objects", "--class", "shop.SessionCache", self.path)
        self.assertGreater(int(cache["retained"]), 0.8 * total)

    def test_leaks_names_the_cache(self):
        self.assertEqual(rows("leaks", self.path)[0]["path"],
                         "runtime.Globals.server -> sessions -> buckets")

    def test_visualvm_reports_our_counts_and_sizes(self):
        heap = visualvm.read(self.path)
        found = {each.name: (each.count, each.instance_size) for each in heap.classes}
        for name, size in self.sizeof.items():
            self.assertEqual(found[name], (COUNTS[name], size), name)
        self.assertEqual([frame.method for frame in heap.frames],
                         4 * ["pause_at_safepoint", "handle_request", "serve"])


class DemoOnPowerPc(Demo):
    launcher, folder, id_size = ["qemu-ppc"], BUILD / "powerpc", 4
