# SPDX-License-Identifier: GPL-2.0-only
"""--clock, and files that begin in the middle of a run."""

import os
from unittest import mock

from synthetic.case import Case
from synthetic.perfdata import READ, Recording, words

SECOND = 10**9
NOON = 1_801_396_800 * SECOND  # 2027-01-31 12:00:00 UTC


class Clocks(Case):
    @staticmethod
    def drifting():
        """Samples at 42, 43 and 44 s. The monotonic clock is 2 s behind, and gains 1 ms by 44 s."""
        recording = Recording()
        event = recording.event()
        recording.note(9, words(42 * SECOND, 40 * SECOND, NOON))
        recording.note(9, words(44 * SECOND, 42 * SECOND + 10**6, NOON + 2 * SECOND + 10**6))
        for second in 42, 43, 44:
            recording.sample(event, second, time=second * SECOND)
        return recording

    def test_script_prints_the_chosen_clock(self):
        for clock, start in ("monotonic", 40 * SECOND), ("CLOCK_REALTIME", NOON):
            samples = self.samples(self.drifting(), "--clock", clock)
            self.assertEqual([each["time"] for each in samples],
                             [start, start + SECOND + 500_000, start + 2 * SECOND + 10**6])
        self.assertIn(" 41.000500000: ", self.run_pmux("script --clock mono", self.drifting()))

    def test_time_is_typed_in_it(self):
        for clock, typed in (("monotonic", "41.0005,41.0005"), ("monotonic", "+0.5,75%"),
                             ("realtime", "1801396801,1801396801.5"),
                             ("realtime", "2027-01-31T12:00:01Z,2027-01-31T13:00:01.5+01:00"),
                             ("realtime", "2027-01-31 07:00:00.9 , 2027-01-31 07:00:01.1")):
            with self.subTest(typed), mock.patch.dict(os.environ, TZ="EST5"):
                self.assertEqual(self.by("pc", self.drifting(), "--clock", clock, "--time", typed),
                                 {hex(43): 1})
        self.assertIn("needs --clock realtime",
                      self.refusal("report", self.drifting(), "--time", "2027-01-31 12:00:00,"))

    def test_a_file_without_readings_says_so(self):
        recording = Recording()
        recording.sample(recording.event(), 4, time=77)
        self.assertIn("record again", self.refusal("script --clock monotonic", recording))
        self.assertIn("monotonic or realtime", self.refusal("script --clock tai", recording))
        recording.tracking.monotonic = True
        self.assertEqual(self.samples(recording, "--clock", "monotonic")[0]["time"], 77)

    def test_a_part_s_first_totals_are_not_counted(self):
        recording = Recording()
        leader, member = recording.event(READ), recording.event(READ, config=1, period=0)
        recording.note(10, words(5))
        for total in 9000, 9007:
            recording.sample(leader, 4, counts=[(leader, total), (member, total)])
        self.assertEqual([each["counts"]["instructions"] for each in self.samples(recording)],
                         [0, 7])
