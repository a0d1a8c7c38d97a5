# SPDX-License-Identifier: GPL-2.0-only
"""usage: unittest_tap.py FILE

Run a file of Python unit tests, and print TAP.
"""

import sys
import unittest
from pathlib import Path


class Recorder(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.passed: list[unittest.TestCase] = []

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passed.append(test)


def main() -> int:
    path = Path(sys.argv[1])
    result = Recorder()
    unittest.defaultTestLoader.discover(str(path.parent), path.name).run(result)

    lines = [f"ok - {test.id()}" for test in result.passed]
    lines += [f"ok - {test.id()} # SKIP {reason}" for test, reason in result.skipped]
    for test, trace in result.failures + result.errors:
        comments = "".join(f"# {line}\n" for line in trace.splitlines())
        lines.append(f"{comments}not ok - {test.id()}")
    print(f"\n1..{len(lines)}", *lines, sep="\n")
    return not result.wasSuccessful()


if __name__ == "__main__":
    sys.exit(main())
