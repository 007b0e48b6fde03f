"""hprof-stat as people and scripts meet it: arguments, odd files, pipes, terminals and signals."""
import contextlib
import json
import os
import pty
import re
import select
import signal
import subprocess
import tempfile
import termios
import unicodedata
import unittest
from pathlib import Path

from support import jvm, tools
from support.tools import rows, stat

STAT = tools.BUILD / "hprof-stat"
STYLE = re.compile(r"\033\[[\d;]*m")


@contextlib.contextmanager
def on_terminal(*arguments, columns=80, stdin=None, **environment):
    """Yields hprof-stat on a new terminal, and a file from which to read its screen."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    with open(ours, "rb", buffering=0) as screen, subprocess.Popen(
            [STAT, *arguments], stdin=stdin, stdout=theirs, stderr=theirs, env=environment,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        os.close(theirs)
        yield process, screen


def read_to_end(screen):
    shown = b""
    with contextlib.suppress(OSError):  # how a terminal says that the other side has gone
        while more := screen.read(65536):
            shown += more
    return shown.decode().replace("\r\n", "\n")


def screenful(*arguments, **options):
    with on_terminal(*arguments, **options) as (_, screen):
        return read_to_end(screen)


def width(line):
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in line)


def setUpModule():
    global SHOP
    folder = tempfile.TemporaryDirectory(prefix="hprof-test-")
    unittest.addModuleCleanup(folder.cleanup)
    SHOP = Path(folder.name) / "shop.hprof"
    jvm.snap(17, "Shop.java", SHOP, arguments=[2000])


class Arguments(tools.TestCase):
    def test_any_order_and_letter_case(self):
        expected = stat("histogram", SHOP, "--retained", "--format", "csv", "--limit", "3").stdout
        self.assertEqual(len(expected.splitlines()), 4)
        for words in (["--format=CSV", "--retained", "-n3", "histogram", SHOP],
                      [SHOP, "Histogram", "--ret", "--limit", " 3", "--format", "Csv"],
                      ["histogram", "--limit", "9", "--retained", "--format", "csv", "--edges=GC",
                       "--memory", "2gb", "--threads", "16", "--limit", "3", "--", SHOP]):
            environment = dict(os.environ, POSIXLY_CORRECT="1", LC_ALL="C")
            self.assertEqual(stat(*words, env=environment).stdout, expected)

    def test_wrong_usage_names_its_cause(self):
        for words, cause in (([], "missing COMMAND"),
                             (["histogram"], "missing FILE"),
                             (["histgram", SHOP], "did you mean histogram?"),
                             (["histogram", SHOP, "extra"], "'extra'"),
                             (["histogram", SHOP, "--retaned"], "did you mean --retained?"),
                             (["histogram", SHOP, "--retained=yes"], "takes no value"),
                             (["histogram", SHOP, "-x"], "'-x'"),
                             (["histogram", SHOP, "--limit"], "needs a value"),
                             (["histogram", SHOP, "--limit", "-1"], "whole number"),
                             (["histogram", SHOP, "--class", ""], "needs a value"),
                             (["histogram", SHOP, "--format", "xml"], "text|csv|json"),
                             (["histogram", SHOP, "--memory", "lots"], "512M"),
                             (["histogram", SHOP, "--dump", "0"], "at least 1"),
                             (["histogram", SHOP, "--threads", "99999"], "at most"),
                             (["histogram", SHOP, "--alignment", "12"], "power of two"),
                             (["histogram", SHOP, "-o", "out"], "takes no --output"),
                             (["summary", SHOP, "--class", "X"], "takes no --class"),
                             (["\033[2J"], r"'\x1b[2J'")):
            with self.subTest(words):
                done = stat(*words, status=2)
                self.assertEqual(done.stdout, "")
                self.assertIn(cause, done.stderr)
                self.assertIn("--help", done.stderr)

    def test_class_names_as_people_type_them(self):
        for name, spellings in {
                "byte[][]": ["byte[][]", "[[B"],
                "java.lang.String": ["java/lang/String", "String", "java.lang.string", "*.Strin?"],
                "java.lang.String[]": ["[Ljava/lang/String;", "[Ljava.lang.String;"],
                "Shop$Cart": ["Shop$Cart", "Shop.Cart"]}.items():
            for typed in spellings:
                with self.subTest(typed):
                    found = rows("histogram", SHOP, "--class", typed)
                    self.assertEqual([row["class"] for row in found], [name])

    def test_no_match_suggests_and_prints_nothing(self):
        for form in "text", "csv", "json":
            done = stat("objects", SHOP, "--class", "Shop$Sesion", "--format", form, status=1)
            self.assertIn("Shop$Session", done.stderr)
            self.assertEqual(done.stdout, "")

    def test_the_total_covers_rows_past_the_limit(self):
        every = rows("histogram", SHOP)
        text = stat("histogram", SHOP, "--limit", "2").stdout
        self.assertIn(f"({len(every) - 2:,} more)", text)
        self.assertRegex(text, rf"{sum(int(row['count']) for row in every):,} .* 100.0% +total")

    def test_the_hint_can_be_pasted(self):
        path = self.scratch / "it's a $dump é\n.hprof"
        path.symlink_to(SHOP)
        hint = stat("summary", path, "--edges", "mat").stdout.splitlines()[-1]
        self.assertIn("--edges mat", hint)
        pasted = tools.run("bash", "-c", f"PATH={tools.BUILD}\n{hint}")
        self.assertEqual(pasted.stdout, stat("histogram", path, "--edges", "mat").stdout)


class Files(tools.TestCase):
    def test_what_is_no_dump_gets_one_line(self):
        (self.scratch / "empty.hprof").touch()
        (self.scratch / "notes.hprof").write_text("Exception in thread main\n" * 9)
        (self.scratch / "folder.hprof").mkdir()
        for name, cause in (("missing", "No such file|not exist"), ("empty", "is empty"),
                            ("notes", "not an? (HPROF|heap)"), ("folder", "directory|folder")):
            with self.subTest(name):
                done = stat("histogram", f"{name}.hprof", cwd=self.scratch, status=1)
                self.assertEqual(done.stdout, "")
                self.assertEqual(done.stderr.count("\n"), 1)
                self.assertEqual(done.stderr.count(f"{name}.hprof"), 1)
                self.assertRegex(done.stderr, cause)

    def test_standard_input(self):
        piped = stat("histogram", "-", "--format", "csv", input=SHOP.read_bytes(), encoding=None)
        self.assertEqual(piped.stdout.decode(), stat("histogram", SHOP, "--format", "csv").stdout)

    def test_hostile_names_stay_text(self):
        path, name = self.scratch / "hostile.hprof", '=\033[2J",\u202e\n'
        path.write_bytes(SHOP.read_bytes().replace(b"Shop$Coupon", name.encode()))
        for form in "text", "csv", "json":
            output = stat("histogram", path, "--limit", "0", "--format", form).stdout
            self.assertNotRegex(output, "[\033\u202e]")
        self.assertIn(name, [row["class"] for row in json.loads(output)["histogram"]])
        self.assertIn("'=\\x1b[2J\",\\u202e\\n", [row["class"] for row in rows("histogram", path)])

    def test_an_index_is_saved_only_where_wanted(self):
        folder = self.scratch / "index"
        folder.mkdir()
        eager = dict(os.environ, HPROF_INDEX_THRESHOLD="0")
        expected = rows("objects", SHOP, "--index-dir", folder)
        rows("objects", SHOP, "--index-dir", folder, "--no-index", env=eager)
        self.assertEqual(os.listdir(folder), [])
        for _ in range(2):
            self.assertEqual(rows("objects", SHOP, "--index-dir", folder, env=eager), expected)
            self.assertEqual(len(os.listdir(folder)), 1)

    def test_a_failure_to_save_the_index_is_a_warning(self):
        done = tools.run("prlimit", "--fsize=512", STAT, "objects", SHOP, "--index-dir",
                         self.scratch, env=dict(os.environ, HPROF_INDEX_THRESHOLD="1"))
        self.assertIn("warning: no index was saved", done.stderr)
        self.assertIn("Shop$Sessions", done.stdout)

    def test_a_dump_that_shrinks_ends_with_a_message(self):
        path = self.scratch / "shrinking.hprof"
        path.write_bytes(SHOP.read_bytes())
        with subprocess.Popen([tools.BUILD / "hprof-dump", "print", path, "--limit", "0"],
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            os.read(process.stdout.fileno(), 1)  # it cannot get far before the pipe is full
            os.truncate(path, 0)
            _, complaint = process.communicate()
        self.assertEqual(process.returncode, 1)
        self.assertIn(b"shrank", complaint)


class Pipes(tools.TestCase):
    def test_a_closed_pipe_is_quiet(self):
        with subprocess.Popen([STAT, "objects", SHOP, "--limit", "0"], stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")
        self.assertEqual(process.returncode, 0)

    def test_a_full_disk_is_reported(self):
        for words in ["histogram", SHOP], ["--help"]:
            done = tools.run("sh", "-c", '"$@" >/dev/full', "sh", STAT, *words, status=1)
            self.assertIn("No space left", done.stderr)

    def test_a_pipe_gets_whole_names_and_no_colour(self):
        text = stat("histogram", SHOP, "--limit", "0", env=dict(os.environ, COLUMNS="40")).stdout
        self.assertNotIn("\033", text)
        self.assertIn(max((row["class"] for row in rows("histogram", SHOP)), key=len), text)


class Terminal(tools.TestCase):
    def test_tables_fit(self):
        path = self.scratch / "wide.hprof"
        path.write_bytes(SHOP.read_bytes().replace(b"java/util/concurrent/", "堆".encode() * 7))
        for command in "summary", "objects", "histogram":
            for columns in 62, 80, 200:
                shown = STYLE.sub("", screenful(command, path, "--limit", "50", columns=columns))
                *lines, _hint = shown.splitlines()
                self.assertLessEqual(max(map(width, lines)), columns, shown)
        self.assertIn("堆" * 7 + "ConcurrentHashMap$Node", shown)

    def test_colour_can_be_turned_off(self):
        coloured = screenful("histogram", SHOP)
        self.assertRegex(coloured, STYLE)
        for environment in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
            self.assertNotRegex(screenful("histogram", SHOP, **environment), STYLE)

    def test_slow_work_shows_progress_and_an_interrupt_leaves_nothing(self):
        data = SHOP.read_bytes()
        with on_terminal("objects", "-", "--index-dir", self.scratch,
                         stdin=subprocess.PIPE) as (process, screen):
            before, sent = os.listdir(self.scratch), 0
            while not select.select([screen], [], [], 0.05)[0]:
                self.assertLess(sent, len(data))
                sent += os.write(process.stdin.fileno(), data[sent:sent + 65536])
            process.send_signal(signal.SIGINT)
            self.assertRegex(read_to_end(screen), "^\r\033\\[K\\w[^\n]*\r\033\\[K$")
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual(os.listdir(self.scratch), before)
