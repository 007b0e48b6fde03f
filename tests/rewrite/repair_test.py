"""What holds for the rewriting of any dump, however it is cut or corrupted."""
import random

from support import records, sketch, tools
from support.tools import dump, stat

ROUNDS = 25


def spoiled(data, chance):
    """Keeps the header, without which a file is no dump."""
    data = bytearray(data)
    for _ in range(chance.randrange(3)):
        at = chance.randrange(31, len(data))
        data[at] = chance.choice([0, 0xff, data[at] ^ 1, chance.randrange(256)])
    return data[:chance.randrange(32, len(data))] if chance.random() < 0.3 else data


class Repair(tools.TestCase):
    def answer(self, command, path, status):
        return stat(command, path, "--format", "csv", "--limit", 0, status=status).stdout

    def check(self, data, *options):
        """Returns whether there was enough left to rewrite."""
        source, once, twice = (self.scratch / name for name in ("source", "once", "twice"))
        source.write_bytes(data)
        status = dump("rewrite", source, "-o", once, "--force", *options, status=None).returncode
        self.assertEqual(status, stat("histogram", source, status=None).returncode)
        if status == 1:
            return False
        dump("rewrite", once, "-o", twice, "--force", *options, status=status)
        self.assertTrue(once.read_bytes() == twice.read_bytes(), "rewriting twice made a change")
        raw = records.Dump(once)
        for cls, packed in raw.instances():
            self.assertEqual(len(packed), raw.packed_length(cls))
        # The repair drops a link to a superclass that is no class, and so changes the graph.
        loses_links = "the superclass of" in self.answer("verify", source, None)
        for command in ["histogram"] if loses_links else ["histogram", "objects"]:
            self.assertEqual(self.answer(command, source, status),
                             self.answer(command, once, status))
        return True

    def test_it_is_well_formed_and_final_and_gives_the_same_answers(self):
        rewritten = 0
        for name, data in sketch.samples().items():
            for seed in range(ROUNDS):
                chance = random.Random(f"{name} {seed}")
                options = chance.choice([[], ["--redact"], ["--sizes", "classic"]])
                with self.subTest(name, seed=seed):
                    rewritten += self.check(spoiled(data, chance), *options)
        self.assertGreater(rewritten, 3 * ROUNDS)
