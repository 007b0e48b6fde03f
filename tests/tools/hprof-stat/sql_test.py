"""hprof-stat sql and its extension, against what fixtures/Queries.java plants and the commands."""
import collections
import os
import pty
import re
import select
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from release.docs_test import manual_blocks
from support import jvm, sketch, tools
from support.records import INT, OBJECT
from support.tools import BUILD, ROOT, rows, run, stat, tables

MANUAL = ROOT / "man/hprof-sql.7"
EXTENSION = BUILD / "libhprof-sqlite"
PYTHON = "/usr/bin/python3"  # Other builds of Python often cannot load extensions.
HOSTILE = "=\033[2J\",\u202e\n'); drop table objects; --"
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"
PURCHASE = "Queries$Purchase"

# The beginning of each recipe's first row. A pattern stands for what the JVM decides.
FIRST_ROWS = {
    "Count by a field": ["acme", 4200],
    "Filter by a value and follow fields": [1, "customer-0"],
    "Add up decimals by day": ["2020-01-01", sum(range(100, 100 + 1440)) / 100],
    "Join on a reference": ["customer-0", 2],
    "Rank within groups": ["acme", 5996],
    "Follow a chain": ["customer-4"],
    "Look up a key": [250],
    "The largest entries of a map": ["large", 3000016],
    "Read a buffer": ["GET /export HTTP/1.1"],
    "What each group would free": ["acme"],
    "Strings that match": ["customer-2999"],
    "Duplicate strings": ["acme"],
    "Instances with subclasses": ["Queries$Refund", 1],
    "Classes by pattern": [PURCHASE, 6000],
    "Large arrays": [3000000, "Queries.CACHE"],
    "Empty collections": [re.compile(r"Queries\.ALL|Purchase\.notes")],
    "Objects that retain much": [2, re.compile(r"^300\d{4}$"),
                                 re.compile("class Queries -> CACHE: java.util.HashMap$")],
    "What refers to an object": [PURCHASE, "customer", 2],
    "What an object refers to": ["tenant", "acme"],
    "What an object dominates": ["java.util.HashMap$Node[]"],
    "Classes of each loader": [None],
    "What a thread is working on": ["worker", "serve", 42],
    "The histogram": ["byte[]"],
}


def setUpModule():
    global DUMP
    folder = tempfile.TemporaryDirectory(prefix="hprof-test-")
    unittest.addModuleCleanup(folder.cleanup)
    DUMP = Path(folder.name) / "app.hprof"
    with jvm.running(17, "Queries.java", ["-Xmx256m", "-XX:+UseSerialGC"]) as vm:
        vm.jcmd("GC.heap_dump", DUMP)


def ask(query, dump=None, **options):
    return [list(row.values()) for row in tables("sql", dump or DUMP, query, **options)["rows"]]


