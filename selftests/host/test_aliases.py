# SPDX-License-Identifier: GPL-2.0-only
"""Each spelling of a subcommand reaches the same parser, with all of its arguments."""

import os
import subprocess

from synthetic.case import Case
from synthetic.perfdata import PID, Recording
from synthetic.spe import LOAD, STORE, record

MEM_RECORD = "mem record", "mem rec", "MEM Record", "c2c record", "c2c rec"


class Aliases(Case):
    def pmux(self, line, status=0):
        done = subprocess.run([os.environ["PMUX"], *line.split()], capture_output=True, text=True,
                              cwd=self.folder)
        self.assertEqual(done.returncode, status, f"{line}: {done.stderr}")
        return done.stdout + done.stderr

    def setUp(self):
        recording = Recording()
        recording.spe()
        recording.trace(record(0x1000, LOAD, tid=PID, va=0x8000) * 3 +
                        record(0x1004, STORE, tid=PID, va=0x8000) * 2)
        for name in "pmux.data", "record", "report":
            (self.folder / name).write_bytes(recording.file())

    def test_each_has_its_help(self):
        for line, name in (*((line, "mem record") for line in MEM_RECORD), ("sample", "sample"),
                           ("record", "record"), ("mem report", "mem report"),
                           ("mem rep", "mem report"), ("c2c report", "c2c"), ("c2c", "c2c")):
            self.assertIn(f"Usage: pmux {name} [", self.pmux(f"{line} --help"), line)

    def test_the_first_argument_of_a_recording_is_read(self):
        for line in *MEM_RECORD, "record", "sample":
            self.assertIn("--period takes a whole number", self.pmux(f"{line} --period=x", 2))

    def test_options_may_precede_record(self):
        for line in ("mem -t lode record", "c2c -p --type lode rec -q",
                     "mem -o report -tlode record"):
            self.assertIn("not 'lode'", self.pmux(line, 2))

    def test_options_may_precede_report(self):
        stores = self.pmux("mem report -t store")
        self.assertIn("2 samples", stores)
        for line in ("mem -t store report", "mem -i record rep -t store",
                     "mem -ireport -t store REP"):
            self.assertEqual(self.pmux(line), stores, line)

    def test_c2c_reports_with_or_without_its_verb(self):
        report = self.pmux("c2c --json")
        self.assertIn('"spe_records": 5', report)
        for line in ("c2c report --json", "c2c --json rep", "c2c -i record --json",
                     "c2c -i report --json report"):
            self.assertEqual(self.pmux(line), report, line)

    def test_mem_needs_a_verb(self):
        for line in "mem", "mem re", "mem -t load", "mem recording":
            self.assertIn("record or report", self.pmux(line, 2))

    def test_pe_file_needs_a_process_and_no_other_target(self):
        self.assertIn("no process runs './record'", self.pmux("sample --pe_file ./record", 2))
        self.assertIn("leave out -a", self.pmux("sample --pe_file sh -a", 2))
