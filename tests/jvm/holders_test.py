"""A real JVM clears the holders that `leaks` names, and frees the bytes that it predicted."""
import itertools

from support import jvm, tools
from support.tools import rows, stat, tables

FLAGS = ["-Xmx128m", "-XX:+UseSerialGC",
         "-XX:MarkSweepAlwaysCompactCount=1",  # Otherwise the histogram counts dead space.
         "--add-opens=java.base/java.lang=ALL-UNNAMED",
         "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED"]
FLAGS_OF_25 = ["--sun-misc-unsafe-memory-access=allow"]
PLANTED_BYTES = 10_000_000  # Each leak has at least so many.
TOLERANCE = 0.02
# The JVM's own housekeeping moves the total by less than this between two histograms.
NOISE_BYTES = 50_000


class Workload(tools.TestCase):
    version, flags = 17, []

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.jvm = cls.enterClassContext(
            jvm.running(cls.version, "LeaksCleared.java", FLAGS + cls.flags))
        cls.numbers = itertools.count()

    def tell(self, *words):
        print(*words, file=self.jvm.process.stdin, flush=True)
        return int(self.jvm.process.stdout.readline())

    def snap(self):
        """Returns a new dump, and the live bytes by the JVM's own histogram."""
        path = self.scratch / f"{next(self.numbers)}.hprof"
        self.addCleanup(path.unlink)
        return path, int(self.jvm.snap(path).split()[-1])

    def plant(self, leak):
        self.tell("plant", leak)
        self.path, self.live_bytes = self.snap()
        answer = tables("leaks", self.path)
        self.assertEqual(len(answer["leaks"]), 1, answer["leaks"])
        self.suspect, self.holders = answer["leaks"][0], answer["holders"]


class Clearing(Workload):
    def clear(self, holders, *predictions):
        """Compares all that was freed since the planting. Returns the suspects that remain."""
        for holder in holders:
            self.assertGreater(self.tell("clear", holder["kind"], holder["reference"]), 0, holder)
        path, live_bytes = self.snap()
        for predicted in predictions:
            self.assertAlmostEqual(self.live_bytes - live_bytes, predicted,
                                   delta=max(predicted * TOLERANCE, NOISE_BYTES))
        return rows("leaks", path)

    def predict(self, holders):
        options = [f"--clear={holder['reference']}" for holder in holders]
        return sum(int(row["shallow"]) for row in rows("retained", self.path, *options))

    def check(self, leak, *references):
        """The JVM is told only what the answer says. `references` is what a reader expects."""
        self.plant(leak)
        *others, last = self.holders
        if others:
            alone = [others[0]["frees_alone"]] if len(others) == 1 else []
            self.assertEqual(len(self.clear(others, self.predict(others), *alone)), 1)
        self.assertEqual(self.clear([last], self.suspect["frees_all"], self.predict(self.holders)),
                         [])
        self.assertGreater(self.suspect["frees_all"], PLANTED_BYTES)
        self.assertEqual(self.predict(self.holders), self.suspect["frees_all"])
        for holder in self.holders:
            self.assertEqual(self.predict([holder]), holder["frees_alone"], holder)
        self.assertCountEqual([holder["reference"] for holder in self.holders], references)


class Holders17(Clearing):
    def test_a_static_map(self):
        self.check("staticMap", "LeaksCleared.CACHE")

    def test_three_kinds_of_holder(self):
        self.check("threeHolders", "LeaksCleared.OPEN", "LeaksCleared$Audit.trail",
                   "thread-local LeaksCleared.BATCH")

    def test_a_map_and_the_mbean_server(self):
        self.check("mapAndMBeans", "LeaksCleared.METRICS",
                   "com.sun.jmx.mbeanserver.Repository.domainTb")

    def test_one_long_queue_among_many_with_a_pointer_into_its_middle(self):
        self.check("linkedQueue", "LeaksCleared$Connection.backlog")
        self.assertIn("30,000", self.suspect["description"])

    def test_dead_loaders_that_are_pinned_twice(self):
        self.check("deadLoaders", "LeaksCleared.DEPLOYED",
                   "thread-local LeaksCleared$Plugin.CURRENT")
        self.assertEqual((self.suspect["kind"], self.suspect["count"]), ("loaders", 4))
        words = ["path", self.path, "--class", "ModuleLoader", "--exclude", "LeaksCleared.DEPLOYED"]
        self.assertIn("threadLocals", [row["via"] for row in rows(*words)])
        self.assertEqual(rows(*words, "--exclude", "thread-local Plugin.CURRENT"), [])


