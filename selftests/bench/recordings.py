# SPDX-License-Identifier: GPL-2.0-only
"""Large recordings to time reports on. Hot code and hot data have long tails, as in a server."""

import random
import re
import shutil
import struct
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import add
from pathlib import Path

from host.synthetic import spe
from host.synthetic.perfdata import CALLCHAIN, PID, USER_FRAMES, Recording, record, string
from host.synthetic.windows import CYCLES, Windows

TEXT, HEAP, FIRST_PID = 0xAAAA00000000, 0xFFFF00000000, 4000
SITES, RECORDS, CHAINS = 100_000, 4_000_000, 1_000_000
NUMA_NODES = 14
OPERATIONS = [spe.LOAD] * 4 + [spe.STORE] * 2 + [spe.BRANCH, spe.OTHER]
# A load's source code, event bits and latency; and how many in a thousand are so.
SOURCES = {(0, 0x16, 8): 880, (8, 0x1E, 24): 60, (9, 0x1E, 70): 8, (10, 0x11E, 90): 6,
           (11, 0x11E, 110): 20, (12, 0x31E, 160): 4, (13, 0x71E, 520): 6, (14, 0x31E, 300): 16}


@dataclass(frozen=True)
class Code:
    path: str
    size: int
    sites: Sequence[int]  # offsets in the file, the hottest first


def missing_program(sites: int = SITES) -> Code:
    return Code("/opt/server", 4 * sites + 4096,
                random.Random(1).sample(range(0, 4 * sites, 4), sites))


def real_program(sites: int = SITES) -> Code:
    """LLVM's library, which comes with clang: some 100 MB, and 30,000 C++ functions."""
    needed = subprocess.check_output(["ldd", shutil.which("clang") or "clang"], text=True)
    path = Path(re.findall(r"=> (\S*libLLVM\S*)", needed)[0]).resolve()
    listing = subprocess.check_output(["nm", "-DS", "--defined-only", path], text=True)
    headers = subprocess.check_output(["readelf", "-lW", path], text=True)
    offset, address = re.findall(r"LOAD +(\w+) (\w+) .* R E", headers)[0]
    shift, rng = int(offset, 16) - int(address, 16), random.Random(1)
    functions = re.findall(r"^(\w+) (\w+) [TW] ", listing, re.M)
    return Code(str(path), path.stat().st_size, [
        shift + int(start, 16) + rng.randrange(int(size, 16))
        for start, size in rng.choices(functions, k=sites)])


def long_tail(length: int) -> list[float]:
    return list(accumulate(1 / (rank + 1) for rank in range(length)))


