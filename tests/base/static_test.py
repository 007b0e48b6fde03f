"""The static tools in a root that holds only them and a dump: no /proc, locale or terminfo."""
import gzip
import lzma
import os
import shlex
import shutil
import subprocess
import tarfile
import zipfile

from support import isolation, sketch, tmux, tools
from support.tools import BUILD, run


class EmptyRoot(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.root = shutil.copytree(BUILD / "static", cls.scratch / "root")
        cls.files = sorted(os.listdir(cls.root))
        heap = sketch.jvm()
        heap.thread("Ωμέγα 堆", 3, heap.primitives(bytes(2 << 20)))
        cls.data = heap.whole()
        (cls.root / "a.hprof").write_bytes(cls.data)
        cls.chroot = [*isolation.unshare(), f"--root={cls.root}", "--wd=/"]

    def inside(self, tool, *words, **options):
        return run(*self.chroot, f"/{tool}", *words, env={"PATH": os.environ["PATH"]},
                   stdin=subprocess.DEVNULL, **options)

    def assert_same(self, tool, *words):
        usual = run(BUILD / tool, *words, cwd=self.root, encoding=None)
        static = self.inside(tool, *words, encoding=None)
        self.assertEqual((static.stdout, static.stderr), (usual.stdout, usual.stderr))
        return static.stdout.decode(errors="replace")

    def test_the_answers_are_those_of_the_usual_tools(self):
        self.assertEqual(self.files, ["hprof-dump", "hprof-stat"])
        for words in ["leaks"], ["threads"], ["report", "-o", "-"], ["objects", "--memory", "1"]:
            self.assert_same("hprof-stat", words[0], "a.hprof", *words[1:])
        self.assert_same("hprof-dump", "rewrite", "a.hprof", "--gzip", 1, "-o", "-")

    def test_letters_beyond_ascii_have_a_case(self):
        self.assertIn("Ωμέγα", self.assert_same("hprof-stat", "find", "a.hprof", "ωΜΈΓΑ", "-i"))
        query = "select name from threads where name regexp '^..... .$'"
        self.assertIn("Ωμέγα", self.assert_same("hprof-stat", "sql", "a.hprof", query))

    def test_archives(self):
        with zipfile.ZipFile(self.root / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("堆.hprof", self.data)
        with tarfile.open(self.root / "a.tbz", "w:bz2") as archive:
            archive.add(self.root / "a.hprof", "a")
        (self.root / "a.xz").write_bytes(lzma.compress(gzip.compress(self.data), preset=0))
        run("zstd", self.root / "a.hprof", "-o", self.root / "a.zst")
        plain = self.inside("hprof-stat", "histogram", "--format=csv", "a.hprof").stdout
        for name in "a.zip/堆.hprof", "a.tbz", "a.xz", "a.zst":
            self.assertEqual(self.inside("hprof-stat", "histogram", "--format=csv", name).stdout,
                             plain)

    def test_files_are_saved(self):
        sketch.write_indexable(self.root / "large")
        self.inside("hprof-stat", "objects", "large")
        self.assertTrue((self.root / "large.hprof-index").exists())
        self.inside("hprof-dump", "rewrite", "a.hprof", "-o", "b.hprof")
        self.assertEqual((self.root / "b.hprof").read_bytes()[:12], b"JAVA PROFILE")

    def test_browse(self):
        with tmux.terminal(self.scratch) as terminal:
            for name in "tmux-256color", "xterm-kitty":
                command = ["env", f"TERM={name}", *self.chroot, "/hprof-stat", "browse", "a.hprof"]
                terminal.enter(f"clear; {shlex.join(command)}; echo status=$?")
                terminal.wait_for("? help")
                terminal.press(":")
                terminal.enter("select name from threads")
                terminal.wait_for("Ωμέγα 堆")
                terminal.press("Left")
                terminal.wait_until(lambda screen: "from threads" not in screen)
                terminal.press("q")
                terminal.wait_for("status=0")
