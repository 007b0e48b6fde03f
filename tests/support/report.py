"""What the tests of `hprof-stat report` share."""
from support import browser, tools


class TestCase(tools.TestCase):
    """Each test begins on the page `html`, and must leave the browser without a complaint."""

    @classmethod
    def open_report(cls, dump):
        cls.html = dump.with_suffix(".html")
        cls.made = tools.stat("report", dump, "-o", cls.html)
        cls.page = cls.enterClassContext(browser.page())

    def setUp(self):
        self.page.load(self.html)

    def tearDown(self):
        self.assertEqual(self.page.complaints(), [])
        self.assertEqual(len(self.page.requests()), 1)

    def load_report_of(self, dump, *options, status=0):
        html = dump.with_suffix(".other.html")
        tools.stat("report", dump, "-o", html, "--force", *options, status=status)
        self.page.load(html)
        return html

    def search(self, section, text):
        self.page.click(f"#{section} input")
        self.page.evaluate("document.activeElement.select()")
        self.page.type(text)
