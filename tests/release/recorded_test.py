"""Compares this build with the interface and the sample dump of each recorded release."""
import csv
import gzip
import platform
import re
import shutil
from pathlib import Path

from release.releases import HEADERS, RELEASES
from support.tools import BUILD, TestCase, rows, run


def without_preview(row):
    """In 0.1.0, the label of a byte[] ended after its length. Its first bytes now follow."""
    if "label" in row and "byte[]" in (row.get("class"), row.get("type")):
        row["label"] = re.sub(r'^(length \d+) (".*"|0x[0-9a-f.]+)$', r"\1", row["label"])
    return row


class Promises(TestCase):
    def test_old_dumps_give_the_same_answers(self):
        asked = 0
        for release in RELEASES:
            for answer in ("\n" + (release / "answers.txt").read_text("utf-8")).split("\n$ ")[1:]:
                question, *lines = answer.splitlines()
                command, *options = question.split()
                expected = csv.DictReader(lines)
                with self.subTest(release=release.name, question=question):
                    found = [{column: row[column] for column in expected.fieldnames}
                             for row in rows(command, release / "sample.hprof", *options)]
                    if release.name == "0.1.0":
                        found = list(map(without_preview, found))
                    self.assertEqual(found, list(expected))
                    asked += bool(found)
        self.assertGreater(asked, 10)

    def compare(self, release, edit=lambda text: text):
        recorded = release / f"{platform.machine()}.abi.gz"
        if not recorded.exists() or not shutil.which("abidiff"):
            self.skipTest(f"no abidiff, or no interface is recorded for {platform.machine()}")
        old = self.scratch / "old.abi"
        old.write_text(edit(gzip.decompress(recorded.read_bytes()).decode()))
        return run("abidiff", "--no-added-syms", "--exported-interfaces-only",
                   "--drop-private-types", "--headers-dir2", HEADERS,
                   "--suppressions", Path(__file__).with_name("growth.abignore"),
                   old, BUILD / "libhprof.so", status=None)

    def test_the_interface_has_only_grown(self):
        for release in RELEASES:
            done = self.compare(release)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_a_break_would_be_noticed(self):
        for old, new in [("hprof_heap_close", "hprof_heap_shut"),
                         ("'HPROF_ERROR_LIMIT' value='5'", "'HPROF_ERROR_LIMIT' value='50'"),
                         ("layout-offset-in-bits='256'", "layout-offset-in-bits='264'")]:
            done = self.compare(RELEASES[0], lambda text: text.replace(old, new))
            self.assertTrue(done.returncode & 4, (old, done.stdout, done.stderr))
