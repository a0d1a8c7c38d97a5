#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""usage: bench_reports.py [WORD...]

Time reports beside perf's, on the same files, and check that the answers agree. Words choose among
the races by their titles. The files are made once, in build/bench, and take 4 GB.
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from bench.recordings import (Chains, Server, Stacks, TopDown, missing_program,  # noqa: E402
                              real_program)
from host.synthetic.program import WORKLOADS  # noqa: E402

PMUX, PERF = os.environ["PMUX"], os.environ["PERF"]
FOLDER = Path(PMUX).parent / "bench"
OUTPUT = FOLDER / "output"
MOST_MEGABYTES, MOST_GROWTH = 100, 11
PERF_SECONDS = 20  # that a race lasts, at least
RECORDINGS: dict[str, Callable[[], Server | Chains | Stacks]] = {
    "N1": lambda: Server(missing_program()),
    "N1 x10": lambda: Server(missing_program(), repeats=10),
    "mixed lengths": lambda: Server(missing_program(), padded=False),
    "256 CPUs": lambda: Server(missing_program(), cpus=256, programs=4, processes=1024, chunk=2048),
    "LLVM": lambda: Server(real_program()),
    "LLVM chains": lambda: Chains(real_program()),
    "LLVM 10M": lambda: Server(real_program(), cpus=64, records=2_000_000, repeats=5, chunk=2048),
    "LLVM chains 10M": lambda: Chains(real_program(), samples=10_000_000, threads=64),
    "LLVM top-down 10M": lambda: TopDown(real_program(), samples=10_000_000, threads=64),
    "C++ stacks": lambda: Stacks(Path(__file__).with_name("requests.cc"), ["5000000"]),
    "loop stacks": lambda: Stacks(WORKLOADS / "stacks.cc", ["40000", "shares"]),
}


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def recording(name: str) -> Path:
    path = FOLDER / (name.replace(" ", "-") + ".data")
    if not path.exists():
        RECORDINGS[name]().write(OUTPUT)
        OUTPUT.rename(path)
    return path


def run(program: str, words: str, path: Path) -> Cost:
    """Standard output is left in OUTPUT. A child of ours would start with our own peak memory."""
    peak = FOLDER / "peak"
    OUTPUT.unlink(missing_ok=True)
    with open(OUTPUT, "wb") as out:
        start = time.perf_counter()
        subprocess.run(["time", "-f%M", "-o", peak, program, *words.split(), "-i", path],
                       stdout=out, stderr=subprocess.DEVNULL, check=True)
        return Cost(time.perf_counter() - start, int(peak.read_text()) / 1000)


def best(program: str, words: str, path: Path, runs: int) -> Cost:
    return min(run(program, words, path) for _ in range(runs))


def numbers(pattern: str, most: int = 10) -> Callable[[], Sequence[int]]:
    """The greatest numbers that the pattern's group finds in the output."""
    def find() -> Sequence[int]:
        found = re.findall(pattern, OUTPUT.read_text(errors="replace"), re.M)
        return sorted(map(int, found), reverse=True)[:most]
    return find


def lines() -> Sequence[int]:
    with open(OUTPUT, "rb") as file:
        return [sum(1 for _ in file)]


@dataclass(frozen=True)
class Work:
    ours: str
    our_answer: Callable[[], Sequence[int]]
    theirs: str
    their_answer: Callable[[], Sequence[int]]
    goal: int


COUNTS, SELF_COUNTS = numbers(r"^ *[\d.]+% +(\d+) "), numbers(r"^ *[\d.]+% +[\d.]+% +(\d+) ")
# Of the rows, these two mean the same to both.
MEMORY = Work("mem report --sort hw_dsrc", numbers(r"^ *[\d.]+% +(\d+) .* (?:DRAM|L1.*)$"),
              "report --stdio --itrace=M --mem-mode --sort mem -n",
              numbers(r"% +(\d+) +(?:Local RAM|L1)"), 50)
