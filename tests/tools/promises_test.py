"""Commands, options, columns and exit statuses are kept for ever.

promises.txt records them. Nothing may leave it; to add what is new, run this file with RECORD=1.
"""
import json
import os
import re
import textwrap
from pathlib import Path

from support import jvm, tools

RECORD = Path(__file__).with_name("promises.txt")
# Each shape of answer, on a dump that gives its tables rows. ID is the largest object of SHOP.
RUNS = """
    hprof-stat SHOP
    hprof-stat summary DEMO
    hprof-stat summary CUT
    hprof-stat histogram SHOP
    hprof-stat histogram SHOP --retained
    hprof-stat objects SHOP
    hprof-stat retained SHOP --class Shop$Cart
    hprof-stat retained SHOP --clear Shop$Cart.items
    hprof-stat tree SHOP
    hprof-stat owners SHOP
    hprof-stat diff DEMO SHOP --by owner
    hprof-stat path SHOP ID
    hprof-stat path SHOP ID --all
    hprof-stat path SHOP ID --exclude Shop$Cart.items
    hprof-stat path SHOP --class Shop$Cart
    hprof-stat show SHOP ID
    hprof-stat find SHOP java.home
    hprof-stat leaks SHOP
    hprof-stat loaders SHOP
    hprof-stat threads SHOP
    hprof-stat threads SHOP --by stack
    hprof-stat leaks CUT
    hprof-stat references SHOP
    hprof-stat references DEMO
    hprof-stat waste SHOP
    hprof-stat layout SHOP
    hprof-stat layout SHOP --class Shop$Item
    hprof-stat layout SHOP --if-compact-headers
    hprof-stat native DEMO
    hprof-stat counters DEMO
    hprof-stat properties SHOP
    hprof-stat diff DEMO SHOP
    hprof-stat diff DEMO SHOP --retained
    hprof-stat verify CUT
    hprof-dump print DEMO --limit 9
""".strip().splitlines()


def read_record():
    entries = re.findall(r"^(\S.*):((?:\n .*)*)", RECORD.read_text(), re.MULTILINE)
    return {subject: words.split() for subject, words in entries}


def write_record(record):
    style = dict(width=100, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False,
                 break_long_words=False)
    RECORD.write_text("".join(f"{subject}:\n{textwrap.fill(' '.join(words), **style)}\n"
                              for subject, words in sorted(record.items())))


def commands_of(tool):
    return re.findall(r"^  ([a-z]+) [A-Z]", tools.run(tools.BUILD / tool, "--help").stdout, re.M)


def options_of(tool, command):
    """Such as -n, --force, --limit= for one with a value, and --edges=gc for each choice."""
    text = tools.run(tools.BUILD / tool, command, "--help").stdout
    for letter, name, value in re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)(?: (\S+))?", text, re.M):
        if letter:
            yield letter
        if "|" in value:
            yield from (f"{name}={choice}" for choice in value.split("|"))
        else:
            yield name + "=" * bool(value)


def type_of(value):
    if isinstance(value, str):
        return "id" if re.fullmatch("0x[0-9a-f]+", value) else "text"
    return "flag" if isinstance(value, bool) else "number"


def columns_of(rows):
    """With its type, unless that varies or no row tells it."""
    for name in rows[0] if rows else ():
        types = {type_of(row[name]) for row in rows if row[name] is not None}
        yield f"{name}:{types.pop()}" if len(types) == 1 and name != "value" else name


def agree(word, other):
    """Whether they are the same, but for a type that one of them lacks."""
    return all(a == b for a, b in zip(word.split(":"), other.split(":")))


def absent_from(words, others):
    return [word for word in words if not any(agree(word, other) for other in others)]


