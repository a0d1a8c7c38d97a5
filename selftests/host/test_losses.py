# SPDX-License-Identifier: GPL-2.0-only
"""Every report tells each cause of loss, and "Lost nothing" only where that is true."""

import struct

from synthetic.case import Case
from synthetic.perfdata import PID, STACK_USER, Recording, words
from synthetic.spe import LOAD, record

RAW = 1 << 10
INCOMPLETE, SPE_UNIT = 4, 2
REPORTS = ("report", "report --csv", "report --json", "report --folded", "report --html page.html",
           "mem report", "mem report --csv", "c2c", "c2c --json", "c2c --csv", "annotate",
           "script", "script --json", "script -D")


def closed(*, flags=0, sampled=1000, collided=0, collided_chunks=0, missing_units=0, disturbed=b"",
           side_records=0, unreadable=0):
    """One of pmux's recordings, whose closing notes say this of CPU 2."""
    recording = Recording()
    recording.spe()
    recording.note(1, bytes(88))
    recording.comm("app")
    recording.trace(record(0x1000, LOAD, tid=PID, time=5, va=0x8000))
    counts = b"".join(words(count, 9, 9, 0) for count in (10**6, sampled, sampled, collided))
    recording.note(5, struct.pack("<II8x", 2, flags) + words(9, *[0] * 7, collided_chunks, 0) +
                   counts + struct.pack("<8xII64s", missing_units, bool(disturbed), disturbed))
    recording.note(7, words(0, 9, 1, side_records, 0, 0, unreadable))
    return recording


def with_field(field, *payloads):
    """One of perf's recordings, with a sample for each payload of that field."""
    recording = Recording()
    event = recording.event(field)
    for payload in payloads:
        recording.add(9, words(event.id, 0x1000, PID | PID << 32, 10, 0) + payload, 2)
    return recording


class Losses(Case):
    def last_line(self, recording):
        return self.run_pmux("report", recording).splitlines()[-1].split(None, 1)

    def expect_told(self, recording, key, count, regex):
        quality = self.quality(recording)
        self.assertEqual(quality[key], count)
        (warning,) = quality["warnings"]
        self.assertRegex(warning, regex)
        name, text = warning.split(": ", 1)
        for command in REPORTS:
            with self.subTest(command):
                shown = self.run_pmux(command, recording) + self.said
                self.assertIn(name, shown)
                self.assertIn(text, shown)
                self.assertNotRegex(shown, "Lost +nothing")
        self.assertIn(name, (self.folder / "page.html").read_text())

    def test_a_sound_recording_has_lost_nothing(self):
        self.assertEqual(self.last_line(closed()), ["Lost", "nothing"])
        quality = self.quality(closed())
        self.assertEqual([quality[key] for key in ("disturbed_counters", "incomplete_cpus",
                                                   "unused_fields", "warnings")], [0, 0, [], []])

    def test_a_disturbed_counter(self):
        self.expect_told(closed(disturbed=b"cycles"), "disturbed_counters", 1, "'cycles' on CPU 2")

    def test_a_name_that_fills_its_field_stays_text(self):
        shown = self.run_pmux("report", closed(disturbed=b"\x1b" + b"x" * 63))
        self.assertIn(r"'\x1b" + "x" * 63 + "' on CPU 2", shown)

    def test_an_incomplete_cpu(self):
        for recording in closed(flags=INCOMPLETE), closed(missing_units=SPE_UNIT):
            self.expect_told(recording, "incomplete_cpus", 1, r"1 \(CPU 2 ")

    def test_side_records(self):
        self.expect_told(closed(side_records=7904), "lost_side_records", 7904, "7904 ")

    def test_processes_whose_mappings_were_unreadable(self):
        self.expect_told(closed(unreadable=3), "unreadable_processes", 3, "CAP_SYS_PTRACE")

    def test_five_collisions_for_each_sample(self):
        self.expect_told(closed(collided=5000, collided_chunks=1), "collisions", 5000, r"83\.33%")

    def test_a_few_collisions_are_stated_with_no_warning(self):
        few = closed(sampled=990, collided=10, collided_chunks=1)
        self.assertEqual(self.quality(few)["warnings"], [])
        self.assertEqual(self.last_line(few), ["Lost", "only the few samples that collided"])
        self.assertTrue(self.quality(closed(sampled=989, collided=11))["warnings"])

    def test_collisions_that_the_counter_missed(self):
        self.expect_told(closed(collided_chunks=4), "chunks_with_collisions", 4, "in 4 chunks")

    def test_stacks_that_cannot_be_unwound(self):
        copy, of_a_kernel_thread = words(16, 1, 2, 16), words(0)
        recording = with_field(STACK_USER, copy, of_a_kernel_thread, copy)
        quality = self.quality(recording)
        self.assertEqual((quality["unused_user_stacks"], quality["partial"]), (2, True))
        self.run_pmux("report --folded", recording)
        self.assertIn("Unused stacks: 2 (pmux unwinds only", self.said)

    def test_other_unused_fields_are_named(self):
        recording = with_field(RAW, *[struct.pack("<II", 4, 7)] * 3)
        self.assertEqual(self.quality(recording)["unused_fields"], [{"name": "RAW", "samples": 3}])
        self.assertRegex(self.run_pmux("report", recording),
                         r"Not reported +the field RAW of 3 samples\n +Lost +no samples\n")
