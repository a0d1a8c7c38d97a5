# SPDX-License-Identifier: GPL-2.0-only
"""The pprof format, as Go's own pprof reads it."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from synthetic.case import SAMPLES, Input, needs_samples
from synthetic.shop import WORKER, ShopCase

sys.path.append(str(Path(__file__).resolve().parents[1]))

from vm.lab.parts import ENTER, part  # noqa: E402

RELEASED = Path(__file__).with_name("released")


class Pprof(ShopCase):
    def export(self, recording: Input, *more: str | Path) -> None:
        self.run_pmux("export --format pprof", recording, *more)

    def pprof(self, *options: str) -> str:
        return subprocess.run([ENTER, part("readers") / "bin/pprof", "-symbolize=none", *options,
                               "pmux.pb.gz"], cwd=self.folder, capture_output=True, text=True,
                              check=True).stdout

    def top(self, *options: str, column: str = "flat") -> dict[str, int]:
        """The rows that are not 0."""
        text = self.pprof("-top", "-nodefraction=0", "-unit=ns", *options)
        rows = Counter[str]()
        for row in re.finditer(r"^ *(?P<flat>\d+)\w* +\S+% +\S+% +(?P<cum>\d+)\w* +\S+% +"
                               r"(?P<name>.*?)( \((partial-)?inline\))?$", text, re.M):
            rows[row["name"]] += int(row[column])
        return +rows

    def test_each_event_has_its_weights_and_its_samples(self) -> None:
        self.export(self.chains())
        self.assertIn("wrote pmux.pb.gz: 5 samples of cycles and instructions", self.said)
        self.assertEqual(self.top(), {"tax": 600, "order": 30, "fault": 7})
        self.assertEqual(self.top(column="cum"),
                         {"main": 637, "order": 637, "price": 607, "tax": 607, "fault": 7})
        self.assertEqual(self.top("-sample_index=cycles_samples"),
                         {"tax": 2, "order": 1, "fault": 1})
        self.assertEqual(self.top("-sample_index=instructions"), {"order": 50})

    def test_inlined_functions_can_be_left_out_by_either(self) -> None:
        expected = {"price": 600, "order": 30, "fault": 7}
        self.export(self.chains())
        self.assertEqual(self.top("-noinlines"), expected)
        self.export(self.chains(), "--no-inline")
        self.assertEqual(self.top(), expected)

    def test_lines_addresses_and_build_id(self) -> None:
        self.export(self.chains())
        places = (("tax", "amount / total"), ("price", "= tax"), ("order", "price(1)"),
                  ("main", "order();"))
        self.assertLessEqual({f"{name} {self.program.source}:{self.program.line(words)}"
                              for name, words in places}, set(self.top("-lines", column="cum")))
        raw = self.pprof("-raw")
        self.assertRegex(raw, rf"\n +\d+: {self.divide - self.program.base:#x} M=1 tax ")
        self.assertIn(f"\nMappings\n1: 0x0/0x1000/0x0 {self.program.path} "
                      f"{self.program.build_id.hex()} [FN][FL][LN][IN]\n", raw)

    def test_threads_are_labels(self) -> None:
        self.export(self.chains())
        for focus in "comm=worker", f"tid={WORKER}":
            self.assertEqual(self.top(f"-tagfocus={focus}"), {"order": 30})

    def test_spe_s_latency_and_source(self) -> None:
        self.export(self.loads())
        self.assertEqual(self.top(), {"tax": 5})
        for options, total in {"-sample_index=latency": 327, "-sample_index=issue_latency": 5,
                               "-sample_index=translation_latency": 40,
                               "-sample_index=latency -tagfocus=hw_dsrc=DRAM": 300,
                               "-tagfocus=hw_dsrc=L1": 3, "-tagfocus=op=load": 4,
                               "-tagfocus=latency=256cycles:": 1}.items():
            self.assertEqual(self.top(*options.split()), {"tax": total}, options)

    def test_a_group_s_members_and_time_off_the_cpu(self) -> None:
        self.export(self.group())
        self.assertEqual((self.top(), self.top("-sample_index=instructions")),
                         ({"main": 2000}, {"main": 35}))
        self.export(self.waits())
        self.assertIn("off-cpu/nanoseconds", self.pprof("-raw"))
        self.assertEqual(self.top("-tagfocus=state=blocked"), {"order": 3000000})

    def test_recordings_merge_wherever_the_program_was_loaded(self) -> None:
        self.export(self.chains())
        locations = self.pprof("-raw").partition("\nLocations\n")[2]
        self.export(self.chains(), self.saved_as("moved", self.chains(2, moved=1 << 20)))
        self.assertEqual(self.top(), {"tax": 1800, "order": 90, "fault": 21})
        self.assertEqual(self.pprof("-raw").partition("\nLocations\n")[2], locations)

    def test_different_events_and_spe_s_periods_are_not_confused(self) -> None:
        self.export(self.loads(2048), self.saved_as("slow", self.loads(3072)),
                    self.saved_as("chains", self.chains()))
        self.assertIn("a weight of 1 is now 1024 operations", self.said)
        self.assertEqual(self.top(), {"tax": 5 * 2 + 5 * 3})
        self.assertEqual(self.top("-sample_index=cycles")["tax"], 600)

    def test_filters_and_threads(self) -> None:
        self.export(self.chains(3000), "--threads", "4")
        self.assertEqual(self.top(), {"tax": 1800000, "order": 90000, "fault": 21000})
        self.export(self.chains(), "--comm", "worker")
        self.assertEqual(self.top(), {"order": 30})
        self.export(self.chains(), "-S", "tax")
        self.assertEqual(self.top(), {"tax": 600, "fault": 7})

    def assert_totals_are_the_report_s(self, path: Path) -> None:
        self.export(path)
        events = self.answer("report --sort sym --no-branch-stack --no-children", path)
        events = [event for event in events["events"] if event["rows"]]
        self.assertTrue(events)
        for event in events:
            expected = Counter[str]()
            for row in event["rows"]:
                expected[row["sym"]] += row.get("period", row["samples"])
            self.assertEqual(self.top("-noinlines", f"-sample_index={event['name']}"), +expected)

    def test_totals_are_the_report_s_for_our_recordings(self) -> None:
        for path in RELEASED.glob("*.data"):
            self.assert_totals_are_the_report_s(path)

    @needs_samples
    def test_and_for_perf_s(self) -> None:
        for path in (SAMPLES / "perf-data").iterdir():
            with self.subTest(path.name):
                self.assert_totals_are_the_report_s(path)
