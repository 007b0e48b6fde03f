"""Starts real JVMs on the workloads in fixtures/.

A workload prints "ready" and then waits on standard input. @CONTENDED in its source becomes the
annotation of the JDK at hand.
"""
import contextlib
import glob
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.tools import BUILD, FIXTURES, run


def jdk(version):
    """The home of a JDK. Skips the test where there is none."""
    homes = [f"{os.environ.get('HPROF_JDKS', BUILD / 'jdks')}/jdk{version}",
             *glob.glob(f"/usr/lib/jvm/java-{version}-openjdk-*")]
    for home in map(Path, homes):
        if (home / "bin/javac").exists():
            return home
    raise unittest.SkipTest(f"JDK {version} is missing: `make jdks` installs it")


def compile_workload(version, source, folder):
    """Compiles a file of fixtures/, or any absolute path, into `folder`. Returns its main class."""
    source = FIXTURES / source
    if version == 8:
        annotation, flags = "sun.misc.Contended", ["-XDignore.symbol.file"]
    else:
        annotation = "jdk.internal.vm.annotation.Contended"
        flags = ["--add-exports", "java.base/jdk.internal.vm.annotation=ALL-UNNAMED"]
    copy = Path(folder) / source.name
    copy.write_text(source.read_text("utf-8").replace("@CONTENDED", "@" + annotation), "utf-8")
    run(jdk(version) / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-encoding", "UTF-8",
        *flags, "-d", folder, copy)
    return source.stem


class Jvm:
    def __init__(self, home, process):
        self.home, self.process, self.pid = home, process, process.pid

    def jcmd(self, *words):
        return run(self.home / "bin/jcmd", self.pid, *words).stdout

    def snap(self, path, *dump_options):
        """Dumps the heap to `path` and returns the JVM's own class histogram."""
        for _ in range(2):  # lets cleaners run, so that the dump and the histogram see one heap
            self.jcmd("GC.class_histogram")
        self.jcmd("GC.heap_dump", *dump_options, path)
        assert Path(path).stat().st_size
        return self.jcmd("GC.class_histogram")


@contextlib.contextmanager
def running(version, source, flags=(), arguments=(), prefix=()):
    """Yields a Jvm whose workload is ready, and ends it afterwards. `prefix` wraps `java`."""
    home = jdk(version)
    with tempfile.TemporaryDirectory(prefix="hprof-jvm-") as folder:
        main = compile_workload(version, source, folder)
        command = [*prefix, home / "bin/java", "-XX:-RestrictContended", *flags, "-cp", folder,
                   main, *arguments]
        with subprocess.Popen([str(word) for word in command], cwd=folder, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, encoding="utf-8") as process:
            try:
                assert "ready\n" in process.stdout, f"{command} ended before it was ready"
                yield Jvm(home, process)
            finally:
                process.kill()


def snap(version, source, path, flags=(), arguments=(), dump_options=()):
    """Runs a workload, dumps it to `path` and returns the JVM's own class histogram."""
    with running(version, source, flags, arguments) as jvm:
        return jvm.snap(path, *dump_options)
