"""hprof-stat report on a server that ran out of memory: threads, credentials, holders, findings."""
import re
import shlex

from support import jvm, report
from support.tools import rows, stat, tables

FAILED = "export ftp://app:[masked]@files"
# Lists the text that is outside the window, or that the box around it clips.
CUT_OFF = """[...document.querySelectorAll("body :not(script, option, .icicle *)")].filter(e => {
    const box = e.getBoundingClientRect(), clips = getComputedStyle(e).overflowX != "visible";
    return box.right > innerWidth || box.left < 0 ||
        (clips && e.tagName != "SELECT" && e.scrollWidth > e.clientWidth + 1);
}).map(e => e.textContent.slice(0, 80))"""


class Server(report.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.dump = cls.scratch / "the server.hprof"
        flags = ["-Xmx64m", "-Xint", "-XX:+UseSerialGC", "-XX:+HeapDumpOnOutOfMemoryError",
                 f"-XX:HeapDumpPath={cls.dump}", "-Ddb.password=my-s3cret-property"]
        with jvm.running(17, "Overloaded.java", flags):
            pass
        cls.open_report(cls.dump)

    def open_thread(self, name):
        self.search("threads", name)
        self.page.click("#threads .opener")

    def run_command(self, command):
        program, *words = shlex.split(command)
        self.assertEqual(program, "hprof-stat")
        return tables(*words, cwd=self.scratch)

    def test_the_failing_thread_is_first_and_on_the_first_screen(self):
        banner, = self.page.texts("header .failure")
        self.assertIn(f"The thread {FAILED} ran out of memory.", banner)
        self.assertIn("Overloaded.export(", banner)
        self.assertLess(self.page.evaluate(
            "document.querySelector('.failure').getBoundingClientRect().bottom"), 400)
        self.assertEqual(self.page.texts("#threads .opener")[0], FAILED)
        self.assertIn("Overloaded.export(", self.page.texts("#threads .stack")[0])

    def test_every_stack_is_there_once(self):
        stacks = rows("threads", self.dump, "--by", "stack")
        self.page.click("#threads .foot button")
        self.page.evaluate("document.querySelectorAll('#threads .opener[aria-expanded=false]')"
                           ".forEach(opener => opener.click())")
        self.assertEqual(sorted(self.page.texts("#threads tr:not(.opened) td:nth-child(2)")),
                         sorted(stack["count"] for stack in stacks))
        depths = [text.count("Overloaded.descend(") for text in self.page.texts("#threads .stack")]
        self.assertEqual(sorted(filter(None, depths)), list(range(101, 151)))

    def test_what_frames_hold_is_shown_or_counted(self):
        shown = {}
        for name in "http-exec-199", "http-exec-0":
            self.open_thread(name)
            self.assertRegex(self.page.texts("#threads option:checked")[0], f"^{name} ")
            truth = tables("threads", self.dump, "--name", name)
            held = [row for row in truth["stack_objects"] if row["id"] != row["thread"]]
            shown[name] = len(self.page.texts("#threads .held")), len(held)
        self.assertEqual(*shown["http-exec-199"])
        omission, = self.page.texts("#threads .stack .omission")
        listed = self.run_command(self.page.texts("#threads .stack code")[0])
        self.assertEqual([thread["name"] for thread in listed["threads"]], ["http-exec-0"])
        self.assertIn(f": {len(listed['stack_objects'])} objects that this thread holds", omission)

    def test_an_open_stack_stays_open_when_sorted(self):
        self.page.click("#threads .opener")
        self.assertEqual(self.page.texts("#threads .stack"), [])
        self.open_thread("http-exec-19")
        before = self.page.texts("#threads .stack")
        self.assertEqual(len(before), 1)
        for column in 3, 1:
            self.page.click(f"#threads th:nth-child({column}) button")
            self.assertEqual(self.page.texts("#threads .stack"), before)
            self.assertEqual(len(self.page.texts("#threads [aria-expanded=true]")), 1)

    def test_names_with_hyphens_are_found(self):
        self.search("threads", "http-exec-123")
        self.assertEqual(self.page.texts("#threads .opener"), ["http-exec-*"])
        self.search("waste", "duplicate-string")
        self.assertEqual(set(self.page.texts("#waste .card:has(input) td:first-child")),
                         {"duplicate-string"})
        self.assertTrue(self.page.evaluate("find('empty-collection', true, false, true)"))

    def test_credentials_are_masked(self):
        unmasked = "".join(stat(command, self.dump, "--format", "json").stdout
                           for command in ("threads", "waste"))
        self.assertEqual(set(re.findall(r"s3cret-(\w{3})", unmasked)),
                         set("pro url par jso hea opt ora lon thr fie num".split()))
        text = self.html.read_text()
        self.assertEqual(re.findall(".{0,40}s3cret.{0,20}", text), [])
        for harmless in "plain-value", "https://example.org:8443/orders", "app:[masked]@db/shop":
            self.assertIn(harmless, text)
        for notice in self.made.stderr, self.page.texts("header .values")[0]:
            self.assertRegex(notice, "includes values.*masked.*--no-values")

    def test_a_group_with_two_holders(self):
        suspect = tables("leaks", self.dump)["leaks"][0]
        card = ".suspect:first-of-type"
        self.assertCountEqual(self.page.texts(f"{card} .holder .via"),
                              ["Overloaded.QUEUE", "Overloaded.BY_NUMBER"])
        self.assertEqual(self.page.texts(f"{card} h4")[0],
                         f"Clearing both holders frees {suspect['frees_all'] / 2**20:.1f} MiB")
        self.assertEqual(self.page.texts(f"{card} .steps"), [])
        self.assertEqual(self.page.texts(f"{card} .subject"),
                         [f"Group of 500Overloaded$Order, the largest is {suspect['id']}"])

    def test_a_finding(self):
        finding, = [text for text in self.page.texts(".finding") if "Deflaters" in text]
        self.assertIn("2,000 Deflaters", finding)
        self.assertIn("Main owner: Overloaded.DEFLATERS", finding)

    def test_nothing_is_cut_off_in_a_narrow_window(self):
        self.page.load(self.html, width=400)
        self.page.click("#threads .opener[aria-expanded=false]")
        self.assertEqual(self.page.evaluate(CUT_OFF), [])
