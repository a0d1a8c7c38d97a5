# SPDX-License-Identifier: GPL-2.0-only
"""Files that others made: captures of SPE, perf's recordings, and a generator's."""

import json
import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from synthetic.case import SAMPLES, Case, needs_samples

SPE, PERF = SAMPLES / "spe", SAMPLES / "perf-data"
GENERATOR = SAMPLES.parent / "tools/make-spe-recording"
# Records; stretches of damage; buffers that end inside a record.
CAPTURES = {
    "altra-load-datasource12": (1, 0, 1), "arm-speparser-load-pa": (0, 1, 1),
    "hiperf-112": (0, 1, 0), "hiperf-192": (4, 0, 0), "huawei-branches-b": (6, 0, 0),
    "model-fvp-72": (2, 0, 0), "quipper-context-el2": (2, 0, 0), "wperf-branch-end": (1, 0, 0),
    "wperf-branch-ts": (1, 0, 0),
}
# Samples whose mode belies their address, which perf leaves with no object.
SKIDDED = {"ffffffff818009a7": "[kernel.kallsyms]", "7f1671bcf6c1": "ld-2.23.so"}


@needs_samples
class Captures(Case):
    def records(self, name, *more):
        return self.samples(SPE / f"{name}.bin", "--raw", *more)

    def test_packets_read_as_perf_words_them(self):
        self.assertEqual({path.stem for path in SPE.glob("*.bin")}, set(CAPTURES))
        for name in CAPTURES:
            expected = (SPE / f"{name}.txt").read_text().split("decodes the same bytes\n")[1]
            dump = self.run_pmux("script -D --raw", SPE / f"{name}.bin")
            self.assertEqual(dump.splitlines()[1:], expected.splitlines(), name)

    def test_records_and_damage_are_counted(self):
        for name, expected in CAPTURES.items():
            quality = self.quality(SPE / f"{name}.bin", "--raw")
            self.assertEqual((quality["spe_records"], quality["damaged_records"],
                              quality["cut_records"]), expected, name)

    def test_each_record_has_its_own_time(self):
        ticks = [record["ticks"] for record in self.records("huawei-branches-b")]
        self.assertEqual([tick - ticks[0] for tick in ticks],
                         [0, 68245, 74906, 86974, 87752, 88224])

    def test_an_altra_load_comes_from_a_peer_cluster(self):
        path, core = SPE / "altra-load-datasource12.bin", ("--raw", "--midr", "413fd0c1")
        self.assertEqual(self.records(path.stem, *core[1:]), [{
            "event": "arm_spe_0", "op": "load", "lat_total": 501, "lat_issue": 337, "lat_xlat": 1,
            "events": ["RETIRED", "L1D-ACCESS", "L1D-REFILL", "TLB-ACCESS", "LLC-ACCESS",
                       "LLC-REFILL"],
            "va": "0xffff403ef1d79e50", "pa": "0x403f71d79e50", "source_code": 12,
            "source": "Peer cluster", "ticks": 7966055570099}])
        self.assertEqual(self.by("hw_dsrc", path, *core, command="mem report", value="weight"),
                         {"Peer cluster": 501})
        self.assertIn("DATA-SOURCE 12 (Peer cluster)", self.run_pmux("script -D", path, *core))

    def test_kernel_addresses_are_whole(self):
        load, branch = self.records("quipper-context-el2")
        self.assertEqual((load["pc"], load["va"], load["el"], load["tid"]),
                         ("0xffffba66eda1c2d0", "0xffff0e3703096b28", 2, 0x5f80))
        self.assertEqual(branch["target"], "0xffffba66edefb0e4")

    def test_a_record_may_end_with_no_time(self):
        (branch,) = self.records("wperf-branch-end")
        self.assertNotIn("ticks", branch)
        self.assertEqual(branch["branches"], [
            {"from": "0x7ffdbf2143e0", "to": "0x7ffdbf214408", "type": "cond",
             "mispredict": False}])


