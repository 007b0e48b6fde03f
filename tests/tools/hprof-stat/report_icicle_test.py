"""The icicle chart of hprof-stat report, by mouse and by keyboard."""
from support import records, report
from support.tools import rows

BOXES = """[...document.querySelectorAll(".icicle button")].map(box => [
    parseInt(box.style.top), parseFloat(box.style.width), box.getAttribute("aria-label")])"""


class Icicle(report.TestCase):
    @classmethod
    def setUpClass(cls):
        """As on Android, much of the heap is in thousands of tiny roots of different classes."""
        super().setUpClass()
        build, cls.dump = records.Builder(), cls.scratch / "roots.hprof"
        parts = [build.cls(id, f"Tiny{id}") + build.instance(id + 32, id)
                 + build.root(0xff, id + 32) for id in range(64, 256064, 64)]
        for id, name, size in (1 << 20, "Large", 90000), (2 << 20, "Small", 40000):
            parts += [build.cls(id, name, fields=[("data", records.OBJECT)], size=8),
                      build.instance(id + 32, id, build.id(id + 64)), build.root(0xff, id + 32),
                      build.byte_array(id + 64, bytes(size))]
        cls.dump.write_bytes(build.file(build.heap(*parts)))
        cls.open_report(cls.dump)

    def state(self):
        """The box at the top and the selected one, which must have the focus."""
        self.assertTrue(self.page.evaluate("document.activeElement.matches('.icicle .selected')"))
        selected = self.page.evaluate("document.activeElement.getAttribute('aria-label')")
        return self.page.texts(".breadcrumbs b")[0].split()[0], selected.split(",")[0].split()[0]

    def test_children_and_other_fill_their_parent(self):
        level = [box for box in self.page.evaluate(BOXES) if box[0] == 25]
        self.assertEqual([box[2].split(",")[0] for box in level], ["Large", "Small", "other"])
        self.assertAlmostEqual(sum(width for _, width, _ in level), 100, places=2)
        self.assertGreater(level[-1][1], 25)
        self.page.click(".icicle .other")
        self.assertRegex(self.page.texts(".detail")[0], "small branches.*not in this page")

    def test_the_branches_that_are_left_out_are_counted(self):
        omission, = self.page.texts("#owners .omission")
        self.assertIn(f"at least {len(rows('tree', self.dump)) - 3000:,} small branches", omission)
        self.assertIn("run hprof-stat tree roots.hprof --limit 0", omission)

    def test_levels_that_are_not_drawn_are_mentioned(self):
        self.assertFalse(self.page.evaluate("document.querySelector('.deeper').offsetHeight"))
        build, dump, ids = records.Builder(), self.scratch / "deep.hprof", range(64, 1344, 64)
        links = [build.cls(id, f"Link{id // 64}", fields=[("next", records.OBJECT)], size=8)
                 + build.instance(id + 32, id, build.id(id + 96 if id != ids[-1] else 0))
                 for id in ids]
        dump.write_bytes(build.file(build.heap(*links, build.root(0xff, 96))))
        self.load_report_of(dump)
        self.assertIn("goes on below 1 box", self.page.texts(".deeper:not([hidden])")[0])
        self.page.click(".icicle [aria-label^=Link13]", times=2)
        self.assertIn("Link20", str(self.page.evaluate(BOXES)))
        self.assertEqual(self.page.texts(".deeper:not([hidden])"), [])

    def test_a_narrow_box_shows_no_part_of_a_letter(self):
        self.page.load(self.html, width=120)
        named = self.page.evaluate("""[...document.querySelectorAll(".icicle span")].map(
            name => [name.parentNode.offsetWidth > 36, name.offsetWidth > 0])""")
        self.assertEqual(set(map(tuple, named)), {(True, True), (False, False)})

    def test_a_click_selects_and_a_double_click_zooms(self):
        small = ".icicle [aria-label^=Small]"
        self.page.click(small)
        self.assertEqual(self.state(), ("All", "Small"))
        for _ in range(2):
            self.page.click(small, times=2)
            self.assertEqual(self.state(), ("Small", "Small"))
        self.assertEqual([width for _, width, _ in self.page.evaluate(BOXES)][0], 100)
        self.page.click(".breadcrumbs button")
        self.assertEqual(self.state(), ("All", "All"))

    def test_arrows_move_and_never_zoom(self):
        for _ in range(len(self.page.texts("nav a")) + 1):
            self.page.press("Tab")
        for key, *state in [
                ("ArrowUp", "All", "All"), ("ArrowDown", "All", "Large"),
                ("ArrowLeft", "All", "Large"), ("ArrowRight", "All", "Small"),
                ("ArrowRight", "All", "other"), ("ArrowRight", "All", "other"),
                ("ArrowLeft", "All", "Small"), ("Enter", "Small", "Small"),
                ("Enter", "Small", "Small"), ("ArrowUp", "Small", "Small"),
                ("ArrowDown", "Small", "byte[]"), ("Escape", "All", "byte[]"),
                ("ArrowLeft", "All", "byte[]"), ("ArrowUp", "All", "Large"),
                ("Escape", "All", "Large")]:
            self.page.press(key)
            self.assertEqual(self.state(), tuple(state), key)
