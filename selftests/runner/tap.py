# SPDX-License-Identifier: GPL-2.0-only
"""Results, read from a program's TAP output."""

import re
from dataclasses import dataclass
from enum import Enum

RESULT = re.compile(r"(not )?ok\b *\d* *(?:- )?(.*?)(?: *# *(SKIP|XFAIL)\b *(.*))?", re.IGNORECASE)
PLAN = re.compile(r"1\.\.(\d+)(?: *# *SKIP\b *(.*))?", re.IGNORECASE)
KSFT_SKIP = 4


class Outcome(Enum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Result:
    name: str
    outcome: Outcome
    detail: str = ""    # a failure's output, or a skip's reason


def by_status(name: str, status: int, output: str) -> Result:
    """The result of a program that is one test."""
    return Result(name, Outcome.FAILED, output) if status else Result(name, Outcome.PASSED)


def parse(program: str, output: str, status: int) -> list[Result]:
    """A program that ends badly, or does not run the tests that it planned, has failed too."""
    results: list[Result] = []
    pending: list[str] = []
    planned = None
    for line in output.splitlines():
        if plan := PLAN.fullmatch(line):
            planned = int(plan[1])
            if planned == 0 and plan[2] is not None and status in (0, KSFT_SKIP):
                return [Result(program, Outcome.SKIPPED, plan[2])]
        elif test := RESULT.fullmatch(line):
            name = f"{program}: {test[2]}"
            if (test[3] or "").upper() == "SKIP" and not test[1]:
                results.append(Result(name, Outcome.SKIPPED, test[4]))
            else:
                results.append(by_status(name, bool(test[1]), "\n".join(pending)))
            pending = []
        else:
            pending.append(line)

    failed = any(result.outcome is Outcome.FAILED for result in results)
    if not results or planned != len(results):
        problem = f"planned {planned or 'no'} tests and ran {len(results)}"
    elif status not in (0, KSFT_SKIP) and not failed:
        problem = f"ended with status {status}"
    else:
        return results
    return [*results, Result(program, Outcome.FAILED, "\n".join((*pending, problem)))]
