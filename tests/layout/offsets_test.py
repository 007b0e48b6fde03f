"""The layout model against the offsets and sizes that real JVMs report."""
import os
import re

from jvm import hierarchy
from support import jvm, tools

JDK15, JDK8, JDK25, JDK15_APPEND = 1, 2, 3, 4
CLASSES = int(os.environ.get("HPROF_HIERARCHY_CLASSES", 400))
QUIET = "--sun-misc-unsafe-memory-access=allow"


class Offsets(tools.TestCase):
    def check(self, version, rules, *flags, header=12, reference=4, alignment=8, padding=128):
        classes = hierarchy.generate(self.id(), CLASSES, contended_share=0.12)
        source, report = self.scratch / "Hierarchy.java", self.scratch / "offsets"
        dump = self.scratch / f"{self.id()}.hprof"
        source.write_text(hierarchy.source(classes))
        flags = ["-Xmx256m", "-XX:+UseG1GC", *flags]
        with jvm.running(version, source, flags, [report]) as running:
            histogram = running.jcmd("GC.class_histogram")
            running.jcmd("GC.heap_dump", dump)
        sizes = {int(number): int(size) // int(count) for count, size, number
                 in re.findall(r"(\d+) +(\d+) +C(\d+)$", histogram, re.MULTILINE)}
        described = "".join(
            f"{cls.parent} {cls.contended:d} {len(cls.fields)} "
            + " ".join(f"{hierarchy.TYPES[kind]} {group}" for kind, group in cls.fields) + "\n"
            for cls in classes)
        model = tools.run(tools.BUILD / "tests/layout/model", header, reference, alignment, padding,
                          rules, input=described).stdout
        for cls, ours, theirs in zip(classes, model.splitlines(), report.read_text().splitlines(),
                                     strict=True):
            self.assertEqual(ours.split(), [str(sizes[cls.number]), *theirs.split()], cls)
        self.check_layout_command(dump, classes, report.read_text().splitlines())

    def check_layout_command(self, dump, classes, offsets):
        """With nothing but the dump to go by. It cannot tell which fields are contended."""
        found = {(row["class"], row["field"]): row
                 for row in tools.rows("layout", dump, "--class", "C*")
                 if row["declared_by"] == row["class"]}
        padded = set()
        for cls, theirs in zip(classes, offsets):
            if cls.contended or cls.parent in padded or any(group for _, group in cls.fields):
                padded.add(cls.number)
            for index, offset in enumerate(theirs.split()):
                row = found[f"C{cls.number}", f"f{index}"]
                if cls.number in padded:
                    self.assertEqual(row["offset_source"], "guessed", cls)
                else:
                    self.assertEqual((row["offset"], row["offset_source"]), (offset, "inferred"),
                                     cls)

    def test_8(self):
        self.check(8, JDK8)

    def test_8_uncompressed(self):
        self.check(8, JDK8, "-XX:-UseCompressedOops", header=16, reference=8)

    def test_11_narrow_padding(self):
        self.check(11, JDK8, "-XX:ContendedPaddingWidth=24", padding=24)

    def test_17(self):
        self.check(17, JDK15)

    def test_17_uncompressed(self):
        self.check(17, JDK15, "-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=16",
                   reference=8, alignment=16)

    def test_17_without_empty_slots(self):
        self.check(17, JDK15_APPEND, "-XX:-UseEmptySlotsInSupers")

    def test_21_wide_header(self):
        self.check(21, JDK15, "-XX:-UseCompressedClassPointers", header=16)

    def test_25(self):
        self.check(25, JDK25, QUIET)

    def test_25_compact(self):
        self.check(25, JDK25, QUIET, "-XX:+UseCompactObjectHeaders", header=8)

    def test_25_uncompressed(self):
        self.check(25, JDK25, QUIET, "-XX:-UseCompressedOops", reference=8)
