# SPDX-License-Identifier: GPL-2.0-only
"""Made-up uncore PMUs. pmux runs in a mount namespace where they are all that sysfs has."""

import errno
import json
import os
import shlex
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

SECONDS = 1000
Files = dict[str, str]

DSU = {"format/event": "config:0-31", "events/cycles": "event=0x11",
       "events/l3d_cache": "event=0x2b", "events/l3d_cache_refill": "event=0x2a"}
DMC = {"format/mask": "config:0-44", "format/match": "config1:0-44", "format/invert": "config2:0",
       "format/event": "config2:3-8", "format/clkdiv2": "config2:9",
       "events/clk_request": "event=0x1,clkdiv2=0x0",
       "events/clk_upload_stall": "event=0x2,clkdiv2=0x0",
       "events/clkdiv2_rdwr": "event=0x12,clkdiv2=0x1"}
RDWR = 0x12 << 3 | 1 << 9
_WATCHED = "wp_dev_sel=?,wp_chn_sel=?,wp_grp=?,wp_val=?,wp_mask=?"
MESH = {"format/type": "config:0-15", "format/eventid": "config:16-26",
        "format/occupid": "config:27-30", "format/bynodeid": "config:31",
        "format/nodeid": "config:32-47", "format/wp_dev_sel": "config:48-50",
        "format/wp_chn_sel": "config:51-55", "format/wp_grp": "config:56-57",
        "format/wp_val": "config1:0-63", "format/wp_mask": "config2:0-63",
        "events/dtc_cycles": "type=0x3", "identifier": "43c02",
        "events/watchpoint_up": f"type=0x7770,eventid=0x0,{_WATCHED}",
        "events/watchpoint_down": f"type=0x7770,eventid=0x2,{_WATCHED}"}
HNF = {"events/hnf_mc_retries": "type=0x5,eventid=0xc",
       "events/hnf_mc_reqs": "type=0x5,eventid=0xd"}
HNS = {"events/hns_mc_retries_local": "type=0x200,eventid=0xc",
       "events/hns_mc_reqs_local_all": "type=0x200,eventid=0xd,occupid=0x0"}


class Machine(unittest.TestCase):
    """Each test starts with no PMU, no device from the firmware, and an empty debugfs."""

    MOUNTS = {"pmus": "/sys/bus/event_source/devices", "devices": "/sys/bus/platform/devices",
              "debug": "/sys/kernel/debug"}
    driver: Path
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.driver = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "driver.so")
        subprocess.run(["gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", cls.driver,
                        Path(__file__).with_name("uncore_driver.c")], check=True)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in *self.MOUNTS, "events":
            (self.folder / name).mkdir()
        self.errno = errno.EINVAL
        self.types: dict[str, int] = {}

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text + "\n")

    def pmu(self, name: str, files: Files, cpumask: str | None = "0", **more: str) -> None:
        self.types[name] = 1000 + len(self.types)
        files = {"type": str(self.types[name])} | files | more
        for file, text in (files | ({} if cpumask is None else {"cpumask": cpumask})).items():
            self.write(f"pmus/{name}/{file}", text)

    def event(self, pmu: str, configs: int | tuple[int, ...], *totals: int, cpu: int = 0,
              enabled: int = SECONDS * 10**9, share: float = 1) -> str:
        """Have the driver accept this event, and give each of these totals in turn."""
        words = (*(configs if isinstance(configs, tuple) else (configs,)), 0, 0, 0)[:4]
        name = "-".join([str(self.types[pmu]), *(f"{word:x}" for word in words), str(cpu)])
        (self.folder / "events" / name).write_bytes(b"".join(
            struct.pack("3Q", total, turn * enabled, int(turn * enabled * share))
            for turn, total in enumerate(totals, 1)))
        return name

    def opened(self) -> list[str]:
        return (self.folder / "events/log").read_text().splitlines()

    def pmux(self, line: str, status: int = 0) -> str:
        """Standard output. Standard error is left in self.said."""
        (self.folder / "events/log").write_text("")
        binds = [word for name, at in self.MOUNTS.items()
                 for word in ("--bind", str(self.folder / name), at)]
        done = subprocess.run(
            ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/sys/bus", "--tmpfs", "/sys/kernel",
             *binds, "env", f"LD_PRELOAD={self.driver}", f"DRIVER_ERRNO={self.errno}",
             f"DRIVER_FOLDER={self.folder}/events", os.environ["PMUX"], *shlex.split(line)],
            capture_output=True, text=True, cwd=self.folder, timeout=120)
        self.said = done.stderr
        self.assertEqual(done.returncode, status, f"{line}\n{done.stderr}")
        return done.stdout

    def stat(self, line: str) -> Any:
        return json.loads(self.pmux(f"stat --json {line} -- true"))

    def counts(self, line: str) -> dict[str, float]:
        return {event["name"]: event.get("count") for event in self.stat(line)["events"]}

    def amounts(self, line: str) -> dict[str, float]:
        """Each metric. A rate is multiplied by the time for which the driver says it counted."""
        return {each["name"]: round(each["value"] * (SECONDS if "second" in each["unit"] else 1), 3)
                for each in self.stat(line)["metrics"]}

    def refused(self, line: str, words: str, status: int = 2) -> None:
        with self.subTest(line):
            self.assertEqual(self.pmux(f"stat {line} -- touch ran", status), "")
            self.assertIn(words, self.said)
            self.assertFalse((self.folder / "ran").exists())
