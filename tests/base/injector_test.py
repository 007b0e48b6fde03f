"""The fault injector is absent from what is released."""
import os

from support.answers import BytesCase
from support.sketch import tiny
from support.tools import BUILD, run


class InjectorTest(BytesCase):
    def test_only_the_sanitized_build_has_it(self):
        def has_injector(path):
            return "hp_fault" in run("nm", path).stdout or b"HPROF_FAULT" in path.read_bytes()

        self.assertTrue(has_injector(BUILD / "asan/libhprof.a"))
        for name in "libhprof.a", "libhprof-writer.a", "libhprof.so", "hprof-stat", "hprof-dump":
            self.assertFalse(has_injector(BUILD / name), name)
        self.ask("histogram", tiny(), env={**os.environ, "HPROF_FAULT_AT": "1"})
