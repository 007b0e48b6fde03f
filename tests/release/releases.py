"""What the tests of this folder and record.py share: the recorded releases and their symbols."""
import os
import re

from support.tools import BUILD, FIXTURES, ROOT, run

HEADERS = ROOT / "libhprof/include"
CLIENT = ROOT / "tests/release/client.c"
RELEASES = sorted((FIXTURES / "releases").iterdir(),
                  key=lambda folder: [int(part) for part in folder.name.split(".")])


def exported_symbols(library=BUILD / "libhprof.so"):
    """Maps each symbol that the library exports to its version node, or to "" if it has none."""
    lines = run("nm", "-D", "--defined-only", library).stdout
    return dict(re.findall(r"^\w+ [B-Z] (\w+)@*(\S*)$", lines, re.MULTILINE))


def recorded_symbols(release):
    """Maps each symbol that a release exported to its version node."""
    return dict(line.split() for line in (release / "symbols.txt").read_text().splitlines())


def build_client(program, headers, library_folder):
    run("cc", "-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{headers}", CLIENT,
        f"-L{library_folder}", "-lhprof", "-o", program)


def run_client(program, dump):
    """Runs the client against the shared library of this build, and returns what it prints."""
    return run(program, dump, env=dict(os.environ, LD_LIBRARY_PATH=str(BUILD))).stdout
