# SPDX-License-Identifier: GPL-2.0-only
"""What a release stored opens, whole, in every later one. Add to released/, but change nothing.

Each recording is of "calls". Its copy of the vDSO is zeroed, since that is the kernel's code. Each
dump is of the lab's two CPUs, in both forms.
"""

import gzip
import json
import os
import subprocess
from pathlib import Path

from synthetic.case import Case

RELEASED = Path(__file__).parent / "released"


def as_far_as(old, new):
    """The part of a new answer that an old one has keys for."""
    if isinstance(old, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


class Released(Case):
    def test_recordings_give_the_same_answers(self):
        recordings = list(RELEASED.glob("*.data"))
        self.assertTrue(recordings)
        for recording in recordings:
            with gzip.open(recording.with_suffix(".script.json.gz")) as lines:
                samples = list(map(json.loads, lines))
            self.assertEqual(as_far_as(samples, self.samples(recording)), samples)
            report = json.loads(recording.with_suffix(".report.json").read_text())
            now = self.answer("report --sort comm,dso,cpu --no-branch-stack", recording)
            self.assertEqual(as_far_as(report, now), report)

    def test_register_dumps_give_each_value(self):
        dumps = list(RELEASED.glob("*.dump"))
        self.assertTrue(dumps)
        for dump in dumps:
            as_json = dump.with_suffix(".dump.json")
            stored = {(each["cpu"], each["name"], each["value"])
                      for each in json.loads(as_json.read_text()) if each["name"] != "CNTVCT_EL0"}
            # Against a dump of the time alone, which is never compared, each register differs.
            times = self.folder / "times"
            times.write_text("0 CNTVCT_EL0 0\n1 CNTVCT_EL0 0\n")
            for path in dump, as_json:
                diffs = json.loads(subprocess.check_output(
                    [os.environ["PMUX"], "reg", "diff", "--json", path, times]))
                self.assertEqual({(diff["first"]["cpu"], each["name"], each["first"])
                                  for diff in diffs for each in diff["registers"]}, stored)
