# SPDX-License-Identifier: GPL-2.0-only
"""A PMU sample weighs its period, in every view. An SPE record weighs 1."""

import re
from collections import Counter

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import (ADDR, BRANCH_STACK, CALLCHAIN, DATA_SRC, PERIOD, PID, READ,
                                USER_FRAMES, WEIGHT, Recording)
from synthetic.program import WORKLOADS, Program

NOWHERE = 0x1234
PEER_LOAD = 2 | 0x10 << 19


def collapse(text):
    """Fold the first event's stacks, asking of each line what stackcollapse-perf.pl asks."""
    stacks, wanted, stack, period = Counter(), None, [], 0
    for line in text.splitlines():
        if line.startswith("#"):
            continue
        if line.startswith("\t"):
            name = re.fullmatch(r"\t\w+ (.+?)(\+0x\w+)? \(.*\)", line)[1]
            stack[1:1] = [name] if stack else []
        elif line:
            comm, count, event = re.fullmatch(r"(\S+) +\d+ .*: (\d+) (\S+):", line).groups()
            wanted = wanted or event
            stack, period = [comm] if event == wanted else [], int(count)
        elif stack:
            stacks[";".join(stack)] += period
            stack = []
    return [f"{stack} {period}" for stack, period in sorted(stacks.items())]


