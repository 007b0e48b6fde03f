"""Measures what `owners` adds to the processor time of retained sizes, as a multiple of md5sum.

usage: owners_bench.py [DUMP]    The default is the dump of `service 20`.
"""
import os
import resource
import statistics
import sys

from dumps import FOLDER, workload
from measure import Command, once
from support.tools import BUILD

RUNS = int(os.environ.get("RUNS", 5))
TARGET = 0.5


def processor_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    once(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    dump = sys.argv[1] if sys.argv[1:] else workload("service 20")
    commands: dict[str, Command] = {"md5sum": ["md5sum", dump]}
    for name in "objects", "owners":
        commands[name] = [BUILD / "hprof-stat", name, dump, "--no-index"]
    laps = [{name: processor_seconds(line) for name, line in commands.items()} for _ in range(RUNS)]
    seconds = {name: statistics.median(lap[name] for lap in laps) for name in commands}
    added = (seconds["owners"] - seconds["objects"]) / seconds["md5sum"]
    print("processor time: " + ", ".join(f"{name} {time:.2f} s" for name, time in seconds.items()))
    print(f"  owners adds {added:.2f}x  target {TARGET}: {'met' if added <= TARGET else 'MISSED'}")


main()
