# SPDX-License-Identifier: GPL-2.0-only
"""perf.data in each of its forms, whole and damaged; and the options of commands that read it."""

import csv
import gzip
import os
import random
import re
import subprocess
from pathlib import Path

from synthetic import spe
from synthetic.case import Case
from synthetic.perfdata import PERIOD, PID, READ, Recording, record, words

PC = 0x400000


def plain(samples=20):
    """Each second a sample: of "one" on CPU 0, then of "two" on CPU 1."""
    recording = Recording()
    event = recording.event()
    for pid, name in (PID, "one"), (200, "two"):
        recording.comm(name, pid)
        recording.mmap(f"/none/lib{name}.so", PC, 0x1000, pid=pid)
    for n in range(samples):
        recording.sample(event, PC + 4 * (n % 3), time=(100 + n) * 10**9, cpu=n % 2,
                         pid=(PID, 200)[n % 2])
    return recording


def compressed(recording, kind, piece=100):
    stream = subprocess.check_output(["zstd", "-c"], input=b"".join(recording.records))
    recording.records = []
    for at in range(0, len(stream), piece):
        part = stream[at:at + piece]
        recording.add(kind, part if kind == 81 else words(len(part)) + part + bytes(-len(part) % 8))
        recording.add(68)
    return recording


class Folders(Case):
    def split(self, pack=lambda recording: recording):
        """plain(), with each CPU's samples in a file of their own, and one idle CPU."""
        folder, head = self.folder / self.id(), plain(600)
        folder.mkdir()
        for number, records in enumerate([head.records[4::2], [], head.records[5::2]]):
            part = Recording()
            part.records = records
            (folder / f"data.{number}").write_bytes(b"".join(pack(part).records))
        del head.records[4:]
        with open(folder / "data", "wb") as out:
            head.write(out, more_features={24: words(1)})
        return folder

    def test_its_files_are_read_in_order_of_time(self):
        folder = self.split()
        self.assertEqual(self.samples(folder), self.samples(plain(600)))
        self.assertEqual(self.quality(folder)["warnings"], [])
        self.assertTrue(self.quality(folder / "data")["partial"])

    def test_each_file_is_compressed_by_itself(self):
        folder = self.split(lambda part: compressed(part, 81))
        self.assertEqual(self.samples(folder), self.samples(plain(600)))
        os.truncate(folder / "data.0", 150)
        self.assertEqual(self.by("comm", folder), {"two": 300})
        self.assertTrue(self.quality(folder)["truncated"])

    def test_a_file_that_is_cut_or_missing(self):
        folder = self.split()
        os.truncate(folder / "data.0", (folder / "data.0").stat().st_size - 1)
        self.assertEqual(len(self.samples(folder)), 599)
        self.assertIn("Unread bytes", self.said)
        (folder / "data.1").unlink()
        self.assertIn("has data.2 but no data.1", self.refusal("report", folder))

    def test_a_part_is_neither_read_alone_nor_replaced(self):
        folder = self.split()
        part = folder / "data.2"
        before = part.read_bytes()
        self.assertIn("name its directory", self.refusal("report", part))
        for command in "report", "archive":
            self.assertIn("would replace it", self.refusal(command, folder, "-o", part))
        self.assertEqual(part.read_bytes(), before)

    def test_as_perf_writes_and_reads_it(self):
        for flags in [], ["-z"]:
            folder = self.folder / f"threads{len(flags)}"
            made = subprocess.run(["perf", "record", "-qN", "--threads", "--no-bpf-event", *flags,
                                   "-e", "page-faults:u", "-c1", "-o", folder, "ls"],
                                  capture_output=True, text=True)
            if made.returncode:
                self.skipTest("[perf-events] " + made.stderr)
            theirs = sorted(self.perf("script", folder, "-F", "ip").split())
            self.assertGreater(len(theirs), 10)
            self.assertEqual(sorted(each["pc"][2:] for each in self.samples(folder)), theirs)


