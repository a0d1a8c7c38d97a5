# SPDX-License-Identifier: GPL-2.0-only
"""Lines and flags of perf and WindowsPerf: each works, or stops and gives pmux's spelling."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
DIALECT = CHECKOUT / "user/dialect"
USAGE = 2
SAME_OPTIONS = {"sample": "record", "c2c record": "mem record"}
PLACEHOLDERS = {"PID": "1", "TID": "1", "N": "1", "MS": "100", "CPUS": "0", "NAME": "n1"}
WINDOWSPERF = """-e -m -c --cpu -k --timeout -t -i -n -C -E --json -o --output --output-csv
    --output-prefix --cwd --config --dmc --force-lock -q -v --verbose -h --help --version"""
WINDOWSPERF_SAMPLING = """--annotate --disassemble -s --symbol --sample-display-row
    --sample-display-long --image_name --pe_file --pdb_file --record_spawn_delay
    --export_perf_data"""


def pmux(line, *more, **how):
    # The limit only ends a run that should never have begun.
    return subprocess.run([os.environ["PMUX"], *shlex.split(line), *more], capture_output=True,
                          text=True, stdin=subprocess.DEVNULL, timeout=120, **how)


def command_sets():
    """The commands that each IN_* name of the tables stands for."""
    sets = {"IN_PMUX": {""}}
    for name, bit in re.findall(r'\{ "([a-z2 ]+)", (IN_\w+) \}',
                                (DIALECT / "dialect.c").read_text()):
        sets[bit] = {name}
    text = (DIALECT / "flags.h").read_text() + (DIALECT / "flags.c").read_text()
    for name, members in re.findall(r"(IN_\w+)\s+(?:= |\()(IN_[\w |]+)", text):
        sets[name] = eval(members, {}, sets)
    return sets


def distinct(commands):
    """Of two commands with the same options, one is enough."""
    return sorted(command for command in commands if SAME_OPTIONS.get(command) not in commands)


def rows_of(file):
    """For each row of a table and each of its commands: the command, and the row's strings."""
    sets = command_sets()
    text = (DIALECT / file).read_text()
    rows = re.findall(r'^\t[A-Z]+\((IN_[\w |]+),\s+(".*?)\),$', text, re.M | re.S)
    assert len(rows) == len(re.findall(r"^\t.*IN_", text, re.M)) > 10
    return [(command, re.findall(r'"(.*?)"', strings))
            for commands, strings in rows
            for command in distinct(eval(commands, {}, sets))]


class Tables(unittest.TestCase):
    def test_no_row_names_a_flag_that_its_command_accepts(self):
        for command, (flags, *advice) in rows_of("flags.c"):
            for flag in flags.split():
                with self.subTest(f"{command} {flag}"):
                    done = pmux(command, flag, "--help")
                    self.assertEqual(done.returncode, USAGE)
                    self.assertRegex(done.stderr,
                                     rf"lacks \w+'s {flag};|'{flag}' is not a command of")

    def test_each_spelling_parses(self):
        rows = [(command, strings[-1]) for command, strings in
                rows_of("flags.c") + rows_of("clashes.c") if len(strings) > 1]
        lines = {spelling[5:] if spelling.startswith("pmux ") else f"{command} {spelling}"
                 for command, spelling in rows if spelling}
        self.assertGreater(len(lines), 50)
        for line in sorted(lines):
            with self.subTest(line):
                words = " ".join(PLACEHOLDERS.get(word, word) for word in line.split())
                done = pmux(words, *([] if line == "--version" else ["--help"]))
                self.assertEqual(done.returncode, 0, done.stderr)

    def assert_known(self, command, flags):
        for flag in flags:
            with self.subTest(f"{command} {flag}"):
                done = pmux(command, flag, "--help", "--help")
                self.assertIn(done.returncode, (0, USAGE))
                self.assertNotRegex(done.stderr, "has no option|unrecognized|invalid option")

    def test_every_flag_of_perf_is_known(self):
        for ours, perfs in (("stat", "stat"), ("record", "record"), ("mem record", "record"),
                            ("report", "report"), ("mem report", "report"), ("mem report", "mem"),
                            ("script", "script"), ("annotate", "annotate"),
                            ("c2c report", "c2c report"), ("list", "list")):
            usage = subprocess.run(["perf", *perfs.split(), "-h"], capture_output=True, text=True)
            lines = re.findall(r"^ {4,8}(-\w\b)?,? ?(--[\w-]+)?", usage.stderr, re.M)
            flags = [flag for line in lines for flag in line if flag]
            self.assertGreater(len(flags), 4, perfs)
            self.assert_known(ours, flags)

    def test_every_flag_of_windowsperf_is_known(self):
        self.assert_known("stat", WINDOWSPERF.split())
        for command in "record", "sample":
            self.assert_known(command, (WINDOWSPERF + " " + WINDOWSPERF_SAMPLING).split())


