# SPDX-License-Identifier: GPL-2.0-only
"""Running pmux on a recording, in a test."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from .perfdata import Recording

SAMPLES = Path(os.environ["PMUX_SAMPLES"])
needs_samples = unittest.skipUnless(SAMPLES.is_dir(), "[samples] see Documentation/lab.md")
Input = Recording | bytes | Path


class Case(unittest.TestCase):
    """Each class has a folder, which is also the home and the working directory of pmux."""

    folder: Path
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def save(self, recording: Input) -> Path:
        if isinstance(recording, Path):
            return recording
        path = self.folder / "test.data"
        path.write_bytes(recording if isinstance(recording, bytes) else recording.file())
        return path

    def run_pmux(self, command: str, recording: Input, *more: str | Path, status: int = 0) -> str:
        """Standard output. Standard error is left in self.said."""
        done = subprocess.run([os.environ["PMUX"], *command.split(), "-i", self.save(recording),
                               *more], capture_output=True, text=True, cwd=self.folder,
                              env=os.environ | {"HOME": str(self.folder)})
        self.said = done.stderr
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout

    def perf(self, command: str, recording: Input, *more: str | Path) -> str:
        """perf's standard output."""
        return subprocess.run(["perf", command, "-f", "-i", self.save(recording), *more],
                              capture_output=True, text=True, errors="replace", check=True,
                              env=os.environ | {"HOME": str(self.folder)}).stdout

    def refusal(self, command: str, recording: Input, *more: str | Path, status: int = 1) -> str:
        self.assertEqual(self.run_pmux(command, recording, *more, status=status), "")
        return self.said

    def answer(self, command: str, recording: Input, *more: str | Path) -> Any:
        return json.loads(self.run_pmux(command, recording, "--json", *more))

    def samples(self, recording: Input, *more: str | Path) -> list[Any]:
        return [json.loads(line)
                for line in self.run_pmux("script --json", recording, *more).splitlines()]

    def rows(self, command: str, recording: Input, *more: str | Path) -> list[Any]:
        (event,) = self.answer(command, recording, *more)["events"]
        return list(event["rows"])

    def by(self, keys: str, recording: Input, *more: str | Path, command: str = "report",
           value: str = "samples") -> dict[Any, Any]:
        """A report's rows, from one key or a tuple of several to one figure."""
        found = {}
        for row in self.rows(command, recording, "--sort", keys, *more):
            key = tuple(row.get(name) for name in keys.split(","))
            key = key if len(key) > 1 else key[0]
            self.assertNotIn(key, found)
            found[key] = row.get(value)
        return found

    def quality(self, recording: Input, *more: str | Path) -> Any:
        return self.answer("report", recording, *more)["quality"]
