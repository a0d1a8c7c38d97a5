# SPDX-License-Identifier: GPL-2.0-only
"""How typed names match, and what is said of a filter that matches nothing."""

from synthetic.case import Case
from synthetic.perfdata import CALLCHAIN, USER_FRAMES, Recording
from synthetic.program import Program

SYMBOLS = {
    "svc::Server::handle(int)": "_ZN3svc6Server6handleEi",
    "svc::Client::read()": "_ZN3svc6Client4readEv",
    "read": "read", "parse.part.0": "parse.part.0", "main": "main",
}
SOURCE = "int getpid(void);\n"
SOURCE += "".join(f'int f{n}(void) __asm__("{raw}");\n'
                  f'int f{n}(void) {{ return {n + 1} + getpid(); }}\n'
                  for n, raw in enumerate(SYMBOLS.values()))


class Filters(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = Program(cls.folder / "server", SOURCE)

    def recording(self, repeats=1):
        """Each function has samples, on a CPU of its own number. main() is only a caller."""
        recording = Recording()
        event = recording.event(CALLCHAIN)
        recording.comm("worker")
        self.program.map_into(recording)
        caller = self.program.instruction("main", "bl") + 4
        for cpu, raw in enumerate(list(SYMBOLS.values())[:-1]):
            pc = self.program.instruction(raw, "bl")
            for _ in range(repeats):
                recording.sample(event, pc, cpu=cpu, chain=[USER_FRAMES, pc, caller])
        return recording

    def test_every_command_finds_the_same_functions(self):
        handle, method = "svc::Server::handle(int)", "svc::Client::read()"
        path = self.save(self.recording())
        for typed, expected in {
            "handle": {handle}, " HANDLE ,": {handle}, "server::handle": {handle},
            SYMBOLS[handle]: {handle}, "read": {"read"}, "READ,handle": {"read", handle},
            "read$": {"read", method}, "^svc::": {handle, method}, "parse": {"parse.part.0"},
        }.items():
            self.assertEqual(set(self.by("sym", path, "-S", typed)), expected, typed)
            self.assertEqual(self.said, "")
            self.assertEqual({each["sym"] for each in self.samples(path, "-S", typed)}, expected)
            functions = self.answer("annotate --lines", path, typed)["functions"]
            self.assertEqual({each["sym"] for each in functions}, expected, typed)

    def test_a_whole_name_wins_though_it_comes_late(self):
        path = self.save(self.recording(20000))
        for threads in "1", "4":
            self.assertEqual(self.by("sym", path, "-S", "read", "--threads", threads),
                             {"read": 20000})
        self.assertEqual(self.by("sym", path, "-S", "read", "--cpu", "1"),
                         {"svc::Client::read()": 20000})

    def test_a_caller_is_found(self):
        self.assertEqual(self.by("sym", self.recording(), "-S", "main", value="total"), {"main": 4})
        self.assertEqual(self.said, "")

    def test_what_matches_nothing_says_so(self):
        path = self.save(self.recording())
        for narrowing, words in {
            "-S handel": "'handel' matches no function that has samples. Did you mean handle?",
            "-S Server": "Did you mean svc::Server::handle?",
            "-S read,prase.part.0": "Did you mean parse.part.0?",
            "--comm wroker": "'wroker' matches no command in the recording. Did you mean worker?",
            "--dso serve": "Did you mean server?", "-S handle --cpu 2": "the other filters",
            "--pid 7": "no sample passes", "--cpu 9": "no sample passes",
            "--time 5,6": "no sample passes", "--dso [kernel.kallsyms]": "no sample passes",
        }.items():
            for command in "report", "report --folded", "script", "annotate --lines", "c2c":
                self.run_pmux(command, path, *narrowing.split())
                self.assertEqual(self.said.count(words), 1, (command, narrowing, self.said))
        self.assertIn("Did you mean handle?", self.refusal("annotate read,handel", path))

    def test_what_matches_says_nothing(self):
        for narrowing in "--comm WORKER", "-d server", "--pid 100 --cpu 2", "--time 0%,100%":
            for command in "report", "report --no-children", "annotate --lines":
                self.assertIn("read", self.run_pmux(command, self.recording(), *narrowing.split()))
                self.assertEqual(self.said, "")

    def test_a_second_input_or_filter_is_not_dropped(self):
        for command in "report", "script", "annotate", "mem report", "c2c":
            self.assertRegex(self.refusal(f"{command} -i first.data", self.recording(), status=2),
                             "-i is given twice, with 'first.data' and .*test.data")
        self.assertIn("the list 'read,handle'",
                      self.refusal("report -S read --symbol handle", self.recording(), status=2))
