"""The benchmarks' dumps. Each is generated once and then kept in the folder that BENCH_DIR names.

A workload's name is the arguments of fixtures/Heaps.java: a shape, and millions of objects.
"""
import os
from pathlib import Path

from support import jvm, sketch
from support.records import INT
from support.tools import BUILD

FOLDER = Path(os.environ.get("BENCH_DIR") or BUILD / "bench").resolve()


def workload(name: str, jdk: int = 17, collector: str = "G1", gzip: bool = False) -> Path:
    path = FOLDER / f"{name.replace(' ', '-')}-jdk{jdk}-{collector}.hprof{'.gz' * gzip}"
    if not path.exists():
        part = path.with_suffix(".part")
        part.unlink(missing_ok=True)
        heap = "-Xmx12g" if name == "service 200" else "-Xmx6g"
        with jvm.running(jdk, "Heaps.java", [heap, f"-XX:+Use{collector}GC"], name.split()) as vm:
            vm.jcmd("GC.heap_dump", *["-gz=1"] * gzip, part)
        part.rename(path)
        os.sync()
    return path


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