class Weights(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = Program(cls.folder / "split", WORKLOADS / "split.c")

    def start(self, fields):
        recording = Recording()
        recording.comm("split")
        self.program.map_into(recording)
        event = recording.event(PERIOD | fields)
        event.freq = True
        return recording, event

    def chains(self, repeats=1):
        """cold_10() has most samples, and hot_90() most events, one instruction most of those."""
        recording, event = self.start(CALLCHAIN)
        hot, cold, main = (self.program[name] for name in ("hot_90", "cold_10", "main"))
        hot_return = self.program.instruction("hot_90", "ret")
        for count, period, chain in ((10, 10, [cold, main + 4]), (3, 50, [hot, NOWHERE]),
                                     (1, 750, [hot_return, main + 4])):
            for _ in range(count * repeats):
                recording.sample(event, chain[0], period=period, chain=[USER_FRAMES, *chain])
        return recording

    def test_self_and_total_are_perf_s(self):
        rows = self.rows("report --sort sym --children --no-inline", self.chains())
        self.assertEqual([(row["sym"], row["total_percent"], row["percent"], row["total"],
                           row["samples"], row["total_period"], row["period"]) for row in rows],
                         [("hot_90", 90, 90, 4, 4, 900, 900), ("main", 85, 0, 11, 0, 850, 0),
                          ("[unknown]", 15, 0, 3, 0, 150, 0),
                          ("cold_10", 10, 10, 10, 10, 100, 100)])
        shares = r"^ *([\d.]+)% +([\d.]+)%"
        ours = self.run_pmux("report --children --no-inline", self.chains())
        theirs = self.perf("report", self.chains(), "--stdio", "-g", "none", "--no-inline")
        self.assertEqual(re.findall(shares, ours, re.M), re.findall(shares, theirs, re.M))

    def test_the_row_that_is_kept_has_most_events(self):
        for totals in [], ["--no-children"]:
            kept = self.by("sym", self.chains(), "--rows", "1", *totals, value="percent")
            self.assertEqual(kept, {"hot_90": 90})

    def test_callers_and_callees(self):
        rows = {row["sym"]: row for row in self.rows("report -g", self.chains())}
        for calls, expected in (
            (rows["hot_90"]["callers"], [("main", 1, 83), ("[unknown]", 3, 17)]),
            (rows["main"]["callees"], [("hot_90", 1, 88), ("cold_10", 10, 12)]),
        ):
            self.assertEqual([(call["sym"], call["samples"], round(call["percent"]))
                              for call in calls], expected)
        self.assertRegex(self.run_pmux("report --callers --sort sym", self.chains()),
                         r"\n90.00% +hot_90\n")

    def test_threads_add_up(self):
        path = self.save(self.chains(3000))
        self.assertEqual(self.answer("report -g --threads 4", path),
                         self.answer("report -g --threads 1", path))

    def test_annotate(self):
        hot, cold = self.answer("annotate", self.chains())["functions"]
        self.assertEqual((hot["sym"], cold["sym"]), ("hot_90", "cold_10"))
        self.assertEqual([(row["samples"], round(row["percent"]))
                          for row in hot["instructions"] if row["samples"]], [(3, 17), (1, 83)])
        self.assertEqual([(row["samples"], round(row["percent"])) for row in hot["lines"]],
                         [(1, 83), (3, 17)])
        self.assertIn("4 samples, 90.00% of cycles", self.run_pmux("annotate", self.chains()))

    def test_folded_stacks_and_script_s_text(self):
        expected = ["split;[unknown];hot_90 150", "split;main;cold_10 100", "split;main;hot_90 750"]
        self.assertEqual(self.run_pmux("report --folded --no-inline", self.chains()).splitlines(),
                         expected)
        self.assertEqual(collapse(self.run_pmux("script --no-inline", self.chains())), expected)

    def test_stacks_at_a_fixed_period_are_in_samples_of_that_period(self):
        for odd_one, expected in (3000, "1 3"), (2500, "1000 2500"):
            recording = Recording()
            event = recording.event(PERIOD, period=1000)
            recording.comm("split")
            self.program.map_into(recording)
            recording.sample(event, self.program["cold_10"], period=1000)
            recording.sample(event, self.program["hot_90"], period=odd_one)
            self.assertEqual(self.run_pmux("report --folded", recording).split()[1::2],
                             expected.split())

    def test_nothing_else_in_script_s_text_passes_for_a_stack(self):
        recording, event = self.start(CALLCHAIN | BRANCH_STACK | READ)
        member, hot = recording.event(READ, config=1, period=0), self.program["hot_90"]
        for time, chain in enumerate(([USER_FRAMES, hot, NOWHERE], [])):
            recording.sample(event, hot, time=time, period=70 + time, chain=chain,
                             branches=[(hot, hot + 4, 0)], counts=[(event, 0), (member, 5)])
        recording.exit(PID, 5)
        text = self.run_pmux("script --no-inline", recording)
        self.assertEqual(collapse(text), ["split;[unknown];hot_90 70", "split;hot_90 71"])
        for kept in "instructions=5", "hot_90+0x0 (split) -> ", "*** exit":
            self.assertIn(kept, text)

    def test_loads_and_contended_lines(self):
        recording, event = self.start(ADDR | DATA_SRC | WEIGHT)
        for count, period, line in (9, 10, 0x1000), (3, 270, 0x2000):
            for n in range(count):
                recording.sample(event, self.program["main"], period=period, va=line, cpu=n % 2,
                                 weight=50, data_src=PEER_LOAD)
        expected = [("0x2000", 90), ("0x1000", 10)]
        self.assertEqual(list(self.by("daddr", recording, command="mem report",
                                      value="percent").items()), expected)
        self.assertEqual([(line["address"], line["percent"])
                          for line in self.answer("c2c", recording)["lines"]], expected)

    def test_a_branch_counts_once_as_in_perf(self):
        recording, event = self.start(BRANCH_STACK)
        hot, cold = self.program["hot_90"], self.program["cold_10"]
        for period, pc in (1000, hot), (1, cold), (1, cold), (1, cold):
            recording.sample(event, pc, period=period, branches=[(pc, pc + 4, 0)])
        self.assertEqual(self.by("symbol_from", recording, value="percent"),
                         {"cold_10": 75, "hot_90": 25})
        self.assertRegex(self.perf("report", recording, "--stdio", "-b"), r"75.00% .* cold_10")

    def test_spe_goes_by_record(self):
        recording = Recording()
        recording.comm("split")
        self.program.map_into(recording)
        recording.spe()
        recording.trace(spe.record(self.program["hot_90"], tid=PID, latency=1) * 900 +
                        spe.record(self.program["cold_10"], tid=PID, latency=500) * 100)
        self.assertEqual(list(self.by("sym", recording, value="percent").items()),
                         [("hot_90", 90), ("cold_10", 10)])
        self.assertEqual(self.run_pmux("report --folded", recording),
                         "split;cold_10 100\nsplit;hot_90 900\n")
