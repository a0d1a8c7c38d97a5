# SPDX-License-Identifier: GPL-2.0-only
"""Where stat's results go, and what it says of its command. duration_time needs no hardware."""

import csv
import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

RESULT = r"(?m)^ +[1-9]\d* +ns +duration_time$"


class Stat(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def stat(self, line, status=0):
        done = subprocess.run([os.environ["PMUX"], "stat", "-q", "-e", "duration_time",
                               *shlex.split(line)], capture_output=True, text=True, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def rows(self, name):
        return list(csv.DictReader((self.folder / name).read_text().splitlines()))

    def test_a_command_owns_standard_output(self):
        for options in "", "-I 1000", "-r 1", "-a":
            done = self.stat(f"{options} echo payload")
            self.assertEqual(done.stdout, "payload\n")
            self.assertIn("duration_time", done.stderr)
        self.assertEqual(self.stat("-x, -o counts echo payload").stdout, "payload\n")

    def test_a_descriptor_keeps_what_it_holds(self):
        for line in "stat -q -e duration_time -o /dev/fd/3 true", "reg list -o /dev/fd/3":
            (self.folder / "log").write_text("before\n")
            subprocess.run(f'"$PMUX" {line} 3>>log', shell=True, check=True, cwd=self.folder)
            self.assertRegex((self.folder / "log").read_text(), r"(?s)^before\n.*\w", line)

    def test_text_goes_to_standard_output_if_asked_or_with_no_command(self):
        for line in "-o - true", "--timeout 10ms":
            done = self.stat(line)
            self.assertRegex(done.stdout, RESULT)
            self.assertEqual(done.stderr, "")

    def test_data_for_scripts_has_standard_output_to_itself(self):
        for option, start in ("-x,", r"\d+,ns,"), ("--json", "{"), ("-j", "{"), ("-t", "time,"):
            done = self.stat(f"{option} echo payload")
            self.assertRegex(done.stdout, f"^{start}")
            self.assertEqual(done.stderr, "payload\n")

    def test_text_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([os.environ["PMUX"], "stat", "-e", "duration_time", "true"],
                                  stderr=full)
        self.assertEqual(done.returncode, 1)

    def test_a_death_by_signal_is_told(self):
        done = self.stat("sh -c 'kill -USR1 $$'", 138)
        self.assertIn("'sh' died of signal 10 (User defined signal 1)", done.stderr)
        self.assertRegex(done.stderr, RESULT)
        self.assertNotIn("signal", self.stat("sh -c 'exit 138'", 138).stderr)
        self.assertNotIn("signal", self.stat("--timeout 10ms sleep 1000").stderr)

    def test_duration_time_is_the_elapsed_time(self):
        result = json.loads(self.stat("--json sleep 0.05").stdout)
        event, = result["events"]
        self.assertEqual((event["unit"], event["status"]), ("ns", "counted"))
        self.assertEqual(event["count"], round(result["elapsed"] * 1e9))
        self.assertGreaterEqual(event["count"], 50e6)

    def test_output_csv_takes_the_timeline(self):
        done = self.stat("-t -i 0 -n 2 --timeout 10ms -c 0 "
                         "--output-csv {class}_{core}_{timestamp}.csv")
        name, = os.listdir(self.folder)
        self.assertRegex(name, r"^core_0_20\d\d(_\d\d){5}\.csv$")
        self.assertEqual((len(self.rows(name)), done.stdout), (2, ""))

    def test_output_csv_is_a_copy_beside_json_or_text(self):
        done = self.stat("-t -i 0 -n 2 --timeout 10ms --json --output-csv a.csv")
        lines = done.stdout.splitlines()
        self.assertEqual([json.loads(line)["events"][0]["count"] for line in lines],
                         [int(row["duration_time"]) for row in self.rows("a.csv")])
        done = self.stat("--output-csv b.csv echo payload")
        row, = self.rows("b.csv")
        self.assertEqual(done.stdout, "payload\n")
        self.assertIn(f" {row['duration_time']} ", done.stderr)

    def test_options_that_do_not_go_together(self):
        for line, words in (("-j --json", "choose one of -x, -j and --json"),
                            ("--per-core -A", "choose one of --per-cpu, --per-core"),
                            ("--metric-only", "nothing to print"),
                            ("--metric-only -t", "use -I MS"),
                            ("-o a --output-csv a", "a file of its own")):
            self.assertIn(words, self.stat(f"{line} touch ran", 2).stderr)
        self.assertIn("cannot write 'no/a'", self.stat("--output-csv no/a touch ran", 1).stderr)
        self.assertEqual(os.listdir(self.folder), [])
