"""A test case that asks hprof-stat about bytes."""
from support.tools import TestCase, rows, stat


class BytesCase(TestCase):
    def save(self, data, name=None):
        """Also takes a Sketch, or a path that is saved already."""
        if hasattr(data, "exists"):
            return data
        path = self.scratch / (name or f"{self._testMethodName}.hprof")
        path.write_bytes(data if isinstance(data, bytes) else data.whole())
        return path

    def save_sparse(self, *pieces):
        """A piece that is a number is a hole of that length."""
        with open(path := self.save(b""), "wb") as out:
            for piece in pieces:
                out.seek(piece, 1) if isinstance(piece, int) else out.write(piece)
            out.truncate()
        return path

    def ask(self, command, data, *words, **options):
        return rows(command, self.save(data), "--no-index", *words, **options)

    def counts(self, data, *words, **options):
        """By class name, without the class objects."""
        return {row["class"]: int(row["count"])
                for row in self.ask("histogram", data, *words, **options)
                if row["class"] != "java.lang.Class"}

    def summary(self, data, *words, **options):
        return {row["key"]: row["value"] for row in self.ask("summary", data, *words, **options)}

    def objects(self, data, *words, **options):
        return {int(row["id"], 16): row for row in self.ask("objects", data, *words, **options)}

    def dominators(self, data, *words, **options):
        return {id: int(row["dominator"], 16)
                for id, row in self.objects(data, *words, **options).items()}

    def findings(self, data, text, *words, **options):
        """The offset and severity of each row of `verify` that holds the text."""
        return [(int(row["offset"]) if row["offset"] else None, row["severity"])
                for row in self.ask("verify", data, *words, **options) if text in row["message"]]

    def refusal(self, data, *words, **options):
        done = stat("histogram", self.save(data), *words, status=1, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr
