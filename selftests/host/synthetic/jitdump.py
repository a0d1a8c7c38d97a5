# SPDX-License-Identifier: GPL-2.0-only
"""The log of a JIT's functions."""

import struct
from collections.abc import Sequence

from .perfdata import PID, words

NOP = struct.pack("<I", 0xD503201F)


class Jitdump:
    def __init__(self, time: int = 0, padding: int = 0, flags: int = 0) -> None:
        self.data = struct.pack("<6I2Q", 0x4A695444, 1, 40, 183, padding, PID, time, flags)
        self.count = 0

    def add(self, kind: int, time: int, body: bytes) -> None:
        self.data += struct.pack("<IIQ", kind, 16 + len(body), time) + body

    def load(self, name: str, address: int, time: int, code: bytes = 4 * NOP, pid: int = PID,
             lines: Sequence[tuple[int, bytes, int]] = ()) -> int:
        """Each line is an offset, a file and a number. Returns the function's index."""
        if lines:
            self.add(2, time, words(address, len(lines)) + b"".join(
                struct.pack("<QII", address + offset, line, 0) + file + b"\0"
                for offset, file, line in lines))
        self.count += 1
        self.add(0, time, struct.pack("<II", pid, pid) +
                 words(address, address, len(code), self.count) + name.encode() + b"\0" + code)
        return self.count

    def move(self, index: int, old: int, new: int, time: int) -> None:
        self.add(1, time, struct.pack("<II", PID, PID) + words(new, old, new, 16, index))
