# SPDX-License-Identifier: GPL-2.0-only
"""The guest's first files: just enough to mount the rest, and the job to run."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .machine import Machine
from .parts import CHECKOUT, ENTER, LAB, part

BOARD = "/opt/pmux/kselftest/pmux"


@dataclass(frozen=True)
class Job:
    command: str | None             # None asks for a shell on the terminal
    folder: Path | None = None      # the working directory, shared with the host
    disk: Path | None = None        # an image that the guest sees, read-only, as $PMUX_DISK
    timeout: float = 1200
    console: Path | None = None     # where to keep the kernel's messages

    def shares(self) -> dict[Path, bool]:
        """The host's folders that the guest sees, parents first, and whether it may write."""
        shares = {CHECKOUT: False}
        if self.folder:
            shares[self.folder] = True
        return dict(sorted(shares.items()))


def _settings(machine: Machine, job: Job, modules: list[str]) -> str:
    exported = {
        **machine.environment(),
        # The manual's "split" is a workload, not coreutils' program.
        "PATH": f"/opt/pmux/bin:{BOARD}/workloads:/usr/sbin:/usr/bin",
        "HOME": "/root",
        "TERM": "dumb" if job.command else os.environ.get("TERM", "vt100"),
        "PMUX": "/opt/pmux/bin/pmux",
        "PMUX_CHECKOUT": str(CHECKOUT),
        "PMUX_SOAK": os.environ.get("PMUX_SOAK", ""),
        "BOARD": BOARD,
        "WORKLOADS": f"{BOARD}/workloads",
    }
    private = {"BOOT_MODULES": " ".join(modules), "WORKING_DIR": str(job.folder or "/root")}
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in exported.items() if value]
    return "".join(lines + [f"{name}={shlex.quote(value)}\n" for name, value in private.items()])


def build_archive(machine: Machine, job: Job, archive: Path) -> None:
    kernel = part("kernel-" + machine.kernel)
    orders = [kernel / "modules/boot"] + [kernel / "modules/disk"] * machine.ext4
    modules = list(dict.fromkeys(
        name for order in orders if order.exists() for name in order.read_text().split()))

    tree = archive.with_suffix("")
    (tree / "job").mkdir(parents=True)
    (tree / "modules").mkdir()
    shutil.copy(LAB / "guest/init", tree)
    shutil.copy(part("guest") / "busybox", tree)
    for module in modules:
        shutil.copy(kernel / "modules" / module, tree / "modules")
    (tree / "job/settings").write_text(_settings(machine, job, modules))
    (tree / "job/shared").write_bytes(b"".join(bytes(folder) + b"\n" for folder in job.shares()))
    if job.command is not None:
        (tree / "job/command").write_bytes(os.fsencode(job.command))

    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    with open(archive, "wb") as output:
        subprocess.run([ENTER, "cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0"], cwd=tree,
                       input=names.encode(), stdout=output, check=True)
