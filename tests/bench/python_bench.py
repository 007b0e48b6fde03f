"""Dumps Python heaps of 1 and 10 million objects, and prints the rate and the extra memory.

usage: PYTHONPATH=build/python python_bench.py FOLDER
"""
import gc
import os
import sys
import tempfile
import time
from pathlib import Path

import hprofdump

OBJECTS_IN_ORDER = 5


class Order:
    def __init__(self, number: int) -> None:
        self.number = 1000 + number
        self.customer = f"customer-{number}"
        self.prices = [number / 100]


def kilobytes(key: str) -> int:
    return int(Path("/proc/self/status").read_text().split(key + ":")[1].split()[0])


def measure(folder: str, objects: int) -> None:
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = kilobytes("VmRSS")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        path = os.path.join(scratch, "python.hprof")
        start = time.monotonic()
        hprofdump.dump(path)
        seconds, size = time.monotonic() - start, os.path.getsize(path)
    extra = 1024 * (kilobytes("VmHWM") - before)
    print(f"hprofdump, {objects // 10**6:2} million objects: {seconds:.2f} s, "
          f"{objects / seconds / 1e6:.1f} million a second, {size / 1e6:.0f} MB written, "
          f"{extra / 1e6:.0f} MB extra memory ({extra / objects:.1f} bytes an object) "
          f"beside {before * 1024 / 1e6:.0f} MB")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    gc.disable()  # only to build the heap sooner
    orders: list[Order] = []
    for objects in 10**6, 10**7:
        orders += map(Order, range(len(orders), objects // OBJECTS_IN_ORDER))
        measure(sys.argv[1], objects)


main()
