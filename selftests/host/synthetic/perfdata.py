# SPDX-License-Identifier: GPL-2.0-only
"""perf.data, in file or pipe form. One tick of SPE's timer is one nanosecond."""

import io
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

from .spe import N1

PID = 100
IP, TID, TIME, ADDR, READ, CALLCHAIN = (1 << bit for bit in range(6))
CPU, PERIOD, BRANCH_STACK, REGS_USER = 1 << 7, 1 << 8, 1 << 11, 1 << 12
STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER = 1 << 13, 1 << 14, 1 << 15, 1 << 16
KERNEL_FRAMES, USER_FRAMES = 2**64 - 128, 2**64 - 512
SPE_TYPE = 9
NOTE = 0x706D757800000000


def record(kind: int, body: bytes = b"", misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text: str, unit: int = 8) -> bytes:
    raw = text.encode(errors="surrogateescape") + b"\0"
    return raw + bytes(-len(raw) % unit)


def string(text: str) -> bytes:
    return struct.pack("<I", len(padded(text, 64))) + padded(text, 64)


@dataclass
class Event:
    id: int
    type: int
    config: int
    period: int
    fields: int
    freq: bool = False
    stack_bytes: int = 0  # with these come all of arm64's registers
    monotonic: bool = False

    def attr(self) -> bytes:
        side_records = 1 << 8 | 1 << 9 | 1 << 13 | 1 << 23 if self.id == 1 else 0
        read_format = 4 | 8 * bool(self.fields & READ)
        any_branch = 8 * bool(self.fields & BRANCH_STACK)
        registers = 2**33 - 1 if self.stack_bytes else bool(self.fields & REGS_USER) << 30
        return struct.pack("<IIQQQQQ24xQQII", self.type, 128, self.config, self.period,
                           self.fields, read_format,
                           1 << 18 | self.freq << 10 | self.monotonic << 25 | side_records,
                           any_branch, registers, self.stack_bytes,
                           self.monotonic).ljust(128, b"\0")


