"""Compares the version script with the headers, the built library and each recorded release."""
import re
import unittest

from release.releases import HEADERS, RELEASES, exported_symbols, recorded_symbols
from support.tools import ROOT

SCRIPT = (ROOT / "libhprof/libhprof.map").read_text()


def without_comments(text):
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def declared_functions():
    text = without_comments("".join(path.read_text() for path in HEADERS.rglob("*.h")))
    return set(re.findall(r"^HPROF_API\s[^(;]*?(\w+)\(", text, re.MULTILINE))


def listed_symbols(script):
    """Returns a (name, node) pair for each global entry of a version script."""
    nodes = re.findall(r"(\S+)\s*\{(.*?)\}", without_comments(script), re.DOTALL)
    return [(name, node) for node, body in nodes
            for name in re.findall(r"([^\s;:]+)\s*;", body.split("local:")[0])]


def problems(script, declared, exported):
    pairs = listed_symbols(script)
    listed = dict(pairs)
    found = [f"{name} is listed twice" for name in listed
             if sum(other == name for other, _ in pairs) > 1]
    found += [f"{name} is declared but not listed" for name in declared - listed.keys()]
    found += [f"{name} is listed but not declared" for name in listed.keys() - declared]
    found += [f"{name} is exported but not listed" for name in exported.keys() - listed.keys()]
    found += [f"{name} is not exported under {node}" for name, node in pairs
              if exported.get(name) != node]
    for release in RELEASES:
        recorded = recorded_symbols(release)
        frozen = {(name, node) for name, node in pairs if node in recorded.values()}
        found += [f"{name} was not in the released {node}"
                  for name, node in frozen - recorded.items()]
        found += [f"{name} has left the released {node}"
                  for name, node in recorded.items() - frozen]
    return sorted(found)


class Symbols(unittest.TestCase):
    maxDiff = None

    def test_the_script_agrees_with_the_headers_the_library_and_the_releases(self):
        self.assertEqual(problems(SCRIPT, declared_functions(), exported_symbols()), [])

    def test_the_last_node_is_named_after_this_version(self):
        version = re.search(r'HPROF_VERSION "(\d+\.\d+)', (HEADERS / "hprof/base.h").read_text())
        nodes = re.findall(r"(\S+)\s*\{", without_comments(SCRIPT))
        self.assertEqual(nodes[-1], f"LIBHPROF_{version[1]}")

    def test_each_mistake_would_be_noticed(self):
        declared, exported = declared_functions(), exported_symbols()
        self.assertIn("hprof_new is declared but not listed",
                      problems(SCRIPT, declared | {"hprof_new"}, exported))
        lacking = {name: node for name, node in exported.items() if name != "hprof_version"}
        self.assertIn("hprof_version is not exported under LIBHPROF_0.1",
                      problems(SCRIPT, declared, lacking))
        for entries, problem in [
                ("hprof_version; hprof_new;", "hprof_new was not in the released LIBHPROF_0.1"),
                ("hprof_version; hprof_version;", "hprof_version is listed twice"),
                ("hprof_*;", "hprof_* is listed but not declared"),
                ("", "hprof_version has left the released LIBHPROF_0.1")]:
            script = SCRIPT.replace("hprof_version;", entries)
            self.assertIn(problem, problems(script, declared, exported))
