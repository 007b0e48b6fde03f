"""File systems and libraries that differ from those of the machine that runs the tests."""
import gzip
import os
import random

from support import hosts, isolation, sketch
from support.answers import BytesCase
from support.tools import BUILD, dump, run, stat

WITHOUT_UNNAMED_FILES = """
int open64(const char *path, int flags, ...)
{
    errno = %s;
    return (flags & O_TMPFILE) == O_TMPFILE ? -1 : REAL(open64)(path, flags, 0600);
}
"""
# With the least memory zlib writes tiny blocks, and so expands noise as zlib-ng does at level 1.
WASTEFUL_ZLIB = """
#include <zlib.h>
int deflateInit2_(z_streamp stream, int level, int method, int window, int memory, int strategy,
                  const char *version, int size)
{
    return REAL(deflateInit2_)(stream, level, method, window, 1, strategy, version, size);
}
"""


def noise(length):
    heap = sketch.jvm()
    heap.primitives(random.Random(1).randbytes(length))
    return heap.whole()


class Hosts(BytesCase):
    def test_the_index_is_saved_without_unnamed_files(self):
        for cause in "EOPNOTSUPP", "EISDIR":
            host = hosts.replacing(self.scratch / f"{cause}.so", WITHOUT_UNNAMED_FILES % cause)
            (folder := self.scratch / cause).mkdir()
            sketch.write_indexable(path := folder / "a")
            index = folder / "a.hprof-index"
            full = run("prlimit", "--fsize=512", BUILD / "hprof-stat", "objects", path, env=host)
            self.assertRegex(full.stderr, f"no index was saved.*{folder}.*--index-dir")
            self.assertEqual(os.listdir(folder), ["a"])

            (folder / "a.hprof-index.new").write_text("A killed run left this.")
            first = stat("objects", path, env=host)
            self.assertRegex(first.stderr, f"^hprof-stat: saved an index as {index} .*\n$")
            self.assertEqual(sorted(os.listdir(folder)), ["a", index.name])
            saved = index.stat()
            self.assertEqual(saved.st_mode & 0o777, 0o600)
            self.assertEqual(stat("objects", path, env=host).stdout, first.stdout)
            self.assertEqual(index.stat().st_mtime_ns, saved.st_mtime_ns)

    def test_gzip_with_a_zlib_that_expands_noise(self):
        host = hosts.replacing(self.scratch / "zlib.so", WASTEFUL_ZLIB)
        command = "rewrite", self.save(noise(3 << 20)), "-o", "-"
        plain = dump(*command, encoding=None).stdout
        packed = dump(*command, "--gzip", 1, encoding=None, env=host).stdout
        self.assertGreater(len(packed), 1.02 * len(plain))
        self.assertTrue(gzip.decompress(packed) == plain)

    def test_a_full_scratch_folder_is_named_with_its_option(self):
        (folder := self.scratch / "small").mkdir()
        data = noise(1 << 20)
        for path in self.save(gzip.compress(data, 1)), "-":
            done = run(*isolation.small_disk(folder, "64k"), BUILD / "hprof-stat", "histogram",
                       path, input=data, encoding=None, status=1,
                       env={**os.environ, "TMPDIR": str(folder)})
            self.assertRegex(done.stderr.decode(), f"in {folder}: No space.*--index-dir")
