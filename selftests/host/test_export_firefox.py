# SPDX-License-Identifier: GPL-2.0-only
"""The Firefox Profiler's processed format, against its description and its own loader."""

import gzip
import json
import os
import shutil
import subprocess
import time
import unittest
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

from synthetic import spe
from synthetic.case import Input
from synthetic.perfdata import PID
from synthetic.shop import MS, WORKER, ShopCase

RELEASED = Path(__file__).with_name("released")
VERSION = 60
# The columns that this version requires. Each has a type, or names the table that it indexes.
# What follows is the value that stands for none, if the column has one.
TABLES: dict[str, dict[str, tuple[Any, ...]]] = {
    "stackTable": {"frame": ("frameTable",), "prefix": ("stackTable", None)},
    "frameTable": {"address": (int,), "inlineDepth": (int,), "category": ("categories", None),
                   "subcategory": (int, None), "func": ("funcTable",),
                   "nativeSymbol": ("nativeSymbols", None), "innerWindowID": (int, None),
                   "line": (int, None), "column": (int, None)},
    "funcTable": {"name": ("stringArray",), "isJS": (bool,), "relevantForJS": (bool,),
                  "resource": ("resourceTable", -1), "source": ("sources", None),
                  "lineNumber": (int, None), "columnNumber": (int, None)},
    "resourceTable": {"lib": ("libs", None), "name": ("stringArray",),
                      "host": ("stringArray", None), "type": (int,)},
    "nativeSymbols": {"libIndex": ("libs",), "address": (int,), "name": ("stringArray",),
                      "functionSize": (int, None)},
    "sources": {"uuid": (str, None), "filename": ("stringArray",)},
}
SAMPLES = {"stack": ("stackTable", None), "time": (float,), "weight": (int | float,)}
REQUIRED = {
    "meta": "interval startTime processType product stackwalk version markerSchema",
    "thread": "processType processStartupTime processShutdownTime registerTime unregisterTime "
              "pausedRanges name isMainThread pid tid samples markers",
    "lib": "arch name path debugName debugPath breakpadId codeId",
}


def column(profile: Any, table: str, name: str, rows: list[int]) -> list[Any]:
    return [profile["shared"][table][name][row] for row in rows]


def frames_of(profile: Any, stack: int | None) -> list[int]:
    """The outermost first."""
    if stack is None:
        return []
    table = profile["shared"]["stackTable"]
    return [*frames_of(profile, table["prefix"][stack]), table["frame"][stack]]


def names_of(profile: Any, frames: list[int]) -> list[str]:
    names = column(profile, "funcTable", "name", column(profile, "frameTable", "func", frames))
    return [profile["shared"]["stringArray"][name] for name in names]


def tracks(profile: Any) -> dict[str, list[tuple[float, str, float]]]:
    """The time, stack and weight of each track's samples."""
    return {thread["name"]: [(when, ";".join(names_of(profile, frames_of(profile, stack))), weight)
                             for stack, when, weight in zip(*map(thread["samples"].get, SAMPLES))]
            for thread in profile["threads"]}


def by_category(profile: Any, track: int) -> dict[str, float]:
    samples, sums = profile["threads"][track]["samples"], Counter[str]()
    frames = column(profile, "stackTable", "frame", samples["stack"])
    categories = column(profile, "frameTable", "category", frames)
    for category, weight in zip(categories, samples["weight"]):
        sums[profile["meta"]["categories"][category]["name"]] += weight
    return sums