class Forms(Case):
    def test_pipe_form_from_a_file_and_from_a_pipe(self):
        traced = Recording(spe.AMPEREONE)
        traced.spe()
        traced.trace(spe.record(PC, spe.LOAD, source=8, time=7))
        for recording in plain(), traced:
            expected = self.run_pmux("script --json", recording)
            self.assertEqual(self.run_pmux("script --json", recording.pipe()), expected)
            for form in recording.pipe(), recording.file():
                piped = subprocess.run([os.environ["PMUX"], "script", "--json", "-i", "-"],
                                       input=form, capture_output=True, check=True)
                self.assertEqual(piped.stdout.decode(), expected)
        self.assertIn("L1 data cache", expected)

    def test_both_kinds_of_compressed_record(self):
        expected = self.samples(plain(5000))
        for kind in 81, 83:
            recording = compressed(plain(5000), kind)
            self.assertEqual(self.samples(recording), expected)
            self.assertEqual(self.samples(recording.pipe()), expected)
            self.assertEqual(self.quality(recording)["warnings"], [])
            del recording.records[-4:]
            self.assertTrue(self.quality(recording)["truncated"])

    def test_a_second_kind_of_trace_leaves_the_spe_data_whole(self):
        recording = Recording()
        recording.spe()
        recording.trace((spe.body(PC, spe.LOAD) + b"\x01") * 5)
        recording.add(70, words(1, 0))
        self.assertEqual(self.by("op", recording), {"load": 5})

    def test_an_unknown_record_is_skipped_counted_and_doubted(self):
        recording = plain()
        recording.records[10:10] = [record(200, bytes(24))] * 3 + [record(16, bytes(40))]
        report = self.answer("report", recording)
        self.assertEqual(report["events"][0]["samples"], 20)
        self.assertEqual(report["quality"]["skipped_records"], [
            {"type": 200, "count": 3}, {"type": 16, "name": "NAMESPACES", "count": 1}])
        self.assertTrue(report["quality"]["partial"])
        self.samples(recording)
        self.assertIn("the report may be partial", self.said)

    def test_a_file_cut_anywhere_gives_what_is_whole(self):
        recording = plain(4)
        whole, ends = recording.file(), [0]
        for sample in recording.records[4:]:
            ends.append(whole.index(sample) + len(sample))
        data_at = whole.index(recording.records[0])
        for size in range(1, len(whole), 13):
            if size < data_at:
                self.assertRegex(self.refusal("report", whole[:size]), "truncated|not a recording")
                continue
            report = self.answer("report --sort cpu", whole[:size])
            self.assertEqual(report["events"][0]["samples"], sum(end <= size for end in ends) - 1)
            self.assertIn("truncated", self.said)

    def test_a_file_that_perf_never_closed(self):
        recording = plain()
        whole = recording.file()
        end = whole.index(recording.records[-1]) + len(recording.records[-1])
        self.assertEqual(len(self.samples(whole[:48] + bytes(8) + whole[56:end])), 20)
        self.assertIn("unfinished", self.said)

    def test_a_record_of_no_size_ends_the_reading(self):
        recording = plain()
        recording.records.insert(14, bytes(8))
        self.assertEqual(len(self.samples(recording)), 10)
        self.assertIn("Unread bytes", self.said)

    def test_what_is_no_recording_says_so(self):
        for data, cause in {
            b"": "is empty", b"time,pc\n1,2\n": "not a recording", gzip.compress(b"x"): "unpack it",
            random.Random(1).randbytes(999): "add --raw", b"2ELIFREP" + bytes(96): "big-endian",
            self.folder: "is a directory", self.folder / "none": "No such file",
            Path("/dev/null"): "not a recording",
        }.items():
            self.assertIn(cause, self.refusal("report", data))
        self.assertIn("leave out --raw", self.refusal("report --raw", plain()))

    def test_limits_are_refused_by_name(self):
        recording = plain()
        while len(recording.events) <= 4096:
            recording.event()
        self.assertIn("limit of 4096 events", self.refusal("report", recording))
        bomb = Recording()
        bomb.records = [record(68) * 4_000_000]
        self.assertIn("limit of 2000 times", self.refusal("report", compressed(bomb, 81, 60000)))


