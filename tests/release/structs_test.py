"""Checks on several ABIs that the public structs have grown safely since the last release.

libhprof/base/options.h explains the rules. The layouts come from the compilers themselves, which
need no libraries for that because the public headers are freestanding.
"""
import json
import re
import shutil
from collections import namedtuple

from release.releases import HEADERS, RELEASES
from support.tools import TestCase, run

# On i386 a uint64_t is aligned to 4 bytes, and on the other 32-bit targets to 8.
TARGETS = ["x86_64", "aarch64", "i386", "armv7", "powerpc"]
COMPILERS = [("cc",), *(("clang", f"--target={target}-linux") for target in TARGETS)]

Struct = namedtuple("Struct", "members arrays is_options end_marker")
Layout = namedtuple("Layout", "size members next_offset")


def include_all(headers):
    return "".join(f"#include <{path.relative_to(headers)}>\n"
                   for path in sorted(headers.rglob("*.h")))


def declared_structs(headers):
    tree = run("clang", "-ffreestanding", f"-I{headers}", "-fsyntax-only", "-Xclang",
               "-ast-dump=json", "-xc", "-", input=include_all(headers)).stdout
    structs = {}
    for node in json.loads(tree)["inner"]:
        fields = [each for each in node.get("inner", []) if each.get("kind") == "FieldDecl"]
        if node.get("tagUsed") != "struct" or not node.get("name", "").startswith("hprof_"):
            continue
        if fields:
            first, last = fields[0], fields[-1]
            structs[node["name"]] = Struct(
                members=[field["name"] for field in fields if "name" in field],
                arrays={field["name"] for field in fields if "[" in field["type"]["qualType"]},
                is_options=(first.get("name"), first["type"]["qualType"]) == ("size", "size_t"),
                end_marker="" if "name" in last else f"{last['type']['qualType']} : 0;")
    return structs


def evaluate(compiler, headers, prelude, expressions):
    """Reads the values of constant expressions from the compiler's assembly."""
    # Each is stored plus one, because assemblers abbreviate zeros.
    table = ", ".join(f"1 + {expression}" for expression in expressions)
    source = f"{include_all(headers)}{prelude}const int table[] = {{{table}}};\n"
    assembly = run(*compiler, "-ffreestanding", f"-I{headers}", "-S", "-o-", "-xc", "-",
                   input=source).stdout
    values = re.findall(r"\.(?:long|word)\s+(\d+)", assembly.split("table:")[1])
    return {expression: int(value) - 1 for expression, value in zip(expressions, values)}


def layouts(compiler, headers, structs):
    """Maps each struct to its size, each member's (offset, size), and the next member's offset."""
    def offset(name, member):
        return f"offsetof(struct {name}, {member})"

    def size(name, member):
        return f"sizeof ((struct {name} *)0)->{member}"

    prelude, expressions = "", []
    for name, struct in structs.items():
        last = struct.members[-1]
        prelude += (f"struct next_{name} {{ char used[{offset(name, last)} + {size(name, last)}];"
                    f" {struct.end_marker} char next; }};\n")
        expressions += [f"sizeof(struct {name})", offset(f"next_{name}", "next")]
        expressions += [ask(name, member) for member in struct.members for ask in (offset, size)]
    values = evaluate(compiler, headers, prelude, expressions)
    return {name: Layout(values[f"sizeof(struct {name})"],
                         {member: (values[offset(name, member)], values[size(name, member)])
                          for member in struct.members},
                         values[offset(f"next_{name}", "next")])
            for name, struct in structs.items()}


def growth_problems(old, new):
    """The members added to an option struct must exactly fill the bytes that it gained."""
    end = old.size
    for member, (offset, size) in new.members.items():
        if member in old.members:
            continue
        if offset < old.size:
            yield f"{member} reuses old padding"
        elif offset > end:
            yield f"there is new padding before {member}"
        end = max(end, offset + size)
    if end < new.size:
        yield "there is new tail padding"


def struct_problems(struct, old, new):
    if struct.is_options and new.next_offset != new.size:
        yield "its tail padding is not closed with HPROF_END_OF_RELEASE"
    if not old:
        return
    for member, place in old.members.items():
        if new.members.get(member) != place:
            yield f"{member} has moved or changed its size"
    if struct.is_options:
        yield from growth_problems(old, new)


class Structs(TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        headers = RELEASES[-1] / "include"
        cls.released_structs = declared_structs(headers)
        cls.released = {compiler: layouts(compiler, headers, cls.released_structs)
                        for compiler in COMPILERS}

    def problems(self, headers):
        """Maps each problem to the compilers that have it."""
        structs, found = declared_structs(headers), {}
        for compiler in COMPILERS:
            for name, new in layouts(compiler, headers, structs).items():
                old = self.released[compiler].get(name)
                for problem in struct_problems(structs[name], old, new):
                    found.setdefault(f"{name}: {problem}", []).append(compiler[-1])
        return found

    def query_problems(self, edit):
        """The problems of struct hprof_query after an edit of its released members."""
        headers = self.scratch / "edited"
        shutil.rmtree(headers, ignore_errors=True)
        shutil.copytree(RELEASES[-1] / "include", headers)
        path = headers / "hprof/heap/core.h"
        path.write_text(re.sub(r"(?s)(?<=struct hprof_query \{).*?(?=\};)",
                               lambda found: edit(found[0]), path.read_text()))
        return {problem.removeprefix("hprof_query: "): compilers
                for problem, compilers in self.problems(headers).items()
                if problem.startswith("hprof_query: ")}

    def test_the_structs_have_grown_safely(self):
        self.assertGreaterEqual(sum(each.is_options for each in self.released_structs.values()), 11)
        self.assertEqual(self.problems(HEADERS), {})

    def test_a_member_below_the_marker_is_accepted(self):
        self.assertEqual(self.query_problems(lambda old: f"{old} uint64_t : 0; char more[8];"), {})

    def test_each_mistake_would_be_noticed(self):
        for edit, problem in [
                (lambda old: old.replace("no_values;", "no_values, more;"),
                 "more reuses old padding"),
                (lambda old: f"{old} uint64_t : 0; bool more;", "there is new tail padding"),
                (lambda old: f"{old} uint64_t : 0; bool flag; uint64_t more;",
                 "there is new padding before more"),
                (lambda old: old.replace("bool retained;", "int retained;"),
                 "retained has moved or changed its size")]:
            self.assertEqual(len(self.query_problems(edit).get(problem, [])), len(COMPILERS))

    def test_a_mistake_on_32_bits_alone_would_be_noticed(self):
        found = self.query_problems(lambda old: f"{old} uint64_t : 0; void *more;")
        self.assertIn("--target=armv7-linux", found["there is new tail padding"])
        self.assertNotIn("--target=x86_64-linux", found["there is new tail padding"])

    def test_the_marker_takes_no_initializer(self):
        source = include_all(HEADERS)
        for name, struct in declared_structs(HEADERS).items():
            if struct.is_options:
                values = ", ".join("{0}" if member in struct.arrays else f"given->{member}"
                                   for member in struct.members)
                source += (f"size_t copy_{name}(const struct {name} *given)\n"
                           f"{{ struct {name} copy = {{{values}}}; return copy.size; }}\n")
        for compiler in "cc", "clang":
            for language, standard in ("c", "c11"), ("c++", "c++11"):
                done = run(compiler, "-x", language, f"-std={standard}", "-pedantic", "-Wall",
                           "-Wextra", f"-I{HEADERS}", "-fsyntax-only", "-", input=source)
                self.assertEqual(done.stderr, "")
