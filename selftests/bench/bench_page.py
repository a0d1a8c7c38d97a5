#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""usage: bench_page.py [WORD...]

Write the page for 10 million samples, time it in headless Chromium, and check its figures against
a report's. Words choose among the files by their names. Those take 7 GB in build/bench.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from bench.bench_reports import FOLDER, OUTPUT, PMUX, recording, run, verdict  # noqa: E402
from host.synthetic.browser import Browser  # noqa: E402

PAGE = FOLDER / "page.html"
FILES = "LLVM 10M", "LLVM chains 10M", "LLVM top-down 10M"
MOST_MEGABYTES, MOST_OPENING, MOST_SELECTING = 10, 2, 0.2
MOST_ERROR = 0.5  # of an estimated share, in points
ROUNDS = 3
# Each selection follows the one before. The last is the one whose figures are checked.
SELECTIONS = ("{ from: 10, to: 40 }", "{ who: document.querySelectorAll('option')[2].value }",
              "{ from: 0, to: 0 }", "{ who: '' }", "{ from: 1, to: 60 }")
SHARES = """[...document.querySelectorAll('#functions .acts')].map(
    row => [row.querySelector('.name').textContent, parseFloat(row.cells[0].textContent)])"""


def cpu_seconds(browser: Browser) -> float:
    """Of the page's own thread."""
    metrics = browser.call("Performance.getMetrics")["metrics"]
    return next(float(each["value"]) for each in metrics if each["name"] == "ThreadTime")


def timed(browser: Browser, action: Callable[[], object]) -> tuple[float, float]:
    """Until the result has been painted: seconds on the clock, and of the CPU."""
    now = "(performance.timeOrigin + performance.now()) / 1000"
    cpu, start = cpu_seconds(browser), browser.ask(now)
    action()
    browser.settle()
    return browser.ask(now) - start, cpu_seconds(browser) - cpu


def error(browser: Browser, path: Path, options: str) -> float:
    """How far, at most, the shares of the first hot spots are from those of a report."""
    run(PMUX, f"report --json --sort sym --no-children --rows 100 {options}", path)
    shares = {row["sym"]: row["percent"]
              for row in json.loads(OUTPUT.read_text())["events"][0]["rows"]}
    return float(max(abs(share - shares[name]) for name, share in browser.ask(SHARES)))


def measure(browser: Browser, name: str) -> bool:
    """Whether the figures agree."""
    path, empty = recording(name), FOLDER / "empty.html"
    cost = run(PMUX, f"report --html {PAGE}", path)
    megabytes = PAGE.stat().st_size / 1e6
    empty.write_text("<!DOCTYPE html>")
    openings, selections = [], []
    for _ in range(ROUNDS):
        browser.open(empty)
        openings.append(timed(browser, lambda: browser.open(PAGE)))
        selections.append([timed(browser, lambda: browser.ask(f"setState({each})"))
                           for each in SELECTIONS])
    opening, selecting = min(openings), max(map(min, zip(*selections)))
    command = browser.ask("document.querySelector('#selection code').textContent")
    estimated = error(browser, path, command[command.index("--time"):])
    browser.ask("setState({ from: 0, to: 0 })")
    whole = error(browser, path, "")
    met = megabytes < MOST_MEGABYTES and opening[0] < MOST_OPENING and selecting[0] < MOST_SELECTING
    print(f"{name:18} {cost.seconds:8.1f} {cost.megabytes:5.0f} {megabytes:8.1f} "
          f"{opening[0]:8.2f} {opening[1]:5.2f} {selecting[0]:10.3f} {selecting[1]:5.3f} "
          f"{estimated:6.2f}{verdict(met)}", flush=True)
    if whole > 0.0051 or estimated > MOST_ERROR:
        print(f"  the shares differ: by {whole:.2f} in the whole, {estimated:.2f} in a selection")
        return False
    return True


def main() -> int:
    FOLDER.mkdir(exist_ok=True)
    print(f"{len(os.sched_getaffinity(0))} CPUs, at a load of {os.getloadavg()[0]:.1f}")
    print(f"{'File':18} Write, s    MB Page, MB  Open, s   CPU  Select, s   CPU  Error")
    print(f"{'Goal':33} {MOST_MEGABYTES:8.1f} {MOST_OPENING:8.2f} {MOST_SELECTING:16.3f}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(Path(profile))
        browser.resize(1400, 900)
        browser.call("Performance.enable")
        agreed = [measure(browser, name) for name in FILES
                  if all(word in name for word in sys.argv[1:])]
        browser.close()
    return not all(agreed)


if __name__ == "__main__":
    sys.exit(main())
