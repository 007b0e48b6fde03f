"""Joins the writer's sources into hprof_writer.c and its public headers into hprof_writer.h.

usage: amalgamate.py FOLDER SOURCE...
"""
import re
import sys
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[1]
PUBLIC = LIBRARY / "include"
HEADERS = [PUBLIC / "hprof/writer.h", PUBLIC / "hprof/writer/raw.h"]
BANNER = """\
/*
 * The HPROF writer of libhprof, which needs only a C11 compiler and libc. hprof_writer(3) describes
 * it. `make amalgamation` generated this file, so change libhprof's sources instead.
 */
"""
PRELUDE = """\
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "hprof_writer.h"

/* The headers below have inline functions that only the rest of libhprof calls. */
#pragma GCC diagnostic ignored "-Wunused-function"
"""


def expand(path: Path, seen: set[Path]) -> str:
    """Returns the file with each of our own headers in the place of its first include."""
    if path in seen:
        return ""
    seen.add(path)

    def replace(include: re.Match[str]) -> str:
        header = (LIBRARY if include[1] == '"' else PUBLIC) / include[2]
        return expand(header, seen) if header.is_file() else include[0]

    text = re.sub(r'^#include (["<])(.+)[">]\n', replace, path.read_text(), flags=re.MULTILINE)
    return f"\n/* ---- {path.relative_to(LIBRARY)} ---- */\n{text}"


def main(folder: str, *sources: str) -> None:
    seen: set[Path] = set()
    header = "".join(expand(path, seen) for path in HEADERS)
    body = "".join(expand(Path(source).resolve(), seen) for source in sources)
    Path(folder, "hprof_writer.h").write_text(BANNER + header)
    Path(folder, "hprof_writer.c").write_text(BANNER + PRELUDE + body)


if __name__ == "__main__":
    main(*sys.argv[1:])