PLACES = Work("report --sort pc", COUNTS, "report --stdio --itrace=i1i --sort sym -n", COUNTS, 40)
SYMBOLS = Work("report --sort sym", COUNTS, PLACES.theirs, COUNTS, 10)
SHARING = Work("c2c", numbers(r"\b(\d+) (?:loads and|stores;)"),
               "c2c report --stdio", numbers(r"^ *(?:Load|Store) Operations +: +(\d+)"), 10)
SCRIPT = Work("script", lines, "script --itrace=i1i -F +addr,+data_src,+phys_addr", lines, 10)
CHAINS = Work("report -g", SELF_COUNTS, "report --stdio -n", SELF_COUNTS, 10)
TOTALS = numbers(r"^ *(\d+)\.\d+% +[\d.]+% +\d+ .*"
                 r"shop::(?:parse|format|Page::render|order|spin)\b")
STACKS = Work("report -g --children", TOTALS, "report --stdio -n", TOTALS, 20)
RACES = [*((work, name) for work in (MEMORY, PLACES)
           for name in ("N1", "mixed lengths", "256 CPUs")),
         (SYMBOLS, "LLVM"), (SHARING, "N1"), (SCRIPT, "LLVM"), (CHAINS, "LLVM chains"),
         (STACKS, "C++ stacks"), (STACKS, "loop stacks")]


def verdict(met: bool) -> str:
    return "" if met else "  MISSED"


def race(work: Work, name: str) -> bool:
    """Whether the answers agree."""
    path = recording(name)
    our_costs: list[Cost] = []
    their_costs: list[Cost] = []
    # In turns, because a shared host's speed drifts.
    while sum(cost.seconds for cost in their_costs) < PERF_SECONDS:
        our_costs.append(best(PMUX, work.ours, path, 5))
        our_answer = work.our_answer()
        their_costs.append(run(PERF, work.theirs, path))
        their_answer = work.their_answer()
    ours, theirs = min(our_costs), min(their_costs)
    ratio = theirs.seconds / ours.seconds
    print(f"{work.ours:26} {name:14} {ours.seconds:7.3f} {ours.megabytes:5.0f} "
          f"{theirs.seconds:7.2f} {theirs.megabytes:5.0f} {ratio:6.1f} {work.goal:5}"
          f"{verdict(ratio >= work.goal)}", flush=True)
    if not our_answer or our_answer != their_answer:
        print(f"  the answers differ: pmux has {our_answer}, and perf {their_answer}")
        return False
    return True


def scale(work: Work) -> None:
    small, large = (best(PMUX, work.ours, recording(name), 9) for name in ("N1", "N1 x10"))
    growth = large.seconds / small.seconds
    print(f"{work.ours:26} {'N1 x10':14} {large.seconds:7.3f} {large.megabytes:5.0f}   "
          f"{growth:.1f} times as long (at most {MOST_GROWTH}, in {MOST_MEGABYTES} MB)"
          f"{verdict(growth <= MOST_GROWTH and large.megabytes < MOST_MEGABYTES)}", flush=True)


def is_chosen(work: Work, name: str) -> bool:
    return all(word in f"{work.ours} {name}" for word in sys.argv[1:])


def main() -> int:
    FOLDER.mkdir(exist_ok=True)
    version = subprocess.check_output([PERF, "--version"], text=True).strip()
    print(f"{version}; {len(os.sched_getaffinity(0))} CPUs, at a load of {os.getloadavg()[0]:.1f}")
    print(f"{'':26} {'File':14} {'pmux, s':>7} {'MB':>5} {'perf, s':>7} {'MB':>5}  Ratio  Goal")
    agreed = [race(*each) for each in RACES if is_chosen(*each)]
    for work in MEMORY, PLACES:
        if is_chosen(work, "N1 x10"):
            scale(work)
    return not all(agreed)


if __name__ == "__main__":
    sys.exit(main())
