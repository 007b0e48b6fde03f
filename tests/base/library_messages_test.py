"""The library names no command or option of the tools, and the tools add that advice themselves."""
import gzip
import re

from support import sketch
from support.answers import BytesCase
from support.tools import BUILD, dump, run, stat


class LibraryMessages(BytesCase):
    def test_no_string_in_the_library_names_an_option_or_a_tool(self):
        strings = run("readelf", "--string-dump=.rodata", BUILD / "libhprof.so",
                      errors="replace").stdout.splitlines()
        self.assertTrue([text for text in strings if "not an HPROF dump" in text])
        # Only the JDK's own program can make a dump from a core file, so its usage is quoted.
        ours = [text.replace("jhsdb jmap --binaryheap --exe JAVA --core FILE", "")
                for text in strings]
        named = [text for text in ours if re.search(r"--[a-z]{2}|hprof-(stat|dump)", text)]
        self.assertEqual(named, [])

    def test_an_unusable_folder_suggests_another(self):
        packed = self.scratch / "dump.gz"
        packed.write_bytes(gzip.compress(sketch.jvm().whole()))
        folder = packed / "below a file"
        self.assertIn("--index-dir", stat("histogram", packed, "--index-dir", folder,
                                          status=1).stderr)
        self.assertIn("--index-dir", dump("print", packed, "--index-dir", folder, status=1).stderr)
        spilled = stat("objects", self.save(sketch.jvm()), "--index-dir", folder, "--memory", 1,
                       status=1)
        self.assertRegex(spilled.stderr, "--index-dir.*--memory")

    def test_a_missing_dump_suggests_no_option(self):
        self.assertNotIn("--", stat("histogram", self.scratch / "missing", status=1).stderr)

    def test_another_kind_of_file_suggests_a_capture(self):
        for data in b"FLR\0" + bytes(100), b"plain text" * 10:
            self.assertIn("hprof-dump capture", self.refusal(data))

    def test_verify_names_the_command_that_repairs(self):
        heap = sketch.jvm()
        self.assertNotIn("rewrite", stat("verify", self.save(heap)).stdout)
        heap.version = "1.0.3"
        self.assertIn("hprof-dump rewrite", stat("verify", self.save(heap)).stdout)