class Recording:
    """Add events, then records in the order of the file."""

    def __init__(self, midr: int = N1, cpus: int = 4) -> None:
        self.midr, self.cpus = midr, cpus
        self.events: list[Event] = []
        self.records: list[bytes] = []
        self.offsets = [0] * (cpus + 1)
        self.tracking = self.event(config=9, type=1, period=1)

    def event(self, fields: int = 0, config: int = 0, type: int = 0, period: int = 1000) -> Event:
        self.events.append(Event(len(self.events) + 1, type, config, period,
                                 fields | IP | TID | TIME | CPU | IDENTIFIER))
        return self.events[-1]

    def add(self, kind: int, body: bytes = b"", misc: int = 0) -> None:
        self.records.append(record(kind, body, misc))

    def spe(self, midrs: Sequence[int] = (), clock: bool = True) -> Event:
        """Announce SPE data: with each CPU's MIDR, in the second version of its metadata."""
        if clock:
            self.add(79, words(0, 1, 0, 0, 0, 1))
        cpus = b"".join(words(0x1010101010101010, cpu, 3, midr, SPE_TYPE, 256)
                        for cpu, midr in enumerate(midrs))
        self.add(70, words(4) + (words(2, 4, SPE_TYPE, len(midrs)) + cpus if midrs else
                                 words(SPE_TYPE, 1)))
        return self.event(DATA_SRC, 3, SPE_TYPE, 1024)

    def side(self, kind: int, body: bytes, misc: int = 0, *, pid: int = PID, tid: int = 0,
             time: int = 0, cpu: int = 0, event: Event | None = None) -> None:
        origin = struct.pack("<iiQQQ", pid, tid or pid, time, cpu, (event or self.tracking).id)
        self.add(kind, body + origin, misc)

    def comm(self, name: str, pid: int = PID, tid: int = 0, time: int = 0,
             exec: bool = False) -> None:
        self.side(3, struct.pack("<II", pid, tid or pid) + padded(name), exec << 13, pid=pid,
                  tid=tid, time=time)

    def fork(self, pid: int, tid: int, parent: int = PID, time: int = 1) -> None:
        self.side(7, struct.pack("<IIIIQ", pid, parent, tid, parent, time), pid=parent, time=time)

    def exit(self, pid: int, time: int) -> None:
        self.side(4, struct.pack("<IIIIQ", pid, 1, pid, 1, time), pid=pid, time=time)

    def switch_in(self, tid: int, cpu: int, time: int, pid: int = PID) -> None:
        self.side(15, words(0), pid=pid, tid=tid, cpu=cpu, time=time)

    def mmap(self, path: str, start: int, size: int, offset: int = 0, *, pid: int = PID,
             time: int = 0, build_id: bytes = b"", data: bool = False) -> None:
        head = struct.pack("<iiQQQB3x20sII", pid, pid, start, size, offset, len(build_id), build_id,
                           3 if data else 5, 2)
        self.side(10, head + padded(path), (1 if pid < 0 else 2) | data << 13 |
                  bool(build_id) << 14, pid=pid, time=time)

    def ksymbol(self, name: str, start: int, size: int, time: int, gone: bool = False,
                bpf: bool = True) -> None:
        self.side(17, struct.pack("<QIHH", start, size, 2 - bpf, gone) + padded(name), time=time)

    def note(self, number: int, body: bytes) -> None:
        self.add(78, words(NOTE + number, self.tracking.id) + body + bytes(-len(body) % 8))

    def attach(self, name: str, data: bytes) -> None:
        self.note(6, struct.pack("<I4x64s", len(data), name.encode()) + data)

    def sample(self, event: Event, pc: int, *, time: int = 10, pid: int = PID, tid: int = 0,
               cpu: int = 0, period: int = 0, va: int = 0, chain: Sequence[int] = (),
               branches: Sequence[tuple[int, int, int]] = (), link: int = 0, weight: int = 0,
               data_src: int = 0, counts: Sequence[tuple[Event, int]] = (),
               registers: Sequence[int] = (), stack: bytes = b"") -> None:
        copy = [len(stack), *struct.unpack(f"<{len(stack) // 8}Q", stack), len(stack)]
        optional = (
            (ADDR, [va]), (CPU, [cpu]), (PERIOD, [period]),
            (READ, [len(counts), *(word for each, count in counts for word in (count, each.id))]),
            (CALLCHAIN, [len(chain), *chain]),
            (BRANCH_STACK, [len(branches), *(word for branch in branches for word in branch)]),
            (REGS_USER, [2, *(registers or [link])]), (STACK_USER, copy if stack else [0]),
            (WEIGHT, [weight]), (DATA_SRC, [data_src]),
        )
        rest = [word for field, values in optional if event.fields & field for word in values]
        self.add(9, words(event.id, pc, pid | (tid or pid) << 32, time, *rest), 2 - (pc >> 63))

    def trace_record(self, data: bytes, cpu: int = 0, tid: int = -1) -> bytes:
        data += bytes(-len(data) % 8)
        self.offsets[cpu] += len(data)
        return record(71, struct.pack("<QQQIiiI", len(data), self.offsets[cpu] - len(data), 0,
                                      max(cpu, 0), tid, cpu, 0)) + data

    def trace(self, data: bytes, cpu: int = 0, tid: int = -1) -> None:
        self.records.append(self.trace_record(data, cpu, tid))

    def features(self) -> dict[int, bytes]:
        return {6: string("aarch64"), 7: struct.pack("<II", self.cpus, self.cpus),
                9: string(f"{self.midr:#018x}"),
                16: struct.pack("<II", 1, SPE_TYPE) + string("arm_spe_0")}

    def write(self, out: BinaryIO, more: Iterable[bytes] = (),
              more_features: dict[int, bytes] | None = None) -> None:
        """The file form. Records in `more` follow the others, and need not fit in memory."""
        out.write(bytes(104) + words(*(event.id for event in self.events)))
        attrs_at = out.tell()
        for number, event in enumerate(self.events):
            out.write(event.attr() + words(104 + 8 * number, 8))
        data_at, index = out.tell(), []
        for each in chain(self.records, more):
            if each[0] == 71:
                index += [out.tell(), 48]
            out.write(each)
        data_size = out.tell() - data_at
        features = self.features() | (more_features or {})
        if index:
            features[18] = words(len(index) // 2, *index)
        at = out.tell() + 16 * len(features)
        for bit in sorted(features):
            out.write(words(at, len(features[bit])))
            at += len(features[bit])
        out.write(b"".join(features[bit] for bit in sorted(features)))
        out.seek(0)
        out.write(b"PERFILE2" + words(104, 144, attrs_at, data_at - attrs_at, data_at, data_size,
                                      0, 0, sum(1 << bit for bit in features), 0, 0, 0))

    def file(self) -> bytes:
        out = io.BytesIO()
        self.write(out)
        return out.getvalue()

    def pipe(self) -> bytes:
        attrs = [record(64, event.attr() + words(event.id)) for event in self.events]
        features = [record(80, words(bit) + body + bytes(-len(body) % 8))
                    for bit, body in self.features().items()]
        return b"PERFILE2" + words(16) + b"".join(attrs + features + self.records)
