# SPDX-License-Identifier: GPL-2.0-only
"""Recordings with counting windows, as "pmux record --topdown" writes them."""

import struct
from collections.abc import Mapping, Sequence

from .perfdata import PERIOD, PID, Recording, words

RAW = 1 << 10
CYCLES = 0xFFFF  # in place of an event's index
FROZEN, THAWED = 1, 2
BASE = 0x400000
FUNCTIONS = 200


def address(function: int) -> int:
    return BASE + 0x100 * function + 0x10


class Windows(Recording):
    """A JIT's functions f0, f1 and so on, with windows of 400 cycles."""

    def __init__(self, fields: int = 0) -> None:
        super().__init__()
        self.cycles = self.event(PERIOD | fields, 0x11, 4)
        self.windows = self.event(PERIOD | RAW, 0x11, 4, period=0)
        self.events.append(self.events.pop(0))
        self.time = 10
        self.note(11, struct.pack("<II64s", 400, 0x79, b"some-core"))
        self.comm("prog")
        self.mmap("//anon", BASE, 0x100 * FUNCTIONS)
        self.attach(f"jit/{PID}", "".join(f"{address(n) - 0x10:x} 100 f{n}\n"
                                          for n in range(FUNCTIONS)).encode())

    def metric(self, name: str, formula: str, events: Sequence[int], level: int = 0,
               unsure: int = 0) -> None:
        """Each of events is an index, in the order in which the formula first names them."""
        self.note(12, struct.pack("<II64HQ128s64s", level, len(events),
                                  *events, *[0] * (64 - len(events)), unsure, name.encode(),
                                  b"percent") + formula.encode() + b"\0")

    def window(self, function: int, counts: Mapping[int, int] | None, *, end: int | None = None,
               returns: int = 0, flags: int = 0, link: int = 0, period: int = 1 << 20,
               times: int = 1) -> None:
        """A sample and its window, which has counts by index, or was cut short."""
        for _ in range(times):
            self.time += 1000
            self.sample(self.cycles, address(function), time=self.time, period=period)
            if counts is not None:
                self.add_window(address(function), address(function if end is None else end),
                                counts, returns, flags, link, period)

    def add_window(self, start: int, end: int, counts: Mapping[int, int], returns: int = 0,
                   flags: int = 0, link: int = 0, period: int = 1 << 20) -> None:
        raw = struct.pack("<HHIIQQ", flags, len(counts), 400, returns, end, link)
        raw += b"".join(struct.pack("<II", *pair) for pair in counts.items())
        self.add(9, words(self.windows.id, start, PID | PID << 32, self.time + 1, 0, period) +
                 struct.pack("<I", len(raw)) + raw, 2)
