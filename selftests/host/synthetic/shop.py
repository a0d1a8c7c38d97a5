# SPDX-License-Identifier: GPL-2.0-only
"""Recordings of one small program, with all that a viewer's format has to carry."""

import io
import struct
from pathlib import Path

from . import spe
from .case import Case
from .perfdata import (CALLCHAIN, KERNEL_FRAMES, PERIOD, PID, READ, USER_FRAMES, Recording,
                       string, words)
from .program import BASE, Program

SOURCE = """
#define KEEP __attribute__((noipa))
volatile int total;
static inline int tax(int amount)
{
    return amount / total;
}
KEEP void price(int amount)
{
    total = tax(amount);
}
KEEP void order(void) { price(1); total++; }
int main(void) { order(); return total; }
"""
WORKER, KERNEL, MS = PID + 1, 0xFFFF800080000000, 1000000
RUNNABLE = 1 << 14


class ShopCase(Case):
    program: Program
    divide: int  # the instruction of tax(), which is inlined in price()
    callers: list[int]  # where price() and order() return to

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.program = Program(cls.folder / "shop", SOURCE)
        cls.divide = cls.program.instruction("price", "sdiv")
        cls.callers = [cls.program.instruction(name, "bl") + 4 for name in ("order", "main")]

    def start(self, moved: int = 0) -> Recording:
        recording = Recording()
        recording.comm("shop")
        recording.fork(PID, WORKER)
        recording.comm("worker", tid=WORKER, time=2)
        self.program.base = BASE + moved
        self.program.map_into(recording)
        self.program.base = BASE
        return recording

    def chains(self, repeats: int = 1, moved: int = 0) -> Recording:
        """Cycles: 600 in tax(), 30 in order() on the worker, and 7 in the kernel. Instructions: 50.

        The samples are a millisecond apart.
        """
        recording = self.start(moved)
        recording.mmap("[kernel.kallsyms]_text", KERNEL, 4096, KERNEL, pid=-1)
        recording.attach("kallsyms", f"{KERNEL:x} T _text\n{KERNEL + 64:x} T fault\n".encode())
        cycles, instructions = (recording.event(PERIOD | CALLCHAIN, config) for config in (0, 1))
        cycles.freq = True
        tax, order = ([USER_FRAMES, *(address + moved for address in stack)] for stack in (
            [self.divide, *self.callers], [self.callers[0] - 4, self.callers[1]]))
        samples = [(cycles, PID, 100, tax), (cycles, PID, 500, tax), (cycles, WORKER, 30, order),
                   (cycles, PID, 7, [KERNEL_FRAMES, KERNEL + 64, *tax]),
                   (instructions, PID, 50, order)]
        for number, (event, tid, period, chain) in enumerate(samples * repeats):
            recording.sample(event, chain[1], time=(number + 1) * MS, tid=tid, period=period,
                             chain=chain)
        return recording

    def loads(self, period: int = 1024) -> Recording:
        """SPE: in tax(), three loads from L1 and one from DRAM, and a division on the worker."""
        recording, load = self.start(), self.program.instruction("price", "ldr")
        recording.spe().period = period
        hit = spe.record(load, spe.LOAD, tid=PID, time=MS, events=spe.HIT, source=spe.L1, latency=5,
                         issue=1)
        miss = spe.record(load, spe.LOAD, tid=PID, time=2 * MS, source=spe.DRAM, latency=300,
                          issue=2, xlat=40, events=spe.HIT | spe.L1_REFILL | spe.TLB_WALK)
        division = spe.record(self.divide, tid=WORKER, time=3 * MS, latency=12)
        recording.trace(hit * 3 + miss + division)
        return recording

    def group(self) -> Recording:
        """Two samples of 1000 cycles, which read 10 and then 25 instructions."""
        recording = self.start()
        leader, member = recording.event(READ), recording.event(READ, config=1, period=0)
        for time, total in (MS, 10), (2 * MS, 35):
            recording.sample(leader, self.program["main"], time=time,
                             counts=[(leader, 0), (member, total)])
        return recording

    def waits(self) -> bytes:
        """Off the CPU in order(): 3 ms blocked, and 1 ms runnable."""
        recording = self.start()
        event = recording.event(PERIOD, config=10, type=1, period=1)
        for misc, length in (0, 3 * MS), (RUNNABLE, MS):
            recording.add(9, words(event.id, self.program["order"], PID | PID << 32, length, 0,
                                   length), 2 | misc)
        names = b"".join(each.attr() + struct.pack("<I", 1) + string(name) + words(each.id)
                         for each, name in zip(recording.events, ("dummy", "off-cpu")))
        out = io.BytesIO()
        recording.write(out, more_features={12: struct.pack("<II", 2, 128) + names})
        return out.getvalue()

    def saved_as(self, name: str, recording: Recording) -> Path:
        (self.folder / name).write_bytes(recording.file())
        return self.folder / name
