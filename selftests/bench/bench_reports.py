#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""usage: bench_reports.py [WORD...]

Time reports beside perf's, on the same files, and check that the answers agree. Words choose among
the races by their titles. The files are made once, in build/bench, and take 18 GB.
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
from bench.recordings import (RECORDS, SITES, Build, Chains,  # noqa: E402
                              Server, Stacks, TopDown, missing_program, real_program)
from host.synthetic.program import WORKLOADS  # noqa: E402

PMUX, PERF = os.environ["PMUX"], os.environ["PERF"]
FOLDER = Path(PMUX).parent / "bench"
OUTPUT = FOLDER / "output"
MOST_MEGABYTES, MOST_GROWTH = 100, 12  # the first, if only the records grow
MOST_PAGE_SECONDS, MOST_BUILD_MEGABYTES = 10, 200
PERF_SECONDS = 20  # that a race lasts, at least
RECORDINGS: dict[str, Callable[[], Server | Chains | Build | Stacks]] = {
    "N1": lambda: Server(missing_program()),
    "N1 x10": lambda: Server(missing_program(), repeats=10),
    "N1 x10 sites": lambda: Server(missing_program(10 * SITES), records=10 * RECORDS),
    "12 CPUs": lambda: Server(missing_program(120_000), cpus=12),
    "mixed lengths": lambda: Server(missing_program(), padded=False),
    "256 CPUs": lambda: Server(missing_program(), cpus=256, programs=4, processes=1024, chunk=2048),
    "LLVM": lambda: Server(real_program()),
    "LLVM chains": lambda: Chains(real_program()),
    "LLVM x10 sites": lambda: Server(real_program(10 * SITES), records=10 * RECORDS),
    "LLVM chains x10 sites": lambda: Chains(real_program(10 * SITES), samples=10_000_000),
    "LLVM 10M": lambda: Server(real_program(), cpus=64, records=2_000_000, repeats=5, chunk=2048),
    "LLVM chains 10M": lambda: Chains(real_program(), samples=10_000_000, threads=64),
    "LLVM top-down 10M": lambda: TopDown(real_program(), samples=10_000_000, threads=64),
    "400,000 processes": Build,
    "C++ stacks": lambda: Stacks(Path(__file__).with_name("requests.cc"), ["5000000"]),
    "loop stacks": lambda: Stacks(WORKLOADS / "stacks.cc", ["40000", "shares"]),
}


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float


def recording(name: str) -> Path:
    path = FOLDER / (name.replace(" ", "-") + ".data")
    if not path.exists():
        RECORDINGS[name]().write(OUTPUT)
        OUTPUT.rename(path)
    return path


def run(program: str, words: str, path: Path, keep: bool = True) -> Cost:
    """Standard output is kept in OUTPUT. A child of ours would start with our own peak memory."""
    usage = FOLDER / "usage"
    OUTPUT.unlink(missing_ok=True)
    with open(OUTPUT if keep else os.devnull, "wb") as out:
        start = time.perf_counter()
        subprocess.run(["time", "-f%M %U %S", "-o", usage, program, *words.split(), "-i", path],
                       stdout=out, stderr=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
    kilobytes, user, system = map(float, usage.read_text().split())
    return Cost(seconds, kilobytes / 1000, user + system)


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
              numbers(r"% +(\d+) +(?:Local RAM|L1)"), 70)
PLACES = Work("report --sort pc", COUNTS, "report --stdio --itrace=i1i --sort sym -n", COUNTS, 70)
SYMBOLS = Work("report --sort sym", COUNTS, PLACES.theirs, COUNTS, 50)
SHARING = Work("c2c", numbers(r"\b(\d+) (?:loads and|stores;)"),
               "c2c report --stdio", numbers(r"^ *(?:Load|Store) Operations +: +(\d+)"), 10)
