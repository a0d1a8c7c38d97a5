# SPDX-License-Identifier: GPL-2.0-only
"""What discover does with saved runs, and what board-report gathers with no module."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

SEED = Path(__file__).parents[1] / "fuzz/corpus/saved_run/whole"
LOADED = Path("/sys/module/armpmu_x").exists()


def saved_run(**changes: object) -> dict[str, Any]:
    return dict(json.loads(SEED.read_text()), **changes)


class InAFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, name: str, content: object) -> str:
        (self.folder / name).write_text(json.dumps(content))
        return name

    def pmux(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([os.path.abspath(os.environ["PMUX"]), *words], capture_output=True,
                              text=True, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stderr)
        return done


class SavedRuns(InAFolder):
    def changes(self, new: object) -> dict[str, tuple[str, str]]:
        done = self.pmux("discover", "diff", "--json", str(SEED), self.save("new", new))
        return {each["what"]: (each["old"], each["new"])
                for each in json.loads(done.stdout)["changes"]}

    def test_noise_is_no_change(self) -> None:
        new = saved_run()
        new["events"][0].update(ratio=1.2, rates={"load-l2": 1.1})
        new["events"].append({"code": "0x86", "verdict": "rare"})
        new["caches"]["bytes"][0] = 49152
        new["skid"]["median"] = 48
        new["sources"][1]["latency"] = 215
        self.assertEqual(self.changes(new), {})

    def test_each_kind_of_change(self) -> None:
        new = saved_run()
        new["events"][0] = {"code": "0x3", "verdict": "dead"}
        new["events"][1]["ratio"] = 1.1
        new["events"][2]["rates"]["load"] = 8
        new["caches"]["bytes"][1] *= 2
        new["skid"]["median"] = 100
        new["sources"][0]["code"] = 0
        new["sources"][1]["latency"] = 300
        new["bias"].update(biased=True, most=2)
        self.assertEqual(self.changes(new), {
            "sizes": ("64 KiB and 1 MiB", "64 KiB and 2 MiB"),
            "0x3 l1d_cache_refill": ("as-named, 1.00 times", "dead"),
            "0x70 ld_spec": ("as-named, 1.00 times", "as-named, 1.10 times"),
            "0xe1": ("2.00 a turn of load", "8.00 a turn of load"),
            "median": ("40 instructions", "100 instructions"),
            "code 14": ("L1 data cache, 4 cycles", "not seen"),
            "code 0": ("not seen", "L1 data cache, 4 cycles"),
            "code 8": ("DRAM, 200 cycles", "DRAM, 300 cycles"),
            "share of samples": ("none found", "from 0.90 to 2.00 times")})

    def test_what_one_run_lacks_is_named(self) -> None:
        new = saved_run(tried=[[3, 3], [112, 225]])
        del new["sources"]
        text = self.pmux("discover", "diff", str(SEED), self.save("new", new)).stdout
        self.assertIn("Not compared: 30 event numbers, which only one run tried", text)
        self.assertIn("Not compared: sources, which the new run lacks", text)
        self.assertIn("the run left that part out", self.pmux(
            "discover", "-i", "new", "--write-sources", "sources", status=1).stderr)
        self.assertFalse((self.folder / "sources").exists())

    def test_the_inferred_files_are_read(self) -> None:
        self.pmux("discover", "-i", str(SEED), "--write-telemetry", "names",
                  "--write-sources", "sources")
        events = json.loads(self.pmux("list", "--json", "--core", "0xf1230",
                                      "--telemetry", "names").stdout)["events"]
        described = {event["name"]: event["description"] for event in events}
        self.assertEqual(described["event_00e1"], "Inferred: responds to load")
        self.assertNotIn("br_retired", described)
        # One load, whose data source is 8.
        (self.folder / "spe").write_bytes(b"\xb0" + bytes(8) + b"\x49\x00\x43\x08\x01")
        self.assertIn("DRAM (inferred)", self.pmux(
            "script", "--raw", "-i", "spe", "--midr", "0xf1230", "--sources", "sources").stdout)

    def test_as_editors_save_it(self) -> None:
        (self.folder / "run").write_bytes(
            b"\xef\xbb\xbf" + SEED.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.pmux("discover", "-i", "run").stdout,
                         self.pmux("discover", "-i", str(SEED)).stdout)

    def test_foreign_text_cannot_steer_a_terminal(self) -> None:
        run = saved_run(core="\x1b[2J", not_placed=["\x1b[2J"], workloads={"\x1b[2J": "\x1b[2J"})
        run["events"][0].update(name="\x1b[2J", detail="\x1b[2J", verdict="\x1b[2J")
        self.save("run", run)
        for words in ("-v", "-i", "run"), ("diff", str(SEED), "run"):
            self.assertNotIn("\x1b", self.pmux("discover", *words).stdout)

    def test_a_report_has_a_run_for_each_type_of_core(self) -> None:
        self.save("report", {"discover": [saved_run(), saved_run(cpu=4)]})
        self.assertIn("-c chooses another", self.pmux("discover", "-i", "report").stderr)
        self.assertIn("CPU 4:", self.pmux("discover", "-i", "report", "-c", "4").stdout)
        self.assertIn("no run on CPU 5",
                      self.pmux("discover", "-i", "report", "-c", "5", status=1).stderr)

    def test_mistakes(self) -> None:
        self.save("run", saved_run())
        self.save("later", saved_run(discover_format=2))
        self.save("other", {"events": []})
        for line, status, cause in [("-i other", 1, "not a run of 'pmux discover'"),
                                    ("-i later", 1, "use the version that saved it"),
                                    ("--save no/such", 1, "cannot create 'no/such'"),
                                    ("-i run -o ./run", 2, "named twice"),
                                    ("diff run", 2, "takes two saved runs"),
                                    ("soruces", 2, "Did you mean sources"),
                                    ("-c 0-1", 2, "takes one CPU"),
                                    ("--caches 1024,64", 2, "at least twice the one before"),
                                    ("-e 1 skid", 2, "-e is for the part 'events'")]:
            self.assertIn(cause, self.pmux("discover", *line.split(), status=status).stderr)


@unittest.skipIf(LOADED, "[unloaded-module] the module is loaded")
class NoModule(InAFolder):
    def test_a_report_says_what_it_lacks(self) -> None:
        cause = json.loads(self.pmux("test", "--json").stdout)["problems"][0]["cause"]
        self.assertIn(cause, self.pmux("board-report").stderr)
        report = json.loads((self.folder / "pmux-board-report.json").read_text())
        self.assertIn(cause, report["not_gathered"][0])
        self.assertEqual(report["test"]["module"], {"loaded": False})
        self.assertEqual(report["kernel"]["online_cpus"],
                         Path("/sys/devices/system/cpu/online").read_text().strip())
        self.assertIn("has no run",
                      self.pmux("discover", "-i", "pmux-board-report.json", status=1).stderr)
