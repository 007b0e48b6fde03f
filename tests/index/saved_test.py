"""The saved index as a user meets it. It never changes an answer, and is no burden on the disk."""
import gzip
import os
import random
import shutil
import subprocess
import zipfile

from support import isolation, jvm, sketch, tools
from support.tools import BUILD, rows, run, stat

EAGER = {**os.environ, "HPROF_INDEX_THRESHOLD": "0"}
NOTICE = "hprof-stat: saved an index"

# Lines that differ in one option stand together, because each needs an answer of its own.
COMMANDS = """
FILE
FILE --limit 1
summary FILE
leaks FILE --limit 1
leaks FILE
leaks FILE --edges mat
histogram FILE
histogram FILE --retained --limit 3
histogram FILE --retained
histogram FILE --retained --class java.util.*
histogram FILE --unreachable
objects FILE
tree FILE
tree FILE --edges mat
tree FILE --limit 5
tree FILE --depth 1
tree FILE --by package
tree FILE --by loader
tree FILE --folded
tree FILE FIRST
tree FILE SECOND
path FILE FIRST
path FILE FIRST --all
path FILE --class java.lang.String
path FILE --class java.lang.String --limit 4
path FILE --class no.such.Class
show FILE FIRST
show FILE SECOND
show FILE java.lang.String --limit 2
show FILE java.lang.String --limit 9
retained FILE --class java.util.*
retained FILE --class java.lang.String
owners FILE --limit 2
owners FILE
owners FILE --class java.lang.String
threads FILE
threads FILE --by stack
loaders FILE
references FILE
waste FILE --limit 2
waste FILE
native FILE
layout FILE
counters FILE
properties FILE
find FILE main
verify FILE
diff FILE FILE --retained
diff FILE FILE --by owner
report FILE -o -
report FILE -o - --no-values
""".strip().splitlines()


def outcome(*words):
    done = stat(*words, env=EAGER, status=None)
    messages = [line for line in done.stderr.splitlines() if not line.startswith(NOTICE)]
    # A hint repeats the options that were given.
    return done.returncode, done.stdout.replace(" --no-index", ""), messages


def index_of(path):
    return path.with_name(path.name + ".hprof-index")


def bulky():
    """A dump with a megabyte of noise, which gzip cannot shrink."""
    heap, noise = sketch.jvm(), random.Random(1).randbytes(1 << 20)
    heap.primitives(noise)
    return heap.whole()


