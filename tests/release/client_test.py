"""Runs a program that was built for each recorded release against this build's shared library."""
from release.releases import HEADERS, RELEASES, build_client, recorded_symbols, run_client
from support.tools import BUILD, TestCase, run


class OldPrograms(TestCase):
    maxDiff = None

    def import_library(self, release):
        """Builds a library of empty functions with a release's soname and symbol versions."""
        folder, symbols = self.scratch / release.name, recorded_symbols(release)
        folder.mkdir()
        (folder / "script").write_text("".join(
            f"{node} {{ {''.join(f'{name}; ' for name in symbols if symbols[name] == node)}}};\n"
            for node in sorted(set(symbols.values()))))
        run("cc", "-shared", "-fPIC", f"-Wl,-soname,libhprof.so.0,--version-script,{folder}/script",
            "-o", folder / "libhprof.so", "-xc", "-",
            input="".join(f"void {name}(void) {{}}\n" for name in symbols))
        return folder

    def assert_recorded_answers(self, program, release):
        self.assertEqual(run_client(program, release / "sample.hprof"),
                         (release / "client.txt").read_text("utf-8"))

    def test_an_old_binary_gets_the_recorded_answers(self):
        for release in RELEASES:
            program = self.scratch / "old_binary"
            build_client(program, release / "include", self.import_library(release))
            self.assertIn("hprof_heap_open@LIBHPROF_0.1", run("nm", "-D", program).stdout)
            self.assert_recorded_answers(program, release)

    def test_old_source_compiles_without_warnings_and_gets_them_too(self):
        program = self.scratch / "old_source"
        build_client(program, HEADERS, BUILD)
        self.assert_recorded_answers(program, RELEASES[-1])
