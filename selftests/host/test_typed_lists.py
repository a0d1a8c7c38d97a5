# SPDX-License-Identifier: GPL-2.0-only
"""A list means the same with stray white space, and as "$(cat FILE)" gives it."""

import json
import os
import subprocess

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import Recording


def spellings(*words):
    yield " " + " ,\t".join(words) + " "
    for end in "\n", "\r\n", "\r", ",\r\n", " \n\n":
        yield "".join(word + end for word in words)
    yield "\ufeff" + "\r\n".join(words)


class Lists(Case):
    def pmux(self, *words):
        done = subprocess.run([os.environ["PMUX"], *words], capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    def recording(self):
        recording = Recording()
        event = recording.event()
        for n in range(4):
            recording.comm(f"task {n}", 100 + n)
            recording.mmap(f"[code{n}]", 0x1000, 0x1000, pid=100 + n)
            recording.sample(event, 0x1000, pid=100 + n, cpu=n, time=(1 + n) * 10**9)
        return recording

    def test_the_lists_of_reports(self):
        path = self.save(self.recording())
        for command, option, words in [
            ("report", "--sort", ["cpu", "comm"]), ("report", "--cpu", ["0", "2-3"]),
            ("report", "--pid", ["101", "103"]), ("report", "--tid", ["100", "102"]),
            ("report", "--comm", ["task 1", "task 2"]), ("report", "--dso", ["[code0]", "[code3]"]),
            ("report", "--symbol", ["[code0]", "[code3]"]), ("script", "-F", ["tid", "cpu"]),
        ]:
            clean = self.run_pmux(command, path, option, ",".join(words))
            self.assertNotEqual(clean, self.run_pmux(command, path, option, words[0]))
            for typed in spellings(*words):
                self.assertEqual(self.run_pmux(command, path, option, typed), clean, repr(typed))

    def test_single_values(self):
        path = self.save(self.recording())
        for option, value in [("--rows", "2"), ("--time", "2,3"), ("--percent-limit", "30%"),
                              ("--threads", "1"), ("--midr", "0x413fd0c1")]:
            self.assertEqual(self.run_pmux("report", path, option, f"\t{value}\r\n"),
                             self.run_pmux("report", path, option, value))

    def test_the_lists_of_commands_that_measure(self):
        """Each list is taken, and the last option is then refused."""
        for command, option, words in [
            ("stat", "-C", ["0", "1"]), ("stat", "-p", ["1", "2"]), ("stat", "--timeout", ["5ms"]),
            ("record", "-j", ["any", "u"]), ("mem record", "-t", ["load", "store"]),
            ("mem report", "-t", ["load", "store"]), ("reg dump", "-C", ["0", "1"]),
        ]:
            for typed in spellings(*words):
                if len(words) > 1 or "," not in typed:
                    said = self.pmux(*command.split(), option, typed, "--nonsense")[2]
                    self.assertIn("--nonsense", said, (option, typed))
        self.assertIn("--nonsense", self.pmux("record", "-m", " 8 , 16\r\n", "--nonsense")[2])

    def test_names_to_explain(self):
        clean = self.pmux("man", "--core", "n1", "ipc,ld_spec")
        self.assertEqual(clean[0], 0)
        self.assertEqual(self.pmux("man", "--core", "n1", "ipc\r\n\tld_spec\r\n"), clean)


class Descriptions(Case):
    def test_a_telemetry_file_s_texts_may_span_lines(self):
        path = self.folder / "core.json"
        path.write_text(json.dumps({
            "events": {"MINE": {"code": "0x66 ", "description": "One.\r\n\r\n\tTwo.\n"}},
            "metrics": {"half": {"formula": "MINE\n\t/ 2", "units": "per\nstep", "title": "A\nB"}},
        }))
        command = [os.environ["PMUX"], "man", "--core", "n1", "--telemetry", path, "mine", "half"]
        event, metric = json.loads(subprocess.check_output([*command, "--json"]))["entries"]
        self.assertEqual(event["description"], "One. Two.")
        self.assertEqual([metric[key] for key in ("description", "formula", "unit")],
                         ["A B", "mine / 2", "per step"])
        self.assertIn(b"\n  One. Two.\n", subprocess.check_output(command))

    def test_a_data_source_s_name_may_too(self):
        path = self.folder / "sources.json"
        path.write_text(json.dumps({"sources": [{"code": 5, "name": "Far\r\n cache\n"}]}))
        recording = Recording()
        recording.spe()
        recording.trace(spe.record(0x1000, spe.LOAD, source=5, time=7))
        self.assertEqual(self.by("hw_dsrc", recording, "--sources", path), {"Far cache": 1})
