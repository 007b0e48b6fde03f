"""When memory runs out, both tools exit with status 1 and a message, and leave no partial file."""
import itertools
import os
import re
import shutil
from pathlib import Path

from support import jvm, sketch, tools
from support.tools import dump, run, stat

# From the Nth allocation on, all fail. A run that never gets that far says so.
ALLOCATOR = r"""
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
static atomic_long calls;
static atomic_int has_ended;

/* A build for coverage writes its counts after this, and crashes if it gets no memory for that. */
static void end(void) { has_ended = 1; }

static int fails(void)
{
    if (has_ended)
        return 0;
    long nth = ++calls;
    if (nth == 1)
        atexit(end);
    if (nth < atol(getenv("FAIL_FROM")))
        return 0;
    errno = ENOMEM;
    return 1;
}

void *malloc(size_t size) { return fails() ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return fails() ? NULL : __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return fails() ? NULL : __libc_realloc(old, size); }

__attribute__((destructor)) static void report(void)
{
    if (calls < atol(getenv("FAIL_FROM")))
        (void)!write(2, "nothing failed\n", 15);
}
"""


class OutOfMemory(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.allocator, cls.dump = cls.scratch / "allocator.so", cls.scratch / "in.hprof"
        run("cc", "-shared", "-fPIC", "-xc", "-", "-o", cls.allocator, input=ALLOCATOR)
        cls.dump.write_bytes(sketch.jvm().whole())

    def assert_whole(self, output):
        if output.suffix == ".html":
            self.assertTrue(output.read_text().endswith("</html>\n"))
        else:
            stat("verify", output)

    def failures(self, tool, *words, growth=0.0):
        """Yields the messages of each failed run, with ever later allocations failing."""
        folder = self.scratch / words[0]
        folder.mkdir()
        nth = 1
        for runs in itertools.count():
            environment = dict(os.environ, LD_PRELOAD=str(self.allocator), FAIL_FROM=str(nth))
            done = tool(*words, "--threads", 1, cwd=folder, env=environment, status=None)
            if "nothing failed" in done.stderr:
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertGreater(runs, 10)
                return
            # A whole raw dump is kept for the user, who is told where it is.
            for kept in re.findall(r"the raw dump is kept as (.*)", done.stderr):
                self.assert_whole(folder / kept)
                shutil.rmtree((folder / kept).parent)
            # The output may exist: libc can do without some allocations, and some follow the work.
            for made in folder.iterdir():
                self.assertEqual(made.name, words[-1], (nth, done.stderr))
                self.assert_whole(made)
                made.unlink()
            if done.returncode:
                self.assertEqual(done.returncode, 1, (nth, done.stderr))
                self.assertRegex(done.stderr, "(?i)out of memory|cannot allocate memory")
                yield done.stderr
            nth += 1 + int(nth * growth)

    def test_report(self):
        failures = self.failures(stat, "report", self.dump, "-o", "out.html", growth=0.05)
        self.assertTrue(list(failures))

    def test_rewrite(self):
        self.assertTrue(list(self.failures(dump, "rewrite", self.dump, "-o", "out.gz")))

    def test_print(self):
        self.assertTrue(list(self.failures(dump, "print", self.dump, "--values")))

    def test_capture_removes_its_staging_directory_and_trigger_file(self):
        with jvm.running(17, "Secrets.java", ["-Xmx64m", "-Xint"]) as target:
            after_the_pause = 0
            for messages in self.failures(dump, "capture", target.pid, "-o", "out", growth=0.08):
                self.assertFalse(Path(f"/tmp/.attach_pid{target.pid}").exists())
                after_the_pause += "will now pause" in messages
            self.assertGreater(after_the_pause, 2)
