"""Installs from `make dist` with gcc and from a git URL with clang, and deletes the sources."""
import os
import re
import shlex
import shutil
import unittest

from support import sketch, tools
from support.tools import ROOT, run

EXAMPLE = ROOT / "libhprof/examples/minimal.c"
STRICT = ["-Wall", "-Wextra", "-Werror"]
# What `make check` was given is not for these builds.
ENVIRONMENT = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}


def make(folder, *words):
    return run("make", "-s", f"-j{len(os.sched_getaffinity(0))}", "-C", folder, *words,
               env=ENVIRONMENT, timeout=1800)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class Installed:
    """What holds wherever the sources came from."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        source, cls.prefix = cls.fetch(), cls.scratch / cls.prefix_name
        cls.output = make(source, "install", "python-if-supported", f"PREFIX={cls.prefix}",
                          *cls.flags)
        staging = [f"DESTDIR={cls.scratch}/stage", "PREFIX=/usr"]
        make(source, "install", *staging)
        cls.staged = files_in(cls.scratch / "stage/usr")
        cls.staged_flags = (cls.scratch / "stage/usr/lib/pkgconfig/libhprof.pc").read_text()
        make(source, "uninstall", *staging)
        shutil.rmtree(source)

    def pkg_config(self, *words):
        environment = dict(ENVIRONMENT, PKG_CONFIG_PATH=str(self.prefix / "lib/pkgconfig"))
        return shlex.split(run("pkg-config", *words, env=environment).stdout)

    def test_the_build_gives_no_warning(self):
        self.assertEqual(self.output.stderr, "")

    def test_the_example_builds_and_the_tools_read_its_dump(self):
        program, dump = self.scratch / "minimal", self.scratch / "minimal.hprof"
        for package, shared in ("libhprof", True), ("libhprof-writer", False):
            run("cc", *STRICT, EXAMPLE, *self.pkg_config("--cflags", "--libs", package),
                "-o", program)
            self.assertEqual("libhprof.so.0" in run("readelf", "-d", program).stdout, shared)
            dump.write_bytes(run(program, encoding=None, env=ENVIRONMENT).stdout)
            table = run(self.prefix / "bin/hprof-stat", "histogram", "--format=csv", dump).stdout
            self.assertIn("\nNode,2,32,recorded", table)
        self.assertIn("INSTANCE_DUMP", run(self.prefix / "bin/hprof-dump", "print", dump).stdout)

    def test_the_extension_and_the_tool_answer_a_query(self):
        dump, query = self.scratch / "tiny.hprof", "select count(*) from Node"
        dump.write_bytes(sketch.tiny().whole())
        outside = {"cwd": self.scratch, "env": ENVIRONMENT}
        done = run("sqlite3", "-init", os.devnull, ":memory:",
                   f'.load "{self.prefix}/lib/libhprof-sqlite"', f"select hprof_open('{dump}')",
                   query, **outside)
        self.assertEqual(done.stdout.split()[-1], "2")
        done = run(self.prefix / "bin/hprof-stat", "sql", dump, query, "--format=csv", **outside)
        self.assertEqual(done.stdout.split()[-1], "2")

    def test_destdir_stages_the_same_files_and_uninstall_takes_them_away(self):
        self.assertEqual(self.staged, files_in(self.prefix))
        self.assertIn("share/bash-completion/completions/hprof-dump", self.staged)
        self.assertNotRegex(self.staged_flags, "stage|rpath")
        self.assertEqual(files_in(self.scratch / "stage"), [])


class FromGit(Installed, tools.TestCase):
    prefix_name, flags = "prefix", ["CC=clang", "CFLAGS=-O0"]

    @classmethod
    def fetch(cls):
        if not (ROOT / ".git").exists():
            raise unittest.SkipTest("these sources are no git checkout")
        run("git", "clone", "-q", ROOT.as_uri(), cls.scratch / "clone")
        return cls.scratch / "clone"


class FromDist(Installed, tools.TestCase):
    prefix_name, flags = "my programs", ["CC=gcc", "CFLAGS=-O2"]

    @classmethod
    def fetch(cls):
        make(ROOT, "dist", f"BUILD={cls.scratch}")
        archive, = cls.scratch.glob("libhprof-*.tar.gz")
        run("tar", "-xf", archive, "-C", cls.scratch)
        return cls.scratch / archive.name.removesuffix(".tar.gz")

    def exported(self):
        lines = run("nm", "-D", "--defined-only", self.prefix / "lib/libhprof.so").stdout
        return set(re.findall(r" [A-Z] (\w+)@", lines))

    def test_each_header_compiles_alone_as_c_and_cpp(self):
        headers, flags = files_in(self.prefix / "include"), self.pkg_config("--cflags", "libhprof")
        self.assertIn("hprof/writer/raw.h", headers)
        units = [self.scratch / f"unit{number}" for number in range(len(headers))]
        for unit, header in zip(units, headers):
            unit.write_text(f"#include <{header}>\n")
        for compiler in "gcc", "clang":
            for language, standard in ("c", "c11"), ("c++", "c++11"):
                run(compiler, "-x", language, f"-std={standard}", "-pedantic", *STRICT, *flags,
                    "-fsyntax-only", *units)

    def test_the_library_exports_what_the_headers_declare(self):
        text = "".join(path.read_text() for path in (self.prefix / "include").rglob("*.h"))
        self.assertEqual(self.exported(), set(re.findall(r"^HPROF_API [^(]*?(\w+)\(", text, re.M)))

    def test_man_finds_every_function(self):
        names, folder = sorted(self.exported()), self.prefix / "share/man"
        self.assertIn("hprof_writer_open", names)
        self.assertEqual([name for name in names if not (folder / f"man3/{name}.3").exists()], [])
        run("man", "-M", folder, "-w", "hprof-stat", "hprof-dump", "hprof.5", *names)

    def test_the_manual_quotes_the_example(self):
        page = (self.prefix / "share/man/man3/hprof_writer.3").read_text()
        self.assertIn(EXAMPLE.read_text(), page.replace("\\&", "").replace("\\-", "-"))
