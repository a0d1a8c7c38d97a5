# SPDX-License-Identifier: GPL-2.0-only
"""Which skips are sound. A test that skips for no lack of the machine's would hide a fault.

A skip's reason begins with a key in brackets, which names what the test needs. Only the key counts.
"""

import os
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

from vm.lab.machine import Machine
from vm.lab.parts import SAMPLES

from .tap import Outcome, Result


@cache
def _perf_is_refused() -> bool:
    return subprocess.run("perf stat -e page-faults:u true", shell=True,
                          capture_output=True).returncode != 0


def _host_lacks() -> dict[str, bool]:
    return {
        "soak": not os.environ.get("PMUX_SOAK"),
        "samples": not SAMPLES.is_dir(),
        "cmn-sample": not (SAMPLES / "cmn").is_dir(),
        "generator": not (SAMPLES.parent / "tools/make-spe-recording").exists(),
        "profiler-cli": not shutil.which("profiler-cli"),
        "perf-events": _perf_is_refused(),
        "unloaded-module": os.path.exists("/sys/module/armpmu_x"),
    }


def _guest_lacks(machine: Machine) -> dict[str, bool]:
    """What the machine's last CPU, which the tests use, really lacks."""
    switches = dict(switch.partition("=")[::2] for switch in machine.switches)
    last_cpu = 1 << machine.smp - 1
    hidden = machine.stock_qemu or "no-spe" in switches or "hypervisor" in switches
    v3 = machine.cpu_type == "v3" and not int(switches.get("n1-cpus", "0"), 0) & last_cpu
    spe = (not hidden and machine.cpu_type in ("v3", "n1") and not machine.kpti
           and "spe-owned" not in switches
           and bool(int(switches.get("spe-cpus", "-1"), 0) & last_cpu))
    brbe = (not hidden and v3 and (machine.el2 or machine.kernel == "latest")
            and "trap-brbe" not in switches)
    return {
        "soak": not os.environ.get("PMUX_SOAK"),
        "spe": not spe,
        "spe-irq": not spe or "no-spe-irq" in switches,
        "spe-discard": not (spe and v3),
        "spe-filters": not (spe and v3) or "trap-pmsnevfr" in switches,
        "spe-source-filter": not (spe and v3 and machine.el2) or "trap-pmsdsfr" in switches,
        "brbe": not brbe,
        "no-brbe": brbe,
        "dsu": not machine.has_dsu or "trap-" in machine.model,
        "dmc": not machine.has_dmc,
        "leased": machine.direct,
        "cgroup2": False,
        "tracefs": False,
        "python": False,
        "hotplug": machine.smp == 1,
    } | {f"{count}-cpus": machine.smp < count for count in range(2, 17)}


def judge(result: Result, machine: Machine | None) -> Result:
    """Turn a skip that the machine does not explain into a failure."""
    lacks = _guest_lacks(machine) if machine else _host_lacks()
    key = re.match(r"\[([\w-]+)\] ", result.detail)
    if result.outcome is not Outcome.SKIPPED or (key and lacks.get(key[1])):
        return result
    return replace(result, outcome=Outcome.FAILED,
                   detail=f"skipped, though this machine lacks no such thing: {result.detail}")
