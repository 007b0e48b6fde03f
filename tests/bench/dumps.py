"""The benchmarks' dumps. Each is generated once and then kept in the folder that BENCH_DIR names.

A workload's name is the arguments of fixtures/Heaps.java: a shape, and millions of objects.
"""
import os
from pathlib import Path

from support import jvm, sketch
from support.records import INT
from support.tools import BUILD

FOLDER = Path(os.environ.get("BENCH_DIR") or BUILD / "bench").resolve()
# The scales of fixtures/Programs.java that give dumps of over 150 MB.
PROGRAMS = {"javac": 24, "h2": 20, "jython": 30, "clojure": 70}


def jvm_dump(path: Path, jdk: int, source: str, flags: list[str], arguments: list[str]) -> Path:
    if not path.exists():
        part = path.with_suffix(".part")
        part.unlink(missing_ok=True)
        with jvm.running(jdk, source, flags, arguments) as vm:
            vm.jcmd("GC.heap_dump", *["-gz=1"] * (path.suffix == ".gz"), part)
        part.rename(path)
        os.sync()
    return path


def workload(name: str, jdk: int = 17, collector: str = "G1", gzip: bool = False) -> Path:
    path = FOLDER / f"{name.replace(' ', '-')}-jdk{jdk}-{collector}.hprof{'.gz' * gzip}"
    heap = "-Xmx12g" if name == "service 200" else "-Xmx6g"
    return jvm_dump(path, jdk, "Heaps.java", [heap, f"-XX:+Use{collector}GC"], name.split())


def program(name: str) -> Path:
    """The dump of one of PROGRAMS."""
    path = FOLDER / f"{name}-{PROGRAMS[name]}-jdk17-G1.hprof"
    flags = ["-Xms1g", "-Xmx2g", "-XX:+UseG1GC"]
    return jvm_dump(path, 17, "Programs.java", flags, [name, str(PROGRAMS[name])])


def many_classes(count: int) -> Path:
    """A dump with so many classes, each of which has one instance."""
    path = FOLDER / f"classes-{count}.hprof"
    if not path.exists():
        heap = sketch.Sketch()
        for number in range(count):
            name = f"app/package{number % 100}/Class{number}"
            heap.declare(name, value=INT)
            heap.hold(heap.new(name, value=number))
        part = path.with_suffix(".part")
        part.write_bytes(heap.whole())
        part.rename(path)
    return path
