"""The benchmarks' command lines, and the index folder that they share."""
import shutil
from pathlib import Path

from dumps import FOLDER
from measure import Command
from support.tools import BUILD, rows

INDEX = FOLDER / "index"


def stat(*arguments: str | Path) -> Command:
    return [BUILD / "hprof-stat", *arguments, "--index-dir", INDEX]


def forget_index(name: str = "") -> None:
    """Removes the index, unless the run of this name is one of the later ones that use it."""
    if not name.startswith("later"):
        shutil.rmtree(INDEX, ignore_errors=True)


def index_bytes() -> int:
    return sum(path.stat().st_size for path in INDEX.rglob("*") if path.is_file())


def count_objects(dump: Path) -> int:
    return sum(int(row["count"]) for row in rows("histogram", dump, "--no-index"))
