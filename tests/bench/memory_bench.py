"""The part `memory` of bench.py: every command under a small budget and a matching data limit."""
import time
from pathlib import Path

from dumps import FOLDER, many_classes, workload
from lines import forget_index, stat
from support.every_command import every_command
from support.tools import rows, run

BUDGET = 128 << 20
REPORT = FOLDER / "report.html"


def answer(words: list[str | Path], is_limited: bool) -> tuple[int, str, str]:
    """Returns a command's exit status, its answer and its messages."""
    REPORT.unlink(missing_ok=True)
    line = stat(*words)
    if is_limited:
        line = ["prlimit", f"--data={BUDGET}", *line, "--memory", str(BUDGET)]
    done = run(*line, status=None if is_limited else 0)
    return done.returncode, REPORT.read_text() if REPORT.exists() else done.stdout, done.stderr


def check_commands(title: str, dump: Path, class_name: str) -> None:
    print(f"{title}: with no index, under --memory and a data limit of {BUDGET >> 20} MiB")
    largest = rows("objects", dump, "--no-index", "--limit", "3")[-1]["id"]
    lines = every_command(dump, largest, class_name) | {"report": ["report", dump, "-o", REPORT]}
    forget_index()
    expected = {name: answer(words, is_limited=False)[:2] for name, words in lines.items()}
    for name, words in lines.items():
        forget_index()
        start = time.perf_counter()
        status, text, messages = answer(words, is_limited=True)
        outcome = "met" if (status, text) == expected[name] else f"MISSED {messages.strip()}"
        print(f"  {name:22}{time.perf_counter() - start:7.3f} s  target the same answer: {outcome}")


def memory() -> None:
    check_commands("service 20", workload("service 20"), "java.lang.Long")
    check_commands("200,000 classes", many_classes(200_000), "app.package7.*")