class Answers(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shop = cls.scratch / "shop.hprof"
        jvm.snap(17, "Shop.java", cls.shop, arguments=[2000])

    def check_commands(self, path, commands, *options):
        first, second = rows("objects", path, "--no-index", status=None)[:2]
        operands = {"FILE": path, "FIRST": first["id"], "SECOND": second["id"]}
        lines = [[operands.get(word, word) for word in line.split()] + list(options)
                 for line in commands]
        expected = [outcome(*words, "--no-index") for words in lines]
        self.assertNotIn(2, [status for status, _, _ in expected])
        for words, answer in zip(lines, expected):
            self.assertEqual(outcome(*words), answer, words)
        saved = index_of(path).read_bytes()
        for words, answer in zip(lines, expected):
            self.assertEqual(outcome(*words), answer, words)
        self.assertTrue(index_of(path).read_bytes() == saved, "the second round saved something")

    def test_every_command_answers_the_same(self):
        self.check_commands(self.shop, COMMANDS)

    def test_every_column_is_the_same(self):
        path = self.scratch / "columns.hprof"
        shutil.copy(self.shop, path)
        tabular = [line for line in COMMANDS if "report" not in line and "--folded" not in line]
        self.check_commands(path, tabular, "--format", "json")

    def test_inferred_roots_are_reported_as_without_an_index(self):
        path = self.scratch / "cut.hprof"
        path.write_bytes(self.shop.read_bytes()[:self.shop.stat().st_size * 9 // 10])
        commands = ["FILE", "report FILE -o -", "native FILE", "leaks FILE", "tree FILE",
                    "waste FILE", "references FILE", "histogram FILE"]
        self.check_commands(path, commands)
        self.assertIn("inferred roots", stat("tree", path, env=EAGER, status=None).stderr)

    def test_runs_at_the_same_time_keep_each_others_work(self):
        path = self.scratch / "shared.hprof"
        shutil.copy(self.shop, path)
        lines = [[command, path, "--edges", edges] for command in ("tree", "leaks", "waste")
                 for edges in ("gc", "mat")]
        racers = [subprocess.Popen([BUILD / "hprof-stat", *words], env=EAGER, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
                  for words in lines]
        results = [racer.communicate() for racer in racers]
        self.assertRegex("".join(messages for _, messages in results), f"^{NOTICE}.*\n$")
        saved = index_of(path).read_bytes()
        for words, (output, _) in zip(lines, results):
            self.assertEqual(outcome(*words)[1], output)
        self.assertTrue(index_of(path).read_bytes() == saved, "some work was done again")


class Files(tools.TestCase):
    def save(self, data):
        path = self.scratch / self._testMethodName
        path.write_bytes(data)
        return path

    def test_the_user_is_told_once(self):
        path = self.save(bulky())
        told = stat("objects", path, env=EAGER).stderr
        size = f"{index_of(path).stat().st_size / 1024:.1f} KiB"
        self.assertIn(f"{index_of(path)} ({size}); you may delete it", told)
        for words in ["objects"], ["leaks"], ["tree", "--edges", "mat"]:
            self.assertEqual(stat(*words, path, env=EAGER).stderr, "")

    def test_a_change_between_the_samples_is_noticed(self):
        before = bulky()
        bytes_between = random.Random(1).randbytes(1 << 20)[12000:12008]
        for replace in False, True:
            path = self.save(before)
            stat("objects", path, env=EAGER)
            times, key = path.stat(), index_of(path).read_bytes()[:24]
            target = path.with_name("other") if replace else path
            target.write_bytes(before.replace(bytes_between, bytes(8)))
            os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))
            target.rename(path)
            self.assertIn(NOTICE, stat("objects", path, env=EAGER).stderr)
            self.assertNotEqual(index_of(path).read_bytes()[:24], key)

    def test_a_gzipped_dump_is_inflated_once(self):
        path = self.save(gzip.compress(bulky()))
        # Inflating needs a temporary file, which cannot be made below a regular file.
        no_scratch = {**EAGER, "TMPDIR": str(path / "none")}
        stat("summary", path, env=no_scratch, status=1)
        self.assertIn("with the uncompressed dump", stat("histogram", path, env=EAGER).stderr)
        for command in "summary", "tree", "verify":
            done = stat(command, path, "--format", "json", env=no_scratch)
            self.assertEqual((done.returncode, done.stdout, []),
                             outcome(command, path, "--format", "json", "--no-index"))

    def zipped(self, **members):
        with zipfile.ZipFile(path := self.save(b""), "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return path

    def test_an_archive_is_unpacked_once(self):
        for data in bulky(), sketch.jvm().whole():
            path = self.zipped(log=b"GC(0)", dump=data)
            no_scratch = {**EAGER, "TMPDIR": str(path / "none")}
            stat("summary", path, env=no_scratch, status=1)
            self.assertIn("with the uncompressed dump", stat("histogram", path, env=EAGER).stderr)
            for command in "summary", "tree", "verify":
                done = stat(command, path, "--format", "json", env=no_scratch)
                self.assertEqual((done.returncode, done.stdout, []),
                                 outcome(command, path, "--format", "json", "--no-index"))

    def test_a_member_of_an_archive_or_a_damaged_one_gets_no_index(self):
        path = self.zipped(a=bulky(), b=sketch.jvm().whole())
        self.assertNotEqual(outcome("histogram", path / "a"), outcome("histogram", path / "b"))
        packed = bytearray(self.zipped(a=bulky()).read_bytes())
        packed[len(packed) // 2] ^= 1
        self.save(packed)
        self.assertIn("archive is damaged", stat("objects", path, env=EAGER, status=None).stderr)
        self.assertFalse(index_of(path).exists())

    def test_a_corrupted_inflated_copy_is_made_again(self):
        data = bulky()
        path = self.save(gzip.compress(data))
        expected = outcome("histogram", path)
        saved = index_of(path).read_bytes()
        with open(index_of(path), "r+b") as index:
            index.seek(saved.index(data))
            index.write(b"LAVA")
        self.assertEqual(outcome("histogram", path), expected)
        self.assertIn(data, index_of(path).read_bytes())

    def test_a_damaged_gzip_stream_is_reported_each_time(self):
        path = self.save(gzip.compress(bulky())[:-5])
        for _ in range(2):
            self.assertIn("cut short", stat("objects", path, env=EAGER, status=None).stderr)
        self.assertTrue(index_of(path).exists())

    def test_a_small_gzipped_dump_gets_no_index(self):
        path = self.save(gzip.compress(bulky()))
        self.assertEqual(stat("objects", path).stderr, "")
        self.assertFalse(index_of(path).exists())

    def test_the_last_of_a_disk_is_left_alone(self):
        path = self.save(bulky())
        (disk := self.scratch / "disk").mkdir()
        command = BUILD / "hprof-stat", "objects", path, "--index-dir", disk
        roomy = run(*isolation.small_disk(disk, "10m"), *command, env=EAGER)
        self.assertIn(".hprof-index", roomy.stdout)
        # The index would fit, but less than a tenth of the disk is free.
        fill = "sh", "-c", 'head -c 9700000 /dev/zero >"$0/logs" && exec "$@"', disk
        tight = run(*isolation.small_disk(disk, "10m"), *fill, *command, env=EAGER)
        self.assertRegex(tight.stderr, "no index was saved: .* of the last 1 MB on its disk")
        self.assertEqual(tight.stdout.splitlines(), roomy.stdout.splitlines()[:-1] + ["logs"])
