"""The part `owners` of bench.py: what it adds to the processor time of retained sizes."""
from dumps import workload
from measure import RUNS, Command, beside, verdict
from support.tools import BUILD

TARGET = 0.5  # as a multiple of md5sum


def owners() -> None:
    dump = workload("service 20")
    lines: dict[str, Command] = {name: [BUILD / "hprof-stat", name, dump, "--no-index"]
                                 for name in ("objects", "owners")}
    results = beside(["md5sum", dump], lines, RUNS)
    print("service 20: processor time with no index, " + ", ".join(
        f"{name} {result.processor_seconds:.2f} s" for name, result in results.items()))
    added = results["owners"].processor_ratio - results["objects"].processor_ratio
    print(f"  owners adds {added:.2f}x{verdict(added, TARGET)}")
