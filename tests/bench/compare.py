"""Compares this build's time, peak memory and index size with those of another build.

usage: compare.py BASELINE [PART...]
parts: targets dialects commands rewrite writer

The two builds take turns in every row, so that a drifting machine affects both alike. Each ratio
is this build's median over the baseline's, so a ratio above 1 is worse. The range after the time
is that of the ratios of single turns, and shows the noise.

These variables shorten a run:
RUNS      the number of turns (5)
SCALE     the size of the dumps, as a share of the usual size (1)
SHAPES    the workloads (service graph chain queue blobs)
COMMANDS  the commands of the part `commands` (all of them)
"""
import dataclasses
import os
import re
import shutil
import statistics
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

from dumps import FOLDER, workload
from lines import INDEX, index_bytes
from measure import RUNS, Command, once
from support.tools import BUILD, rows, run

MILLIONS = {"service": 20, "graph": 10, "chain": 10, "queue": 10, "blobs": 0.5}
COMMAND_SHAPES = "service", "chain", "queue"
SCALE = float(os.environ.get("SCALE") or 1)
SHAPES = os.environ.get("SHAPES", "").split() or list(MILLIONS)
COMMANDS = os.environ.get("COMMANDS", "").split()
OUTPUT = FOLDER / "output"


@dataclasses.dataclass
class Samples:
    """One build's measurements of one row."""
    seconds: list[float] = dataclasses.field(default_factory=list)
    peak_bytes: list[float] = dataclasses.field(default_factory=list)
    index_bytes: list[float] = dataclasses.field(default_factory=list)

    def measure(self, command: Command) -> None:
        OUTPUT.unlink(missing_ok=True)
        result = once(command)
        self.seconds.append(result.seconds)
        self.peak_bytes.append(result.peak_bytes)
        self.index_bytes.append(index_bytes())


@dataclasses.dataclass
class Row:
    title: str
    ours: Samples = dataclasses.field(default_factory=Samples)
    theirs: Samples = dataclasses.field(default_factory=Samples)

    def samples(self, build: Path) -> Samples:
        return self.ours if build is BUILD else self.theirs


def turns(baseline: Path) -> Iterator[Path]:
    """Yields both builds RUNS times. They alternate in going first."""
    for turn in range(RUNS):
        yield from (BUILD, baseline) if turn % 2 else (baseline, BUILD)


def spread(ours: list[float], theirs: list[float]) -> str:
    ratios = [one / other for one, other in zip(ours, theirs)]
    return f"({min(ratios):.2f} to {max(ratios):.2f})"


def megabytes(ours: list[float], theirs: list[float]) -> str:
    one, other = statistics.median(ours), statistics.median(theirs)
    ratio = f"{one / other:5.2f}" if other else "    -"
    return f"{one / 1e6:7.1f} /{other / 1e6:7.1f} MB {ratio}"


def show(row: Row) -> None:
    ours, theirs = row.ours, row.theirs
    one, other = statistics.median(ours.seconds), statistics.median(theirs.seconds)
    has_index = any(ours.index_bytes + theirs.index_bytes)
    print(f"  {row.title:26}time {one:6.3f} /{other:6.3f} s {one / other:5.2f} "
          f"{spread(ours.seconds, theirs.seconds)}  "
          f"peak {megabytes(ours.peak_bytes, theirs.peak_bytes)}"
          + (f"  index {megabytes(ours.index_bytes, theirs.index_bytes)}" if has_index else ""))


def prepare(shape: str, jdk: int = 17, collector: str = "G1", gzip: bool = False) -> Path:
    """Returns a dump that is in the page cache, and prints its heading."""
    dump = workload(f"{shape} {MILLIONS[shape] * SCALE:g}", jdk, collector, gzip)
    once(["cat", dump])
    print(f"{dump.name}, {dump.stat().st_size / 1e6:.0f} MB: this build / the baseline")
    return dump


def forget_index() -> None:
    shutil.rmtree(INDEX, ignore_errors=True)