class Lines(unittest.TestCase):
    def stops(self, line, words):
        with self.subTest(line), tempfile.TemporaryDirectory() as folder:
            done = pmux(line, cwd=folder)
            self.assertEqual((done.returncode, done.stdout, os.listdir(folder)), (USAGE, "", []))
            self.assertIn(words, done.stderr)

    def test_perfs_reading_stops_with_the_pmux_spelling(self):
        for line, words in (
                ("stat -t 149", "--tid TID"),
                ("stat -e cs -t149,150 touch ran", "--tid TID"),
                ("stat -at 149", "--tid TID"),
                ("stat -e cs -i touch ran", "--no-inherit"),
                ("stat -i -e cs touch ran", "--no-inherit"),
                ("stat -n touch ran", "-e duration_time"),
                ("stat -e cs record touch ran", "--json -o FILE"),
                (f"stat -C {__file__}", "--telemetry FILE"),
                ("mem record -p 1", "--pid PID"),
                ("c2c record -p 1,2 sleep 1", "--pid PID"),
                ("c2c record -k touch ran", "--all-kernel"),
                ("c2c record -u touch ran", "--all-user"),
                ("record -k mono touch ran", "--clock monotonic"),
                ("record -k CLOCK_MONOTONIC_RAW -- touch ran", "--clock monotonic"),
                ("record --clock monotonic touch ran", "pmux report --clock"),
                ("record -gk1 touch ran", "--clock monotonic"),
                ("record -s true", "pmux stat --per-thread"),
                ("record -s /bin/sh -c 'touch ran'", "pmux stat --per-thread"),
                ("record -s -- touch ran", "pmux stat --per-thread"),
                ("record -S -e arm_spe// touch ran", "--overwrite"),
                ("record -m ipc touch ran", "-M LIST"),
                ("record -t 149", "--tid TID"),
                ("report -c bash", "--comm NAMES"),
                ("report --threads", "--sort pid,tid")):
            self.stops(line, words)

    def test_pmux_s_reading_is_left_alone(self):
        for line in ("stat -m imix -c 1 -t -i 2 -n 3 --timeout 5", "stat -t -i .5",
                     "stat -k --timeout 10.5", "stat --timeout 500s", "record -k -e cycles",
                     "record -m ,1M",
                     "record -s main", "record -s true --timeout 1", "sample -s true",
                     "record --symbol true", "record -km 8", "mem record -p", "mem report -p",
                     "report -c 0-3", "report --threads 2", "stat --all-u", "stat -t -I 100"):
            with self.subTest(line):
                done = pmux(line, "--help")
                self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(pmux("record -s true --help -- true").returncode, 0)
        for program in "149", "record":
            self.assertIn(f"cannot run '{program}'", pmux(f"stat -e cs -t -- {program}").stderr)
        self.assertEqual(pmux("stat -q -e cs echo -t 149 --sync").stdout, "-t 149 --sync\n")

    def test_a_long_timeout_runs_and_says_that_it_is_in_seconds(self):
        done = pmux("stat -e cs --timeout 500 true")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "warning: .*seconds.*--timeout 500ms")

    def test_a_flag_of_perf_is_not_short_for_another(self):
        self.stops("report --source -i x", "perf's --source; the nearest is pmux annotate")
        self.stops("annotate main --source", "perf's --source")

    def test_a_lacking_flag_gets_the_nearest_or_a_plain_no(self):
        self.stops("stat --per-socket -a", "the nearest is --per-core")
        self.stops("stat -ab 7", "lacks perf's -b; pmux has no equivalent")
        self.stops("stat --log-fd=3 true", "-o /dev/fd/N")
        self.stops("sample --sample-display-row 5", "WindowsPerf's --sample-display-row")
        self.stops("LIST --details", "the nearest is -v")
        self.stops("detect", "pmux test")

    def test_a_misspelt_flag_gets_the_nearest(self):
        self.stops("stat --per-cup", "Did you mean --per-cpu")
        self.stops("report --srot=sym", "no option --srot. Did you mean --sort")
        self.stops("report --JSON", "Did you mean --json")
        self.stops("report -json", "Did you mean --json")
        self.stops("reg dump --outptu x", "Did you mean --output")
        self.stops("stat --per", "--per-core")
        self.stops("recrod", "Did you mean record")

    def test_a_value_that_is_missing_or_too_much(self):
        self.stops("stat -e", "-e needs a value")
        self.stops("stat --event", "--event needs a value")
        self.stops("stat --json=yes", "--json takes no value")
        self.stops("stat -:", "no option -:")

    def test_help_is_offered_once_and_only_for_want_of_a_better_hint(self):
        for command in "stat", "record", "mem record", "report", "list", "reg":
            for option, offers in ("--zzzzzz", 1), ("-@", 1), ("--json=yes", 1), ("--jsno", 0):
                with self.subTest(f"{command} {option}"):
                    done = pmux(command, option)
                    self.assertEqual(done.returncode, USAGE)
                    self.assertEqual(done.stderr.count("lists the options"), offers)
                    self.assertEqual(done.stderr.count(f"'pmux {command} --help'"), offers)
        for line in "stat --per-socket", "stat -t 149", "stat record", "report --source":
            with self.subTest(line):
                done = pmux(line)
                self.assertEqual(done.returncode, USAGE)
                self.assertNotIn("--help", done.stderr)
