"""Compares our histogram with the JVM's own.

The JVM runs on between the dump and its histogram, so counts may drift a little: then a class is
compared by its bytes per instance, and an array class not at all. java.lang.Class is left out,
because the JVM also counts archived mirrors that it does not dump. It dumps GC fillers as int[].
"""
import collections
import re

from support import jvm, tools

LETTERS = dict(zip("ZCFDBSIJ", "boolean char float double byte short int long".split()))
DRIFT = 8
LEAST_PERCENT_COMPARED = 98
DUMP_ATTEMPTS = 5
# Serial leaves garbage in place as fillers, which the next collection may remove.
SERIAL = ["-XX:+UseSerialGC", "-XX:MarkSweepAlwaysCompactCount=1"]


def plain(name):
    """Returns one spelling for the names that a dump and a histogram give to a class."""
    # A hidden class ends in "+0x..." in a dump and in "/0x..." in a histogram.
    name = re.sub(r"[/+](0x[0-9a-f]+|\d+)", r"/\1", name)
    # Dumps of JDK 8 and 11 omit a lambda's suffix. Its number identifies it without that.
    name = re.sub(r"(\$\$Lambda\$\d+)/\w+", r"\1", name)
    depth = len(name) - len(name.lstrip("["))
    if depth:
        name = LETTERS.get(name[depth:]) or name[depth + 1:-1]
    return "int[]" if "jdk.internal.vm.Filler" in name and (depth or "Array" in name) \
        else name + "[]" * depth


def totals(rows):
    sums = collections.defaultdict(lambda: (0, 0))
    for count, size, name in rows:
        before = sums[plain(name)]
        sums[plain(name)] = (before[0] + int(count), before[1] + int(size))
    return sums


def theirs(histogram):
    """Count and bytes by class, from the text of GC.class_histogram."""
    return totals(re.findall(r"^\s*\d+:\s+(\d+)\s+(\d+)\s+(\S+)", histogram, re.MULTILINE))


def ours(dump, *options):
    return totals((row["count"], row["shallow"], row["class"])
                  for row in tools.rows("histogram", dump, *options))


def dump_at_rest(running, dump):
    """Dumps the heap between two histograms that agree, and returns the second.

    Under ZGC a dump can hold garbage that is gone by the next histogram. Only the JVM's own
    histograms decide whether the dump is taken again, so this cannot hide a wrong size.
    """
    running.jcmd("GC.class_histogram")  # This gives cleaners a chance to run.
    after = running.jcmd("GC.class_histogram")
    for _ in range(DUMP_ATTEMPTS):
        dump.unlink(missing_ok=True)
        running.jcmd("GC.heap_dump", dump)
        before, after = after, running.jcmd("GC.class_histogram")
        old, new = theirs(before), theirs(after)
        if all(abs(old[name][0] - new[name][0]) <= DRIFT for name in {*old, *new}):
            return after
    raise AssertionError(f"the heap changed during each of {DUMP_ATTEMPTS} dumps")


def snap(version, source, dump, flags, arguments=()):
    """Runs a workload, dumps it while it is at rest, and returns the JVM's own histogram."""
    with jvm.running(version, source, flags, arguments) as running:
        return dump_at_rest(running, dump)


def match(dump, histogram):
    """Returns the classes that were compared, those that could not be, and the differences."""
    our_rows, their_rows = ours(dump), theirs(histogram)
    compared, skipped, wrong = [], [], []
    for name in sorted({*our_rows, *their_rows} - {"java.lang.Class"}):
        (our_count, our_size), (count, size) = our_rows[name], their_rows[name]
        drifted = 0 < abs(our_count - count) <= DRIFT
        if drifted and (name.endswith("[]") or not our_count or not count):
            skipped.append(name)
            continue
        compared.append(name)
        if our_size * count != size * our_count or our_count != count and not drifted:
            wrong.append(f"{name}: {our_count} objects, {our_size} bytes; "
                         f"the JVM says {count}, {size}")
    return compared, skipped, wrong


def compare(dump, histogram):
    """Returns how many classes were compared, which must be nearly all, and the differences."""
    compared, skipped, wrong = match(dump, histogram)
    total = len(compared) + len(skipped)
    assert compared and len(compared) * 100 >= LEAST_PERCENT_COMPARED * total, \
        f"{len(skipped)} of {total} classes could not be compared: {skipped}"
    return len(compared), wrong


def assert_exact(dump, histogram, least_percent=100):
    compared, wrong = compare(dump, histogram)
    assert (compared - len(wrong)) * 100 >= least_percent * compared, \
        "\n".join([f"{len(wrong)} of {compared} classes differ:", *wrong])


def assert_ledger_adds_up(dump, *options):
    """Returns the ledger, which has the histogram's total."""
    ledger = {row["part"]: int(row["bytes"]) for row in tools.rows("layout", dump, *options)}
    total = sum(size for _, size in ours(dump, *options).values())
    assert sum(ledger.values()) == total, f"{ledger} does not add up to {total}"
    return ledger


def assert_parts_cover(dump, *options):
    """The parts of each class that has instances of one size begin at 0 and end at that size."""
    ends = collections.defaultdict(set)
    end = 0
    for row in tools.rows("layout", dump, "--class", "*", *options):
        assert int(row["offset"]) in (0, end), row
        end = int(row["offset"]) + int(row["size"])
        ends[row["class"]].add(end)
    for row in tools.rows("histogram", dump, *options):
        if not row["class"].endswith(("[]", "java.lang.Class", ".StackChunk")):
            assert int(row["shallow"]) // int(row["count"]) in ends[row["class"]], row
