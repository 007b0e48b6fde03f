"""Records a release for the tests of this folder. A recorded release is never changed.

usage: record.py VERSION
"""
import gzip
import platform
import shutil
import sys

from release.releases import HEADERS, build_client, exported_symbols, run_client
from support.tools import BUILD, FIXTURES, run, stat

QUESTIONS = ["histogram --retained", "objects", "objects --edges mat", "path 0x10240",
             "retained --class shop.Order", "show 0x1040", "show 0x10100", "threads", "references",
             "layout --class shop.Order", "layout --class shop.Z?hler", "native", "counters"]

folder = FIXTURES / "releases" / sys.argv[1]
folder.mkdir(parents=True)
dump = folder / "sample.hprof"
dump.write_bytes(run(BUILD / "sample", encoding=None).stdout)
(folder / "answers.txt").write_text("".join(
    f"$ {question}\n"
    + stat(question.split()[0], dump, *question.split()[1:], "--format=csv", "--limit=0").stdout
    for question in QUESTIONS), "utf-8")
interface = run("abidw", "--headers-dir", HEADERS, "--drop-private-types",
                "--exported-interfaces-only", "--no-corpus-path", "--no-comp-dir-path",
                "--short-locs", BUILD / "libhprof.so", encoding=None).stdout
(folder / f"{platform.machine()}.abi.gz").write_bytes(gzip.compress(interface, mtime=0))
shutil.copytree(HEADERS, folder / "include")
(folder / "symbols.txt").write_text(
    "".join(f"{name} {node}\n" for name, node in sorted(exported_symbols().items())))
build_client(BUILD / "client", HEADERS, BUILD)
(folder / "client.txt").write_text(run_client(BUILD / "client", dump), "utf-8")
