# SPDX-License-Identifier: GPL-2.0-only
"""A recording of the workload "orders" in which each member of a struct has known figures."""

from dataclasses import dataclass
from pathlib import Path

from . import spe
from .perfdata import PID, Recording
from .program import WORKLOADS, Program

HEAP = 0x7F0000000000
ORDER_BYTES = 128


@dataclass(frozen=True)
class Member:
    offset: int
    loads: int
    misses: int  # of those loads; each takes MISS_CYCLES, and the others HIT_CYCLES


MEMBERS = {"next": Member(0, 20, 0), "region": Member(8, 40, 40), "price": Member(72, 30, 15)}
HIT_CYCLES, MISS_CYCLES = 4, 200
# Stores to totals[N].revenue, by N.
STORES = {0: 1, 2: 9}


def program(folder: Path) -> Program:
    return Program(folder / "orders", WORKLOADS / "orders.c")


def recording(orders: Program, heap: int = HEAP) -> Recording:
    """Each load is of another struct order, in an array that starts at this address."""
    made = Recording()
    made.spe()
    made.comm("orders")
    orders.map_into(made)
    records = []
    for member in MEMBERS.values():
        displacement = f", #{member.offset}" if member.offset else ""
        load = orders.instruction("add_up", rf"ldrb?\t\w+, \[x0{displacement}\]")
        for n in range(member.loads):
            missed = n < member.misses
            records.append(spe.record(
                load, spe.LOAD, tid=PID, va=heap + n * ORDER_BYTES + member.offset,
                events=spe.HIT | spe.L1_REFILL * missed, source=spe.DRAM if missed else spe.L1,
                latency=MISS_CYCLES if missed else HIT_CYCLES))
    for region, stores in STORES.items():
        records += [spe.record(orders.instruction("add_up", "str"), spe.STORE, tid=PID,
                               va=orders["totals"] + 16 * region + 8, events=spe.HIT,
                               latency=HIT_CYCLES)] * stores
    made.trace(b"".join(records))
    return made
