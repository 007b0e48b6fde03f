"""The benchmarks behind hprof-speed(7). Times are medians, with their range and the peak RSS.

usage: bench.py [PART...]
parts: job targets phases dialects commands classes memory owners find sql rewrite writer python
       peers, and on request scale
"""
import os
import shlex
import statistics
import subprocess
import sys
import unittest
from pathlib import Path

from dumps import FOLDER, many_classes, workload
from find_bench import find
from job_bench import first_screen_growth, job
from lines import INDEX, count_objects, forget_index, stat
from measure import RUNS, Command, Result, beside, once, verdict
from memory_bench import memory
from owners_bench import owners
from support import visualvm
from support.tools import BUILD, rows, run

PEER_SECONDS = int(os.environ.get("PEER_SECONDS", 120))
# As multiples of md5sum: histogram, then a first objects that saves its index.
TARGETS = {"service 20": (0.08, 1.3), "graph 10": (0.08, 6.5), "chain 10": (0.1, 1.4),
           "queue 10": (0.1, 1.5), "blobs 0.5": (0.04, 0.1)}


def show(title: str, result: Result, target: float | None = None) -> None:
    print(f"  {title:22}{result}{verdict(result.ratio, target)}", flush=True)


def analyze(title: str, dump: Path, targets: tuple[float, ...] = (), runs: int = RUNS) -> None:
    objects = count_objects(dump)
    results = beside(["md5sum", dump], {"histogram": stat("histogram", dump),
                                        "first objects": stat("objects", dump),
                                        "later objects": stat("objects", dump)}, runs, forget_index)
    first = results["first objects"]
    print(f"{title}: {dump.stat().st_size / 1e9:.2f} GB, {objects:,} objects, "
          f"md5sum {statistics.median(first.yardstick):.2f} s")
    for (name, result), target in zip(results.items(), (*targets, None, None, None)):
        show(name, result, target)
    print("  for each object: " + "; ".join(
        f"{name} {result.seconds / objects * 1e9:.1f} ns, {result.peak_bytes / objects:.1f} bytes"
        for name, result in list(results.items())[:2]))


def targets() -> None:
    for name, bounds in TARGETS.items():
        analyze(name, workload(name), (*bounds, 0.05) if name == "service 20" else bounds)


def scale() -> None:
    for name in "service 2", "service 20", "service 200":
        analyze(name, workload(name), runs=min(RUNS, 3))
    first_screen_growth("service 20", "service 200")


def phases() -> None:
    for name in TARGETS:
        laps: dict[str, list[list[float]]] = {}
        once(["md5sum", workload(name)])
        for _ in range(RUNS):
            forget_index()
            for line in run(BUILD / "phases", workload(name), INDEX).stdout.splitlines():
                phase, *times = line.split("\t")
                laps.setdefault(phase, []).append([float(each) for each in times])
        medians = {phase: [statistics.median(column) for column in zip(*times)]
                   for phase, times in laps.items()}
        serial = sum(wall for wall, cpu in medians.values() if cpu < 1.2 * wall)
        print(f"{name}: first objects by phase; those on one core take "
              f"{serial / sum(wall for wall, _ in medians.values()):.0%} of the time")
        for phase, (wall, cpu) in medians.items():
            print(f"  {phase:28}{wall:7.3f} s on {cpu / max(wall, 1e-4):.1f} cores")


def dialects() -> None:
    analyze("service 20, ZGC", workload("service 20", collector="Z"))
    analyze("service 20, JDK 8", workload("service 20", jdk=8))
    dump = workload("service 20", gzip=True)
    results = beside(["gzip", "-t", dump], {"histogram": stat("histogram", dump)}, RUNS,
                     forget_index)
    print("service 20, gzipped, beside gzip -t")
    show("histogram", results["histogram"], 0.6)