class FirefoxCase(ShopCase):
    def check_table(self, table: Any, columns: dict[str, tuple[Any, ...]],
                    lengths: dict[str, int]) -> None:
        for name, (kind, *none) in columns.items():
            self.assertEqual(len(table[name]), table["length"], name)
            for value in set(table[name]) - set(none):
                if isinstance(kind, str):
                    self.assertIn(value, range(lengths[kind]), name)
                else:
                    self.assertIsInstance(value, kind, name)

    def check_format(self, profile: Any) -> None:
        meta, shared, threads = profile["meta"], profile["shared"], profile["threads"]
        lengths = {name: shared[name]["length"] for name in TABLES} | {
            "stringArray": len(shared["stringArray"]), "libs": len(profile["libs"]),
            "categories": len(meta["categories"])}
        self.assertEqual(meta["preprocessedProfileVersion"], VERSION)
        for name, columns in TABLES.items():
            self.check_table(shared[name], columns, lengths)
        for kind, objects in ("meta", [meta]), ("thread", threads), ("lib", profile["libs"]):
            for each in objects:
                self.assertLessEqual(set(REQUIRED[kind].split()), set(each))
        for thread in threads:
            self.check_table(thread["samples"], SAMPLES, lengths)
            self.assertEqual(thread["samples"]["time"], sorted(thread["samples"]["time"]))
            self.assertIsInstance(thread["pid"], str)
        self.assertEqual(len({thread["tid"] for thread in threads}), len(threads))
        self.assertIn("grey", [category["color"] for category in meta["categories"]])
        for row, prefix in enumerate(shared["stackTable"]["prefix"]):
            self.assertLess(prefix or 0, row or 1)

    def export(self, recording: Input, *more: str) -> Any:
        self.run_pmux("export --format firefox", recording, *more)
        profile = json.loads(gzip.decompress((self.folder / "pmux.json.gz").read_bytes()))
        self.check_format(profile)
        return profile


class Format(FirefoxCase):
    def test_each_thread_and_event_has_a_track(self) -> None:
        profile, tax = self.export(self.chains()), "main;order;price;tax"
        self.assertEqual(tracks(profile), {
            "shop (cycles)": [(0, tax, 100), (1, tax, 500), (3, tax + ";fault", 7)],
            "worker (cycles)": [(2, "main;order", 30)],
            "shop (instructions)": [(4, "main;order", 50)]})
        self.assertEqual([(thread["pid"], thread["tid"], thread["processName"])
                          for thread in profile["threads"][:2]],
                         [(str(PID), PID, "shop"), (str(PID), WORKER, "shop")])
        self.assertEqual(by_category(profile, 0), {"User": 600, "Kernel": 7})

    def test_inlined_frames_lines_and_build_id(self) -> None:
        profile = self.export(self.chains())
        frames = frames_of(profile, profile["threads"][0]["samples"]["stack"][0])
        self.assertEqual(column(profile, "frameTable", "inlineDepth", frames), [0, 0, 0, 1])
        lines = map(self.program.line, ("order();", "price(1)", "= tax", "amount /"))
        self.assertEqual(column(profile, "frameTable", "line", frames), list(lines))
        self.assertEqual(column(profile, "frameTable", "address", frames[2:]),
                         [self.divide - self.program.base] * 2)
        (library,) = [each for each in profile["libs"] if each["name"] == "shop"]
        self.assertEqual((library["codeId"], library["breakpadId"]),
                         (self.program.build_id.hex(),
                          uuid.UUID(bytes_le=self.program.build_id[:16]).hex.upper() + "0"))
        self.assertEqual(tracks(self.export(self.chains(), "--no-inline"))["shop (cycles)"][0],
                         (0, "main;order;price", 100))

    def test_spe_has_a_track_of_latency_and_sources_are_categories(self) -> None:
        profile = self.export(self.loads())
        self.assertRegex(profile["threads"][1]["name"], r"^shop \(arm_spe.* latency\)$")
        self.assertEqual((by_category(profile, 0), by_category(profile, 1)),
                         ({"L1 data cache": 3, "DRAM": 1}, {"L1 data cache": 15, "DRAM": 300}))

    def test_time_off_the_cpu_is_in_milliseconds(self) -> None:
        profile = self.export(self.waits())
        self.assertEqual(profile["threads"][0]["samples"]["weightType"], "tracing-ms")
        self.assertEqual(by_category(profile, 0), {"blocked": 3, "runnable": 1})

    def test_a_group_s_member(self) -> None:
        self.assertEqual(tracks(self.export(self.group()))["shop (instructions)"],
                         [(0, "main", 10), (1, "main", 25)])

    def test_totals_are_the_report_s(self) -> None:
        for path in RELEASED.glob("*.data"):
            found = tracks(self.export(path))
            for event in self.answer("report --sort comm --no-branch-stack", path)["events"]:
                unit = 10**6 if event["name"] == "off-cpu" else 1  # nanoseconds in a millisecond
                for row in event["rows"]:
                    weights = [each[2] for each in found[f"{row['comm']} ({event['name']})"]]
                    self.assertEqual(sum(weights), row.get("period", row["samples"]) / unit)

    def test_too_many_samples_are_merged_with_a_warning(self) -> None:
        recording, count = self.start(), 1100000
        recording.spe()
        body = spe.body(self.divide, tid=PID)
        recording.trace(b"".join(body + spe.ending(MS + 100 * number) for number in range(count)))
        profile = self.export(recording)
        samples = profile["threads"][0]["samples"]
        self.assertEqual(sum(samples["weight"]), count)
        self.assertLess(samples["length"], count / 10)
        self.assertIn("merged within each 0.00102 ms", self.said)
        self.assertIn("merged within", json.dumps(profile["meta"]["extra"]))

    def test_names_stay_text(self) -> None:
        recording = self.chains()
        recording.comm('"\033\udcff', tid=WORKER, time=3)
        self.assertIn('"\\x1b\\xff (cycles)', tracks(self.export(recording)))

    def test_only_a_name_with_gz_is_compressed(self) -> None:
        self.assertEqual(json.loads(self.run_pmux("export --format firefox -o -", self.chains())),
                         self.export(self.chains()))

    def test_no_samples_and_a_full_disk(self) -> None:
        self.assertIn("no samples", self.refusal("export --format firefox", self.start()))
        for format in "firefox", "pprof":
            self.assertIn("No space left",
                          self.refusal(f"export --format {format} -o /dev/full", self.chains()))