class Answers(tools.TestCase):
    def test_each_recipe(self):
        section = MANUAL.read_text().partition(".SH RECIPES")[2]
        titles = re.findall(r"^\.SS (.*)", section, re.MULTILINE)
        self.assertEqual(titles, list(FIRST_ROWS))
        for title, query in zip(titles, manual_blocks(MANUAL)[-len(titles):]):
            with self.subTest(title):
                for expected, found in zip(FIRST_ROWS[title], ask(query)[0]):
                    if isinstance(expected, re.Pattern):
                        self.assertRegex(str(found), expected)
                    else:
                        self.assertEqual(found, expected)

    def test_queries_rebuild_the_histogram(self):
        expected = rows("histogram", DUMP)
        self.assertCountEqual(rows("sql", DUMP, "select name as class, count, shallow, size_source "
                                   "from classes where count"), expected)
        totals = collections.Counter()
        for row in expected:
            totals.update({(row["class"], key): int(row[key]) for key in ("count", "shallow")})
        found = ask("select class, count(*), sum(shallow) from objects group by 1")
        self.assertEqual({(name, key): value for name, *values in found
                          for key, value in zip(("count", "shallow"), values)}, totals)

    def test_a_query_rebuilds_objects(self):
        query = ("select this as id, class, shallow, retained, dominator, as_class from objects "
                 "where retained is not null")
        for edges in "gc", "mat":
            self.assertEqual(*(sorted(stat(*words, "-n0", "--format=csv", "--edges", edges)
                                      .stdout.splitlines())
                               for words in (["sql", DUMP, query], ["objects", DUMP])))

    def test_a_retained_set_is_that_of_the_command(self):
        expected = sum(int(row["shallow"]) for row in rows("retained", DUMP, "--class", PURCHASE))
        (together, apart), = ask("select retained_set(this), sum(retained(this)) from Purchase")
        self.assertEqual(together, expected)
        self.assertLess(apart, together)

    def test_fields_have_their_types(self):
        row, = tables("sql", DUMP, "select * from Refund")["rows"]
        self.assertLessEqual({"share": 0.1, "limit": "Infinity", "mark": "é", "done": 1,
                              "boxed": 1 << 40, "counter": 7, "hostile": HOSTILE, "tenant": None,
                              "lengthy": "x" * 3000, f"{PURCHASE}.id": 0}.items(), row.items())
        self.assertEqual({row[name] for name in row if name.lower().endswith("id")}, {0, -1, -2})
        self.assertEqual(ask("select class(ref(this, 'status')), field(this, 'nothing'), "
                             "size(this), retained(8), x'00ff' from Purchase limit 1"),
                         [["Queries$Status", None, None, None, "00ff"]])

    def test_numbers_of_every_class_compare_as_numbers(self):
        self.assertEqual(ask("select count(*), min(price), max(price) from Purchase "
                             "where price > 9.5"), [[5149, 9.51, 60.99]])
        self.assertEqual(ask("select open, held, unset, hits, tiny, round, small, large "
                             "from Refund"),
                         [[1, 5, None, 0, -1.25e-9, 30000, -2**63, str(10**30)]])
        self.assertEqual(ask("select price, label(ref(this, 'price')) from Purchase where id = 10"),
                         [[1.1, "1.10"]])

    def test_a_backslash_quotes_punctuation_in_a_pattern(self):
        self.assertEqual(ask(r"select 'a.b' regexp 'a\.b', 'a-b' regexp 'a\.b', "
                             r"'C:\dir' regexp ':\\d'"), [[1, 0, 1]])

    def test_lookups_agree_with_scans(self):
        (first,), (second,) = ask("select this from Customer limit 2")
        for query, count in (
                (f"Customer where this = {int(first, 16)}", 1),
                (f"Customer where this in ('{first}', '{second}', 'x', null)", 2),
                (f"Purchase where this = '{first}'", 0),
                (f"strings where this = '{first}'", 0),
                (f"objects where this = '{first}' or class = 'Queries$Customer'", 3000),
                ("objects where class = 'queries$customer' collate nocase", 3000),
                ("Purchase where status in ('OPEN', 'PAID', 'SHIPPED', 'LOST')", 6000),
                ("Customer c left join Purchase p on p.customer = c.this", 6000),
                ("Customer a left join Customer b on b.referrer = a.this where b.this isnull", 600),
                ("Customer a where not exists (select 1 from Customer where referrer = a.this)",
                 600),
                ("objects where dominator = object('Queries.CACHE') or dominator = 'x'", 1),
                ("Purchase p left join objects o on o.dominator = p.this "
                 "where o.class = 'java.time.Instant'", 6000),
                ("Purchase p join strings s on s.this = ref(p.this, 'tenant')", 6000),
                ("entries(object('Queries.LIMITS')) where key = 'gold' or value = 50", 2)):
            with self.subTest(query):
                self.assertEqual(ask(f"select count(*) from {query}"), [[count]])

    def test_joins_on_references_use_lookups(self):
        for join in ("Purchase p join Customer c on p.customer = c.this",
                     "Customer c left join Purchase p on p.customer = c.this",
                     "Customer c left join objects o on o.dominator = c.this",
                     "classes c cross join objects o on o.class = c.name"):
            outer, inner = (row[-1] for row in ask(f"explain query plan select 1 from {join}"))
            self.assertIn("INDEX -1:", outer)
            self.assertRegex(inner, r"INDEX \d+:")

    def index_size(self, query):
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        stat("sql", DUMP, query, "--index-dir", folder,
             env=dict(os.environ, HPROF_INDEX_THRESHOLD="0"))
        return sum(path.stat().st_size for path in folder.iterdir())

    def test_a_correlated_subquery_indexes_the_referrers_as_a_join_does(self):
        query = "select exists (select 1 from Purchase where customer = c.this) from Customer c"
        self.assertLess(self.index_size(f"{query} limit 1"), self.index_size(f"{query} limit 9"))

    def test_threads_need_dominators_only_for_their_retained_size(self):
        self.assertLess(self.index_size("select name, method from threads, frames"),
                        self.index_size("select name, retained from threads"))
        columns = "id", "name", "retained"
        self.assertCountEqual(ask("select this, name, retained from threads"),
                              [[row[column] for column in columns]
                               for row in tables("threads", DUMP, "-n0")["threads"]])

    def test_only_what_is_needed_is_built(self):
        sizes = [self.index_size(f"select {columns} from Purchase")
                 for columns in ("sum(id)", "max(tenant)", "max(tenant), max(retained(this))")]
        self.assertLess(sizes[0], sizes[1])
        self.assertLess(sizes[1], sizes[2])

    def test_names_from_several_loaders_and_packages(self):
        heap, path = sketch.Sketch(), self.scratch / "names.hprof"
        heap.declare("a/Twin", x=INT, y=INT)
        loader = heap.new("a/Twin", x=1, y=2)
        heap.declare("a/Twin", loader=loader, z=INT, x=INT)
        heap.new("a/Twin", x=3, z=4)
        heap.declare("b/Twin", **{"this": INT, 'x") --': OBJECT})
        heap.new("b/Twin", **{"this": 5, 'x") --': 0x9990})
        path.write_bytes(heap.whole())
        self.assertEqual(ask('select x, y, z from "a.Twin" order by 1', path),
                         [[1, 2, None], [3, None, 4]])
        self.assertEqual(ask('select "Twin.this", "x"") --" from "b.Twin"', path), [[5, "0x9990"]])
        self.assertRegex(stat("sql", path, "select * from Twin", status=1).stderr, "a.Twin.*b.Twin")

    def test_every_producer(self):
        for name, data in sketch.samples().items():
            with self.subTest(name):
                path = self.scratch / f"{name}.hprof"
                path.write_bytes(data)
                expected = sum(int(row["count"]) for row in rows("histogram", path, status=None))
                found = ask("select this, value(this), label(this), size(this), bytes(this), "
                            "owner(this), path(this), (select count(*) from entries(o.this)), "
                            "(select count(field) from refs_in(o.this)) from objects o", path,
                            status=None)
                self.assertEqual(len(found), expected)


