"""Leaks planted in real JVMs: the first suspect and its path name the planted owner."""
import json

from support import jvm, tools
from support.tools import rows, run, stat

LOCAL = r'thread "pool-\d+-thread-\d+" -> threadLocals -> table -> \[\d+\] -> value ' \
        r'\(of Leaks\.HISTORY\) -> elementData'
CLASSIC = {
    "map": r"Leaks\.CACHE -> entries -> table",
    "thread-local": LOCAL,
    "listeners": r"Leaks\.BUS -> listeners -> array",
    "queue": r"Leaks\.QUEUE",
    "loaders": r"Leaks\.PLUGINS -> elementData -> \[\d+\] -> <class> -> <loader>",
    "finalizers": r"java\.lang\.ref\..* -> java\.lang\.ref\.Finalizer\.referent \(Leaks\$Handle\)",
}
OTHERS = {
    "sorted": r"Leaks\.SORTED",
    "linked-map": r"Leaks\.RECENT -> table",
    "deque": r"Leaks\.QUEUE",
    "chain": r"Leaks\.JOURNAL",
    "executor": r"Leaks\.POOL -> workQueue",
    "thread-locals": LOCAL,
    "soft": r"Leaks\.PAGES -> referent \(soft\) -> elementData",
    "shared": r"Leaks\$ById\.INDEX -> table",
    "local": r'thread "main" -> local java\.util\.ArrayList in Leaks\.collect\(Leaks\.java:\d+\)'
             r" -> elementData",
    "two": r"Leaks\.AUDIT -> elementData",
}
PLANTED_BYTES = 5_000_000  # each leak has more


class Leaks8(tools.TestCase):
    version, planted = 8, CLASSIC

    @classmethod
    def java(cls, *words, **options):
        return run(jvm.jdk(cls.version) / "bin/java", "-XX:TieredStopAtLevel=1", "-cp", cls.scratch,
                   *words, **options)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        jvm.compile_workload(cls.version, "Leaks.java", cls.scratch)
        cls.java("-Xmx128m", "Leaks", cls.scratch, "healthy", *cls.planted)

    def dump(self, name):
        return self.scratch / f"{name}.hprof"

    def test_the_first_suspect_is_the_planted_one(self):
        for name, path in self.planted.items():
            with self.subTest(name):
                first, *others = rows("leaks", self.dump(name))
                self.assertRegex(first["path"], f"^{path}$")
                self.assertGreater(int(first["retained"]), PLANTED_BYTES)
                self.assertEqual(len(others), name == "two", others)

    def test_repeated_loaders_are_named_with_their_holder(self):
        loaders, = rows("leaks", self.dump("loaders"))
        self.assertEqual([loaders[key] for key in ("kind", "class", "count")],
                         ["loaders", "Leaks$PluginLoader", "20"])
        self.assertIn("Leaks$Plugin,", loaders["description"])
        self.assertIn("Leaks.PLUGINS", loaders["description"])

    def test_a_healthy_heap_has_no_suspects(self):
        self.assertEqual(rows("leaks", self.dump("healthy")), [])
        self.assertIn("No suspects", stat("leaks", self.dump("healthy")).stdout)

    def test_a_dump_on_out_of_memory_names_the_static_and_not_the_frames(self):
        path = self.dump("out-of-memory")
        done = self.java("-Xmx16m", "-XX:+UseSerialGC", "-XX:+HeapDumpOnOutOfMemoryError",
                         f"-XX:HeapDumpPath={path}", "Leaks", "-", "map", status=None)
        self.assertIn("OutOfMemoryError", done.stdout)
        first = rows("leaks", path)[0]
        self.assertRegex(first["path"], f"^{CLASSIC['map']}$")
        self.assertGreater(float(first["share"]), 0.8)


class Leaks11(Leaks8):
    version = 11


class Leaks21(Leaks8):
    version = 21


class Leaks25(Leaks8):
    version = 25


class Leaks17(Leaks8):
    version, planted = 17, OTHERS | CLASSIC

    def test_a_suspect_tells_what_it_is_made_of(self):
        answer = json.loads(stat("leaks", self.dump("map"), "--format", "json").stdout)
        counts = {row["class"]: row["count"] for row in answer["contents"]}
        self.assertEqual((counts["Leaks$Cart"], counts["java.util.HashMap$Node"]), (20000, 20000))
        self.assertEqual([step["via"] for step in answer["steps"][1:]],
                         ["CACHE", "entries", "table"])

    def test_the_hints_lead_on(self):
        words = ["leaks", self.dump("map")]
        for command in "tree", "show", "path":
            words = stat(*words).stdout.splitlines()[-1].split()[1:]
            self.assertEqual(words[0], command)
        self.assertIn("CACHE: Leaks$Cache", stat(*words).stdout)

    def test_a_cut_dump_still_names_the_owner(self):
        cut = self.dump("cut")
        cut.write_bytes(self.dump("map").read_bytes()[:-60000])  # the roots come last
        first = rows("leaks", cut, status=3)[0]
        self.assertRegex(first["path"], f"^{CLASSIC['map']}$")

    def test_paths_to_a_class_are_merged_by_field(self):
        found = rows("path", self.dump("two"), "--class", "Leaks$Cart")
        counts = {row["via"]: int(row["count"]) for row in found}
        self.assertEqual((counts["AUDIT"], counts["CACHE"], counts["value"]), (40000, 20000, 20000))

    def test_a_path_says_that_it_is_soft(self):
        id = rows("leaks", self.dump("soft"))[0]["id"]
        self.assertIn("only a soft reference", stat("path", self.dump("soft"), id).stdout)
        self.assertEqual([row["weakness"] for row in rows("path", self.dump("soft"), id)][-2:],
                         ["soft", ""])

    def test_the_tree_by_loader_has_each_plugin(self):
        found = rows("tree", self.dump("loaders"), "--by", "loader")
        plugins = {row["class"] for row in found
                   if "PluginLoader" in row["class"] and int(row["retained"]) > 300000}
        self.assertEqual(len(plugins), 20)


class SourceLauncher(tools.TestCase):
    def test_the_path_starts_at_the_static_and_not_at_the_launchers_loader(self):
        for version in 17, 25:
            folder = self.scratch / str(version)
            folder.mkdir()
            run(jvm.jdk(version) / "bin/java", "-XX:TieredStopAtLevel=1",
                tools.FIXTURES / "Leaks.java", folder, "map")
            self.assertRegex(rows("leaks", folder / "map.hprof")[0]["path"], f"^{CLASSIC['map']}$")
