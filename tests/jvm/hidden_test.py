"""What no field list shows: injected fields, statics, frames, and padding in lone instances."""
from jvm import hierarchy, sizes
from support import jvm, tools


class Menagerie(tools.TestCase):
    def check(self, version, *flags):
        dump = self.scratch / f"{version}.hprof"
        flags = ["-Xmx256m", "-Xshare:off", "-XX:+UseG1GC", *flags]
        histogram = jvm.snap(version, "Menagerie.java", dump, flags)
        sizes.assert_exact(dump, histogram)
        # With no archive, the JVM dumps every class object that it counts.
        ours, theirs = sizes.ours(dump), sizes.theirs(histogram)
        self.assertEqual(ours["java.lang.Class"], theirs["java.lang.Class"])
        self.assertGreater(len(ours), 1500)
        guessed = {row["class"] for row in tools.rows("layout", dump, "--class", "*")
                   if row["offset_source"] == "guessed"}
        self.assertEqual(guessed, set(), "libhprof/load/sizes/known.c lacks these")

    def test_8(self):
        self.check(8)

    def test_11(self):
        self.check(11, "-XX:-UseCompressedOops")

    def test_17(self):
        self.check(17)

    def test_21(self):
        self.check(21)

    def test_25(self):
        self.check(25, "-XX:+UseCompactObjectHeaders", "--sun-misc-unsafe-memory-access=allow")


class Scattered(tools.TestCase):
    """Random hierarchies with padded classes. Most have one or two instances, or none."""

    def check(self, version, least_percent, *flags):
        source, dump = self.scratch / "Scattered.java", self.scratch / f"{self.id()}.hprof"
        source.write_text(hierarchy.scattered_source(hierarchy.generate(1, 600, 0.05)))
        histogram = jvm.snap(version, source, dump, ["-Xmx256m", *flags])
        sizes.assert_exact(dump, histogram, least_percent)
        sizes.assert_ledger_adds_up(dump)
        sizes.assert_parts_cover(dump)

    def test_g1(self):
        self.check(17, 100, "-XX:+UseG1GC")

    def test_zgc_which_leaves_the_garbage_between_them(self):
        self.check(17, 99, "-XX:+UseZGC")

    def test_a_width_that_no_class_of_the_jdk_shows(self):
        self.check(21, 100, *sizes.SERIAL, "-XX:ContendedPaddingWidth=64")
