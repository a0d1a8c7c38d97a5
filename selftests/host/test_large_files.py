# SPDX-License-Identifier: GPL-2.0-only
"""A recording is read in pieces: it may be larger than memory, and no seam shows."""

import json
import os
import random
import re
import resource
import subprocess

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import CALLCHAIN, USER_FRAMES, Recording, record

PC = 0x400000
ADDRESS_SPACE = 64 << 20
LOAD = spe.body(PC, spe.LOAD).ljust(63, b"\0") + b"\x01"
RECORDS = 3 * ADDRESS_SPACE // 2 // len(LOAD)


def zstd(data):
    return subprocess.check_output(["zstd", "-c"], input=data)


def pieces(stream, size=60000):
    return [record(81, stream[at:at + size]) for at in range(0, len(stream), size)]


def chains(count):
    """A recording with no samples, and that many for it, of about 1 KiB each."""
    recording, dice = Recording(), random.Random(1)
    event, first = recording.event(CALLCHAIN), len(recording.records)
    for n in range(count):
        recording.sample(event, PC + 4 * n, time=n,
                         chain=[USER_FRAMES, *(PC + dice.randrange(9) for _ in range(120))])
    samples = recording.records[first:]
    del recording.records[first:]
    return recording, samples


class Confined(Case):
    def count(self, data, *more, piped=False, spool="none"):
        """The samples that a report finds, with little address space and perhaps no TMPDIR."""
        done = subprocess.run(
            [os.environ["PMUX"], "report", "--json", "--sort", "op", *more, "-i",
             "-" if piped else self.save(data)],
            input=data if piped else None, capture_output=True,
            env={**os.environ, "TMPDIR": str(self.folder / spool)},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE,) * 2))
        if done.returncode:
            return done.stderr.decode()
        return json.loads(done.stdout)["events"][0]["samples"]

    def test_one_chunk_that_is_larger_than_the_address_space(self):
        recording = Recording()
        recording.spe()
        recording.trace(LOAD * RECORDS)
        self.assertEqual(self.count(recording.file()), RECORDS)
        self.assertEqual(self.count(LOAD * RECORDS, "--raw"), RECORDS)
        self.assertEqual(self.count(recording.pipe(), piped=True, spool="."), RECORDS)
        self.assertIn("set TMPDIR", self.count(recording.pipe()[:5000], piped=True))

    def test_a_limit_on_the_size_of_the_copy_is_explained(self):
        done = subprocess.run(["sh", "-c", 'ulimit -f 1; exec "$PMUX" report -i -'],
                              input=bytes(5000), capture_output=True)
        self.assertIn(b"File too large; set TMPDIR", done.stderr)

    def test_short_frames_need_no_copy(self):
        recording, samples = chains(250)
        recording.records += pieces(zstd(b"".join(samples)), 5000) * 400
        self.assertEqual(self.count(recording.file()), 250 * 400)

    def test_one_long_frame(self):
        recording, samples = chains(10000)
        recording.records += pieces(zstd(b"".join(samples) * 10))
        self.assertEqual(self.count(recording.file(), spool="."), 100000)


class Seams(Case):
    def test_frames_of_every_kind_among_plain_records(self):
        recording, samples = chains(3000)
        head, dice = list(recording.records), random.Random(2)
        recording.records += samples
        expected = self.run_pmux("script", recording)
        recording.records, rest, each = head, b"".join(samples), len(samples[0])
        while rest:
            # Most frames end where a record does.
            size = len(rest) % each + dice.choice([1, 1, 30, 700]) * each + dice.choice([0, 0, 100])
            frame, rest = pieces(zstd(rest[:size]), 3000), rest[size:]
            frame.insert(dice.choice([0, 1, len(frame)]), record(68))
            recording.records += frame
        self.assertEqual(self.run_pmux("script", recording), expected)

    def test_records_padding_and_damage_across_pieces(self):
        dice, parts, pcs = random.Random(3), [], []
        for n in range(20000):
            pcs.append(hex(PC + 4 * n))
            parts.append(spe.record(PC + 4 * n, spe.LOAD, va=n) if dice.randrange(2) else
                         spe.record(PC + 4 * n))
            if n % 4000 == 2000:
                parts.append(b"\xff" * 150000)
            elif n % 4000 == 3000:
                parts.append(bytes(150000))
        data = b"".join(parts)
        self.assertEqual([each["pc"] for each in self.samples(data, "--raw")], pcs)
        self.assertEqual(self.quality(data, "--raw")["damaged_records"], 5)
        dumped = bytearray()
        for at, text in re.findall(r"^\.  (\w{8}): ((?: \w\w){1,16})",
                                   self.run_pmux("script -D --raw", data), re.M):
            self.assertEqual(int(at, 16), len(dumped))
            dumped += bytes.fromhex(text)
        self.assertEqual(dumped, data)
