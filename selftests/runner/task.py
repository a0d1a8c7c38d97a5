# SPDX-License-Identifier: GPL-2.0-only
"""Pieces of work that run side by side, and the tally of their results."""

import os
import re
import subprocess
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from vm.lab.parts import CHECKOUT, LabError

from .tap import Outcome, Result

LOGS = CHECKOUT / "build/logs"


@dataclass(frozen=True)
class Task:
    name: str
    run: Callable[[], list[Result]]


def log_path(name: str) -> Path:
    LOGS.mkdir(parents=True, exist_ok=True)
    return LOGS / (re.sub(r"[^\w.]+", "-", name).strip("-") + ".log")


def capture(name: str, command: Sequence[str | Path], timeout: float = 1800) -> tuple[int, str]:
    """Run a command in the checkout. Its output is kept in the log of this name too."""
    path = log_path(name)
    with open(path, "w") as log:
        try:
            status = subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, stdout=log,
                                    stderr=subprocess.STDOUT, timeout=timeout).returncode
        except subprocess.TimeoutExpired:
            status = 124
            print(f"no end after {timeout:g} s", file=log)
    return status, path.read_text(errors="replace")


def _timed(task: Task) -> tuple[list[Result], float]:
    start = time.monotonic()
    try:
        results = task.run()
    except (LabError, OSError) as error:
        results = [Result(task.name, Outcome.FAILED, str(error))]
    return results, time.monotonic() - start


def _summary(results: list[Result]) -> str:
    counts = Counter(result.outcome for result in results)
    return ", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome)


def run_all(tasks: list[Task], jobs: int) -> bool:
    """Run the tasks, in this order as cores come free. True if some test passed and none failed."""
    everything: list[Result] = []
    pool = ThreadPoolExecutor(jobs or os.cpu_count())
    try:
        futures = {pool.submit(_timed, task): task for task in tasks}
        for number, future in enumerate(as_completed(futures), 1):
            results, seconds = future.result()
            print(f"[{number}/{len(tasks)}] {futures[future].name} "
                  f"({_summary(results)}; {seconds:.0f} s)")
            for result in results:
                if result.outcome is not Outcome.PASSED:
                    print(f"  {result.outcome.name} {result.name}")
                    print(textwrap.indent(result.detail.rstrip(), "      "))
            everything += results
    finally:
        pool.shutdown(cancel_futures=True)

    failures = [result for result in everything if result.outcome is Outcome.FAILED]
    print(f"\nThe logs are in {LOGS.relative_to(CHECKOUT)}.")
    for result in failures:
        print("FAILED", result.name)
    print(_summary(everything))
    return not failures and any(result.outcome is Outcome.PASSED for result in everything)
