"""hprof-stat browse in a real terminal, on a dump of fixtures/Shop.java."""
import os
import re
import shutil
import signal
import zipfile
from pathlib import Path

from support import hosts, jvm, tmux
from support.tools import BUILD, TestCase, run, stat

SESSIONS = 5000
THREAD = "evil\x1b[2J\x1b]2;owned\x07"
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select "
# With this the browser looks for keys several times while it opens a dump.
SLOW_MAPPING = """
#include <unistd.h>
void *mmap64(void *at, size_t size, int protection, int flags, int fd, off64_t offset)
{
    if (fd >= 0)
        usleep(200000);
    return REAL(mmap64)(at, size, protection, flags, fd, offset);
}
"""


def selected(screen):
    return next((line for line in screen.splitlines() if line.startswith(">")), "")


class Browse(TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.dump = cls.scratch / "app.hprof"
        jvm.snap(17, "Shop.java", cls.dump, arguments=[SESSIONS, THREAD])

    def launch(self, line="hprof-stat browse app.hprof"):
        self.terminal = self.enterContext(tmux.terminal(self.scratch))
        # The trap keeps the shell going after a command that Control-C has ended.
        script = self.scratch / "script"
        script.write_text(f"trap : INT\nbefore=$(stty -g)\n{line}\necho status $?\n"
                          '[ "$before" = "$(stty -g)" ] && echo same modes\necho ended\n')
        self.terminal.enter("sh script")

    def start(self, *line):
        self.launch(*line)
        return self.terminal.wait_for("Suspect 1", "? help")

    def press(self, keys, *texts):
        self.terminal.press(*keys.split())
        return self.terminal.wait_for(*texts)

    def ask(self, key, text, *texts):
        self.terminal.press(key)
        self.terminal.enter(text)
        return self.terminal.wait_for(*texts)

    def check_exit(self, status):
        screen = self.terminal.wait_for("ended")
        self.assertIn(f"status {status}\nsame modes\n", screen)
        self.assertEqual([self.terminal.variable(name)
                          for name in ("alternate_on", "cursor_flag", "keypad_cursor_flag")],
                         ["0", "1", "0"])
        return screen

    def test_from_the_suspect_to_an_entry_its_path_a_search_and_out(self):
        first = self.start()
        self.assertIn("Shop$Sessions.ACTIVE", selected(first))
        entry = selected(self.press("Enter", "Fields and entries", f"size {SESSIONS}"))
        self.assertRegex(entry, r'\["customer-\d+"\] +Shop\$Session')
        entries = self.ask("/", "CUSTOMER-4242", "/CUSTOMER-4242", "? help")
        self.assertEqual(entries.count("Shop$Session "), 1)
        self.press("Right", "Shop$Cart", '"customer-4242"', "en_GB.private-locale")
        self.assertEqual(self.press("Left", "/CUSTOMER-4242"), entries)
        self.press("p", "Shortest path", "ACTIVE: ", "Shop$Session")
        self.press("h r", "Referrers of", "ConcurrentHashMap$Node")
        self.ask("s", "product 17", "Search product 17", "Shop$Catalog.products")
        self.press("l", "Fields and entries", "java.lang.String")
        self.assertEqual(self.press("h h h h h", "Suspect 1"), first)
        self.terminal.press("q")
        self.assertIn("hprof-stat leaks app.hprof", self.check_exit(0))

    def test_every_view_opens_and_names_a_command_that_prints_it(self):
        self.start()
        self.terminal.resize(200, 50)
        views = {"2": ("tree", "<root>"), "4": ("histogram", "measured"),
                 "3": ("owners", " entries "),
                 "5": ("threads", "Finalizer"), "6": ("loaders", "AppClassLoader"),
                 "7": ("waste", "Shop$Session.locale")}
        for key, (command, text) in views.items():
            with self.subTest(command):
                row = selected(self.press(key, text, "? help")).lstrip("># ").split()
                page = self.press("c", "The command that prints")
                line = re.search(f"hprof-stat {command} .*", page)[0]
                printed = run("sh", "-c", f"{BUILD}/{line}", cwd=self.scratch).stdout
                self.assertIn(row, [each.split() for each in printed.splitlines()])
                self.press("Space h", "Suspect 1")

    def test_the_tree_has_bars_and_goes_in(self):
        self.start()
        self.press("2", "Dominator tree", "##########")
        top = self.press("Enter", "Dominator tree 0x").splitlines()[2]
        self.assertRegex(top, "##########.*100.0%.*AppClassLoader")

    def test_clearing_a_marked_holder_frees_the_sessions(self):
        self.start()
        self.press("w", "Nothing is marked")
        self.assertRegex(selected(self.press("Down x", "1 marked")), "^>xholder")
        self.assertRegex(self.press("w", "Freed by"), rf"{SESSIONS:,} .* Shop\$Session\n")
        self.press("h p", "No path remains")
        self.press("h x", "No longer marked")
        self.press("p", "ACTIVE: ")

    def test_a_field_can_be_marked_wherever_it_appears(self):
        self.start()
        self.ask(":", "select this from Session where user = 'customer-7'", "SQL select")
        self.press("Enter", "Fields and entries")
        self.ask("/", "cart", "/cart", "? help")
        self.press("x", "Marked; w shows what clearing frees: Shop$Session.cart")
        self.assertRegex(self.press("w", "Freed by"), rf"{SESSIONS:,} .* Shop\$Cart\n")
        self.assertRegex(selected(self.press("h r", "Referrers of")), r"^>x.* cart +Shop\$Session")
        self.press("x", "No longer marked: Shop$Session.cart")
        self.press("h p x", "Shortest path", "frees: Shop$Session.cart")
        self.press("u Up x", "Marked", "ConcurrentHashMap$Node.val")
        self.press("u 1 r x", "frees: Shop$Sessions.ACTIVE")

    def test_a_root_has_no_holder_though_it_has_a_path(self):
        self.start()
        self.ask(":", "select object('java.lang.System')", "SQL select", "? help")
        self.press("p", "system-class root: class java.lang.System")
        self.press("a", "There is no holder", "kept by a root")

    def test_an_endless_list_grows_before_its_end_is_reached(self):
        self.start()
        self.ask(":", ENDLESS + "i from n", "SQL with", " 1 of 500+")
        for last in 500, 2000, 8000:
            screen = self.press("End", f" {last:,} of {4 * last:,}+")
            self.assertEqual(selected(screen).split(), [">", str(last)])
        self.assertEqual(selected(self.press("Down", " 8,001 of")).split(), [">", "8001"])
        # The lines are laid out anew several times on the way up.
        screen = self.press("-N 100 PPage", " 5,801 of")
        self.assertEqual([int(line[2:]) for line in screen.splitlines()[1:-1]],
                         list(range(5780, 5802)))
        self.assertEqual(selected(self.press("Home", " 1 of 32,000+")).split(), [">", "1"])

    def test_keys_are_answered_while_rows_are_loading(self):
        self.start()
        self.ask(":", ENDLESS + "i from n where i <= 600", " 1 of 500+")
        self.press("End Up", " 499 of 500+", "? help")
        self.press("Down Down", " 500 of 500+", "Esc stops")
        self.terminal.resize(100, 30)
        self.terminal.wait_until(lambda screen: "Esc stops" in screen.splitlines()[-1])
        self.press("Escape", "Stopped.")
        self.press("4", "Histogram")
        self.terminal.press("q")
        self.check_exit(0)

    def test_a_view_is_computed_once(self):
        copy = shutil.copy(self.dump, self.scratch / "copy.hprof")
        self.start("hprof-stat browse copy.hprof --no-index")
        titles = "Suspects Dominator Owners Histogram Threads Class Waste".split()

        def visit_all():
            for key, title in enumerate(titles, 1):
                self.terminal.press(str(key))
                yield self.terminal.wait_until(
                    lambda screen: screen.startswith(f" {title}") and "? help" in screen)

        before = list(visit_all())
        os.truncate(copy, 0)  # Any analysis that ran now would fail.
        self.assertEqual(list(visit_all()), before)

    def test_a_long_command_can_be_pasted_into_a_shell(self):
        query = "select '" + "it''s $HOME " * 9 + "x" * 170 + "' as \"\u202e\""
        self.start()
        self.ask(":", query, "SQL select", "? help")
        lines = self.press("c", "The command that prints").splitlines()[1:-1]
        words = run("bash", "-c", "printf '%s\\n' " + "\n".join(lines).strip()).stdout
        self.assertEqual(words.splitlines(),
                         ["hprof-stat", "sql", "app.hprof", query, "--limit", "500"])

    def test_a_row_can_be_read_in_full(self):
        self.start()
        self.assertNotIn("Shop$Product.name", self.ask("s", "product 17", "Search product 17"))
        self.assertRegex(self.press("i", "The selected row"), r"referrer +Shop\$Product\.name")

    def test_any_column_of_a_query_leads_to_its_object(self):
        self.start()
        self.ask(":", "select 7 as id, cart from Session", "SQL select", "? help")
        self.press("Enter", "Fields and entries", "Shop$Cart: ")

    def test_work_can_be_stopped_and_errors_are_shown(self):
        self.start()
        self.ask(":", ENDLESS + "count(*) from n", "Esc stops")
        self.press("Escape", "Stopped.", "Suspect 1")
        self.press(": C-u", "SQL: _")
        self.terminal.enter("selec")
        self.terminal.wait_for("syntax error")
        self.press(":", "SQL: selec_")
        self.terminal.press("C-u")
        self.terminal.enter("select this from Session where user = 'customer-7'")
        self.press("Enter", "Fields and entries", '"customer-7"')

    def test_a_thread_name_with_escape_sequences_stays_text(self):
        self.start()
        self.press("5", r"evil\x1b[2J\x1b]2;owned\x07", "Finalizer")
        self.assertNotIn("owned", self.terminal.variable("pane_title"))

    def test_wide_characters_keep_the_columns_aligned(self):
        query = "select char(28450, 23383) as a, 'x' as b union all select 'abcd', 'y'"
        for prefix, shown in ("", "漢字"), ("LC_ALL=C", "????"):
            with self.subTest(prefix):
                self.start(f"{prefix} hprof-stat browse app.hprof")
                self.ask(":", query, f"> {shown}  x\n  abcd  y\n")

    def test_colour_can_be_turned_off(self):
        for prefix, coloured in ("", True), ("NO_COLOR=1", False), ("TERM=vt100", False):
            with self.subTest(prefix):
                self.start(f"{prefix} hprof-stat browse app.hprof")
                self.assertEqual("\x1b[33m" in self.terminal.screen("-e"), coloured)

    def test_resizing_lays_the_view_out_again(self):
        self.start()
        small = self.press("?", "Press any key", "A long list grows")
        self.assertIn("q              quit", small)
        small = self.press("Space 4", "Histogram", "Shop$Item")
        self.terminal.resize(5, 2)
        self.terminal.wait_until(lambda screen: len(screen.splitlines()) == 2)
        self.terminal.resize(200, 50)
        large = self.terminal.wait_for("java.util.concurrent.ConcurrentHashMap$Node", "q quit")
        self.assertEqual(len(large.splitlines()), 50)
        self.terminal.resize(80, 24)
        self.terminal.wait_until(lambda screen: screen == small)

    def test_signals_restore_the_terminal(self):
        self.start()
        self.terminal.press("C-c")
        self.check_exit(128 + signal.SIGINT)
        self.start("sh -c 'echo $$ >pid; exec hprof-stat browse app.hprof'")
        os.kill(int(Path(self.scratch / "pid").read_text()), signal.SIGTERM)
        self.check_exit(128 + signal.SIGTERM)

    def test_an_error_is_printed_after_the_terminal_is_restored(self):
        self.launch("hprof-stat browse missing.hprof")
        self.assertIn("No such file", self.check_exit(1))
        self.launch("TERM=dumb hprof-stat browse app.hprof")
        self.assertIn("cannot move its cursor", self.check_exit(1))

    def test_a_damaged_dump_says_so(self):
        (self.scratch / "cut.hprof").write_bytes(self.dump.read_bytes()[:-100000])
        self.launch("hprof-stat browse cut.hprof")
        self.terminal.wait_for("DAMAGED DUMP", "? help")
        self.terminal.press("q")
        self.check_exit(3)

    def test_the_keyboard_stays_while_a_member_of_an_archive_is_opened(self):
        with zipfile.ZipFile(self.scratch / "logs.zip", "w") as archive:
            archive.write(self.dump, "b")
        hosts.replacing(self.scratch / "slow.so", SLOW_MAPPING)
        self.start("LD_PRELOAD=./slow.so hprof-stat browse logs.zip/b")
        self.terminal.press("q")
        self.check_exit(0)

    def test_without_a_terminal_there_is_a_clear_error(self):
        done = stat("browse", self.dump, status=1)
        self.assertIn("needs a terminal", done.stderr)
        self.assertEqual(done.stdout, "")
