"""find, paths and --mapping, on what a real JVM planted."""
import os

from support import jvm, tools
from support.tools import dump, rows, stat, tables

NEEDLE = "néedle"
SOURCE = (tools.FIXTURES / "Needles.java").read_text("utf-8").splitlines()
WAITING_LINE = next(number for number, line in enumerate(SOURCE, 1) if "System.in.read" in line)
MAPPING = f"""\
# compiler: R8
shop.Cart -> a:
# {{"id":"sourceFile","fileName":"Cart.kt"}}
    java.lang.String customer -> a
    int unrelated -> b
    long total -> b
    shop.Cart[] OPEN -> c
    java.lang.ThreadLocal CURRENT -> d
    {WAITING_LINE}:{WAITING_LINE}:void overload(long) -> a
    {WAITING_LINE - 1}:{WAITING_LINE + 1}:void shop.Till$Drawer.await():30:32 -> a
      # {{"id":"com.android.tools.r8.synthesized"}}
    {WAITING_LINE - 1}:{WAITING_LINE + 1}:void checkOut(shop.Cart,int):7 -> a
"""


class Needles17(tools.TestCase):
    version = 17

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path = cls.scratch / "finding.hprof"
        jvm.snap(cls.version, "Needles.java", cls.path)
        cls.mapping = cls.scratch / "mapping.txt"
        cls.mapping.write_text(MAPPING)

    def find(self, *words):
        return rows("find", self.path, *words)

    def fields(self, name, *words):
        return {row["field"]: row["value"] for row in rows("show", self.path, name, *words)}

    def test_each_encoding_is_one_hit(self):
        hits = [hit for hit in self.find(NEEDLE) if hit["owner"]]
        found = {hit["owner"].removeprefix("Needles."): (hit["class"], hit["value"])
                 for hit in hits}
        self.assertEqual(len(found), len(hits))
        self.assertRegex(found.pop("large")[1], rf"^\.\.\.a+latin1 {NEEDLE}a+\.\.\.$")
        kind, stale = found.pop("shortened")
        self.assertEqual((kind[-2:], stale.rstrip("␀")), ("[]", f"kept {NEEDLE}"))
        self.assertEqual(found, {
            "narrow": ("java.lang.String", f"narrow {NEEDLE}"),
            "wide": ("java.lang.String", f"żółw 😀 {NEEDLE}"),
            "hostile": ("java.lang.String", rf'\x1b[2J\n"=,{NEEDLE}␀'),
            "builder": ("java.lang.StringBuilder", f"builder {NEEDLE}"),
            "buffer": ("java.lang.StringBuffer", f"bufferż {NEEDLE}"),
            "chars": ("char[]", f"chars {NEEDLE}"),
            "utf8": ("byte[]", f"utf8 ż {NEEDLE}"),
            "latin1": ("byte[]", f"latin1 {NEEDLE}"),
            "littleEndian": ("byte[]", f"little ż {NEEDLE}"),
            "bigEndian": ("byte[]", NEEDLE),
            "odd": ("byte[]", found["odd"][1])})
        self.assertIn(NEEDLE, found["odd"][1])

    def test_a_hit_names_its_owner_and_its_field(self):
        self.assertEqual([(hit["owner"], hit["referrer"]) for hit in self.find("order-4242")],
                         [("Needles.ALL", "Needles$Order.reference")])
        self.assertEqual([hit["owner"] for hit in self.find("GET /export")], ["Needles.request"])

    def test_options(self):
        self.assertEqual(self.find(NEEDLE.upper()), [])
        self.assertEqual(self.find(NEEDLE.upper(), "-i"), self.find(NEEDLE))
        self.assertEqual(sorted(hit["value"] for hit in self.find("-E", r"^order-\d?99$")),
                         sorted(f"order-{number}" for number in range(99, 1000, 100)))
        self.assertEqual([hit["owner"] for hit in self.find("-E", f"^builder {NEEDLE}$")],
                         ["Needles.builder"])
        self.assertEqual(len(self.find(NEEDLE, "--class", "char[]")), 1 + (self.version == 8))
        self.assertEqual(self.find("e", "--threads", "1"), self.find("e", "--threads", "5"))
        self.assertIn("25 of 1,111 hits", stat("find", self.path, "order-1").stdout)

    def test_hostile_text_and_patterns(self):
        self.assertNotIn("\x1b", stat("find", self.path, NEEDLE).stdout)
        self.assertEqual(self.find("-E", "(a*)*(a|aa)+#never"), [])
        self.assertIn("has no ')'", stat("find", self.path, "-E", "(a", status=2).stderr)

    def test_paths_lead_through_collections(self):
        steps = {"ALL[7]": 7, 'KEYED["1"]': 0, "KEYED[1]": 1, "KEYED[5000000000]": 2,
                 "KEYED[2.5]": 3, "KEYED['c']": 4, "KEYED[true]": 5, "KEYED[null]": 6,
                 r'KEYED["a \"b\""]': 7, "BY_STATUS[PAID]": 20}
        for path, number in steps.items():
            with self.subTest(path):
                self.assertEqual(self.fields(f"Needles.{path}")["reference"], f"order-{number}")
        self.assertEqual(self.fields("Needles.LIMITS[gold]")["<value>"], "250")
        id = self.fields("Needles")["ALL"]
        self.assertEqual(self.fields(f"{id}[3].items")["[3]"], "13")
        for command in "path", "tree":
            self.assertEqual(rows(command, self.path, "Needles.ALL"), rows(command, self.path, id))

    def test_a_wrong_path_says_what_exists(self):
        for path, message in {"Needles.ALL[7].ref": "reference", "Needles.AL": "LIMITS",
                              "Needles.BY_STATUS[OPEN]": "PAID", "Needles.ALL[5000]": "0 to 4999",
                              "Needles.ALL[0].items[0]": "primitive int",
                              "Needles.ALL[": "position 13"}.items():
            with self.subTest(path):
                self.assertIn(message, stat("show", self.path, path, status=2).stderr)
        stat("show", self.scratch / "missing.hprof", "Needles.ALL", status=1)

    def test_a_mapping_restores_classes_and_fields(self):
        mapped = "--mapping", self.mapping
        self.assertEqual(self.fields("Cart.OPEN[0]", *mapped),
                         {"customer": "cart-17", "total": "42"})
        self.assertLessEqual({"OPEN", "CURRENT"}, set(self.fields("shop.Cart", *mapped)))
        self.assertEqual({row["class"]: row["count"] for row in
                          rows("histogram", self.path, "--class", "shop.*", *mapped)},
                         {"shop.Cart": "2", "shop.Cart[]": "1"})
        self.assertEqual({hit["referrer"] for hit in self.find("cart-17", *mapped)},
                         {"shop.Cart.customer"})
        self.assertIn("shop.Cart.CURRENT", stat("threads", self.path, "--name", "main",
                                                *mapped).stdout)

    def test_a_mapping_restores_frames(self):
        frames = tables("threads", self.path, "--name", "main", "--mapping", self.mapping)["frames"]
        self.assertEqual([[frame[key] for key in ("class", "method", "file", "line", "signature")]
                          for frame in frames[-3:-1]],
                         [["shop.Till$Drawer", "await", "Till.java", 31, None],
                          ["shop.Cart", "checkOut", "Cart.kt", 7, "(Lshop/Cart;I)V"]])

    def test_inlined_calls_do_not_shift_the_frames_of_roots(self):
        query = """select distinct f.class, f.method from threads t
            join roots r on r.thread_serial = t.serial
            join frames f on f.thread = t.this and f.depth = r.depth
            where r.class = '{}' order by 1"""
        for holder, methods in {"shop.Cart": ["checkOut", "await"],
                                "java.lang.String[]": ["main"]}.items():
            found = rows("sql", self.path, query.format(holder), "--mapping", self.mapping)
            self.assertEqual([row["method"] for row in found], methods)