SCRIPT = Work("script", lines, "script --itrace=i1i -F +addr,+data_src,+phys_addr", lines, 25)
CHAINS = Work("report -g", SELF_COUNTS, "report --stdio -n", SELF_COUNTS, 100)
TOTALS = numbers(r"^ *(\d+)\.\d+% +[\d.]+% +\d+ .*"
                 r"shop::(?:parse|format|Page::render|order|spin)\b")
STACKS = Work("report -g --children", TOTALS, "report --stdio -n", TOTALS, 20)
RACES = [*((work, name) for work in (MEMORY, PLACES)
           for name in ("N1", "12 CPUs", "mixed lengths", "256 CPUs")),
         (SYMBOLS, "LLVM"), (SHARING, "N1"), (SCRIPT, "LLVM"), (CHAINS, "LLVM chains"),
         (STACKS, "C++ stacks"), (STACKS, "loop stacks")]
PAGE = f"report --html {FOLDER / 'page.html'}"
# A report, a file, and the ending of the name of the file that is ten times as large.
SCALES = [*((work.ours, "N1", "x10") for work in (MEMORY, PLACES)),
          *((words, "N1", "x10 sites") for words in (MEMORY.ours, PLACES.ours, SHARING.ours, PAGE)),
          *((work.ours, "LLVM", "x10 sites") for work in (SYMBOLS, SCRIPT)),
          (CHAINS.ours, "LLVM chains", "x10 sites")]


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
    print(f"{work.ours:26} {name:21} {ours.seconds:7.3f} {ours.megabytes:5.0f} "
          f"{theirs.seconds:7.2f} {theirs.megabytes:5.0f} {ratio:6.1f} {work.goal:5}"
          f"{verdict(ratio >= work.goal)}", flush=True)
    if not our_answer or our_answer != their_answer:
        print(f"  the answers differ: pmux has {our_answer}, and perf {their_answer}")
        return False
    return True


def show_alone(words: str, name: str, cost: Cost, remark: str, met: bool) -> None:
    print(f"{words.partition(' /')[0]:26} {name:21} {cost.seconds:7.3f} {cost.megabytes:5.0f}   "
          f"{remark}{verdict(met)}", flush=True)


def scale(words: str, name: str, ending: str) -> None:
    paths = recording(name), recording(f"{name} {ending}")
    # In turns, as in a race.
    turns = [[run(PMUX, words, path, keep=False) for path in paths] for _ in range(5)]
    small, large = map(min, zip(*turns))
    growth = large.seconds / small.seconds
    remark, met = f"{growth:.1f} times as long (at most {MOST_GROWTH})", growth <= MOST_GROWTH
    if ending == "x10":
        remark += f", in at most {MOST_MEGABYTES} MB"
        met &= large.megabytes <= MOST_MEGABYTES
    if words == PAGE:
        remark += f"; {large.cpu_seconds:.1f} s of CPU (at most {MOST_PAGE_SECONDS})"
        met &= large.cpu_seconds <= MOST_PAGE_SECONDS
    show_alone(words, f"{name} {ending}", large, remark, met)


def is_chosen(words: str, name: str) -> bool:
    return all(word in f"{words} {name}" for word in sys.argv[1:])


def main() -> int:
    FOLDER.mkdir(exist_ok=True)
    version = subprocess.check_output([PERF, "--version"], text=True).strip()
    print(f"{version}; {len(os.sched_getaffinity(0))} CPUs, at a load of {os.getloadavg()[0]:.1f}")
    print(f"{'':26} {'File':21} {'pmux, s':>7} {'MB':>5} {'perf, s':>7} {'MB':>5}  Ratio  Goal")
    agreed = [race(work, name) for work, name in RACES if is_chosen(work.ours, name)]
    for words, name, ending in SCALES:
        if is_chosen(words, f"{name} {ending}"):
            scale(words, name, ending)
    if is_chosen("report", name := "400,000 processes"):
        cost = best(PMUX, "report", recording(name), 3)
        show_alone("report", name, cost, f"in at most {MOST_BUILD_MEGABYTES} MB",
                   cost.megabytes <= MOST_BUILD_MEGABYTES)
    return not all(agreed)


if __name__ == "__main__":
    sys.exit(main())
