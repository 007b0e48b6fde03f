"""Compares every class's size with the JVM's own histogram, in each configuration of `matrix`.

A concurrent collector leaves different holes in every run, so a rare fault needs many runs to show.
HPROF_MATRIX_RUNS repeats each row on that many fresh JVMs, and HPROF_MATRIX_ROWS is a regular
expression that selects rows by name:

    make check ONLY=tests/jvm/matrix HPROF_MATRIX_RUNS=100 HPROF_MATRIX_ROWS='-z|shenandoah'
"""
import os
import re
from pathlib import Path

from jvm import sizes
from support import jvm, tools

RUNS = int(os.environ.get("HPROF_MATRIX_RUNS", 1))
ROWS = os.environ.get("HPROF_MATRIX_ROWS", "")


class Matrix(tools.TestCase):
    pass


def add_test(name, version, least_percent, *flags):
    def check(dump):
        histogram = sizes.snap(int(version), "Zoo.java", dump, ["-Xmx256m", *flags])
        sizes.assert_exact(dump, histogram, float(least_percent))
        sizes.assert_ledger_adds_up(dump)
        sizes.assert_parts_cover(dump)

    def test(self):
        jvm.jdk(int(version))  # A missing JDK skips the row once, not once for each run.
        for run in range(RUNS):
            with self.subTest(run=run):
                check(self.scratch / f"{name}.hprof")

    setattr(Matrix, "test_" + name.replace("-", "_"), test)


for line in (Path(__file__).parent / "matrix").read_text().splitlines():
    if line and not line.startswith("#") and re.search(ROWS, line.split()[0]):
        add_test(*line.split())