@unittest.skipUnless(shutil.which("profiler-cli"), "[profiler-cli] see Documentation/lab.md")
class Loader(FirefoxCase):
    def cli(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["profiler-cli", *words], cwd=self.folder, capture_output=True, text=True,
            env=os.environ | {"PROFILER_CLI_SESSION_DIR": str(self.folder / "sessions")})

    def ask(self, session: str, thread: str) -> Any:
        """Loading waits only half a second for the daemon, which may still be starting."""
        for _ in range(60):
            done = self.cli("thread", "functions", "--json", "--session", session,
                            "--thread", thread)
            if not done.returncode:
                return json.loads(done.stdout)
            time.sleep(1)
        self.fail(done.stdout + done.stderr)

    def functions(self, recording: Input, *threads: str) -> list[dict[str, tuple[int, int]]]:
        """The self and total weights of each thread's functions."""
        session = self.id().rpartition(".")[2]
        self.export(recording)
        self.cli("load", "pmux.json.gz", "--session", session)
        self.addCleanup(self.cli, "stop", session)
        answers = [self.ask(session, thread) for thread in threads]
        return [{row["name"]: (row["selfSamples"], row["totalSamples"])
                 for row in answer["functions"]} for answer in answers]

    def test_stacks(self) -> None:
        self.assertEqual(self.functions(self.chains(), "t-0", "t-2"), [
            {"main": (0, 607), "order": (0, 607), "price": (0, 607), "tax": (600, 607),
             "fault": (7, 7)},
            {"main": (0, 50), "order": (50, 50)}])

    def test_latency(self) -> None:
        self.assertEqual(self.functions(self.loads(), "t-1"),
                         [{"price": (0, 315), "tax": (315, 315)}])
