# SPDX-License-Identifier: GPL-2.0-only
"""SPE records."""

import struct

N1, V2, AMPEREONE, HIP12, UNKNOWN_CORE = 0x414FD0C1, 0x410FD4F0, 0xC00FAC40, 0x480FD060, 0x610F0220
OTHER, LOAD, STORE, BRANCH = b"\x48\x00", b"\x49\x00", b"\x49\x01", b"\x4a\x01"
RETIRED, L1_ACCESS, L1_REFILL, TLB_ACCESS, TLB_WALK, NOT_TAKEN, MISPREDICT = (
    1 << bit for bit in range(1, 8))
LLC_ACCESS, LLC_MISS, REMOTE = 1 << 8, 1 << 9, 1 << 10
HIT = RETIRED | L1_ACCESS | TLB_ACCESS
L1, L2, PEER, DRAM = 0, 8, 9, 14


def code_address(address: int) -> int:
    return address & (1 << 56) - 1 | 1 << 63 | (address >> 63) << 61


def body(pc: int, op: bytes = OTHER, *, tid: int | None = None, events: int = RETIRED,
         latency: int | None = None, issue: int | None = None, xlat: int | None = None,
         va: int | None = None, pa: int | None = None, target: int | None = None,
         source: int | None = None) -> bytes:
    """A record's packets, all but the last."""
    out = struct.pack("<BQ", 0xB0, code_address(pc))
    if tid is not None:
        out += struct.pack("<BI", 0x65, tid)
    out += op + struct.pack("<BH", 0x52, events)
    for header, count in (0x99, issue), (0x98, latency), (0x9A, xlat):
        if count is not None:
            out += struct.pack("<BH", header, count)
    if target is not None:
        out += struct.pack("<BQ", 0xB1, code_address(target))
    if va is not None:
        out += struct.pack("<BQ", 0xB2, va & (1 << 56) - 1)
    if pa is not None:
        out += struct.pack("<BQ", 0xB3, pa | 1 << 63)
    if source is not None:
        out += bytes((0x43, source))
    return out


def ending(time: int | None) -> bytes:
    return b"\x01" if time is None else struct.pack("<BQ", 0x71, time)


def record(pc: int, op: bytes = OTHER, *, time: int | None = None, **fields: int) -> bytes:
    return body(pc, op, **fields) + ending(time)
