"""Every command gives the same answer under a small budget, with a data limit of the same size."""
from support import tools
from support.every_command import every_command
from support.records import OBJECT
from support.sketch import Sketch
from support.tools import BUILD, run

BUDGET = 12 << 20
CLASSES = 12_000
# A series outlives its heaps, so its row for each owner is outside their budgets.
ALLOWANCES = {"diff --by owner": CLASSES * 1024}


class Budget(tools.TestCase):
    @classmethod
    def setUpClass(cls):
        """The class table, the names and the rows of `tree` together exceed the budget."""
        super().setUpClass()
        heap = Sketch()
        for number in range(CLASSES):
            name = f"app/package{number % 100}/Class{number}"
            heap.declare(name, **{f"field{number}": OBJECT})
            cls.last = heap.new(name, **{f"field{number}": heap.array(heap.text(str(number % 99)))})
            heap.hold(cls.last)
        cls.dump = cls.scratch / "classes.hprof"
        cls.dump.write_bytes(heap.whole())

    def answer(self, words, data_limit=None):
        prefix = ["prlimit", f"--data={data_limit}"] if data_limit else []
        budget = ["--memory", BUDGET] if data_limit else []
        done = run(*prefix, BUILD / "hprof-stat", *words, "--threads", 2, "--index-dir",
                   self.scratch, *budget, status=None)
        return done.returncode, done.stdout, done.stderr

    def test_every_command(self):
        for title, words in every_command(self.dump, hex(self.last), "app.package7.*").items():
            with self.subTest(title):
                expected = self.answer(words)
                self.assertIn(expected[0], (0, 3), expected[2])
                self.assertEqual(self.answer(words, BUDGET + ALLOWANCES.get(title, 0)), expected)
