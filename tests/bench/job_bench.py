"""The parts `job` and `scale` of bench.py: what users run, from a cold dump to the later commands.

Times are multiples of md5sum, and memory and index are bytes an object.
"""
import dataclasses
import os
from pathlib import Path

from dumps import FOLDER, PROGRAMS, program, workload
from lines import count_objects, forget_index, index_bytes, stat
from measure import RUNS, Command, Result, beside, once, verdict
from support.every_command import every_command
from support.tools import rows


@dataclasses.dataclass
class Targets:
    first_screen: float | None = None
    serial_share: float | None = None
    lookup: float | None = None
    survey: float | None = None
    peak: float | None = None
    first_index: float | None = None
    whole_index: float | None = None


SHAPES = {"service 20": Targets(first_screen=1.2, serial_share=30, lookup=0.05, survey=1.0,
                                peak=32, first_index=20, whole_index=36),
          "graph 10": Targets(), "chain 10": Targets(), "queue 10": Targets()}
REAL_PROGRAM = Targets(first_screen=1.5)
SURVEYS = "report", "waste"


def show_time(title: str, result: Result, target: float | None = None) -> None:
    print(f"  {title:28}{result}{verdict(result.ratio, target)}")


def show_figure(title: str, figure: float, unit: str, target: float | None = None) -> None:
    print(f"  {title:28}{figure:7.1f} {unit}{verdict(figure, target)}")


def first_screen(title: str, dump: Path, objects: int, targets: Targets, runs: int) -> Result:
    """Measures it with no index, and leaves the one that it saved."""
    cold = beside(["md5sum", dump], {"cold": stat(dump)}, runs, forget_index)["cold"]
    print(f"{title}: {dump.stat().st_size / 1e6:,.0f} MB, {objects:,} objects, "
          f"md5sum {cold.seconds / cold.ratio:.2f} s")
    show_time("first screen, no index", cold, targets.first_screen)
    show_figure("  peak memory", cold.peak_bytes / objects, "bytes an object", targets.peak)
    if cold.serial_share is not None:
        show_figure("  on one thread", 100 * cold.serial_share, "percent", targets.serial_share)
    show_figure("  index", index_bytes() / objects, "bytes an object", targets.first_index)
    return cold


def later_commands(dump: Path, objects: int, targets: Targets) -> None:
    """A command's first use may add to the index, so it is shown apart from its later ones."""
    largest = rows("objects", dump, "--no-index", "--limit", "3")[-1]["id"]
    lines: dict[str, Command] = {
        "first screen": stat(dump), "tree": stat("tree", dump), "path": stat("path", dump, largest),
        "show": stat("show", dump, largest), "threads": stat("threads", dump),
        "waste": stat("waste", dump),
        "report": stat("report", dump, "--force", "-o", FOLDER / "report.html")}
    first_uses = {title: once(line) for title, line in lines.items()}
    for title, result in beside(["md5sum", dump], lines, RUNS).items():
        is_survey = title in SURVEYS
        target = targets.survey if is_survey else targets.lookup
        show_time(f"{title}, with an index", result, target)
        first_use = Result([first_uses[title]], result.yardstick)
        show_time("  its first use", first_use)
        if is_survey:
            show_figure("  peak memory", result.peak_bytes / objects, "bytes an object",
                        targets.peak)
            show_figure("  at its first use", first_use.peak_bytes / objects, "bytes an object")
    for words in every_command(dump, largest, "java.lang.String").values():
        once(stat(*words))
    show_figure("index after every command", index_bytes() / objects, "bytes an object",
                targets.whole_index)


def job() -> None:
    """DUMPS picks among the shapes and programs, as in DUMPS='service h2'."""
    chosen = os.environ.get("DUMPS", "").split()
    for name in *SHAPES, *PROGRAMS:
        if chosen and name.split()[0] not in chosen:
            continue
        dump = workload(name) if name in SHAPES else program(name)
        objects, targets = count_objects(dump), SHAPES.get(name, REAL_PROGRAM)
        first_screen(name, dump, objects, targets, RUNS)
        later_commands(dump, objects, targets)


def first_screen_growth(smaller: str, larger: str) -> None:
    ratios = []
    for name in smaller, larger:
        dump = workload(name)
        objects = count_objects(dump)
        cold = first_screen(name, dump, objects, Targets(), min(RUNS, 3))
        show_figure("  time", cold.seconds / objects * 1e9, "ns an object")
        ratios.append(cold.ratio * dump.stat().st_size / objects)
    growth = ratios[1] / ratios[0]
    print(f"from {smaller} to {larger}, the first screen's time an object grows {growth:.2f} times"
          f" beside md5sum{verdict(growth, 1.0)}")
