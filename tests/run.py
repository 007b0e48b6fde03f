"""Runs the Check programs of each build and the unittest modules, and adds up their results.

usage: run.py [WORD...]    runs only the tests whose path holds one of the words
"""
import concurrent.futures
import os
import re
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("BUILD", "build")
VARIANTS = os.environ.get("VARIANTS", ". asan tsan").split()


def commands(words):
    for path in sorted((ROOT / "tests").rglob("*_test.*")):
        name = path.relative_to(ROOT)
        if words and not any(word in str(name) for word in words):
            continue
        if path.suffix == ".py":
            yield str(name), [sys.executable, "-B", "-m", "unittest", "-v", str(name)]
        elif path.suffix == ".c":
            for variant in VARIANTS:
                program = BUILD / variant / name.with_suffix("")
                yield os.path.relpath(program, ROOT), [str(program)]


def count(output, status):
    """Passed, failed and skipped, from the closing lines of Check or unittest."""
    def number(pattern):
        return sum(map(int, re.findall(pattern, output, re.MULTILINE)))

    ran = number(r"^\d+%: Checks: (\d+)") + number(r"^Ran (\d+) tests? in")
    skipped = number(r"^(?:OK|FAILED) \(.*skipped=(\d+)")
    failed = number(r"(?:Failures: |Errors: |[( ]failures=|[( ]errors=)(\d+)") if status else 0
    if status or not ran + skipped:
        failed = max(failed, 1)
    return max(ran - failed - skipped, 0), failed, skipped


def run(job):
    name, command = job
    start = time.monotonic()
    environment = dict(os.environ, PYTHONPATH=str(ROOT / "tests"), BUILD=str(BUILD))
    done = subprocess.run(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    passed, failed, skipped = count(done.stdout, done.returncode)
    lines = [f"{'FAIL' if failed else 'ok  '} {name}: {passed} in {time.monotonic() - start:.1f} s"]
    lines += [line for line in done.stdout.splitlines() if failed or " skipped " in line]
    print("\n".join(lines), flush=True)
    return passed, failed, skipped


def main():
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(run, commands(sys.argv[1:])))
    passed, failed, skipped = (sum(result[i] for result in results) for i in range(3))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed else 0


sys.exit(main())
