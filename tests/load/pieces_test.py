"""A long segment is divided at guessed boundaries, and a wrong guess changes no answer."""
import random

from support.answers import BytesCase
from support.records import LONG, OBJECT
from support.sketch import Sketch
from support.tools import dump

NODES = 12_000


def linked_list(id_size):
    """Returns a heap of several pieces, and the ids of its nodes from the tail to the head."""
    heap, noise, ids = Sketch(id_size), random.Random(id_size), [0]
    heap.declare("Node", next=OBJECT, data=OBJECT, value=LONG)
    for _ in range(NODES):
        data = heap.primitives(noise.randbytes(noise.randrange(60)))
        ids.append(heap.new("Node", next=ids[-1], data=data, value=noise.getrandbits(63)))
    heap.hold(ids[-1])
    return heap, ids[1:]


class Pieces(BytesCase):
    def check(self, heap, ids, arrays):
        for threads in 1, 4:
            counts = self.counts(heap, "--threads", threads)
            self.assertEqual(counts, {"Node": NODES, "byte[]": arrays})
        dominators = self.dominators(heap, "--class", "Node")
        self.assertEqual([dominators[id] for id in ids], [*ids[1:], 0])

    def test_a_long_segment(self):
        for id_size in 4, 8:
            self.check(*linked_list(id_size), NODES)

    def test_an_array_that_holds_sub_records(self):
        heap, ids = linked_list(8)
        lookalikes = b"".join(heap.instance(heap.fresh(), heap.ids["Node"], bytes(24))
                              for _ in range(NODES))
        heap.primitives(lookalikes)
        heap.objects.insert(NODES, heap.objects.pop())
        self.check(heap, ids, NODES + 1)

    def test_damage_loses_what_it_does_for_one_reader(self):
        """`print` reads from first to last, and does not guess."""
        heap, _ = linked_list(8)
        whole = heap.whole()
        at = whole.index(heap.objects[NODES])
        for damage in b"\x77", bytes(4096), bytes(200_000):
            path = self.save(whole[:at] + damage + whole[at + len(damage):])
            printed = dump("print", path, status=3).stdout.count(" INSTANCE_DUMP ")
            self.assertGreaterEqual(printed, NODES // 2)
            self.assertEqual(self.counts(path, "--threads", 4, status=3)["Node"], printed)
