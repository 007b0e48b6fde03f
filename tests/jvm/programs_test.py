"""Sizes in the heaps of large programs by other authors, against the JVM's own histogram."""
from pathlib import Path

from jvm import sizes
from support import tools

PACKAGES = {"h2": ("h2.jar", "libh2-java"), "jython": ("jython.jar", "jython"),
            "clojure": ("clojure.jar", "clojure"),
            "tomcat": ("tomcat10-embed-core.jar", "libtomcat10-embed-java")}


class Programs(tools.TestCase):
    def check(self, program, version, least_percent, *flags):
        jar, package = PACKAGES.get(program, ("", ""))
        if jar and not Path("/usr/share/java", jar).exists():
            self.skipTest(f"Debian's {package} is missing")
        dump = self.scratch / f"{program}-{version}.hprof"
        histogram = sizes.snap(version, "Programs.java", dump, ["-Xmx512m", *flags], [program])
        sizes.assert_exact(dump, histogram, least_percent)

    def test_javac_under_g1(self):
        self.check("javac", 17, 100, "-XX:+UseG1GC")

    def test_h2_under_shenandoah(self):
        self.check("h2", 17, 99.5, "-XX:+UseShenandoahGC")

    def test_tomcat_under_serial(self):
        self.check("tomcat", 17, 100, *sizes.SERIAL)

    def test_jython_under_parallel(self):
        self.check("jython", 8, 100, "-XX:+UseParallelGC")

    def test_clojure_under_zgc_with_compact_headers(self):
        self.check("clojure", 25, 99.5, "-XX:+UseZGC", "-XX:+UseCompactObjectHeaders")
