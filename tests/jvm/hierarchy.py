"""Seeded random class hierarchies, as a workload that reports its own field offsets."""
import dataclasses
import random

TYPES = {"Object": 2, "boolean": 4, "char": 5, "float": 6, "double": 7, "byte": 8, "short": 9,
         "int": 10, "long": 11}
ALONE = 65535


@dataclasses.dataclass
class Class:
    number: int      # from 1
    parent: int      # 0 for Object
    contended: bool
    fields: list     # of (type, group)


def generate(seed, count, contended_share):
    choose = random.Random(seed)
    classes = []
    for number in range(1, count + 1):
        parent = choose.randrange(max(number - 12, 0), number) if choose.random() < 0.7 else 0
        padded = choose.random() < contended_share
        groups = [0, 0, 0, ALONE, 1, 1, 2] if padded and choose.random() < 0.7 else [0]
        fields = [(choose.choice([*TYPES, "Object", "Object"]), choose.choice(groups))
                  for _ in range(choose.choice([0, 1, 1, 2, 2, 3, 4, 6, 9]))]
        classes.append(Class(number, parent, padded and choose.random() < 0.4, fields))
    return classes


def declare(cls):
    def annotation(group):
        named = f'@CONTENDED("c{cls.number}g{group}") '
        return {0: "", ALONE: "@CONTENDED "}.get(group, named)

    fields = "".join(f" {annotation(group)}{kind} f{index};"
                     for index, (kind, group) in enumerate(cls.fields))
    return (f"{'@CONTENDED ' * cls.contended}class C{cls.number} "
            f"extends {f'C{cls.parent}' if cls.parent else 'Object'} {{{fields} }}\n")


def source(classes):
    """Keeps up to three instances of each class, and writes their offsets to its argument."""
    return "".join(map(declare, classes)) + """
public class Hierarchy {
    static final java.util.List<Object> KEEP = new java.util.ArrayList<>();

    public static void main(String[] args) throws Exception {
        java.lang.reflect.Field holder = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        holder.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) holder.get(null);
        try (java.io.PrintWriter out = new java.io.PrintWriter(args[0])) {
            for (int number = 1; number <= %d; number++) {
                Class<?> type = Class.forName("C" + number);
                for (int i = 0; i <= number %% 3; i++) KEEP.add(unsafe.allocateInstance(type));
                for (int i = 0; i < type.getDeclaredFields().length; i++)
                    out.print(unsafe.objectFieldOffset(type.getDeclaredField("f" + i)) + " ");
                out.println();
            }
        }
        System.out.println("ready");
        System.in.read();
    }
}
""" % len(classes)


def scattered_source(classes):
    """Keeps up to three instances of each class, or none, with garbage of all sizes between."""
    calls = "".join(f"keep(new C{cls.number}());\n" * (cls.number % 4) for cls in classes)
    return "".join(map(declare, classes)) + """
public class Scattered {
    static final java.util.List<Object> KEEP = new java.util.ArrayList<>(9999);
    static final java.util.Random RANDOM = new java.util.Random(1);
    static volatile Object garbage;

    static void keep(Object object) {
        KEEP.add(object);
        if (RANDOM.nextInt(5) == 0) garbage = new byte[RANDOM.nextInt(1 << RANDOM.nextInt(11))];
    }

    public static void main(String[] args) throws Exception {
        for (int number = 1; number <= %d; number++) Class.forName("C" + number);
        %s
        System.out.println("ready");
        System.in.read();
    }
}
""" % (len(classes), calls)
