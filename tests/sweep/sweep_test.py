"""Every command, under the sanitizers, on cut and corrupted dumps and with each call failing.

HPROF_THOROUGH=1 cuts and corrupts more dumps, which takes many minutes.
"""
import gzip
import os
import re
import subprocess
import sys

from support import sketch
from support.answers import BytesCase
from support.tools import BUILD, ROOT, dump, stat

THOROUGH = bool(os.environ.get("HPROF_THOROUGH"))
QUICK = "--threads 1 --memory 1G"
SAMPLES = sketch.samples()


def packed(data):
    return gzip.compress(data[:-60], mtime=0) + gzip.compress(data[-60:], mtime=0)


class SweepTest(BytesCase):
    def sweep(self, kind, data, *words):
        command = [BUILD / "asan/tests/sweep/sweep", kind, self.save(data), *map(str, words)]
        # A short quarantine lets the allocator reuse pages, which is several times quicker.
        environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=8",
                       "TMPDIR": str(self.scratch)}
        with open(self.scratch / "log", "w+", errors="replace") as log:
            status = subprocess.run(command, stderr=log, env=environment).returncode
            log.seek(0)
            text = log.read()
        self.assertEqual(status, 0, text[:6000])
        self.assertGreater(int(text), 100)
        print(f"{kind}: {int(text)} runs", file=sys.stderr)

    def test_no_command_is_left_out(self):
        swept = (ROOT / "tests/fuzz/commands.c").read_text()
        for name, tool in ("hprof-stat", stat), ("hprof-dump", dump):
            commands = re.findall(r"^  ([a-z]+) [A-Z]", tool("--help").stdout, re.MULTILINE)
            self.assertGreater(len(commands), 2)
            for command in set(commands) - {"capture", "browse"}:  # these need a JVM or a terminal
                self.assertIn(f'"{name} {command} ', swept)

    def test_a_cut_at_any_byte_gives_a_message_and_never_status_0(self):
        more = [packed(SAMPLES["tiny"]), SAMPLES["segments"], SAMPLES["jvm"]]
        for data in SAMPLES["tiny"], *(more if THOROUGH else []):
            self.sweep("cuts", data, QUICK)

    def test_corruptions_give_an_answer_or_a_message(self):
        for data in *SAMPLES.values(), packed(SAMPLES["jvm"]):
            self.sweep("corruptions", data, QUICK, 500 if THOROUGH else 20)

    def test_a_fault_gives_the_right_answer_or_a_message(self):
        self.sweep("faults", SAMPLES["jvm"], QUICK)
        self.sweep("faults", packed(SAMPLES["jvm"][:-100]), "--threads 2 --memory 1G")

    def test_a_fault_while_arrays_are_kept_in_files(self):
        self.sweep("faults", SAMPLES["tiny"], "--threads 1 --memory 1")

    def test_a_fault_leaves_no_partial_index_and_spares_an_old_one(self):
        (folder := self.scratch / "indexed").mkdir()
        path, index = folder / "a.hprof", folder / "a.hprof.hprof-index"
        sketch.write_indexable(path)
        stat("objects", path)
        self.sweep("faults", path, QUICK, index)
        if THOROUGH:
            index.unlink(missing_ok=True)
            self.sweep("faults", path, QUICK, index)
        self.assertLessEqual(set(folder.iterdir()), {path, index})
