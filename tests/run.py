"""Runs the Check programs and the unittest modules, and adds up their results.

usage: run.py [--quick | --long] [WORD...]

The options select the tests of `make check` or of `make check-long`; the default is both. With
words, it runs only the tests whose path holds one of them. VARIANTS names the builds of the C
tests that may run, and EMULATOR a command that runs them.
"""
import concurrent.futures
import os
import re
import subprocess
import sys

from support import suite
from support.tools import BUILD, ROOT

VARIANTS = os.environ.get("VARIANTS", ". asan tsan").split()
EMULATOR = os.environ.get("EMULATOR", "").split()
LONG = suite.long_tests()


def start_order(path, goal):
    """Slow tests start first, so that no core is left waiting for one of them at the end."""
    if goal != "quick" and path in LONG:
        return list(LONG).index(path)
    starts_jvms = path.suffix == ".py" and re.search(r"\bjvm\.", path.read_text())
    return len(LONG) + (0 if starts_jvms else 1)


def python_jobs(path, goal):
    if goal == "quick" and LONG.get(path) == suite.EVERY_TEST:
        return
    if goal == "long" and path not in LONG:
        return
    yield str(path.relative_to(ROOT)), [sys.executable, "-B", "-m", "support.suite", goal, path]


def c_jobs(path, goal):
    for variant in VARIANTS:
        is_long = variant != "." or path in LONG
        if goal == "all" or is_long == (goal == "long"):
            program = BUILD / variant / path.relative_to(ROOT).with_suffix("")
            yield os.path.relpath(program, ROOT), [*EMULATOR, program]


def jobs(goal, words):
    paths = sorted([*suite.TESTS.rglob("*_test.py"), *suite.TESTS.rglob("*_test.c")])
    for path in sorted(paths, key=lambda path: start_order(path, goal)):
        if not words or any(word in str(path.relative_to(ROOT)) for word in words):
            yield from (python_jobs if path.suffix == ".py" else c_jobs)(path, goal)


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


def execute(command):
    """Returns the output, the exit status and the processor time of a command and its children."""
    environment = dict(os.environ, PYTHONPATH=str(suite.TESTS), BUILD=str(BUILD))
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          errors="replace") as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return output, process.returncode, usage.ru_utime + usage.ru_stime


def run(job):
    name, command = job
    try:
        output, status, seconds = execute(command)
    except FileNotFoundError:
        output, status, seconds = "It has not been built.", 1, 0
    passed, failed, skipped = count(output, status)
    lines = [f"{'FAIL' if failed else 'ok  '} {name}: {passed} in {seconds:.1f} s of CPU"]
    lines += [line for line in output.splitlines()
              if failed or " skipped " in line or line.startswith("  cpu ")]
    print("\n".join(lines), flush=True)
    return passed, failed, skipped


def main(words):
    goal = words.pop(0).removeprefix("--") if words[:1] in (["--quick"], ["--long"]) else "all"
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(run, jobs(goal, words)))
    passed, failed, skipped = (sum(result[i] for result in results) for i in range(3))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed else 0


sys.exit(main(sys.argv[1:]))
