"""Times whole processes, each run beside one of a yardstick so that a drifting machine cancels."""
import dataclasses
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Command = Sequence[str | Path]
RUNS = int(os.environ.get("RUNS") or 5)


@dataclasses.dataclass
class Run:
    seconds: float
    processor_seconds: float
    peak_bytes: int


@dataclasses.dataclass
class Result:
    runs: list[Run]
    yardstick: list[float]

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def peak_bytes(self) -> int:
        return max(run.peak_bytes for run in self.runs)

    @property
    def ratio(self) -> float:
        return self.seconds / statistics.median(self.yardstick)

    @property
    def processor_seconds(self) -> float:
        return statistics.median(run.processor_seconds for run in self.runs)

    @property
    def processor_ratio(self) -> float:
        return self.processor_seconds / statistics.median(self.yardstick)

    @property
    def serial_share(self) -> float | None:
        """The share of the time that one thread works or waits, if all work for the rest."""
        cores = len(os.sched_getaffinity(0))
        busy = statistics.median(run.processor_seconds / run.seconds for run in self.runs)
        return min((cores - busy) / (cores - 1), 1) if cores > 1 else None

    def __str__(self) -> str:
        times = [run.seconds for run in self.runs]
        return (f"{self.seconds:7.3f} s ({min(times):.3f} to {max(times):.3f}) "
                f"{self.peak_bytes / 1e6:6.0f} MB {self.ratio:7.3f}x")


def verdict(figure: float, target: float | None) -> str:
    return "" if target is None else f"  target {target}: {'met' if figure <= target else 'MISSED'}"


def once(command: Command, time_limit: float | None = None) -> Run:
    """GNU time reports the peak, since a child of this process would inherit ours as its floor."""
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile("w+") as messages:
        words = ["/usr/bin/time", "-f", "%U %S %M", "-o", report.name, *map(str, command)]
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=messages,
                              start_new_session=True) as process:
            try:
                status = process.wait(time_limit)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        seconds = time.perf_counter() - start
        if status:
            messages.seek(0)
            sys.stderr.write(messages.read())
            raise subprocess.CalledProcessError(status, words)
        user, system, kilobytes = report.read().split()
        return Run(seconds, float(user) + float(system), 1024 * int(kilobytes))


def beside(yardstick: Command, commands: dict[str, Command], runs: int,
           before: Callable[[str], None] = lambda name: None) -> dict[str, Result]:
    """Runs all in turn, `runs` times, after one run of the yardstick that warms the page cache."""
    once(yardstick)
    yardsticks: list[float] = []
    results = {name: Result([], yardsticks) for name in commands}
    for _ in range(runs):
        before("yardstick")
        yardsticks.append(once(yardstick).seconds)
        for name, command in commands.items():
            before(name)
            results[name].runs.append(once(command))
    return results
