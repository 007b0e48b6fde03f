"""The command lines with which the memory budget is checked, by the tests and the benchmarks."""
from pathlib import Path


def every_command(dump: Path, object_id: str, class_name: str) -> dict[str, list[str | Path]]:
    """By title. It lacks `browse`, which needs a terminal, and `report`, which writes a file."""
    plain = ("summary histogram objects owners tree leaks loaders threads references waste layout "
             "native counters properties verify")
    lines: dict[str, list[str | Path]] = {name: [name, dump] for name in plain.split()}
    lines |= {
        "first screen": [dump],
        "histogram --retained": ["histogram", dump, "--retained"],
        "tree --depth 0": ["tree", dump, "--depth", "0"],
        "tree --by package": ["tree", dump, "--by", "package"],
        "path": ["path", dump, object_id],
        "path --class": ["path", dump, "--class", class_name],
        "show": ["show", dump, object_id],
        "retained": ["retained", dump, "--class", class_name],
        "find": ["find", dump, "42"],
        "diff": ["diff", dump, dump],
        "diff --by owner": ["diff", dump, dump, "--by", "owner"],
        "sql": ["sql", dump, "select count(*), max(retained(this)) from objects"]}
    # Unlike text, JSON has no advice that repeats the options.
    options = "--format", "json", "--limit", "25"
    return {title: [*words, *options] for title, words in lines.items()}
