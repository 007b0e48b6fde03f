"""hprof-dump capture never harms its target, and leaves nothing behind when it fails.

Every process and socket here is one that the test itself set up.
"""
import contextlib
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import hosts, isolation, jvm, tools
from support.tools import BUILD, dump, rows, run

SMALL = ["-Xmx64m", "-Xint"]
PAST_THE_NAMES = 6 << 20  # A dump of this length has objects.
# It leaves on SIGQUIT, as Go programs and nginx do. An argument is a library to map.
CATCHER = """
import mmap, os, signal, sys
signal.signal(signal.SIGQUIT, lambda *_: os._exit(7))
maps = [mmap.mmap(os.open(path, os.O_RDONLY), 4096, mmap.MAP_PRIVATE,
                  mmap.PROT_READ | mmap.PROT_EXEC) for path in sys.argv[1:]]
print("ready", flush=True)
sys.stdin.read()
"""
OLD_RUNTIME = """
long syscall(long number, long a, long b, long c, long d, long e, long f)
{
    errno = EPERM;
    if (number == SYS_openat2 || number == SYS_pidfd_send_signal)
        return -1;
    return REAL(syscall)(number, a, b, c, d, e, f);
}
"""


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.kill()


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:  # a part that the JVM has just joined
        return 0


class Harmless(tools.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.scratch))
        self.out = self.folder / "out.hprof"

    def refused(self, pid, cause, *options):
        self.assertIn(cause, dump("capture", pid, "-o", self.out, *options, status=1).stderr)
        self.assertEqual(os.listdir(self.folder), [])

    def assert_undisturbed(self, process):
        """It ends of its own accord, and has printed no thread dump."""
        self.assertEqual(process.communicate("\n")[0], "")
        self.assertEqual(process.returncode, 0)

    def assert_captured(self, pid):
        dump("capture", pid, "-o", self.out, "--force")
        self.assertTrue(rows("histogram", self.out, "--class", "java.lang.String"))

    def test_sleep(self):
        with started("sleep", 600) as process:
            self.refused(process.pid, "not a HotSpot JVM")
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)

    def test_programs_that_catch_sigquit(self):
        for libraries, cause in [([], "not a HotSpot JVM"), (["libjvm.so"], "gave up waiting"),
                                 (["libjvm.so", "libj9vm29.so"], "OpenJ9")]:
            for name in libraries:
                (self.scratch / name).write_bytes(bytes(4096))
            with started(sys.executable, "-c", CATCHER, *libraries, cwd=self.scratch) as process:
                process.stdout.readline()
                self.refused(process.pid, cause, "--timeout", 1)
                self.assert_undisturbed(process)

    def test_what_is_no_process_id(self):
        self.refused(2**31 - 1, "there is no process")
        for word in "0", "java", str(2**32 + 2**31 - 1):
            done = dump("capture", word, "-o", self.out, status=2)
            self.assertIn("not a process id", done.stderr)

    def test_attach_disabled(self):
        for flags in [], ["-XX:-UsePerfData"]:
            with jvm.running(17, "Secrets.java", ["-XX:+DisableAttachMechanism", *flags]) as target:
                self.refused(target.pid, "attach disabled")
                self.assert_undisturbed(target.process)

    def test_reduced_signal_usage(self):
        with jvm.running(17, "Secrets.java", ["-Xrs", *SMALL]) as target:
            self.assert_captured(target.pid)
            self.out.unlink()
            os.unlink(f"/tmp/.java_pid{target.pid}")
            self.refused(target.pid, "runs with -Xrs")
            self.assert_undisturbed(target.process)

    def test_still_starting(self):
        for version in 17, 8, 25:
            main = jvm.compile_workload(version, "Secrets.java", self.scratch)
            with started(jvm.jdk(version) / "bin/java", "-Xms512m", "-Xmx512m",
                         "-XX:+AlwaysPreTouch", "-cp", self.scratch, main) as process:
                while "libjli" not in Path(f"/proc/{process.pid}/maps").read_text():
                    time.sleep(0.001)
                self.assert_captured(process.pid)
                self.assertEqual(process.communicate("\n")[0], "ready\n")
                self.assertEqual(process.returncode, 0)

    def test_what_stands_in_the_way(self):
        with jvm.running(17, "Secrets.java", SMALL) as target:
            thread = max(map(int, os.listdir(f"/proc/{target.pid}/task")), key=target.pid.__ne__)
            self.refused(thread, f"a thread of process {target.pid}")
            self.check_stopped(target)
            self.check_foreign_files(target)
            self.assert_captured(target.pid)  # past the socket file that is now stale
            self.assertNotIn("pause", dump("capture", target.pid, "-o", self.out, status=1).stderr)
            self.assert_undisturbed(target.process)

    def check_stopped(self, target):
        target.process.send_signal(signal.SIGSTOP)
        os.waitpid(target.pid, os.WUNTRACED)
        self.refused(target.pid, "is stopped")
        target.process.send_signal(signal.SIGCONT)

    def check_foreign_files(self, target):
        address = Path(f"/tmp/.java_pid{target.pid}")
        trigger = Path(f"/tmp/.attach_pid{target.pid}")
        trigger.symlink_to(self.folder / "must-not-appear")
        self.refused(target.pid, "blocks attach")
        trigger.unlink()
        with socket.socket(socket.AF_UNIX) as ours:
            ours.bind(str(self.scratch / "socket"))
            address.symlink_to(self.scratch / "socket")
            self.refused(target.pid, "it is not a socket")
            address.unlink()
        with socket.socket(socket.AF_UNIX) as ours:
            ours.bind(str(address))
            ours.listen()
            self.refused(target.pid, "another process listens")
            with ours.accept()[0] as connection:
                self.assertEqual(connection.recv(100), b"")

    def test_a_link_in_the_targets_file_system_stays_inside_it(self):
        with jvm.running(17, "Secrets.java", SMALL, prefix=isolation.container()) as wrapper:
            pid = isolation.only_child(wrapper.pid)
            inner = Path(f"/proc/{pid}/root{self.folder}")
            inner.mkdir(parents=True, exist_ok=True)
            Path(f"/proc/{pid}/root/tmp/link").symlink_to(self.folder)
            changed = inner.stat().st_mtime_ns, self.folder.stat().st_mtime_ns
            dump("capture", pid, "-o", self.scratch / "linked.hprof", "--staging", "/tmp/link")
            self.assertNotEqual(inner.stat().st_mtime_ns, changed[0])
            if not inner.samefile(self.folder):
                self.assertEqual(self.folder.stat().st_mtime_ns, changed[1])

    def test_the_jvm_of_another_user_is_closed_to_all_but_root(self):
        prefix = isolation.other_user()
        shutil.copy(BUILD / "hprof-dump", self.folder)
        with jvm.running(17, "Secrets.java", SMALL) as target:
            done = run(*prefix, "./hprof-dump", "capture", target.pid, "-o", "-", cwd=self.folder,
                       status=1)
            self.assertIn("belongs to user 0", done.stderr)
            self.assert_undisturbed(target.process)

    @contextlib.contextmanager
    def halfway(self, target, *options):
        """Yields a running capture whose JVM has begun its dump and was then stopped."""
        with started(BUILD / "hprof-dump", "capture", target.pid, "-o", self.out, *options,
                     stderr=subprocess.PIPE) as capture:
            while sum(map(size_of, self.folder.glob("*/raw.hprof*"))) < PAST_THE_NAMES:
                self.assertIsNone(capture.poll())
                time.sleep(0.001)
            target.process.send_signal(signal.SIGSTOP)
            yield capture
        self.assertEqual(os.listdir(self.folder), [])

    def test_ending_halfway(self):
        for version in 17, 25:
            with jvm.running(version, "Heaps.java", arguments=["chain", "2"]) as target:
                with self.halfway(target) as capture:
                    capture.terminate()
                    self.assertEqual(capture.wait(), -signal.SIGTERM)
                target.process.send_signal(signal.SIGCONT)
                self.assertIn("Total", target.jcmd("GC.class_histogram"))
                with self.halfway(target, "--timeout", 3) as capture:
                    self.assertIn("gave up waiting for the dump", capture.communicate()[1])
                    self.assertEqual(capture.returncode, 1)
                target.process.send_signal(signal.SIGCONT)
                with self.halfway(target) as capture:
                    target.process.kill()
                    self.assertRegex(capture.communicate()[1], "(?s)ended.*kept as .*hprof.partial")
                    self.assertEqual(capture.returncode, 1)
                    partial = self.folder / "out.hprof.partial"
                    self.assertIn("damaged", tools.stat("summary", partial, status=3).stderr)
                    partial.unlink()

    def test_a_jvm_that_dies_while_it_joins_its_parts(self):
        """The files are laid out as JDK 22 and later leave them, because that moment is brief."""
        head = b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", 8, 0)
        parts = [b"".join(struct.pack(">BII", 0x1c, 0, 500) + bytes([4 * part + n]) * 500
                          for n in range(4)) for part in range(3)]
        for joined in 0, 5, 700, len(parts[1]):
            with jvm.running(17, "Heaps.java", arguments=["chain", "2"]) as target:
                with self.halfway(target) as capture:
                    raw, = self.folder.glob("*/raw.hprof")
                    raw.unlink()
                    raw.write_bytes(head + parts[0] + parts[1][:joined])
                    for number in 1, 2:
                        Path(f"{raw}.p{number}").write_bytes(parts[number])
                    target.process.kill()
                    capture.communicate()
                    partial = self.folder / "out.hprof.partial"
                    self.assertEqual(partial.read_bytes(), head + b"".join(parts))
                    partial.unlink()

    def test_what_a_killed_capture_leaves_is_mentioned(self):
        with jvm.running(17, "Heaps.java", arguments=["chain", "2"]) as target:
            with self.halfway(target) as capture:
                capture.kill()
                left, = self.folder.iterdir()
                self.assertIn(f"goes to {left}/raw.hprof", capture.communicate()[1])
                with open(left / "raw.hprof.p3", "wb") as part:
                    part.truncate(50 << 30)
                target.process.send_signal(signal.SIGCONT)
                self.assertRegex(dump("capture", target.pid, "-o", self.out).stderr,
                                 f"has left a raw dump of 50.. GiB in {left};")
                shutil.rmtree(left)
                self.out.unlink()

    def test_a_runtime_that_refuses_new_system_calls(self):
        host = hosts.replacing(self.scratch / "runtime.so", OLD_RUNTIME)
        with jvm.running(17, "Secrets.java", SMALL) as target:
            dump("capture", target.pid, "-o", self.out, env=host)
            self.assert_undisturbed(target.process)
        self.assertTrue(rows("histogram", self.out, "--class", "Secrets$Account"))

    def test_processes_of_the_same_user_that_have_capabilities(self):
        user = isolation.other_user()
        capable = [*user, "--inh-caps=+net_bind_service", "--ambient-caps=+net_bind_service"]
        if run(*capable, "true", cwd=self.folder, status=None).returncode:
            self.skipTest("this system does not grant capabilities")
        shutil.copy(BUILD / "hprof-dump", self.folder)
        command = [*user, "./hprof-dump", "capture", "-o", "-"]
        with started(*capable, "sh", "-c", "echo; read line", cwd=self.folder) as process:
            process.stdout.readline()
            done = run(*command, process.pid, cwd=self.folder, status=1)
            self.assertIn("has no thread of HotSpot's", done.stderr)
            self.assert_undisturbed(process)
        with jvm.running(17, "Secrets.java", SMALL, prefix=capable) as target:
            done = run(*command, target.pid, cwd=self.folder, encoding=None)
            self.assert_undisturbed(target.process)
        self.assertIn(b"hides the JVM's mappings", done.stderr)
        self.out.write_bytes(done.stdout)
        self.assertTrue(rows("histogram", self.out, "--class", "Secrets$Account"))

    def test_the_space_check_sees_a_heap_that_was_never_collected(self):
        if os.geteuid() != 0:
            self.skipTest("a process in a new user namespace cannot look into the JVM")
        command = [*isolation.small_disk(self.folder, "256k"), BUILD / "hprof-dump", "capture"]
        flags = ["-XX:+UseG1GC", "-Xms1g", "-Xmn900m"]
        with jvm.running(25, "Heaps.java", flags, ["chain", "2"]) as target:
            done = run(*command, target.pid, "-o", self.out, status=1)
            used = int(target.jcmd("GC.class_histogram -all").split()[-1])
        self.assertGreater(float(re.search(r"may take (\S+) MiB", done.stderr)[1]), 2 * used >> 20)

    def test_no_space_for_the_output(self):
        command = [*isolation.small_disk(self.folder, "256k"), BUILD / "hprof-dump", "capture"]
        if os.geteuid() != 0:
            self.skipTest("a process in a new user namespace cannot look into the JVM")
        with jvm.running(17, "Secrets.java", SMALL) as target:
            done = run(*command, target.pid, "-o", self.out, status=1)
            self.assertIn("not enough space", done.stderr)
            self.assertEqual(done.stdout, "")

            done = run(*command, target.pid, "-o", self.out, "--no-space-check", "--staging",
                       self.scratch, status=1)
            self.assertIn("No space left", done.stderr)
            self.assertEqual(done.stdout, "")
            kept = re.search("is kept as (.*)", done.stderr)[1]
            self.assertTrue(rows("histogram", kept, "--class", "Secrets$Account"))

    def test_a_series_stops_before_the_disk_is_full(self):
        if os.geteuid() != 0:
            self.skipTest("a process in a new user namespace cannot look into the JVM")
        command = [*isolation.small_disk(self.folder, "90m"), BUILD / "hprof-dump", "capture"]
        with jvm.running(17, "Secrets.java", SMALL) as target:
            done = run(*command, target.pid, "-o", self.folder / "app.hprof", "--count", 99,
                       "--interval", "0s", status=1)
            self.assert_undisturbed(target.process)
        taken = int(re.search(r"stopped after (\d+) of 99 dumps", done.stderr)[1])
        self.assertGreater(taken, 1)
        self.assertRegex(done.stderr, "not enough space for .*the JVM was not paused")
        self.assertNotIn("No space left", done.stderr)
        self.assertEqual(done.stderr.count("will now pause"), taken)
        self.assertEqual(done.stdout.split(),
                         [f"app-{number:02}.hprof" for number in range(1, taken + 1)])
        self.assertIn("hprof-stat diff --by owner", done.stderr)

    def test_no_space_in_the_target(self):
        with jvm.running(17, "Secrets.java", SMALL, prefix=isolation.container("256k")) as wrapper:
            pid = isolation.only_child(wrapper.pid)
            self.refused(pid, "it was not paused", "--staging", "/tmp")
            before = set(os.listdir(f"/proc/{pid}/root/tmp"))
            self.refused(pid, "could not write its dump", "--staging", "/tmp", "--no-space-check")
            self.assertEqual(set(os.listdir(f"/proc/{pid}/root/tmp")), before)
            self.assert_undisturbed(wrapper.process)
