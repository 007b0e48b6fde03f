"""What bash offers for a command line."""
from support import tools

SCRIPT = tools.ROOT / "tools/completion/hprof-stat.bash"
# Calls the registered function as bash does, with the last word being completed.
DRIVER = r'''
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
read -r _ _ function _ < <(complete -p "${1##*/}")
"$function" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
for word in "${COMPREPLY[@]}"; do echo "$word"; done
'''


class Completion(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.scratch / "my app.hprof").touch()
        (cls.scratch / "my index").mkdir()

    def offers(self, tool, *words):
        done = tools.run("bash", "-c", DRIVER, "bash", SCRIPT, tools.BUILD / tool, *words,
                         cwd=self.scratch)
        self.assertEqual(done.stderr, "")
        return sorted(done.stdout.splitlines())

    def test_commands(self):
        self.assertEqual(self.offers("hprof-stat", "h"), ["histogram"])
        self.assertEqual(self.offers("hprof-stat", "--format", "csv", "ob"), ["objects"])
        self.assertEqual(self.offers("hprof-dump", ""), ["capture", "print", "rewrite"])

    def test_options_are_those_of_the_command(self):
        self.assertEqual(self.offers("hprof-stat", "histogram", "--ret"), ["--retained"])
        self.assertEqual(self.offers("hprof-stat", "find", "--ig"), ["--ignore-case"])
        self.assertEqual(self.offers("hprof-stat", "objects", "--ret"), [])
        self.assertEqual(self.offers("hprof-stat", "--for"), ["--format"])
        self.assertIn("--redact", self.offers("hprof-dump", "rewrite", "-"))

    def test_values(self):
        self.assertEqual(self.offers("hprof-stat", "objects", "--edges", ""), ["gc", "mat"])
        self.assertEqual(self.offers("hprof-stat", "objects", "--format", "=", "j"), ["json"])
        self.assertEqual(self.offers("hprof-stat", "objects", "--limit", ""), [])
        self.assertEqual(self.offers("hprof-stat", "objects", "--index-dir", ""), ["my index"])
        self.assertEqual(self.offers("hprof-stat", "find", "--mapping", "my a"), ["my app.hprof"])

    def test_files(self):
        self.assertEqual(self.offers("hprof-stat", "my a"), ["my app.hprof"])
        self.assertEqual(self.offers("hprof-stat", "histogram", ""), ["my app.hprof", "my index"])
        self.assertEqual(self.offers("hprof-dump", "capture", "-o", "my a"), ["my app.hprof"])
