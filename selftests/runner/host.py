# SPDX-License-Identifier: GPL-2.0-only
"""Tests that need no guest: unit tests, tests of the command line, fuzzers and linters."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from vm.lab import payload
from vm.lab.parts import CHECKOUT, ENTER, LabError

from . import skips, tap
from .tap import Result
from .task import Task, capture

TESTS = CHECKOUT / "selftests"
SANITIZERS = "-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
FUZZ_BUILD = ("O=build/fuzz", "CC=ccache clang", f"CFLAGS={SANITIZERS}")
HOST_BUILD = ("CC=ccache gcc", "WERROR=1")
# The host tests that need the lab, a browser or a package build.
SLOW = ("test_export_optimisers", "test_export_pprof", "test_fields_traced", "test_install",
        "test_kernels", "test_lab", "test_model", "test_page")
BUILDING = threading.Lock()


def make(*arguments: str) -> None:
    with BUILDING:
        status, output = capture("make", ["make", "-s", f"-j{os.cpu_count()}", *arguments])
    if status:
        raise LabError(output)


def _tap(name: str, command: Sequence[str | Path]) -> list[Result]:
    status, output = capture(name, command, timeout=7200 if os.environ.get("PMUX_SOAK") else 1800)
    return [skips.judge(result, None) for result in tap.parse(name, output, status)]


def _unit(source: Path) -> list[Result]:
    program = f"build/selftests/unit/{source.stem}"
    make(*HOST_BUILD, program)
    return _tap(f"unit/{source.stem}", [program])


def _unit_on_arm64(source: Path) -> list[Result]:
    program = str(payload.BUILD / "selftests/unit" / source.stem)
    with payload.build_lock():
        payload.cross_make(program)
    return _tap(f"unit/{source.stem} on arm64", [ENTER, "qemu-aarch64", program])


def _command_line(source: Path) -> list[Result]:
    make(*HOST_BUILD, "build/pmux")
    return _tap(f"host/{source.stem}", [sys.executable, TESTS / "runner/unittest_tap.py", source])


def _fuzz(source: Path, seconds: int) -> list[Result]:
    """A long run keeps what it finds for the next; the quick one has a fixed seed."""
    name = f"fuzz/{source.stem}"
    program = f"build/fuzz/selftests/{name}"
    make(*FUZZ_BUILD, program)
    options = ["-close_fd_mask=3", "-timeout=120", "-malloc_limit_mb=1024",
               f"-artifact_prefix={program}-"]
    options += [f"-max_total_time={seconds}"] if seconds else ["-seed=1", "-runs=5000"]
    options += [f"-dict={words}" for words in source.parent.glob(source.stem + ".dict")]
    seeds = list(source.parent.glob("corpus/" + source.stem))
    with tempfile.TemporaryDirectory() as scratch:
        corpus = CHECKOUT / f"{program}.corpus" if seconds else Path(scratch)
        corpus.mkdir(exist_ok=True)
        status, output = capture(name, [program, *options, corpus, *seeds], seconds + 1800)
    return [tap.by_status(name, status, "\n".join(output.splitlines()[-80:]))]


def _lint() -> list[Result]:
    return [tap.by_status("lint", *capture("lint", [TESTS / "lint/run"]))]


def quick_tasks() -> Iterator[Task]:
    """Those that need only a build for the host."""
    for source in sorted(TESTS.glob("unit/*.c")):
        yield Task(f"unit/{source.stem}", partial(_unit, source))
    for source in sorted(TESTS.glob("host/test_*.py")):
        if source.stem not in SLOW:
            yield Task(f"host/{source.stem}", partial(_command_line, source))


def slow_tasks(fuzz_seconds: int) -> Iterator[Task]:
    yield Task("lint", _lint)
    for name in SLOW:
        yield Task(f"host/{name}", partial(_command_line, TESTS / f"host/{name}.py"))
    for source in sorted(TESTS.glob("unit/*.c")):
        if "\n// also: arm64\n" in source.read_text():
            yield Task(f"unit/{source.stem} on arm64", partial(_unit_on_arm64, source))
    for source in sorted(TESTS.glob("fuzz/*.c")):
        yield Task(f"fuzz/{source.stem}", partial(_fuzz, source, fuzz_seconds))
