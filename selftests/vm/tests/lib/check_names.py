# SPDX-License-Identifier: GPL-2.0-only
"""usage: check_names.py EVENTS_C TELEMETRY

Hold the names that pmux discover inferred on the model's unknown core against the model's source.
Fail if any is wrong, or else print how many there are.
"""

import json
import re
import sys
from pathlib import Path

ROW = re.compile(r"^\t\{ 0x(\w+)(?:, ([\w |]+))?(?:, \{ (.*) \})? \},\s*(?:/\* (\w+) \*/)?$", re.M)
# No workload holds these.
UNSEEN = {"T_ATOMIC", "T_ERET", "T_SYSTEM"}


def main(source: str, inferred: dict[str, dict[str, str]]) -> None:
    macros = dict(re.findall(r"^#define (\w+)\t+(.*)", source.replace("\\\n", ""), re.M))

    def tallies(words: str) -> set[str]:
        return {tally for word in re.findall(r"\w+", words)
                for tally in (tallies(macros[word]) if word in macros else [word])} - UNSEEN

    def meaning(row: tuple[str, ...]) -> tuple[set[str], bool]:
        return tallies(row[2]), "PER_SLOT" in row[1]

    rows = ROW.findall(source.partition("bad_events[]")[0])
    moved = [row for row in rows if not re.search("SPE|STAYS", row[1])]
    counted = {int(row[0], 16): row for row in rows}
    for index, row in enumerate(moved):
        counted[int(row[0], 16)] = moved[(index + int(macros["SHUFFLE"])) % len(moved)]

    right = 0
    for row in rows:
        entry = inferred.get(row[3].lower())
        if entry and "unsupported" not in entry:
            found = counted[int(entry["code"], 16)]
            if meaning(found) != meaning(row):
                sys.exit(f"{row[3]} was given {entry['code']}, which counts {found[3]}")
            right += 1
    print(right)


main(Path(sys.argv[1]).read_text(), json.loads(Path(sys.argv[2]).read_text())["events"])
