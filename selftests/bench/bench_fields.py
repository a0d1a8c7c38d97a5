#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""usage: bench_fields.py

Record SQLite in the lab, and count how many of its sampled loads and stores get a name.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from vm.lab.parts import LAB, part  # noqa: E402

FOLDER = Path(os.environ["PMUX"]).parent / "bench/fields"
PROGRAM = "sqlite3"
GOAL_PERCENT = 85
IN_GUEST = (f"insmod /armpmu_x.ko && pmux mem record -q --all-user --period 1024 -- "
            f"./{PROGRAM} <fields.sql >answers && "
            f"pmux mem report --json --rows 0 --sort dso,type,field -o report.json")
MEMBER, OTHER, TABLE = NAMED = ("A member of a struct", "Another type, such as char or a union",
                                "A jump table, or the GOT")
UNKNOWN, SPILL = "Unknown, or no one member", "Spills"
UNTYPED = {"[spill]": SPILL, "[jump table]": TABLE, "[got]": TABLE}


def report() -> str:
    FOLDER.mkdir(parents=True, exist_ok=True)
    shutil.copy(part("sqlite") / PROGRAM, FOLDER)
    shutil.copy(Path(__file__).with_name("fields.sql"), FOLDER)
    subprocess.run([LAB / "run", "--timeout", "1800", "--dir", FOLDER, "--", IN_GUEST], check=True)
    return (FOLDER / "report.json").read_text()


def outcome(type_name: str, field: str | None) -> str:
    if "[unknown]" in (type_name, field):
        return UNKNOWN
    return MEMBER if type_name.startswith("struct ") and field else UNTYPED.get(type_name, OTHER)


def named_percent(samples: Counter[str]) -> float:
    return 100 * sum(samples[each] for each in NAMED) / (samples.total() - samples[SPILL])


def main() -> int:
    own: Counter[str] = Counter()
    whole: Counter[str] = Counter()
    for row in json.loads(report())["events"][0]["rows"]:
        for samples in (own, whole) if row["dso"] == PROGRAM else (whole,):
            samples[outcome(row["type"], row.get("field"))] += row["samples"]
    print(f"{'Sampled loads and stores':48} {'SQLite':>10} {'with libc':>10} goal")
    for name in *NAMED, UNKNOWN, SPILL:
        print(f"{name:48} {own[name]:10,} {whole[name]:10,}")
    missed = named_percent(own) < GOAL_PERCENT
    print(f"{'Named, of those that are not spills':48} {named_percent(own):9.1f}% "
          f"{named_percent(whole):9.1f}% {GOAL_PERCENT:3}%{' MISSED' * missed}")
    return missed


if __name__ == "__main__":
    sys.exit(main())
