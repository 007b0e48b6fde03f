"""hprof-stat report: the file, and the page as a reader uses it in Chromium."""
import os
import re

from support import jvm, records, report, tools
from support.tools import rows, stat

MARKUP = "</script><img src=x onerror=alert(1)><!--"
SECRETS = "private-locale|customer-\\d"


class Report(report.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shop = cls.scratch / "shop.hprof"
        jvm.snap(17, "Shop.java", cls.shop, arguments=[10000, MARKUP])
        cls.open_report(cls.shop)

    def test_the_file_is_private_and_replaces_nothing_unasked(self):
        before = self.html.read_bytes()
        self.assertEqual((self.made.stdout, self.html.stat().st_mode & 0o777), ("", 0o600))
        self.assertNotIn(bytes(self.scratch), before)
        self.assertIn("--force", stat("report", self.shop, "-o", self.html, status=1).stderr)
        refused = stat("report", self.shop, "-o", self.shop, "--force", status=1)
        self.assertIn("the dump itself", refused.stderr)
        names = os.listdir(self.scratch)
        stat("report", self.html, "-o", self.scratch / "none.html", status=1)
        self.assertEqual(os.listdir(self.scratch), names)
        piped = stat("report", self.shop, "-o", "-", "--threads", "16", encoding=None)
        self.assertEqual(piped.stdout, before)

    def test_suspects_come_first(self):
        titles = self.page.texts("h2")
        self.assertEqual(titles[:6], "Suspects Owners Classes Threads Waste Ledger".split())
        self.assertEqual(self.page.texts("nav a"), titles)
        self.assertIn("Shop$Sessions.ACTIVE", self.page.texts(".suspect h3")[0])
        self.assertIn("Shop$Item", self.page.texts(".contents")[0])

    def test_sort_and_search(self):
        histogram = rows("histogram", self.shop, "--retained")
        names = "#classes td:first-child"
        self.assertEqual(self.page.texts(names), [row["class"] for row in histogram[:12]])
        counts = sorted(int(row["count"]) for row in histogram)
        self.page.click("#classes th:nth-child(2) button")
        self.assertEqual(self.page.texts("#classes td:nth-child(2)"),
                         [f"{count:,}" for count in counts[:-13:-1]])
        self.page.press("Enter")
        self.assertEqual(self.page.texts("#classes td:nth-child(2)")[0], "1")
        self.page.click("#classes input")
        self.page.type(" shop$CA")
        self.assertEqual(self.page.texts(names), ["Shop$Catalog", "Shop$Cart"])

    def test_markup_in_a_threads_name_stays_text(self):
        self.assertEqual(self.page.texts("#threads .opener")[0], f"{MARKUP} and 2 others")
        self.page.click("#threads .opener")
        self.assertTrue(self.page.texts("#threads option")[0].startswith(MARKUP))
        stack, = self.page.texts(".stack")
        self.assertRegex(stack, r"Shop\.hold\(Shop\.java:\d+\)293.0 KiB byte")
        self.assertEqual(self.page.texts("img"), [])

    def test_light_dark_and_narrow(self):
        brightness = {}
        for scheme in "light", "dark":
            self.page.load(self.html, scheme, width=400)
            colour = self.page.evaluate("getComputedStyle(document.body).backgroundColor")
            brightness[scheme] = sum(map(int, re.findall(r"\d+", colour))) / 3
            self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"), 400)
        self.assertTrue(brightness["dark"] < 64 and brightness["light"] > 192, brightness)

    def test_values_can_be_left_out(self):
        self.assertRegex(self.html.read_text(), SECRETS)
        html = self.load_report_of(self.shop, "--no-values")
        self.assertRegex(self.page.texts("header")[0], "values left out")
        self.assertEqual(self.page.texts("header .values"), [])
        self.assertIsNone(re.search(SECRETS, html.read_text()))
        self.assertIn("Shop$Sessions.ACTIVE", self.page.texts(".suspect h3")[0])

    def test_a_cut_dump_says_so(self):
        cut = self.scratch / "cut.hprof"
        cut.write_bytes(self.shop.read_bytes()[:self.shop.stat().st_size * 56 // 100])
        html = self.load_report_of(cut, status=3)
        banner = self.page.evaluate("document.querySelector('header .warning').innerText")
        self.assertRegex(banner, "an unknown amount of it is missing.*lower bounds")
        self.assertNotRegex(banner, r"\d")
        self.assertNotIn(str(self.scratch), html.read_text())

    def test_native_memory_and_counters(self):
        demo = self.scratch / "demo.hprof"
        tools.run(tools.BUILD / "demo", demo)
        self.load_report_of(demo)
        self.assertIn("Mark stack", self.page.texts("#native td"))
        self.assertIn("gc.collections", self.page.texts("#counters td"))

    def test_many_long_names_stay_under_5_mb(self):
        build, path = records.Builder(), self.scratch / "many.hprof"
        heap = build.heap(*(build.cls(id, f"{id}{'<' * 900}") + build.instance(id + 32, id)
                            + build.root(0xff, id + 32) for id in range(64, 640064, 64)))
        path.write_bytes(build.file(heap))
        mapping = self.scratch / "my mapping.txt"
        mapping.write_text("app.Unused -> z:\n")
        html = self.load_report_of(path, "--edges", "mat", "--mapping", mapping, "--no-index")
        self.assertLess(html.stat().st_size, 5_000_000)
        kept = int(self.page.texts("#classes .foot span")[0].split()[2].replace(",", ""))
        self.assertEqual(self.page.texts("#classes .omission"), [
            f"Not in this page: {len(rows('histogram', path)) - kept:,} rows of histogram. "
            "To list all, run hprof-stat histogram many.hprof --mapping 'my mapping.txt' "
            "--edges mat --retained --limit 0"])
