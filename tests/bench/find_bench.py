"""The part `find` of bench.py: searches of the service's heap, once it has an index."""
import tempfile

from dumps import FOLDER, workload
from measure import RUNS, beside, once, verdict
from support.tools import BUILD

TARGET = 0.5  # as a multiple of md5sum
SEARCHES = {"rare text": ["java.home"], "common text": ["1"], "any case": ["-i", "JAVA.HOME"],
            "regular expression": ["-E", "[a-z]+-4242[0-9]*$"]}


def find() -> None:
    dump = workload("service 20")
    with tempfile.TemporaryDirectory(dir=FOLDER) as index:
        lines = {title: [BUILD / "hprof-stat", "find", dump, "--index-dir", index, *words]
                 for title, words in SEARCHES.items()}
        once(lines["rare text"])
        results = beside(["md5sum", dump], dict(lines), RUNS)
    print("service 20: find with an index, beside md5sum")
    for title, result in results.items():
        print(f"  {title:22}{result}{verdict(result.ratio, TARGET)}")