def commands() -> None:
    for name in "service 20", "chain 10", "queue 10":
        dump = workload(name)
        largest = rows("objects", dump, "--no-index", "--limit", "3")[-1]["id"]
        lines = {"overview": stat(dump), "path": stat("path", dump, largest),
                 "show": stat("show", dump, largest), "diff": stat("diff", dump, dump),
                 "path --class": stat("path", dump, "--class", "java.lang.Long"),
                 "retained": stat("retained", dump, "--class", "java.util.*List"),
                 "histogram --retained": stat("histogram", dump, "--retained"),
                 "report": stat("report", dump, "--force", "-o", FOLDER / "report.html")}
        for command in "summary leaks tree threads references waste layout native verify".split():
            lines[command] = stat(command, dump)
        pairs = {when + title: line for title, line in lines.items() for when in ("", "later ")}
        results = beside(["md5sum", dump], pairs, min(RUNS, 3), forget_index)
        print(f"{name}: each command with no index, then with the one that it saved")
        for title in lines:
            print(f"  {title:22}{results[title]}  then {results['later ' + title].seconds:.3f} s")


def classes() -> None:
    dump = many_classes(200_000)
    lines = {"first screen": stat(dump)}
    lines |= {name: stat(name, dump) for name in ("histogram", "objects", "tree", "threads")}
    pairs = {when + title: line for title, line in lines.items() for when in ("", "later ")}
    results = beside(["md5sum", dump], pairs, min(RUNS, 3), forget_index)
    print("200,000 classes: each command with no index, then with the one that it saved")
    for title in lines:
        print(f"  {title:22}{results[title]}  then {results['later ' + title].seconds:.3f} s")


def sql() -> None:
    dump = workload("service 20")
    count = stat("sql", dump, "select count(*) from Heaps$Line where quantity = 0")
    results = beside(["md5sum", dump], {"filtered count": count}, RUNS, forget_index)
    print("service 20: SQL over 5.6 million instances, with no index")
    show("filtered count", results["filtered count"], 0.5)
    dump = many_classes(200_000)
    query = stat("sql", dump, "select count(*), max(value) from Class123456")
    results = beside(stat("summary", dump), {"first query": query}, RUNS, forget_index)
    print("200,000 classes, beside summary")
    show("first query", results["first query"], 1)


def rewrite() -> None:
    dump, copy = workload("service 20"), FOLDER / "copy.hprof"
    results = beside(["cp", "--reflink=never", dump, copy],
                     {"rewrite": [BUILD / "hprof-dump", "rewrite", dump, "-o", copy]}, RUNS,
                     lambda name: copy.unlink(missing_ok=True))
    copy.unlink()
    print("service 20, beside cp")
    show("rewrite", results["rewrite"], 3)


def writer() -> None:
    subprocess.run([BUILD / "writer_bench", FOLDER], check=True)


def python() -> None:
    script = Path(__file__).with_name("python_bench.py")
    subprocess.run([sys.executable, script, FOLDER], check=True)


def show_peer(title: str, command: Command, ours: Result) -> None:
    try:
        theirs = Result([once(command, PEER_SECONDS)], ours.yardstick)
        print(f"  {title:22}{theirs}  {theirs.seconds / ours.seconds:.0f} times ours", flush=True)
    except subprocess.TimeoutExpired:
        print(f"  {title:22}stopped after {PEER_SECONDS} s", flush=True)
    except subprocess.CalledProcessError as failure:
        print(f"  {title:22}failed with status {failure.returncode}", flush=True)


def peers() -> None:
    for name in "service 2", "service 20":
        dump = workload(name)
        results = beside(["md5sum", dump], {command: stat(command, dump) for command in
                                            ("histogram", "objects")}, RUNS, forget_index)
        print(f"{name}: beside other tools, which run once")
        for command, largest in ("histogram", 0), ("objects", 25):
            show(command, results[command])
            with visualvm.command(dump, largest) as line:
                show_peer(f"VisualVM, {command}", line, results[command])
        if peer := os.environ.get("PEER"):
            line = ["sh", "-c", peer.replace("{}", shlex.quote(str(dump)))]
            show_peer("PEER, to our histogram", line, results["histogram"])


def main() -> None:
    usual = [job, targets, phases, dialects, commands, classes, memory, owners, find, sql, rewrite,
             writer, python, peers]
    parts = {part.__name__: part for part in [*usual, scale]}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    sys.stdout.reconfigure(line_buffering=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    for part in [parts[name] for name in sys.argv[1:]] or usual:
        try:
            part()
        except unittest.SkipTest as reason:
            print(f"the rest of '{part.__name__}' is skipped: {reason}")
    forget_index()


main()
