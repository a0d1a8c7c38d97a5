# SPDX-License-Identifier: GPL-2.0-only
"""Which skips are sound. A test that skips for no lack of the machine's would hide a fault."""

import os
import re
from dataclasses import replace

from vm.lab.machine import Machine
from vm.lab.parts import SHARED

from .tap import Outcome, Result


def _host_lacks() -> dict[str, bool]:
    """Words of a skip's reason, and whether they name something that really is missing."""
    return {
        r"PMUX_SOAK": not os.environ.get("PMUX_SOAK"),
        r"\bshared\b": not SHARED.is_dir(),
        r"\bas root\b|\bneeds root\b": os.geteuid() != 0,
    }


def _guest_lacks(machine: Machine) -> dict[str, bool]:
    # A switch other than deep idle makes an awkward machine, which may lack either unit.
    awkward = machine.stock_qemu or bool(machine.model)
    old_core = machine.cpu_type != "v3"
    lacks = {
        r"\bSPE\b": awkward or machine.kpti,
        r"BRBE|branch record|discard|\bSPE ?v1\.[1-9]|64-bit counter|pointer auth":
            awkward or old_core,
        r"usable BRBE": not machine.el2,
        r"this CPU has BRBE": not old_core,
        r"\bdirect\b": not machine.direct,
        r"\bleased\b|built-in": machine.direct,
        r"\bEL2\b|\bVHE\b": not machine.el2,
        r"debug kernel|fault injection": machine.kernel != "debug",
        r"deep idle|idle state": not machine.deep_idle,
    }
    for count in range(2, 17):
        lacks[rf"\b{count} CPUs"] = machine.smp < count
    return lacks


def judge(result: Result, machine: Machine | None) -> Result:
    """Turn a skip that the machine does not explain into a failure."""
    lacks = _host_lacks() | (_guest_lacks(machine) if machine else {})
    if result.outcome is not Outcome.SKIPPED or any(
            missing and re.search(words, result.detail) for words, missing in lacks.items()):
        return result
    return replace(result, outcome=Outcome.FAILED,
                   detail=f"skipped, though this machine lacks no such thing: {result.detail}")
