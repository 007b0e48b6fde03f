"""Writes the fuzzers' first inputs, a folder for each, and the files that they work on.

usage: seeds.py FOLDER
"""
import gzip
import struct
import sys
from pathlib import Path

from support import sketch

COMMANDS = 30  # at least as many as commands.c has


def dump_seeds():
    for data in sketch.samples().values():
        yield gzip.compress(data[:300], mtime=0) + gzip.compress(data[300:], mtime=0)
        yield data[:-40]
        for command in range(COMMANDS):
            id = 0x2000 if b"libhprof:" in data else 0x1100 + 0x40 * (command % 3)
            yield data[:26] + struct.pack(">IB", id, command) + data[31:]


def metadata_seeds():
    for command in range(COMMANDS):
        yield bytes([command]) + sketch.METADATA.encode()
        yield bytes([command]) + b"producer\tsizes=classic\torigin=HotSpot\ndamage\toffset=9"


def index_seeds():
    for command in range(COMMANDS):
        yield bytes([command, command, 0, 8, 1])


def path_seeds():
    for path in ("0x1100", "@1100.name", "java.lang.Thread", "byte[]", "0x1140[0].length",
                 r'App.CACHE["a\u00e9\""].(Map.size)[-1][PAID][2.5]'):
        yield path.encode()
    for name in sketch.jvm().ids:
        yield name.encode() + b".a"
    for id in range(0x1000, 0x3000, 0x40):
        yield b"0x%x[0]" % id


def pattern_seeds():
    for flags in range(4):
        yield bytes([flags]) + r"^(ma|é)in{1,3}[^a-c[:digit:]\W]*\x41?.+\u00e9$".encode()


def mapping_seeds():
    text = ('# compiler: R8\r\nshop.Worker -> java.lang.Thread:\n'
            '# {"id":"sourceFile","fileName":"Worker.kt"}\n    a.B title -> name\n'
            '    1:99:int a.B.inner(int):5:103 -> run\n    1:99:void work():7 -> run\n'
            '    void other(long) -> run\nshop.Map -> java.util.HashMap:\n    int n -> size\n')
    for command in range(COMMANDS):
        yield bytes([command]) + text.encode(("utf-8", "utf-8-sig", "utf-16")[command % 3])


def hsperfdata_seeds():
    counters = {"sun.os.hrt.frequency": 10**9, "java.property.java.version": "25.0.2",
                "sun.gc.collector.0.name": "G1 young", "sun.gc.collector.0.time": 5,
                "sun.gc.generation.0.space.0.used": 4096, "sun.gc.metaspace.used": 512,
                "sun.gc.policy.avgPause": -1, "sun.threads.cpu_time.gc_service": 0}
    for order in "><":
        entries = b""
        for name, value in counters.items():
            is_text = isinstance(value, str)
            data = value.encode() + b"\0" if is_text else struct.pack(order + "q", value)
            start = 21 + len(name)
            entries += struct.pack(order + "IIIcBBBI", start + len(data), 20, is_text * len(data),
                                   b"B" if is_text else b"J", 0, 5 if is_text else 3, 1, start)
            entries += name.encode() + b"\0" + data
        yield (b"\xca\xfe\xc0\xc0" + bytes([order == "<", 2, 0, 1, *bytes(16)])
               + struct.pack(order + "II", 32, len(counters)) + entries)


def replies_seeds():
    yield (b"Total: reserved=9000KB, committed=900KB\n"
           b"-  Java Heap (reserved=6000KB, committed=400KB)\n"
           b"     (mmap: reserved=6000KB, committed=400KB, peak=700KB)\n"
           b"-  Class (reserved=2048, committed=1024, readonly=0)\n"
           b"     (malloc=100 tag=Class #13) (at peak)\n     (arena=3MB #1) (peak=1GB #2)\n")
    yield (b"   1:  9129  415360  [B (java.base@25.0.2)\n   2:  3  72  java.lang.String\n"
           b"   3:  1  16  Zoo$$Lambda/0x0000000801001000\n   4:  2  32  java.lang.Object\n"
           b"Total  9135  415480\n")


def main():
    folder = Path(sys.argv[1])
    for name, seeds in globals().items():
        if name.endswith("_seeds"):
            corpus = folder / "corpus" / name.removesuffix("_seeds")
            corpus.mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(seeds()):
                (corpus / f"seed-{number}").write_bytes(seed)
    (folder / "without-metadata.hprof").write_bytes(sketch.runtime(""))
    (folder / "jvm.hprof").write_bytes(sketch.jvm().whole())
    sketch.write_indexable(folder / "indexed.hprof")


main()