class CommandLine(tools.TestCase):
    def test_standard_input_and_several_statements(self):
        script = "create view v as select id from Purchase; -- note\nselect max(id) as m from v;"
        self.assertEqual(stat("sql", DUMP, "--format=csv", input=script).stdout, "m\n5999\n")
        both = tables("sql", DUMP, 'select 1 as a, 2 as a; select 0.5 as "b""" where 1')
        self.assertEqual((both["rows"], both["rows_2"]), ([{"a": 1, "a:2": 2}], [{'b"': 0.5}]))
        self.assertEqual(stat("sql", DUMP, ENDLESS, "-n2", "--format=csv").stdout, "i\n1\n2\n")
        self.assertIn("empty", stat("sql", DUMP, input="", status=2).stderr)
        self.assertIn("both", stat("sql", "-", input="", status=2).stderr)

    def test_a_bad_query_says_what_was_meant(self):
        for query, advice in (("select * from Queries$Purchse", "closest: Queries$Purchase"),
                              ("select * from thraeds", "did you mean threads?"),
                              ("select p.tenat from Purchase p", "did you mean tenant?"),
                              ("select zzz from strings", "strings has this, value"),
                              ("select retaned(1)", "did you mean retained?"),
                              ("select * from Order", "double quotes"),
                              ("select * from java.lang.String", "double quotes"),
                              ('select 1 from Purchase where status = "PAID"', "single quotes"),
                              ("select class(tenant) from Purchase", "ref(this, 'field')"),
                              ("select object('Queries.LIMIT')", "LIMITS"),
                              ("select * from instances('Purchse')", "Queries$Purchase"),
                              ("select * from entries", "needs an argument"),
                              ("select 'a' regexp '('", "regular expression"),
                              (r"select '42' regexp '^\d+'", "write [0-9]"),
                              ("select " + "1," * 300 + "1", "at most 256")):
            with self.subTest(query):
                done = stat("sql", DUMP, query, status=1)
                self.assertIn(advice, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_query_writes_nothing(self):
        before = DUMP.read_bytes()
        for query in ("attach 'new.db' as other", "vacuum into 'new.db'", "delete from Purchase",
                      "update Purchase set id = 0", "pragma temp_store = file",
                      "drop table objects", f"select load_extension('{EXTENSION}')"):
            with self.subTest(query):
                stat("sql", DUMP, query, cwd=self.scratch, status=1)
        self.assertEqual(os.listdir(self.scratch), [])
        self.assertEqual(DUMP.read_bytes(), before)

    def test_hostile_text_stays_text(self):
        query = "select hostile as \"\033[2J\", 'a' || char(0) || 'b' from Refund"
        for form in "text", "csv", "json":
            output = stat("sql", DUMP, query, "--format", form).stdout
            self.assertNotRegex(output, "[\033\u202e\0]")
        self.assertEqual(ask(query), [[HOSTILE, "a\ufffdb"]])
        self.assertNotRegex(stat("sql", DUMP, "select size(hostile) from Refund", status=1).stderr,
                            "[\033\u202e]")

    def test_the_prompt_lists_answers_and_survives_an_interrupt(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.enterContext(subprocess.Popen(
            [BUILD / "hprof-stat", "sql", DUMP], stdin=theirs, stdout=theirs, stderr=theirs,
            env=dict(os.environ, TERM="dumb")))
        self.addCleanup(process.kill)
        os.close(theirs)

        def enter(line, until=b"sql> "):
            os.write(ours, line.encode())
            shown = b""
            while until not in shown:
                self.assertTrue(select.select([ours], [], [], 120)[0], shown)
                shown += os.read(ours, 65536)
            return shown.decode()

        self.assertIn(".tables", enter(""))
        self.assertRegex(enter(".tables\n"), r"(?s)refs_in.*6000 +Queries\$Purchase")
        self.assertRegex(enter(".columns Customer\n"), "(?s)this.*referrer")
        self.assertIn("no such column", enter("select nothing_at_all;\n"))
        enter(f"{ENDLESS};\n", until=b"1000")
        process.send_signal(signal.SIGINT)
        self.assertIn("interrupted", enter(""))
        enter("select max(retained(this)) > 0, 6 * 7\n", until=b"...> ")
        self.assertRegex(enter("from Purchase;\n"), r"1 +42")
        os.write(ours, b".quit\n")
        self.assertEqual(process.wait(), 0)


class Extension(tools.TestCase):
    def example(self, beginning):
        block, = (each for each in manual_blocks(MANUAL) if each.startswith(beginning))
        return block.replace("/usr/local/lib", str(BUILD))

    def test_the_shell(self):
        script = self.example(".load") + """
            select hprof_table('Queries$Refund');
            select value from entries(object('Queries.LIMITS')) where key regexp '^g';
            select count(*), retained_set(this) > 0 from "Queries$Customer";"""
        done = run("sqlite3", "-bail", "-init", os.devnull, input=script, cwd=DUMP.parent)
        self.assertEqual(done.stdout.split(), ["ok", "6000", "Queries$Refund", "250", "3000|1"])

    def test_a_mapping(self):
        mapping = self.scratch / "mapping.txt"
        mapping.write_text(f"shop.Sale -> {PURCHASE}:\n    java.lang.String seller -> tenant\n")
        done = run("sqlite3", "-init", os.devnull, ":memory:", f'.load "{EXTENSION}"',
                   f"select hprof_open('{DUMP}', '{mapping}')",
                   "select count(*) from Sale where seller = 'acme'")
        self.assertEqual(done.stdout.split(), ["ok", "4200"])

    def test_python(self):
        script = self.example("import") + f"""
db.load_extension("{EXTENSION}")
print(ascii(db.execute("select hostile, bytes(object('Queries.request')) from Refund").fetchall()))
other = sqlite3.connect(":memory:")
other.enable_load_extension(True)
other.load_extension("{EXTENSION}")
for connection, query in [(db, "hprof_open('app.hprof')"), (db, "hprof_table('Nothing')"),
                          (other, "class(8)"), (other, "hprof_open('missing')")]:
    try:
        connection.execute("select " + query)
    except sqlite3.OperationalError as error:
        print(error)
db.close()
"""
        count, row, *errors = run(PYTHON, "-c", script, cwd=DUMP.parent).stdout.splitlines()
        self.assertEqual((count, row), ("6000", ascii([(HOSTILE, b"GET /export HTTP/1.1")])))
        self.assertRegex("|".join(errors), "already has.*name of a class.*no dump is open.*No such")
