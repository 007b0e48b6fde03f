"""Real libraries have no suspects while healthy, and the right one once they leak.

Tomcat and Jetty are in loaders_test.py.
"""
import unittest
from pathlib import Path

from support import jvm, tools
from support.tools import run, tables

JDK = 17
JARS = {"Netty": ["netty-common", "netty-buffer", "netty-transport"], "Caches": ["caffeine"],
        "Javac": [], "Clojure": ["clojure"], "H2": ["h2"], "Guava": ["guava"]}
BOUNDED = "It is bounded"


def class_path(jars):
    paths = [Path(f"/usr/share/java/{jar}.jar") for jar in jars]
    for path in paths:
        if not path.exists():
            raise unittest.SkipTest(f"{path} is not installed")
    return ":".join(map(str, paths))


class Incidents(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        everything = class_path(sum(JARS.values(), []))
        jvm.compile_workload(JDK, "Incidents.java", cls.scratch, ["-proc:none", "-cp", everything])

    def start(self, program):
        """Runs a program to its end, and checks that it had no suspects while it was healthy."""
        self.folder = self.scratch / program
        self.folder.mkdir()
        run(jvm.jdk(JDK) / "bin/java", jvm.QUICK_START, "-XX:+UseSerialGC", "-Xmx512m", "-cp",
            f"{self.scratch}:{class_path(JARS[program])}", "Incidents", self.folder, program)
        self.assertEqual(tables("leaks", self.folder / "healthy.hprof")["leaks"], [])

    def check(self, leak, holder, structure):
        """Checks the only suspect of a dump, and returns its description."""
        answer = tables("leaks", self.folder / f"{leak}.hprof")
        self.assertEqual(len(answer["leaks"]), 1, answer["leaks"])
        first, *others = answer["holders"]
        self.assertEqual(first["reference"], holder)
        description = answer["leaks"][0]["description"]
        self.assertRegex(description, f", {structure}, holds ")
        # The dump's own collection may leave the entries of a WeakHashMap pending.
        if others:
            self.assertEqual([row["reference"] for row in others], ["jni-global root"])
            self.assertIn("pending references", description)
        return description

    def test_netty_queues_writes_for_a_slow_peer(self):
        self.start("Netty")
        self.check("slow-peer", "io.netty.channel.AbstractChannel$AbstractUnsafe.outboundBuffer",
                   r"a ChannelOutboundBuffer with 20,000 ChannelOutboundBuffer\$Entry")

    def test_caffeine_with_and_without_a_bound(self):
        self.start("Caches")
        unbounded = self.check("unbounded", "Incidents$Caches.UNBOUNDED",
                               r"an Unbounded\S+ of 30,000 Incidents\$Product")
        self.assertNotIn(BOUNDED, unbounded)
        bounded = self.check("bounded", "Incidents$Caches.LARGE",
                             r"a Bounded\S+ of 20,000 Incidents\$Product")
        self.assertIn(f"{BOUNDED}, with a limit of 20,000", bounded)

    def test_one_javac_task_is_healthy_and_many_are_a_leak(self):
        self.start("Javac")
        self.check("tasks", "Incidents$Javac.HISTORY", "an ArrayList of 8 JavacTaskImpl")

    def test_clojure_leaks_are_named_after_their_vars(self):
        self.start("Clojure")
        self.check("atom", "#'shop.order-log/seen-orders", "a PersistentVector of 30,000 Order")
        self.check("memoize", "#'shop.order-log/price-of", "a PersistentHashMap of 30,000 Order")

    def test_an_h2_table_is_held_by_the_root_of_its_tree(self):
        self.start("H2")
        # A cached query keeps the last row that it has read, so that one would not be freed.
        self.check("table", "org.h2.mvstore.RootReference.root",
                   r"a Page\$NonLeaf with 29,999 DefaultRow")

    def test_subscribers_of_a_guava_bus(self):
        self.start("Guava")
        self.check("subscribers", "com.google.common.eventbus.SubscriberRegistry.subscribers",
                   r"a ConcurrentHashMap with a CopyOnWriteArraySet of 1,000 Subscriber\S*")
