"""Files as users bring them."""
import base64
import bz2
import gzip
import io
import lzma
import os
import random
import subprocess
import tarfile
import zipfile
from pathlib import Path

from support import isolation, sketch
from support.answers import BytesCase
from support.tools import BUILD, run, stat


def noisy():
    """As in a real dump, every byte value occurs, in lengths and ids too."""
    heap = sketch.jvm()
    for length in range(1, 300):
        heap.string("s" * length)
    heap.primitives(random.Random(3).randbytes(2000))
    return heap.whole()


DUMP = noisy()


def archived(kind):
    out = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(out, "w") as archive:
            archive.writestr("a.hprof", DUMP)
    else:
        with tarfile.open(fileobj=out, mode=kind) as archive:
            entry = tarfile.TarInfo("a.hprof")
            entry.size = len(DUMP)
            archive.addfile(entry, io.BytesIO(DUMP))
    return out.getvalue()


class FilesTest(BytesCase):
    def answer(self, path, **options):
        return stat("objects", path, "--format", "csv", encoding=None, **options).stdout

    def setUp(self):
        self.expected = self.answer(self.save(DUMP))

    def test_any_name_for_plain_and_gzipped_dumps(self):
        for name, data in [("a b é 堆.hprof", DUMP), ("plain.hprof.gz", DUMP), ("no-suffix", DUMP),
                           ("packed.hprof", gzip.compress(DUMP)), ("caf\udce9", DUMP)]:
            self.assertEqual(self.answer(self.save(data, name)), self.expected)

    def test_standard_input_and_pipes(self):
        for data in DUMP, gzip.compress(DUMP):
            for name in "-", "/dev/stdin":
                self.assertEqual(self.answer(name, input=data), self.expected)
                with open(self.save(data), "rb") as file:
                    self.assertEqual(self.answer(name, stdin=file), self.expected)
        os.mkfifo(fifo := self.scratch / "fifo")
        with subprocess.Popen(["cp", self.save(DUMP), fifo]):
            self.assertEqual(self.answer(fifo), self.expected)

    def test_a_read_only_folder(self):
        (folder := self.scratch / "read-only").mkdir()
        sketch.write_indexable(folder / "large.hprof")
        (folder / "packed.gz").write_bytes(gzip.compress(DUMP))
        script = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"'
        cache = self.scratch / "cache"
        for name in "large.hprof", "packed.gz":
            done = run(*isolation.unshare(), "sh", "-c", script, folder, BUILD / "hprof-stat",
                       "objects", folder / name, env={**os.environ, "XDG_CACHE_HOME": str(cache)})
            self.assertIn("class Cache", done.stdout)
            self.assertRegex(done.stderr, f"^(hprof-stat: saved an index as {cache}/.*\n)?$")
        self.assertEqual(len(list(cache.rglob("*.hprof-index"))), 1)

    def test_what_follows_a_whole_dump_is_ignored_aloud(self):
        for tail in bytes(1), bytes(4096), b"\n", b"\r\n", b"Heap dump file created\n":
            self.assertEqual(self.answer(self.save(DUMP + tail)), self.expected)
            self.assertEqual(self.findings(DUMP + tail, "were ignored"), [(len(DUMP), "warning")])

    def test_other_files_are_named_with_what_to_do(self):
        for data, words in [
                (b"PK", "zip archive"), (b"FLR\0\0\2\0\1" + bytes(60), "JFR"),
                (b"\0\x12portable heap dump" + bytes(40), "PHD"),
                (b"\x7fELF\2\1\1" + bytes(60), "core file"), (b"", "empty"),
                (base64.b64encode(DUMP), "base64 -d"),
                (base64.b64encode(gzip.compress(DUMP)), "base64 -d"),
                (b"JAVA PROFILE 1.0.1, created Mon Jan 1", "format=b"),
                (b"Welcome!\n" + DUMP, "tail -c +10 "), (b"<html>" * 999, "not an HPROF dump"),
                (DUMP.replace(b"1.0.2", b"6.0.1", 1), "version"), (DUMP[:25], "inside its header"),
                (DUMP[:22] + b"\3" + DUMP[23:], "id size"), (b"\x1f\x8b\x08", "cut short")]:
            with self.subTest(words):
                self.assertIn(words, self.refusal(data))
        self.assertIn("folder", self.refusal(self.scratch))
        self.assertIn("No such file", self.refusal(self.scratch / "absent"))

    def test_an_archive_in_a_pipe_is_named_with_what_to_do(self):
        for data, words in [
                (archived("zip"), b"zip archive; unzip"), (archived("w"), b"tar -xf"),
                (archived("w:gz"), b"tar -xf"), (b"\x28\xb5\x2f\xfd" + bytes(40), b"unzstd"),
                (lzma.compress(DUMP), b"unxz"), (bz2.compress(DUMP), b"bunzip2")]:
            self.assertIn(words, stat("histogram", "-", input=data, encoding=None, status=1).stderr)

    def test_a_download_that_is_an_error_page_is_quoted(self):
        page = b"\n<!DOCTYPE html>\r\n  <title>403 Forbidden</title>" + b"<p>" * 999
        self.assertIn("a download", self.refusal(b'[{"message": "Session expired"}]'))
        for data in page, gzip.compress(page), b"\xef\xbb\xbf" + page:
            self.assertRegex(self.refusal(data), 'text that begins "<!DOCTYPE html> <title>403 '
                                                 'Forbidden</title>.{70,80}"; a download')
        self.assertIn('begins "{"error": "expir??"}"; a download',
                      self.refusal('{"error": "expiré"}\n'.encode()))
        self.assertNotIn("this is text", self.refusal(b"<\x1b[2J"))

    def test_text_mode_transfers(self):
        for whole in DUMP, gzip.compress(DUMP, mtime=0):
            text = whole.decode("latin-1")
            for number, data in enumerate([
                    whole.replace(b"\n", b"\r\n"), whole.decode(errors="replace").encode(),
                    text.encode("utf-8"), text.encode("utf-16"), text.encode("utf-8-sig"),
                    whole.replace(b"\0", b"")]):
                with self.subTest(number, gzipped=whole != DUMP):
                    done = stat("histogram", self.save(data), status=None)
                    self.assertIn(done.returncode, [1] if whole == DUMP else [1, 3])
                    self.assertIn("binary mode", done.stderr)

    def test_a_file_that_shrinks_while_it_is_read(self):
        heap = sketch.tiny()
        for _ in range(20000):
            heap.new("Node")
        path = self.save(heap)
        with subprocess.Popen([BUILD / "hprof-dump", "print", path, "--limit", "0", "--format",
                               "csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
            tool.stdout.read(1)  # it now waits for the pipe, with most of the file unread
            os.truncate(path, 100)
            errors = tool.communicate()[1]
        self.assertEqual((tool.returncode, b"shrank" in errors), (1, True))

    def test_a_read_error(self):
        self.assertRegex(self.refusal(Path("/proc/self/mem")), "(Input/output|I/O) error")
