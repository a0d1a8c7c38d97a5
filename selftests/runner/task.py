# SPDX-License-Identifier: GPL-2.0-only
"""Pieces of work that run side by side, and the tally of their results."""

import re
import subprocess
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from vm.lab.parts import CHECKOUT, LabError

from .tap import Outcome, Result

LOGS = CHECKOUT / "build/logs"


@dataclass(frozen=True)
class Task:
    name: str
    run: Callable[[], list[Result]]
    cores: int = 1      # how many jobs it counts for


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


def _finished(tasks: list[Task], jobs: int) -> Iterator[tuple[Task, list[Result], float]]:
    """Start the tasks in this order as cores come free, and yield each as it ends."""
    waiting = list(tasks)
    running: dict[Future[tuple[list[Result], float]], Task] = {}
    with ThreadPoolExecutor(jobs) as pool:
        while waiting or running:
            free = jobs - sum(task.cores for task in running.values())
            if waiting and min(waiting[0].cores, jobs) <= free:
                running[pool.submit(_timed, waiting[0])] = waiting[0]
                del waiting[0]
                continue
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), *future.result()


def _print_all_but_passes(results: list[Result]) -> None:
    for result in results:
        if result.outcome is not Outcome.PASSED:
            print(f"  {result.outcome.name} {result.name}")
            print(textwrap.indent(result.detail.rstrip(), "      "))


def run_all(tasks: list[Task], left_out: list[Result], jobs: int) -> bool:
    """True if some test passed and none failed."""
    everything = list(left_out)
    for number, (task, results, seconds) in enumerate(_finished(tasks, jobs), 1):
        print(f"[{number}/{len(tasks)}] {task.name} ({_summary(results)}; {seconds:.0f} s)")
        _print_all_but_passes(results)
        everything += results
    if left_out:
        print("Left out:")
        _print_all_but_passes(left_out)

    failures = [result for result in everything if result.outcome is Outcome.FAILED]
    print(f"\nThe logs are in {LOGS.relative_to(CHECKOUT)}.")
    for result in failures:
        print("FAILED", result.name)
    print(_summary(everything))
    return not failures and any(result.outcome is Outcome.PASSED for result in everything)
