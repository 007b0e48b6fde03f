"""Runs the examples of the README and the manual, on a real JVM, and holds the code to its map."""
import os
import re
import unittest
import zipfile

from support import jvm
from support.tools import BUILD, FIXTURES, ROOT, TestCase, rows, run

README = (ROOT / "README.md").read_text("utf-8")
LIBRARY = f"-I{ROOT}/libhprof/include -L{BUILD} -Wl,-rpath,{BUILD} -lhprof"


def readme_blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.MULTILINE | re.DOTALL)


def manual_blocks(page):
    blocks = re.findall(r"^\.EX\n(.*?)^\.EE", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    escapes = {r"\-": "-", r"\&": "", r"\(aq": "'", r"\(dq": '"', r"\e": "\\"}
    return [re.sub(r"\\(\(..|.)", lambda found: escapes[found[0]], each) for each in blocks]


class Examples(TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.jvm = cls.enterClassContext(
            jvm.running(17, "Shop.java", ["-Xmx256m", "-XX:+UseG1GC"], ["20000"]))
        cls.dump = cls.scratch / "app.hprof"
        cls.jvm.jcmd("GC.heap_dump", cls.dump)
        cls.id = rows("objects", cls.dump, "--limit", "1")[0]["id"]
        # Stands in for an installed library, which tests/release/install_test.py covers.
        (cls.scratch / "libhprof.pc").write_text(
            f"Name: libhprof\nDescription: built\nVersion: 0\nLibs: {LIBRARY}\n")

    def folder_for(self, name, commands):
        folder = self.scratch / name
        folder.mkdir()
        (folder / "truncated.hprof").write_bytes(self.dump.read_bytes()[:-100000])
        if "ticket.zip" in commands:
            with zipfile.ZipFile(folder / "ticket.zip", "w") as archive:
                for member in "monday.hprof", "friday.hprof":
                    archive.write(self.dump, member)
        if not re.search(r"-o app\.hprof(?!\S)", commands):
            (folder / "app.hprof").symlink_to(self.dump)
        return folder

    def shell(self, line, folder):
        line = re.sub(r"\b0x[0-9a-f]+", self.id, line).replace(" 4242", f" {self.jvm.pid}")
        line = line.replace("--interval 1h", "--interval 1s")
        environment = dict(os.environ, PATH=f"{BUILD}:{os.environ['PATH']}",
                           PKG_CONFIG_PATH=str(self.scratch))
        return run("sh", "-c", line, cwd=folder, env=environment,
                   status=3 if "truncated" in line else 0).stdout

    def test_the_readme_runs_and_shows_what_is_printed(self):
        folder = self.folder_for("readme", README)
        (folder / "example.c").write_text(*readme_blocks("c"))
        steps = re.split(r"^\$ ", "".join(readme_blocks("console")), flags=re.MULTILINE)[1:]
        self.assertGreater(len(steps), 4)

        def form(text):  # figures and ids differ with the size of the heap and from run to run
            return re.sub(r"0x\w+|\d[\d,.]*( [KM]iB)?", "N", text).split()

        for step in steps:
            line, shown = step.split("\n", 1)
            printed = self.shell(line, folder)
            if shown:
                self.assertCountEqual(form(printed), form(shown))

    def test_the_readme_quotes_the_smallest_example(self):
        self.assertEqual(readme_blocks("c"), [(ROOT / "libhprof/examples/minimal.c").read_text()])

    def test_the_manual_quotes_the_example_of_the_object_model(self):
        self.assertEqual(manual_blocks(ROOT / "man/hprof_object.3"),
                         [(ROOT / "libhprof/examples/static_maps.c").read_text()])

    def test_the_commands_of_the_manual_run(self):
        ran = 0
        for page in sorted(ROOT.glob("man/*.[0-9]")):
            lines = [line for block in manual_blocks(page) for line in block.splitlines()
                     if line.startswith(("hprof-stat ", "hprof-dump "))]
            folder = self.folder_for(page.name, "\n".join(lines)) if lines else None
            for line in lines:
                with self.subTest(page=page.name, line=line):
                    self.shell(line, folder)
                    ran += 1
        self.assertGreater(ran, 5)

    def test_the_programs_of_the_manual_run(self):
        folder = self.folder_for("programs", "")
        programs = [block for page in ROOT.glob("man/*.3") for block in manual_blocks(page)
                    if ";" in block]
        self.assertGreater(len(programs), 2)
        for program in programs:
            with self.subTest(program=program):
                (folder / "program.c").write_text(program)
                self.shell(f"cc -Wall -Wextra -Werror program.c {LIBRARY} -o program", folder)
                self.assertTrue(run("./program", cwd=folder, encoding=None).stdout)


class Maps(unittest.TestCase):
    def test_each_fixture_is_described(self):
        described = (FIXTURES / "README.md").read_text()
        for path in FIXTURES.iterdir():
            if path.name not in ("README.md", "__pycache__"):
                self.assertIn(f"`{path.name}", described)

    def test_each_page_that_is_named_exists(self):
        pages = {page: page.read_text("utf-8").replace("\\-", "-")
                 for page in ROOT.glob("man/*.[0-9]")}
        known = {page.stem for page in pages}
        known |= {name for text in pages.values()
                  for name in re.findall(r"[\w-]+", re.search(r"(?s)\.SH NAME(.*?)\s-\s", text)[1])}
        for page, text in [*pages.items(), ("README.md", README)]:
            named = set(re.findall(r"\b((?:lib)?hprof[\w-]*) ?\([1-7]\)", text))
            self.assertEqual(named - known, set(), page)
