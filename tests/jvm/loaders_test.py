"""Real frameworks with three applications each: only the leaked deployment's loader is dead."""
import unittest
from pathlib import Path

from support import jvm, tools
from support.tools import rows, run, stat, tables

JETTY = [f"jetty9-{part}" for part in "server servlet webapp util http io security xml".split()]


class ClosedLoader17(tools.TestCase):
    version, kind, jars = 17, "plain", []
    loader, running, evidence = "java.net.URLClassLoader", "unknown", "it has been closed"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        jars = [Path(f"/usr/share/java/{jar}.jar") for jar in cls.jars]
        for jar in jars:
            if not jar.exists():
                raise unittest.SkipTest(f"{jar} is not installed")
        jvm.compile_workload(cls.version, "Redeploys.java", cls.scratch)
        run(jvm.jdk(cls.version) / "bin/java", jvm.QUICK_START, "-XX:+UseSerialGC", "-cp",
            ":".join(map(str, [cls.scratch, *jars])), "Redeploys", cls.scratch, cls.kind)

    def dump(self, phase):
        return self.scratch / f"{self.kind}-{phase}.hprof"

    def test_no_healthy_application_is_dead(self):
        found = rows("loaders", self.dump("healthy"))
        self.assertNotIn("dead", [row["state"] for row in found])
        apps = [row for row in found if self.loader in row["class"]]
        self.assertEqual([row["state"] for row in apps], [self.running] * 3)
        for app in "shop", "blog", "wiki":
            self.assertEqual(sum(app in row["name"] for row in apps), 1, app)

    def test_the_leaked_deployment_is_dead_and_comes_first(self):
        dead, *others = rows("loaders", self.dump("leaked"))
        self.assertEqual((dead["state"], dead["evidence"]), ("dead", self.evidence))
        self.assertEqual(dead["repeated_class"], "Redeploys$Library")
        self.assertGreater(int(dead["retained"]), 100_000)
        self.assertNotIn("dead", [row["state"] for row in others])
        self.assertEqual([row["state"] for row in others if row["class"] == dead["class"]],
                         [self.running] * 3)

    def test_the_leaked_deployment_is_the_only_suspect(self):
        self.assertEqual(tables("leaks", self.dump("healthy"))["leaks"], [])
        answer = tables("leaks", self.dump("leaked"))
        self.assertEqual([(row["kind"], row["count"]) for row in answer["leaks"]], [("loaders", 1)])
        self.assertIn(self.loader, answer["leaks"][0]["class"])
        self.assertIn("Redeploys.LEAKED", [row["reference"] for row in answer["holders"]])

    def test_a_redacted_dump_does_not_say(self):
        redacted = self.scratch / "redacted.hprof"
        tools.dump("rewrite", self.dump("healthy"), "--redact", "-o", redacted)
        found = rows("loaders", redacted, "--class", f"*{self.loader}*")
        self.assertEqual([row["state"] for row in found], ["unknown"] * 3)
        self.assertIn("unknown", stat("loaders", redacted).stdout)


class ClosedLoader8(ClosedLoader17):
    version = 8


class ClosedLoader25(ClosedLoader17):
    version = 25


class Tomcat(ClosedLoader17):
    sessions, session = "org.apache.catalina.session.ManagerBase.sessions", "StandardSession"
    kind, jars = "tomcat", ["tomcat10-embed-core"]
    loader, running, evidence = "WebappClassLoader", "live", "Tomcat has stopped it"

    def test_sessions_that_never_expire_are_the_only_suspect(self):
        answer = tables("leaks", self.dump("sessions"))
        self.assertEqual([row["reference"] for row in answer["holders"]], [self.sessions])
        [suspect] = answer["leaks"]
        self.assertIn(f"a ConcurrentHashMap of 8,000 {self.session},", suspect["description"])
        self.assertNotIn("<loader>", suspect["path"])


class Jetty(Tomcat):
    sessions, session = "org.eclipse.jetty.server.session.DefaultSessionCache._sessions", "Session"
    kind, jars = "jetty", [*JETTY, "servlet-api"]
    loader, running, evidence = "WebAppClassLoader", "live", "Jetty has stopped its context"


class Felix(ClosedLoader17):
    version, kind, jars = 8, "felix", ["org.apache.felix.framework", "osgi.core"]
    loader, running, evidence = "BundleClassLoader", "live", "Felix has disposed of its wiring"


class Equinox(ClosedLoader17):
    kind, jars = "equinox", ["eclipse-osgi"]
    loader, running, evidence = "EquinoxClassLoader", "live", "Equinox has invalidated its wiring"
