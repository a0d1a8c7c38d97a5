# SPDX-License-Identifier: GPL-2.0-only
"""Where things are: the checkout, the cached parts of the lab, and the tool root."""

import functools
import os
import subprocess
from pathlib import Path

LAB = Path(__file__).resolve().parent.parent
CHECKOUT = LAB.parent.parent
# Public files that some tests read. Documentation/lab.md lists them.
SAMPLES = Path(os.environ.get("PMUX_SAMPLES") or CHECKOUT.parent / "shared/samples").resolve()
ENTER = LAB / "enter"


class LabError(Exception):
    """The lab could not be set up, or the machine, as opposed to the command, failed."""


def _path_printed_by(*command: str | Path) -> Path:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise LabError("set-up failed")
    return Path(done.stdout.rstrip("\n"))


@functools.cache
def part(name: str) -> Path:
    """The folder of a part with a recipe in parts/, which is built if the cache lacks it."""
    return _path_printed_by(LAB / "setup", name)


@functools.cache
def model_qemu() -> Path:
    """Debian's QEMU with the model in it."""
    return _path_printed_by(LAB / "model" / "build")
