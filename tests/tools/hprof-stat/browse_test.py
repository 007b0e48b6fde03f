"""hprof-stat browse in a real terminal, on a dump of fixtures/Shop.java."""
import os
import re
import signal
from pathlib import Path

from support import jvm, tmux
from support.tools import BUILD, TestCase, run, stat

SESSIONS = 5000
THREAD = "evil\x1b[2J\x1b]2;owned\x07"
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select "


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
        self.press("Enter", "Fields and entries", f"size {SESSIONS}")
        entries = self.ask("/", "CUSTOMER-4242", "/CUSTOMER-4242", "? help")
        self.assertEqual(entries.count("Shop$Session "), 1)
        self.press("Right", "Shop$Cart", '"customer-4242"', "en_GB.private-locale")
        self.assertEqual(self.press("Left", "/CUSTOMER-4242"), entries)
        self.press("p", "Shortest path", "ACTIVE: ", "Shop$Session")
        self.press("h r", "Referrers of", "ConcurrentHashMap$Node")
        self.ask("s", "product 17", "Search product 17", "Shop$Product.name")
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

    def test_an_endless_list_grows_on_demand(self):
        self.start()
        self.ask(":", ENDLESS + "i from n", "SQL with", "? help")
        for last in 500, 1000, 2000:
            self.terminal.press("End")
            self.terminal.wait_until(lambda screen: selected(screen).split() == [">", str(last)])
        self.assertEqual(selected(self.press("Down", "> 2001")), "> 2001")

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

    def test_without_a_terminal_there_is_a_clear_error(self):
        done = stat("browse", self.dump, status=1)
        self.assertIn("needs a terminal", done.stderr)
        self.assertEqual(done.stdout, "")
