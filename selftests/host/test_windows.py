# SPDX-License-Identifier: GPL-2.0-only
"""Metrics for each function, from recordings whose counting windows are known."""

import csv
import os
import random
import subprocess

from synthetic.case import Case
from synthetic.windows import CYCLES, FROZEN, FUNCTIONS, THAWED, Windows, address


def with_stalls():
    recording = Windows()
    recording.metric("stalls", "100 * stall / cpu_cycles", [0, CYCLES], level=1)
    return recording


class Figures(Case):
    def stalls(self, recording, *more, keys="sym"):
        return self.by(keys, recording, *more, value="metric:stalls")

    def test_only_windows_that_stay_count(self):
        recording = with_stalls()
        recording.window(0, {0: 100}, times=40)
        recording.window(1, {0: 300}, times=20)
        recording.window(0, {0: 400}, end=1, times=5)
        recording.window(0, {0: 400}, returns=1, times=3)
        recording.window(0, None, times=2)
        self.assertEqual(self.stalls(recording), {"f0": 25, "f1": 75})
        self.assertEqual(self.by("sym", recording, value="dropped_windows"), {"f0": 10, "f1": 0})
        self.assertEqual(self.by("sym", recording), {"f0": 50, "f1": 20})
        account = self.answer("report", recording)["windows"]
        self.assertEqual([account[key] for key in ("kept", "dropped", "left", "returned",
                                                   "cut_short")], [60, 10, 5, 3, 2])
        text = self.run_pmux("report", recording)
        self.assertRegex(text, r"40 +10 +25\.0 ±0\.\d +f0\n")
        self.assertIn("5 left their function, 3 may have left and come back, 2 were cut", text)
        self.assertIn("short functions", text)
        self.assertIn("the interrupt before each window", text)
        row = next(csv.DictReader(self.run_pmux("report --csv", recording).splitlines()))
        self.assertEqual((row["sym"], float(row["metric:stalls"]), row["windows"]),
                         ("f0", 25, "40"))
        self.assertEqual(len(self.samples(recording)), 70)
        self.assertAlmostEqual(self.stalls(recording, keys="comm")["prog"], 100 * 33 / 68)

    def test_a_window_weighs_its_period(self):
        recording = with_stalls()
        recording.window(0, {0: 0}, period=1 << 16, times=160)
        recording.window(0, {0: 400}, period=1 << 20, times=10)
        self.assertEqual(self.stalls(recording), {"f0": 50})

    def test_events_need_not_share_a_window(self):
        recording = Windows()
        recording.metric("stalls", "stall / other", [0, 1])
        recording.window(0, {0: 100}, times=30)
        recording.window(0, {1: 50}, times=10)
        recording.window(1, {0: 100}, times=30)
        recording.window(1, {1: 50}, times=9)
        self.assertEqual(self.stalls(recording), {"f0": 2, "f1": None})

    def test_a_frozen_window_after_a_call_gives_way_to_a_thawed_one(self):
        recording = with_stalls()
        for flags, after_call in (FROZEN, 400), (THAWED, 200):
            recording.window(0, {0: 0}, flags=flags, link=address(1), times=20)
            recording.window(0, {0: after_call}, flags=flags, link=address(0), times=20)
        self.assertEqual(self.stalls(recording), {"f0": 25})

    def test_the_margin_holds_19_times_in_20(self):
        recording, draw = with_stalls(), random.Random(1)
        for function in range(FUNCTIONS):
            for _ in range(50):
                recording.window(function, {0: draw.randint(0, 200)})
        rows = self.rows("report", recording)
        held = sum(abs(row["metric:stalls"] - 25) <= row["margin:stalls"] for row in rows)
        self.assertTrue(0.91 <= held / FUNCTIONS <= 0.99, held)

    def test_an_event_that_was_never_seen_has_a_margin(self):
        recording = with_stalls()
        recording.window(0, {0: 0}, times=10)
        self.assertAlmostEqual(self.rows("report", recording)[0]["margin:stalls"], 300 / 4000)

    def test_doubt_is_marked(self):
        recording = with_stalls()
        recording.window(0, {0: 100}, times=10)
        recording.window(0, {0: 100}, returns=2, times=30)
        recording.window(1, {0: 100}, times=10)
        recording.window(2, {0: 100}, end=0, times=15)
        self.assertEqual(self.by("sym", recording, value="doubtful"),
                         {"f0": True, "f1": False, "f2": True})
        self.assertRegex(self.run_pmux("report", recording),
                         r"\? +f0\n.* 0 +15 +\? +f2\n(.|\n)*\? +doubtful")

    def test_the_cure_for_no_figures_fits_the_cause(self):
        for dropped, cure in (2, "record for longer"), (500, "these functions are too short"):
            recording = with_stalls()
            recording.window(0, {0: 100}, times=5)
            recording.window(0, {0: 100}, end=1, times=dropped)
            self.assertRegex(self.run_pmux("report", recording), f"No figures .*\n +{cure}")
        self.assertEqual(list(self.stalls(recording, keys="dso").values()), [25])

    def test_an_event_that_may_not_exist_gives_no_zero(self):
        recording = Windows()
        recording.metric("stalls", "stall / cpu_cycles", [0, CYCLES], unsure=1)
        recording.window(0, {0: 0}, times=20)
        self.assertEqual(self.stalls(recording), {"f0": None})
        self.assertIn("stall counted nothing in any window", self.said)

    def test_a_line_has_no_figures(self):
        recording = with_stalls()
        recording.window(0, {0: 100}, times=20)
        self.assertEqual(list(self.stalls(recording, keys="addr").values()), [None])
        self.assertIn("sort by sym", self.said)

    def test_damage_and_foreign_text_are_harmless(self):
        recording = with_stalls()
        recording.metric("broken", "stall +", [0])
        recording.metric("miscounted", "stall / other", [0])
        recording.note(12, b"short")
        recording.metric("\x1b[2J", "stall", [0])
        recording.window(0, {0: 100}, times=20)
        self.assertNotIn("\x1b", self.run_pmux("report", recording))
        self.assertIn("3 of its metrics cannot be read", self.said)
        self.assertEqual(self.stalls(recording), {"f0": 25})


class Options(Case):
    def test_what_cannot_work_is_refused(self):
        for line, words_said in {
                "record --topdown -b": "leave out -e, -b", "record --window 100": "need --topdown",
                "record -M ipc --all-kernel": "user code only", "record -M ipc --window 7": "50",
                "record -M ipc --period 1000": "ten times",
                "mem record -M ipc": "use 'pmux record'",
        }.items():
            done = subprocess.run([os.environ["PMUX"], *line.split(), "true"], cwd=self.folder,
                                  capture_output=True, text=True)
            self.assertEqual(done.returncode, 2, line)
            self.assertIn(words_said, done.stderr)
