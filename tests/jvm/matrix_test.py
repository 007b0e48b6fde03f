"""Every class's size against the JVM's own histogram, in each configuration of `matrix`."""
from pathlib import Path

from jvm import sizes
from support import jvm, tools


class Matrix(tools.TestCase):
    pass


def add_test(name, version, least_percent, *flags):
    def test(self):
        dump = self.scratch / f"{name}.hprof"
        histogram = jvm.snap(int(version), "Zoo.java", dump, ["-Xmx256m", *flags])
        sizes.assert_exact(dump, histogram, float(least_percent))
        sizes.assert_ledger_adds_up(dump)
        sizes.assert_parts_cover(dump)

    setattr(Matrix, "test_" + name.replace("-", "_"), test)


for line in (Path(__file__).parent / "matrix").read_text().splitlines():
    if line and not line.startswith("#"):
        add_test(*line.split())
