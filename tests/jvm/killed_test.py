"""Real JVMs that are killed while they write a dump."""
import subprocess
import time

from support import jvm
from support.tools import TestCase, dump, rows, stat

SESSIONS = 60000  # a dump of about 60 MB
KILL_AT = 25 << 20


def parts(path):
    return sorted(path.parent.glob(path.name + ".p*"))


def written(path):
    try:
        return sum(file.stat().st_size for file in [path, *parts(path)])
    except FileNotFoundError:
        return 0


class KilledTest(TestCase):
    def kill_while_dumping(self, version):
        path = self.scratch / f"jdk{version}.hprof"
        flags = ["-Xmx256m", "-XX:+UseSerialGC"]
        with jvm.running(version, "Shop.java", flags, [SESSIONS]) as shop:
            with subprocess.Popen([shop.home / "bin/jcmd", str(shop.pid), "GC.heap_dump", path],
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as jcmd:
                while written(path) < KILL_AT and jcmd.poll() is None:
                    time.sleep(0.001)
                shop.process.kill()
                jcmd.communicate()
        if path.read_bytes().endswith(b"\x2c" + bytes(8)):
            self.skipTest("the JVM finished its dump before it could be killed")
        return path

    def check_answers(self, path):
        self.assertRegex(stat("histogram", path, status=3).stderr, "truncated|unfinished")
        counts = {row["class"]: int(row["count"]) for row in rows("histogram", path, status=3)}
        self.assertGreater(counts["byte[]"], 100)
        summary = {row["key"]: row["value"] for row in rows("summary", path, status=3)}
        self.assertGreater(int(summary["reachable_bytes"]), int(summary["bytes"]) * 0.7)
        self.assertIn("damage", [row["severity"] for row in rows("verify", path, status=3)])
        mended = path.with_suffix(".mended")
        dump("rewrite", path, "-o", mended, status=3)
        self.assertEqual(counts, {row["class"]: int(row["count"])
                                  for row in rows("histogram", mended, status=3)})
        return counts

    def check_leak_is_named(self, path):
        self.assertIn("Shop$Session", self.check_answers(path))
        self.assertRegex(stat("leaks", path, status=3).stdout, r"Shop\$Session")

    def test_jdk8_leaves_a_segment_without_a_length(self):
        self.check_leak_is_named(self.kill_while_dumping(8))

    def test_jdk17_leaves_no_roots(self):
        path = self.kill_while_dumping(17)
        self.check_leak_is_named(path)
        self.assertIn("inferred roots", stat("objects", path, status=3).stderr)

    def test_jdk25_leaves_parts_that_can_be_joined(self):
        path = self.kill_while_dumping(25)
        for file in path, parts(path)[0]:
            self.assertIn("cat FILE FILE.p* > whole.hprof", stat("summary", file, status=1).stderr)
        whole = self.scratch / "whole.hprof"
        whole.write_bytes(b"".join(file.read_bytes() for file in [path, *parts(path)]))
        # The names of classes were still in the JVM's buffer.
        self.assertTrue([name for name in self.check_answers(whole) if "{" in name])
