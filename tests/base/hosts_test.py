"""File systems and libraries that differ from those of the machine that runs the tests."""
import gzip
import os
import random
import re
import shutil
import zipfile

from support import hosts, isolation, sketch
from support.answers import BytesCase
from support.tools import BUILD, ROOT, dump, run, stat

WITHOUT_UNNAMED_FILES = """
int open64(const char *path, int flags, ...)
{
    errno = %s;
    return (flags & O_TMPFILE) == O_TMPFILE ? -1 : REAL(open64)(path, flags, 0600);
}
"""
# NFS 3 can neither reserve blocks, which musl does not make up for, nor rename without replacing.
OLD_FILE_SYSTEM = WITHOUT_UNNAMED_FILES % "EOPNOTSUPP" + """
int posix_fallocate64(int fd, off64_t offset, off64_t length)
{
    return EOPNOTSUPP;
}
long syscall(long number, ...)
{
    errno = %s;
    return -1;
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

    def test_files_are_written_without_reserving_and_exclusive_renames(self):
        sketch.write_indexable(path := self.scratch / "old")
        expected = stat("objects", path, "--no-index", "--format=csv").stdout
        for cause in "EINVAL", "ENOSYS", "EPERM":
            host = hosts.replacing(self.scratch / f"old{cause}.so", OLD_FILE_SYSTEM % cause)
            (folder := self.scratch / f"old{cause}").mkdir()
            self.assertEqual(stat("objects", path, "--memory", 1, "--index-dir", folder,
                                  "--format=csv", env=host).stdout, expected)
            dump("rewrite", self.save(noise(9)), "-o", folder / "new", env=host)
            self.assertEqual(sorted(each.suffix for each in folder.iterdir()), ["", ".hprof-index"])

    def test_the_optional_libraries_can_be_left_out(self):
        build = self.scratch / "build"
        for name in "generated", "obj/libhprof", "obj/tools":
            shutil.copytree(BUILD / name, build / name)
        run("make", "-C", ROOT, f"BUILD={build}", "ARCHIVE=no", "CURSES=no", "SQLITE=no",
            build / "hprof-stat", env={"PATH": os.environ["PATH"]})
        self.assertNotRegex(run("readelf", "-d", build / "hprof-stat").stdout, "sqlite|curses")
        plain, packed = self.save(noise(9)), self.scratch / "a.zip"
        with zipfile.ZipFile(packed, "w") as archive:
            archive.write(plain, "a")
        run(build / "hprof-stat", "histogram", plain)
        for variable, *words in (("ARCHIVE", "histogram", packed), ("CURSES", "browse", plain),
                                 ("SQLITE", "sql", plain, "select 1")):
            self.assertIn(f"{variable}=no", run(build / "hprof-stat", *words, status=1).stderr)

    def test_only_two_modules_ask_which_system_they_are_built_for(self):
        asking = {str(path.relative_to(ROOT).with_suffix(""))
                  for top in ("libhprof", "tools") for path in (ROOT / top).rglob("*.[ch]")
                  if re.search("__(APPLE|linux|GLIBC)", path.read_text())}
        self.assertEqual(asking, {"libhprof/base/host", "tools/common/host"})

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
