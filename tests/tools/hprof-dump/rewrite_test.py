"""How hprof-dump rewrite handles files, pipes and failures. tests/rewrite/ checks the output."""
import gzip
import itertools
import os
import random
import re
import subprocess

from rewrite.cases import RewriteCase, java_classes, node
from support import isolation, records
from support.tools import BUILD, dump, run


class Files(RewriteCase):
    def setUp(self):
        super().setUp()
        # The array does not compress, and it spans several gzip members.
        b = records.Builder()
        self.source = self.new_path(b.file(b.heap(
            *java_classes(b), node(b, 0x100), b.root(0xff, 0x100),
            b.byte_array(0x200, random.Random(1).randbytes(3 << 20)))))

    def test_gzip_and_standard_output(self):
        plain = dump("rewrite", self.source, "-o", "-", encoding=None).stdout
        packed = [self.new_path(suffix=".gz") for _ in range(2)]
        for threads, path in enumerate(packed, 1):
            dump("rewrite", self.source, "-o", path, "--threads", threads)
        self.assertTrue(packed[0].read_bytes() == packed[1].read_bytes())
        self.assertTrue(gzip.decompress(packed[0].read_bytes()) == plain)
        piped = dump("rewrite", "-", "-o", "-", input=packed[0].read_bytes(), encoding=None).stdout
        self.assertTrue(piped == plain)

    def test_a_closed_pipe_prints_no_message(self):
        with subprocess.Popen([BUILD / "hprof-dump", "rewrite", self.source, "-o", "-"],
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")

    def test_in_place_only_by_force(self):
        path = self.new_path(self.source.read_bytes())
        self.assertIn("--force", dump("rewrite", path, "-o", path, status=1).stderr)
        self.assertTrue(path.read_bytes() == self.source.read_bytes())
        dump("rewrite", path, "-o", path, "--force")
        self.assertTrue(path.read_bytes() == self.rewrite(self.source).read_bytes())

    def test_a_full_disk(self):
        folder = self.new_path(suffix="")
        folder.mkdir()
        for name in "out.hprof", "out.hprof.gz":
            done = run(*isolation.small_disk(folder, "64k"), BUILD / "hprof-dump", "rewrite",
                       self.source, "-o", folder / name, status=1)
            self.assertIn("No space left", done.stderr)
            self.assertEqual(done.stdout, "")


class Faults(RewriteCase):
    def test_each_call_that_can_fail(self):
        program = BUILD / "asan/hprof-dump"
        if not program.exists():
            self.skipTest("`make asan` builds the fault injector")
        b = records.Builder()
        content = b.file(b.heap(*java_classes(b), node(b, 0x100), b.root(0xff, 0x100),
                                b.byte_array(0x200, bytes(3 << 20))))
        for source, name, options in [(self.new_path(content), "out.hprof", ["--redact"]),
                                      (self.new_path(gzip.compress(content)), "out.gz", [])]:
            folder = self.new_path(suffix="")
            folder.mkdir()
            self.sweep([program, "rewrite", source, "--threads", 2, "--force", *options, "-o"],
                       folder / name)

    def sweep(self, command, out):
        run(*command, out, env={**os.environ, "HPROF_FAULT_SHORT_WRITES": "1"})
        right, failures = out.read_bytes(), 0
        for nth in itertools.count(1):
            out.write_bytes(b"older")
            done = run(*command, out, env={**os.environ, "HPROF_FAULT_AT": str(nth)}, status=None)
            self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
            self.assertEqual(os.listdir(out.parent), [out.name])
            self.assertIn(done.returncode, (0, 1), done.stderr)
            self.assertTrue(out.read_bytes() == (b"older" if done.returncode else right), nth)
            self.assertTrue(not done.returncode or "hprof-dump: " in done.stderr, nth)
            failures += done.returncode
            if nth > int(re.search(r"fault sites passed: (\d+)", done.stderr)[1]):
                break
        self.assertGreater(failures, 10)
