"""The roots that stand in for those which a cut dump has lost."""
import random

from support.answers import BytesCase
from support.records import OBJECT
from support.sketch import BASE, Sketch
from support.tools import stat


def cut_before_roots(heap, lost=()):
    kept = [record for record in heap.objects if int.from_bytes(record[1:9], "big") not in lost]
    return heap.file(heap.segment(*heap.classes, *kept))


def leaky():
    """A static array of sessions. It comes last, as one that has grown does."""
    heap = Sketch()
    heap.declare("Session", data=OBJECT)
    sessions = [heap.new("Session", data=heap.primitives(bytes(4000), id=0x100000 + 4096 * number))
                for number in range(1500)]
    table = heap.array(*sessions)
    heap.declare("Sessions", statics=[("ACTIVE", OBJECT, table)])
    return heap, table


class InferenceTest(BytesCase):
    def test_a_static_still_owns_its_leak(self):
        suspect, = self.ask("leaks", cut_before_roots(leaky()[0]), status=3)
        self.assertIn("Sessions.ACTIVE", suspect["path"])

    def test_the_elements_of_a_lost_container_are_the_leak(self):
        heap, table = leaky()
        data = cut_before_roots(heap, {table})
        suspect, = self.ask("leaks", data, status=3)
        self.assertEqual(suspect["class"], "Session")
        self.assertIn("inferred roots", stat("leaks", self.save(data), status=3).stderr)

    def test_roots_that_survive_but_reach_few_bytes(self):
        heap, table = leaky()
        for _ in range(4000):
            heap.hold(heap.new(BASE))
        heap.classes += heap.roots
        self.assertEqual(len(self.objects(cut_before_roots(heap, {table}), "--class", "Session",
                                          status=3)), 1500)

    def test_roots_that_reach_nearly_all_are_trusted(self):
        heap, _ = leaky()
        garbage = heap.new(BASE)
        data = heap.file(heap.segment(*heap.all()))
        self.assertEqual(self.summary(data, status=3)["roots_inferred"], "false")
        self.assertNotIn(garbage, self.objects(data, status=3))

    def test_one_root_for_each_part_that_nothing_else_leads_to(self):
        for seed in range(20):
            chance, heap = random.Random(seed), Sketch()
            ids = [0x8000 + 64 * number for number in range(30)]
            edges = {id: chance.sample(ids, chance.randrange(3)) for id in ids}
            for id in ids:
                heap.array(*edges[id], id=id)
            reach = {id: {id} for id in ids}
            for _ in ids:
                for id in ids:
                    reach[id] = reach[id].union(*(reach[target] for target in edges[id]))
            sources = {frozenset(other for other in reach[id] if id in reach[other]) for id in ids
                       if all(other in reach[id] for other in ids if id in reach[other])}
            dominators = self.dominators(cut_before_roots(heap), status=3)
            self.assertLessEqual(set(ids), set(dominators))
            for part in sources:
                self.assertIn(0, [dominators[id] for id in part], seed)
            for id in ids:
                referrers = [other for other in ids if id in edges[other] and other != id]
                if len(referrers) == 1 and not any(id in part for part in sources):
                    self.assertEqual(dominators[id], referrers[0], seed)