def compare_stat(baseline: Path, title: str, arguments: Command) -> None:
    """Runs a command without an index and then again. The second row needs a saved index."""
    first, later = Row(title), Row(f"later {title}")
    for build in turns(baseline):
        forget_index()
        for row in first, later:
            row.samples(build).measure([build / "hprof-stat", *arguments, "--index-dir", INDEX])
    show(first)
    if any(first.ours.index_bytes + first.theirs.index_bytes):
        show(later)


def compare_analysis(baseline: Path, dump: Path) -> None:
    for command in "histogram", "objects":
        compare_stat(baseline, command, [command, dump])


def targets(baseline: Path) -> None:
    for shape in SHAPES:
        compare_analysis(baseline, prepare(shape))


def dialects(baseline: Path) -> None:
    compare_analysis(baseline, prepare("service", collector="Z"))
    compare_analysis(baseline, prepare("service", jdk=8))
    compare_stat(baseline, "histogram", ["histogram", prepare("service", gzip=True)])


def command_lines(dump: Path) -> dict[str, Command]:
    large = rows("objects", dump, "--no-index", "--limit", "3")[-1]["id"]
    lines: dict[str, Command] = {
        "overview": [dump], "path": ["path", dump, large], "show": ["show", dump, large],
        "report": ["report", dump, "-o", OUTPUT], "diff": ["diff", dump, dump],
        "merged-paths": ["path", dump, "--class", "java.lang.Long"],
        "retained": ["retained", dump, "--class", "java.util.*List"],
        "retained-histogram": ["histogram", dump, "--retained"]}
    for command in "summary leaks tree threads references waste layout native verify".split():
        lines[command] = [command, dump]
    if unknown := set(COMMANDS) - set(lines):
        sys.exit(f"COMMANDS names {', '.join(unknown)}; the choices are {', '.join(lines)}")
    return {title: lines[title] for title in COMMANDS or lines}


def commands(baseline: Path) -> None:
    for shape in COMMAND_SHAPES:
        if shape in SHAPES:
            for title, line in command_lines(prepare(shape)).items():
                compare_stat(baseline, title, line)


def rewrite(baseline: Path) -> None:
    dump = prepare("service")
    forget_index()
    for options in [], ["--redact"]:
        row = Row(" ".join(["rewrite", *options]))
        for build in turns(baseline):
            row.samples(build).measure([build / "hprof-dump", "rewrite", dump, *options,
                                        "-o", OUTPUT])
        show(row)


def writer(baseline: Path) -> None:
    """bench.mk links the same benchmark with each build's writer. It reports rates."""
    found: dict[str, Row] = {}
    for build in turns(baseline):
        program = BUILD / ("writer_bench" if build is BUILD else "baseline_writer_bench")
        for title, rate in re.findall(r"^writer, (.*?):.*? (\d+) (?:million a second|MB/s)",
                                      run(program, FOLDER, 1).stdout, re.MULTILINE):
            found.setdefault(title, Row(title)).samples(build).seconds.append(1 / int(rate))
    print("the writer: this build's time over the baseline's")
    for row in found.values():
        ours, theirs = row.ours.seconds, row.theirs.seconds
        print(f"  {row.title:28}{statistics.median(ours) / statistics.median(theirs):5.2f} "
              f"{spread(ours, theirs)}")


def main() -> None:
    parts = {part.__name__: part for part in (targets, dialects, commands, rewrite, writer)}
    if len(sys.argv) < 2 or set(sys.argv[2:]) - set(parts) or set(SHAPES) - set(MILLIONS):
        sys.exit(__doc__)
    sys.stdout.reconfigure(line_buffering=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or parts:
        try:
            parts[name](Path(sys.argv[1]).resolve())
        except unittest.SkipTest as reason:
            print(f"the rest of '{name}' is skipped: {reason}")
    forget_index()
    OUTPUT.unlink(missing_ok=True)


main()
