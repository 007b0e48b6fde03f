"""Checks which symbols libhprof-writer.a needs from the program that links it."""
import unittest

from support.tools import BUILD, run

# Each is safe in a signal handler, and none allocates.
HARMLESS = {"clock_gettime", "poll", "write", "strerrordesc_np", "__errno_location",
            "memcmp", "bcmp", "memcpy", "memmove", "memset", "strcmp", "strcspn", "strlen"}
FROM_THE_COMPILER = {"_GLOBAL_OFFSET_TABLE_", "__cpu_model", "__popcountdi2", "__stack_chk_fail",
                     "__memcpy_chk", "__memmove_chk", "__memset_chk", "__poll_chk"}


def symbols(*options):
    lines = run("nm", "--portability", *options, BUILD / "libhprof-writer.a").stdout.splitlines()
    return dict(line.split()[:2] for line in lines if not line.endswith(":"))


class Archive(unittest.TestCase):
    def test_it_refers_to_no_allocator_lock_or_seek(self):
        wanted = symbols("--undefined-only").keys() - symbols("--defined-only").keys()
        self.assertIn("write", wanted)
        self.assertEqual({name for name in wanted if not name.startswith("__aarch64_")}
                         - HARMLESS - FROM_THE_COMPILER, set())

    def test_its_names_stay_clear_of_the_runtimes(self):
        names = symbols("--defined-only", "--extern-only")
        self.assertIn("hprof_writer_open", names)
        self.assertEqual([name for name in names if not name.startswith(("hp_", "hprof_"))], [])

    def test_it_has_no_variables(self):
        self.assertEqual([name for name, kind in symbols().items() if kind in "bBC"], [])