class Needles8(Needles17):
    version = 8


class Needles25(Needles17):
    version = 25


class MappingFiles(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path, cls.mapping = cls.scratch / "finding.hprof", cls.scratch / "mapping.txt"
        jvm.snap(17, "Needles.java", cls.path)

    def test_encodings_and_line_ends(self):
        for encoding, newline in ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r"):
            with self.subTest(encoding):
                self.mapping.write_bytes(MAPPING.rstrip().replace("\n", newline).encode(encoding))
                fields = rows("show", self.path, "Cart.OPEN[0]", "--mapping", self.mapping)
                self.assertEqual({row["field"] for row in fields}, {"customer", "total"})

    def test_fields_that_cannot_be_told_apart_are_named_together(self):
        self.mapping.write_text("Cart -> a:\n    User user -> a\n    Item item -> a\n")
        fields = rows("show", self.path, "Cart.c[0]", "--mapping", self.mapping)
        self.assertEqual({row["field"] for row in fields}, {"user|item", "b"})

    def test_a_bad_file_is_reported_with_its_line(self):
        for line in (b"nonsense", b"  1:x:void f() -> a", b"  void f( -> a", b"  void f():x -> a",
                     b"  int x -> ", b"Other -> a:", b"\xff -> b:", b"\x1b[2J -> b:", b"\0",
                     b"  1:99999999999:void f() -> a", b"A" * 5000 + b" -> b:"):
            with self.subTest(line[:30]):
                self.mapping.write_bytes(b"# comment\r\nCart -> a:\r\n" + line + b"\r\n")
                done = stat("histogram", self.path, "--mapping", self.mapping, status=2)
                self.assertIn(f"{self.mapping}, line 3: ", done.stderr)
        self.assertIn("line 1", stat(self.path, "--mapping", self.path, status=2).stderr)
        self.assertIn("cannot open the mapping file",
                      stat(self.path, "--mapping", self.scratch / "missing", status=1).stderr)

    def test_an_index_is_not_shared_between_mappings(self):
        environment = {**os.environ, "HPROF_INDEX_THRESHOLD": "1"}
        for name in None, "Cart", "Basket", None:
            self.mapping.write_text(f"{name} -> a:\n")
            hits = rows("find", self.path, "cart-17", "--index-dir", self.scratch,
                        *["--mapping", self.mapping] * bool(name), env=environment)
            self.assertIn(f"{name or 'a'}.c", [hit["owner"] for hit in hits])
        self.assertTrue(list(self.scratch.glob("*.hprof-index")))

    def test_rewriting_keeps_the_names_of_the_dump(self):
        self.mapping.write_text(MAPPING + "Renamed -> java.lang.Class:\n")
        plain, mapped = (dump("rewrite", self.path, "-o", "-", *words, encoding=None).stdout
                         for words in ([], ["--mapping", self.mapping]))
        self.assertTrue(plain == mapped)
