"""The order of each command's --help."""
import re

from support import tools


def helps():
    for tool in "hprof-stat", "hprof-dump":
        overview = tools.run(tools.BUILD / tool, "--help").stdout
        for command in re.findall(r"^  ([a-z]+) [A-Z]", overview, re.M):
            yield f"{tool} {command}", tools.run(tools.BUILD / tool, command, "--help").stdout


class Help(tools.TestCase):
    def test_each_command_has_two_examples(self):
        for command, text in helps():
            with self.subTest(command):
                examples = text.partition("Examples:\n")[2].partition("\n\n")[0].splitlines()
                self.assertEqual(len(set(examples)), 2, "set .example and .second_example")
                for example in examples:
                    self.assertIn(f"{command} ", example)

    def test_own_options_come_first_and_layout_overrides_last(self):
        text = tools.stat("tree", "--help").stdout
        landmarks = ["--folded", "Examples:", "--format", "--help", "--header-size"]
        self.assertEqual(sorted(landmarks, key=text.index), landmarks)
