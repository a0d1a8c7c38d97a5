# SPDX-License-Identifier: GPL-2.0-only
"""Tests that run in the lab. Those that want the same machine share a boot."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from vm.lab import boot
from vm.lab.initramfs import Job
from vm.lab.machine import Machine
from vm.lab.parts import CHECKOUT, LAB, LabError

from . import skips, tap
from .tap import Outcome, Result
from .task import Task, log_path

# A board runs the tests whose files' names begin with one of its words.
EVERY = ("",)
# Those that depend most on the PMU's mode, the exception level and the firmware.
HARDWARE = ("abi_calls", "abi_rings", "raw.c", "record.sh", "silicon", "stat_exact")
# Those that depend most on the size of a page.
PAGES = ("losses", "rings", "spe_controls", "stacks")
# Between them, these take each of the module's locks and ioctls.
MODULE = ("abi", "attach", "branches", "neighbours", "raw", "record.sh", "rights", "rings",
          "stacks", "targets", "topdown")
# The words of each board for "make check", and for a soak. The first board is in leased mode,
# because that is what users get. A soak has every pair of kernel, mode, level and firmware.
# Outside it, vm/tests/kernels.sh stands for the board tests on the other kernels.
BOARDS = {
    "--kernel 6.12 --el2": (EVERY, EVERY),
    "--kernel 6.12 --smp 4 --deep-idle": (("record.sh", "stat_exact"), HARDWARE),
    "--kernel 6.12 --direct --acpi": ((), HARDWARE),
    "--kernel latest --el2 --direct --acpi":
        (("abi_calls", "branches", "raw", "record.sh", "silicon", "stacks", "stat_exact",
          "targets"), EVERY),
    "--kernel latest": ((), HARDWARE),
    "--kernel 6.1 --cpu n1 --direct": (("record.sh", "silicon", "topdown"), EVERY),
    "--kernel 6.1 --el2 --acpi": ((), HARDWARE),
    "--kernel backport": ((), (*HARDWARE, "neighbours")),
    "--kernel backport --el2 --direct --acpi": ((), HARDWARE),
    "--kernel 5.10 --el2": ((), EVERY),
    "--kernel 5.10 --cpu n1 --direct --acpi": ((), HARDWARE),
    "--kernel rt --el2": ((), (*HARDWARE, *MODULE)),
    "--kernel rt --direct --acpi --deep-idle": ((), HARDWARE),
    "--kernel 16k --el2": ((), (*HARDWARE, *PAGES)),
    "--kernel 16k --direct --acpi": ((), HARDWARE),
    "--kernel debug --el2 --nmi": ((), MODULE),
    "--kernel debug --smp 4 --deep-idle --direct --acpi":
        ((), ("abi_calls", "abi_rings", "raw.c", "record.sh")),
}
# More would leave one core working long after the others.
TESTS_IN_A_BOOT = 6
HEADER = re.compile(r"^(?:#|//) (machine|soak):(.*)$", re.MULTILINE)


def _boards(name: str, soak: bool) -> list[Machine]:
    return [Machine.parse(text) for text, (in_check, in_soak) in BOARDS.items()
            if name.startswith(in_soak if soak else in_check)]


def _machines_named_in(source: Path, soak: bool) -> list[Machine]:
    headers = HEADER.findall(source.read_text())
    if not headers:
        raise LabError(f"{source} has no line '# machine: OPTIONS'")
    return [Machine.parse(text) for kind, text in headers if soak or kind == "machine"]


def _suits(chosen: Machine, named: list[Machine]) -> bool:
    """The debug kernel is a 6.12, and can be asked for in its place."""
    return chosen in named or (chosen.kernel == "debug" and replace(chosen, kernel="6.12") in named)


def _tests(soak: bool) -> Iterator[tuple[str, list[Machine]]]:
    def sources(folder: Path) -> list[tuple[str, Path]]:
        return sorted((path.name.removesuffix(".c"), path)
                      for path in folder.glob("*") if path.suffix in (".c", ".sh"))

    for name, source in sources(CHECKOUT / "selftests/board"):
        yield "board/" + name, _boards(source.name, soak)
    for name, source in sources(LAB / "tests"):
        yield "vm/" + name, _machines_named_in(source, soak)


def _results(name: str, output: str, machine: Machine) -> list[Result]:
    """Read one test's part of a boot's output."""
    title = f"{name} [{machine}]"
    part = re.search(rf"^@begin {re.escape(name)}\n(.*?)(?:^@end (\d+)|\Z)", output, re.S | re.M)
    if not part or not part[2]:
        return [Result(title, Outcome.FAILED, f"{part[1]}did not end" if part else "did not run")]
    text = part[1]
    if name.startswith("board/"):
        # kselftest's runner wraps the program's TAP in its own, as comments.
        text = "\n".join(line[2:] if line.startswith("# ") else "# " + line
                         for line in text.splitlines())
    return [skips.judge(result, machine) for result in tap.parse(title, text, int(part[2]))]


def _boot(name: str, machine: Machine, tests: list[str], soak: bool) -> list[Result]:
    script = "\n".join(f"echo @begin {test}; SECONDS=0; run-test {test} 2>&1; "
                       r'printf "\n@end %d after %d s\n" $? $SECONDS' for test in tests)
    path = log_path(name)
    job = Job(script, timeout=14400 if soak or machine.kernel == "debug" else 2400,
              console=path.with_suffix(".console"))
    title = f"the machine of {name}"
    sound = Result(title, Outcome.PASSED)
    with open(path, "wb") as log:
        try:
            boot.run(machine, job, log, log)
        except LabError as error:
            sound = Result(title, Outcome.FAILED, str(error))
    output = path.read_text(errors="replace")
    return [result for test in tests for result in _results(test, output, machine)] + [sound]


def plan(wanted: Callable[[str], bool], soak: bool,
         only: Machine | None) -> tuple[dict[Machine, list[str]], list[Result]]:
    """The tests to run on each machine, and a skip for each test that no machine runs."""
    boots: dict[Machine, list[str]] = defaultdict(list)
    left_out = []
    why = "[machine] it does not name this machine" if only else "[soak] 'make soak' runs it"
    for name, machines in _tests(soak or bool(only)):
        if not wanted(name):
            continue
        if only:
            machines = [only] if name.startswith("board/") or _suits(only, machines) else []
        for machine in dict.fromkeys(machines):
            boots[machine].append(name)
        if not machines:
            left_out.append(Result(name, Outcome.SKIPPED, why))
    return boots, left_out


def _busy_cores(machine: Machine) -> int:
    """Most tests keep half of a guest's CPUs busy. Counted instructions take one thread."""
    return 1 if machine.icount or machine.kernel == "debug" else (machine.smp + 1) // 2


def tasks(boots: dict[Machine, list[str]], soak: bool) -> Iterator[Task]:
    """The largest, slowest and busiest machines first, so that short tasks fill the end."""
    for machine in sorted(boots, key=lambda each: (-_busy_cores(each), each.kernel != "debug",
                                                   -len(boots[each]))):
        count = math.ceil(len(boots[machine]) / TESTS_IN_A_BOOT)
        for number in range(count):
            name = f"guest {machine}" + f" ({number + 1} of {count})" * (count > 1)
            yield Task(name, partial(_boot, name, machine, boots[machine][number::count], soak),
                       _busy_cores(machine))