@needs_samples
class PerfFiles(Case):
    def script(self, path, *words):
        return self.perf("script", path, "--no-itrace", *words)

    def test_every_file_has_its_samples(self):
        table = re.findall(r"^\| `(\S+)` \| (\d+) \|", (PERF.parent / "README.md").read_text(),
                           re.M)
        self.assertEqual({name for name, _ in table}, {path.name for path in PERF.iterdir()})
        for name, count in table:
            for sort in [], ["--sort", "sym"]:
                events = self.answer("report", PERF / name, *sort)["events"]
                self.assertEqual(sum(event["samples"] for event in events), int(count), name)
            times = [sample["time"] for sample in self.samples(PERF / name)]
            self.assertEqual((len(times), times), (int(count), sorted(times)), name)
            self.run_pmux("report --html page.html", PERF / name)

    def test_threads_and_objects_are_those_that_perf_finds(self):
        for path in PERF.iterdir():
            theirs = re.findall(r"^ *(\d+) +(\w+) \((.*)\)$",
                                self.script(path, "-G", "-F", "tid,ip,dso"), re.M)
            ours = [(str(each["tid"]), each["pc"][2:], each.get("dso", "[unknown]"))
                    for each in self.samples(path)]
            theirs = [(tid, pc, SKIDDED.get(pc) or re.sub(r"^(.*)\.ko.*", r"[\1]", Path(dso).name))
                      for tid, pc, dso in theirs]
            self.assertEqual(Counter(ours), Counter(theirs), path.name)

    def test_branch_stacks_are_those_that_perf_finds(self):
        for path in [*PERF.glob("*branch*"), PERF / "autofdo-perf-kernel.data"]:
            theirs = re.findall(r"(0x\w+)/(0x\w+)/(.)", self.script(path, "-F", "brstack"))
            ours = [(branch["from"], branch["to"],
                     {True: "M", False: "P", None: "-"}[branch.get("mispredict")])
                    for each in self.samples(path) for branch in each.get("branches", [])]
            self.assertGreater(len(ours), 100)
            self.assertEqual(ours, theirs, path.name)
            entry = r"0x\w+/0x\w+/[MP-]/[X-]/[A-]/\d+"
            self.assertEqual(re.findall(entry, self.run_pmux("script -F brstack", path)),
                             re.findall(entry, self.script(path, "-F", "brstack")), path.name)

    def test_shares_and_top_rows_are_those_that_perf_finds(self):
        plain = "--sort", "comm", "--no-branch-stack", "--no-children"
        for path in PERF.iterdir():
            text = self.perf("report", path, "--stdio", "--no-itrace", "--no-group", "-g", "none",
                             *plain)
            theirs = [re.findall(r"^ +([\d.]+)%  (.*?) *$", table, re.M)
                      for table in text.split("# Samples: ")[1:]]
            ours = [[(f"{row['percent']:.2f}", row["comm"]) for row in event["rows"]]
                    for event in self.answer("report", path, *plain)["events"]]
            theirs, ours = ([rows for rows in each if rows] for each in (theirs, ours))
            self.assertTrue(ours, path.name)
            self.assertEqual([[share for share, _ in rows] for rows in ours],
                             [[share for share, _ in rows] for rows in theirs], path.name)
            self.assertEqual([rows[0] for rows in ours], [rows[0] for rows in theirs], path.name)

    def test_what_is_not_reported_is_named(self):
        self.assertEqual(self.quality(PERF / "quipper-perf.data.lost_samples-4.4")["lost_samples"],
                         2)
        self.assertTrue(self.quality(PERF / "quipper-perf.data.intel_pt-4.14")["partial"])
        self.assertIn("a trace that is not SPE", self.said)
        self.assertIn("NAMESPACES",
                      self.run_pmux("report",
                                    PERF / "quipper-perf.data.ctx_switch_namespaces-4.14"))


@unittest.skipUnless(GENERATOR.exists(), "[generator] see Documentation/lab.md")
class Generated(Case):
    def test_the_generator_s_answers(self):
        path = self.folder / "generated.data"
        answers = json.loads(subprocess.check_output(
            [GENERATOR, path, "--records", "70000", "--sites", "5000"]))
        names = {"0": "L1 data cache", "8": "L2 cache", "9": "Peer CPU", "10": "Local cluster",
                 "11": "System cache", "12": "Peer cluster", "13": "Remote", "14": "DRAM"}
        for value, key in ("samples", "loads_by_source_code"), \
                ("weight", "load_latency_by_source_code"):
            self.assertEqual(self.by("hw_dsrc", path, "-t", "load", command="mem report",
                                     value=value),
                             {names[code]: count for code, count in answers[key].items()})
        self.assertEqual(self.by("hw_dsrc", path, command="mem report")["Store"],
                         answers["ops"]["store"])
        self.assertEqual(self.by("op", path), answers["ops"])
        self.assertEqual(self.by("pc", path, "--rows", "10"), answers["top_pcs"])
        self.assertEqual(self.answer("report --sort tid,pc --threads 1", path),
                         self.answer("report --sort tid,pc --threads 5", path))
