"""Dumps inside archives, which Python and the formats' own programs have packed."""
import bz2
import gzip
import io
import lzma
import os
import random
import re
import tarfile
import zipfile

from support import isolation, sketch
from support.answers import BytesCase
from support.tools import BUILD, dump, run, stat


def heap_of(arrays):
    heap, noise = sketch.jvm(), random.Random(arrays)
    for _ in range(arrays):
        heap.primitives(noise.randbytes(4000))
    return heap.whole()


SMALL, LARGE = heap_of(1), heap_of(200)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def zstd(data):
    return run("zstd", input=data, encoding=None).stdout


def packings(data):
    members = {"logs/": b"", "logs/gc.log": b"GC(0) Pause\n", "logs/no-suffix": data}
    tar = tarred(members)
    return {"zip": zipped(members), "tar": tar, "tar.gz": gzip.compress(tar), "zst": zstd(data),
            "xz": lzma.compress(data, preset=0), "bz2": bz2.compress(data, 1), "tar.zst": zstd(tar),
            "gz in zip": zipped({"a": gzip.compress(data[:99]) + gzip.compress(data[99:])}),
            "tar.gz in zip": zipped({"a.tgz": gzip.compress(tar) + bytes(9)})}


class Archives(BytesCase):
    def histogram(self, path, **options):
        return stat("histogram", path, "--format", "csv", **options)

    def test_each_format_gives_the_plain_answer(self):
        for data in SMALL, LARGE:
            expected = dump("rewrite", self.save(data), "-o", "-", encoding=None).stdout
            for kind, packed in packings(data).items():
                with self.subTest(kind):
                    done = dump("rewrite", self.save(packed), "-o", "-", encoding=None)
                    self.assertEqual((done.stderr, done.stdout == expected), (b"", True))
        self.assertEqual(dump("print", self.save(zstd(SMALL)), "--format", "csv").stdout,
                         dump("print", self.save(SMALL), "--format", "csv").stdout)

    def test_a_sparse_member(self):
        heap = sketch.jvm()
        heap.primitives(bytes(1 << 20))
        path, archive = self.save(heap, "holes.hprof"), self.scratch / "sparse.tar"
        run("cp", "--sparse=always", path, self.scratch / "sparse")
        run("tar", "--sparse", "-cf", archive, "-C", self.scratch, "sparse")
        self.assertEqual(self.histogram(archive).stdout, self.histogram(path).stdout)

    def test_a_split_zip_is_read_after_the_command_that_its_refusal_gives(self):
        path = self.save(LARGE, "a.hprof")
        run("zip", "-qj", "-s", "64k", self.scratch / "NAME.zip", path)
        refusal = self.histogram(self.scratch / "NAME.zip", status=1).stderr
        run("sh", "-c", re.search("cat .* > whole.zip", refusal)[0], cwd=self.scratch)
        self.assertEqual(self.histogram(self.scratch / "whole.zip").stdout,
                         self.histogram(path).stdout)
        self.histogram(self.scratch / "NAME.z01", status=3)

    def test_a_zip_that_was_to_be_split_but_fits_one_part(self):
        for marker in b"PK\7\10", b"PK00":
            self.assertEqual(self.histogram(self.save(marker + zipped({"a": SMALL}))).stdout,
                             self.histogram(self.save(SMALL)).stdout)

    def test_several_dumps_are_listed_as_paths_that_work(self):
        path = self.save(zipped({"堆.hprof": SMALL, "in.tar": tarred({"./b": LARGE})}), "two.zip")
        first, *listed = self.histogram(path, status=1).stderr.splitlines()
        self.assertIn("holds 2 dumps; choose one", first)
        for line, data in zip(listed, (SMALL, LARGE), strict=True):
            self.assertEqual(self.histogram(line.split()[-1]).stdout,
                             self.histogram(self.save(data)).stdout)
        self.assertRegex(self.histogram(path / "c", status=1).stderr,
                         "no dump named c.*\n.*\n.*two.zip/in.tar/b")

    def test_a_cut_archive_gives_what_it_has(self):
        for kind, packed in packings(LARGE).items():
            with self.subTest(kind):
                done = self.histogram(self.save(packed[:len(packed) * 3 // 4]), status=3)
                self.assertIn("the archive is damaged", done.stderr)
                arrays = next(line for line in done.stdout.splitlines() if "byte[]" in line)
                self.assertIn(int(arrays.split(",")[1]), range(90, 190))

    def test_a_wrong_checksum_is_damage(self):
        for packed in zipped({"a": LARGE}, zipfile.ZIP_STORED), gzip.compress(
                tarred({"a": LARGE}), 0):
            changed = bytearray(packed)
            changed[packed.index(random.Random(200).randbytes(16))] ^= 1
            done = self.histogram(self.save(bytes(changed)), status=3)
            self.assertIn("the archive is damaged", done.stderr)

    def test_archives_without_a_readable_dump(self):
        nested = SMALL
        for _ in range(9):
            nested = zipped({"a": nested})
        encrypted = bytearray(zipped({"a": SMALL}))
        encrypted[6] |= 1
        for data, words in [(zipped({"a.hprof": b"text"}), "holds no HPROF dump"),
                            (nested, "nested more than 8"), (bytes(encrypted), "Passphrase"),
                            (b"BZh" + bytes(99), "no HPROF dump can be read")]:
            self.assertIn(words, self.refusal(data))

    def test_a_dump_that_would_outgrow_the_disk(self):
        (folder := self.scratch / "small").mkdir()
        for packed in zipped({"a": LARGE}), zstd(LARGE):
            done = run(*isolation.small_disk(folder, "512k"), BUILD / "hprof-stat", "histogram",
                       self.save(packed), "--index-dir", folder, status=1)
            self.assertRegex(done.stderr, f"larger than .* {folder} can spare .--index-dir")

    def test_a_host_without_libarchive(self):
        (folder := self.scratch / "lib").mkdir()
        (folder / "libarchive.so.13").write_text("This is no library.")
        host = {**os.environ, "LD_LIBRARY_PATH": str(folder)}
        self.assertEqual(self.histogram(self.save(SMALL), env=host).stderr, "")
        done = self.histogram(self.save(zipped({"a": SMALL})), env=host, status=1)
        self.assertRegex(done.stderr, "libarchive is installed\n.*unzip it")
