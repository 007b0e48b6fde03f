"""The writer as two files, compiled in a folder that holds nothing else of the project."""
import shutil

from support import tools
from support.tools import BUILD, ROOT, rows, run

STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Werror"]


class Amalgamation(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        shutil.copytree(BUILD / "amalgamation", cls.scratch, dirs_exist_ok=True)
        cls.files = sorted(path.name for path in cls.scratch.iterdir())
        example = (ROOT / "libhprof/examples/minimal.c").read_text()
        (cls.scratch / "main.c").write_text(example.replace("<hprof/writer.h>", '"hprof_writer.h"'))

    def test_the_example_writes_its_dump(self):
        self.assertEqual(self.files, ["hprof_writer.c", "hprof_writer.h"])
        for compiler in ["gcc", "-std=c11"], ["clang"]:
            run(*compiler, *STRICT, "main.c", "hprof_writer.c", "-o", "main", cwd=self.scratch)
            dump = self.scratch / "minimal.hprof"
            dump.write_bytes(run(self.scratch / "main", encoding=None).stdout)
            node, = rows("histogram", dump, "--class", "Node")
            self.assertEqual((node["count"], node["shallow"], node["size_source"]),
                             ("2", "32", "recorded"))

    def test_it_defines_what_the_archive_does(self):
        def functions(path):
            listing = run("nm", "--portability", "--defined-only", "--extern-only", path).stdout
            return {line.split()[0] for line in listing.splitlines() if not line.endswith(":")}

        run("cc", "-c", "hprof_writer.c", cwd=self.scratch)
        self.assertEqual(functions(self.scratch / "hprof_writer.o"),
                         functions(BUILD / "libhprof-writer.a"))

    def test_the_header_compiles_as_cpp(self):
        run("c++", *STRICT, "-fsyntax-only", "-xc++", "-", input='#include "hprof_writer.h"\n',
            cwd=self.scratch)
