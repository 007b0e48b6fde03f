"""Builds the object model's example against installed headers, and runs it on real JVMs' dumps."""
import os
import shlex

from support import jvm
from support.tools import BUILD, ROOT, TestCase, dump, run

EXAMPLE = ROOT / "libhprof/examples/static_maps.c"
ENTRIES = {"HASH": 1000, "TREE": 2000, "CONCURRENT": 3000, "SHADOWING": 4000, "WRAPPED": 5000}
BYTE_ARRAY_HEADER = 16


class StaticMaps(TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        prefix, cls.program = cls.scratch / "prefix", cls.scratch / "static_maps"
        run("make", "-s", "-C", ROOT, "install", f"BUILD={os.path.relpath(BUILD, ROOT)}",
            f"PREFIX={prefix}", env={name: os.environ[name] for name in ("PATH", "HOME")})
        flags = run("pkg-config", "--cflags", "--libs", "libhprof",
                    env=dict(os.environ, PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))).stdout
        run("cc", "-Wall", "-Wextra", "-Werror", EXAMPLE, *shlex.split(flags), "-o", cls.program)

    def maps_in(self, path):
        lines = [line.split("\t") for line in run(self.program, path).stdout.splitlines()]
        return {name.removeprefix("StaticMaps."): rest for name, *rest in lines
                if name.startswith("StaticMaps.")}

    def check(self, version):
        path = self.scratch / f"{version}.hprof"
        jvm.snap(version, "StaticMaps.java", path, ["-Xmx64m", "-XX:+UseSerialGC"])
        self.assertEqual(self.maps_in(path), {
            name: [str(entries), str(BYTE_ARRAY_HEADER + 8 * entries), "byte[]",
                   f'"key {entries // 2}"'] for name, entries in ENTRIES.items()})
        return path

    def test_jdk_8(self):
        self.check(8)

    def test_jdk_17_and_its_redacted_dump(self):
        redacted = self.scratch / "redacted.hprof"
        dump("rewrite", self.check(17), "--redact", "-o", redacted)
        self.assertEqual(self.maps_in(redacted)["HASH"], ["1000", "8016", "byte[]", ""])

    def test_it_is_short(self):
        self.assertLess(len(EXAMPLE.read_text().splitlines()), 80)
