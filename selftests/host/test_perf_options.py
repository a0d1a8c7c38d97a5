# SPDX-License-Identifier: GPL-2.0-only
"""The options of report and script that come from perf, held against perf."""

import re

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import CALLCHAIN, PERIOD, PID, USER_FRAMES, Recording
from synthetic.program import WORKLOADS, Program


def words_of(text):
    return [line.split() for line in text.splitlines()]


class PerfOptions(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = Program(cls.folder / "split", WORKLOADS / "split.c")

    def setUp(self):
        """main() calls hot_90() for 90% of the events, cold_10() for 9%, and a library."""
        recording = Recording()
        event = recording.event(CALLCHAIN | PERIOD)
        recording.comm("split")
        recording.comm("worker", tid=101)
        self.program.map_into(recording)
        recording.mmap("/none/libx.so", 0x1000, 0x1000)
        for time, (pc, period) in enumerate([(self.program["hot_90"], 900),
                                             (self.program["cold_10"] + 4, 90), (0x1000, 10)]):
            recording.sample(event, pc, period=period, time=10**9 + time, tid=101, cpu=2,
                             chain=[USER_FRAMES, pc, self.program["main"] + 4])
        self.path = self.save(recording)

    def test_percent_limit(self):
        for more, count in (("5 --children", 3), ("9 --children", 3), ("9.1 --children", 2),
                            ("95 --children", 1), ("5 --no-children", 2)):
            words = ["-g", "none", "--no-inline", "--percent-limit", *more.split()]
            ours, theirs = (re.findall(r"^ *([\d.]+)%", text, re.M) for text in (
                self.run_pmux("report", self.path, *words),
                self.perf("report", self.path, "--stdio", *words)))
            self.assertEqual((ours, len(ours)), (theirs, count), more)
        self.assertIn("... and 2 below 50%", self.run_pmux("report --percent-limit 50", self.path))
        self.assertIn("... and 3 below 95%",
                      self.run_pmux("report --percent-limit 95 --no-children", self.path))

    def test_call_graph(self):
        def calls(option):
            rows = {row["sym"]: row for row in self.rows(f"report {option}", self.path)}
            return len(rows["hot_90"].get("callers", [])), len(rows["main"].get("callees", []))

        for option, expected in {
            "-g": (1, 3), "-g none": (0, 0), "-gnone": (0, 0), "--call-graph=NONE": (0, 0),
            "--call-graph none": (0, 0), "-g graph,5,caller": (0, 2), "-g callee": (1, 0),
            "-g --percent-limit 50": (1, 1),
        }.items():
            self.assertEqual(calls(option), expected, option)
        self.assertEqual(self.run_pmux("report -g folded", self.path),
                         self.run_pmux("report --folded", self.path))

    def test_d_names_objects(self):
        self.assertEqual(self.by("dso", self.path, "-d", "libx.so"), {"libx.so": 1})

    def test_header(self):
        header = self.run_pmux("report --header-only", self.path)
        theirs = self.perf("report", self.path, "--header-only").splitlines()
        for line in "# arch : aarch64", "# nrcpus avail : 4", f"# cpuid : {spe.N1:#018x}":
            self.assertIn(line, theirs)
            self.assertIn(line, header.splitlines())
        self.assertIn("# event : name = cycles, sample_period = 1000\n", header)
        for command in "report", "script":
            self.assertEqual(self.run_pmux(f"{command} --header", self.path),
                             header + self.run_pmux(command, self.path))
        for option in "--header", "--header-only":
            self.assertEqual(self.answer(f"report {option}", self.path)["header"]["cpus"], 4)

    def test_fields_are_perf_s(self):
        for fields in "comm,pid,tid,cpu,time,period", "pid,period", "tid,ip", "comm", "time":
            self.assertEqual(
                words_of(self.run_pmux(f"script -G -F {fields}", self.path)),
                words_of(self.perf("script", self.path, "--ns", "-G", "-F", fields)), fields)

    def test_fields_of_places(self):
        cold = self.program["cold_10"] + 4
        for fields, expected in {
            "ip,sym": [f"{cold:x}", "cold_10"], " SYM, symoff ,dso": ["cold_10+0x4", "(split)"],
            "-comm,-tid,-time,-symoff,+pid,-ip": ["100", "[002]", "90", "cycles:", "cold_10",
                                                  "(split)"],
        }.items():
            text = self.run_pmux("script -G", self.path, "-F", fields)
            self.assertEqual(words_of(text)[1], expected)
        self.assertRegex(self.run_pmux("script --no-inline -F comm,ip,sym,srcline,trace",
                                       self.path),
                         r"^worker *\n\t\w+ hot_90 split.c:\d+\n\t\w+ main split.c:\d+\n\n")

    def test_fields_of_spe(self):
        recording = Recording(spe.N1)
        recording.spe()
        recording.trace(spe.record(0x40, spe.LOAD, tid=PID, va=0x80, latency=9, source=0))
        recording.exit(PID, 5)
        for field, expected in {"addr": "va=80", "weight": "lat=9", "op": "load",
                                "data_src": "[L1 data cache]"}.items():
            (line,) = self.run_pmux(f"script -F ip,{field}", recording).splitlines()
            self.assertTrue(line.startswith(f" 40 {expected}"), line)