class Samples(Case):
    def test_losses_and_exits_are_shown_where_they_happened(self):
        recording = plain(3)
        event, second = recording.events[1], 10**9
        recording.exit(PID, 103 * second)
        recording.side(2, words(event.id, 7), time=100 * second + 5, event=event)
        recording.side(5, words(0, event.id, event.id), time=101 * second + 5, event=event)
        lines = self.run_pmux("script", recording).splitlines()
        self.assertEqual([line.partition("*** ")[2] for line in lines],
                         ["", "lost 7", "", "throttle", "", "exit"])
        self.assertEqual(lines[0], "one                 100 [000] 100.000000000: 1000 cycles: "
                         "400000 [libone.so]+0x0 (libone.so)")
        self.assertEqual(len(self.samples(recording)), 3)
        self.assertEqual(self.samples(recording, "--incidents")[1]["lost"], 7)
        quality = self.quality(recording)
        self.assertEqual((quality["lost_samples"], quality["throttles"]), (7, 1))

    def test_a_sample_weighs_its_period(self):
        recording = Recording()
        event = recording.event(PERIOD)
        for cpu, period in (0, 1), (0, 2), (1, 500):
            recording.sample(event, PC, cpu=cpu, period=period)
        rows = self.rows("report --sort cpu", recording)
        self.assertEqual([(row["cpu"], row["samples"], row["weight"]) for row in rows],
                         [(1, 1, 500), (0, 2, 3)])
        theirs = self.perf("report", recording, "--stdio", "--sort", "cpu", "--show-total-period")
        self.assertEqual([(f"{row['percent']:.2f}", str(row["period"]), f"{row['cpu']:03}")
                          for row in rows], re.findall(r"^ +([\d.]+)% +(\d+) +(\d+)", theirs, re.M))

    def test_the_members_of_a_group_count_since_the_last_sample(self):
        recording = Recording()
        leader, member = recording.event(READ), recording.event(READ, config=1, period=0)
        for time, (cpu, total) in enumerate([(0, 10), (1, 110), (0, 111)]):
            recording.sample(leader, PC, time=time, cpu=cpu, counts=[(leader, 0), (member, total)])
        self.assertEqual(self.by("cpu", recording, value="count:instructions"), {0: 11, 1: 100})
        self.assertEqual([each["counts"] for each in self.samples(recording)],
                         [{"instructions": count} for count in (10, 100, 1)])

    def test_filters_narrow_reports_and_scripts_alike(self):
        for narrowing, count in {
            "--comm ONE": 10, "--comm one,two": 20, "--comm on": 0, "--comm ^on": 10,
            "--dso libtwo.so": 10, "--dso /none/libone.so": 10, "--dso .so$": 20, "--cpu 1": 10,
            "-C 0-1": 20, "--pid 200": 10, "--tid 100 -c 1": 0, "--time 102,105.5": 4,
            "--time ,101": 2, "--time +17,": 3, "--time 0%-50%": 10, "--time 110, --comm two": 5,
        }.items():
            self.assertEqual(sum(self.by("op", plain(), *narrowing.split()).values()), count,
                             narrowing)
            self.assertEqual(len(self.samples(plain(), *narrowing.split())), count, narrowing)

    def test_text_has_some_rows_and_the_other_formats_all(self):
        recording = Recording()
        event = recording.event()
        for n in range(60):
            recording.sample(event, PC + 4 * n)
        self.assertIn("... and 10 more", self.run_pmux("report --sort PC", recording))
        self.assertNotIn("more", self.run_pmux("report --sort pc --rows 0", recording))
        self.assertEqual(len(self.by("pc", recording)), 60)
        self.assertEqual(len(self.run_pmux("report --sort pc --csv", recording).splitlines()), 61)

    def test_names_stay_text(self):
        for name in "=1+1", "@SUM(A1)", 'a,"b"\n', "\033[2J", "\udcff\\":
            recording = plain(1)
            recording.comm(name)
            recording.mmap("/none/" + name, PC, 0x1000)
            shown = name.replace("\n", r"\x0a").replace("\033", r"\x1b").replace("\udcff", r"\xff")
            self.assertEqual(self.by("comm,dso", recording), {(shown, shown): 1})
            self.assertEqual(self.samples(recording)[0]["comm"], shown)
            for command in "report", "script":
                (row,) = csv.DictReader(self.run_pmux(command, recording, "--csv").splitlines())
                self.assertEqual(row["comm"], "'" * (name[0] in "=@") + shown)
                self.assertIn(shown, self.run_pmux(command, recording))
                self.assertNotIn("\033", self.said)


class Options(Case):
    def test_mistakes_name_their_cure(self):
        for command, cause in {
            "report --sort symb": "Did you mean sym", "report --json --csv": "choose one",
            "report --rows many": "whole number", "report perf.data": "-i FILE",
            "report --frobnicate": "pmux report --help", "script -D --json": "-D prints text",
            "mem report -t loads": "load, store", "mem": "record or report",
            "c2c --line-size 100": "power of two", "report --html x --folded": "choose one",
            "script -F com": "Did you mean comm", "script -F ip --json": "every field",
            "script -F ,": "no field", "report --percent-limit 101": "from 0 to 100",
            "report --percent-limit x": "from 0 to 100", "report -g perf.data": "-i FILE",
            "report none": "-i FILE", "report --header --csv": "text or --json",
            "report --folded --percent-limit 1": "every stack",
        }.items():
            self.assertIn(cause, self.refusal(command, plain(), status=2))
        for command, cause in {
            "report --time 5,1": "stops before", "report --time soon": "START,STOP",
            "report --midr n1": "hexadecimal", "report --cpu x": "list of CPUs",
            "report -b": "record with -b", "report --callers": "with -g", "script -D": "no SPE",
            "mem report": "pmux mem record", "report -o /dev/full": "No space left",
            "script -o none/x": "cannot create",
        }.items():
            self.assertIn(cause, self.refusal(command, plain()))

    def test_output_never_replaces_a_recording(self):
        other = self.folder / "other.data"
        other.write_bytes(plain().file())
        for command in "report -o other.data", "report --html test.data", "script -o ./test.data":
            self.assertIn("is a recording", self.refusal(command, plain()))
        self.assertEqual(other.read_bytes(), plain().file())
        self.assertEqual(self.run_pmux("report --json -o out.json", other), "")
        self.assertEqual((self.folder / "out.json").read_text(),
                         self.run_pmux("report --json", other))

    def test_help_names_every_sort_key_that_works(self):
        keys = self.run_pmux("report --help", b"").split("Sort keys:\n")[1].split("\n\n")[0]
        recording = Recording()
        recording.spe()
        recording.trace(spe.record(PC, spe.BRANCH, target=PC))
        keys = [key.strip("()") for line in keys.splitlines() for key in line[12:].split()]
        self.assertGreater(len(keys), 30)
        for key in set(keys) - {"or"}:
            self.assertEqual(len(self.rows("report", recording, "--sort", key)), 1, key)
