"""Opens a dump with the heap library of Debian's visualvm: a reader that we did not write."""
import collections
import contextlib
import os
import tempfile
import unittest
from pathlib import Path

from support.jvm import QUICK_START, compile_workload, jdk
from support.tools import run

JAR = Path("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar")

Class = collections.namedtuple("Class", "count instance_size bytes name")  # arrays: size -1
Frame = collections.namedtuple("Frame", "depth line method")
Object = collections.namedtuple("Object", "id retained name")
Heap = collections.namedtuple("Heap", "classes frames largest")


@contextlib.contextmanager
def command(dump, largest=0):
    """Yields a compiled probe's command line, for one cold run. Skips the test without VisualVM."""
    if not JAR.exists():
        raise unittest.SkipTest("visualvm is missing: `make deps check-long` installs it")
    java = jdk(17) / "bin"
    with tempfile.TemporaryDirectory(prefix="hprof-visualvm-") as folder:
        compile_workload(17, "VisualVmProbe.java", folder, ["-cp", JAR])
        link = Path(folder) / "dump.hprof"  # the library leaves a cache beside the file
        link.symlink_to(os.path.abspath(dump))
        yield [str(java / "java"), "-Dfile.encoding=UTF-8", f"-Djava.io.tmpdir={folder}", "-cp",
               f"{JAR}:{folder}", "VisualVmProbe", str(link), *([str(largest)] if largest else [])]


def read(dump, largest=0):
    """All classes and stack frames, and the `largest` objects by retained size."""
    heap = Heap([], [], [])
    kinds = {"class": (heap.classes, Class), "frame": (heap.frames, Frame),
             "object": (heap.largest, Object)}
    with command(dump, largest) as (java, *words):
        for line in run(java, QUICK_START, *words).stdout.split("\n")[:-1]:
            kind, *numbers, name = line.split("\t")
            found, row = kinds[kind]
            found.append(row(*map(int, numbers), name))
    return heap


def classes(dump):
    """By name, the classes that have instances. Of several with one name, the last."""
    return {each.name: each for each in read(dump).classes if each.count}
