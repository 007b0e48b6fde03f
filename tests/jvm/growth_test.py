"""owners, diff --by owner, report and a captured series, on the leaks of fixtures/Growth.java."""
import re
import struct
import unittest
from pathlib import Path

from support import browser, jvm, sketch, tools
from support.records import INT, OBJECT
from support.tools import rows, run, stat, tables

JARS = [Path("/usr/share/java", name) for name in ("caffeine.jar", "guava.jar")]
HOUR_MS, START_MS, TIMESTAMP_OFFSET = 3_600_000, 1_700_000_000_000, 23
# The entries that each leak gains in a round. A string builder has none.
LEAKS = {"Growth.SEEN": 4000, "thread-local Growth.TRAIL": 1500, "Growth.journal": 1000,
         "Growth.CAFFEINE": 700, "Growth.GUAVA": 600, "Growth.PENDING": 500, "Growth.ROUTES": 400,
         "Growth.RARE": 30, "Growth.LOG": None}


def suspects(answer):
    return {row["owner"]: row["entries_delta"] for row in answer["growth"] if row["suspect"]}


def leaked(rounds):
    return {name: entries and entries * rounds for name, entries in LEAKS.items()}


def notes(answer):
    return [note["text"] for note in answer["notes"]]


class Growth(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if not all(jar.exists() for jar in JARS):
            raise unittest.SkipTest("libcaffeine-java or libguava-java is missing")
        jars = ":".join(map(str, JARS))
        jvm.compile_workload(17, "Growth.java", cls.scratch, ["-cp", jars])
        for arguments in ("a", 1, 4, 3), ("restarted", 1, 3):
            run(jvm.jdk(17) / "bin/java", jvm.QUICK_START, "-Xmx128m", "-XX:+UseG1GC", "-cp",
                f"{jars}:.", "Growth", *arguments, cwd=cls.scratch)
        cls.series = [cls.scratch / f"a{number}.hprof" for number in (1, 2, 3, 4)]
        cls.healthy = [cls.scratch / f"ahealthy{number}.hprof" for number in (1, 2, 3)]
        cls.restarted = [cls.scratch / f"restarted{number}.hprof" for number in (1, 2, 3)]
        for hour, path in enumerate([*cls.series, *cls.healthy, *cls.restarted]):
            with open(path, "r+b") as file:
                file.seek(TIMESTAMP_OFFSET)
                file.write(struct.pack(">Q", START_MS + hour * HOUR_MS))
        cls.answer = tables("diff", *cls.series, "--by", "owner")
        cls.owners = {row["owner"]: row for row in cls.answer["growth"]}

    def details(self, table, owner):
        return [row for row in self.answer[table] if row["owner"] == owner]

    def test_the_leaks_are_the_only_suspects(self):
        self.assertEqual(suspects(self.answer), leaked(3))
        self.assertEqual(self.answer["growth"][0]["owner"], "Growth.SEEN")
        self.assertNotIn("Growth.STEADY", self.owners)
        self.assertIn("threadLocals", self.owners["thread-local Growth.TRAIL"]["path"])

    def test_a_warming_cache_ranks_below_smaller_leaks(self):
        warming = self.owners["Growth.WARMING"]
        self.assertEqual(warming["trend"], "levelling-off")
        self.assertGreater(warming["bytes_delta"], self.owners["Growth.SEEN"]["bytes_delta"])
        self.assertGreaterEqual(self.answer["growth"].index(warming), len(LEAKS))

    def test_contents_and_keys(self):
        gained = {row["class"]: row["count_delta"]
                  for row in self.details("contents", "Growth.journal")}
        self.assertEqual(gained, dict.fromkeys(
            ["byte[]", "Growth$Event", "Growth$Event$$Lambda"], 3000))
        for owner in "Growth.SEEN", "Growth.CAFFEINE", "Growth.GUAVA":
            self.assertRegex("".join(row["key"] for row in self.details("new_keys", owner)),
                             r'^("(/orders/|user |cart )[234]/\d+"){3}$')
        for owner, key in {"Growth.PENDING": r"0{8}-0000-000[234]-0000-[0-9a-f]{12}",
                           "Growth.ROUTES": r'Growth\$Route\{(?=.*url="/item/\d+")'
                                            r'(?=.*round=[234]).*\}'}.items():
            self.assertRegex(self.details("new_keys", owner)[0]["key"], f"^{key}$")
        hidden = stat("diff", *self.series[:2], "--by", "owner", "--no-values").stdout
        self.assertNotIn("/orders/", hidden)

    def test_rate_and_time_until_full(self):
        row, used = self.owners["Growth.SEEN"], self.answer["dumps"][-1]["bytes"]
        self.assertEqual(row["bytes_per_hour"], row["bytes_delta"] // 3)
        self.assertAlmostEqual(row["seconds_until_full"],
                               ((128 << 20) - used) / row["bytes_delta"] * 3 * 3600, delta=1)

    def test_across_a_restart(self):
        answer = tables("diff", self.series[0], self.restarted[2], "--by", "owner")
        expected = {**leaked(2), "Growth.WARMING": 3800}
        del expected["Growth.RARE"]  # Two dumps cannot tell so few entries from chance.
        self.assertEqual(suspects(answer), expected)
        self.assertNotIn("Warning", str(answer["notes"]))

    def test_a_restart_in_the_middle_hides_no_leak(self):
        self.assertNotIn("restarted", str(notes(self.answer)))
        rate = self.owners["Growth.SEEN"]["bytes_per_hour"]
        for count, rounds in (1, 3), (2, 1), (3, 2):
            with self.subTest(dumps_after_the_restart=count):
                answer = tables("diff", *self.series, *self.restarted[:count], "--by", "owner")
                self.assertIn("restarted between a4.hprof and restarted1.hprof", notes(answer)[0])
                found = suspects(answer)
                self.assertLessEqual(found.items(), leaked(rounds).items())
                self.assertLessEqual(set(LEAKS) - set(found), {"Growth.RARE"})
                first = answer["growth"][0]
                self.assertEqual((first["owner"], first["trend"]), ("Growth.SEEN", "growing"))
                self.assertEqual(first["bytes_new"] - first["bytes_old"], first["bytes_delta"])
                self.assertAlmostEqual(first["bytes_per_hour"], rate, delta=rate / 10)

    def test_a_healthy_series_has_no_finding(self):
        answer = tables("diff", *self.healthy, "--by", "owner", "--budget", "100K")
        self.assertEqual(answer["growth"], [])
        self.assertEqual(notes(answer), ["No owner keeps growing."])

    def test_dumps_out_of_order(self):
        answer = tables("diff", *(self.series[i] for i in (0, 2, 1, 3)), "--by", "owner")
        self.assertEqual(answer["growth"], self.answer["growth"])
        self.assertIn("a2.hprof is 60.0 minutes older than a3.hprof", answer["notes"][0]["text"])

    def test_plain_diff_and_budgets_name_the_owner(self):
        done = stat("diff", *self.series[2:], "--budget", "1K", status=4)
        self.assertRegex(done.stdout, r"(?s)\+4,000  Growth.SEEN\n.*--by owner\n$")
        self.assertIn("grew most is Growth.SEEN", done.stderr)
        done = stat("diff", *self.series[2:], "--by", "owner", "--budget", "400K", status=4)
        self.assertEqual(re.findall(r"over budget: (\S+)", done.stderr), ["Growth.SEEN"])

    def test_owners_of_a_class_and_of_waste(self):
        self.assertEqual([(row["owner"], row["count"])
                          for row in rows("owners", self.series[3], "--class", "Growth$Event")],
                         [("Growth.journal", "4000")])
        self.assertEqual(rows("waste", self.series[3])[0]["owner"], "Growth.WARMING")

    def test_the_report_opens_with_growth(self):
        stat("report", *self.series, "-o", self.scratch / "page.html")
        with browser.page() as page:
            page.load(self.scratch / "page.html")
            self.assertEqual(page.texts("h1, h2")[:2], ["a4.hprof", "Growth"])
            self.assertEqual(page.texts(".chart li .name")[0], "Growth.SEEN")
            self.assertEqual(len(page.texts(".series-0 circle")), len(self.series))
            self.assertEqual(page.complaints(), [])

    def test_a_captured_series_of_another_program(self):
        with jvm.running(17, "Shop.java", ["-Xmx64m", "-XX:+UseSerialGC"], ["100"]) as shop:
            words = ["capture", shop.pid, "-o", self.scratch / "shop.hprof", "--count", 2]
            tools.dump(*words, status=2)
            self.assertIn("diff --by owner", tools.dump(*words, "--interval", "0.1s").stderr)
            self.assertIn("shop-1.hprof exists",
                          tools.dump(*words, "--interval", "1h", status=1).stderr)
        captured = sorted(self.scratch.glob("shop-?.hprof"))
        self.assertTrue(any("lastEntryTime" in row["name"]
                            for row in tables("diff", *captured)["counters"]))
        self.assertNotRegex(stat("diff", *captured, "--limit", 0).stdout,
                            "lastEntryTime|applicationTime")
        self.assertIn("different programs: a1.hprof ran Growth, and shop-2.hprof ran Shop",
                      stat("diff", self.series[0], captured[1], "--by", "owner").stdout)


class Signals(tools.TestCase):
    def test_objects_that_await_finalization_count_only_in_bulk(self):
        for step, expected in (100_000, []), (1_000_000, ["java.lang.ref.Finalizer.unfinalized"]):
            paths = [self.scratch / f"{number}.hprof" for number in range(3)]
            for number, path in enumerate(paths):
                heap = sketch.tiny()
                heap.declare("java/lang/ref/Finalizer", statics=[
                    ("unfinalized", OBJECT, heap.primitives(bytes(number * step)))])
                path.write_bytes(heap.whole())
            self.assertEqual(list(suspects(tables("diff", *paths, "--by", "owner"))), expected)

    def test_new_keys_come_from_further_down_where_the_owner_has_none(self):
        paths = [self.scratch / f"nested{number}.hprof" for number in range(3)]
        for path, tenants, events in zip(paths, ([], [], ["new"]), ([], ["login"], ["login"])):
            heap = sketch.tiny()
            heap.declare("java/util/ArrayList", elementData=OBJECT, size=INT)
            heap.declare("Tenant", history=OBJECT)

            def listed(ids):
                return heap.new("java/util/ArrayList", elementData=heap.array(*ids), size=len(ids))

            members = [heap.new("Tenant", history=listed([*map(heap.text, ["old", *events])]))
                       for _ in range(50)]
            heap.declare("App", statics=[
                ("TENANTS", OBJECT, listed([*members, *map(heap.text, tenants)]))])
            path.write_bytes(heap.whole())
        for path, key in zip(paths[1:], ('"login"', '"new"')):
            self.assertEqual(tables("diff", paths[0], path, "--by", "owner")["new_keys"],
                             [{"owner": "App.TENANTS", "key": key}])

    def test_each_jdk_shows_a_restart_and_nothing_else_does(self):
        for version in 8, 11, 25:
            with self.subTest(version):
                paths = [self.scratch / f"jdk{version}-{number}.hprof" for number in range(3)]
                for run_paths in paths[:2], paths[2:]:
                    with jvm.running(version, "Secrets.java", ["-Xmx32m"]) as vm:
                        for path in run_paths:
                            vm.jcmd("GC.heap_dump", path)
                said = str(notes(tables("diff", *paths, "--by", "owner")))
                self.assertEqual(re.findall(r"restarted between (\S+)", said), [paths[1].name])
