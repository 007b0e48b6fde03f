"""Starts real JVMs on the workloads in fixtures/.

A workload prints "ready" and then waits on standard input. @CONTENDED in its source becomes the
annotation of the JDK at hand.
"""
import contextlib
import fcntl
import glob
import hashlib
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support import attach
from support.tools import BUILD, FIXTURES, run

# The optimizing compiler costs a short-lived JVM more than it saves.
QUICK_START = "-XX:TieredStopAtLevel=1"
MOST_COLLECTIONS = 5
CLEANER_SECONDS = 0.1


def jdk(version):
    """The home of a JDK. Skips the test where there is none."""
    homes = [f"{os.environ.get('HPROF_JDKS', BUILD / 'jdks')}/jdk{version}",
             *glob.glob(f"/usr/lib/jvm/java-{version}-openjdk-*")]
    for home in map(Path, homes):
        if (home / "bin/javac").exists():
            return home
    raise unittest.SkipTest(f"JDK {version} is missing: `make jdks` installs it")


def compiled(version, name, text, flags):
    """Returns a folder with the classes of a source file, which is compiled only once for a JDK."""
    home = jdk(version)
    key = hashlib.sha256(repr((str(home.resolve()), text, flags)).encode()).hexdigest()[:16]
    cached = BUILD / "classes" / f"{Path(name).stem}-jdk{version}-{key}"
    cached.parent.mkdir(parents=True, exist_ok=True)
    with open(cached.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not cached.exists():
            partial = cached.with_suffix(".part")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            (partial / name).write_text(text, "utf-8")
            run(home / "bin/javac", f"-J{QUICK_START}", "-J-XX:+UseSerialGC", "-nowarn",
                "-encoding", "UTF-8", *flags, "-d", partial, partial / name)
            partial.rename(cached)
    return cached


def compile_workload(version, source, folder, flags=()):
    """Compiles a file of fixtures/, or any absolute path, into `folder`. Returns its main class."""
    source = FIXTURES / source
    if version == 8:
        annotation, access = "sun.misc.Contended", ["-XDignore.symbol.file"]
    else:
        annotation = "jdk.internal.vm.annotation.Contended"
        access = ["--add-exports", "java.base/jdk.internal.vm.annotation=ALL-UNNAMED"]
    text = source.read_text("utf-8").replace("@CONTENDED", "@" + annotation)
    for path in compiled(version, source.name, text, [*access, *flags]).iterdir():
        (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(folder) / path.name)
    return source.stem


class Jvm:
    """A JVM that a test has started. If `is_wrapped`, `process` may be a wrapper around it."""

    def __init__(self, home, process, folder, is_wrapped):
        self.home, self.process, self.pid = home, process, process.pid
        self.folder, self.is_wrapped = folder, is_wrapped

    def jcmd(self, *words):
        # jcmd reads the counters from a file, so the JVM does not know that command.
        if self.is_wrapped or words == ("PerfCounter.print",):
            return run(self.home / "bin/jcmd", self.pid, *words).stdout
        return attach.jcmd(self.process, self.folder, " ".join(map(str, words)))

    def settle(self):
        """Collects until the cleaners are done, so that a dump and a histogram see one heap."""
        previous = None
        for _ in range(MOST_COLLECTIONS):
            total = self.jcmd("GC.class_histogram").rpartition("Total")[2]
            if total == previous:
                return
            previous = total
            time.sleep(CLEANER_SECONDS)

    def snap(self, path, *dump_options):
        """Dumps the heap to `path` and returns the JVM's own class histogram."""
        self.settle()
        self.jcmd("GC.heap_dump", *dump_options, path)
        assert Path(path).stat().st_size
        return self.jcmd("GC.class_histogram")


@contextlib.contextmanager
def running(version, source, flags=(), arguments=(), prefix=()):
    """Yields a Jvm whose workload is ready, and ends it afterwards. `prefix` wraps `java`."""
    home = jdk(version)
    with tempfile.TemporaryDirectory(prefix="hprof-jvm-") as folder:
        main = compile_workload(version, source, folder)
        command = [*prefix, home / "bin/java", QUICK_START, "-XX:-RestrictContended", *flags,
                   "-cp", folder, main, *arguments]
        with subprocess.Popen([str(word) for word in command], cwd=folder, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, encoding="utf-8") as process:
            try:
                assert "ready\n" in process.stdout, f"{command} ended before it was ready"
                yield Jvm(home, process, Path(folder), bool(prefix))
            finally:
                if not prefix:
                    attach.remove_socket(process)
                process.kill()


def snap(version, source, path, flags=(), arguments=(), dump_options=()):
    """Runs a workload, dumps it to `path` and returns the JVM's own class histogram."""
    with running(version, source, flags, arguments) as jvm:
        return jvm.snap(path, *dump_options)