class MoreHolders17(Clearing):
    def test_a_field_of_several_objects(self):
        self.check("instanceField", "LeaksCleared$Server.sessions")
        self.assertIn("3 ConcurrentHashMap with 500 ", self.suspect["description"])

    def test_a_thread_local_in_pool_threads(self):
        self.check("threadLocal", "thread-local LeaksCleared.TRACE")

    def test_lambdas_as_listeners(self):
        self.check("listeners", "LeaksCleared$Bus.listeners")

    def test_an_inner_class_that_holds_its_outer(self):
        self.check("innerClass", "LeaksCleared$Parser.tokens")

    def test_a_weak_map_whose_values_hold_their_keys(self):
        self.check("weakMap", "LeaksCleared.NOTES")

    def test_the_queue_of_an_executor(self):
        self.check("executorQueue", "java.util.concurrent.ThreadPoolExecutor.workQueue")

    def test_the_tasks_of_a_timer(self):
        self.check("timer", "java.util.TaskQueue.queue")

    def test_shutdown_hooks(self):
        self.check("shutdownHooks", "java.lang.ApplicationShutdownHooks.hooks")

    def test_log_handlers(self):
        self.check("logHandlers", "java.util.logging.Logger$ConfigurationData.handlers")

    def test_two_maps_with_the_same_values(self):
        self.check("twoMaps", "LeaksCleared.BY_NAME", "LeaksCleared.BY_NUMBER")

    def test_a_list_that_has_half_of_another(self):
        self.check("overlap", "LeaksCleared.ALL", "LeaksCleared.RECENT")

    def test_a_single_queue_with_a_pointer_into_its_middle(self):
        self.check("singleQueue", "LeaksCleared.OUTBOX")
        self.assertIn("30,000", self.suspect["description"])


class Holders25(Holders17, MoreHolders17):
    version, flags = 25, FLAGS_OF_25


class VirtualThreads(Workload):
    version, flags = 25, FLAGS_OF_25

    def test_stuck_threads_are_named_after_their_method(self):
        self.plant("virtualThreads")
        self.assertIn("LeaksCleared.download", self.suspect["description"])
        self.assertGreater(self.suspect["frees_all"], PLANTED_BYTES)
        for row in self.suspect, *self.holders:
            self.assertNotIn("bufferCache", row["path"])


class Spellings(Workload):
    def test_what_is_accepted_and_what_is_suggested(self):
        self.plant("threeHolders")
        for exact, typed in [("LeaksCleared.OPEN", "leakscleared.open"),
                             ("LeaksCleared$Audit.trail", "Audit.trail"),
                             ("LeaksCleared$Audit.trail", "LeaksCleared.Audit.trail"),
                             ("java.util.HashMap.table", "java/util/HashMap.table")]:
            with self.subTest(typed):
                freed = rows("retained", self.path, "--clear", exact)
                self.assertTrue(freed)
                self.assertEqual(rows("retained", self.path, "--clear", typed), freed)
        for typed, suggestion in [("LeaksCleared.OPNE", "OPEN"),
                                  ("OPEN", "LeaksCleared.OPEN"),
                                  ("LeaksClaered.open", "LeaksCleared.OPEN"),
                                  ("LeaksCleared#OPEN", "LeaksCleared.OPEN"),
                                  ("LinkedHashMap.table", "java.util.HashMap.table"),
                                  ("Node.next", "could be"),
                                  ("thread-local BACH", "thread-local LeaksCleared.BATCH"),
                                  ("local in main", "local in LeaksCleared.main"),
                                  ("jni root", "jni-global root"),
                                  ("x" * 9000, "Class.field")]:
            with self.subTest(typed[:40]):
                done = stat("retained", self.path, "--clear", typed, status=1)
                self.assertEqual(done.stdout, "")
                self.assertIn(suggestion, done.stderr)
