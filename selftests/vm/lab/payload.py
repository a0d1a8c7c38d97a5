# SPDX-License-Identifier: GPL-2.0-only
"""The checkout's share of a guest: a disk image, mounted at /opt/pmux."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from .machine import Machine
from .parts import CHECKOUT, ENTER, LAB, LabError, part

BUILD = Path("build/arm64")


@contextlib.contextmanager
def build_lock() -> Iterator[None]:
    """Several guests of one checkout may start at once."""
    (CHECKOUT / BUILD).mkdir(parents=True, exist_ok=True)
    with open(CHECKOUT / BUILD / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cross_make(*arguments: str) -> None:
    """Run the project's make for arm64, in the tool root."""
    part("source")
    # ccache then shares objects among checkouts. An outer make's settings are for the host.
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "CFLAGS", "LDFLAGS")}
    environment["CCACHE_NOHASHDIR"] = "1"
    command: list[str | Path] = [
        ENTER, "make", "-s", f"-j{os.cpu_count()}", f"O={BUILD}", "WERROR=1",
        "CROSS_COMPILE=aarch64-linux-gnu-", "CC=ccache aarch64-linux-gnu-gcc", *arguments]
    if subprocess.run(command, cwd=CHECKOUT, env=environment, stdin=subprocess.DEVNULL,
                      stdout=sys.stderr if sys.stderr.isatty() else subprocess.DEVNULL).returncode:
        raise LabError("the build for arm64 failed")


def module_path(kernel: Path) -> Path:
    return BUILD / "module" / kernel.name / "kmod" / "armpmu_x.ko"


def _stage_modules(machine: Machine, kernel: Path, tree: Path) -> None:
    """Modules that a test may load, where modprobe finds them."""
    release = (kernel / "build/include/generated/utsrelease.h").read_text().split('"')[1]
    folder = tree / "modules" / release
    folder.mkdir(parents=True)
    modules = list((kernel / "modules").glob("[ao]*.ko"))
    if machine.has_uncore_drivers:
        modules += part("drivers-" + machine.kernel).glob("*.ko")
    for module in modules:
        shutil.copy(module, folder)
    # depmod wants its own layout.
    (tree / "lib").symlink_to(".")
    subprocess.run([ENTER, "--bind", tree, "depmod", "-b", tree, release], check=True,
                   stderr=subprocess.DEVNULL)


def _stage(machine: Machine, kernel: Path, tree: Path) -> None:
    build = CHECKOUT / BUILD
    (tree / "bin").mkdir(parents=True)
    shutil.copy(build / "pmux", tree / "bin")
    shutil.copy(LAB / "guest/run-test", tree / "bin")
    shutil.copytree(build / "kselftest", tree / "kselftest")
    if (LAB / "tests").exists():
        shutil.copytree(LAB / "tests", tree / "tests")
    for source in (LAB / "tests").glob("*.c"):
        shutil.copy(build / "selftests/vm/tests" / source.stem, tree / "tests")
    shutil.copy(CHECKOUT / module_path(kernel), tree)
    _stage_modules(machine, kernel, tree)


def build_image(machine: Machine, image: Path) -> None:
    """Build what is stale, and take a copy that later builds cannot disturb."""
    kernel = part("kernel-" + machine.kernel)
    tree = image.with_suffix("")
    with build_lock():
        cross_make("guest-programs", "kselftest-install", f"KDIR={kernel}/build",
                   str(module_path(kernel)))
        _stage(machine, kernel, tree)
    subprocess.run([LAB / "make-image", tree, image], check=True)
    shutil.rmtree(tree)