@dataclass(frozen=True)
class Server:
    """SPE's records of a program. `padded` gives each the 64 bytes that a Neoverse N1 does."""

    code: Code
    cpus: int = 8
    programs: int = 1  # each loaded at an address of its own
    processes: int = 0  # forked from those; with none, there is a thread for each CPU
    chunk: int = 16384
    padded: bool = True
    records: int = RECORDS
    repeats: int = 1

    def _base(self, tid: int) -> int:
        return TEXT + ((tid - FIRST_PID) % self.programs << 30)

    def _body(self, rng: random.Random, site: int, source: tuple[int, int, int], tid: int) -> bytes:
        pc = self._base(tid) + self.code.sites[site]
        op, noise = OPERATIONS[site % 8], rng.getrandbits(40)
        code, events, latency = source if op == spe.LOAD else (None, spe.HIT, 4)
        latency += noise & 7
        if op in (spe.LOAD, spe.STORE):
            offset = (noise >> 13 >> (noise >> 8 & 15)) * 8
            # Unpadded, some records also lack a packet, for more layouts and more lengths.
            body = spe.body(pc, op, tid=tid, events=events, latency=latency, issue=latency // 2,
                            xlat=1 if self.padded or noise & 8 else None, va=HEAP + offset,
                            pa=0x80000000 + offset if self.padded or noise & 48 else None,
                            source=code)
        else:
            body = spe.body(pc, op, tid=tid, latency=latency, issue=latency // 2,
                            target=pc + 64 if op == spe.BRANCH else None)
        return body.ljust(55 * self.padded, b"\0")

    def _chunks(self, threads: int) -> Iterator[list[bytes]]:
        """In a chunk, four threads take turns, if there are more threads than CPUs."""
        rng, tail, turn = random.Random(2), long_tail(len(self.code.sites)), self.chunk // 4
        for number, done in enumerate(range(0, self.records, self.chunk)):
            count = min(self.chunk, self.records - done)
            tids = [FIRST_PID + (number + self.cpus * each) % threads for each in range(4)]
            sites = rng.choices(range(len(tail)), cum_weights=tail, k=count)
            sources = rng.choices(list(SOURCES), list(SOURCES.values()), k=count)
            yield [self._body(rng, sites[n], sources[n], tids[n // turn]) for n in range(count)]

    def write(self, path: Path) -> None:
        recording, threads = Recording(cpus=self.cpus), max(self.cpus, self.processes)
        recording.spe()
        for tid in range(FIRST_PID, FIRST_PID + threads):
            if tid - FIRST_PID < self.programs:
                recording.comm(f"server{tid}", tid, time=1)
                recording.mmap(self.code.path, self._base(tid), self.code.size, pid=tid, time=2)
            else:
                first = FIRST_PID + (tid - FIRST_PID) % self.programs
                recording.fork(tid if self.processes else first, tid, first, time=3)

        def traces() -> Iterator[bytes]:
            chunks = self._chunks(threads)
            for number, bodies in enumerate(list(chunks) * self.repeats if self.repeats > 1
                                            else chunks):
                turn, cpu = divmod(number, self.cpus)
                start = 1000 + 1000 * self.chunk * turn + cpu
                times = map(struct.Struct("<BQ").pack, b"\x71" * len(bodies),
                            range(start, 1 << 62, 1000))
                yield recording.trace_record(b"".join(map(add, bodies, times)), cpu)

        # perf c2c insists on it.
        node = struct.pack("<IIQQ", 1, 0, 1 << 24, 1 << 23) + string(f"0-{self.cpus - 1}")
        with open(path, "wb") as out:
            recording.write(out, traces(), {NUMA_NODES: node})


@dataclass(frozen=True)
class Chains:
    """PMU samples. Each site is called by one some way up the list, so chains are 5 to 30 deep."""

    code: Code
    samples: int = CHAINS
    threads: int = 1

    def start(self) -> Recording:
        recording = Recording()
        recording.event(CALLCHAIN)
        return recording

    def add_sample(self, recording: Recording, chain: list[int]) -> None:
        recording.sample(recording.events[-1], chain[0], chain=[USER_FRAMES, *chain])

    def write(self, path: Path) -> None:
        rng, recording = random.Random(3), self.start()
        chains: list[list[int]] = []
        for number, offset in enumerate(self.code.sites):
            site = number % SITES  # more sites make more trees, and not deeper ones
            callers = chains[number - site + rng.randrange(site // 3, site)] if site else []
            chains.append([TEXT + offset, *callers])
        rng.shuffle(chains)
        recording.comm("server", time=1)
        recording.mmap(self.code.path, TEXT, self.code.size, time=2)
        for tid in range(PID + 1, PID + self.threads):
            recording.fork(PID, tid, time=3)
        models, first = [], len(recording.records)
        for chain in chains:
            self.add_sample(recording, chain)
            models.append(recording.records[first:])
            del recording.records[first:]

        def samples() -> Iterator[bytes]:
            """A model's thread and time are replaced, which is far quicker than a new sample."""
            chosen = rng.choices(models, cum_weights=long_tail(len(models)), k=self.samples)
            for number, model in enumerate(chosen):
                place = struct.pack("<IQ", PID + number % self.threads, 10 + 1000 * number)
                yield from (each[:28] + place + each[40:] for each in model)
                if number % 4096 == 0:
                    yield record(68)

        with open(path, "wb") as out:
            recording.write(out, samples())


@dataclass(frozen=True)
class TopDown(Chains):
    """Each sample has a counting window too, with one of three groups of four events."""

    rng = random.Random(4)

    def start(self) -> Recording:
        recording = Windows(CALLCHAIN)
        for event in range(12):
            recording.metric(f"metric{event}", "100 * count / cpu_cycles", [event, CYCLES],
                             level=int(event < 4))
        return recording

    def add_sample(self, recording: Recording, chain: list[int]) -> None:
        assert isinstance(recording, Windows)
        recording.sample(recording.cycles, chain[0], chain=[USER_FRAMES, *chain], period=1 << 20)
        first = self.rng.randrange(0, 12, 4)
        recording.add_window(chain[0], chain[0],
                             {first + event: self.rng.randrange(200) for event in range(4)})


@dataclass(frozen=True)
class Build:
    """Short processes, as in a build. Each runs a program, at an address of its own, and exits."""

    processes: int = 400_000
    files = "/opt/cc", "/opt/ld.so", "/opt/libc.so"

    def write(self, path: Path) -> None:
        rng, recording = random.Random(5), Recording()
        event = recording.event()
        recording.comm("make", time=1)

        def records() -> Iterator[bytes]:
            for number in range(self.processes):
                pid, time, first = FIRST_PID + number, 10 + 1000 * number, len(recording.records)
                recording.fork(pid, pid, time=time)
                recording.comm("cc", pid, time=time + 1, exec=True)
                for index, name in enumerate(self.files):
                    start = TEXT + (index << 40) + (rng.getrandbits(24) << 12)
                    recording.mmap(name, start, 1 << 20, pid=pid, time=time + 2)
                    recording.sample(event, start + 4 * rng.randrange(1000), pid=pid, time=time + 3)
                recording.exit(pid, time + 4)
                yield from recording.records[first:]
                del recording.records[first:]

        with open(path, "wb") as out:
            recording.write(out, records())


@dataclass(frozen=True)
class Stacks:
    """perf's own recording, on the host, of a C++ program that has no frame pointers."""
    source: Path
    arguments: Sequence[str]

    def write(self, path: Path) -> None:
        program = path.with_name(self.source.stem)
        subprocess.run(["g++", "-O2", "-g", "-fomit-frame-pointer", "-fno-optimize-sibling-calls",
                        "-o", program, self.source], check=True)
        subprocess.run(["perf", "record", "-qNB", "-e", "cpu-clock:u", "--call-graph", "dwarf",
                        "-m", "16M", "-o", path, program, *self.arguments], check=True)
