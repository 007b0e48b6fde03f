"""Checks that the sources depend on each other in one direction only.

A folder of the library may use only the folders listed before it in LAYERS, and the tools and the
examples only the public headers. No two modules, each a .c file with its .h, may depend on each
other, whether by an include or by a symbol. The symbols are read from the built objects.

usage: layers.py BUILD_FOLDER
"""
import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["include", "base", "layout", "writer", "reader", "store", "graph", "model", "load",
          "index", "java", "analysis", "rewrite", "examples"]
Graph = dict[Path, set[Path]]


def module_of(path: Path) -> Path:
    return path.with_suffix("")


def includes(path: Path) -> Iterator[Path]:
    for mark, name in re.findall(r'^#include (["<])(.+)[">]', path.read_text(), re.MULTILINE):
        folders = [path.parent] if mark == '"' else []
        folders += [Path("libhprof"), Path("libhprof/include"), Path("tools")]
        yield from [folder / name for folder in folders if (folder / name).is_file()][:1]


def program_of(module: Path) -> Path:
    """Each tool has symbols of its own, such as main, and all else is shared."""
    return Path(*module.parts[:2]) if module.parts[1].startswith("hprof-") else Path()


def add_symbols(graph: Graph, sources: list[Path], build: Path) -> None:
    defined: dict[tuple[Path, str], Path] = {}
    used: list[tuple[Path, str]] = []
    for source in sources:
        module = module_of(source)
        listing = subprocess.check_output(["nm", "-Pg", build / "obj" / f"{module}.o"], text=True)
        for name, kind, *_ in map(str.split, listing.splitlines()):
            if kind == "U":
                used.append((module, name))
            else:
                defined[program_of(module), name] = module
    for module, name in used:
        owner = defined.get((program_of(module), name)) or defined.get((Path(), name))
        if owner and (owner.parts[0] == module.parts[0] or not name.startswith("hprof_")):
            graph[module].add(owner)


def may_use(user: Path, used: Path) -> bool:
    if used.parts[0] == "tools":
        return user.parts[0] == "tools" and used.parts[1] in (user.parts[1], "common")
    if user.parts[0] == "tools" or user.parts[1] == "examples":
        return used.parts[1] in ("include", user.parts[1])
    return LAYERS.index(used.parts[1]) <= LAYERS.index(user.parts[1])


def cycles(graph: Graph) -> Iterator[str]:
    """Takes one edge out of each cycle that it reports, so that it finds the others too."""
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            cycle: list[Path] = error.args[1][::-1]
            graph[cycle[0]].discard(cycle[1])
            yield "these depend on each other: " + " -> ".join(map(str, cycle))


def folder_graph(graph: Graph) -> Graph:
    """The dependencies between folders, where neither lies inside the other."""
    folders: Graph = defaultdict(set)
    for user, targets in graph.items():
        for a, b in ((user.parent, used.parent) for used in targets):
            if not a.is_relative_to(b) and not b.is_relative_to(a):
                folders[a].add(b)
    return folders


def main() -> int:
    files = sorted(path for top in ("libhprof", "tools") for path in Path(top).rglob("*.[ch]"))
    faults = [f"{path} is in no known folder" for path in files
              if path.parts[0] == "libhprof" and path.parts[1] not in LAYERS]
    if faults:
        sys.exit("\n".join(faults))
    graph: Graph = defaultdict(set)
    for path in files:
        graph[module_of(path)].update(map(module_of, includes(path)))
    add_symbols(graph, [path for path in files if path.suffix == ".c"
                        and "examples" not in path.parts], Path(sys.argv[1]))
    for module, targets in graph.items():
        targets.discard(module)
        faults += [f"{module} may not use {used}" for used in targets if not may_use(module, used)]
    faults += [*cycles(folder_graph(graph)), *cycles(graph)]
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
