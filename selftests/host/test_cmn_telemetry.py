# SPDX-License-Identifier: GPL-2.0-only
"""Telemetry files for a CMN: a small one of our own with known answers, and Arm's."""

import copy
import json
import unittest
from typing import Any

from synthetic.case import SAMPLES
from synthetic.uncore import HNF, MESH, Machine

ARMS_FILE = SAMPLES / "cmn/cmn_700_r0p0_pmu.json"
ALL_ONES = 2**64 - 1
CYCLES = {"SYS_CMN_CYCLES": {"title": "The clock"}}


def metric(formula: str, units: str = "per 1K clks", **more: Any) -> dict[str, Any]:
    return {"formula": formula, "units": units, **more}


def home(kind: str, device_id: int) -> dict[str, Any]:
    return {
        "product_configuration": {"device_id": device_id},
        "filter_specification": {"filters": {"sort": {"encodings": {"writes": {"encoding": 2}}}}},
        "events": CYCLES | {f"{kind}_SENT": {"code": "0x000D"}, f"{kind}_QUEUE": {"code": "0xF"}},
        "metrics": {
            f"{kind}_rate": metric(f"{kind}_SENT / SYS_CMN_CYCLES * 1000"),
            f"{kind}_queued": metric(f"({kind}_QUEUE + 1 << 4) / SYS_CMN_CYCLES", filters=[
                {"event": f"{kind}_QUEUE", "filter_name": "sort", "encodings": ["writes"]}])},
        "groups": {"metrics": {f"{kind}_all": {"metrics": [f"{kind}_rate", f"{kind}_queued"]}}}}


FILE: dict[str, Any] = {
    "product_configuration": {"product_name": "CMN 700"},
    "events": {"SYS_FREQUENCY": {}},
    "metrics": {
        "memory": metric("(HNF_rate + HNS_rate) * 64 * SYS_FREQUENCY", "Bytes per second",
                         metrics=["HNF_rate", "HNS_rate"]),
        "divided": metric("HNF_rate / 1000 * 64 * SYS_FREQUENCY", "Bytes per second",
                          metrics=["HNF_rate"])},
    "groups": {"metrics": {"Homes": {"metrics": ["HNS_rate", "HNF_rate"]}}},
    "components": {
        "HNF": home("HNF", 5), "HNS": home("HNS", 512),
        "RNF": {"product_configuration": {}, "events": CYCLES,
                "watchpoints": {"ASKED": {
                    "wp_val": "0x60", "wp_mask": "0xFFFFFFFFFFFFFFFF", "wp_chn_sel": "DAT",
                    "mesh_flit_dir": "str::Download", "wp_grp": "Secondary"}},
                "metrics": {"asked_rate": metric("ASKED / SYS_CMN_CYCLES * 1000")}}}}


def mesh_map(rows: list[list[tuple[str, str]]]) -> str:
    """As the driver draws it, from the top row down. Each crosspoint is a pair of ports."""
    lines = ["     X" + "".join(f"    {x:<2}   " for x in range(len(rows[0])))]
    for y, row in reversed(list(enumerate(rows))):
        lines += ["-----+" + "--------+" * len(row),
                  f"{y:<2}   |" + "".join(f" XP #{y * len(row) + x:<3}|" for x in range(len(row))),
                  "     |" + " DTC 0  |" * len(row), "     |" + "........|" * len(row)]
        for port in 0, 1:
            lines += [f"  {port}  |" + "".join(f"{ports[port]:^8}|" for ports in row),
                      "    0|" + "   #3   |" * len(row), "    1|" + "        |" * len(row)]
    return "\n".join(lines)


