# SPDX-License-Identifier: GPL-2.0-only
"""Real arm64 programs for recordings to point into. Their addresses come from binutils."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .perfdata import PID, Recording

WORKLOADS = Path(__file__).parents[2] / "board/workloads"
BASE = 0xAAAA00000000
CROSS = "aarch64-linux-gnu-"


def binutils(tool: str, *words: str | Path, prefix: str = CROSS) -> str:
    return subprocess.check_output([prefix + tool, *words], text=True)


class Program:
    def __init__(self, path: Path, source: Path | str, *flags: str, base: int = BASE,
                 compiler: Sequence[str | Path] = ()) -> None:
        """Compile a file, or text that is saved beside the program. C++ is for the host,
        unless the command of a compiler for arm64 is given."""
        if isinstance(source, str):
            path.with_suffix(".c").write_text(source)
            source = path.with_suffix(".c")
        prefix = "" if source.suffix == ".cc" and not compiler else CROSS
        compiler = compiler or [CROSS + "gcc" if prefix else "g++"]
        # Some versions of clang write split debug information into the working directory.
        subprocess.check_output([*compiler, "-O2", "-g", "-D_GNU_SOURCE", "-fno-omit-frame-pointer",
                                 "-o", path, source, *flags], cwd=path.parent)
        self.path, self.source, self.base = path, source, base
        self.symbols = {line.split()[-1]: int(line.split()[0], 16)
                        for line in binutils("nm", "--defined-only", path).splitlines()}
        self.listing = binutils("objdump", "-d", "--no-show-raw-insn", path, prefix=prefix)
        headers = binutils("readelf", "-nlW", path)
        self.build_id = bytes.fromhex("".join(re.findall(r"Build ID: (\w+)", headers)))
        self.code = [int(word, 16) for word in
                     re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", headers)[0]]

    def __getitem__(self, symbol: str) -> int:
        return self.base + self.symbols[symbol]

    def instruction(self, function: str, pattern: str = "") -> int:
        """The first of a function's instructions that matches."""
        return self.instructions(function, pattern)[0]

    def instructions(self, function: str, pattern: str = "") -> list[int]:
        text = self.listing.split(f"<{function}>:\n")[1].split("\n\n")[0]
        return [self.base + int(address, 16)
                for address in re.findall(rf"^ *(\w+):\t{pattern}", text, re.M)]

    def sampled(self, *addresses: int, path: str = "") -> Recording:
        """A recording with one sample at each address."""
        recording = Recording()
        event = recording.event()
        recording.comm("prog")
        self.map_into(recording, path)
        for address in addresses:
            recording.sample(event, address)
        return recording

    def line(self, words: str) -> int:
        return 1 + self.source.read_text().split(words)[0].count("\n")

    def map_into(self, recording: Recording, path: str = "", pid: int = PID, time: int = 0) -> None:
        offset, address, size = self.code
        recording.mmap(path or str(self.path), self.base + address, size + -size % 4096, offset,
                       pid=pid, time=time, build_id=self.build_id)
