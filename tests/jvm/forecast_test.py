"""Forecasts against the same workload, really run in the other VM."""
import sys

from jvm import sizes
from support import jvm, tools

COMPACT = ["-XX:+UseCompactObjectHeaders"], ["--if-compact-headers"]
UNCOMPRESSED = ["-XX:-UseCompressedOops"], ["--if-reference-size", "8"]
ALIGNED = ["-XX:ObjectAlignmentInBytes=32"], ["--if-alignment", "32"]


class Forecast(tools.TestCase):
    def check(self, version, source, arguments, *scenarios):
        # The archive would add objects to some of the runs only.
        flags, dump = ["-Xmx512m", "-Xshare:off", "-XX:+UseG1GC"], self.scratch / self.id()
        jvm.snap(version, source, dump, flags, arguments)
        for more_flags, options in scenarios:
            with self.subTest(options), \
                    jvm.running(version, source, flags + more_flags, arguments) as running:
                theirs = sizes.theirs(running.snap(self.scratch / f"{self.id()}{options[0]}"))
                real = sum(size for _, size in theirs.values())
                forecast = sum(int(row["forecast"]) for row in tools.rows("layout", dump, *options))
                print(f"{options}: {forecast} for {real} bytes", file=sys.stderr)
                self.assertAlmostEqual(forecast / real, 1, delta=0.01)

    def test_service_on_8_where_class_pointers_widen_too(self):
        self.check(8, "Heaps.java", ["service", "0.3"], UNCOMPRESSED)

    def test_service_on_17(self):
        self.check(17, "Heaps.java", ["service", "0.3"], UNCOMPRESSED, ALIGNED)

    def test_service_on_25(self):
        self.check(25, "Heaps.java", ["service", "0.3"], COMPACT, UNCOMPRESSED)

    def test_zoo_on_25(self):
        self.check(25, "Zoo.java", [], COMPACT, UNCOMPRESSED)
