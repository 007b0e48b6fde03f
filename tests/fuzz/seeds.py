"""Writes the fuzzers' first inputs, a folder for each, and the files that they work on.

usage: seeds.py FOLDER
"""
import gzip
import struct
import sys
from pathlib import Path

from support import sketch

COMMANDS = 32  # at least as many as commands.c has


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


def main():
    folder = Path(sys.argv[1])
    for name, seeds in globals().items():
        if name.endswith("_seeds"):
            corpus = folder / "corpus" / name.removesuffix("_seeds")
            corpus.mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(seeds()):
                (corpus / f"seed-{number}").write_bytes(seed)
    (folder / "without-metadata.hprof").write_bytes(sketch.runtime(""))
    sketch.write_indexable(folder / "indexed.hprof")


main()
