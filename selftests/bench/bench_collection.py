#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""usage: bench_collection.py [WORK...]

Count the guest instructions that collecting costs, beside the cheapest of the lab's perfs, and
check that the answers agree.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

RUN = Path(__file__).resolve().parents[1] / "vm/run"
TOLERANCE = 0.03
TOPDOWN_GOAL = 2  # percent; perf has nothing to compare with


@dataclass(frozen=True)
class Work:
    title: str
    direct_goal: float | None = None
    leased_goal: float | None = None


@dataclass(frozen=True, order=True)
class Figure:
    instructions: int
    answer: float
    tool: str


WORKS = {
    "sample": Work("One PMU sample", 0.35, 0.7),
    "compressed": Work("The same, with -z"),
    "switch": Work("One switch, four events", 0.5, 0.75),
    "stranger": Work("The same, with a stranger"),
    "spe": Work("One MiB of SPE, to memory", 1, 1),
    "spe_to_disk": Work("One MiB of SPE, to a disk", 0.3, 0.3),
    "start_stat": Work("stat true", 0.25, 0.25),
    "start_record": Work("record true", 0.25, 0.25),
}


def measure(options: list[str], works: list[str]) -> dict[str, list[Figure]]:
    """For each work, pmux's figure and then those of the perfs."""
    line = '"$PMUX_CHECKOUT/selftests/vm/guest/collection-costs" ' + " ".join(works)
    output = subprocess.check_output(
        [RUN, "--icount", "--smp", "1", "--ext4", "--timeout", "3600", *options, "--", line],
        text=True)
    figures: dict[str, list[Figure]] = {}
    for tool, work, instructions, answer in map(str.split, output.splitlines()):
        figures.setdefault(work, []).append(Figure(int(instructions), float(answer), tool))
    return figures


def compare(ours: Figure, perf: Figure, goal: float | None) -> str:
    ratio = ours.instructions / perf.instructions
    verdict = "MISSED" if goal and ratio > goal else ""
    return f"{ours.instructions:12,} {ratio:5.2f} {goal or '':>4} {verdict:6}"


def print_topdown(direct: Figure, leased: Figure) -> bool:
    """Returns whether both found the workload's IPC, which is 1."""
    costs = [figure.instructions / 100 for figure in (direct, leased)]
    print(f"record --topdown adds {costs[0]:.2f}% (direct) and {costs[1]:.2f}% (leased); the goal "
          f"is under {TOPDOWN_GOAL}%.", "MISSED" if max(costs) >= TOPDOWN_GOAL else "")
    if all(abs(figure.answer - 1) <= TOLERANCE for figure in (direct, leased)):
        return True
    print(f"  the IPC is 1, but pmux has {direct.answer} and {leased.answer}")
    return False


def main() -> int:
    works = sys.argv[1:] or [*WORKS, "topdown"]
    with ThreadPoolExecutor() as pool:
        direct, leased = pool.map(measure, (["--direct"], []), (works, works))
    print(f"{'Guest instructions':26} {'perf':>24} {'direct':>12} ratio goal {'':6} "
          f"{'leased':>12} ratio goal")
    agreed = True
    for name in filter(WORKS.get, works):
        work, perf = WORKS[name], min(leased[name][1:])
        print(f"{work.title:26} {perf.tool:11} {perf.instructions:12,}",
              compare(direct[name][0], perf, work.direct_goal),
              compare(leased[name][0], perf, work.leased_goal))
        for ours in direct[name][0], leased[name][0]:
            if abs(ours.answer - perf.answer) > TOLERANCE * perf.answer:
                print(f"  the answers differ: pmux has {ours.answer}, and perf {perf.answer}")
                agreed = False
    if "topdown" in works:
        agreed &= print_topdown(direct["topdown"][0], leased["topdown"][0])
    print(f"Loaded with no session, a switch costs {direct['idle'][0].instructions} more "
          f"(direct) and {leased['idle'][0].instructions} more (leased).")
    return not agreed


if __name__ == "__main__":
    sys.exit(main())