class Promises(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        shop, demo, cut = (cls.scratch / f"{name}.hprof" for name in ("shop", "demo", "cut"))
        jvm.snap(17, "Shop.java", shop, arguments=[10000])
        tools.run(tools.BUILD / "demo", demo)
        cut.write_bytes(shop.read_bytes()[:-1000000])
        largest = tools.rows("objects", shop, "--class", "*ConcurrentHashMap")[0]["id"]
        cls.words = {"SHOP": shop, "DEMO": demo, "CUT": cut, "ID": largest}

    def run_line(self, line, **options):
        tool, *words = line.split()
        return tools.run(tools.BUILD / tool, *(self.words.get(word, word) for word in words),
                         cwd=self.scratch, **options)

    def interface(self):
        for tool in "hprof-stat", "hprof-dump":
            yield f"{tool}, commands", commands_of(tool)
            for command in commands_of(tool):
                yield f"{tool} {command}, options", list(options_of(tool, command))
        for line in map(str.strip, RUNS):
            csv, answer = (self.run_line(f"{line} --format {form}", status=3 * ("CUT" in line))
                           for form in ("csv", "json"))
            yield f"{line}, CSV", csv.stdout.split("\n", 1)[0].split(",")
            answer = json.loads(answer.stdout)
            self.assertEqual(answer["schema_version"], 1)
            for name, rows in answer.items():
                if isinstance(rows, list) and rows and name != "notes":
                    yield f"{line}, JSON {name}", list(columns_of(rows))
            if "summary" in answer and line.split()[1] == "summary":
                yield f"{line}, keys", [row["key"] for row in answer["summary"]]

    def test_all_that_was_promised_is_there(self):
        promised, present = read_record(), dict(self.interface())
        for subject, words in promised.items():
            with self.subTest(subject):
                found = present.get(subject, [])
                self.assertEqual(absent_from(words, found), [])
                if subject.endswith("CSV"):  # scripts count columns, so new ones go last
                    self.assertEqual(found[:len(words)], words)
        if os.environ.get("RECORD"):
            for subject, found in present.items():
                words = promised.setdefault(subject, [])
                words += absent_from(found, words)
            write_record(promised)
        self.assertEqual([subject for subject in present if subject not in promised
                          and subject.endswith(("options", "CSV"))], [], "these are not recorded")

    def test_exit_statuses_of_every_command(self):
        lines = [line for line in RUNS if "SHOP" in line and "ID" not in line]
        lines += [f"hprof-stat {command} SHOP" for command in ("summary", "native", "counters",
                                                               "verify")]
        lines += ["hprof-stat report SHOP -o out --force", "hprof-dump rewrite SHOP -o out --force"]
        for line in lines:
            with self.subTest(line):
                self.run_line(line, status=0)
                failed = self.run_line(line.replace("SHOP", "missing.hprof"), status=1)
                misused = self.run_line(line + " --no-such-option", status=2)
                self.assertEqual((failed.stdout, misused.stdout), ("", ""))
                self.assertTrue(self.run_line(line.replace("SHOP", "CUT"), status=3).stderr)

    def test_each_answer_ends_with_a_command_that_works(self):
        hints = {self.run_line(line, status=None).stdout.splitlines()[-1]
                 for line in RUNS if "hprof-stat" in line}
        for hint in hints:
            with self.subTest(hint):
                self.assertRegex(hint, "^  hprof-stat ")
                tools.run("bash", "-c", f"PATH={tools.BUILD}\n{hint}", status=3 * ("cut." in hint))

    def test_an_exceeded_budget_is_4(self):
        self.run_line("hprof-stat diff DEMO SHOP --budget 1K", status=4)
        self.run_line("hprof-stat diff SHOP SHOP --budget 1K", status=0)

    def test_each_command_has_help_and_a_place_in_the_manual(self):
        for tool in "hprof-stat", "hprof-dump":
            manual = (tools.ROOT / f"man/{tool}.1").read_text().replace("\\-", "-")
            manual += (tools.ROOT / "man/hprof-stat.1").read_text().replace("\\-", "-")
            for command in commands_of(tool):
                with self.subTest(f"{tool} {command}"):
                    self.assertIn(f"Examples:\n  {tool} {command} ",
                                  self.run_line(f"{tool} {command} --help").stdout)
                    names = {option.split("=")[0] for option in options_of(tool, command)}
                    self.assertEqual([name for name in names if name not in manual], [])