class Mesh(Machine):
    def setUp(self) -> None:
        super().setUp()
        self.pmu("arm_cmn_0", MESH | HNF)
        self.event("arm_cmn_0", 3, 2000)
        self.event("arm_cmn_0", 5 | 0xd << 16, 500)
        self.write("cmn.json", json.dumps(FILE))

    def test_bandwidth_is_in_bytes_a_second_and_absent_nodes_add_nothing(self) -> None:
        self.assertEqual(self.amounts("--telemetry cmn.json -m memory,divided"),
                         {"memory": 500 * 64, "divided": 500 * 64})
        self.assertEqual(len(self.opened()), 2)

    def test_two_meshes(self) -> None:
        self.pmu("arm_cmn_1", MESH | HNF)
        self.event("arm_cmn_1", 3, 3000)
        self.event("arm_cmn_1", 5 | 0xd << 16, 100)
        self.assertEqual(self.amounts("--telemetry cmn.json -m memory"), {
            "arm_cmn_0/memory/": 500 * 64, "arm_cmn_1/memory/": 100 * 64, "memory": 600 * 64})

    def test_events_filters_and_shifts(self) -> None:
        self.event("arm_cmn_0", 5 | 0xf << 16 | 2 << 27, 249)
        self.assertEqual(self.amounts("--telemetry cmn.json -m HNF_all"),
                         {"hnf_rate": 250, "hnf_queued": 2})
        self.assertEqual(self.counts("--telemetry cmn.json -e HNF_SENT"), {"HNF_SENT": 500})
        self.assertIn("arm_cmn/type=0x5,eventid=0xd/",
                      self.pmux("man --telemetry cmn.json hnf_sent"))

    def test_nodes_that_the_mesh_lacks(self) -> None:
        self.assertEqual(self.amounts("--telemetry cmn.json -m homes"), {"hnf_rate": 250})
        self.refused("--telemetry cmn.json -m hns_rate", "arm_cmn_0 has no HNS nodes", 1)
        self.refused("--telemetry cmn.json -m hns_all", "arm_cmn_0 has no HNS nodes", 1)

    def test_a_watchpoint_is_set_on_each_port_of_its_kind(self) -> None:
        self.refused("--telemetry cmn.json -m asked_rate", "mount -t debugfs", 1)
        rows = [[("HN-F", "")] * 6 for _ in range(3)]
        rows[0][0], rows[2][5] = ("RN-F_E_E", "HN-F"), ("SN-F_E", "RN-F_E")
        self.write("debug/arm-cmn/map", mesh_map(rows))
        common = 0x7770 | 2 << 16 | 1 << 31 | 3 << 51 | 1 << 56
        self.event("arm_cmn_0", (common, 0x60, ALL_ONES), 100)
        self.event("arm_cmn_0", (common | (5 << 6 | 2 << 3) << 32 | 1 << 48, 0x60, ALL_ONES), 150,
                   share=0.5)
        self.assertEqual(self.amounts("--telemetry cmn.json -m asked_rate"), {"asked_rate": 200})
        self.assertEqual(len(self.opened()), 3)
        self.refused("-e arm_cmn/watchpoint_up,wp_grp=0/",
                     "add ,wp_dev_sel=N,wp_chn_sel=N,wp_val=N,wp_mask=N")

    def test_another_product_gets_a_warning(self) -> None:
        self.stat("-q --telemetry cmn.json -m hnf_rate")
        self.assertEqual(self.said, "")
        self.write("pmus/arm_cmn_0/identifier", "43401")
        self.stat("--telemetry cmn.json -m hnf_rate")
        self.assertIn("describes CMN 700, not this mesh", self.said)

    def test_mistakes_in_the_file(self) -> None:
        for path, value, words in (
                ("components HNF events HNF_SENT code", "x", "components.HNF.events.HNF_SENT.code"),
                ("components RNF watchpoints ASKED wp_grp", 1, "components.RNF.watchpoints.ASKED"),
                ("components HNF metrics HNF_queued filters", [{}], "HNF_queued.filters"),
                ("components HNF metrics", [], "components.HNF.metrics: expected an object"),
                ("metrics memory formula", "memory + memory", "does it use itself"),
                ("metrics memory formula", "HNF_SEND", "Did you mean hnf_sent"),
                ("metrics hnf_rate", {}, "defined twice")):
            place = broken = copy.deepcopy(FILE)
            *parents, key = path.split()
            for parent in parents:
                place = place[parent]
            place[key] = value
            self.write("broken.json", json.dumps(broken))
            self.refused("--telemetry broken.json", words, 1)

    @unittest.skipUnless(ARMS_FILE.exists(), "[cmn-sample] see Documentation/lab.md")
    def test_arms_file(self) -> None:
        arms = json.loads(ARMS_FILE.read_text())
        listed = json.loads(self.pmux(f"list --json --telemetry {ARMS_FILE}"))
        for part in arms, *arms["components"].values():
            self.assertLessEqual({name.lower() for name in part["metrics"]},
                                 {row["name"] for row in listed["metrics"]})
        self.event("arm_cmn_0", 5 | 0xc << 16, 100)
        self.assertEqual(self.amounts(f"--telemetry {ARMS_FILE} -m cmn_bw_snf"),
                         {"cmn_bw_snf": 400 * 64})
